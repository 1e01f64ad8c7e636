"""How time and memory change with the threads and with the image's size. Writes scaling.md.

Larger images repeat one noisy colour photo, so every size has the same content.
"""

from pathlib import Path

from bench import photos, tables
from bench.options import new_parser
from bench.peers.denoisers import Ours, output_of
from bench.photos import Pixels

TILE_MEGAPIXELS = 2.4
REPEATS = {"2.4": (1, 1), "24": (2, 5), "100": (6, 7)}  # across and down
SIGMA, LIGHT_SIGMA = 25, 4
QUICK = 3.0  # seconds; a shorter run is repeated, and its least time counts


def measure(ours: Ours, noisy: Pixels, size: str) -> dict[str, float]:
    runs = [ours.measure(noisy, *REPEATS[size])[1]]
    while len(runs) < 5 and sum(run["wall"] for run in runs) < QUICK:
        runs.append(ours.measure(noisy, *REPEATS[size])[1])
    across, down = REPEATS[size]
    area = photos.megapixels(noisy) * across * down
    return min(runs, key=lambda run: run["wall"]) | {"megapixels": area}


def threads_row(preset: str, one: dict[str, float], two: dict[str, float]) -> list[str]:
    """The serial share is what Amdahl's law makes of the speed-up. The caller's share is the work
    that no worker can take: reading, writing and handing out tiles."""
    speed_up = one["wall"] / two["wall"]
    return [
        preset,
        f"{one['megapixels']:.1f}",
        f"{one['wall']:.2f}",
        f"{two['wall']:.2f}",
        f"{speed_up:.2f}×",
        f"{2 / speed_up - 1:.1%}",
        f"{one['analysis_wall'] / one['wall']:.1%}",
        f"{two['apply_caller_cpu'] / two['cpu']:.1%}",
    ]


def size_row(preset: str, run: dict[str, float]) -> list[str]:
    area = run["megapixels"]
    times = f"{run['wall']:.2f}", f"{run['cpu'] / area:.3g}"
    return [preset, f"{area:.1f}", *times, f"{run['megabytes']:.0f}"]


def main() -> None:
    parser = new_parser("bench/run scaling", __doc__)
    parser.add_argument("photo", nargs="?", type=Path, default=photos.LARGE_PHOTO)
    parser.add_argument("--presets", nargs="+", default=["fast", "balanced"])
    parser.add_argument("--sizes", nargs="+", choices=REPEATS, default=list(REPEATS), help="in MP")
    options = parser.parse_args()

    clean = photos.shrink(photos.load(photos.find(options.photo)[0]), TILE_MEGAPIXELS)
    noisy = photos.add_noise(clean, SIGMA, 0)
    middle = options.sizes[len(options.sizes) // 2]
    threads, sizes = [], []
    for preset in options.presets:
        two = {size: measure(Ours(options.build, preset, 2), noisy, size) for size in options.sizes}
        one = measure(Ours(options.build, preset, 1), noisy, middle)
        threads.append(threads_row(preset, one, two[middle]))
        sizes += [size_row(preset, run) for run in two.values()]
        light = measure(
            Ours(options.build, preset, 2), photos.add_noise(clean, LIGHT_SIGMA, 0), middle
        )
        sizes.append(size_row(f"{preset}, σ = {LIGHT_SIGMA}", light))

    kernels = output_of([options.build / "bench/peers/time-kernels"]).strip()
    times = ["1 thread, s", "2 threads, s", "Speed-up"]
    shares = ["Serial share", "Analysis", "Caller's share"]
    parts = [
        f"{tables.processor()}.",
        tables.markdown(["Preset", "MP", *times, *shares], threads),
        tables.markdown(["Preset", "MP", "2 threads, s", "CPU s/MP", "Core's memory, MB"], sizes),
        kernels,
    ]
    tables.publish(parts, options.out / "scaling.md")


if __name__ == "__main__":
    main()
