"""What the tests of the command, the plug-in and the GEGL operation share.

Nothing here touches the user's own GIMP profile, presets or models.
"""

import contextlib
import os
import re
import shutil
import signal
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path

import pytest
from gimp_session import Session

ROOT = Path(__file__).resolve().parent.parent
NAME = "sparse-denoise"
TIME_LIMIT = 300  # seconds; only a hang should reach it


def run_limited(
    arguments: Sequence[object], env: Mapping[str, str] | None = None, timeout: float = TIME_LIMIT
) -> subprocess.CompletedProcess[str]:
    """Runs a program, with its two output streams joined, and leaves none of its children."""
    words = [str(argument) for argument in arguments]
    with subprocess.Popen(
        words,
        env={**os.environ, **(env or {})},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
        start_new_session=True,
    ) as process:
        try:
            output, _ = process.communicate(timeout=timeout)
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, signal.SIGKILL)
            pytest.fail(f"{words[0]} still ran after {timeout} s:\n{process.communicate()[0]}")
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
    return subprocess.CompletedProcess(words, process.returncode, output)


class Gimp:
    """The installed GIMP, with a throwaway profile that holds the plug-in just built."""

    def __init__(self, profile: Path, build_dir: Path):
        self.profile = profile
        banner = run_limited(["gimp-console", "--version"]).stdout
        self.version = re.search(r"version (\d+\.\d+\.\d+)", banner)[1]
        self.major = int(self.version.split(".")[0])
        # To add to os.environ when starting GIMP by other means than batch().
        self.env = {f"GIMP{self.major}_DIRECTORY": str(profile)}

        folder = profile / "plug-ins" / NAME
        folder.mkdir(parents=True)
        shutil.copy(build_dir / "plugin/gimp" / NAME, folder)
        for catalogue in build_dir.glob("po/*.mo"):
            messages = folder / "locale" / catalogue.stem / "LC_MESSAGES"
            messages.mkdir(parents=True)
            shutil.copy(catalogue, messages / f"{NAME}.mo")
        (folder / "manual").mkdir()
        for page in build_dir.glob("data/*.html"):
            shutil.copy(page, folder / "manual")
        settings = "(color-profile-policy keep)\n"
        if self.major >= 3:
            settings += f'(config-version "{self.version}")\n(show-welcome-dialog no)\n'
        (profile / "gimprc").write_text(settings)

    @staticmethod
    def quote(text: object) -> str:
        """A path or other text as a Script-Fu string."""
        return '"' + str(text).replace("\\", "\\\\").replace('"', '\\"') + '"'

    def batch(
        self,
        script: str,
        *,
        python: bool = False,
        check: bool = True,
        env: Mapping[str, str] | None = None,
        timeout: float = TIME_LIMIT,
    ) -> subprocess.CompletedProcess[str]:
        """Runs Script-Fu, or Python in GIMP 3, with no display. `stdout` holds all that it said.

        GIMP 2.10 exits with 0 after a failed script; here that gives 70, as in GIMP 3.
        """
        if self.major >= 3:
            interpreter = "python-fu-eval" if python else "plug-in-script-fu-eval"
            arguments = [f"--batch-interpreter={interpreter}", "-b", script, "--quit"]
        else:
            arguments = ["-b", script, "-b", "(gimp-quit 0)"]
        result = run_limited(["gimp-console", *arguments], {**self.env, **(env or {})}, timeout)
        if result.returncode == 0 and "batch command experienced" in result.stdout:
            result.returncode = 70
        assert not check or result.returncode == 0, result.stdout
        return result


@pytest.fixture(scope="session")
def source_dir() -> Path:
    return ROOT


@pytest.fixture(scope="session")
def build_dir() -> Path:
    folder = Path(os.environ.get("SD_BUILD_DIR", ROOT / "build")).resolve()
    assert (folder / "build.ninja").exists(), f"SD_BUILD_DIR: {folder} is no meson build folder"
    return folder


@pytest.fixture(scope="session")
def command(build_dir: Path) -> Path:
    return build_dir / "command" / NAME


@pytest.fixture(scope="session")
def run():
    """run(arguments, env=None, timeout=TIME_LIMIT): see run_limited()."""
    return run_limited


@pytest.fixture(scope="session", autouse=True)
def private_home(tmp_path_factory: pytest.TempPathFactory, build_dir: Path):
    """An English-speaking user who has nothing but the GEGL operation just built."""
    home = tmp_path_factory.mktemp("home")
    operations = home / "data/gegl-0.4/plug-ins"
    operations.mkdir(parents=True)
    for module in build_dir.glob("plugin/gegl/*.so"):
        shutil.copy(module, operations)
    with pytest.MonkeyPatch.context() as patch:
        for kind in "config", "data", "cache":
            (home / kind).mkdir(exist_ok=True)
            patch.setenv(f"XDG_{kind.upper()}_HOME", str(home / kind))
        patch.setenv("LC_ALL", "C.UTF-8")
        for name in "LANGUAGE", "DISPLAY", "WAYLAND_DISPLAY":
            patch.delenv(name, raising=False)
        # GIMP's Python plug-ins need the system's python3, not one from a version manager.
        patch.setenv("PATH", "/usr/bin", prepend=os.pathsep)
        yield home


@pytest.fixture(autouse=True)
def config_home(tmp_path_factory: pytest.TempPathFactory, monkeypatch: pytest.MonkeyPatch) -> Path:
    """Each test starts with no presets and no models of the user's."""
    folder = tmp_path_factory.mktemp("config")
    monkeypatch.setenv("XDG_CONFIG_HOME", str(folder))
    return folder


@pytest.fixture(scope="session")
def gimp(tmp_path_factory: pytest.TempPathFactory, build_dir: Path) -> Gimp:
    return Gimp(tmp_path_factory.mktemp("profile"), build_dir)


@pytest.fixture(scope="session")
def session(gimp: Gimp, tmp_path_factory: pytest.TempPathFactory):
    """A running GIMP with no display. Its user's presets and models last the whole session."""
    running = Session(gimp, tmp_path_factory.mktemp("session"))
    yield running
    running.close()


@pytest.fixture(scope="session")
def gimp3(gimp: Gimp) -> Gimp:
    if gimp.major < 3:
        pytest.skip("needs GIMP 3")
    return gimp
