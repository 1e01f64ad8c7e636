"""Makes data/sample.png again: a CC0 photo with the noise of a simulated sensor at high ISO.

With Debian's python3-skimage and python3-opencv, run `/usr/bin/python3 -m data.make_sample`.
"""

from pathlib import Path

import numpy as np
from PIL import Image

from bench.photos import load
from bench.quality.cases import KINDS, SKIMAGE
from train.images import blur, from_bytes, to_bytes

scene = from_bytes(load(SKIMAGE / "coffee.png"))
# The photo has been reduced, so it is sharper than any lens, and demosaicing it would leave zippers
# along its edges. Only the noise of the shot is taken.
shot = KINDS["high-iso"].develop(blur(scene, 0.7), np.random.default_rng(1))
sample = to_bytes(scene + shot.noisy - shot.clean)
Image.fromarray(sample).save(Path(__file__).with_name("sample.png"), optimize=True)
