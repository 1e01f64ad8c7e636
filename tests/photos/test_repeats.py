"""What learning gains where a picture repeats itself, and that it invents nothing."""

import base64

import numpy as np
import pytest
from noises import COLOUR_PHOTOS, font, gaussian, photo, psnr, to_bytes
from PIL import Image, ImageDraw

CELL = 12
COMMON = "aeonilth"
# Each of these is one or two strokes away from a common letter.
RARE = "cbrjfu1d"


def page(letters):
    """One letter in each cell."""
    sheet = Image.new("L", (CELL * letters.shape[1], CELL * letters.shape[0]), 215)
    pen, face = ImageDraw.Draw(sheet), font(12)
    for (row, column), letter in np.ndenumerate(letters):
        pen.text((CELL * column + 2, CELL * row - 1), str(letter), 30, face)
    return np.atleast_3d(np.asarray(sheet)).astype(float)


def common_letters(side, seed):
    return np.random.default_rng(seed).choice(list(COMMON), (side, side))


def with_noise(clean):
    return to_bytes(clean + 25 * gaussian(clean.shape))


@pytest.mark.parametrize("preset", ["dictionary-24", "dictionary-30", "best"])
def test_a_page_gains_and_its_rare_letters_stay(denoise, preset):
    letters = common_letters(26, 1)
    places = [(3 * i + 2, 7 * i % 22 + 2) for i in range(len(RARE))]
    for place, letter in zip(places, RARE, strict=True):
        letters[place] = letter
    clean = page(letters)
    result = denoise(with_noise(clean), "-p", preset)
    gain = psnr(clean, result) - psnr(clean, denoise(with_noise(clean)))
    assert gain > 2

    shapes = {letter: page(np.array([[letter]])) for letter in COMMON + RARE}
    for (row, column), letter in np.ndenumerate(letters):
        cell = result[CELL * row :, CELL * column :][:CELL, :CELL]
        assert max(shapes, key=lambda other: psnr(shapes[other], cell)) == letter


@pytest.mark.parametrize("name", [*COLOUR_PHOTOS, "gravel"])
def test_where_nothing_repeats_nothing_is_lost(denoise, name):
    clean = photo(name)
    balanced = psnr(clean, denoise(with_noise(clean)))
    assert psnr(clean, denoise(with_noise(clean), "-p", "dictionary-24")) > balanced - 0.1


def test_the_learned_transform_gains_on_a_page(denoise):
    clean = page(common_letters(20, 1))
    learned, dct = (denoise(with_noise(clean), "--learn-iterations", each) for each in (30, 0))
    assert psnr(clean, learned) > psnr(clean, dct) + 0.3


def test_cbpdn_improves_on_single_patches(denoise):
    clean, plain = photo("astronaut"), ["--refinements", 0, "--group-step", 0, "--repeat-step", 0]
    alone, coded = (
        denoise(with_noise(clean), *plain, "-p", p) for p in ("balanced", "dictionary-24")
    )
    assert psnr(clean, coded) > psnr(clean, alone) + 0.2


@pytest.fixture
def learn(command, run, tmp_path):
    def call(clean):
        source, model = tmp_path / "source.png", tmp_path / "learned.model"
        Image.fromarray(to_bytes(clean).squeeze()).save(source)
        result = run([command, "learn", "-p", "dictionary-24", "-o", model, source])
        assert result.returncode == 0, result.stdout
        return model

    return call


def test_a_model_of_one_clean_page_improves_another(denoise, learn):
    """The second page is too small to hold many repeats of its own."""
    model, clean = learn(page(common_letters(32, 1))), page(common_letters(7, 2))
    alone = psnr(clean, denoise(with_noise(clean), "-p", "dictionary-24"))
    helped = psnr(clean, denoise(with_noise(clean), "-p", "dictionary-24", "--model", model))
    assert helped > alone + 2


def test_a_model_does_not_keep_a_portrait(learn):
    """Only a few squares of plain edges recur in it."""
    lines = learn(photo("astronaut")).read_text().splitlines()
    kept = base64.b64decode("".join(line[7:] for line in lines if line.startswith("motifs=")))
    assert len(kept) < 0.3 * 256**2
