"""Teaches the policy which thresholds the denoiser does best with.

The true variance is not the best threshold: smooth pictures and correlated noise want more, and
busy pictures less. So each example is denoised by the core at several strengths, and the policy
learns from the errors, block by block and band by band.
"""

from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from train import core, measuring, targets
from train.examples import any_example
from train.fit import Batch, fit, make_set, take
from train.images import LEVEL, Random, floats
from train.meter import Meter, on_planes
from train.photos import Photo

SIDE = 160
FACTORS = np.array([0.62, 0.92, 1.36, 2.0], np.float32)
# Each DCT bin belongs to the low, the middle or the high band.
BANDS = np.eye(3, dtype=np.float32)[np.digitize(np.hypot(*np.indices((8, 8))).ravel(), [2.1, 4.6])]
# Errors under this do not show.
LEAST_ERROR = (0.6 * LEVEL) ** 2
# The weight of each place's own relative error, beside the whole picture's. The eye sees a ripple
# in a smooth area that would be nothing among detail.
LOCAL_WEIGHT = 0.35
# Where nothing is gained, the policy stays near 1.
RESTRAINT = 0.004


def any_rows(random: Random, photos: list[Photo]) -> targets.Record:
    example = any_example(random, photos, SIDE)
    inner = np.s_[core.MARGIN : -core.MARGIN, core.MARGIN : -core.MARGIN]
    results, tilt = core.denoise(floats(example.noisy[inner]), FACTORS)
    # A tilted luma's error is in all three channels, and chroma's errors are not orthogonal to it.
    # Errors are therefore scaled to add up to those in red, green and blue.
    errors = []
    for result in results:
        error = floats(result - example.clean[inner])
        bands = targets.coefficients(targets.opponent(error, tilt)) ** 2 @ BANDS
        parts = np.stack([bands[0], bands[1] + bands[2]], -2)
        whole = (targets.coefficients(targets.opponent(error)) ** 2).sum((0, 3))
        errors.append(parts * (whole / (parts.sum((2, 3)) + 1e-20) / 64)[..., None, None])
    record = {key: each for key, each in measuring.rows(example).items() if key in measuring.SCALES}
    return record | {"errors": np.log(np.stack(errors, -1)[None] + 1e-10) + 12}


def interpolate(errors: Tensor, logarithms: Tensor) -> Tensor:
    """The errors at other factors, on the least-squares cubic through their logarithms."""
    known = torch.from_numpy(FACTORS).log()
    cubic = errors @ torch.linalg.pinv(torch.vander(known, 4)).T
    at = logarithms.clamp(known[0], known[-1])
    return (
        ((cubic[..., 0] * at + cubic[..., 1]) * at + cubic[..., 2]) * at + cubic[..., 3] - 12
    ).exp()


def train(meter: Meter, photos: list[Photo], folder: Path, count: int, steps: int) -> None:
    """The core must have been built with this meter, and with a policy that does nothing."""
    examples = make_set(lambda random: any_rows(random, photos), count, 3, folder / "policy.pt")
    with torch.no_grad():
        parts = torch.arange(len(examples["errors"])).split(100)
        verdicts = (measuring.judge(meter, take(examples, rows)) for rows in parts)
        pictures, places = zip(
            *((each.picture, each.local.half()) for each in verdicts), strict=True
        )
    seen = {
        "picture": torch.cat(pictures),
        "local": torch.cat(places),
        "errors": examples["errors"],
    }

    def loss(errors: Tensor) -> Tensor:
        blocks = errors.sum((3, 4))[..., None] + LEAST_ERROR
        cells = on_planes(blocks, torch.nn.AvgPool2d(4))
        return (1 - LOCAL_WEIGHT) * blocks.mean(
            (1, 2)
        ).log().mean() + LOCAL_WEIGHT * cells.log().mean()

    def losses(batch: Batch) -> dict[str, Tensor]:
        bands, local = meter.policy(batch["picture"], batch["local"])
        logarithms = bands[:, None, None] + local[..., None]
        plain = loss(interpolate(batch["errors"], torch.zeros(1)))
        return {
            "error": loss(interpolate(batch["errors"], logarithms)) - plain,
            "restraint": RESTRAINT * (bands.square().mean() + 2 * local.square().mean()),
        }

    fit(meter.policy.parameters(), losses, seen, steps, 32, 1.5e-3)
