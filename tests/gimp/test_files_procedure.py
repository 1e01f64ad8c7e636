"""plug-in-sparse-denoise-files: what a folder run skips and reports."""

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
    picture.save(shoot / "b-film.png", save_all=True, append_images=[picture.rotate(180)])
    picture.convert("CMYK").save(shoot / "c-cmyk.jpg")
    picture.convert("CMYK").save(shoot / "c-cmyk.tif")
    picture.save(shoot / "d-pages.tif", save_all=True, append_images=[picture])
    (shoot / "e-notes.jpg").write_text("notes")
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


def test_a_wildcard_takes_pictures_and_passes_over_the_rest(session, noisy, shoot, clean):
    pictures = ["a.JPEG", "b.png", "c.tiff", "d.bmp"]
    for name in pictures:
        Image.fromarray(noisy).save(shoot / name)
    for name in "a.JPEG.xmp", "a.CR2", "b.nef", "b.pp3", "Thumbs.db", "notes":
        (shoot / name).write_bytes(b"II*\0 no picture")
    session(session.files_script(shoot / "*", clean))
    assert names(clean) == pictures
    with pytest.raises(ScriptError, match="1 of 1 file failed"):
        session(session.files_script(shoot / "*.cr2", clean))


def test_subfolders_are_mirrored_and_results_are_not_taken_again(session, photo, shoot):
    for name in "a.png", "day 2/a.png", "day 2/late/b.png", ".cache/c.png":
        (shoot / name).parent.mkdir(exist_ok=True)
        shutil.copy(photo, shoot / name)
    (shoot / "day 2/loop").symlink_to(shoot)
    clean = shoot / "clean"
    session(session.files_script(shoot / "*", clean, subfolders=True))
    session(
        session.files_script(
            shoot / "*", clean, subfolders=True, replace=True, overrides="grain=0.5"
        )
    )
    results = sorted(str(path.relative_to(clean)) for path in clean.rglob("*.png"))
    assert results == ["a.png", "day 2/a.png", "day 2/late/b.png"]
    expected = session.result(photo, overrides="grain=0.5")
    assert all(np.array_equal(Image.open(clean / name), expected) for name in results)


@pytest.mark.parametrize("suffix", ["jpg", "webp"])
def test_a_lower_quality_gives_a_smaller_file(session, photo, tmp_path, suffix):
    for quality in 30, 90:
        session(
            session.files_script(photo, tmp_path / str(quality), suffix=suffix, quality=quality)
        )
    low, high = ((tmp_path / name / f"noisy.{suffix}").stat().st_size for name in ("30", "90"))
    assert low < 0.7 * high
    with pytest.raises(ScriptError, match="quality"):
        session(session.files_script(photo, tmp_path, suffix=suffix, quality=101))


def test_an_input_is_never_overwritten(session, photo, shoot):
    shutil.copy(photo, shoot)
    with pytest.raises(ScriptError, match="1 of 1 file failed"):
        session(session.files_script(shoot / "*", shoot, replace=True))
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
