"""Makes data/sample.png again: a CC0 photo, shot by the benchmarks' simulated sensor at high ISO.

With Debian's python3-skimage and python3-opencv, run `/usr/bin/python3 -m data.make_sample`.
"""

from pathlib import Path

import numpy as np
from PIL import Image

from bench.photos import load
from bench.quality.cases import KINDS, SKIMAGE
from train.images import from_bytes, to_bytes

shot = KINDS["high-iso"].develop(from_bytes(load(SKIMAGE / "coffee.png")), np.random.default_rng(1))
Image.fromarray(to_bytes(shot.noisy)).save(Path(__file__).with_name("sample.png"), optimize=True)
