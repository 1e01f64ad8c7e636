"""Sets of examples, and the loop that all three networks are fitted in."""

import multiprocessing
import time
from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from train.images import Random

Batch = dict[str, Tensor]
Maker = Callable[[Random], dict[str, np.ndarray]]

CHUNK = 100
_maker: Maker  # workers inherit it, with the photos that it holds


def make_chunk(seed: tuple[int, int]) -> dict[str, np.ndarray]:
    random = np.random.default_rng(seed)
    records = [_maker(random) for _ in range(CHUNK)]
    rows = {key: np.concatenate([r[key] for r in records]).astype(np.float16) for key in records[0]}
    assert all(np.isfinite(values).all() for values in rows.values()), f"chunk {seed} is not finite"
    return rows


def make_set(maker: Maker, count: int, seed: int, file: Path) -> Batch:
    """The rows that `count` calls of the maker give, in half precision. They are kept in a file."""
    if not file.exists():
        global _maker
        _maker = maker
        rows: dict[str, tuple[bytearray, tuple[int, ...]]] = {}
        with multiprocessing.get_context("fork").Pool() as pool:
            for chunk in pool.imap(make_chunk, [(seed, i) for i in range(count // CHUNK)]):
                for key, values in chunk.items():
                    rows.setdefault(key, (bytearray(), values.shape[1:]))[0].extend(
                        values.tobytes()
                    )
        tensors = {
            key: torch.frombuffer(data, dtype=torch.float16).view(-1, *shape)
            for key, (data, shape) in rows.items()
        }
        torch.save(tensors, file)
    examples: Batch = torch.load(file, mmap=True)
    return examples


def take(examples: Batch, rows: Tensor) -> Batch:
    return {key: values.index_select(0, rows).float() for key, values in examples.items()}


def fit(
    parameters: Iterable[torch.nn.Parameter],
    losses: Callable[[Batch], dict[str, Tensor]],
    examples: Batch,
    steps: int,
    batch_size: int,
    rate: float,
) -> None:
    """Minimises the sum of the losses. Muon, which orthogonalises each matrix's step, gets further
    than Adam in the same time."""
    parameters = list(parameters)
    matrices = [each for each in parameters if each.ndim > 1]
    velocities = [torch.zeros_like(each) for each in matrices]
    adam = torch.optim.Adam([each for each in parameters if each.ndim == 1], rate, (0.9, 0.98))
    count = len(next(iter(examples.values())))
    totals: dict[str, float] = {}
    start, between_reports = time.monotonic(), max(steps // 20, 1)
    for step in range(steps):
        parts = losses(take(examples, torch.randint(count, (batch_size,))))
        for each in parameters:
            each.grad = None
        torch.autograd.backward(torch.stack(list(parts.values())).sum())
        torch.nn.utils.clip_grad_norm_(parameters, 2, foreach=True)
        pace = rate * min((step + 1) / 50, 1, 1.3 * (1 - step / steps))
        adam.param_groups[0]["lr"] = pace
        adam.step()
        for matrix, velocity in zip(matrices, velocities, strict=True):
            muon_step(matrix, velocity, pace)

        for name, part in parts.items():
            totals[name] = totals.get(name, 0) + part.item() / between_reports
        if (step + 1) % between_reports == 0:
            report = ", ".join(f"{name} {total:.4f}" for name, total in totals.items())
            print(f"step {step + 1} of {steps}, {time.monotonic() - start:.0f} s: {report}")
            totals = {}


@torch.no_grad()
def muon_step(matrix: Tensor, velocity: Tensor, rate: float) -> None:
    assert matrix.grad is not None
    velocity.lerp_(matrix.grad, 0.07)
    step = matrix.grad.lerp(velocity, 0.93).flatten(1)
    tall = step.shape[0] > step.shape[1]
    step = (step.T if tall else step) / (step.norm() + 1e-12)
    # A Newton–Schulz iteration takes every singular value near 1.
    for _ in range(4):
        square = step @ step.T
        step = torch.addmm(
            step, square.addmm(square, square, beta=-4.775, alpha=2.0315), step, beta=3.4445
        )
    size = 0.2 * max(step.shape) ** 0.5
    matrix.mul_(1 - 0.03 * rate).sub_(
        (step.T if tall else step).reshape(matrix.shape), alpha=rate * size
    )
