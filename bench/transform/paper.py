"""Reruns the two experiments of "Learning Transforms With a Specified Condition Number". Writes
transforms.md, transform-synthetic.png and transform-patches.png."""

from collections import defaultdict
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from bench import photos, tables
from bench.options import new_parser
from bench.photos import Pixels, Values
from bench.transform.learners import Problem, all_from, svr

OWN_START = "SVR, own start"
STYLES = {"SVR": "C1-", "TL-CFU": "C0--", "TL-CG": "C2:", OWN_START: "C3-"}
STUCK = 1e-3  # a trial that ends above this error has not found the planted transform
EVERY = 10  # iterations between the points of the error curve


def planted(random: np.random.Generator, iterations: int) -> tuple[Problem, Values]:
    """200 signals of four atoms each, and their transform. The dictionary is Gaussian, with its
    small singular values raised to a tenth of the largest."""
    left, sigma, right = np.linalg.svd(random.standard_normal((20, 20)))
    dictionary = left * np.maximum(sigma, sigma[0] / 10) @ right
    codes = random.standard_normal((20, 200)) * (random.random((20, 200)).argsort(axis=0) < 4)
    return Problem(dictionary @ codes, 4, 10, 2.5e-4, iterations), np.linalg.inv(dictionary)


def sparsification_error(problem: Problem, transform: Values) -> float:
    coefficients = transform @ problem.signals
    return float(np.sum((coefficients - problem.code(transform)) ** 2) / np.sum(coefficients**2))


def spectrum(transform: Values) -> Values:
    sigma = np.linalg.svd(transform, compute_uv=False)
    relative: Values = sigma / sigma[0]
    return relative


def synthetic(build: Path, out: Path, trials: int, iterations: int) -> str:
    errors, spectra, truths = defaultdict(list), defaultdict(list), []
    for trial in range(trials):
        problem, truth = planted(np.random.default_rng(trial), iterations)
        truths.append(spectrum(truth))
        histories = all_from(build, problem, np.eye(20)) | {OWN_START: svr(build, problem, None)}
        for name, history in histories.items():
            errors[name].append([sparsification_error(problem, w) for w in history[::EVERY]])
            spectra[name].append(spectrum(history[-1]))

    figure = Figure((10, 4), layout="constrained")
    left, right = figure.subplots(1, 2)
    rows, indices = [], np.arange(1, 21)
    for name, style in STYLES.items():
        curves, found = np.array(errors[name]), np.array(spectra[name])
        left.semilogy(range(0, iterations + 1, EVERY), curves.mean(axis=0), style, label=name)
        right.plot(indices, found.mean(axis=0), style, label=name)
        last, miss = curves[:, -1], np.abs(found - truths).max(axis=1).mean()
        figures = f"{last.mean():.1e}", f"{np.median(last):.1e}", f"{np.mean(last > STUCK):.0%}"
        rows.append([name, *figures, f"{np.mean(1 / found[:, -1]):.1f}", f"{miss:.2f}"])
    right.plot(indices, np.mean(truths, axis=0), "k.", label="planted")
    left.set(xlabel="iteration", ylabel="mean ‖WY − X‖² / ‖WY‖²")
    right.set(xlabel="index", ylabel="mean singular value / largest", xticks=[1, 5, 10, 15, 20])
    right.legend()
    figure.savefig(out / "transform-synthetic.png", dpi=90)
    header = ["Mean error", "Median", f"Trials above {STUCK}", "Mean κ", "Worst singular value off"]
    return tables.markdown(["Method", *header], rows)


def patches_of(photo: Pixels) -> Values:
    rows, columns = photo.shape[0] // 8, photo.shape[1] // 8
    blocks = photo[: rows * 8, : columns * 8].reshape(rows, 8, columns, 8)
    patches = blocks.transpose(1, 3, 0, 2).reshape(64, -1)
    centred: Values = patches - patches.mean(axis=0)
    return centred


def recovery_psnr(problem: Problem, transform: Values) -> float:
    recovered = np.linalg.solve(transform, problem.code(transform))
    return float(10 * np.log10(255**2 / np.mean((problem.signals - recovered) ** 2)))


def dct() -> Values:
    waves = np.cos(np.pi * np.outer(np.arange(8), np.arange(8) + 0.5) / 8)
    waves /= np.linalg.norm(waves, axis=1, keepdims=True)
    return np.kron(waves, waves).astype(np.float64)


def image_patches(build: Path, out: Path, photo: Pixels, iterations: int) -> str:
    problem = Problem(patches_of(photo), 11, 1.1, 2e-2, iterations)
    starts = {"identity": np.eye(64), "random": np.random.default_rng(0).normal(0, 0.2, (64, 64))}
    own, fixed = svr(build, problem, None), recovery_psnr(problem, dct())

    def row(name: str, start: str, transform: Values) -> list[str]:
        psnr = recovery_psnr(problem, transform)
        return [name, start, f"{psnr:.2f}", f"{np.linalg.cond(transform):.2f}"]

    figure, rows = Figure((10, 4), layout="constrained"), []
    for axes, (start_name, start) in zip(figure.subplots(1, 2), starts.items(), strict=True):
        histories = all_from(build, problem, start)
        rows += [row(name, start_name, history[-1]) for name, history in histories.items()]
        for name, history in (histories | {OWN_START: own}).items():
            axes.plot([recovery_psnr(problem, w) for w in history], STYLES[name], label=name)
        axes.axhline(fixed, color="grey", linewidth=0.8, label="fixed DCT")
        axes.set(title=f"From the {start_name} matrix", xlabel="iteration", ylabel="PSNR, dB")
        axes.set_ylim(fixed - 5, recovery_psnr(problem, own[-1]) + 0.7)
        axes.legend(loc="lower right")
    figure.savefig(out / "transform-patches.png", dpi=90)
    rows += [row("SVR", "DCT", svr(build, problem, dct())[-1]), row("SVR", "own", own[-1])]
    rows.append(row("Fixed DCT", "", dct()))
    return tables.markdown(["Method", "Start", "Recovery PSNR, dB", "κ"], rows)


def main() -> None:
    parser = new_parser("bench.transform.paper", __doc__)
    parser.add_argument("photo", type=Path, help="a photo, or a folder whose first one is taken")
    parser.add_argument("--short", action="store_true", help="a few trials and iterations")
    options = parser.parse_args()
    path = photos.find(options.photo)[0]
    trials, long_run, short_run, side = (3, 50, 5, 128) if options.short else (500, 500, 100, 512)
    photo = photos.centre(photos.load(path, "L"), side, side)

    options.out.mkdir(parents=True, exist_ok=True)
    parts = [
        f"Planted transforms: {trials} trials, after {long_run} iterations.",
        synthetic(options.build, options.out, trials, long_run),
        f"Patches of {path.name}, after {short_run} iterations.",
        image_patches(options.build, options.out, photo, short_run),
    ]
    tables.publish(parts, options.out / "transforms.md")


if __name__ == "__main__":
    main()
