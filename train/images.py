"""Pictures as arrays of rows × columns × channels, where white is 1, and plain operations."""

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image

Values = NDArray[np.float32]
Random = np.random.Generator

LUMA = np.array([0.299, 0.587, 0.114], np.float32)
LEVEL = 1 / 255

cv2.setNumThreads(1)


def floats(values: ArrayLike) -> Values:
    """Also gives back the axis of channels that OpenCV drops from a grey picture."""
    return np.atleast_3d(np.ascontiguousarray(values, np.float32))


def log_uniform(random: Random, lowest: float, highest: float) -> float:
    return float(lowest * (highest / lowest) ** random.random())


def normal(random: Random, shape: tuple[int, ...]) -> Values:
    return random.standard_normal(shape, np.float32)


def blur(values: Values, across: float, down: float | None = None) -> Values:
    """A Gaussian blur with these standard deviations, in pixels."""
    down = across if down is None else down
    if max(across, down) == 0:
        return values
    return floats(cv2.GaussianBlur(values, (0, 0), max(across, 0.01), sigmaY=max(down, 0.01)))


def convolve(values: Values, kernel: ArrayLike) -> Values:
    return floats(cv2.filter2D(values, -1, np.atleast_2d(np.asarray(kernel, np.float32))))


def mix(values: Values, matrix: ArrayLike) -> Values:
    """Each row of the matrix makes one channel."""
    return floats(cv2.transform(values, np.atleast_2d(np.asarray(matrix, np.float32))))


def luma(values: Values) -> Values:
    return values if values.shape[2] == 1 else mix(values, LUMA)


def in_colour(values: Values) -> Values:
    return values if values.shape[2] == 3 else floats(cv2.merge([values] * 3))


def resize(
    values: Values, width: int, height: int, how: Image.Resampling = Image.Resampling.BICUBIC
) -> Values:
    planes = [Image.fromarray(plane).resize((width, height), how) for plane in cv2.split(values)]
    return floats(cv2.merge([np.asarray(plane) for plane in planes]))


def to_bytes(values: Values) -> NDArray[np.uint8]:
    return np.clip(np.rint(255 * values), 0, 255).astype(np.uint8)


def from_bytes(pixels: ArrayLike) -> Values:
    return floats(floats(pixels) * LEVEL)


def block_means(values: Values, side: int) -> Values:
    size = values.shape[1] // side, values.shape[0] // side
    return floats(cv2.resize(values, size, interpolation=cv2.INTER_AREA))
