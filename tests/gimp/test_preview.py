"""The preview of the real dialog: finding one's way in it, and pointing at the noise."""

import numpy as np
import pytest
from desktop import DENOISE, cancel, open_denoise
from gimp_session import roughness, wait_for
from PIL import Image

INSIDE = np.s_[30:90, 50:140]


def with_selection(gui, photo):
    image, layer = gui.open(photo)
    gui(f"(gimp-image-select-rectangle {image} CHANNEL-OP-REPLACE 50 30 90 60)")
    gui(f"(gimp-image-clean-all {image})")
    return image, layer


@pytest.fixture(scope="module")
def wide(noisy, tmp_path_factory):
    """Plain and noisy, but for the photo near the right end."""
    pixels = np.random.default_rng(1).normal(90, 6, (128, 2880, 3)).round().astype(np.uint8)
    pixels[:, 2300:2492] = noisy
    path = tmp_path_factory.mktemp("wide") / "wide.png"
    Image.fromarray(pixels).save(path)
    return path


def test_views_of_a_selection_and_cancel(gui, desktop, photo, noisy, denoised):
    image, layer = with_selection(gui, photo)
    dialog, finish = open_denoise(gui, desktop, image, layer)
    dialog.press("alt+w")
    x, y = dialog.wait_to_show(denoised[INSIDE], "the result")
    assert dialog.locate(noisy[:29])
    outline = np.asarray(dialog.picture())[y - 1, x : x + 90]
    assert set(outline.flat) == {0, 255}

    dialog.press("alt+z")
    dialog.wait_to_show(denoised[INSIDE].repeat(2, 0).repeat(2, 1), "the result at 200%")
    dialog.press("alt+w", "alt+w", "alt+z")
    removed = np.clip(128 + 3 * (noisy.astype(int) - denoised), 0, 255)[INSIDE]
    dialog.wait_to_show(removed.repeat(4, 0).repeat(4, 1), "the removed noise at 400%")
    cancel(dialog, finish)
    assert gui.number(f"(gimp-image-is-dirty {image})") == 0


def test_holding_shows_the_original(gui, desktop, photo, noisy, denoised):
    dialog, finish = open_denoise(gui, desktop, *gui.open(photo))
    dialog.press("alt+w")
    x, y = dialog.wait_to_show(denoised, "the result")
    with dialog.held(x, y):
        dialog.wait_to_show(noisy, "the original")
    dialog.wait_to_show(denoised, "the result again")
    cancel(dialog, finish)


def test_it_opens_on_the_detail_and_goes_where_it_is_sent(gui, desktop, wide):
    result = gui.result(wide)
    dialog, finish = open_denoise(gui, desktop, *gui.open(wide))
    dialog.press("alt+w")
    dialog.wait_to_show(result[:, 2370:2420], "the only detail in the picture")

    navigator_y = dialog.geometry()[3] - 115
    dialog.click(14, navigator_y)
    x, y = dialog.wait_to_show(result[:, :300], "the left end")
    dialog.press("Right", "Right")
    wait_for(lambda: dialog.locate(result[:, 120:420]) == (x, y), "two steps to the right")
    dialog.drag((600, y), (100, y))
    wait_for(lambda: dialog.locate(result[:, 620:1300]) == (x, y), "the dragged picture")
    cancel(dialog, finish)


def test_fit_shows_the_whole_result(gui, desktop, tmp_path):
    """A ramp, so that both ends of the picture can be told."""
    ramp = np.linspace(60, 190, 1600) + np.random.default_rng(2).normal(0, 14, (400, 1600))
    Image.fromarray(ramp.clip(0, 255).astype(np.uint8)).save(tmp_path / "ramp.png")
    dialog, finish = open_denoise(gui, desktop, *gui.open(tmp_path / "ramp.png"))
    dialog.press("alt+z", "alt+z", "alt+z", "alt+w")

    def rows():
        band = np.asarray(dialog.picture())[230:300, 12:, 0]
        return band[:, : max(20, np.diff(band.mean(axis=0)).argmin())]

    wait_for(lambda: rows()[:, :9].mean() < 70 and rows()[:, -9:].mean() > 180, "both ends")
    wait_for(lambda: roughness(rows()) < 1.5, "the result")
    dialog.press("alt+w")
    wait_for(lambda: roughness(rows()) > 3, "the original")
    cancel(dialog, finish)


def test_a_dragged_box_is_sampled_but_not_repeated(gui, desktop, photo, denoised):
    expected = gui.result(photo, overrides="noise-from=10,20,60,40")
    assert not np.array_equal(expected, denoised)
    image, layer = gui.open(photo)
    dialog, finish = open_denoise(gui, desktop, image, layer)
    dialog.press("alt+w")
    x, y = dialog.wait_to_show(denoised, "the result")
    dialog.point(x, y)
    desktop.xdotool("keydown", "shift")
    dialog.drag((x + 70, y + 60), (x + 10, y + 20))
    desktop.xdotool("keyup", "shift")
    dialog.wait_to_show(expected[:, 80:], "the result for the box")
    dialog.press_until_gone("alt+o", DENOISE)
    finish()
    assert np.array_equal(gui.pixels(layer), expected)
    assert np.array_equal(gui.result(photo, mode="WITH-LAST-VALS"), denoised)


def test_the_selection_as_a_sample_for_the_whole_layer(gui, desktop, photo, denoised):
    expected = gui.result(photo, overrides="noise-from=50,30,90,60")
    assert not np.array_equal(expected[:25], denoised[:25])
    image, layer = with_selection(gui, photo)
    dialog, finish = open_denoise(gui, desktop, image, layer)
    dialog.press_and_settle("alt+w", "alt+y", "alt+e")
    dialog.wait_to_show(expected[:25], "the result outside the selection")
    dialog.press_until_gone("alt+o", DENOISE)
    finish()
    assert gui(f"(cdr (gimp-selection-bounds {image}))") == "(50 30 140 90)"
    assert gui(f"(listed (gimp-image-get-channels {image}))") == "()"
    assert np.array_equal(gui.pixels(layer), expected)


def test_the_noise_map_is_brighter_where_there_is_more_noise(gui, desktop, tmp_path):
    sigma = np.where(np.arange(400) < 200, 4, 20)
    pixels = 128 + sigma * np.random.default_rng(3).normal(size=(200, 400))
    pixels = pixels.clip(0, 255).astype(np.uint8)
    Image.fromarray(pixels).save(tmp_path / "halves.png")
    dialog, finish = open_denoise(gui, desktop, *gui.open(tmp_path / "halves.png"))
    dialog.press("alt+w", "alt+w")
    x, y = dialog.wait_to_show(np.dstack([pixels] * 3), "the original")
    dialog.press("alt+w", "alt+w")

    def is_mapped():
        shown = np.asarray(dialog.picture())[y : y + 200, x : x + 400].astype(int)
        calm, loud = shown[:, :150].mean(axis=(0, 1)), shown[:, 250:].mean(axis=(0, 1))
        return loud.sum() > calm.sum() + 40 and calm[2] > calm[1] + 40

    wait_for(is_mapped, "the map")
    cancel(dialog, finish)
