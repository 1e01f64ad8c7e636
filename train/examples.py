"""Random noisy pictures with their truth: any scene, through any camera, with any later fate."""

from dataclasses import dataclass, replace

import cv2
import numpy as np
from PIL import Image

from train import demosaic, drawings
from train.cameras import (
    BAYER,
    X_TRANS,
    Coring,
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
    block_means,
    blur,
    floats,
    from_bytes,
    in_colour,
    log_uniform,
    luma,
    mix,
    to_bytes,
)
from train.photos import Photo
from train.scenes import scene

NO_NOISE = Gaussian()
YCBCR = np.array([[0.299, 0.587, 0.114], [-0.169, -0.331, 0.5], [0.5, -0.419, -0.081]])
DEMOSAICS = {
    demosaic.directional: 0.23,
    demosaic.with_medians: 0.1,
    demosaic.split: 0.17,
    demosaic.malvar: 0.2,
    demosaic.gradient_corrected: 0.12,
    demosaic.differences: 0.1,
    demosaic.bilinear: 0.08,
}


@dataclass(frozen=True)
class Example:
    noisy: Values
    clean: Values
    noise: Values  # what the meter should measure
    uncompressed_noise: Values | None  # the noise before JPEG, if there was one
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
        imbalance=random.uniform(-0.5, 0.5) * (random.random() < 0.2),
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
    choice = random.random()
    if choice < 0.25:
        return noise
    if choice < 0.35:
        box = int(random.integers(2, 5))
        return replace(noise, size=(0, 0), box=(box, box) if random.random() < 0.7 else (box, 1))
    if choice < 0.55:
        white = sigma * log_uniform(random, 0.2, 4)
        return replace(noise, size=size(2.5), sigma=sigma * min(sigma / white, 1), white=white)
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


def any_coring(random: Random) -> Coring:
    finest = random.uniform(0.05, 0.7)
    luma_kept = (finest, random.uniform(finest / 2, 1), random.uniform(0.6, 1))
    chroma_kept = (*random.uniform(0, 0.2, random.integers(1, 4)), random.uniform(0.1, 1))
    return Coring(
        radius=random.uniform(0.7, 1.3),
        luma_kept=luma_kept[: random.integers(1, 4)],
        chroma_kept=tuple(map(float, chroma_kept)),
        thresholds=(log_uniform(random, 1, 3.5), log_uniform(random, 1.2, 5)),
        greyness=log_uniform(random, 0.01, 0.08) * (random.random() < 0.4),
    )


def with_processing(random: Random, kind: Kind, smoothing_share: float) -> Kind:
    if random.random() < smoothing_share:
        kind = replace(
            kind,
            chroma_blur=log_uniform(random, 0.7, 4),
            chroma_kept=random.uniform(0, 0.3) * (random.random() < 0.6),
            chroma_edges=random.random(),
            sparing=triple(random.standard_normal(3)) if random.random() < 0.35 else None,
            softening=random.uniform(0.35, 0.8) * (random.random() < 0.45),
        )
        if random.random() < 0.5:
            slight = random.uniform(0.6, 1.8)
            kind = replace(kind, coring=any_coring(random), chroma_blur=slight, chroma_kept=0)
        elif random.random() < 0.7:
            smoothing = Smoothing(
                radius=log_uniform(random, 0.6, 2.6),
                threshold=log_uniform(random, 1, 4),
                kept=random.uniform(0, 0.6),
                bilateral=random.random() < 0.4,
            )
            kind = replace(kind, smoothing=smoothing)
    if random.random() < 0.3:
        kind = replace(kind, saturation=log_uniform(random, 0.7, 2))
    if random.random() < 0.25:
        kind = replace(kind, contrast=random.uniform(0, 0.8))
    if random.random() < (0.65 if kind.chroma_blur else 0.3):
        radius = random.uniform(0.6, 1.9)
        kind = replace(kind, sharpening=random.uniform(0.2, 1.2), sharpening_radius=radius)
    if random.random() < 0.15:
        how = Image.Resampling(random.integers(1, 4))
        kind = replace(kind, scale=log_uniform(random, 0.55, 2.8), resampling=how)
    if random.random() < (0.7 if kind.chroma_blur else 0.45):
        quality = random.integers(88, 100) if random.random() < 0.55 else random.integers(55, 90)
        subsampling = str(random.choice(["4:2:0", "4:2:0", "4:2:2", "4:4:4"]))
        kind = replace(kind, jpeg=int(quality), subsampling=subsampling)
    return kind


def any_kind(random: Random) -> Kind:
    choice = random.random()
    if choice < 0.11:
        kind = Kind(NO_NOISE)
        return with_processing(random, kind, 0) if random.random() < 0.45 else kind
    if choice < 0.28:
        kind = Kind(any_white_noise(random))
        return with_processing(random, kind, 0) if random.random() < 0.2 else kind
    if choice < 0.35:
        return Kind(any_photon_counter(random))
    if choice < 0.46:
        kind = Kind(any_grain(random))
        return with_processing(random, kind, 0.1) if random.random() < 0.5 else kind
    sensor = any_sensor(random)
    kind = with_processing(random, Kind(sensor), 0.65) if random.random() < 0.8 else Kind(sensor)
    if kind.coring:
        # A camera works this hard only where light is scarce.
        return replace(kind, medium=replace(sensor, electrons=log_uniform(random, 60, 3000)))
    return kind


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
        values = scene(random, photos, side, 0.9 if kind.chroma_blur else 0.35, pages)
        # Much of a photo at full size lies a little out of focus.
        defocus = log_uniform(random, 0.5, 2) * (kind.chroma_blur > 0 and random.random() < 0.4)
        return blur(values, defocus)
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


def lost_detail(clean: Values, error: Values) -> Values:
    """The part of JPEG's error that is a blur of the picture. No threshold brings that back, so it
    is no noise. It is the error's regression on the picture, in each of 8 × 8 bands of a plane."""
    basis = YCBCR if clean.shape[2] == 3 else np.eye(1)
    planes = []
    for signal, loss in zip(*(cv2.split(mix(each, basis)) for each in (clean, error)), strict=True):
        signal, loss = cv2.dct(signal), cv2.dct(loss)
        signal[0, 0] = 0
        band = len(signal) // 8
        share = block_means(signal * loss, band) / (block_means(signal**2, band) + 1e-10)
        planes.append(
            cv2.idct(signal * np.kron(share[..., 0].clip(-1, 0), np.ones((band, band), "f")))
        )
    return mix(floats(cv2.merge(planes)), np.linalg.inv(basis))


def any_example(random: Random, photos: list[Photo], side: int) -> Example:
    kind, room = any_kind(random), side + 16
    subject = any_subject(random, photos, kind, int(room / kind.scale) + 2)
    grey, uneven = random.random() < 0.07, kind.medium is not NO_NOISE and random.random() < 0.2
    # Floats need be neither rounded nor clipped.
    in_floats = not kind.jpeg and random.random() < 0.15
    offset = random.uniform(-0.5, 0.6) * (random.random() < 0.3)
    layout = random.integers(1 << 60)

    def shoot() -> tuple[Shot, Values]:
        """Also gives the noisy picture before any JPEG."""
        shot = Shot(*(floats(each[:room, :room]) for each in kind.develop(subject, random)))
        shot = Shot(*map(luma, shot)) if grey else shot
        shot = made_uneven(np.random.default_rng(layout), photos, shot) if uneven else shot
        if in_floats:
            return Shot(*(floats(each + offset) for each in shot)), shot.noisy
        noisy, uncompressed = kind.save(shot.noisy), from_bytes(to_bytes(shot.noisy))
        # Where there is no noise, rounding is part of the picture, and so is a good JPEG's loss.
        untouched = floats(blur(luma(np.abs(shot.noisy - shot.clean)), 2) < 0.02 * LEVEL)
        kept = noisy if (kind.jpeg or 100) >= 85 else uncompressed
        clean = np.clip(shot.clean, 0, 1) * (1 - untouched) + kept * untouched
        return Shot(noisy, floats(clean)), uncompressed + (kept - uncompressed) * untouched

    (noisy, clean), uncompressed = shoot()
    if kind.jpeg:
        # JPEG leaves noise in some blocks and none in others, and the meter can see which.
        lost = lost_detail(clean, noisy - uncompressed) * (noisy != clean)
        noise = noisy - clean - lost
    else:
        # Taught another shot's noise, the meter learns what to expect, not what chance brought.
        other = Shot(noisy, clean) if kind.medium is NO_NOISE else shoot()[0]
        noise = other.noisy - other.clean

    # Most JPEG files are not cropped, so their blocks are the meter's.
    top, left = (8, 8) if random.random() < 0.65 else random.integers(1, 16, 2)
    height, width = side - random.integers(0, 32, 2) * (random.random() < 0.25)

    def framed(values: Values) -> Values:
        """Mirrored past its edges as the core does it, with half a block more on every side."""
        inside = values[top : top + height, left : left + width]
        margins = (4, 4 + side - height), (4, 4 + side - width), (0, 0)
        return floats(np.pad(inside, margins, "symmetric"))

    before = framed(uncompressed - clean) if kind.jpeg else None
    return Example(framed(noisy), framed(clean), framed(noise), before, kind.chroma_blur > 0)
