"""Pictures whose detail looks like noise, with no settings."""

import numpy as np
import pytest
from noises import COLOUR_PHOTOS, blur, font, gaussian, grey, jpeg, photo, psnr, to_bytes
from PIL import Image, ImageDraw

SIDE = 256


def drawn(draw):
    """Black on white, drawn large and reduced, so that edges are smooth."""
    page = Image.new("L", (3 * SIDE, 3 * SIDE), 255)
    draw(ImageDraw.Draw(page))
    return np.atleast_3d(np.asarray(page.reduce(3))).astype(float)


def text():
    page = Image.new("L", (SIDE, SIDE), 255)
    line = "Item 3.14, size 0.5; it is 12:45. Jinx, quiz, pi. " * 3
    for row in range(SIDE // 14):
        ImageDraw.Draw(page).text((2, 14 * row), line[2 * row :], 0, font(11))
    return np.atleast_3d(np.asarray(page)).astype(float)


def line_art():
    ends = np.random.default_rng(1).integers(0, 3 * SIDE, (90, 4)).tolist()
    return drawn(lambda pen: [pen.line(each, 0, 4) for each in ends])


def halftone():
    rows, columns = np.indices((SIDE, SIDE, 1))[:2]
    screen = np.cos(0.9 * columns + 0.5 * rows) + np.cos(0.9 * rows - 0.5 * columns)
    return blur(np.where(grey(photo("astronaut")) > 128 + 60 * screen, 235.0, 25.0), 0.7)


def points(colour):
    """Forty points of light, as a sharp lens shows them."""
    random = np.random.default_rng(2)
    light = np.zeros((SIDE, SIDE, 1))
    light[tuple(random.integers(4, SIDE - 4, (2, 40)))] = random.uniform(100, 450, (40, 1))
    return blur(light, 0.6) * colour


PICTURES = {
    "text": text,
    "soft text": lambda: blur(text(), 0.7),
    "light text": lambda: 230 - 0.8 * text(),
    "line art": line_art,
    "gravel": lambda: photo("gravel"),
    "grass": lambda: photo("grass"),
    "halftone": halftone,
    "stars": lambda: 20 + points([1, 1, 0.9]),
    "red lights": lambda: 0.25 * photo("coffee") + points([1, 0.1, 0.1]),
    "snow": lambda: 0.6 * photo("chelsea") + points([1, 1, 1]),
}


@pytest.mark.parametrize("preset", ["fast", "balanced", "dictionary-24"])
@pytest.mark.parametrize("name", PICTURES)
def test_no_harm(denoise, name, preset):
    clean = PICTURES[name]()
    score = psnr(clean, denoise(to_bytes(clean), "-p", preset))
    noisy = clean + 4 * gaussian(clean.shape)
    gain = psnr(clean, denoise(to_bytes(noisy), "-p", preset)) - psnr(clean, noisy)
    assert score > 42
    assert gain > -0.5


def test_fast_keeps_what_its_pilot_drops_in_dense_texture(denoise):
    clean = photo("grass")
    noisy = to_bytes(clean + 12 * gaussian(clean.shape))
    assert psnr(clean, denoise(noisy, "-p", "fast", "--sigma", 12)) > 28.7


def test_detail_comes_back_only_in_texture(denoise):
    clean = 0.3 * photo("grass") + 90
    clean[:, 128:] = 128
    noisy = to_bytes(clean + 12 * gaussian(clean.shape))
    given = denoise(noisy, "-p", "fast", "--detail", 1) - denoise(noisy, "-p", "fast").astype(float)
    assert given[:, :112].std() > 3
    assert given[:, 144:].std() < 0.2


def test_compressed_text_is_not_harmed(denoise):
    clean = blur(text(), 0.6)
    saved = jpeg(clean, 80)
    assert psnr(clean, denoise(to_bytes(saved))) > psnr(clean, saved)


@pytest.mark.parametrize("preset", ["balanced", "night-sky"])
@pytest.mark.parametrize("name", ["stars", "red lights", "snow"])
def test_no_point_of_light_is_lost(denoise, name, preset):
    clean = PICTURES[name]()
    result = denoise(to_bytes(clean + 4 * gaussian(clean.shape)), "-p", preset)
    heights = clean.clip(0, 255) - blur(clean, 3)
    assert np.max(clean.clip(0, 255) - result - heights / 2) < 25


@pytest.mark.parametrize("name", COLOUR_PHOTOS)
def test_a_clean_photo_stays(denoise, name):
    clean = photo(name)
    assert psnr(clean, denoise(to_bytes(clean))) > 42
