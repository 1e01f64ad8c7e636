"""Simulated sensors, film and processing, for training and for `bench/run quality`. Each kind turns
a scene into a noisy picture, and into the picture that the same processing gives without noise."""

import io
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple, Protocol

import cv2
import numpy as np
from PIL import Image

from train import demosaic
from train.images import (
    Random,
    Values,
    blur,
    floats,
    from_bytes,
    luma,
    mix,
    normal,
    resize,
    to_bytes,
)

BAYER = ("RG", "GB")
X_TRANS = ("GGRGGB", "GGBGGR", "BRGRBG", "GGBGGR", "GGRGGB", "RBGBRG")
GAMMA = 2.2


class Shot(NamedTuple):
    noisy: Values
    clean: Values


class Medium(Protocol):
    def expose(self, scene: Values, random: Random) -> Shot: ...


@dataclass(frozen=True)
class ToneCurve:
    toe: float = 0.003  # keeps the slope finite at black

    def ends(self) -> tuple[float, float]:
        return self.toe ** (1 / GAMMA), (1 + self.toe) ** (1 / GAMMA)

    def to_light(self, values: Values) -> Values:
        black, white = self.ends()
        return floats(np.maximum((black + values * (white - black)) ** GAMMA - self.toe, 0))

    def from_light(self, light: Values) -> Values:
        black, white = self.ends()
        return floats(((np.clip(light, 0, 1) + self.toe) ** (1 / GAMMA) - black) / (white - black))


@lru_cache(64)
def mosaic_sites(mosaic: tuple[str, ...], height: int, width: int) -> Values:
    cell = np.array([["RGB".index(letter) for letter in row] for row in mosaic])
    rows, columns = np.indices((height, width))
    return floats(np.eye(3)[cell[rows % len(cell), columns % len(cell)]])


@dataclass(frozen=True)
class Sensor:
    electrons: float  # that a green site collects at white
    read_noise: float  # in electrons
    mosaic: tuple[str, ...] | None = BAYER  # None for a monochrome sensor
    reach: float = 0.8
    # The share of light from the other colours, which a matrix takes out, and how they divide it.
    crosstalk: float = 0.2
    leaks: tuple[float, float, float] = (1 / 3, 1 / 3, 1 / 3)
    sensitivities: tuple[float, float, float] = (0.55, 1, 0.7)
    interpolate: demosaic.Demosaic = demosaic.split
    clips_at_black: bool = False  # before demosaicing
    curve: ToneCurve = ToneCurve()
    faults: Values | None = None  # light that hot sites add, and dead ones take away

    def count(self, light: Values, full: Values | float, random: Random) -> Values:
        raw = floats(random.normal(random.poisson(light * full), self.read_noise) / full)
        if self.faults is not None:
            raw = np.where(self.faults != 0, np.clip(raw + self.faults, 0, 1), raw)
        return np.maximum(raw, 0) if self.clips_at_black else raw

    def expose(self, scene: Values, random: Random) -> Shot:
        if self.mosaic is None:
            light = self.curve.to_light(luma(scene))
            counted = self.count(light, self.electrons, random)
            return Shot(self.curve.from_light(counted), self.curve.from_light(light))
        sites = mosaic_sites(self.mosaic, *scene.shape[:2])
        mixing = (1 - self.crosstalk) * np.eye(3) + self.crosstalk * np.array(self.leaks)
        light = mix(mix(self.curve.to_light(scene), mixing) * sites, [1, 1, 1])
        counted = self.count(light, floats(self.electrons * mix(sites, self.sensitivities)), random)
        colours = (self.interpolate(raw, sites, self.reach) for raw in (counted, light))
        return Shot(*(self.curve.from_light(mix(each, np.linalg.inv(mixing))) for each in colours))


@dataclass(frozen=True)
class Film:
    grain: float  # standard deviation in the mid-tones, where white is 1
    size: float  # of a clump, in pixels

    def expose(self, scene: Values, random: Random) -> Shot:
        image = blur(scene, self.size / 2)
        layers = floats(random.standard_normal(scene.shape))
        clumps = blur(layers + layers.mean(axis=2, keepdims=True), self.size)
        by_tone = 0.3 + 1.4 * np.sqrt(np.abs(image * (1 - image)))
        return Shot(floats(image + self.grain * clumps / clumps.std() * by_tone), image)


@dataclass(frozen=True)
class Gaussian:
    """Noise in each channel, and noise common to the channels. By default it is white."""

    sigma: float = 0
    size: tuple[float, float] = (0, 0)  # of the blur that correlates it, across and down
    common_sigma: float = 0
    common_size: tuple[float, float] = (0, 0)
    channel_gains: tuple[float, float, float] = (1, 1, 1)
    growth: float = 0  # the standard deviation goes as the tone to this power
    chroma_only: bool = False  # for the noise in each channel

    def expose(self, scene: Values, random: Random) -> Shot:
        def field(sigma: float, size: tuple[float, float], channels: int) -> Values:
            values = blur(normal(random, (*scene.shape[:2], channels)), *size)
            return floats(values * (sigma / float(values.std())))

        channels = scene.shape[2]
        noise = (
            field(self.sigma, self.size, channels) * floats(self.channel_gains[:channels]).ravel()
        )
        if self.chroma_only:
            noise = noise - luma(noise)
        if self.common_sigma:
            noise = noise + field(self.common_sigma, self.common_size, 1)
        if self.growth:
            noise = floats(noise * ((np.abs(scene) + 0.05) / 0.45) ** self.growth)
        return Shot(scene + noise, scene)


@dataclass(frozen=True)
class Photons:
    """Counts shown as they are, as microscopes and telescopes store them."""

    photons: float  # at white
    read_noise: float = 0  # in photons
    pedestal: float = 0
    excess: float = 0  # the relative variance of the pulse that one photon makes
    smear: tuple[float, float] = (0, 0)  # of the signal along and across the scan, in pixels

    def expose(self, scene: Values, random: Random) -> Shot:
        counts = floats(random.poisson(scene.clip(0) * self.photons))
        spread = np.sqrt(self.excess * counts + self.read_noise**2)
        signal = floats((counts + spread * normal(random, scene.shape)) / self.photons)
        return Shot(*(floats(blur(each, *self.smear) + self.pedestal) for each in (signal, scene)))


@dataclass(frozen=True)
class Smoothing:
    """A camera's own noise reduction in luma. It takes most from flat areas."""

    radius: float
    threshold: float  # in standard deviations of the noise
    kept: float  # the share that even a flat area keeps
    bilateral: bool = False

    def change(self, shot: Shot) -> Shot:
        noisy, clean = luma(shot.noisy), luma(shot.clean)
        noise = noisy - clean
        if self.bilateral:
            reach = self.threshold * float(noise.std()) + 1e-5
            smooth = floats(cv2.bilateralFilter(noisy, 7, reach, self.radius))
            # Over many shots, noise widens the range of differences that the filter accepts.
            mean = floats(cv2.bilateralFilter(clean, 7, reach + float(noise.std()), self.radius))
            return Shot(
                floats((1 - self.kept) * (smooth - noisy)), floats((1 - self.kept) * (mean - clean))
            )
        detail, fine_noise = (each - blur(each, self.radius) for each in (clean, noise))
        variance = blur(fine_noise**2, 5) + 1e-12

        def removed(band: Values, energy: Values) -> Values:
            share = 1 / (1 + (energy / (self.threshold**2 * variance)) ** 2)
            return floats((self.kept - 1) * share * band)

        return Shot(
            removed(detail + fine_noise, blur((detail + fine_noise) ** 2, 1.2)),
            removed(detail, floats(blur(detail**2, 1.2) + variance)),
        )


@dataclass(frozen=True)
class Kind:
    medium: Medium
    chroma_blur: float = 0  # a camera's own noise reduction, in pixels
    chroma_kept: float = 0  # the share of chroma that this blur spares
    chroma_edges: float = 0  # the share of the scene's own chroma that it spares besides
    smoothing: Smoothing | None = None
    softening: float = 0  # a blur of noise and detail alike, in pixels
    contrast: float = 0  # the share of an S-curve
    sharpening: float = 0  # the amount of an unsharp mask
    sharpening_radius: float = 1
    scale: float = 1
    resampling: Image.Resampling = Image.Resampling.BICUBIC
    jpeg: int | None = None
    subsampling: str = "4:2:0"

    def reduce_noise(self, shot: Shot) -> Shot:
        if self.chroma_blur and shot.noisy.shape[2] == 3:
            chromas = [each - luma(each) for each in shot]
            lost = [(1 - self.chroma_kept) * (c - blur(c, self.chroma_blur)) for c in chromas]
            spared = self.chroma_edges * lost[1]
            shot = Shot(*(floats(each - c + spared) for each, c in zip(shot, lost, strict=True)))
        if self.smoothing:
            change = self.smoothing.change(shot)
            shot = Shot(shot.noisy + change.noisy, shot.clean + change.clean)
        return shot

    def render(self, values: Values) -> Values:
        values = blur(values, self.softening)
        if self.contrast:
            tones = np.clip(values, 0, 1)
            values = floats(tones + self.contrast * tones * (1 - tones) * (2 * tones - 1))
        if self.sharpening:
            detail = values - blur(values, self.sharpening_radius)
            values = floats(values + self.sharpening * detail)
        if self.scale != 1:
            height, width = (round(side * self.scale) for side in values.shape[:2])
            values = resize(np.clip(values, 0, 1), width, height, self.resampling)
        return values

    def develop(self, scene: Values, random: Random) -> Shot:
        """Neither rounded nor compressed yet."""
        return Shot(*map(self.render, self.reduce_noise(self.medium.expose(scene, random))))

    def save(self, values: Values) -> Values:
        """What is left of a picture in an 8-bit file."""
        picture = Image.fromarray(to_bytes(values).squeeze())
        if self.jpeg:
            saved = io.BytesIO()
            picture.save(saved, "JPEG", quality=self.jpeg, subsampling=self.subsampling)
            picture = Image.open(saved)
        return from_bytes(picture)
