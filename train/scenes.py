"""Random scenes without noise."""

import cv2
import numpy as np

from train import drawings
from train.images import Random, Values, blur, floats, from_bytes, log_uniform, luma
from train.photos import Photo

DRAWN = {
    drawings.document: 0.05,
    drawings.diagram: 0.035,
    drawings.litter: 0.05,
    drawings.night_sky: 0.025,
    drawings.specimen: 0.015,
}


def crop(random: Random, photo: Photo, side: int, tries: int) -> Photo:
    """The most detailed of several crops. A photo that is too small is mirrored."""
    missing = [(0, max(side - length, 0)) for length in photo.shape[:2]]
    if missing[0][1] or missing[1][1]:
        photo = np.pad(photo, [*missing, (0, 0)], "symmetric")
    corners = random.integers(0, np.array(photo.shape[:2]) - side + 1, (tries, 2))
    crops = [photo[top : top + side, left : left + side] for top, left in corners]

    def least_detail(each: Photo) -> float:
        steps = np.abs(np.diff(each[::6, :, 1].astype(np.int16)))
        return float(np.log1p(steps).mean())

    return max(crops, key=least_detail)


def photograph(random: Random, photos: list[Photo], side: int, soft_share: float) -> Values:
    """Part of a photo, or four parts side by side, as in the sample of a large picture.

    A camera's own pixels are softer than those of a reduced photo, so a share is enlarged.
    """
    photo, tries = photos[random.integers(len(photos))], int(random.choice([1, 3, 8]))
    needed = side if random.random() > soft_share else round(side / log_uniform(random, 1, 3))
    if random.random() < 0.6:
        pixels = crop(random, photo, needed, tries)
    else:
        parts = [crop(random, photo, (needed + 1) // 2, tries) for _ in range(4)]
        pixels = np.vstack([np.hstack(parts[:2]), np.hstack(parts[2:])])[:needed, :needed]
    if random.random() < 0.3:
        pixels = pixels[..., random.permutation(3)]
    values = from_bytes(np.rot90(pixels, int(random.integers(4))))
    if needed != side:
        values = floats(cv2.resize(values, (side, side), interpolation=cv2.INTER_CUBIC))
    if random.random() < 0.25:
        values = floats(luma(values) + random.uniform(0, 1.6) * (values - luma(values)))
    if random.random() < 0.12:
        values = floats(values + random.uniform(0.3, 1.5) * (values - blur(values, 0.8)))
    return np.clip(values, 0, 1)


def scene(random: Random, photos: list[Photo], side: int, soft_share: float, pages: bool) -> Values:
    """Without `pages` it holds no text and no diagram."""
    choice = random.uniform(0 if pages else DRAWN[drawings.document] + DRAWN[drawings.diagram], 1)
    for draw, share in DRAWN.items():
        choice -= share
        if choice < 0:
            return draw(random, side)
    values = photograph(random, photos, side, soft_share)
    choice = random.random()
    if choice < 0.05:
        return drawings.screened(random, values)
    if choice < 0.075:
        dimmed = values * random.uniform(0.1, 1)
        return np.clip(floats(dimmed + drawings.lights(random, side)), 0, 1)
    if choice < 0.09 and pages:
        return values + drawings.lettering(random, side) * (drawings.any_colour(random) - values)
    if choice < 0.4:
        exposure = log_uniform(random, 0.25, 1.4) * floats(random.uniform(0.85, 1.1, 3)).ravel()
        return np.clip(floats(values * exposure), 0, 1)
    if choice < 0.47:
        return floats(values + random.uniform(0.2, 0.85) * (random.random() - values))
    return values
