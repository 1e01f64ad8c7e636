"""Reruns the experiments of "Hyper-Parameter Selection on Convolutional Dictionary Learning Through
Local l0,inf Norm". Every third photo is kept for testing. Writes dictionaries.md and
dictionary-counts-and-sizes.png. Takes about 40 CPU minutes."""

from dataclasses import dataclass
from itertools import product
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from bench import photos, tables
from bench.dictionary.solvers import Floats, Solvers, grey_crops, random_filters
from bench.options import new_parser
from bench.photos import Values

LEARNING_LAMBDA = 0.1
NOISE_VARIANCE = 0.04
TOLERANCE = 5e-3


@dataclass(frozen=True)
class Plan:
    sizes: tuple[int, ...] = (8, 12, 24, 48)
    counts: tuple[int, ...] = (6, 12, 18, 24, 30, 48)
    side: int = 256
    training_crops: int = 25
    test_crops: int = 8
    learning_iterations: int = 500
    most_coding_iterations: int = 100
    lambdas: tuple[float, ...] = (0.3, 0.37, 0.45, 0.55, 0.65, 0.8, 0.95)


SHORT = Plan((8, 12), (6, 12), 64, 4, 2, 20, 20, (0.45, 0.65))


def best_psnr(solvers: Solvers, plan: Plan, filters: Floats, clean: Floats) -> Values:
    """Textbook CBPDN on each test crop, at the λ that is best for it."""
    noise = np.random.default_rng(0).normal(0, NOISE_VARIANCE**0.5, clean.shape)
    noisy = (clean + noise).astype(np.float32)
    smooth = solvers.smooth(noisy)
    errors = []
    for weight in plan.lambdas:
        detail = solvers.code(
            filters, noisy - smooth, weight, plan.most_coding_iterations, TOLERANCE
        ).values
        errors.append(np.mean((smooth + detail - clean) ** 2, axis=(1, 2), dtype=np.float64))
    psnr: Values = -10 * np.log10(np.min(errors, axis=0))
    return psnr


def measure(solvers: Solvers, plan: Plan, paths: list[Path]) -> tuple[Values, Values]:
    """PSNR by size, count and test crop, and the l0,inf norm by size and count."""
    testing = paths[2::3] or paths
    training = [path for path in paths if path not in testing] or paths
    lessons = solvers.high_pass(grey_crops(training, plan.side, plan.training_crops))
    clean = grey_crops(testing, plan.side, plan.test_crops)
    psnr, norms = [], []
    for size, count in product(plan.sizes, plan.counts):
        start = random_filters(size, count)
        learned = solvers.learn(start, lessons, LEARNING_LAMBDA, plan.learning_iterations)
        psnr.append(best_psnr(solvers, plan, learned.values, clean))
        norms.append(learned.measure)
        print(
            f"{count} filters of {size}×{size}: objective {learned.objective:.1f}, "
            f"ℓ0,∞ {learned.measure:.0f}, {psnr[-1].mean():.3f} dB, {learned.seconds:.0f} CPU s"
        )
    shape = (len(plan.sizes), len(plan.counts))
    return np.reshape(psnr, (*shape, -1)), np.reshape(norms, shape)


def draw(plan: Plan, normalised: Values, norms: Values, path: Path) -> None:
    figure = Figure(figsize=(9, 6.5), layout="constrained")
    rows = figure.subplots(2, 2, sharex="col", sharey="row")
    for (left, right), values, label in zip(
        rows, (normalised, norms), ("Normalised PSNR", "Local ℓ0,∞ norm"), strict=True
    ):
        for size, by_count in zip(plan.sizes, values, strict=True):
            left.plot(plan.counts, by_count, "o-", label=f"{size}×{size}")
        for count, by_size in zip(plan.counts, values.T, strict=True):
            right.plot(plan.sizes, by_size, "o-", label=f"{count} filters")
        left.set_ylabel(label)
    rows[1][0].set(xlabel="Number of filters", xticks=plan.counts, yscale="log")
    rows[1][1].set(xlabel="Filter size", xticks=plan.sizes)
    for axes in rows.flat:
        axes.grid(alpha=0.3)
    for axes in rows[0]:
        axes.legend()
    figure.savefig(path, dpi=90)


def table(plan: Plan, values: Values, form: str) -> str:
    return tables.markdown(
        ["Size", *(f"{count} filters" for count in plan.counts)],
        (
            [f"{size}×{size}", *(format(value, form) for value in row)]
            for size, row in zip(plan.sizes, values, strict=True)
        ),
    )


def main() -> None:
    parser = new_parser("bench.dictionary.paper", __doc__)
    parser.add_argument("photos", type=Path, help="a folder of photos")
    parser.add_argument("--short", action="store_true", help="a few small crops and iterations")
    options = parser.parse_args()
    plan = SHORT if options.short else Plan()
    psnr, norms = measure(Solvers(options.build), plan, photos.find(options.photos))
    normalised = np.mean(psnr / psnr.max(axis=(0, 1)), axis=2)

    options.out.mkdir(parents=True, exist_ok=True)
    draw(plan, normalised, norms, options.out / "dictionary-counts-and-sizes.png")
    parts = [
        f"Mean PSNR in dB of {plan.test_crops} test crops, at noise variance {NOISE_VARIANCE}.",
        table(plan, psnr.mean(axis=2), ".2f"),
        "Normalised PSNR.",
        table(plan, normalised, ".4f"),
        f"Local ℓ0,∞ norm on {plan.training_crops} crops of {plan.side}², "
        f"after {plan.learning_iterations} iterations.",
        table(plan, norms, ".0f"),
    ]
    tables.publish(parts, options.out / "dictionaries.md")


if __name__ == "__main__":
    main()
