"""SVR from the core, and the paper's two baselines. Signals are the columns of Y. Each learner
returns the start and then W after every iteration."""

import ctypes
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from bench.photos import Values

CG_STEPS = 10


@dataclass(frozen=True)
class Problem:
    signals: Values
    sparsity: int
    alpha: float
    # The baselines minimise ‖WY − X‖² − λ·log|det W| + μ‖W‖², with λ = μ = penalty·‖Y‖². They
    # cannot be given α, so the penalty is one that leads them to about that κ.
    penalty: float
    iterations: int

    def code(self, transform: Values) -> Values:
        coefficients = transform @ self.signals
        sizes = np.abs(coefficients)
        least = np.partition(sizes, -self.sparsity, axis=0)[-self.sparsity]
        return np.where(sizes >= least, coefficients, 0)


def svr(build: Path, problem: Problem, start: Values | None) -> Values:
    """Without a start, the core works out its own."""
    learn = ctypes.CDLL(str(build.resolve() / "bench/transform/libsvr.so")).svr_history
    size, count = problem.signals.shape
    signals = np.ascontiguousarray(problem.signals.T, np.float32)
    first = None if start is None else np.ascontiguousarray(start, np.float32).ctypes
    history = np.empty((problem.iterations + 1, size, size), np.float32)
    settings = ctypes.c_double(problem.alpha), problem.sparsity, first, problem.iterations
    if not learn(size, count, signals.ctypes, *settings, history.ctypes):
        raise RuntimeError("SVR refused the problem")
    return history.astype(np.float64)


# From W, YYᵀ + μI, XYᵀ and λ to the next W.
Update = Callable[[Values, Values, Values, float], Values]


def closed_form(_: Values, gram: Values, cross: Values, weight: float) -> Values:
    """TL-CFU."""
    whiten = np.linalg.inv(np.linalg.cholesky(gram))
    left, sigma, right = np.linalg.svd(cross @ whiten.T)
    best: Values = left * (sigma + np.sqrt(sigma**2 + 2 * weight)) / 2 @ right @ whiten
    return best


def conjugate_gradients(transform: Values, gram: Values, cross: Values, weight: float) -> Values:
    """TL-CG, by Fletcher and Reeves. Each step's length comes from a bound on the curvature."""
    direction, before = np.zeros_like(transform), np.inf
    for _ in range(CG_STEPS):
        inverse = np.linalg.inv(transform)
        gradient = 2 * (transform @ gram - cross) - weight * inverse.T
        size = float(np.vdot(gradient, gradient))
        direction, before = size / before * direction - gradient, size
        relative = inverse @ direction
        curvature = 2 * np.vdot(direction @ gram, direction) + weight * np.vdot(relative, relative)
        transform = transform - np.vdot(gradient, direction) / curvature * direction
    return transform


def baseline(update: Update, problem: Problem, start: Values) -> Values:
    signals, history = problem.signals, [start]
    weight = problem.penalty * float(np.sum(signals**2))
    gram = signals @ signals.T + weight * np.eye(len(signals))
    for _ in range(problem.iterations):
        history.append(update(history[-1], gram, problem.code(history[-1]) @ signals.T, weight))
    return np.array(history)


def all_from(build: Path, problem: Problem, start: Values) -> dict[str, Values]:
    return {
        "SVR": svr(build, problem, start),
        "TL-CFU": baseline(closed_form, problem, start),
        "TL-CG": baseline(conjugate_gradients, problem, start),
    }
