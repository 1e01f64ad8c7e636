"""Noisy and clean pairs from CC0 and public-domain photos in Debian's packages, in two halves that
share no photo. The meter is trained on neither, and constants are chosen on "tune" alone."""

import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image

from bench.photos import Pixels, centre, load
from train.cameras import X_TRANS, Film, Kind, Sensor
from train.images import from_bytes, to_bytes

SKIMAGE = Path("/usr/lib/python3/dist-packages/skimage/data")
WESATURATE = Path("/usr/share/libjxl-testdata/external/wesaturate/500px")
SIDE = 384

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
        noisy, clean = kind.develop(from_bytes(scene), random)
        yield Case(path.stem, to_bytes(kind.save(noisy)).squeeze(), to_bytes(clean).squeeze())
