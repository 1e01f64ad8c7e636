"""Random noisy pictures with their truth: any scene, through any camera, with any later fate."""

from dataclasses import dataclass, replace

import numpy as np
from PIL import Image

from train import demosaic, drawings
from train.cameras import (
    BAYER,
    X_TRANS,
    Film,
    Gaussian,
    Kind,
    Medium,
    Photons,
    Sensor,
    Shot,
    Smoothing,
    ToneCurve,
)
from train.images import (
    LEVEL,
    Random,
    Values,
    blur,
    floats,
    from_bytes,
    in_colour,
    log_uniform,
    luma,
    to_bytes,
)
from train.photos import Photo
from train.scenes import scene

NO_NOISE = Gaussian()
DEMOSAICS = {
    demosaic.directional: 0.35,
    demosaic.split: 0.2,
    demosaic.gradient_corrected: 0.2,
    demosaic.differences: 0.15,
    demosaic.bilinear: 0.1,
}


@dataclass(frozen=True)
class Example:
    noisy: Values
    clean: Values
    uncompressed: Values  # the noisy picture before any JPEG
    finished: bool  # by a camera, whose tones are what its owner expects


def triple(values: np.ndarray) -> tuple[float, float, float]:
    return float(values[0]), float(values[1]), float(values[2])


def any_sensor(random: Random) -> Sensor:
    choice = random.random()
    mosaic = None if choice < 0.06 else X_TRANS if choice < 0.13 else BAYER
    method = list(DEMOSAICS)[random.choice(len(DEMOSAICS), p=list(DEMOSAICS.values()))]
    return Sensor(
        electrons=log_uniform(random, 40, 10000),
        read_noise=log_uniform(random, 0.5, 6),
        mosaic=mosaic,
        reach=random.uniform(1, 1.5) if mosaic is X_TRANS else random.uniform(0.7, 1.2),
        crosstalk=random.uniform(0, 0.5) * (random.random() < 0.8),
        leaks=triple(random.dirichlet([6, 9, 5])),
        sensitivities=(random.uniform(0.35, 0.9), 1, random.uniform(0.3, 0.9)),
        interpolate=demosaic.split if mosaic is X_TRANS else method,
        clips_at_black=random.random() < 0.35,
        curve=ToneCurve(log_uniform(random, 0.0007, 0.02)),
    )


def any_white_noise(random: Random) -> Gaussian:
    sigma = random.uniform(3, 55) if random.random() < 0.4 else log_uniform(random, 1.8, 80)
    noise = Gaussian(sigma * LEVEL)
    choice = random.random()
    if choice < 0.15:
        return replace(noise, growth=random.uniform(-0.4, 0.9))
    if choice < 0.25:
        return replace(noise, channel_gains=triple(random.uniform(0.4, 1.2, 3)))
    if choice < 0.3:
        return replace(noise, channel_gains=triple(np.eye(3)[random.integers(3)]))
    return noise


def any_grain(random: Random) -> Medium:
    sigma = log_uniform(random, 2.5, 25) * LEVEL
    if random.random() < 0.25:
        return Film(sigma, log_uniform(random, 0.4, 2))

    def size(largest: float) -> tuple[float, float]:
        mean = log_uniform(random, 0.3, largest)
        streaks = log_uniform(random, 0.4, 2.5) if random.random() < 0.2 else 1
        return mean * streaks, mean / streaks

    noise = Gaussian(sigma, size(1.5), growth=random.uniform(-0.5, 0.5) * (random.random() < 0.6))
    if random.random() < 0.35:
        return noise
    return replace(
        noise,
        sigma=sigma * log_uniform(random, 0.15, 1.5) * (random.random() < 0.9),
        size=size(4),
        chroma_only=random.random() < 0.7,
        common_sigma=sigma * (random.random() < 0.92),
        common_size=size(1.6),
    )


def any_photon_counter(random: Random) -> Photons:
    smear = random.uniform(0.25, 0.7) * (random.random() < 0.35)
    return Photons(
        photons=log_uniform(random, 4, 800),
        read_noise=log_uniform(random, 0.05, 2.5),
        pedestal=log_uniform(random, 0.005, 0.15) * (random.random() < 0.65),
        excess=random.uniform(0, 1) * (random.random() < 0.6),
        smear=(smear, smear * (random.random() < 0.3)),
    )


def with_processing(random: Random, kind: Kind, smoothing_share: float) -> Kind:
    if random.random() < smoothing_share:
        kind = replace(
            kind,
            chroma_blur=log_uniform(random, 0.7, 4),
            chroma_kept=random.uniform(0, 0.3) * (random.random() < 0.6),
            chroma_edges=random.random(),
            softening=random.uniform(0.35, 0.8) * (random.random() < 0.45),
        )
        if random.random() < 0.75:
            smoothing = Smoothing(
                radius=log_uniform(random, 0.6, 2.2),
                threshold=log_uniform(random, 1, 4),
                kept=random.uniform(0, 0.6),
                bilateral=random.random() < 0.4,
            )
            kind = replace(kind, smoothing=smoothing)
    if random.random() < 0.25:
        kind = replace(kind, contrast=random.uniform(0, 0.8))
    if random.random() < 0.4:
        radius = random.uniform(0.6, 1.6)
        kind = replace(kind, sharpening=random.uniform(0.2, 1.2), sharpening_radius=radius)
    if random.random() < 0.15:
        how = Image.Resampling(random.integers(1, 4))
        kind = replace(kind, scale=log_uniform(random, 0.55, 2.8), resampling=how)
    if random.random() < 0.5:
        quality = random.integers(88, 100) if random.random() < 0.45 else random.integers(55, 90)
        subsampling = str(random.choice(["4:2:0", "4:2:0", "4:2:2", "4:4:4"]))
        kind = replace(kind, jpeg=int(quality), subsampling=subsampling)
    return kind


def any_kind(random: Random) -> Kind:
    choice = random.random()
    if choice < 0.11:
        kind = Kind(NO_NOISE)
        return with_processing(random, kind, 0) if random.random() < 0.45 else kind
    if choice < 0.29:
        kind = Kind(any_white_noise(random))
        return with_processing(random, kind, 0) if random.random() < 0.2 else kind
    if choice < 0.365:
        return Kind(any_photon_counter(random))
    if choice < 0.48:
        kind = Kind(any_grain(random))
        return with_processing(random, kind, 0.1) if random.random() < 0.5 else kind
    kind = Kind(any_sensor(random))
    return with_processing(random, kind, 0.6) if random.random() < 0.85 else kind


def any_subject(
    random: Random, photos: list[Photo], kind: Kind, side: int, pages: bool = True
) -> Values:
    """A scene that suits the medium."""
    if isinstance(kind.medium, Photons):
        values = (
            drawings.specimen(random, side)
            if random.random() < 0.3
            else scene(random, photos, side, 0.3, pages)
        )
        values = luma(values) if random.random() < 0.7 else values
        values = blur(floats(values.clip(0) ** random.uniform(1, 3.5)), random.uniform(0, 1.5))
        if values.shape[2] == 3 and random.random() < 0.5:
            values = values * floats(random.permutation([1, random.random() < 0.5, 0])).ravel()
        return floats(values * (log_uniform(random, 0.15, 1.3) / (float(values.max()) + 1e-3)))
    if isinstance(kind.medium, Sensor):
        return scene(random, photos, side, 0.65 if kind.chroma_blur else 0.35, pages)
    values = scene(random, photos, side, 0.12, pages)
    if random.random() < 0.3:
        values = luma(values)
    if kind.medium is NO_NOISE and random.random() < 0.45:
        # Even a clean photo has a faint grain, which belongs to it.
        size = random.uniform(0, 0.7)
        grain = random.uniform(0, 1.4) * LEVEL
        medium = Gaussian(random.uniform(0, 0.4) * grain, (1, 1), grain, (size, size))
        values = medium.expose(values, random).noisy
    return values


def any_region(random: Random, side: int) -> Values:
    """1 inside a box, a disc or one side of a line, and 0 elsewhere."""
    rows, columns = np.indices((side, side), np.float32) / side - random.random((2, 1, 1))
    choice, size = random.random(), random.uniform(0.15, 0.5)
    if choice < 0.45:
        inside = (np.abs(rows) < size) & (np.abs(columns) < random.uniform(0.15, 0.8))
    elif choice < 0.65:
        inside = np.hypot(rows, columns) < size
    else:
        turn = random.choice([0, np.pi / 2, random.uniform(0, 2 * np.pi)])
        inside = rows * np.cos(turn) + columns * np.sin(turn) > 0
    return floats(inside if random.random() < 0.75 else ~inside)


def made_uneven(random: Random, photos: list[Photo], shot: Shot) -> Shot:
    """Noise that changes across the picture, as lenses, retouching and collages leave it."""
    side, _, channels = shot.noisy.shape
    noise, choice = shot.noisy - shot.clean, random.random()
    if choice < 0.25:
        rows, columns = np.indices((side, side)) / side - random.random((2, 1, 1))
        rise = np.exp(random.uniform(-1, 1.2) * np.minimum(2 * (rows**2 + columns**2), 1.2))
        return Shot(shot.clean + noise * floats(rise), shot.clean)
    if choice < 0.5:
        share = random.uniform(0, 0.6) * (random.random() < 0.6)
        other = Shot(floats(shot.clean + share * noise), shot.clean)
    elif choice < 0.7:
        other = Shot(*[blur(shot.noisy, log_uniform(random, 1.5, 8))] * 2)
    elif choice < 0.8:
        other = Shot(
            *[floats(np.full(3, random.choice([0, 1, random.random()])) + 0 * in_colour(noise))] * 2
        )
    else:
        inset = (
            scene(random, photos, side, 0.3, True)
            if random.random() < 0.5
            else drawings.document(random, side)
        )
        other = (
            Shot(inset, inset)
            if random.random() < 0.75
            else any_grain(random).expose(inset, random)
        )
    if channels == 1:
        other = Shot(*map(luma, other))
    region = blur(any_region(random, side), random.choice([0, 0, 3]))
    return Shot(*(own + region * (new - own) for own, new in zip(shot, other, strict=True)))


def any_example(random: Random, photos: list[Photo], side: int) -> Example:
    kind, room = any_kind(random), side + 16
    subject = any_subject(random, photos, kind, int(room / kind.scale) + 2)
    shot = Shot(*(floats(each[:room, :room]) for each in kind.develop(subject, random)))
    if random.random() < 0.07:
        shot = Shot(*map(luma, shot))
    if kind.medium is not NO_NOISE and random.random() < 0.2:
        shot = made_uneven(random, photos, shot)

    if not kind.jpeg and random.random() < 0.15:
        # Floats need be neither rounded nor clipped.
        offset = random.uniform(-0.5, 0.6) * (random.random() < 0.3)
        noisy, clean = (floats(each + offset) for each in shot)
        uncompressed = noisy
    else:
        noisy, uncompressed = kind.save(shot.noisy), from_bytes(to_bytes(shot.noisy))
        # Where there is no noise, rounding is part of the picture, and so is a good JPEG's loss.
        untouched = floats(blur(luma(np.abs(shot.noisy - shot.clean)), 2) < 0.02 * LEVEL)
        kept = noisy if (kind.jpeg or 100) >= 85 else uncompressed
        clean = np.clip(shot.clean, 0, 1) * (1 - untouched) + kept * untouched
        uncompressed = uncompressed + (kept - uncompressed) * untouched

    # Most JPEG files are not cropped, so their blocks are the meter's.
    top, left = (8, 8) if random.random() < 0.65 else random.integers(1, 16, 2)
    height, width = side - random.integers(0, 32, 2) * (random.random() < 0.25)

    def framed(values: Values) -> Values:
        """Mirrored past its edges as the core does it, with half a block more on every side."""
        inside = values[top : top + height, left : left + width]
        margins = (4, 4 + side - height), (4, 4 + side - width), (0, 0)
        return floats(np.pad(inside, margins, "symmetric"))

    return Example(framed(noisy), framed(floats(clean)), framed(uncompressed), kind.chroma_blur > 0)
