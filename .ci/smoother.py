"""smoother.py NOISY RESULT…: fails unless each result is the same picture with less noise."""

import sys

import numpy as np
from PIL import Image

noisy, *results = (np.asarray(Image.open(path).convert("RGB"), float) for path in sys.argv[1:])
for path, result in zip(sys.argv[2:], results, strict=True):
    roughness = np.abs(np.diff(result, axis=0)).mean() / np.abs(np.diff(noisy, axis=0)).mean()
    change = np.abs(result - noisy).mean()
    print(f"{path}: {roughness:.2f} of the roughness, changed by {change:.1f} levels")
    if roughness > 0.8 or change > 20:
        sys.exit(1)
