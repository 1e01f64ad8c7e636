"""Runs the presets and their peers on the same noisy photos, and writes peers.md and peers.png.

Each peer's setting is searched first, on samples of the photos, and remembered in the build folder.
Ours measures the noise by itself, and its time includes that and learning. The noise is white,
σ = 25, clipped to 8 bits. Only ours undoes the bias that clipping leaves, which widens its lead in
PSNR on dark or burnt-out photos, so each table gives the share of values that were clipped.
"""

import argparse
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

import numpy as np

from bench import photos
from bench.options import new_parser
from bench.peers import denoisers as d
from bench.peers.report import Row, draw, write_tables
from bench.peers.tuning import Pairs, best_setting
from bench.photos import Pixels

SIGMA = 25
SAMPLE_SIDE = 160
QUICK = 1.0  # CPU seconds; a shorter run is repeated, and its least time counts

QUICK_PEERS = (
    *(d.BM3D_8, d.BM3D_4, d.BM3D_3, d.BM3D_2),
    *(d.NON_LOCAL_MEANS, d.DCTDNOIZ, d.GEGL_DCT, d.GEGL_SMOOTHING),
)


@dataclass(frozen=True)
class Size:
    megapixels: float
    peers: tuple[d.Peer, ...]
    presets: tuple[str, ...]


SIZES = {
    "large": Size(6, QUICK_PEERS, ("fast", "balanced", "best", "dictionary-24")),
    "medium": Size(1, (d.REFERENCE_BM3D,), ("best",)),
    "small": Size(0.263, QUICK_PEERS, ("fast", "balanced", "best", "dictionary-24")),
}


def samples(pairs: Pairs) -> Pairs:
    """One small pair to tune on: squares from all over the photos, in a column."""
    random, squares = np.random.default_rng(0), []
    side = min(SAMPLE_SIDE, *(min(clean.shape[:2]) for _, clean in pairs))
    for index in range(max(8, len(pairs))):
        pair = pairs[index % len(pairs)]
        y, x = (random.integers(length - side + 1) for length in pair[0].shape[:2])
        squares.append([photo[y : y + side, x : x + side] for photo in pair])
    noisy, clean = map(np.vstack, zip(*squares, strict=True))
    return [(noisy, clean)]


def measure(run: Callable[[Pixels], d.Result], pairs: Pairs) -> tuple[float, float]:
    """Mean PSNR, and CPU seconds a megapixel."""
    scores, cpu = [], 0.0
    for noisy, clean in pairs:
        result, spent = run(noisy)
        cpu += min(spent, run(noisy)[1], run(noisy)[1]) if spent < QUICK else spent
        scores.append(photos.psnr(clean, result))
    return fmean(scores), cpu / sum(photos.megapixels(clean) for _, clean in pairs)


def rows_for(size_name: str, mode: str, options: argparse.Namespace) -> Iterator[Row]:
    size = SIZES[size_name]
    cleans = [
        photos.shrink(photos.load(path, mode), size.megapixels)
        for path in photos.find(options.photos)
    ]
    pairs = [(photos.add_noise(clean, SIGMA, seed), clean) for seed, clean in enumerate(cleans)]
    area = fmean(map(photos.megapixels, cleans))
    clipped = fmean(float(np.mean((noisy == 0) | (noisy == 255))) for noisy, _ in pairs)
    group = f"{'Grey' if mode == 'L' else 'Colour'}, {area:.2g} MP, {clipped:.0%} clipped"

    for peer in size.peers:
        if re.search(options.rows, peer.name):
            setting = best_setting(peer, samples(pairs), options.build / "bench/tuned")
            if not options.tune_only:
                figures = measure(peer.at(setting), pairs)
                yield Row(group, peer.name, ", ".join(f"{n:g}" for n in setting), *figures)
    has_avx512 = "avx512f" in Path("/proc/cpuinfo").read_text()
    for words in (*size.presets, *options.also):
        for limit in (d.INSTRUCTION_SETS[-1], *["AVX2"] * has_avx512):
            if re.search(options.rows, words) and not options.tune_only:
                figures = measure(d.Ours(options.build, words, limit=limit).run, pairs)
                yield Row(group, words, "", *figures, ours=True, avx2_alone=limit == "AVX2")


def main() -> None:
    parser = new_parser("bench/run peers", __doc__)
    parser.add_argument(
        "photos", nargs="?", type=Path, default=photos.LARGE_PHOTO, help="a folder, or one photo"
    )
    parser.add_argument("--sizes", nargs="+", choices=SIZES, default=list(SIZES))
    parser.add_argument("--rows", default="", metavar="REGEX", help="only names that match")
    parser.add_argument(
        "--also", action="append", default=[], metavar="'PRESET KEY=VALUE…'", help="a row of ours"
    )
    parser.add_argument("--tune-only", action="store_true", help="only search the peers' settings")
    options = parser.parse_args()

    rows = []
    for size in options.sizes:
        for mode in ("L", "RGB"):
            for row in rows_for(size, mode, options):
                print(f"{row.group:32}{row.label:36}{row.psnr:6.2f} dB{row.cpu:9.3f} s/MP")
                rows.append(row)
    if rows:
        write_tables(rows, options.out / "peers.md")
        draw(rows, options.out / "peers.png")


if __name__ == "__main__":
    main()
