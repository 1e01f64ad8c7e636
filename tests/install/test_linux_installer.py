"""The Linux bundle's installer, on a small bundle and made-up home folders."""

import shutil
from pathlib import Path

import pytest

NATIVE = ".local/share/gegl-0.4/plug-ins"
FLATPAK = ".var/app/org.gimp.GIMP"
SNAP = "snap/gimp/current"


def make_bundle(folder: Path, source_dir: Path, page: str) -> Path:
    own = "sparse-denoise"
    for part, files, folders in [
        ("plug-ins", [f"{own}/{own}", f"{own}/manual/{page}"], [f"{own}/manual", own]),
        ("operations", [f"{own}-gegl.so"], [own]),
    ]:
        (folder / part / folders[0]).mkdir(parents=True)
        files += [f"{own}/files.txt", f"{own}/folders.txt"]
        for name in files:
            (folder / part / name).write_text(page)
        (folder / part / own / "files.txt").write_text("\n".join(files) + "\n")
        (folder / part / own / "folders.txt").write_text("\n".join(folders) + "\n")
    return Path(shutil.copy(source_dir / "bundles/linux/install", folder))


def files_in(folder: Path, pattern: str = "*") -> set[str]:
    return {str(path.relative_to(folder)) for path in folder.rglob(pattern) if path.is_file()}


@pytest.fixture
def home(tmp_path, monkeypatch):
    folder = tmp_path / "Zoë's $(home) *"
    folder.mkdir()
    monkeypatch.setenv("HOME", str(folder))
    for name in "XDG_CONFIG_HOME", "XDG_DATA_HOME", "GIMP3_DIRECTORY":
        monkeypatch.delenv(name, raising=False)
    return folder


@pytest.fixture
def install(tmp_path, source_dir):
    return make_bundle(tmp_path / "the bundle", source_dir, "old.html")


@pytest.mark.parametrize(
    ("profiles", "sandboxes", "variables"),
    [
        ([".config/GIMP/3.0", ".config/GIMP/3.2"], [], {}),
        ([".config/GIMP/3.2"], [f"{FLATPAK}/data", f"{SNAP}/.local/share"], {}),
        ([f"{FLATPAK}/config/GIMP/3.0"], [f"{FLATPAK}/data"], {}),
        ([f"{SNAP}/.config/GIMP/3.0"], [f"{SNAP}/.local/share"], {}),
        (["mine"], [], {"GIMP3_DIRECTORY": "mine"}),
        (["settings/GIMP/3.2"], [], {"XDG_CONFIG_HOME": "{home}/settings"}),
    ],
)
def test_each_kind_of_gimp_is_found(run, home, install, profiles, sandboxes, variables):
    for folder in *profiles, *sandboxes, ".config/GIMP/2.10":
        (home / folder).mkdir(parents=True)
    env = {name: value.format(home=home) for name, value in variables.items()}
    assert run([install], env).returncode == 0
    plug_ins = {f"{profile}/plug-ins/sparse-denoise/sparse-denoise" for profile in profiles}
    assert files_in(home, "sparse-denoise") == plug_ins
    assert all((home / plug_in).stat().st_mode & 0o100 for plug_in in plug_ins)
    folders = [NATIVE, *(f"{sandbox}/gegl-0.4/plug-ins" for sandbox in sandboxes)]
    assert files_in(home, "*.so") == {f"{folder}/sparse-denoise-gegl.so" for folder in folders}

    assert run([install, "--uninstall"], env).returncode == 0
    assert not files_in(home)
    assert not list(home.rglob("sparse-denoise*"))


def test_only_what_was_installed_goes(run, home, install, tmp_path, source_dir):
    plug_ins = ".config/GIMP/3.2/plug-ins"
    theirs = {
        ".config/sparse-denoise/presets/mine.preset",
        f"{plug_ins}/other/other",
        f"{plug_ins}/sparse-denoise/manual/notes.txt",
        f"{NATIVE}/other.so",
    }
    for name in theirs:
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).touch()
    newer = make_bundle(tmp_path / "newer", source_dir, "new.html")
    assert run([install]).returncode == run([newer]).returncode == 0
    assert files_in(home, "*.html") == {f"{plug_ins}/sparse-denoise/manual/new.html"}
    assert run([install, "--uninstall"]).returncode == 0
    assert files_in(home) == theirs


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("no GIMP", "Start GIMP once"),
        ("blocked", "cannot write into"),
        ("half unpacked", "whole archive"),
        ("option", "--uninstall"),
    ],
)
def test_a_refusal_changes_nothing(run, home, install, fault, message):
    (home / ".config/GIMP" / ("2.10" if fault == "no GIMP" else "3.2")).mkdir(parents=True)
    if fault == "blocked":
        (home / ".local").touch()
    if fault == "half unpacked":
        shutil.rmtree(install.parent / "operations")
    before = set(home.rglob("*"))
    done = run([install, *(["--remove"] if fault == "option" else [])])
    assert done.returncode != 0
    assert message in done.stdout
    assert set(home.rglob("*")) == before
