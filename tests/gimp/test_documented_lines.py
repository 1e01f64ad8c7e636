"""The lines that docs/batch.md gives to paste, run as they stand."""

import re
from pathlib import Path

import numpy as np
import pytest
from gimp_session import roughness
from PIL import Image

PAGE = (Path(__file__).parents[2] / "docs/batch.md").read_text(encoding="utf-8")
LINES = re.findall(r"^GIMP (\d)([^\n]*):\n\n```sh\n(.*?)```", PAGE, re.M | re.S)


def test_every_shell_block_is_found():
    assert len(LINES) == PAGE.count("```sh") > 0


@pytest.mark.parametrize("line", range(len(LINES)))
def test_a_documented_line_works(gimp, session, run, photo, noisy, tmp_path, monkeypatch, line):
    major, _, script = LINES[line]
    if int(major) != gimp.major:
        pytest.skip(f"for GIMP {major}")
    monkeypatch.chdir(tmp_path)
    Path("shoot").mkdir()
    Image.fromarray(noisy).save("noisy.png")
    Image.fromarray(noisy).save("shoot/frame.jpg", quality=95)
    done = run(["sh", "-c", script], gimp.env)
    assert done.returncode == 0, done.stdout
    if "shoot/" in script:
        assert roughness(Image.open("clean/frame.jpg")) < roughness(Image.open("shoot/frame.jpg"))
    else:
        expected = session.result(photo, preset="balanced", overrides="grain=0.2")
        assert np.array_equal(Image.open("denoised.png"), expected)


def test_the_documented_learning_call_works(session, photo):
    (call,) = re.findall(r"```scheme\n(.*?)```", PAGE, re.S)
    image, layer = session.open(photo)
    session(f"(let ((image {image}) (drawables (drawables {layer}))) {call})")
    result = session.result(photo, overrides="model='My camera'")
    assert roughness(result) < roughness(Image.open(photo))
