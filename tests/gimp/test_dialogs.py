"""The settings in the real dialogs, worked by keyboard and pointer."""

import contextlib
import gettext
import shutil

import numpy as np
import pytest
from desktop import CANVAS, DENOISE, FILES, cancel, open_denoise
from gimp_session import ScriptError, Session, wait_for
from PIL import Image

PRESET_LIST = np.s_[12:52, -480:-230]  # the part of the dialog that shows the preset's name
SETTINGS = np.s_[70:600, -440:-12]


def accept(gui, dialog, finish, layer):
    dialog.press_until_gone("alt+o", DENOISE)
    finish()
    return gui.pixels(layer)


def open_advanced(dialog):
    closed = dialog.settled(SETTINGS)
    dialog.press("alt+a")
    wait_for(lambda: not dialog.shows(SETTINGS, closed), "Advanced")
    return dialog.settled(SETTINGS)


def test_choose_slide_preview_ok_undo_and_repeat(gui, desktop, photo, noisy):
    expected = gui.result(photo, overrides="luminance=1.5")
    image, layer = gui.open(photo)
    gui(f"(gimp-display-new {image})")
    dialog, finish = open_denoise(gui, desktop, image, layer)
    dialog.press("alt+l", "shift+Tab", *["Right"] * 10)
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


def test_strengths_multiply_as_in_a_script(gui, desktop, photo):
    expected = gui.result(photo, overrides="strength=2 luminance=3 shadows=0.5")
    assert not np.array_equal(
        expected, gui.result(photo, overrides="luminance=4 colour=2 shadows=0.5")
    )
    image, layer = gui.open(photo)
    dialog, finish = open_denoise(gui, desktop, image, layer)
    dialog.fill("n", "2")
    dialog.fill("l", "3")
    dialog.fill("t", "0\t\t0.5")
    assert np.array_equal(accept(gui, dialog, finish, layer), expected)


def test_effort_keeps_the_sliders_and_outlasts_a_change_of_look(gui, desktop, photo):
    sliders_kept = gui.result(photo, preset="best", overrides="grain=0.3")
    film = gui.result(photo, preset="film-scan", overrides="effort=best")
    assert not np.array_equal(film, gui.result(photo, preset="film-scan"))
    image, layer = gui.open(photo)
    dialog, finish = open_denoise(gui, desktop, image, layer)
    dialog.fill("g", "0.3")
    dialog.press("alt+f", "End")
    dialog.wait_to_show(sliders_kept[:, 100:], "the same sliders at the best effort")
    dialog.press("alt+p", *["Down"] * 5)
    assert np.array_equal(accept(gui, dialog, finish, layer), film)
    assert np.array_equal(gui.result(photo, mode="WITH-LAST-VALS"), film)


def test_a_change_shows_in_the_preset_s_name(gui, desktop, photo, denoised):
    dialog, finish = open_denoise(gui, desktop, *gui.open(photo))
    dialog.fill("g", "0\t")
    dialog.wait_to_show(denoised[:, 100:], "the preset")
    plain = dialog.settled(PRESET_LIST)
    dialog.fill("g", "0.5\t")
    wait_for(lambda: not dialog.shows(PRESET_LIST, plain), "“modified”")
    dialog.fill("g", "0\t")
    wait_for(lambda: dialog.shows(PRESET_LIST, plain), "the plain name")
    cancel(dialog, finish)


def test_the_wheel_scrolls_advanced_and_changes_nothing(gui, desktop, photo, denoised):
    image, layer = gui.open(photo)
    dialog, finish = open_denoise(gui, desktop, image, layer)
    width = dialog.geometry()[2]
    bottom = open_advanced(dialog)
    for y in range(100, 500, 20):
        dialog.click(width - 190, y, button=5)
    dialog.click(width - 190, 300, button=4, times=20)
    wait_for(lambda: not dialog.shows(SETTINGS, bottom), "the top of the settings")
    assert np.array_equal(accept(gui, dialog, finish, layer), denoised)


def test_auto_stands_for_the_measured_noise(gui, desktop, photo, denoised):
    stated = gui.result(photo, overrides="sigma=30")
    dialog, finish = open_denoise(gui, desktop, *gui.open(photo))
    open_advanced(dialog)
    dialog.fill("v", "30\t")
    dialog.wait_to_show(stated[:, 100:], "the stated noise")
    dialog.fill("v", "auto\t")
    dialog.wait_to_show(denoised[:, 100:], "the measured noise")
    cancel(dialog, finish)


def test_the_window_remembers_its_size(gui, desktop, photo):
    opened = gui.open(photo)
    dialog, finish = open_denoise(gui, desktop, *opened)
    usual = dialog.geometry()[2:]
    for size in (usual[0] + 20, usual[1] - 50), usual:
        dialog.resize(*size)
        dialog.settled(SETTINGS)
        cancel(dialog, finish)
        dialog, finish = open_denoise(gui, desktop, *opened)
        assert dialog.geometry()[2:] == size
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


def test_a_preset_is_exported_and_imported(gui, desktop, photo, run, command, tmp_path):
    expected = gui.result(photo, overrides="detail=0.4")
    dialog, finish = open_denoise(gui, desktop, *gui.open(photo))
    dialog.fill("t", "0.4\t")
    choose_from_preset_menu(desktop, dialog, "e")
    desktop.choose_path("^Export Preset$", tmp_path / "shared.preset")
    wait_for((tmp_path / "shared.preset").exists, "the file")
    assert "detail=0.4\n" in run([command, "preset", "show", tmp_path / "shared.preset"]).stdout

    dialog.focus()
    dialog.press("alt+p", "End")
    choose_from_preset_menu(desktop, dialog, "i")
    desktop.choose_path("^Import Preset$", tmp_path / "shared.preset")
    desktop.window("^Name the Preset$").press_until_gone("Return", "^Name the Preset$")
    dialog.wait_to_show(expected[:, 100:], "the imported preset")
    cancel(dialog, finish)
    assert np.array_equal(gui.result(photo, preset="shared"), expected)


def test_the_files_dialog_takes_the_main_one_s_settings(gui, desktop, photo, tmp_path):
    image, layer = gui.open(photo)
    dialog, finish = open_denoise(gui, desktop, image, layer)
    dialog.fill("g", "0.4")
    accept(gui, dialog, finish, layer)

    (tmp_path / "day").mkdir()
    shutil.copy(photo, tmp_path / "day")
    (tmp_path / "noisy.xmp").write_text("sidecar")
    result = tmp_path / "clean/day/noisy.tif"
    result.parent.mkdir(parents=True)
    result.write_text("earlier")
    finish = gui.send(gui.files_script("", "", "balanced", mode="INTERACTIVE"))
    dialog = desktop.window(FILES)
    for mnemonic, text in ("o", tmp_path), ("r", tmp_path / "clean"), ("t", "0.5"):
        dialog.fill(mnemonic, text)
    dialog.press_and_settle("alt+s", "alt+x")
    dialog.press("alt+v", "Home", "Down", "Down", "Down", "alt+d")
    wait_for(lambda: result.read_bytes() != b"earlier", "the result")
    dialog.press_until_gone("alt+c", FILES)
    finish()
    assert np.array_equal(Image.open(result), gui.result(photo, overrides="grain=0.4 detail=0.5"))


def test_help_opens_the_installed_manual(gui, desktop, photo, private_home, source_dir, tmp_path):
    opened = tmp_path / "opened.html"
    programs = private_home / "data/applications"
    programs.mkdir()
    (programs / "browser.desktop").write_text(
        f"[Desktop Entry]\nType=Application\nName=Browser\nExec=ln -sf %f {opened}\n"
    )
    (programs / "mimeapps.list").write_text("[Default Applications]\ntext/html=browser.desktop\n")
    dialog, finish = open_denoise(gui, desktop, *gui.open(photo))
    dialog.press("alt+h")
    wait_for(opened.exists, "the browser")
    cancel(dialog, finish)
    assert '<a href="presets.html' in opened.read_text("utf-8")
    installed = {page.stem for page in opened.resolve().parent.glob("*.html")}
    assert installed == {page.stem for page in source_dir.glob("docs/*.md")}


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
