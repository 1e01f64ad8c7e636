"""Every kind of picture comes back whole, or is refused by name."""

import json
import struct
import subprocess
from pathlib import Path

import numpy as np
import pytest
import tifffile
from pictures import (
    clean,
    linear_profile,
    load,
    noise_left,
    noisy,
    read_chunks,
    save,
    write_chunks,
    write_png,
)
from PIL import Image, ImageCms, JpegImagePlugin

SRGB = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
TAGS = {
    "Make": "Acme",
    "ImageDescription": "A street",
    "Artist": "Zoë",
    "Orientation": 6,
    "ISO": 6400,
    "ExposureTime": 0.004,
    "DateTimeOriginal": "2024:05:06 07:08:09",
    "GPSLatitude": 48.5,
    "Title": "Night",
}


def write_tiff(path, pixels, **options):
    channels = pixels.shape[2]
    usual = {
        "photometric": "rgb" if channels > 2 else "minisblack",
        "extrasamples": ["unassalpha"] if channels % 2 == 0 else None,
    }
    tifffile.imwrite(path, np.squeeze(pixels), **{**usual, **options})


def read_tiff(path):
    return np.atleast_3d(tifffile.imread(path))


def expect_denoised(result, original):
    assert (result.shape, result.dtype) == (original.shape, original.dtype)
    assert noise_left(result) < 6
    if original.shape[2] % 2 == 0:
        assert np.array_equal(result[..., -1], original[..., -1])


@pytest.mark.parametrize("channels", [1, 2, 3, 4])
@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
def test_png(sd, denoise, channels, dtype):
    pixels = noisy(channels, dtype)
    write_png("in.PNG", pixels, interlaced=channels > 2)
    sd("--strength", 0, "in.PNG", "same.tif")
    assert np.array_equal(read_tiff("same.tif"), pixels)
    denoise("in.PNG", "out.png")
    sd("--strength", 0, "out.png", "out.tif")
    expect_denoised(read_tiff("out.tif"), pixels)


@pytest.mark.parametrize("mode", ["P", "1"])
def test_png_of_few_bits_becomes_8_bit(sd, denoise, mode):
    image = Image.fromarray(noisy()).convert(mode)
    image.save("in.png")
    expanded = np.atleast_3d(np.asarray(image.convert("RGB" if mode == "P" else "L")))
    sd("--strength", 0, "in.png", "same.tif")
    assert np.array_equal(read_tiff("same.tif"), expanded)
    save("expanded.png", expanded)
    denoise("-d", "out", "in.png", "expanded.png")
    assert np.array_equal(load("out/in.png"), load("out/expanded.png"))


@pytest.mark.parametrize("mode", ["P", "L"])
def test_png_transparent_colour_becomes_alpha(denoise, mode):
    image = Image.fromarray(noisy()).convert(mode)
    key = image.getpixel((5, 5))
    image.save("in.png", transparency=key)
    denoise("in.png", "out.png")
    assert np.array_equal(load("out.png")[..., -1], 255 * (np.asarray(image) != key))


def test_png_keeps_its_chunks(denoise):
    chunks = [
        (b"gAMA", struct.pack(">I", 45455)),
        (b"pHYs", struct.pack(">IIB", 11811, 11811, 1)),
        (b"tEXt", b"Comment\0mine"),
        (b"prVt", b"private"),
    ]
    write_png("in.png", noisy(), chunks=chunks)
    denoise("in.png", "out.png")
    assert [c for c in read_chunks("out.png") if not c[0].startswith(b"I")] == chunks


@pytest.mark.parametrize("channels", [1, 2, 3, 4])
@pytest.mark.parametrize("dtype", [np.uint8, np.uint16, np.float32])
def test_tiff(denoise, channels, dtype):
    pixels = noisy(channels, dtype)
    write_tiff("in.TIF", pixels)
    denoise("--encoding", "perceptual", "in.TIF", "out.tiff")
    expect_denoised(read_tiff("out.tiff"), pixels)


@pytest.mark.parametrize(
    "options",
    [
        {"tile": (32, 32)},
        {"compression": "zlib", "predictor": True},
        {"byteorder": ">"},
        {"bigtiff": True},
        {"planarconfig": "separate"},
    ],
    ids=lambda options: next(iter(options)),
)
def test_tiff_layouts(denoise, options):
    pixels = noisy(3, np.uint16)
    stored = np.moveaxis(pixels, 2, 0) if "planarconfig" in options else pixels
    tifffile.imwrite("in.tif", stored, photometric="rgb", software="scanner", **options)
    denoise("in.tif", "out.tif")
    expect_denoised(read_tiff("out.tif"), pixels)
    with tifffile.TiffFile("out.tif") as file:
        assert file.pages[0].software == "scanner"
        assert (file.pages[0].compression != 1) == ("compression" in options)


def test_tiff_thumbnail_is_no_page(denoise):
    write_tiff("in.tif", noisy())
    write_tiff("in.tif", noisy()[::4, ::4], append=True, subfiletype=1)
    denoise("in.tif", "out.tif")
    expect_denoised(read_tiff("out.tif"), noisy())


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
    write_tiff("float-srgb.tif", noisy(3, np.float32), extratags=[(34675, 7, len(SRGB), SRGB)])
    save("profile.png", icc_profile=linear_profile())
    write_png("gamma.png", noisy(), chunks=[(b"gAMA", struct.pack(">I", 100000))])
    write_png("plain.png", noisy(3, np.uint16))
    for name, linear in [
        ("float.tif", True),
        ("float-srgb.tif", False),
        ("profile.png", True),
        ("gamma.png", True),
        ("plain.png", False),
    ]:
        assert np.array_equal(result(name), result(name, "--encoding", "linear")) == linear, name


@pytest.mark.parametrize(
    ("quality", "subsampling", "progressive"), [(98, 0, False), (90, 1, True), (80, 2, False)]
)
def test_jpeg_keeps_quality_and_subsampling(denoise, quality, subsampling, progressive):
    save("in.JPG", quality=quality, subsampling=subsampling, progressive=progressive)
    denoise("in.JPG", "out.jpeg")
    with Image.open("in.JPG") as before, Image.open("out.jpeg") as after:
        assert after.quantization == before.quantization
        assert JpegImagePlugin.get_sampling(after) == subsampling
        assert after.info == before.info
    expect_denoised(load("out.jpeg"), noisy())


def test_jpeg_quality_on_request(denoise):
    save("in.jpg", noisy(1), quality=95)
    save("expected.jpg", noisy(1), quality=60)
    denoise("--quality", 60, "in.jpg", "out.jpg")
    with Image.open("expected.jpg") as expected, Image.open("out.jpg") as result:
        assert result.quantization == expected.quantization
    expect_denoised(load("out.jpg"), noisy(1))


@pytest.mark.parametrize("source", ["png", "jpg", "tif"])
def test_metadata_goes_to_every_format(denoise, source):
    save(f"in.{source}", icc_profile=SRGB)
    assignments = [f"-{name}={value}" for name, value in TAGS.items()] + ["-XMP:Title=Night"]
    subprocess.run(["exiftool", "-q", "-n", *assignments, f"in.{source}"], check=True)
    results = ["out.png", "out.jpg", "out.tif"]
    for result in results:
        denoise(f"in.{source}", result)
        with Image.open(result) as image:
            assert image.info["icc_profile"] == SRGB
    wanted = [f"-{name}" for name in TAGS]
    found = json.loads(subprocess.check_output(["exiftool", "-json", "-n", *wanted, *results]))
    assert found == [{"SourceFile": result, **TAGS} for result in results]
    expect_denoised(read_tiff("out.tif"), noisy())  # not turned: the tag still says how to show it


@pytest.mark.parametrize("suffix", ["png", "jpg", "tif"])
def test_strength_0_copies_the_file(sd, suffix):
    save(f"in.{suffix}")
    sd("--strength", 0, f"in.{suffix}", f"out.{suffix}")
    assert Path(f"out.{suffix}").read_bytes() == Path(f"in.{suffix}").read_bytes()


def cut(path):
    save(path)
    Path(path).write_bytes(Path(path).read_bytes()[: Path(path).stat().st_size * 2 // 3])


def damage(path):
    save(path)
    data = bytearray(Path(path).read_bytes())
    data[len(data) // 2 : len(data) // 2 + 40] = b"\xff\xd3" * 20
    Path(path).write_bytes(data)


def pages(path):
    Image.fromarray(noisy()).save(path, save_all=True, append_images=[Image.new("RGB", (80, 64))])


def with_second_picture(path, kind):
    """A JPEG whose Multi-Picture index lists a second picture of this kind."""
    entries = struct.pack(">4I4I", 0x030000, 0, 0, 0, kind, 0, 0, 0)
    index = b"MPF\0MM\0*" + struct.pack(">IHHHIII", 8, 1, 0xB002, 7, 32, 26, 0) + entries
    save(path, format="jpeg")
    data = Path(path).read_bytes()
    Path(path).write_bytes(data[:2] + struct.pack(">HH", 0xFFE2, len(index) + 2) + index + data[2:])


def test_jpeg_preview_is_no_page(denoise):
    with_second_picture("in.jpg", 0x010001)
    denoise("in.jpg", "out.jpg")
    assert b"MPF" not in Path("out.jpg").read_bytes()


def vast(path):
    header = struct.pack(">IIBBBBB", 100_000, 100_000, 8, 2, 0, 0, 0)
    write_chunks(path, [(b"IHDR", header), (b"IDAT", b"x\x9c"), (b"IEND", b"")])


def cmyk(path):
    Image.fromarray(noisy()).convert("CMYK").save(path)


@pytest.mark.parametrize(
    ("name", "make", "result", "cause"),
    [
        ("cmyk.jpg", cmyk, "out.jpg", "CMYK"),
        ("cmyk.tif", cmyk, "out.tif", "CMYK"),
        ("lab.tif", lambda path: Image.new("LAB", (9, 9)).save(path), "out.tif", "Lab"),
        ("pages.tif", pages, "out.tif", "several pages"),
        ("3d.mpo", lambda p: with_second_picture(p, 0x020002), "out.jpg", "several pages"),
        ("film.png", pages, "out.png", "Animated"),
        ("raw.dng", lambda p: write_tiff(p, noisy(), subfiletype=1), "out.tif", "raw"),
        ("signed.tif", lambda p: write_tiff(p, noisy(1, np.int16)), "out.tif", "“short”"),
        ("alpha.png", lambda p: save(p, noisy(4)), "out.jpg", "cannot keep alpha"),
        ("deep.png", lambda p: write_png(p, noisy(3, np.uint16)), "out.jpg", "16 bits"),
        ("float.tif", lambda p: write_tiff(p, noisy(3, np.float32)), "out.png", "32 bits"),
        ("wide.png", lambda p: Image.new("L", (70_000, 1)).save(p), "out.jpg", "too large"),
        ("vast.png", vast, "out.png", "2000 megapixels"),
        ("in.png", save, "out.webp", "must end in"),
        ("in.bmp", save, "out.png", "not a PNG, JPEG or TIFF"),
        ("empty.png", lambda path: Path(path).touch(), "out.png", "not a PNG, JPEG or TIFF"),
        ("cut.png", cut, "out.png", "cut short"),
        ("cut.jpg", cut, "out.jpg", "cut short"),
        ("cut.tif", cut, "out.tif", "cut short"),
        ("bad.png", damage, "out.png", "damaged"),
        ("bad.jpg", damage, "out.jpg", "damaged"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals(denoise, name, make, result, cause):
    make(name)
    message = denoise(name, result, status=1).stderr
    assert message.startswith(f"sparse-denoise: {name}: ") and cause in message
    assert [path.name for path in Path().iterdir()] == [name]
