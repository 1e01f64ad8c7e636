"""Short of memory or of threads, a run works or fails with a message. It never hangs."""

import os
import resource
import subprocess
from pathlib import Path

import numpy as np
import pytest
from pictures import load, noisy, save

pytestmark = pytest.mark.usefixtures("unsanitized")

MEGABYTE = 1 << 20


def run_limited(command, limits, *arguments):
    def limit():
        for kind, size in limits.items():
            resource.setrlimit(kind, (size, size))

    line = [command, "--force", "--threads", "4", *arguments]
    return subprocess.run(line, capture_output=True, text=True, timeout=60, preexec_fn=limit)


@pytest.mark.parametrize("kind", [resource.RLIMIT_AS, resource.RLIMIT_DATA], ids=["-v", "-d"])
def test_little_address_space(sd, command, kind):
    save("in.png")
    sd("in.png", "expected.png")
    messages = ""
    for megabytes in range(100, 900, 40):
        done = run_limited(command, {kind: megabytes * MEGABYTE}, "in.png", "out.png")
        if done.returncode == 0:
            assert np.array_equal(load("out.png"), load("expected.png"))
        else:
            assert done.stderr
        messages += done.stderr
    assert done.returncode == 0 and "Not enough memory" in messages


@pytest.mark.parametrize("suffix", ["png", "webp", "jxl", "avif", "heic"])
def test_no_thread_can_start(sd, command, suffix):
    """Each thread's stack is as large as the limit on the first one's."""
    save("in.png", noisy(height=300, width=300))
    sd("in.png", "expected.png")
    limits = {resource.RLIMIT_STACK: 8000 * MEGABYTE, resource.RLIMIT_AS: 4000 * MEGABYTE}
    done = run_limited(command, limits, "in.png", f"out.{suffix}")
    if suffix == "png":
        assert np.array_equal(load("out.png"), load("expected.png")), done.stderr
    else:
        assert done.returncode == 1 and "needs a thread" in done.stderr


def test_serial_openblas_gives_one_result_on_any_threads(sd, command):
    folders = list(Path("/usr/lib").glob("*/openblas-serial"))
    if not folders:
        pytest.skip("Debian's libopenblas0-serial is not installed")
    env = {**os.environ, "LD_LIBRARY_PATH": str(folders[0])}
    assert "openblas-serial" in subprocess.check_output(["ldd", command], env=env, text=True)
    save("in.png", noisy(height=400, width=400))
    for run, threads in enumerate([1, 4, 4, 4, 4]):
        sd("--threads", threads, "in.png", f"{run}.png", env=env)
        assert np.array_equal(load(f"{run}.png"), load("0.png"))
