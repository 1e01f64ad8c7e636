"""Runs CBPDN, dictionary learning and denoising beside SPORCO, in single precision on one thread,
with 30 filters of 24×24. Writes sporco.md. Takes about two CPU minutes."""

import multiprocessing
import re
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import sporco.fft
import sporco.signal
from sporco.admm.cbpdn import ConvBPDN
from sporco.dictlrn.cbpdndl import ConvBPDNDictLearn

from bench import photos, tables
from bench.dictionary.solvers import (
    Floats,
    Result,
    Solvers,
    grey_crops,
    random_filters,
    shipped_filters,
)
from bench.options import new_parser
from bench.peers.denoisers import OPPONENT, Ours
from bench.photos import Pixels
from bench.quality.cases import SKIMAGE

FILTERS = 30
LAMBDA = 0.1
TOLERANCE = 2e-3
MOST_ITERATIONS = 500
SIGMA = 25
DENOISING_ITERATIONS = 30
DENOISING_LAMBDAS = (0.15, 0.2, 0.25, 0.3)
SAMPLES = ("astronaut.png", "camera.png", "chelsea.png", "coffee.png", "rocket.jpg")

sporco.fft.pyfftw_threads = 1


def their_result(start: float, objective: float, iterations: int, values: Floats) -> Result:
    peak = re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())
    assert peak
    return Result(time.process_time() - start, int(peak[1]) / 1024, objective, iterations, values)


def objective(filters: Floats, code: Floats, signals: Floats, weight: float) -> float:
    """The code and the signals are in SPORCO's order: rows, columns, images and then filters."""
    maps, shape = code.reshape(*signals.shape, -1), signals.shape[:2]
    spectrum = sum(
        np.fft.rfft2(taps, shape)[..., None] * np.fft.rfft2(maps[..., k], axes=(0, 1))
        for k, taps in enumerate(filters)
    )
    misfit = np.fft.irfft2(spectrum, shape, axes=(0, 1)) - signals
    return float(np.sum(misfit**2) / 2 + weight * np.abs(maps).sum(dtype=np.float64))


def their_code(
    filters: Floats, image: Floats, weight: float, iterations: int, tolerance: float
) -> Result:
    for most in (1, iterations):  # the first run only has FFTW measure its plans
        start = time.process_time()
        options = {"MaxMainIter": most, "RelStopTol": tolerance, "FastSolve": True}
        solver = ConvBPDN(np.moveaxis(filters, 0, 2), image, weight, ConvBPDN.Options(options))
        code = solver.solve()
        result = their_result(start, 0, solver.k, solver.reconstruct().squeeze())
        result.objective = objective(filters, code, image[..., None], weight)
        del solver, code
    return result


def their_learn(filters: Floats, images: Floats, iterations: int) -> Result:
    """ADMM coding and the accelerated gradient update, which is SPORCO's default and fastest."""
    signals = np.ascontiguousarray(np.moveaxis(images, 0, 2))
    for most in (1, iterations):
        start = time.process_time()
        step = {"L": 14.0 * len(images)}  # its intended default; left unset, L is 1 and it fails
        options = ConvBPDNDictLearn.Options({"MaxMainIter": most, "CCMOD": step}, dmethod="pgm")
        learner = ConvBPDNDictLearn(
            np.moveaxis(filters, 0, 2), signals, LAMBDA, options, dmethod="pgm"
        )
        result = their_result(start, 0, most, np.moveaxis(learner.solve().squeeze(), 2, 0))
        result.objective = objective(result.values, learner.xstep.Y, signals, LAMBDA)
        del learner
    return result


def apart(function: Callable[..., Result], *arguments: object) -> Result:
    """Runs in a new process, so that the peak memory is this call's alone."""
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        return pool.apply(function, arguments)


def compared(task: str, theirs: Result, ours: Result, iterations: int) -> list[str]:
    return [
        task,
        f"{theirs.measure:.0f} / {iterations}",
        f"{theirs.objective:.3f} / {ours.objective:.3f} "
        f"({ours.objective / theirs.objective - 1:+.2%})",
        f"{theirs.seconds:.1f} / {ours.seconds:.2f} ({theirs.seconds / ours.seconds:.1f}×)",
        f"{theirs.megabytes:.0f} / {ours.megabytes:.0f} ({theirs.megabytes / ours.megabytes:.1f}×)",
    ]


def coding_row(solvers: Solvers, paths: list[Path]) -> list[str]:
    images, filters = solvers.high_pass(grey_crops(paths, 512, 1)), shipped_filters(FILTERS)
    theirs = apart(their_code, filters, images[0], LAMBDA, MOST_ITERATIONS, TOLERANCE)
    ours = solvers.code(filters, images, LAMBDA, MOST_ITERATIONS, TOLERANCE)
    return compared("CBPDN to convergence, 512²", theirs, ours, int(ours.measure))


def learning_rows(solvers: Solvers, paths: list[Path], iterations: int) -> list[list[str]]:
    images, start = solvers.high_pass(grey_crops(paths, 256, 5)), random_filters(24, FILTERS)
    theirs = apart(their_learn, start, images, iterations)
    ours = solvers.learn(start, images, LAMBDA, iterations)
    rows = [compared("Learning, five images of 256²", theirs, ours, iterations)]
    for tenths in range(1, 21):
        fewer = max(iterations * tenths // 10, 1)
        ours = solvers.learn(start, images, LAMBDA, fewer)
        if ours.objective <= theirs.objective:
            break
    return [*rows, compared("The same, until SPORCO's objective", theirs, ours, fewer)]


def their_denoising(noisy: Pixels, weight: float) -> tuple[Pixels, float]:
    """The recipe of SPORCO's examples. Each channel is coded alone, in luma and chroma."""
    planes = np.atleast_3d(noisy @ OPPONENT.T if noisy.ndim == 3 else noisy) / 255
    seconds = 0.0
    for plane in np.moveaxis(planes, 2, 0):
        smooth, detail = sporco.signal.tikhonov_filter(plane.astype(np.float32), 5)
        result = their_code(shipped_filters(FILTERS), detail, weight, DENOISING_ITERATIONS, 0)
        plane[:] = smooth + result.values
        seconds += result.seconds
    values = planes @ OPPONENT if noisy.ndim == 3 else planes[..., 0]
    return photos.to_pixels(255 * values), seconds


def denoising_row(build: Path, paths: list[Path], mode: str) -> list[str]:
    """On one megapixel made of four photos. SPORCO's λ is the best on a smaller copy of it."""
    tiles = [photos.load(paths[index % len(paths)], mode) for index in range(4)]
    clean, sample = (mosaic(tiles, side) for side in (512, 64))
    trial = photos.add_noise(sample, SIGMA, 1)
    weight = max(DENOISING_LAMBDAS, key=lambda w: photos.psnr(sample, their_denoising(trial, w)[0]))
    noisy = photos.add_noise(clean, SIGMA, 0)
    theirs, their_seconds = their_denoising(noisy, weight)
    ours, our_seconds = Ours(build, f"dictionary-{FILTERS}").run(noisy)
    return [
        "grey" if mode == "L" else "colour",
        f"{photos.psnr(clean, theirs):.2f} / {photos.psnr(clean, ours):.2f}",
        f"{their_seconds:.1f} / {our_seconds:.2f} ({their_seconds / our_seconds:.1f}×)",
    ]


def mosaic(tiles: list[Pixels], side: int) -> Pixels:
    """The middles of four photos, mirrored out to the side where they are smaller."""
    middles = [photos.centre(tile, side, side) for tile in tiles]
    squares = [
        np.pad(m, [(0, side - m.shape[0]), (0, side - m.shape[1]), (0, 0)][: m.ndim], "reflect")
        for m in middles
    ]
    return np.vstack([np.hstack(squares[:2]), np.hstack(squares[2:])])


def main() -> None:
    parser = new_parser("bench/run sporco", __doc__)
    parser.add_argument("--photos", type=Path, help="a folder; scikit-image's samples by default")
    parser.add_argument("--iterations", type=int, default=50, help="of learning")
    parser.add_argument("--colour", action="store_true", help="denoise in colour as well as grey")
    options = parser.parse_args()
    paths = photos.find(options.photos) if options.photos else [SKIMAGE / name for name in SAMPLES]
    solvers = Solvers(options.build)
    modes = ["L", "RGB"] if options.colour else ["L"]
    parts = [
        f"SPORCO {sporco.__version__} / Sparse Denoise, on {tables.processor()}.",
        tables.markdown(
            ["Task", "Iterations", "Objective", "CPU seconds", "Peak MB"],
            [coding_row(solvers, paths), *learning_rows(solvers, paths, options.iterations)],
        ),
        f"Denoising 1024² at σ = {SIGMA}: {DENOISING_ITERATIONS} iterations and no learning / "
        f"`dictionary-{FILTERS}`, with measuring and learning.",
        tables.markdown(
            ["Photo", "PSNR, dB", "CPU seconds"],
            [denoising_row(options.build, paths, mode) for mode in modes],
        ),
    ]
    tables.publish(parts, options.out / "sporco.md")


if __name__ == "__main__":
    main()
