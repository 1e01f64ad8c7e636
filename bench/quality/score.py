"""Scores presets, with no settings, on simulated cameras and film, beside BM3D and non-local means
at their best setting for each kind of noise. Writes quality.md.

The peers' settings and scores are remembered in the build folder.
"""

from pathlib import Path
from statistics import fmean

from bench import photos, tables
from bench.options import new_parser
from bench.peers.denoisers import BM3D_2, BM3D_4, NON_LOCAL_MEANS, Ours
from bench.peers.tuning import Pairs, best_setting, mean_psnr, remembered
from bench.quality.cases import HALVES, KINDS, cases


def peer_scores(pairs: Pairs, folder: Path) -> list[float]:
    """BM3D is searched at step 4 and scored at step 2, where it equals the reference BM3D."""
    bm3d_start = (14, 30, 1.6)[: pairs[0][0].ndim]
    bm3d = best_setting(BM3D_4, pairs, folder, bm3d_start)
    means = best_setting(NON_LOCAL_MEANS, pairs, folder, (7, 2, 7))
    return remembered(
        folder,
        f"scores {bm3d} {means}",
        pairs,
        lambda: [mean_psnr(BM3D_2, bm3d, pairs), mean_psnr(NON_LOCAL_MEANS, means, pairs)],
    )


def main() -> None:
    parser = new_parser("bench/run quality", __doc__)
    parser.add_argument("presets", nargs="*", default=["balanced"])
    parser.add_argument("--half", choices=HALVES, default="held-out")
    parser.add_argument("--kinds", nargs="+", choices=KINDS, default=list(KINDS))
    parser.add_argument("--save", type=Path, metavar="FOLDER", help="only write the pairs, as PNG")
    options = parser.parse_args()
    if options.save:
        for kind in options.kinds:
            for case in cases(options.half, kind):
                case.save(options.save / kind)
        return

    scores = {}
    for kind in options.kinds:
        pairs = [(case.noisy, case.clean) for case in cases(options.half, kind)]
        before = fmean(photos.psnr(clean, noisy) for noisy, clean in pairs)
        scores[kind] = [before, *peer_scores(pairs, options.build / "bench/tuned")]
        for preset in options.presets:
            run = Ours(options.build, preset).run
            scores[kind].append(fmean(photos.psnr(clean, run(noisy)[0]) for noisy, clean in pairs))
    scores["mean"] = [fmean(column) for column in zip(*scores.values(), strict=True)]

    rows = [
        [kind, *(f"{score:.2f}" for score in row[:3])]
        + [f"{score:.2f} ({score - max(row[1:3]):+.2f})" for score in row[3:]]
        for kind, row in scores.items()
    ]
    parts = [
        f"Mean PSNR in dB on the {options.half} half, with the lead over the better peer.",
        tables.markdown(["Noise", "Noisy", "BM3D", "Non-local means", *options.presets], rows),
    ]
    tables.publish(parts, options.out / "quality.md")


if __name__ == "__main__":
    main()
