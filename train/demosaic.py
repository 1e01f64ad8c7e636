"""Ways to make three colours at every pixel from a mosaic. `sites` is 1 where a colour is known."""

from collections.abc import Callable

import numpy as np

from train.images import Values, blur, convolve, floats, in_colour, mix

Demosaic = Callable[[Values, Values, float], Values]

TENT = np.outer([0.5, 1, 0.5], [0.5, 1, 0.5])
CROSS = np.array([[0, 0.25, 0], [0.25, 0, 0.25], [0, 0.25, 0]])
# Green between two green sites, corrected by the curvature of the colour that is known.
ALONG = np.array([[-0.25, 0.5, 0.5, 0.5, -0.25]])


def split(raw: Values, sites: Values, reach: float) -> Values:
    """Smooth colour, `reach` pixels wide, and the luminance left over. It suits any mosaic."""
    smooth = floats(blur(in_colour(raw) * sites, reach) / blur(sites, reach))
    return smooth + in_colour(raw - mix(smooth * sites, [1, 1, 1]))


def from_green(raw: Values, sites: Values, guess: Values) -> Values:
    """Red and blue follow green, by their interpolated differences from it."""
    green = floats(np.where(sites[..., 1:2] > 0, raw, guess))
    return in_colour(green) + convolve(in_colour(raw - green) * sites, TENT)


def bilinear(raw: Values, sites: Values, _reach: float) -> Values:
    colours = convolve(in_colour(raw) * sites, TENT)
    colours[..., 1:2] = np.where(sites[..., 1:2] > 0, raw, convolve(raw, CROSS))
    return colours


def differences(raw: Values, sites: Values, _reach: float) -> Values:
    return from_green(raw, sites, convolve(raw, CROSS))


def gradient_corrected(raw: Values, sites: Values, _reach: float) -> Values:
    return from_green(raw, sites, floats((convolve(raw, ALONG) + convolve(raw, ALONG.T)) / 2))


def directional(raw: Values, sites: Values, reach: float) -> Values:
    """Interpolates green along the direction in which the mosaic changes less."""
    guesses, roughness = [], []
    for along, step in ((ALONG, np.array([[1, 0, -1]])), (ALONG.T, np.array([[1], [0], [-1]]))):
        guesses.append(convolve(raw, along))
        change = np.abs(convolve(raw, step)) + np.abs(convolve(guesses[-1], step))
        roughness.append(blur(change, reach) ** 3 + 1e-20)
    share = roughness[0] / (roughness[0] + roughness[1])
    return from_green(raw, sites, floats(guesses[0] + share * (guesses[1] - guesses[0])))
