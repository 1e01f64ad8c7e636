"""Learns presets/dictionary-24.model and dictionary-30.model again, with `sparse-denoise learn`:

    /usr/bin/python3 -m bench.dictionary.starting build/command/sparse-denoise

The photos are CC0 or in the public domain, from Debian's python3-skimage and libjxl-testdata.
Learning starts from seeded noise, so the result does not depend on the dictionaries it replaces."""

import argparse
import subprocess
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image

from bench import photos
from bench.dictionary.solvers import PRESETS, grey_crops, random_filters
from bench.quality.cases import SKIMAGE

WESATURATE = Path("/usr/share/libjxl-testdata/external/wesaturate/500px")
PHOTOS = [
    *(SKIMAGE / f"{name}.png" for name in ("astronaut", "brick", "camera", "chelsea", "coffee")),
    SKIMAGE / "rocket.jpg",
    *(
        WESATURATE / f"{name}_srgb8.png"
        for name in ("cvo9xd_keong_macan", "tmshre_riaphotographs", "u76c0g_bliznaca")
    ),
]
# `learn` takes the most detailed window of each crop. The photos count as clean.
CROPS, CROP_SIDE = 32, 256
OPTIONS = ["--sigma", "1", "--lambda", "0.07", "--learn-iterations", "120", "--force"]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("command", type=Path, help="the sparse-denoise command")
    command = parser.parse_args().command.resolve()
    with tempfile.TemporaryDirectory() as folder:
        crops = [Path(folder, f"{index}.png") for index in range(CROPS)]
        for path, crop in zip(crops, grey_crops(PHOTOS, CROP_SIDE, CROPS), strict=True):
            Image.fromarray(photos.to_pixels(255 * crop)).save(path)
        for count in (24, 30):
            start, name = Path(folder, "start.npy"), f"dictionary-{count}"
            np.save(start, np.ascontiguousarray(np.moveaxis(random_filters(24, count), 0, 2)))
            task = ["--preset", name, "--model", str(start), "-o", str(PRESETS / f"{name}.model")]
            subprocess.run([str(command), "learn", *task, *OPTIONS, *map(str, crops)], check=True)


if __name__ == "__main__":
    main()
