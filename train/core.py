"""Calls into the core, so that training sees the very features and results that users get."""

import ctypes
import os
from functools import cache

import numpy as np
from numpy.typing import NDArray

from train.images import Values

BLOCK_FEATURES, FINEST_FEATURES = 58, 74
SPECK_INPUTS, SPECK_SIGHT = 182, 10
# Pictures come with this many pixels to spare on every side.
MARGIN = 4


@cache
def module() -> ctypes.CDLL:
    return ctypes.CDLL(os.environ["SD_TRAIN_MODULE"])


def pointer(array: NDArray[np.generic]) -> ctypes.c_void_p:
    assert array.flags.c_contiguous
    return array.ctypes.data_as(ctypes.c_void_p)


def picture(values: Values) -> tuple[ctypes.c_void_p, int, int, int]:
    height, width, channels = values.shape
    return pointer(values), width, height, channels


def features(values: Values) -> tuple[list[Values], NDArray[np.float32]]:
    """The meter's inputs at each scale, as channels × rows × columns, and the scale, floor and
    ceiling of the picture's encoding."""
    rows, columns = ((side - 2 * MARGIN) // 8 for side in values.shape[:2])
    maps = [
        np.empty((channels, rows >> level, columns >> level), np.float32)
        for level, channels in enumerate((FINEST_FEATURES, BLOCK_FEATURES, BLOCK_FEATURES))
    ]
    encoding = np.empty(3, np.float32)
    module().train_features(*picture(values), pointer(encoding), *map(pointer, maps))
    return maps, encoding


def outliers(values: Values, most: int) -> tuple[NDArray[np.int32], NDArray[np.float32]]:
    """The column and row of at most `most` outliers, and the speck finder's inputs for each."""
    padded = np.pad(values, [(SPECK_SIGHT, SPECK_SIGHT)] * 2 + [(0, 0)], "symmetric")
    points, inputs = np.empty((most, 2), np.int32), np.empty((most, SPECK_INPUTS), np.float32)
    count = module().train_outliers(*picture(padded), most, pointer(points), pointer(inputs))
    return points[:count], inputs[:count]


def denoise(values: Values, factors: NDArray[np.float32]) -> tuple[list[Values], float]:
    """The result for each factor on the measured noise, and the tilt that was used."""
    results, tilt = np.empty((len(factors), *values.shape), np.float32), np.empty(1, np.float32)
    module().train_denoise(
        *picture(values), len(factors), pointer(factors), pointer(results), pointer(tilt)
    )
    return list(results), float(tilt[0])
