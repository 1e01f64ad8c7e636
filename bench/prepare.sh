# shellcheck shell=sh
# What bench/run and bench/papers share. SD_BUILD_DIR names another meson build folder.

root=$(cd "$(dirname "$0")/.." && pwd)
build=${SD_BUILD_DIR:-$root/build-bench}

# Idle OpenBLAS threads spin, which would count as CPU time on either side.
export OPENBLAS_NUM_THREADS=1 PYTHONPATH="$root" PYTHONUNBUFFERED=1

build_benchmarks() {
    [ -f "$build/build.ninja" ] || meson setup "$build" "$root" >/dev/null
    ninja --quiet -C "$build" bench-programs
}
