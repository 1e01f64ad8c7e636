"""Trains the networks that the core ships, and writes their weights to core/network.

The steps are meter, specks and policy, in that order. Each keeps its examples in the work folder;
delete those files to simulate anew.
"""

import argparse
import subprocess
from pathlib import Path

import torch

from train import fixture, measuring, photos, policy, specks, weights
from train.meter import Meter

# Pictures simulated, and steps of fitting.
SIZES = {"meter": (70_000, 60_000), "specks": (40_000, 40_000), "policy": (9_000, 3_000)}


def main() -> None:
    parser = argparse.ArgumentParser("train/run", description=__doc__)
    parser.add_argument("--build", type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("--work", type=Path, help="the folder for photos and examples: about 14 GB")
    parser.add_argument("--steps", nargs="+", choices=SIZES, default=list(SIZES))
    parser.add_argument("--share", type=float, default=1, help="of the full size, for a trial")
    options = parser.parse_args()
    work = options.work or options.build / "train/work"
    sizes = {step: [round(options.share * each) for each in SIZES[step]] for step in SIZES}
    pictures = photos.load(work / "photos")
    torch.set_flush_denormal(True)

    if "meter" in options.steps:
        torch.manual_seed(1)
        torch.save(measuring.train(pictures, work, *sizes["meter"]).state_dict(), work / "meter.pt")
    if "specks" in options.steps:
        torch.manual_seed(2)
        weights.write("specks", specks.train(pictures, work, *sizes["specks"])[::2])
    if "policy" in options.steps:
        torch.manual_seed(3)
        meter = Meter()
        meter.load_state_dict(torch.load(work / "meter.pt"))
        weights.write("meter", meter.shipped_layers())
        # Only workers load the module, so those that start after this have the new meter.
        subprocess.run(["ninja", "--quiet", "-C", options.build, "train/libtrain.so"], check=True)
        policy.train(meter, pictures, work, *sizes["policy"])
        weights.write("meter", meter.shipped_layers())
        fixture.write(meter)


if __name__ == "__main__":
    main()
