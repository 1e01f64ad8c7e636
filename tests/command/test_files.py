"""No input is harmed and no partial file is left, alone or in a folder."""

import os
import pty
import re
import resource
import shutil
import signal
import subprocess
from pathlib import Path

import numpy as np
import pytest
from gimp_session import wait_for
from pictures import load, noise_left, noisy, save


def names(folder="."):
    return sorted(path.name for path in Path(folder).iterdir())


def test_an_existing_result_needs_force(denoise):
    save("in.png")
    Path("out.png").write_text("old")
    assert "--force" in denoise("in.png", "out.png", status=1).stderr
    assert Path("out.png").read_text() == "old"
    denoise("--force", "in.png", "out.png")
    assert noise_left(load("out.png")) < 6
    assert names() == ["in.png", "out.png"]


def test_an_input_is_never_overwritten(denoise, sd):
    save("in.png")
    before = Path("in.png").read_bytes()
    Path("link.png").symlink_to("in.png")
    for arguments in ["in.png", "./in.png"], ["link.png", "in.png"], ["-d", ".", "in.png"]:
        assert "never overwritten" in denoise("--force", *arguments, status=1).stderr
    assert "never overwritten" in sd("learn", "-f", "-o", "in.png", "in.png", status=1).stderr
    denoise("--force", "link.png", "in.png", "third.png", status=2)
    assert Path("in.png").read_bytes() == before


def test_odd_file_names(denoise):
    files = ["a b.png", 'it\'s "50%s" <&>.png', "夜 é.png", "x[Q=1].png", "y.png[0]", "-f.png"]
    files.append(os.fsdecode(b"latin-\xe9.png"))
    for name in files:
        save(name, format="png")
    denoise("-d", "out/[1] %d", "--", *files, env={**os.environ, "LC_ALL": "C"})
    assert names("out/[1] %d") == sorted(files)


def test_a_folder_run_goes_on_and_resumes(denoise):
    Path("other").mkdir()
    for name in "a.png", "c.jpg", "d.tif", "other/a.png":
        save(name)
    Path("b.png").write_text("no picture at all")
    inputs = ["a.png", "b.png", "missing.png", "c.jpg", "other/a.png", "d.tif"]
    lines = denoise("--output-dir", "out", *inputs, status=1).stderr.splitlines()
    assert [line.split(": ")[1] for line in lines] == [
        "b.png",
        "missing.png",
        "other/a.png",
        "3 of 6 files failed",
    ]
    assert names("out") == ["a.png", "c.jpg", "d.tif"]

    Path("out/a.png").write_text("kept")
    Path("out/c.jpg").unlink()
    assert "Skipped: out/a.png" in denoise("--output-dir", "out", "a.png", "c.jpg").stderr
    assert Path("out/a.png").read_text() == "kept"
    assert noise_left(load("out/c.jpg")) < 8


def test_a_missing_folder(denoise):
    save("in.png")
    assert "nowhere: No such file" in denoise("in.png", "nowhere/out.png", status=1).stderr
    assert "in.png/out: Not a directory" in denoise("-d", "in.png/out", "in.png", status=1).stderr


def test_a_write_that_fails_halfway_leaves_the_old_file(denoise):
    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

    save("in.png")
    Path("out.png").write_text("old")
    result = denoise("--force", "in.png", "out.png", status=1, preexec_fn=small_disk)
    assert re.search("out.png.*File too large", result.stderr)
    assert Path("out.png").read_text() == "old"
    assert names() == ["in.png", "out.png"]


def test_the_temporary_folder_is_left_empty(denoise):
    Path("tmp").mkdir()
    save("in.tif", artist="Zoe")
    for result in "out.tif", "out.webp":
        denoise("in.tif", result, env={**os.environ, "TMPDIR": "tmp"})
    assert names("tmp") == []
    lost = denoise("in.tif", "lost.tif", status=1, env={**os.environ, "TMPDIR": "nowhere"})
    assert "nowhere" in lost.stderr and not Path("lost.tif").exists()


def test_an_interruption_empties_the_temporary_folder(command):
    Path("tmp").mkdir()
    save("in.png", noisy(height=1500, width=1500), compress_level=0)
    with subprocess.Popen(
        [command, "--strength", "0", "in.png", "out.jxl"], env={**os.environ, "TMPDIR": "tmp"}
    ) as process:
        wait_for(lambda: list(Path("tmp").glob("*/*")) or process.poll() is not None, "the encoder")
        process.terminate()
    assert process.returncode == -signal.SIGTERM
    assert names("tmp") == [] and names() == ["in.png", "tmp"]


def read_until(terminal, pattern):
    shown = b""
    while not re.search(pattern, shown):
        shown += os.read(terminal, 1000)


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_progress_shows_and_an_interruption_leaves_nothing(command, ending):
    save("in.png", noisy(height=1000, width=1000), compress_level=0)
    Path("out.png").write_text("old")
    ours, theirs = pty.openpty()
    with subprocess.Popen(
        [command, "-f", "--threads", "1", "-p", "best", "in.png", "out.png"],
        stderr=theirs,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        os.close(theirs)
        read_until(ours, rb"in\.png: [^\r]+ [1-9]\d?%")
        process.send_signal(ending)
    os.close(ours)
    assert process.returncode == -ending
    assert Path("out.png").read_text() == "old"
    assert names() == ["in.png", "out.png"]


@pytest.fixture
def peak_bytes(command, unsanitized):
    """GNU time stands between, since a child's peak would start at this process's own size."""

    def measure(*arguments, **options):
        fast = [command, "-p", "fast", "--threads", "1", "--sigma", "15"]
        line = ["/usr/bin/time", "-f", "%M", "-o", "peak", *fast, *arguments]
        subprocess.run(line, check=True, **options)
        return 1024 * int(Path("peak").read_text())

    return measure


def test_memory_grows_by_under_12_bytes_a_pixel(peak_bytes):
    piece = noisy(height=1000, width=1000)
    save("small.tif", np.tile(piece, (2, 2, 1)))
    save("large.tif", np.tile(piece, (6, 2, 1)))
    growth = peak_bytes("large.tif", "large-out.tif") - peak_bytes("small.tif", "small-out.tif")
    assert growth / 8e6 < 12


def test_500_files_take_no_more_than_50(peak_bytes):
    def few_files():
        resource.setrlimit(resource.RLIMIT_NOFILE, (24, 24))

    files = [f"{i}.{('png', 'jpg', 'tif')[i % 3]}" for i in range(500)]
    for i, name in enumerate(files):
        save(name) if i < 3 else shutil.copy(files[i % 3], name)
    few = peak_bytes("-d", "few", *files[:50])
    many = peak_bytes("-d", "many", *files, preexec_fn=few_files)
    assert len(names("many")) == 500
    assert many - few < 3e6  # one leaked picture a file would be 7e6


def test_the_documented_parallel_line(command, source_dir, sd):
    page = (source_dir / "docs/command.md").read_text().replace("\\\n", "")
    line = re.search(r"^parallel .*", page, re.MULTILINE)[0]
    Path("shoot").mkdir()
    for name in "a b.jpg", "c.jpg":
        save(f"shoot/{name}", quality=95)
    sd("measure", "-p", "fast", "-o", "series.preset", "shoot/c.jpg")
    sd("-p", "series.preset", "-d", "expected", "shoot/a b.jpg", "shoot/c.jpg")
    Path("machines").write_text(":\n")  # GNU Parallel's name for this machine
    path = f"{command.parent}{os.pathsep}{os.environ['PATH']}"
    env = {**os.environ, "PATH": path, "HOME": os.getcwd()}
    subprocess.run(["sh", "-c", line], check=True, stdin=subprocess.DEVNULL, env=env)
    for name in "a b.jpg", "c.jpg":
        assert Path("clean", name).read_bytes() == Path("expected", name).read_bytes()
