"""The real dialog for learning a model."""

import numpy as np
from desktop import DENOISE, LEARN
from gimp_session import wait_for

CURVE = (64, 153, 242)  # the colour of the plots


def open_learn(gui, desktop, opened, **fields):
    finish = gui.send(gui.learn_script(*opened, mode="INTERACTIVE"))
    dialog = desktop.window(LEARN)
    for mnemonic, text in fields.items():
        dialog.fill(mnemonic, text)
    return dialog, finish


def saved_atoms(gui, opened, name, folder):
    path = folder / "saved.npy"
    gui(gui.learn_script(*opened, overrides=f"model='{name}' learn-iterations=0", path=path))
    return np.load(path)


def test_stop_keeps_what_was_learned(gui, desktop, photo, tmp_path):
    opened = gui.open(photo)
    dialog, finish = open_learn(gui, desktop, opened, z="10", f="7", e="5000", n="stopped")
    dialog.press("alt+l")
    wait_for(lambda: (np.asarray(dialog.picture()) == CURVE).all(axis=2).any(), "the plots")
    dialog.press("alt+p")
    dialog.press_until_gone("alt+s", LEARN)
    finish()
    assert saved_atoms(gui, opened, "stopped", tmp_path).shape == (10, 10, 7)


def test_suggest_sets_the_count_that_a_script_gets(gui, desktop, photo, tmp_path):
    opened = gui.open(photo)
    path = tmp_path / "suggested.npy"
    overrides = "filter-size=8 filter-count=71 learn-iterations=1"
    gui(gui.learn_script(*opened, overrides=overrides, path=path, suggest=True))
    assert np.load(path).shape[2] != 71

    dialog, finish = open_learn(gui, desktop, opened, z="8", f="71", e="3", n="suggested")
    form = np.s_[12:330, -200:-150]
    dialog.press("Tab")
    before = dialog.settled(form)
    dialog.press("alt+g")
    wait_for(lambda: not dialog.shows(form, before), "the search to begin")

    def learned():
        dialog.press("alt+l")
        return (np.asarray(dialog.picture()) == CURVE).all(axis=2).any()

    wait_for(learned, "the plots")
    dialog.press_until_gone("alt+s", LEARN)
    finish()
    assert saved_atoms(gui, opened, "suggested", tmp_path).shape == np.load(path).shape


def test_an_array_is_imported_compared_exported_and_used(gui, desktop, photo, noisy, tmp_path):
    filters = np.random.default_rng(4).normal(size=(8, 8, 6))
    np.save(tmp_path / "theirs.npy", filters)
    usual = gui.result(photo, preset="balanced")
    expected = gui.result(photo, preset="balanced", overrides=f"model={tmp_path}/theirs.npy")
    assert not np.array_equal(expected, usual)

    image, layer = gui.open(photo)
    dialog, finish = open_learn(gui, desktop, (image, layer))
    dialog.press("alt+i")
    desktop.choose_path("^Import Model$", tmp_path / "theirs.npy")
    for pixels in noisy, usual, expected:
        dialog.wait_to_show(pixels, "the comparison")
    dialog.focus()
    dialog.press("alt+x")
    desktop.choose_path("^Export Model$", tmp_path / "ours.npy")
    wait_for((tmp_path / "ours.npy").exists, "the array")
    unit = filters / np.linalg.norm(filters, axis=(0, 1))
    assert np.allclose(np.load(tmp_path / "ours.npy"), unit, atol=1e-6)

    dialog.press_until_gone("alt+u", LEARN)
    desktop.window(DENOISE).press_until_gone("alt+o", DENOISE)
    finish()
    assert np.array_equal(gui.pixels(layer), expected)
    assert np.allclose(saved_atoms(gui, (image, layer), "Model 1", tmp_path), unit, atol=1e-6)
