"""Teaches the speck finder which outliers are faults."""

from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from train import core, drawings
from train.cameras import Kind, Sensor
from train.examples import any_kind, any_subject
from train.fit import Batch, fit, make_set
from train.images import Random, Values, floats, log_uniform, luma
from train.photos import Photo
from train.scenes import photograph

SIDE = 112
OUTLIERS_A_PICTURE = 60
CENTRE = 4


def any_places(random: Random, side: int, share: float, clustered: bool) -> Values:
    """1 at faulty pixels. A cluster fills some of a square of 2×2, or now and then of 3×3."""
    places = (random.random((side, side)) < share).astype(np.float32)
    if clustered:
        for row, column in np.argwhere(places):
            reach = random.choice([1, 2, 2, 2, 3])
            square = places[row : row + reach, column : column + reach]
            square[random.random(square.shape) < random.choice([0.5, 1])] = 1
    return floats(places)


def sensor_faults(random: Random, side: int) -> Values:
    places = any_places(random, side, log_uniform(random, 3e-4, 3e-3), random.random() < 0.15)
    heights = 0.03 * 40 ** random.random(places.shape)
    return floats(places * np.where(random.random(places.shape) < 0.8, heights, -2))


def with_impulses(random: Random, values: Values) -> Values:
    """Salt and pepper, or pixels stuck at any value, in one channel or in all."""
    side, dense = len(values), random.random() < 0.35
    share = log_uniform(random, 0.005, 0.2) if dense else log_uniform(random, 3e-4, 5e-3)
    channels = values.shape[2] if random.random() < 0.3 else 1
    clustered = not dense and random.random() < 0.6
    places = np.dstack(
        [any_places(random, side, share / channels, clustered) for _ in range(channels)]
    )
    # The pixels of a cluster mostly share their fate.
    draws = floats(random.random(places.shape))
    if clustered and channels == 1:
        draws = floats(draws.ravel()[cv2.connectedComponents(places.astype(np.uint8))[1]])
    choice = random.random()
    if choice < 0.7:
        stuck = floats(draws < random.choice([0.5, 0.5, 0.8, 1, 0]))
    else:
        stuck = floats(draws if choice < 0.85 else np.minimum(values + 0.15 + 0.8 * draws, 1))
    return floats(np.where(places > 0, stuck, values))


def pointed_subject(random: Random, photos: list[Photo], kind: Kind, side: int) -> Values:
    """More often than the meter's scenes, one with points that must stay."""
    choice = random.random()
    if choice < 0.7:
        return any_subject(random, photos, kind, side, pages=False)
    if choice < 0.85:
        values = drawings.night_sky(random, side)
    else:
        values = photograph(random, photos, side, 0.3) * random.uniform(0.1, 1)
        values = np.clip(floats(values + drawings.lights(random, side)), 0, 1)
    return luma(values) if random.random() < 0.2 and not isinstance(kind.medium, Sensor) else values


def any_rows(random: Random, photos: list[Photo]) -> dict[str, np.ndarray]:
    kind = replace(any_kind(random), scale=1)
    # On a page a lone dot may be a full stop, so none there counts as a fault.
    page, seed = random.random() < 0.15, random.integers(1 << 60)
    subject = (
        drawings.document(random, SIDE) if page else pointed_subject(random, photos, kind, SIDE)
    )
    if page and not isinstance(kind.medium, Sensor) and random.random() < 0.6:
        subject = luma(subject)

    def shoot(each: Kind) -> Values:
        return np.clip(each.develop(subject, np.random.default_rng(seed)).noisy, 0, 1)

    sound = faulty = shoot(kind)
    choice = 1 if page else random.random()
    if choice < 0.25 and isinstance(kind.medium, Sensor):
        faulty = shoot(
            replace(kind, medium=replace(kind.medium, faults=sensor_faults(random, SIDE)))
        )
    elif choice < 0.45:
        faulty = with_impulses(random, sound)
        kind = kind if random.random() < 0.3 else replace(kind, jpeg=None)

    points, inputs = core.outliers(kind.save(faulty), OUTLIERS_A_PICTURE)
    errors = np.pad(np.abs(faulty - sound).max(axis=2), 1, "symmetric")
    around = np.lib.stride_tricks.sliding_window_view(errors, (3, 3))[points[:, 1], points[:, 0]]
    around = around.reshape(-1, 9)
    return {"inputs": inputs, "faulty": around > np.maximum(0.04, 0.12 * around[:, CENTRE, None])}


def train(photos: list[Photo], folder: Path, count: int, steps: int) -> nn.Sequential:
    examples = make_set(lambda random: any_rows(random, photos), count, 2, folder / "specks.pt")
    last = nn.Linear(48, 9)
    finder = nn.Sequential(
        nn.Linear(core.SPECK_INPUTS, 64), nn.ReLU(), nn.Linear(64, 48), nn.ReLU(), last
    )

    def losses(batch: Batch) -> dict[str, Tensor]:
        faulty = batch["faulty"]
        errors = functional.binary_cross_entropy_with_logits(
            finder(batch["inputs"]), faulty, reduction="none"
        )
        # The core asks about the neighbours only where the centre is faulty.
        neighbours = errors.mean(1) * faulty[:, CENTRE]
        return {"centre": errors[:, CENTRE].mean(), "neighbours": neighbours.mean()}

    fit(finder.parameters(), losses, examples, steps, 512, 2e-3)
    # The core adds each picture's own prior, so the examples' is taken out.
    with torch.no_grad():
        last.bias[CENTRE] -= examples["faulty"][:, CENTRE].float().mean().logit()
    return finder
