"""The tables and the plot of quality against CPU time."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from bench import tables
from bench.peers import denoisers as d


@dataclass(frozen=True)
class Row:
    group: str
    name: str
    setting: str
    psnr: float
    cpu: float  # seconds a megapixel
    ours: bool = False
    avx2_alone: bool = False

    @property
    def label(self) -> str:
        return f"{self.name}, AVX2 alone" if self.avx2_alone else self.name


@dataclass(frozen=True)
class Target:
    preset: str | None  # None for the quickest row of ours that is as clean
    peer: d.Peer
    ratio: float
    lead: float = 0  # dB


TARGETS = (
    Target("fast", d.BM3D_8, 3),
    Target("fast", d.GEGL_DCT, 10),
    Target("fast", d.GEGL_SMOOTHING, 10),
    Target("fast", d.NON_LOCAL_MEANS, 10),
    Target("fast", d.DCTDNOIZ, 10),
    Target(None, d.BM3D_4, 1),
    Target(None, d.BM3D_3, 1),
    Target("balanced", d.BM3D_2, 5),
    Target("dictionary-24", d.BM3D_2, 2),
    Target("best", d.BM3D_2, 0.5),
    Target("best", d.REFERENCE_BM3D, 5, 0.25),
)


def verdicts(rows: list[Row]) -> Iterator[list[str]]:
    by_name = {row.name: row for row in rows}
    for target in TARGETS:
        if not (peer := by_name.get(target.peer.name)):
            continue
        for avx2_alone in (False, True):
            rivals = [
                row
                for row in rows
                if row.ours and row.avx2_alone == avx2_alone and target.preset in (None, row.name)
            ]
            if not rivals:
                continue
            ours = min(rivals, key=lambda row: (max(peer.psnr - row.psnr, 0), row.cpu))
            ratio, lead = peer.cpu / ours.cpu, ours.psnr - peer.psnr
            wanted = f"{target.ratio:g}×" + (f", +{target.lead} dB" if target.lead else "")
            misses = ["slower"] * (ratio < target.ratio) + ["noisier"] * (lead < target.lead)
            met = "no: " + " and ".join(misses) if misses else "yes"
            yield [ours.label, peer.name, f"{ratio:.1f}×", f"{lead:+.2f} dB", wanted, met]


def by_group(rows: list[Row]) -> dict[str, list[Row]]:
    return {row.group: [other for other in rows if other.group == row.group] for row in rows}


def write_tables(rows: list[Row], path: Path) -> None:
    parts = [f"One thread of {tables.processor()}."]
    for group, members in by_group(rows).items():
        figures = [[r.label, r.setting, f"{r.psnr:.2f}", f"{r.cpu:.3g}"] for r in members]
        parts += [
            f"## {group}",
            tables.markdown(["Denoiser", "Setting", "PSNR, dB", "CPU s/MP"], figures),
            tables.markdown(["Ours", "Peer", "Speed", "PSNR", "Target", "Met"], verdicts(members)),
        ]
    tables.publish(parts, path)


def plot_group(axes: Axes, rows: list[Row]) -> None:
    def scatter(points: list[Row], style: str, label: str, **look: str) -> None:
        if points:
            axes.plot([p.cpu for p in points], [p.psnr for p in points], style, label=label, **look)

    family = "AVX2 BM3D, "
    steps = [row for row in rows if row.name.startswith(family)]
    scatter([r for r in rows if r.ours and not r.avx2_alone], "C3o", "Sparse Denoise")
    scatter([r for r in rows if r.avx2_alone], "C3o", "with AVX2 alone", markerfacecolor="none")
    scatter(steps, "C0s-", "AVX2 BM3D")
    scatter([r for r in rows if not r.ours and r not in steps], "C7^", "other peers")
    for row in rows:
        if not row.avx2_alone:
            above = row.ours and row.name != "balanced"
            offset, side = ((0, 5), "bottom") if above else ((0, -5), "top")
            text, point = (
                re.sub(
                    "(?<=:)|(?<=ffmpeg) |(?<=OpenCV) |(?<=local) ",
                    "\n",
                    row.name.removeprefix(family),
                ),
                (row.cpu, row.psnr),
            )
            axes.annotate(
                text, point, offset, textcoords="offset points", ha="center", va=side, size=8
            )
    axes.set(xscale="log", xlabel="CPU seconds a megapixel", ylabel="PSNR, dB", title=rows[0].group)
    axes.xaxis.set_major_formatter("{x:g}")
    axes.margins(0.15, 0.1)
    axes.grid(alpha=0.3)
    axes.legend(fontsize=8)


def draw(rows: list[Row], path: Path) -> None:
    """Plots the first size that was run, in grey and in colour."""
    figure = Figure((11, 5), layout="constrained")
    for axes, members in zip(figure.subplots(1, 2), by_group(rows).values(), strict=False):
        plot_group(axes, members)
    figure.savefig(path, dpi=100)
