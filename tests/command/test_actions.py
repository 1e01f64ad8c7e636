"""Options, learning, measuring, and the care of presets and models."""

import json
import os
import re
from pathlib import Path

import numpy as np
import pytest
from pictures import FIXTURES, load, noise_left, noisy, save

SMALL_DICTIONARY = "-p", "dictionary-24", "--filter-size", 8, "--filter-count", 6


def settings_of(text):
    return dict(re.findall(r"^([\w-]+)=(.*)", text.split("[Settings]")[1], re.MULTILINE))


def test_every_setting_is_an_option_and_is_in_the_manual(sd, source_dir):
    usage = sd("--help").stdout
    manual = (source_dir / "command/sparse-denoise.1").read_text().replace("\\-", "-")
    page = (source_dir / "docs/presets.md").read_text()
    for key in settings_of(sd("preset", "show", "balanced").stdout):
        assert f"--{key}=" in usage and f"--{key} " in manual and f"`{key}`" in page
    assert re.fullmatch(r"sparse-denoise \d+\.\d+\.\d+\n", sd("--version").stdout)


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        ([], 2, "IN OUT"),
        (["--strenght", 1, "a", "b"], 2, "--strenght"),
        (["--threads", -1, "a", "b"], 2, "--threads"),
        (["preset", "remove", "a"], 2, "preset delete"),
        (["learn", "a"], 2, "-o FILE"),
        (["--strength", 5, "a", "b"], 1, "a number from 0 to 4"),
        (["--preset", "quick", "a", "b"], 1, "fast, balanced, best"),
        (["--preset", "gone.preset", "a", "b"], 1, "gone.preset: No such file"),
        (["--preset", "/dev/zero", "a", "b"], 1, "not an ordinary file"),
        (["learn", "--save", "../up", "a"], 1, "cannot be a name"),
    ],
)
def test_mistakes_are_explained(sd, arguments, status, cause):
    assert cause in sd(*arguments, status=status).stderr


def test_a_quiet_run_the_same_at_any_thread_count(sd):
    save("in.png", noisy(height=300, width=300))
    assert sd("--threads", 1, "in.png", "1.png").stderr == ""
    sd("--threads", 3, "in.png", "3.png")
    assert np.array_equal(load("1.png"), load("3.png"))
    assert noise_left(load("1.png")) < 5


def test_an_idle_option_is_pointed_out(sd):
    assert "--lambda has no effect" in sd("preset", "save", "mine", "--lambda", 0.2).stderr


def test_the_life_of_a_preset(sd):
    german = {**os.environ, "LC_ALL": "de_DE.UTF-8"}
    sd("preset", "save", "夜", "For the dark", "-p", "fast", "--grain", "0,25", env=german)
    assert "--force" in sd("preset", "save", "夜", status=1).stderr
    sd("preset", "rename", "夜", "night")
    assert re.search(r"^night +For the dark$", sd("preset", "list").stdout, re.MULTILINE)
    sd("preset", "export", "night", "dusk.preset", env=german)
    sd("preset", "delete", "night")
    assert "night " not in sd("preset", "list").stdout
    sd("preset", "import", "dusk.preset")
    expected = {**settings_of(sd("preset", "show", "fast").stdout), "grain": "0.25"}
    assert settings_of(sd("preset", "show", "dusk").stdout) == expected


def test_measure(sd):
    save("in.png", noisy(1, height=256, width=256))
    stated = float(re.search(r"\d+\.\d", sd("measure", "in.png").stdout)[0])
    assert stated == pytest.approx(15, rel=0.1)
    german = {**os.environ, "LC_ALL": "de_DE.UTF-8"}
    found = json.loads(sd("measure", "--json", "in.png").stdout)
    assert found and json.loads(sd("measure", "--json", "in.png", env=german).stdout) == found


@pytest.mark.parametrize("preset", ["balanced", "dictionary-24"])
def test_a_series_preset_repeats_its_frame(sd, preset):
    save("in.png", noisy(height=128, width=128))
    sd("measure", "-p", preset, "--save", "series", "in.png")
    assert {"[Noise]", "[Model]"} < set(sd("preset", "show", "series").stdout.splitlines())
    sd("-p", "series", "in.png", "kept.png")
    sd("-p", preset, "in.png", "fresh.png")
    assert np.array_equal(load("kept.png"), load("fresh.png"))


@pytest.mark.parametrize(
    ("options", "summary", "side"),
    [
        (SMALL_DICTIONARY, "Dictionary of 6 filters, 8×8; .* ℓ0,∞ norm [1-9]", 3 * 9 + 1),
        (("--patch-size", 5, "--alpha", 2), "Transform of 5×5 .* condition number [12]", 5 * 6 + 1),
    ],
)
def test_the_life_of_a_model(sd, source_dir, options, summary, side):
    save("a.png")
    save("b.tif", load(source_dir / "data/sample.png")[100:228, 200:328, 1])
    learn = "learn", *options, "--learn-iterations", 3, "a.png", "b.tif"
    assert re.match(summary, sd(*learn, "-o", "file", "--save", "mine").stdout)
    sd(*learn, "-o", "file", status=1)
    sd("model", "rename", "mine", "waves")
    assert re.match("waves +" + summary, sd("model", "list").stdout)
    sd("--model", "waves", "a.png", "by-name.png")
    sd("--model", "file", "a.png", "by-file.png")
    assert np.array_equal(load("by-name.png"), load("by-file.png"))
    assert noise_left(load("by-name.png")) < 7
    sd("model", "draw", "waves", "filters.png")
    assert load("filters.png").shape[1] == 4 * side
    sd("model", "delete", "waves")
    assert sd("model", "list").stdout == ""


def test_suggest(sd):
    save("in.png", noisy(1))
    result = sd("suggest", "--filter-size", 8, "in.png")
    assert 6 <= int(result.stdout) <= 72 and result.stderr == ""


@pytest.mark.parametrize("name", ["series-v1.preset", "dictionary-v1.model", "transform-v1.model"])
def test_version_1_files_denoise(sd, source_dir, name):
    sample = source_dir / "data/sample.png"
    save("in.png", load(sample)[:128, :128])
    sd("--preset" if name.endswith("preset") else "--model", FIXTURES / name, "in.png", "out.png")
    before, after = (
        np.diff(load(path).astype(int), axis=0).std() for path in ("in.png", "out.png")
    )
    assert after < 0.7 * before


@pytest.mark.parametrize("shape", [(8, 8, 5), (8, 8, 1, 5), (8, 8, 1, 1, 5), (12, 12, 1)])
@pytest.mark.parametrize(
    ("dtype", "order"), [("<f4", "C"), ("<f8", "F"), (">f4", "F"), (">f8", "C")]
)
def test_numpy_round_trip(sd, shape, dtype, order):
    filters = np.random.default_rng(2).normal(size=shape)
    np.save("theirs.npy", filters.astype(dtype, order=order))
    sd("model", "import", "theirs.npy")
    sd("model", "export", "theirs", "ours.npy")
    expected = filters.reshape(*shape[:2], -1)
    expected /= np.linalg.norm(expected, axis=(0, 1))
    np.testing.assert_allclose(np.load("ours.npy"), expected, atol=1e-6)


@pytest.mark.parametrize(
    ("array", "cause"),
    [
        (np.ones((8, 8, 3, 5)), "(8, 8, 3, 5)"),
        (np.ones((5, 8, 8)), "(5, 8, 8)"),
        (np.ones((64, 64)), "(L, L, K)"),
        (np.ones((8, 8, 300)), "256 filters"),
        (np.ones((8, 8, 5), np.int32), "float32, float64"),
        (np.ones((8, 8, 5), object), "float32, float64"),
        (np.zeros((8, 8, 5)), "all zeros"),
        (np.full((8, 8, 5), np.nan), "not finite"),
    ],
)
def test_numpy_refusals(sd, array, cause):
    np.save("bad.npy", array)
    message = sd("model", "import", "bad.npy", status=1).stderr
    assert "bad.npy" in message and cause in message


def test_a_huge_model_is_refused_unread(sd):
    with Path("huge.model").open("wb") as file:
        file.truncate(1 << 36)
    assert "16 MiB" in sd("model", "import", "huge.model", status=1).stderr


def result_of(sd, *options):
    sd("--force", *options, "in.png", "out.png")
    return load("out.png")


def test_other_spellings_and_effort(sd):
    save("in.png", noisy())
    expected = result_of(sd, "-p", "fast", "--luminance", 0, "--colour", 2)
    for name in "colour-only", "color-only", "Colour noise only":
        assert np.array_equal(result_of(sd, "--color", 2, "--effort", "fast", "-p", name), expected)
    shown = settings_of(sd("preset", "show", "best").stdout)
    sd("preset", "save", "mine", "--refinements", 7, "--effort", "best")
    del shown["effort"]
    assert settings_of(sd("preset", "show", "mine").stdout) == {**shown, "refinements": "7"}


def test_a_preset_of_one_s_own_may_be_called_portrait(sd):
    shipped = sd("preset", "show", "portrait").stdout
    sd("preset", "save", "portrait", "Keeps some grain", "--preset", "best", "--grain", 0.35)
    assert settings_of(sd("preset", "show", "portrait").stdout)["grain"] == "0.35"
    sd("preset", "export", "portrait", "portrait.preset")
    sd("preset", "rename", "portrait", "faces")
    assert sd("preset", "show", "portrait").stdout == shipped
    sd("preset", "import", "portrait.preset")
    assert settings_of(sd("preset", "show", "portrait").stdout)["grain"] == "0.35"


def test_measuring_in_a_box(sd):
    sigma = np.where(np.arange(400) < 200, 4, 16)
    pixels = 128 + sigma * np.random.default_rng(3).normal(size=(200, 400))
    save("in.png", pixels.round().astype(np.uint8)[..., None])

    def measured(box, *options):
        return json.loads(sd("measure", "--json", "--noise-from", box, *options, "in.png").stdout)

    assert measured("210,0,190,200")["luminance"] > 2 * measured("0,0,190,200")["luminance"]
    assert "400 × 200" in sd("measure", "--noise-from", "500,0,50,50", "in.png", status=1).stderr

    # The profile takes the place of the box, which would otherwise be measured in every frame.
    measured("0,0,190,200", "--save", "calm")
    assert settings_of(sd("preset", "show", "calm").stdout)["noise-from"] == ""
