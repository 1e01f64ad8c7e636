"""Each test here runs twice: through the command, and through a folder run in GIMP."""

import re
import subprocess
from pathlib import Path

import pytest
from gimp_session import ScriptError


@pytest.fixture(scope="session")
def presets(sd_command, tmp_path_factory):
    """The quickest preset, told the noise of pictures.noisy(), at strengths 0 and 1."""
    folder = tmp_path_factory.mktemp("presets")
    for strength in 0, 1:
        text = subprocess.check_output([sd_command, "preset", "show", "fast"], text=True)
        text = re.sub(r"(?m)^sigma=.*", "sigma=15", text)
        text = re.sub(r"(?m)^strength=.*", f"strength={strength}", text)
        (folder / f"{strength}.preset").write_text(text)
    return folder


@pytest.fixture(scope="session")
def sd_command(command):
    if not command.exists():
        pytest.skip("the command is not built: libvips is missing")
    return command


class Front:
    """Calling it denoises one file into a new folder, and returns the result's path."""

    def __init__(self, name, run, presets):
        self.name, self.run, self.presets = name, run, presets
        self.runs = 0
        self.said = ""

    def attempt(self, path, suffix, strength):
        self.runs += 1
        folder = Path(f"out-{self.runs}").absolute()
        preset = self.presets / f"{strength}.preset"
        done, self.said = self.run(Path(path).absolute(), folder, preset, suffix)
        return done, list(folder.iterdir())

    def __call__(self, path, suffix="", strength=1):
        done, results = self.attempt(path, suffix, strength)
        assert done, self.said
        name = Path(path).with_suffix(f".{suffix}").name if suffix else Path(path).name
        assert [result.name for result in results] == [name]
        return results[0]

    @property
    def left_out(self):
        found = re.search("Left out: (.*)", self.said)
        return set(found[1].split(", ")) if found else set()

    def refusal(self, path, suffix=""):
        """The message, which must name the file and come with no result."""
        done, results = self.attempt(path, suffix, 1)
        assert not done and not results
        # In GIMP 3.2, OpenEXR prints a line of its own about the file before ours.
        return re.search(rf"{re.escape(Path(path).name)}: (?!\(EXR_ERR)(.*)", self.said)[1]


@pytest.fixture(params=["command", "folder"])
def front(request, sd_command, presets, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def by_command(path, folder, preset, suffix):
        line = [
            sd_command,
            "-p",
            preset,
            "-d",
            folder,
            *(["--format", suffix] * bool(suffix)),
            path,
        ]
        done = subprocess.run(line, capture_output=True, encoding="utf-8", timeout=300)
        assert done.returncode in (0, 1), done.stderr
        # No library has a word to say in a run that works.
        assert done.returncode or re.fullmatch("(sparse-denoise: .*\n)?", done.stderr), done.stderr
        return done.returncode == 0, done.stderr

    def by_folder(path, folder, preset, suffix):
        gimp = request.getfixturevalue("session")
        before = len(gimp.said())
        try:
            gimp(gimp.files_script(path, folder, preset, suffix=suffix))
        except ScriptError as error:
            assert "1 of 1 file failed" in str(error), gimp.said()[before:]
            return False, gimp.said()[before:]
        return True, gimp.said()[before:]

    return Front(request.param, by_command if request.param == "command" else by_folder, presets)
