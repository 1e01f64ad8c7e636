"""What the meter should say about an example, worked out from its truth."""

import cv2
import numpy as np

from train import core
from train.examples import Example
from train.images import LEVEL, Values, block_means, floats, in_colour, mix

LEVELS = 3
# Noise under this variance is none. It halves with each scale.
FLOOR = (0.2 * LEVEL) ** 2
# The share of JPEG's own error that counts as noise. The rest is detail that is gone for good.
JPEG_SHARE = 0.5
MOST_TILT = 0.8

OPPONENT = np.array([[1, 1, 1], [1, 0, -1], [1, -2, 1]]) / np.sqrt([[9], [6], [18]])
DCT = cv2.dct(np.eye(8, dtype=np.float32), flags=cv2.DCT_ROWS).T
DCT_2D = np.kron(DCT, DCT)

Record = dict[str, np.ndarray]


def opponent(values: Values, tilt: float = 0) -> Values:
    matrix = OPPONENT.copy()
    matrix[0] -= tilt * matrix[2]
    return mix(in_colour(values), matrix)


def block_variances(planes: Values) -> Values:
    return floats(np.maximum(block_means(planes**2, 8) - block_means(planes, 8) ** 2, 0) * 64 / 63)


def best_tilt(noise: Values) -> float:
    """The tilt that leaves luma the least noise, at the middle frequencies."""
    planes = block_means(opponent(noise), 2)
    planes = planes - cv2.blur(planes, (5, 5))
    luma, magenta = planes[..., 0], planes[..., 2]
    spare = 0.03 * np.mean(luma**2) + FLOOR
    return float(np.clip(np.mean(luma * magenta) / (np.mean(magenta**2) + spare), 0, MOST_TILT))


def variances(planes: Values) -> Values:
    """Of luma and of chroma in each block, at each scale, as channels × rows × columns."""
    inner = planes[core.MARGIN : -core.MARGIN, core.MARGIN : -core.MARGIN]
    # Blocks on the shifted grid hold the steps between JPEG's blocks.
    shifted = block_variances(planes)
    around = shifted[1:, 1:] + shifted[1:, :-1] + shifted[:-1, 1:] + shifted[:-1, :-1]
    maps = [0.6 * block_variances(inner) + 0.1 * around]
    for level in range(1, LEVELS):
        coarse = block_variances(block_means(inner, 1 << level))
        maps.append(cv2.resize(coarse, maps[0].shape[1::-1], interpolation=cv2.INTER_LINEAR))
    pairs = [mix(floats(each), np.array([[1, 0, 0], [0, 0.5, 0.5]])) for each in maps]
    return np.dstack(pairs).transpose(2, 0, 1)


def coefficients(planes: Values) -> Values:
    """The DCT of each whole block, as planes × rows × columns × bins."""
    rows, columns = planes.shape[0] // 8, planes.shape[1] // 8
    blocks = planes[: 8 * rows, : 8 * columns].reshape(rows, 8, columns, 8, -1)
    pixels = blocks.transpose(4, 0, 2, 1, 3).reshape(-1, 64)
    return np.asarray(pixels @ DCT_2D.T, np.float32).reshape(-1, rows, columns, 64)


def spectra(planes: Values) -> Values:
    """The mean energy in each bin, as scales × planes × bins, on a grid that is not JPEG's."""
    planes = planes[2:, 2:]
    levels = []
    for _ in range(LEVELS):
        levels.append(np.mean(coefficients(planes) ** 2, axis=(1, 2)))
        planes = block_means(planes[: planes.shape[0] // 2 * 2, : planes.shape[1] // 2 * 2], 2)
    return np.array(levels)


def record(example: Example) -> Record:
    """The network's inputs and targets, in the unit of the picture's encoding."""
    maps, (scale, floor, ceiling) = core.features(example.noisy)
    noisy, clean, uncompressed = (
        floats(each / scale) for each in (example.noisy, example.clean, example.uncompressed)
    )
    tilt = best_tilt(noisy - clean)
    noise = opponent(noisy - clean, tilt)
    variance = variances(noise)
    if not np.array_equal(noisy, uncompressed):
        before = variances(opponent(uncompressed - clean, tilt))
        variance = np.minimum(variance, before + JPEG_SHARE * variance)
    floors = np.repeat(FLOOR / 2 ** np.arange(LEVELS), 2)[:, None, None]
    detail = variances(opponent(clean, tilt))

    shapes = spectra(noise) + floors[::2]
    shapes[:, 0] /= shapes[:, 0, 1:].mean(axis=1)[:, None]
    shapes[:, 1:] /= shapes[:, 1:, 1:].mean(axis=(1, 2))[:, None, None]
    means = [block_means(in_colour(each[4:-4, 4:-4]), 8)[::2, ::2] for each in (noisy, clean)]
    return {
        "finest": maps[0],
        "middle": maps[1],
        "coarsest": maps[2],
        "variance": np.log(variance + floors),
        "contrast": np.clip(np.log((detail + floors) / (variance + floors)), -4, 4),
        "shapes": np.log(shapes + 0.003),
        "tilt": np.array([tilt]),
        "limits": np.clip([floor, ceiling], -100, 100),
        "tones": means[0].ravel(),
        "shifts": (means[0] - means[1]).ravel() * (not example.finished),
    }
