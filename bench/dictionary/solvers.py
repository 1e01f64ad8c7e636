"""The core's CBPDN solver and dictionary learner on NumPy arrays, and photos to give them."""

import base64
import configparser
import subprocess
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from bench import photos

Floats = NDArray[np.float32]

PRESETS = Path(__file__).parents[2] / "presets"


@dataclass
class Result:
    seconds: float
    megabytes: float
    objective: float
    measure: float  # the local l0,inf norm after learning; the iterations used after coding
    values: Floats


@dataclass
class Solvers:
    """Filters are (count, size, size), and images (count, side, side)."""

    build: Path

    def code(
        self, filters: Floats, images: Floats, weight: float, iterations: int, tolerance: float
    ) -> Result:
        result = self._run("code", filters, images, weight, iterations, tolerance)
        result.values = result.values.reshape(images.shape)
        return result

    def learn(self, filters: Floats, images: Floats, weight: float, iterations: int) -> Result:
        result = self._run("learn", filters, images, weight, iterations, 0)
        result.values = result.values.reshape(filters.shape)
        return result

    def smooth(self, images: Floats) -> Floats:
        no_filters = np.zeros((1, 1, 1), np.float32)
        return self._run("smooth", no_filters, images, 0, 0, 0).values.reshape(images.shape)

    def high_pass(self, images: Floats) -> Floats:
        return images - self.smooth(images)

    def _run(self, task: str, filters: Floats, images: Floats, *numbers: float) -> Result:
        shapes = (images.shape[1], len(images), filters.shape[1], len(filters))
        output = subprocess.run(
            [self.build / "bench/dictionary/dictionary-solvers", task, *map(str, shapes + numbers)],
            input=filters.astype(np.float32).tobytes() + images.astype(np.float32).tobytes(),
            stdout=subprocess.PIPE,
            check=True,
        ).stdout
        values = np.frombuffer(output, np.float32)
        seconds, megabytes, objective, measure = map(float, values[:4])
        return Result(seconds, megabytes, objective, measure, values[4:])


def shipped_filters(count: int) -> Floats:
    model = configparser.ConfigParser()
    model.read(PRESETS / f"dictionary-{count}.model")
    size = model.getint("Model", "size")
    atoms = base64.b64decode(model.get("Model", "atoms"))
    return np.frombuffer(atoms, np.float32).reshape(count, size, size)


def random_filters(size: int, count: int) -> Floats:
    """Seeded noise under a bell, which keeps the filters that grow from it near their middles."""
    bell = np.exp(-0.5 * ((np.arange(size) - (size - 1) / 2) / (size / 8)) ** 2)
    filters = np.random.default_rng(0).standard_normal((count, size, size)) * np.outer(bell, bell)
    return np.asarray(filters / np.linalg.norm(filters, axis=(1, 2), keepdims=True), np.float32)


def grey_crops(paths: list[Path], side: int, count: int) -> Floats:
    """Seeded crops from each photo in turn, scaled to at most twice the crop's side first.
    Each round of the photos is turned by another quarter."""
    random = np.random.default_rng(0)
    crops = []
    for index in range(count):
        grey = Image.fromarray(photos.load(paths[index % len(paths)], "L"))
        scale = np.clip(min(grey.size), side, 2 * side) / min(grey.size)
        size = (round(grey.width * scale), round(grey.height * scale))
        pixels = np.asarray(grey.resize(size, Image.Resampling.LANCZOS), np.float32) / 255
        y, x = (random.integers(length - side + 1) for length in pixels.shape)
        crops.append(np.rot90(pixels[y : y + side, x : x + side], index // len(paths)))
    return np.stack(crops)
