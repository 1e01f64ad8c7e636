"""The real dialogs, worked by keyboard and pointer. Every step waits for what it should cause."""

import contextlib
import gettext
import shutil

import numpy as np
import pytest
from desktop import Desktop
from gimp_session import ScriptError, Session, wait_for
from PIL import Image

DENOISE, LEARN, FILES = "^Sparse Denoise$", "^Learn Sparse Model$", "^Sparse Denoise Files$"
CANVAS = "192x128.* GIMP$"
CURVE = (64, 153, 242)  # the colour of the learning plots


@pytest.fixture(scope="module")
def desktop():
    server = Desktop()
    yield server
    server.close()


@pytest.fixture(scope="module")
def gui(gimp, desktop, tmp_path_factory):
    running = Session(gimp, tmp_path_factory.mktemp("gui"), desktop.env)
    yield running
    running.close()


def open_denoise(gui, desktop, image, layer, preset_key="p"):
    """The dialog, on the preset `fast` whatever was used last, and a function to await its end."""
    finish = gui.send(gui.denoise_script(image, layer, preset="balanced", mode="INTERACTIVE"))
    dialog = desktop.window(DENOISE)
    dialog.press(f"alt+{preset_key}", "End", "Home")
    return dialog, finish


def cancel(dialog, finish):
    dialog.press("alt+c")
    assert finish() == "(#f)"


def test_choose_slide_preview_ok_undo_and_repeat(gui, desktop, photo, noisy):
    expected = gui.result(photo, overrides="luminance=1.5")
    image, layer = gui.open(photo)
    gui(f"(gimp-display-new {image})")
    dialog, finish = open_denoise(gui, desktop, image, layer)
    dialog.press("alt+l", "Tab", *["Right"] * 10)
    dialog.wait_to_show(expected[:, 100:], "the result right of the divider")
    assert dialog.locate(noisy[:, :92])
    dialog.press("alt+w")
    dialog.wait_to_show(expected, "the whole result")
    dialog.press("alt+o")
    finish()
    assert np.array_equal(gui.pixels(layer), expected)

    desktop.window(CANVAS).press("ctrl+z")
    wait_for(lambda: np.array_equal(gui.pixels(layer), noisy), "the undo")
    gui.denoise(image, layer, preset="best", mode="WITH-LAST-VALS")
    assert np.array_equal(gui.pixels(layer), expected)


def test_views_of_a_selection_and_cancel(gui, desktop, photo, noisy):
    expected = noisy.copy()
    expected[30:90, 50:140] = gui.result(photo)[30:90, 50:140]
    image, layer = gui.open(photo)
    gui(f"(gimp-image-select-rectangle {image} CHANNEL-OP-REPLACE 50 30 90 60)")
    gui(f"(gimp-image-clean-all {image})")
    dialog, finish = open_denoise(gui, desktop, image, layer)
    dialog.press("alt+w", "alt+z")
    dialog.wait_to_show(expected.repeat(2, 0).repeat(2, 1), "the result at 200%")
    dialog.press("alt+w", "alt+w", "alt+z", "alt+z")
    removed = np.clip(128 + 3 * (noisy.astype(int) - expected), 0, 255)
    dialog.wait_to_show(removed[30:90, 50:140], "the removed noise")
    cancel(dialog, finish)
    assert gui.number(f"(gimp-image-is-dirty {image})") == 0


def test_dragging_brings_the_result_of_another_part(gui, desktop, noisy, tmp_path):
    Image.fromarray(np.hstack([noisy[::-1]] * 6 + [noisy])).save(tmp_path / "wide.png")
    corner = gui.result(tmp_path / "wide.png")[:, -100:]
    dialog, finish = open_denoise(gui, desktop, *gui.open(tmp_path / "wide.png"))
    dialog.drag((600, 200), (50, 200))
    dialog.wait_to_show(corner, "the far end of the picture")
    cancel(dialog, finish)


def test_a_new_layer_is_one_undo_step(gui, desktop, photo, noisy):
    image, layer = gui.open(photo)
    gui(f"(gimp-display-new {image})")
    gui.denoise(image, layer, overrides="result=new-layer")
    assert not np.array_equal(gui.pixels(gui.layers(image)[0]), noisy)
    desktop.window(CANVAS).press("ctrl+z")
    wait_for(lambda: gui.layers(image) == [layer], "the undo")
    assert np.array_equal(gui.pixels(layer), noisy)


def choose_from_preset_menu(desktop, dialog, key):
    dialog.focus()
    dialog.press("alt+s", key)


def test_a_preset_is_saved_with_its_noise_then_renamed(gui, desktop, photo, noisy, tmp_path):
    expected = gui.result(photo, overrides="grain=0.5")
    dialog, finish = open_denoise(gui, desktop, *gui.open(photo))
    dialog.fill("g", "0.5\t")
    dialog.wait_to_show(expected[:, 100:], "the analysis")
    choose_from_preset_menu(desktop, dialog, "s")
    question = desktop.window("^Save Preset$")
    question.fill("n", "Mine & <yours>")
    question.press("alt+i")
    question.press_until_gone("alt+s", "^Save Preset$")
    choose_from_preset_menu(desktop, dialog, "r")
    question = desktop.window("^Rename Preset$")
    question.fill("n", "Ours 100%")
    question.press("Return")
    desktop.wait_until_gone("^Rename Preset$")
    dialog.focus()
    cancel(dialog, finish)

    assert np.array_equal(gui.result(photo, preset="Ours 100%"), expected)
    Image.fromarray(noisy // 2).save(tmp_path / "dim.png")
    measured_afresh = gui.result(tmp_path / "dim.png", overrides="grain=0.5")
    assert not np.array_equal(gui.result(tmp_path / "dim.png", preset="Ours 100%"), measured_afresh)
    with pytest.raises(ScriptError, match="Ours 100%"):
        gui.result(photo, preset="Mine & <yours>")


def test_stop_keeps_what_was_learned(gui, desktop, photo, tmp_path):
    opened = gui.open(photo)
    finish = gui.send(gui.learn_script(*opened, mode="INTERACTIVE"))
    dialog = desktop.window(LEARN)
    for mnemonic, text in ("z", "10"), ("f", "7"), ("e", "5000"), ("n", "stopped"):
        dialog.fill(mnemonic, text)
    dialog.press("alt+l")
    wait_for(lambda: (np.asarray(dialog.picture()) == CURVE).all(axis=2).any(), "the plots")
    dialog.press("alt+p")
    dialog.press_until_gone("alt+s", LEARN)
    finish()
    path = tmp_path / "stopped.npy"
    gui(gui.learn_script(*opened, overrides="model=stopped learn-iterations=0", path=path))
    assert np.load(path).squeeze().shape == (10, 10, 7)


def test_the_files_dialog_denoises_a_folder(gui, desktop, photo, tmp_path):
    shutil.copy(photo, tmp_path)
    result = tmp_path / "clean" / photo.with_suffix(".tif").name
    finish = gui.send(gui.files_script("", "", "balanced", mode="INTERACTIVE"))
    dialog = desktop.window(FILES)
    for mnemonic, text in ("h", tmp_path), ("n", "*.png"), ("r", result.parent), ("f", "tif"):
        dialog.fill(mnemonic, text)
    dialog.press("alt+p", "Home", "alt+d")
    wait_for(result.exists, "the result")
    dialog.press_until_gone("alt+c", FILES)
    finish()
    assert np.array_equal(Image.open(result), gui.result(photo))


def test_the_dialog_speaks_german(gimp, desktop, photo, tmp_path, build_dir):
    with (build_dir / "po/de.mo").open("rb") as file:
        catalogue = gettext.GNUTranslations(file)

    def mnemonic(label):
        return catalogue.gettext(label).split("_")[1][0].lower()

    language = {"LC_ALL": "de_DE.UTF-8", "LANGUAGE": "de"}
    with contextlib.closing(Session(gimp, tmp_path, {**desktop.env, **language})) as german:
        expected = german.result(photo, overrides="luminance=0.5")
        image, layer = german.open(photo)
        finish = german.send(german.learn_script(image, layer, mode="INTERACTIVE"))
        desktop.window("^Sparse-Modell lernen$").press("Escape")
        assert finish() == "(#f)"

        # A decimal comma on the screen, and a point in the values kept for Repeat Last.
        dialog, finish = open_denoise(german, desktop, image, layer, mnemonic("_Preset"))
        dialog.fill(mnemonic("_Luminance strength"), "0,5")
        dialog.press("alt+o")
        finish()
        assert np.array_equal(german.pixels(layer), expected)
        assert np.array_equal(german.result(photo, mode="WITH-LAST-VALS"), expected)
