"""Noisy and clean pairs from CC0 and public-domain photos in Debian's packages, in two halves that
share no photo. Constants are chosen on "tune" alone."""

import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image

from bench.photos import Pixels, centre, load
from bench.quality.cameras import KINDS

SKIMAGE = Path("/usr/lib/python3/dist-packages/skimage/data")
WESATURATE = Path("/usr/share/libjxl-testdata/external/wesaturate/500px")
SIDE = 384

# Each photo with the factor it is reduced by, which takes out noise and JPEG marks of its own.
HALVES = {
    "tune": [
        (SKIMAGE / "astronaut.png", 1),
        (SKIMAGE / "coffee.png", 1),
        (SKIMAGE / "brick.png", 1),
        (WESATURATE / "cvo9xd_keong_macan_srgb8.png", 1),
        (WESATURATE / "tmshre_riaphotographs_srgb8.png", 1),
    ],
    "held-out": [
        (SKIMAGE / "chelsea.png", 1),
        (SKIMAGE / "rocket.jpg", 1),
        (SKIMAGE / "gravel.png", 1),
        (SKIMAGE / "hubble_deep_field.jpg", 2),
        (WESATURATE / "u76c0g_bliznaca_srgb8.png", 1),
    ],
}


@dataclass(frozen=True)
class Case:
    name: str
    noisy: Pixels
    clean: Pixels

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        Image.fromarray(self.noisy).save(folder / f"{self.name}_real.png")
        Image.fromarray(self.clean).save(folder / f"{self.name}_mean.png")


def cases(half: str, kind_name: str) -> Iterator[Case]:
    kind = KINDS[kind_name]
    side = round(SIDE / kind.scale)
    for path, factor in HALVES[half]:
        scene = centre(np.asarray(Image.fromarray(load(path)).reduce(factor)), side, side)
        random = np.random.default_rng(zlib.crc32(f"{path.stem} {kind_name}".encode()))
        yield Case(path.stem, kind.shoot(scene, random), kind.shoot(scene, None))
