"""Each denoiser as a call from noisy pixels to a result and its CPU seconds on one thread, with
reading and writing left out."""

import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image

from bench.photos import Pixels, load, to_pixels

Result = tuple[Pixels, float]
Setting = tuple[float, ...]

INSTRUCTION_SETS = ("baseline", "AVX2", "AVX-512")
OPPONENT = np.array([[1, 1, 1], [1, 0, -1], [1, -2, 1]]) / np.sqrt([[3], [2], [6]])


def output_of(command: list[str | Path]) -> str:
    environment = os.environ | {"GEGL_THREADS": "1"}
    run = subprocess.run(command, capture_output=True, text=True, env=environment, check=False)
    if run.returncode:
        sys.exit(f"{run.stderr}{command[0]} failed")
    return run.stdout


@dataclass(frozen=True)
class Ours:
    """A preset, then any key=value pairs. The noise is measured unless they state it."""

    build: Path
    words: str
    threads: int = 1
    limit: str = INSTRUCTION_SETS[-1]

    @property
    def program(self) -> Path:
        return self.build / "bench/peers/time-core"

    def measure(
        self, noisy: Pixels, across: int = 1, down: int = 1
    ) -> tuple[Pixels, dict[str, float]]:
        preset, _, overrides = self.words.partition(" ")
        height, width, channels = np.atleast_3d(noisy).shape
        isa = INSTRUCTION_SETS.index(self.limit)
        numbers = map(str, (self.threads, isa, width, height, channels, across, down))
        with tempfile.TemporaryDirectory() as folder:
            source, target = Path(folder, "in"), Path(folder, "out")
            (noisy / np.float32(255)).astype(np.float32).tofile(source)
            figures = output_of([self.program, preset, overrides, *numbers, source, target])
            result = np.fromfile(target, np.float32).reshape(noisy.shape)
        return to_pixels(255 * result), json.loads(figures)

    def run(self, noisy: Pixels) -> Result:
        result, figures = self.measure(noisy)
        return result, figures["cpu"]


def avx2_bm3d(step: int, reach: int, noisy: Pixels, setting: Setting) -> Result:
    """Both passes. The setting is each one's sigma, and in colour a factor for chroma."""
    import vapoursynth as vs

    vs.core.num_threads = 1
    colour = noisy.ndim == 3
    planes = np.moveaxis(noisy @ OPPONENT.T, 2, 0) if colour else noisy[None]
    blank = vs.core.std.BlankClip(
        width=noisy.shape[1], height=noisy.shape[0], format=vs.YUV444PS if colour else vs.GRAYS
    )
    frame = blank.get_frame(0).copy()
    for index, plane in enumerate(planes):
        np.asarray(frame[index])[:] = plane / 255
    source, clip = blank.std.ModifyFrame(blank, lambda n, f: frame), None
    for sigma in setting[:2]:
        sigmas = [sigma, sigma * setting[2], sigma * setting[2]] if colour else [sigma]
        clip = source.bm3dcpu.BM3D(clip, sigmas, step, reach, chroma=colour)
    assert clip is not None
    start = time.process_time()
    done = clip.get_frame(0)
    cpu = time.process_time() - start
    result = 255 * np.dstack([done[index] for index in range(len(planes))])
    return to_pixels(result @ OPPONENT if colour else result[..., 0]), cpu


def reference_bm3d(noisy: Pixels, setting: Setting) -> Result:
    import bm3d

    profile = bm3d.BM3DProfile()
    profile.num_threads = 1
    start = time.process_time()
    result = (bm3d.bm3d_rgb if noisy.ndim == 3 else bm3d.bm3d)(
        noisy / 255, setting[0] / 255, profile
    )
    cpu = time.process_time() - start
    return to_pixels(255 * result), cpu


def non_local_means(noisy: Pixels, setting: Setting) -> Result:
    """The setting is h, then the radii of the template and of the search."""
    import cv2

    cv2.setNumThreads(1)
    template, search = (2 * round(radius) + 1 for radius in setting[1:])
    start = time.process_time()
    result = cv2.fastNlMeansDenoising(noisy, None, setting[0], template, search)
    return result, time.process_time() - start


def through_files(
    command: Callable[[Path, Path, list[str]], list[str | Path]],
    idle: list[str],
    working: list[str],
    noisy: Pixels,
) -> Result:
    """Times a program with its working filter, less the same with one that does nothing."""
    spent = []
    with tempfile.TemporaryDirectory() as folder:
        source, target = Path(folder, "in.png"), Path(folder, "out.ppm")
        Image.fromarray(noisy).convert("RGB").save(source, compress_level=0)
        for words in (idle, idle, working):  # the first start may fill the program's caches
            before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
            output_of(command(source, target, words))
            spent.append(sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before)
        return load(target, "RGB" if noisy.ndim == 3 else "L"), spent[2] - spent[1]


def gegl(operation: str, key: str, noisy: Pixels, setting: Setting) -> Result:
    def command(source: Path, target: Path, words: list[str]) -> list[str | Path]:
        return ["gegl", source, "-o", target, "--", *words]

    return through_files(command, ["gegl:nop"], [operation, f"{key}={round(setting[0])}"], noisy)


def dctdnoiz(noisy: Pixels, setting: Setting) -> Result:
    def command(source: Path, target: Path, words: list[str]) -> list[str | Path]:
        return [
            "ffmpeg",
            "-y",
            "-threads",
            "1",
            "-filter_threads",
            "1",
            "-i",
            source,
            *words,
            target,
        ]

    return through_files(command, [], ["-vf", f"dctdnoiz=sigma={setting[0]}:n=3"], noisy)


@dataclass(frozen=True)
class Peer:
    name: str
    run: Callable[[Pixels, Setting], Result]
    # Where the search for its best setting starts: the best on public test sets at σ = 25.
    grey: Setting
    colour: Setting

    def at(self, setting: Setting) -> Callable[[Pixels], Result]:
        return lambda noisy: self.run(noisy, setting)


def bm3d_at(step: int, reach: int, grey: Setting, colour: Setting) -> Peer:
    return Peer(f"AVX2 BM3D, step {step}", partial(avx2_bm3d, step, reach), grey, colour)


BM3D_8 = bm3d_at(8, 9, (36, 36), (32, 32, 1.6))
BM3D_4 = bm3d_at(4, 9, (32, 40), (28, 40, 1.3))
BM3D_3 = bm3d_at(3, 12, (32, 36), (32, 32, 1.3))
BM3D_2 = bm3d_at(2, 16, (32, 36), (32, 28, 1.3))
REFERENCE_BM3D = Peer("reference BM3D", reference_bm3d, (25,), (25,))
NON_LOCAL_MEANS = Peer("OpenCV non-local means", non_local_means, (26, 2, 7), (22, 1, 10))
DCTDNOIZ = Peer("ffmpeg dctdnoiz", dctdnoiz, (40,), (21,))
GEGL_DCT = Peer("gegl:denoise-dct", partial(gegl, "gegl:denoise-dct", "sigma"), (23,), (21,))
GEGL_SMOOTHING = Peer(
    "gegl:noise-reduction", partial(gegl, "gegl:noise-reduction", "iterations"), (6,), (4,)
)
