"""sparse:denoise through the gegl command, and as a layer effect in GIMP 3."""

from pathlib import Path

import numpy as np
import pytest
from PIL import Image

HERE = Path(__file__).parent

# The fixture has this effect on a noisy photo. It stands for users' files: never remake it.
FIXTURE = HERE / "version-1.xcf"
FIXTURE_EFFECT = {"preset": "fast", "luminance": 0.7, "grain": 0.1}

OWN_PRESET = "[Preset]\nversion=1\n[Settings]\ncolour=0.5\nrefinements=0\n"


def pixels(path):
    with Image.open(path) as image:
        if image.mode.startswith("I"):  # 16-bit grey, which convert() would clip
            image = Image.fromarray(np.rint(np.asarray(image) / 257).astype(np.uint8))
        return np.asarray(image.convert("RGBA")).astype(int)


def difference(first, second):
    return np.abs(pixels(first) - pixels(second)).max()


@pytest.fixture(scope="module")
def photo(tmp_path_factory, source_dir):
    path = tmp_path_factory.mktemp("photo") / "photo.png"
    Image.open(source_dir / "data/sample.png").crop((290, 210, 430, 320)).save(path)
    return path


@pytest.mark.parametrize(
    ("mode", "preset"), [("RGB", "balanced"), ("L", "dictionary-24"), ("RGBA", "film-scan")]
)
def test_gegl_agrees_with_the_command(run, command, photo, tmp_path, mode, preset):
    image = Image.open(photo).convert(mode)
    if mode == "RGBA":
        image.putalpha(Image.linear_gradient("L").resize(image.size).point(lambda a: max(a, 9)))
    source, ours, theirs = (tmp_path / name for name in ("in.png", "command.png", "gegl.png"))
    image.save(source)
    for arguments in (
        [command, "--preset", preset, "--strength", "0.8", source, ours],
        ["gegl", source, "-o", theirs, "--", "sparse:denoise", f"preset={preset}", "strength=0.8"],
    ):
        result = run(arguments)
        assert result.returncode == 0, result.stdout
    assert difference(ours, source) > 4
    assert difference(ours, theirs) <= 1


@pytest.fixture(scope="module")
def exported(gimp3, photo, tmp_path_factory):
    """Gives the path of each PNG. The XCF files are reopened by a second GIMP."""
    folder = tmp_path_factory.mktemp("effect")

    saved = folder / "config/sparse-denoise/presets/My own.preset"
    saved.parent.mkdir(parents=True)
    saved.write_text(OWN_PRESET)

    def in_gimp(script):
        start = f"import os\nos.chdir({str(folder)!r})\nphoto = {str(photo)!r}\n"
        env = {"XDG_CONFIG_HOME": str(folder / "config")}
        result = gimp3.batch(
            (HERE / "effect.py").read_text() + start + script, python=True, env=env
        )
        assert "XCF Warning" not in result.stdout

    in_gimp(f"""
for name, image in {{
    "plain": add_effect(load(photo), {FIXTURE_EFFECT}),
    "linear": add_effect(load(photo, "FLOAT_LINEAR"), {{"customise": True, "sigma": 9.3}}),
    "stacked": add_effect(add_effect(load(photo), {{}}, "gegl:invert-gamma"), {{"preset": "fast"}}),
    "own": add_effect(load(photo), {{"preset": "text", "preset-text": {OWN_PRESET!r}}}),
    "saved": add_effect(load(photo), {{"preset": "saved:My own"}}),
}}.items():
    save(image, name + ".xcf")
    save(image, name + ".png")
save(merge_effects(add_effect(load(photo), {FIXTURE_EFFECT})), "merged.png")
save(run_plug_in(load(photo), "fast", "luminance=0.7 grain=0.1"), "plug-in.png")
part = add_effect(select(load(photo), 70, 20, 50, 60), {FIXTURE_EFFECT})
save(canvas(part), "part-canvas.png")
save(part, "part.png")
save(run_plug_in(select(load(photo), 70, 20, 50, 60), "fast", "luminance=0.7 grain=0.1"), "ok.png")
""")
    saved.unlink()
    in_gimp(f"""
for name in "plain", "linear", "stacked", "own", "saved":
    save(load(name + ".xcf"), name + "-reopened.png")
save(edit_effect(load("plain.xcf"), "strength", 0.0), "edited.png")
save(load({str(FIXTURE)!r}), "fixture.png")
save(edit_effect(load({str(FIXTURE)!r}), "strength", 0.0), "fixture-photo.png")
save(add_effect(load("fixture-photo.png"), {FIXTURE_EFFECT}), "fixture-anew.png")
""")
    return lambda name: folder / f"{name}.png"


@pytest.mark.parametrize("name", ["plain", "linear", "own"])
def test_reopening_gives_the_same_pixels(exported, name):
    assert difference(exported(name), exported(f"{name}-reopened")) == 0


def test_reopening_above_another_effect(exported):
    """The input is then what GIMP computes in floats, not the stored pixels."""
    assert difference(exported("stacked"), exported("stacked-reopened")) <= 1


def test_effect_agrees_with_the_plug_in(exported, photo):
    assert difference(exported("plain"), photo) > 10
    assert difference(exported("plain"), exported("plug-in")) == 0
    assert difference(exported("merged"), exported("plug-in")) == 0


def test_saved_effect_can_be_edited_back_to_the_photo(exported, photo):
    assert difference(exported("edited"), photo) == 0


def test_pasted_preset_agrees_with_its_file(exported, run, command, photo, tmp_path):
    (tmp_path / "own.preset").write_text(OWN_PRESET)
    run([command, "--preset", tmp_path / "own.preset", photo, tmp_path / "own.png"])
    assert difference(exported("own-reopened"), tmp_path / "own.png") <= 1


def test_a_saved_preset_goes_with_the_file(exported):
    assert difference(exported("saved-reopened"), exported("own")) == 0


def test_with_a_selection_the_canvas_equals_the_export(exported):
    assert difference(exported("part-canvas"), exported("part")) == 0
    assert difference(exported("part"), exported("ok")) == 0


def test_first_format_still_opens(exported):
    assert difference(exported("fixture"), exported("fixture-photo")) > 10
    assert difference(exported("fixture"), exported("fixture-anew")) == 0
