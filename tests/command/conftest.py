import os
import subprocess

import pytest


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch, command):
    if not command.exists():
        pytest.skip("the command is not built: libvips is missing")
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def unsanitized():
    if os.environ.get("SD_SANITIZER", "none") != "none":
        pytest.skip("a sanitizer takes memory of its own")


@pytest.fixture
def sd(command):
    """Runs the command, and checks its exit status."""

    def call(*arguments, status=0, **options):
        result = subprocess.run(
            [command, *map(str, arguments)],
            capture_output=True,
            encoding="utf-8",
            timeout=300,
            **options,
        )
        assert result.returncode == status, result.stderr
        return result

    return call


@pytest.fixture
def denoise(sd):
    """The quickest preset, told the noise of pictures.noisy()."""
    return lambda *arguments, **options: sd("-p", "fast", "--sigma", 15, *arguments, **options)
