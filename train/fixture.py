"""Stores what the trained meter says of one picture, for the test of the meter in C."""

from pathlib import Path

import numpy as np
import torch

from train import core, drawings, measuring
from train.cameras import Kind, Sensor
from train.images import from_bytes, to_bytes
from train.meter import Meter

FILE = Path(__file__).parent.parent / "tests/pipeline/meter-outputs.bin"
# More than one tile wide, and not whole cells either way.
WIDTH, HEIGHT = 280, 72


@torch.no_grad()
def write(meter: Meter) -> None:
    """The file holds the pixels as bytes, and then floats in the order of `parts`."""
    random = np.random.default_rng(0)
    scene = drawings.litter(random, WIDTH)[:HEIGHT] * np.linspace(0, 1.5, WIDTH)[:, None]
    pixels = to_bytes(Kind(Sensor(200, 2)).develop(scene.astype(np.float32), random).noisy)
    margins = [(core.MARGIN, core.MARGIN + -side % 32) for side in (HEIGHT, WIDTH)]
    maps, _ = core.features(from_bytes(np.pad(pixels, [*margins, (0, 0)], "symmetric")))
    inputs = (torch.from_numpy(each).permute(1, 2, 0)[None] for each in maps)
    verdict = measuring.judge(meter, dict(zip(measuring.SCALES, inputs, strict=True)))
    bands, local = meter.policy(verdict.picture, verdict.local)
    parts = [
        verdict.shapes,
        verdict.tilt,
        verdict.clipped_sigma,
        verdict.lift,
        bands.exp(),
        torch.cat([verdict.variance, local], -1).exp(),
    ]
    values = torch.cat([part.flatten() for part in parts]).numpy().astype("<f4")
    FILE.write_bytes(pixels.tobytes() + values.tobytes())
