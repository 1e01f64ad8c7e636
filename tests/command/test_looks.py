"""The presets for one kind of picture do for it what the default does not."""

import numpy as np
from pictures import load, save
from PIL import Image, ImageDraw


def results(sd, truth, sigma, *presets):
    noise = np.random.default_rng(1).normal(0, sigma, truth.shape)
    save("in.png", (truth + noise).clip(0, 255).round().astype(np.uint8))
    for preset in presets:
        sd("--force", "--preset", preset, "in.png", "out.png")
        yield load("out.png").astype(float)


def share_kept(pattern, result):
    return (pattern * result).sum() / (pattern * pattern).sum()


def test_night_sky_keeps_the_colours_of_stars(sd):
    y, x = np.mgrid[:192, :192]
    sky = np.full((192, 192, 3), 28.0)
    random = np.random.default_rng(0)
    for colour in [(1, 0.75, 0.5), (0.6, 0.75, 1)] * 30:
        across, down = random.integers(6, 186, 2)
        glow = np.exp(-((x - across) ** 2 + (y - down) ** 2) / 2.4)
        sky += random.uniform(40, 160) * glow[..., None] * colour
    usual, night = (
        share_kept(sky[..., 0] - sky[..., 2], result[..., 0] - result[..., 2])
        for result in results(sd, sky, 8, "balanced", "night-sky")
    )
    assert night > usual + 0.03


def test_portrait_keeps_faint_texture(sd):
    pores = np.random.default_rng(0).normal(0, 3, (96, 96, 1)).repeat(2, 0).repeat(2, 1)
    usual, portrait = (
        share_kept(pores, (result - result.mean(axis=(0, 1))).mean(axis=2, keepdims=True))
        for result in results(sd, pores + np.array([190, 150, 130]), 10, "balanced", "portrait")
    )
    assert portrait > usual + 0.1


def test_document_is_cleaner_on_print(sd):
    page = Image.new("RGB", (256, 256), (235, 235, 235))
    random = np.random.default_rng(0)
    for line in range(20):
        words = "".join(random.choice(list("etaoin., "), 50))
        ImageDraw.Draw(page).text((4, 4 + 12 * line), words, fill=(30, 30, 30))
    truth = np.asarray(page, float)
    usual, document = (
        np.mean((result - truth) ** 2) for result in results(sd, truth, 10, "balanced", "document")
    )
    assert document < 0.9 * usual
