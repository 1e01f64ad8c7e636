"""plug-in-sparse-denoise-files: what a folder run skips and reports. tests/files has the formats."""

import shutil

import numpy as np
import pytest
from gimp_session import ScriptError
from PIL import Image


@pytest.fixture
def shoot(tmp_path):
    (tmp_path / "shoot [1]").mkdir()
    return tmp_path / "shoot [1]"


@pytest.fixture
def clean(tmp_path):
    return tmp_path / "not yet" / "clean"


def names(folder):
    return sorted(path.name for path in folder.iterdir())


@pytest.mark.parametrize("name", ["100% é.png", "a.tif", "a.bmp", "a.ppm"])
def test_lossless_files_get_the_procedures_pixels(session, noisy, denoised, shoot, clean, name):
    Image.fromarray(noisy).save(shoot / name)
    session(session.files_script(shoot / name, clean))
    assert np.array_equal(Image.open(clean / name), denoised)


@pytest.mark.parametrize("name", ["deep.png", "deep.tif"])
def test_keeps_depth(session, noisy, shoot, clean, name):
    Image.fromarray(noisy[..., 1].astype(np.uint16) * 257).save(shoot / name)
    session(session.files_script(shoot / name, clean))
    assert np.array_equal(Image.open(clean / name), session.result(shoot / name)[..., 0])


def test_goes_on_past_bad_files_reports_each_and_fails(session, photo, noisy, shoot, clean):
    picture = Image.fromarray(noisy)
    (shoot / "a-broken.png").write_bytes(b"no picture")
    picture.save(shoot / "b-film.gif", save_all=True, append_images=[picture.rotate(180)])
    picture.convert("CMYK").save(shoot / "c-cmyk.jpg")
    picture.convert("CMYK").save(shoot / "c-cmyk.tif")
    picture.save(shoot / "d-pages.tif", save_all=True, append_images=[picture])
    (shoot / "e-notes.txt").write_text("notes")
    bad = names(shoot)
    shutil.copy(photo, shoot / "f-good.png")
    images = session("(listed (gimp-get-images))")
    with pytest.raises(ScriptError, match="6 of 7 files failed"):
        session(session.files_script(shoot / "*", clean))
    assert names(clean) == ["f-good.png"]
    assert all(f"{name}: " in session.said() for name in bad)
    assert session("(listed (gimp-get-images))") == images


def test_a_run_resumes(session, photo, denoised, shoot, clean):
    for name in "done.png", "TO-DO.PNG", ".hidden.png", "other.tif":
        shutil.copy(photo, shoot / name)
    clean.mkdir(parents=True)
    (clean / "done.png").write_text("earlier")
    session(session.files_script(shoot / "*.png", clean))
    assert names(clean) == ["TO-DO.PNG", "done.png"]
    assert (clean / "done.png").read_text() == "earlier"
    assert np.array_equal(Image.open(clean / "TO-DO.PNG"), denoised)
    assert f"Skipped: {clean}/done.png" in session.said()


def test_an_input_is_never_overwritten(session, photo, shoot):
    shutil.copy(photo, shoot)
    with pytest.raises(ScriptError, match="1 of 1 file failed"):
        session(session.files_script(shoot / "*", shoot))
    assert (shoot / photo.name).read_bytes() == photo.read_bytes()


@pytest.mark.parametrize(
    ("pattern", "preset", "cause"),
    [("*.jpg", "fast", "No file matches"), ("*.png", "sharp", "(?s)sharp.*balanced")],
)
def test_a_bad_argument_makes_no_folder(session, photo, shoot, clean, pattern, preset, cause):
    shutil.copy(photo, shoot)
    with pytest.raises(ScriptError, match=cause):
        session(session.files_script(shoot / pattern, clean, preset))
    assert not clean.parent.exists()
