"""Simulated sensors, film and processing. Each kind turns a scene into a noisy picture, and into
the picture that the same processing gives without noise."""

import io
from dataclasses import dataclass

import numpy as np
from PIL import Image
from scipy import ndimage

from bench.photos import Pixels, Values, to_pixels

BAYER = ("RG", "GB")
X_TRANS = ("GGRGGB", "GGBGGR", "BRGRBG", "GGBGGR", "GGRGGB", "RBGBRG")
LUMA = np.array([0.299, 0.587, 0.114])
GAMMA = 2.2
TOE = 0.003  # keeps the tone curve's slope finite at black


def to_light(values: Values) -> Values:
    black = TOE ** (1 / GAMMA)
    light: Values = (black + values * ((1 + TOE) ** (1 / GAMMA) - black)) ** GAMMA - TOE
    return np.maximum(light, 0)


def from_light(light: Values) -> Values:
    black, white = TOE ** (1 / GAMMA), (1 + TOE) ** (1 / GAMMA)
    values: Values = ((np.clip(light, 0, 1) + TOE) ** (1 / GAMMA) - black) / (white - black)
    return values


def blur(values: Values, radius: float) -> Values:
    blurred: Values = ndimage.gaussian_filter(values, (radius, radius, 0), mode="mirror")
    return blurred


def demosaic(raw: Values, sites: Values, reach: float) -> Values:
    """Splits the mosaic into smooth colour, `reach` pixels wide, and the luminance left over."""
    smooth = blur(raw * sites, reach) / blur(sites, reach)
    colour: Values = smooth + raw - np.sum(smooth * sites, axis=2, keepdims=True)
    return colour


@dataclass(frozen=True)
class Sensor:
    electrons: float  # that a green site collects at white
    read_noise: float  # in electrons
    mosaic: tuple[str, ...] | None = BAYER  # None for a monochrome sensor
    reach: float = 0.8
    crosstalk: float = 0.2  # the share of light from the other colours, which a matrix takes out

    def expose(self, scene: Values, random: np.random.Generator | None) -> Values:
        def count(light: Values, full: Values | float) -> Values:
            if random is None:
                return light
            counted: Values = random.normal(random.poisson(light * full), self.read_noise) / full
            return counted

        if self.mosaic is None:
            return from_light(count(to_light(scene @ LUMA[:, None]), self.electrons))
        cell = np.array([["RGB".index(letter) for letter in row] for row in self.mosaic])
        rows, columns = np.indices(scene.shape[:2])
        sites = np.eye(3)[cell[rows % len(cell), columns % len(cell)]]
        mixing = (1 - self.crosstalk) * np.eye(3) + self.crosstalk / 3
        light = np.sum(to_light(scene) @ mixing * sites, axis=2, keepdims=True)
        raw = count(light, self.electrons * sites @ np.array([[0.55], [1], [0.7]]))
        return from_light(demosaic(raw, sites, self.reach) @ np.linalg.inv(mixing))


@dataclass(frozen=True)
class Film:
    grain: float  # standard deviation in the mid-tones, where white is 1
    size: float  # of a clump, in pixels

    def expose(self, scene: Values, random: np.random.Generator | None) -> Values:
        image = blur(scene, self.size / 2)
        if random is None:
            return image
        layers = random.standard_normal(scene.shape)
        clumps = blur(layers + layers.mean(axis=2, keepdims=True), self.size)
        grainy: Values = image + self.grain * clumps / clumps.std() * (
            0.3 + 1.4 * np.sqrt(np.abs(image * (1 - image)))
        )
        return grainy


@dataclass(frozen=True)
class Kind:
    medium: Sensor | Film
    chroma_blur: float = 0  # a camera's own noise reduction, in pixels
    sharpening: float = 0  # the amount of a one-pixel unsharp mask
    scale: float = 1
    jpeg: int | None = None

    def shoot(self, scene: Pixels, random: np.random.Generator | None) -> Pixels:
        """Without `random` there is no noise, and no JPEG loss."""
        values = self.medium.expose(scene / 255, random)
        if self.chroma_blur:
            luma = values @ LUMA[:, None]
            values = luma + blur(values - luma, self.chroma_blur)
        values = values + self.sharpening * (values - blur(values, 1))
        picture = Image.fromarray(to_pixels(255 * values.squeeze()))
        size = round(picture.width * self.scale), round(picture.height * self.scale)
        picture = picture.resize(size, Image.Resampling.BICUBIC)
        if self.jpeg and random:
            saved = io.BytesIO()
            picture.save(saved, "JPEG", quality=self.jpeg)
            picture = Image.open(saved)
        return np.asarray(picture)


KINDS = {
    "high-iso": Kind(Sensor(300, 2)),
    "low-iso": Kind(Sensor(4000, 3), sharpening=0.4),
    "x-trans": Kind(Sensor(600, 1.5, X_TRANS, reach=1.3)),
    "monochrome": Kind(Sensor(250, 2, None), sharpening=0.6),
    "phone": Kind(Sensor(500, 1.5, crosstalk=0.35), chroma_blur=2, sharpening=0.8, jpeg=88),
    "jpeg-95": Kind(Sensor(1000, 2.5), sharpening=0.5, jpeg=95),
    "jpeg-70": Kind(Sensor(500, 2), jpeg=70),
    "reduced": Kind(Sensor(200, 1.5), scale=0.6),
    "enlarged": Kind(Sensor(600, 2), scale=2.5),
    "film": Kind(Film(0.035, 1.1)),
}
