"""What only the command can be asked for. tests/files has the kinds of file."""

import struct
from pathlib import Path

import numpy as np
import pytest
from pictures import (
    SRGB,
    clean,
    expect_denoised,
    linear_profile,
    load,
    noise_left,
    noisy,
    read_any,
    read_tiff,
    save,
    write_fits,
    write_png,
    write_tiff,
)
from PIL import Image


def test_floats_keep_their_range_and_their_holes(denoise):
    pixels = 4 * noisy(3, np.float32) - 1
    pixels[5, 5] = np.nan
    write_tiff("in.tif", pixels)
    denoise("--sigma", 60, "--encoding", "perceptual", "in.tif", "out.tif")
    result = read_tiff("out.tif")
    assert np.array_equal(np.isnan(result), np.isnan(pixels))
    assert np.nanstd(result - (4 * clean() - 1)) < 4 * 6 / 255
    assert np.nanmin(result) < -0.1 and np.nanmax(result) > 2


def test_linear_files_are_known(sd):
    def result(name, *options):
        sd("-f", "-p", "fast", "--sigma", 15, *options, name, "out.tif")
        return read_tiff("out.tif")

    write_tiff("float.tif", noisy(3, np.float32))
    write_tiff("float-srgb.tif", noisy(3, np.float32), SRGB)
    save("profile.png", icc_profile=linear_profile())
    write_png("gamma.png", noisy(), chunks=[(b"gAMA", struct.pack(">I", 100000))])
    write_png("plain.png", noisy(3, np.uint16))
    write_png("points.png", noisy(), chunks=[(b"cICP", bytes([1, 8, 0, 1]))])
    write_fits("counts.fits", noisy(1, np.uint16))
    for name, linear in [
        ("points.png", True),
        ("counts.fits", True),
        ("float.tif", True),
        ("float-srgb.tif", False),
        ("profile.png", True),
        ("gamma.png", True),
        ("plain.png", False),
    ]:
        assert np.array_equal(result(name), result(name, "--encoding", "Linear")) == linear, name


def test_pnm_header_may_end_in_crlf(denoise):
    pixels = noisy(3)
    height, width = pixels.shape[:2]
    for name, end in (("lf", "\n"), ("crlf", "\r\n")):
        header = f"P6{end}{width} {height}{end}255{end}"
        Path(f"{name}.ppm").write_bytes(header.encode() + pixels.tobytes())
        denoise(f"{name}.ppm", f"{name}-out.ppm")
    assert Path("crlf-out.ppm").read_bytes() == Path("lf-out.ppm").read_bytes()


def test_jpeg_quality_on_request(denoise):
    save("in.jpg", noisy(1), quality=95)
    save("expected.jpg", noisy(1), quality=60)
    denoise("--quality", 60, "in.jpg", "out.jpg")
    with Image.open("expected.jpg") as expected, Image.open("out.jpg") as result:
        assert result.quantization == expected.quantization
    expect_denoised(load("out.jpg"), noisy(1))


def test_every_table_follows_the_quality(denoise):
    save("in.jpg", qtables=[[30] * 64, [40] * 64, [50] * 64])
    save("expected.jpg", quality=98)
    denoise("--quality", 98, "in.jpg", "out.jpg")
    with Image.open("expected.jpg") as expected, Image.open("out.jpg") as result:
        assert result.quantization == expected.quantization
        assert result.layer == expected.layer


@pytest.mark.parametrize("suffix", ["webp", "jxl", "avif", "heic"])
def test_quality_of_other_formats(denoise, suffix):
    save("in.png")
    denoise("in.png", f"usual.{suffix}")
    denoise("--quality", 60, "in.png", f"small.{suffix}")
    assert Path(f"small.{suffix}").stat().st_size < Path(f"usual.{suffix}").stat().st_size
    assert noise_left(read_any(f"small.{suffix}")) < 8


def test_other_extensions(sd):
    save("in.png")
    starts = {
        b"JFIF": "jpeg jpe jfif",
        b"II*": "tiff",
        b"heic": "heif hif",
        b"P6": "pnm",
        b"SIMPLE": "fit fts",
    }
    for start, suffixes in starts.items():
        for suffix in suffixes.split():
            sd("--strength", 0, "in.png", f"out.{suffix}")
            assert start in Path(f"out.{suffix}").read_bytes()[:32]
    assert "cannot write OpenEXR" in sd("in.png", "out.exr", status=1).stderr


def test_naming_a_format(denoise):
    save("a.png")
    save("a.jpg")
    assert "must end in" in denoise("a.png", "out.bmp", status=1).stderr
    assert "must end in" in denoise("-d", "out", "--format", "../png", "a.png", status=2).stderr
    assert "--output-dir" in denoise("--format", "tif", "a.png", "out.png", status=2).stderr
    assert sorted(path.name for path in Path().iterdir()) == ["a.jpg", "a.png"]
    both = denoise("-d", "out", "--format", "TIF", "a.png", "a.jpg", status=1)
    assert "a.jpg: An earlier input has the same name" in both.stderr
    expect_denoised(read_tiff("out/a.TIF"), noisy())
