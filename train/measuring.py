"""Teaches the meter to measure."""

from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from train import targets, weights
from train.examples import Example, any_example
from train.fit import Batch, fit, make_set
from train.images import LEVEL
from train.meter import Meter, Verdict
from train.photos import Photo

SIDE = 192
SCALES = ("finest", "middle", "coarsest")
FLOORS = (targets.FLOOR / 2 ** torch.arange(targets.LEVELS)).repeat_interleave(2)
LEVEL_WEIGHTS = torch.tensor([1.4, 0.7, 0.45, 0.3, 0.2, 0.15]) / 3.2


def rows(example: Example) -> targets.Record:
    """An example's record as one row of a set, with channels last."""
    record = targets.record(example)
    for key in (*SCALES, "variance", "contrast"):
        record[key] = record[key].transpose(1, 2, 0)
    return {key: np.asarray(values)[None] for key, values in record.items()}


def judge(meter: Meter, batch: Batch) -> Verdict:
    verdict: Verdict = meter(*(batch[key] for key in SCALES), batch["finest"][..., :1])
    return verdict


def clipping_bias(distance: Tensor, sigma: Tensor) -> Tensor:
    """What core/pipeline/finish.c takes from a tone at this distance from a limit."""
    bias = 0.94 * 0.39894 * sigma * torch.exp(-2.35 * (distance.clamp(min=0) / sigma - 0.39894))
    return torch.minimum(bias, distance.clamp(min=0))


def losses(verdict: Verdict, batch: Batch) -> dict[str, Tensor]:
    """An L1 loss gives the median, so that the meter does no harm where it is in doubt."""
    truth = batch["variance"]
    # Where there is no noise, any reading well under the floor is right.
    errors = torch.where(
        truth < (1.3 * FLOORS).log(),
        functional.relu(verdict.variance - (FLOORS / 2).log()),
        functional.smooth_l1_loss(verdict.variance, truth, reduction="none", beta=0.25),
    )
    # The spectra of a picture with next to no noise do not matter.
    noisiness = truth[..., 0].flatten(1).logsumexp(1) - np.log(
        truth[0, ..., 0].numel() * targets.FLOOR
    )
    matters = (noisiness / 3).clamp(0.05, 1)
    shapes = functional.smooth_l1_loss(verdict.shapes, batch["shapes"], reduction="none", beta=0.2)
    shapes = shapes[..., 1:].mean((2, 3)) @ torch.tensor([0.6, 0.27, 0.13])

    (floor, ceiling), tones = batch["limits"].T[..., None], batch["tones"]
    (low, high), (height, peak) = verdict.clipped_sigma.T[..., None], verdict.lift.T[..., None]
    shifts = clipping_bias(tones - floor, low) - clipping_bias(ceiling - tones, high)
    shifts = shifts - 4 * height * peak * tones.clamp(min=0) / (tones.clamp(min=0) + peak) ** 2
    before = batch["shifts"].square().mean(1) + LEVEL**2
    after = (batch["shifts"] - shifts).square().mean(1) + LEVEL**2
    return {
        "variance": (errors @ LEVEL_WEIGHTS).mean(),
        "contrast": 0.06 * functional.smooth_l1_loss(verdict.contrast, batch["contrast"]),
        "spectra": 0.6 * (matters * shapes).mean(),
        "tilt": 0.15 * (matters * (verdict.tilt - batch["tilt"][:, 0]).abs()).mean(),
        "tones": 0.4 * (after / before).log().mean(),
    }


def train(photos: list[Photo], folder: Path, count: int, steps: int) -> Meter:
    examples = make_set(
        lambda random: rows(any_example(random, photos, SIDE)), count, 1, folder / "measuring.pt"
    )
    samples = {key: examples[key][:2000].flatten(0, 2).float() for key in SCALES}
    standard = {key: (each.mean(0), each.std(0)) for key, each in samples.items()}
    meter = Meter()

    def batch_losses(batch: Batch) -> dict[str, Tensor]:
        brightness = batch["finest"][..., :1].clone()
        inputs = [batch[key].sub_(mean).div_(spread) for key, (mean, spread) in standard.items()]
        with torch.autocast("cpu", enabled=torch.ops.mkldnn._is_mkldnn_bf16_supported()):
            verdict = meter(*inputs, brightness)
        return losses(verdict, batch)

    parameters = [each for name, each in meter.named_parameters() if not name.startswith("policy")]
    fit(parameters, batch_losses, examples, steps, 32, 1.3e-3)
    for layer, key in zip((meter.block_in, meter.quad_in, meter.cell), SCALES, strict=True):
        weights.absorb(layer, *standard[key])
    return meter
