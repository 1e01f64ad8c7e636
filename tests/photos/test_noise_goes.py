"""Real photos under several kinds of noise, with no settings."""

import noises
import numpy as np
import pytest
from noises import COLOUR_PHOTOS, blur, gaussian, photo, psnr, to_bytes

# The mean PSNR in dB with fast and with balanced, about 0.2 under what they reach.
FLOORS = {
    noises.white: (32.2, 33.2),
    noises.high_iso: (31.0, 31.6),
    noises.low_iso: (40.1, 40.55),
    noises.camera_jpeg: (31.2, 32.15),
    noises.web_jpeg: (30.65, 30.9),
    noises.film: (32.95, 34.0),
    noises.photons: (36.6, 37.35),
    noises.red_alone: (35.1, 36.1),
}


@pytest.mark.parametrize("kind", FLOORS, ids=lambda kind: kind.__name__)
def test_psnr_floors(denoise, kind):
    pairs = [kind(photo(name)) for name in COLOUR_PHOTOS]
    for preset, floor in zip(("fast", "balanced"), FLOORS[kind], strict=True):
        scores = [psnr(clean, denoise(to_bytes(noisy), "-p", preset)) for noisy, clean in pairs]
        assert np.mean(scores) > floor, preset


@pytest.mark.parametrize("name", ["astronaut", "chelsea"])
def test_no_step_from_white_to_correlated_noise(denoise, name):
    """Each step of the sweep changes the score by about as much as it changes the noise."""
    clean = photo(name)
    white, coarse = gaussian(clean.shape), gaussian(clean.shape, 1, seed=2)
    turns = np.linspace(0, np.pi / 2, 19)
    mixtures = (np.cos(turn) * white + np.sin(turn) * coarse for turn in turns)
    scores = [psnr(clean, denoise(to_bytes(clean + 12 * noise))) for noise in mixtures]
    assert np.abs(np.diff(scores)).max() < 0.7
    assert np.abs(np.diff(scores[:5])).max() < 0.4


def uneven(name):
    """The share of the noise that each place has."""
    rows, columns = np.indices((256, 256, 1))[:2] / 256
    return {
        "halves": np.where(columns < 0.5, 1, 0.3),
        "corners": 0.4 + 2 * ((rows - 0.5) ** 2 + (columns - 0.5) ** 2),
        "a clean third": np.where(rows < 1 / 3, 0, 1),
    }[name]


@pytest.mark.parametrize("preset", ["fast", "balanced", "dictionary-24"])
@pytest.mark.parametrize("pattern", ["halves", "corners", "a clean third", "a blurred face"])
def test_uneven_noise_goes(denoise, pattern, preset):
    noisy, clean = noises.high_iso(photo("astronaut"))
    if pattern == "a blurred face":
        face = np.s_[50:170, 50:160]
        noisy[face] = clean[face] = blur(noisy, 6)[face]
    else:
        noisy = clean + uneven(pattern) * (noisy - clean)
    gain = psnr(clean, denoise(to_bytes(noisy), "-p", preset)) - psnr(clean, noisy)
    least = {"halves": 3.8, "corners": 4, "a clean third": 4.7, "a blurred face": 5}[pattern]
    assert gain > least - 0.4 * (preset == "fast")


def test_groups_improve_on_single_patches(denoise):
    clean = photo("astronaut")
    noisy = to_bytes(clean + 25 * gaussian(clean.shape))
    grouped, single = (denoise(noisy, "--refinements", 0, "--group-step", each) for each in (6, 0))
    assert psnr(clean, grouped) > psnr(clean, single) + 0.15


@pytest.mark.parametrize("name", COLOUR_PHOTOS)
def test_selective_groups_cost_little_under_faint_noise(denoise, name):
    """The passes change at a stated σ of 4.503, so two runs on either side of it compare them."""
    clean = photo(name)
    noisy = to_bytes(clean + 4.5 * gaussian(clean.shape))
    selective, full = (psnr(clean, denoise(noisy, "--sigma", sigma)) for sigma in (4.5, 4.51))
    single = psnr(clean, denoise(noisy, "--sigma", 4.5, "--group-step", 0))
    assert selective > full - 0.15
    assert selective > single + 0.15


def test_flat_areas_reveal_an_unfamiliar_spectrum(denoise):
    """Part of this noise lies at the highest frequency, where the simulator has no peak."""
    clean = blur(photo("coffee"), 1.5)
    chessboard = (-1) ** np.indices((256, 256, 1)).sum(axis=0)
    noise = 10 * gaussian(clean.shape, 0.8) + 2 * chessboard * gaussian(clean.shape, 1, seed=2)
    assert psnr(clean, denoise(to_bytes(clean + noise), "-p", "fast")) > 35.95


def test_shadows_that_noise_darkened_are_lifted(denoise):
    noisy, clean = noises.high_iso(0.45 * photo("chelsea"))
    assert np.mean(noisy - clean) < -2
    assert abs(np.mean(denoise(to_bytes(noisy), "-p", "fast") - clean)) < 0.8


def test_empty_channels_stay_empty(denoise):
    noisy, _ = noises.red_alone(photo("coffee"))
    assert denoise(to_bytes(noisy))[..., 1:].max() == 0


@pytest.mark.parametrize("options", [(), ("--sigma", 20), ("--strength", 0.5)])
def test_a_lone_channel_fares_as_grey(denoise, options):
    noisy, clean = noises.red_alone(photo("coffee"))
    in_colour = denoise(to_bytes(noisy), *options)[..., :1]
    in_grey = denoise(to_bytes(noisy[..., :1]), *options)
    assert abs(psnr(clean[..., :1], in_colour) - psnr(clean[..., :1], in_grey)) < 0.05


@pytest.mark.parametrize("luminance", [1, 0.6])
def test_no_worms_in_a_dark_flat_area(denoise, luminance):
    """Whatever is left must be an even grain. Ripples and scratches would stand out of it."""
    noisy, clean = noises.camera_jpeg(np.full((256, 256, 3), 35.0))
    left = noises.grey(denoise(to_bytes(noisy), "--luminance", luminance) - clean)
    ripples = (left - blur(left, 3))[8:-8, 8:-8]
    before = noises.grey(noisy - clean).std()
    assert np.abs(ripples).max() < 5 * max(ripples.std(), 0.07 * before)
