"""Photos and noise on the scale of 0 to 255. None of it comes from the training's simulator."""

import io
from pathlib import Path

import numpy as np
from PIL import Image, ImageFont

COLOUR_PHOTOS = ("astronaut", "chelsea", "coffee")


def photo(name):
    with Image.open(Path(__file__).with_name(f"{name}.png")) as image:
        return np.atleast_3d(np.asarray(image)).astype(float)


def font(size):
    return ImageFont.truetype("DejaVuSans.ttf", size)


def to_bytes(values):
    return np.rint(values).clip(0, 255).astype(np.uint8)


def psnr(truth, pixels):
    error = np.mean((to_bytes(truth).astype(float) - to_bytes(pixels)) ** 2)
    return 10 * np.log10(255**2 / max(error, 0.01))


def grey(values):
    return values.mean(axis=2, keepdims=True)


def blur(values, radius):
    reach = int(3 * radius) + 1
    taps = np.exp(-0.5 * (np.arange(-reach, reach + 1) / max(radius, 1e-3)) ** 2)
    for axis in 0, 1:
        margins = [(reach * (axis == other),) * 2 for other in range(3)]
        padded = np.pad(values, margins, "reflect")
        windows = np.lib.stride_tricks.sliding_window_view(padded, len(taps), axis)
        values = windows @ taps / taps.sum()
    return values


def gaussian(shape, radius=0, seed=1):
    """Noise of unit variance, correlated over `radius`."""
    field = blur(np.random.default_rng(seed).standard_normal(shape), radius)
    return field / field.std()


def jpeg(values, quality):
    saved = io.BytesIO()
    Image.fromarray(to_bytes(values).squeeze()).save(saved, "JPEG", quality=quality)
    return np.atleast_3d(np.asarray(Image.open(saved))).astype(float)


def sensor(scene, electrons):
    """A Bayer sensor's noisy and clean shots."""
    rows, columns = np.indices(scene.shape[:2])
    sites = np.eye(3)[rows % 2 + columns % 2]
    full = electrons * sites @ [[0.5], [1], [0.6]]
    light = np.sum(((scene + 10) / 265) ** 2.2 * sites, axis=2, keepdims=True)
    counted = np.random.default_rng(2).poisson(light * full) + 2 * gaussian(light.shape)

    def fill(values, known):
        return np.where(known, values, blur(values * known, 0.7) / blur(known, 0.7))

    def develop(raw):
        green = fill(raw, sites[..., 1:2])
        return 265 * (green + fill(raw - green, sites)).clip(0, 1) ** (1 / 2.2) - 10

    return develop(counted / full), develop(light)


def white(scene):
    return scene + 20 * gaussian(scene.shape), scene


def high_iso(scene):
    return sensor(scene, 200)


def low_iso(scene):
    return sensor(scene, 3000)


def camera_jpeg(scene):
    """With the camera's own smoothing of colour, and its sharpening."""

    def finish(values):
        luma = grey(values)
        return 1.6 * luma - 0.6 * blur(luma, 1) + blur(values - luma, 2)

    noisy, clean = map(finish, sensor(scene, 400))
    return jpeg(noisy, 90), clean


def web_jpeg(scene):
    noisy, clean = sensor(scene, 500)
    return jpeg(noisy, 72), clean


def film(scene):
    clean = blur(scene, 0.6)
    return clean + 7 * gaussian(grey(scene).shape, 0.8) + 5 * gaussian(scene.shape, 1.5, 3), clean


def photons(scene):
    clean = 200 * blur(grey(scene) / 255, 0.8) ** 3
    return 6 * np.random.default_rng(4).poisson(clean / 6) + 5.0, clean + 5


def red_alone(scene):
    return tuple(values * [1, 0, 0] for values in white(scene))
