"""Makes data/sample.png again: a CC0 photo, shot by the benchmarks' simulated sensor at high ISO.

With Debian's python3-skimage installed, run `/usr/bin/python3 -m data.make_sample`.
"""

from pathlib import Path

import numpy as np
from PIL import Image

from bench.photos import load
from bench.quality.cameras import KINDS
from bench.quality.cases import SKIMAGE

shot = KINDS["high-iso"].shoot(load(SKIMAGE / "coffee.png"), np.random.default_rng(1))
Image.fromarray(shot).save(Path(__file__).with_name("sample.png"), optimize=True)
