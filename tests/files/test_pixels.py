"""Every kind of picture comes back with its depth, its channels and its meaning."""

import io
import struct
from pathlib import Path

import numpy as np
import pytest
import tifffile
from pictures import (
    SRGB,
    SWAPPED,
    clean,
    expect_denoised,
    get_block,
    get_tags,
    load,
    noise_left,
    noisy,
    read_any,
    read_fits,
    read_tiff,
    save,
    tiff_tags,
    tool,
    write_exr,
    write_fits,
    write_png,
    write_pnm,
    write_tiff,
)
from PIL import Image, ImageCms, ImageOps

BITS, COMPRESSION, PHOTOMETRIC, SOFTWARE, EXTRA_SAMPLES, PROFILE = 258, 259, 262, 305, 338, 34675


@pytest.mark.parametrize("channels", [1, 2, 3, 4])
@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
def test_png(front, channels, dtype):
    pixels = noisy(channels, dtype)
    write_png("in.PNG", pixels, interlaced=channels > 2)
    assert np.array_equal(read_tiff(front("in.PNG", "tif", strength=0)), pixels)
    expect_denoised(read_any(front("in.PNG")), pixels)


@pytest.mark.parametrize("suffix", ["png", "tif"])
@pytest.mark.parametrize("mode", ["P", "1"])
def test_palettes_and_few_bits_become_8_bit(front, mode, suffix):
    image = Image.fromarray(noisy()).convert(mode)
    image.save(f"in.{suffix}")
    save("expanded.png", np.asarray(image.convert("RGB" if mode == "P" else "L")))
    assert np.array_equal(load(front(f"in.{suffix}")), load(front("expanded.png")))


@pytest.mark.parametrize("mode", ["P", "L"])
def test_png_transparent_colour_becomes_alpha(front, mode):
    image = Image.fromarray(noisy()).convert(mode)
    key = image.getpixel((5, 5))
    image.save("in.png", transparency=key)
    assert np.array_equal(load(front("in.png"))[..., -1], 255 * (np.asarray(image) != key))


@pytest.mark.parametrize(
    ("channels", "dtype"),
    [(channels, dtype) for channels in (1, 2, 3, 4) for dtype in ("u1", "u2", "f4")]
    + [(4, "u4"), (4, "f2"), (4, "f8"), (1, "i2"), (1, "i4")],
)
def test_tiff(front, channels, dtype):
    pixels = noisy(channels, np.dtype(dtype))
    write_tiff("in.TIF", pixels, SRGB if dtype[0] == "f" else None)
    expect_denoised(read_tiff(front("in.TIF")), pixels)


@pytest.mark.parametrize(
    "options",
    [
        {"tile": (48, 32)},
        {"compression": "zlib", "predictor": True},
        {"byteorder": ">"},
        {"bigtiff": True},
        {"bigtiff": True, "byteorder": ">"},
        {"planarconfig": "separate", "rowsperstrip": 7},
        {"planarconfig": "separate", "tile": (32, 32)},
    ],
    ids="+".join,
)
def test_tiff_layouts(front, options):
    pixels = noisy(3, np.uint16)
    write_tiff("in.tif", pixels, software="scanner", **options)
    result = front("in.tif")
    expect_denoised(read_tiff(result), pixels)
    assert tiff_tags(result)[SOFTWARE] == "scanner"
    assert (tiff_tags(result)[COMPRESSION] != 1) == ("compression" in options)
    assert not front.left_out


def test_tiff_keeps_lzw(front):
    save("in.tif", compression="tiff_lzw")
    result = front("in.tif")
    assert tiff_tags(result)[COMPRESSION] == 5
    expect_denoised(load(result), noisy())


def test_every_half_float_is_read_and_written_exactly(front):
    every = np.arange(1 << 16, dtype=np.uint16).view(np.float16).reshape(256, 256, 1)
    write_tiff(
        "every.tif",
        np.dstack([noisy(1, np.float16, height=256, width=256), every]),
        extrasamples=["unspecified"],
    )
    assert read_tiff(front("every.tif"))[..., 1].tobytes() == every.tobytes()
    write_tiff("alone.tif", every)
    floats = read_any(front("alone.tif", "pfm", strength=0))
    assert np.array_equal(floats, every.astype(np.float32), equal_nan=True)


@pytest.mark.parametrize("bits", [10, 12, 14])
def test_tiff_of_odd_depths(front, bits):
    values = noisy(3, np.uint16, width=79) >> (16 - bits)
    digits = (values[..., None] >> np.arange(bits)[::-1] & 1).reshape(64, -1)
    write_tiff("in.tif", values, metadata=None)
    with tifffile.TiffFile("in.tif", mode="r+b") as file:
        file.pages[0].tags[BITS].overwrite((bits,) * 3)
        file.filehandle.seek(file.pages[0].dataoffsets[0])
        file.filehandle.write(np.packbits(digits, axis=1).tobytes())
    scale = 65535 / (2**bits - 1)
    assert np.array_equal(read_any(front("in.tif", "png", strength=0)), np.rint(values * scale))

    result = front("in.tif")
    tags = tiff_tags(result)
    assert tags[BITS] == (bits,) * 3
    stored = np.frombuffer(result.read_bytes(), np.uint8, tags[279][0], tags[273][0])
    digits = np.unpackbits(stored.reshape(64, -1), axis=1)[:, : 79 * 3 * bits]
    found = digits.reshape(64, 79, 3, bits) @ (1 << np.arange(bits)[::-1])
    expect_denoised(np.rint(found * scale).astype(np.uint16), values)


@pytest.mark.parametrize("planarconfig", ["contig", "separate"])
def test_ycbcr_tiff(front, planarconfig):
    stored = np.asarray(Image.fromarray(noisy()).convert("YCbCr"))
    write_tiff("in.tif", stored, photometric="ycbcr", subsampling=(1, 1), planarconfig=planarconfig)
    expect_denoised(read_tiff(front("in.tif")), noisy())


def test_jpeg_in_tiff(front):
    save("plain.tif")
    tool("tiffcp", "-c", "jpeg:98", "-r", "16", "plain.tif", "in.tif")
    assert np.abs(load(front("in.tif", "png", strength=0)) - load("in.tif").astype(int)).max() <= 1


@pytest.mark.parametrize(("channels", "dtype"), [(2, "f4"), (4, "f4"), (4, "u2")])
def test_associated_alpha(front, channels, dtype):
    straight = noisy(channels, np.dtype(dtype))
    share = np.linspace(0.1, 1, 80)[:, None]
    stored = straight.copy()
    stored[..., :-1] = straight[..., :-1] * share
    write_tiff("in.tif", stored, SRGB, extrasamples=["assocalpha"])
    result = read_tiff(path := front("in.tif"))
    assert tiff_tags(path)[EXTRA_SAMPLES] == (1,)
    result[..., :-1] = result[..., :-1] / share
    expect_denoised(result, straight)
    if dtype == "u2":
        expect_denoised(read_any(front("in.tif", "png")), straight)


@pytest.mark.parametrize("extras", [(0,), (0, 2, 0)])
def test_spare_channels_are_carried_and_are_no_alpha(front, extras):
    bands = np.random.default_rng(2).integers(0, 256, (64, 80, len(extras)), np.uint8)
    bands[:, :40, 0] = 0
    bands[..., 1:2] |= 128
    write_tiff("in.tif", np.dstack([noisy(), bands]), extrasamples=extras)
    result = front("in.tif")
    assert tiff_tags(result)[EXTRA_SAMPLES] == extras
    expect_denoised(read_tiff(result)[..., :3], noisy())
    assert np.array_equal(read_tiff(result)[..., 3:], bands)
    expect_denoised(load(front("in.tif", "png")), np.dstack([noisy(), bands[..., 1:2]]))
    assert front.left_out == {"a spare channel"}


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16, np.float32])
def test_white_is_zero(front, dtype):
    pixels = noisy(1, dtype)
    top = dtype(1) if dtype == np.float32 else np.iinfo(dtype).max
    write_tiff("in.tif", top - pixels, SRGB, photometric="miniswhite")
    result = front("in.tif")
    assert tiff_tags(result)[PHOTOMETRIC] == 0
    expect_denoised(top - read_tiff(result), pixels)
    if dtype != np.float32:
        expect_denoised(read_any(front("in.tif", "png")), pixels)


def test_pixels_marked_as_missing_stay(front):
    pixels = noisy(1, np.uint16)
    pixels[20:23, 30:33] = 40000
    write_tiff("in.tif", pixels, extratags=[(42113, "s", 0, "40000")])
    result = front("in.tif")
    assert (read_tiff(result)[20:23, 30:33] == 40000).all()
    assert tiff_tags(result)[42113] == "40000"


def test_tiff_thumbnail_is_no_page(front):
    write_tiff("in.tif", noisy())
    write_tiff("in.tif", noisy()[::4, ::4], append=True, subfiletype=1)
    expect_denoised(read_tiff(front("in.tif")), noisy())
    assert front.left_out == {"the smaller copies of the picture"}


def test_png_offset_moves_nothing(front):
    write_png("in.png", noisy(), chunks=[(b"oFFs", struct.pack(">iiB", 40, 30, 0))])
    result = front("in.png")
    expect_denoised(load(result), noisy())
    assert get_tags(result, "ImageOffset") == get_tags("in.png", "ImageOffset")


def shown(profile, colour):
    """An 8-bit colour under this profile, as sRGB."""
    patch = Image.new("RGB", (1, 1), colour)
    converted = ImageCms.profileToProfile(patch, io.BytesIO(profile), io.BytesIO(SRGB), 1)
    return np.array(converted.getpixel((0, 0)))


P3 = (31270, 32900, 68000, 32000, 26500, 69000, 15000, 6000)


@pytest.mark.parametrize(
    ("chunk", "colour", "expected"),
    [
        ((b"gAMA", struct.pack(">I", 100000)), (55, 55, 55), (128, 128, 128)),
        ((b"cICP", bytes([1, 8, 0, 1])), (55, 55, 55), (128, 128, 128)),
        ((b"cHRM", struct.pack(">8I", *P3)), (234, 51, 35), (255, 0, 0)),
        ((b"cICP", bytes([12, 13, 0, 1])), (234, 51, 35), (255, 0, 0)),
    ],
    ids=["gamma", "linear", "chromaticities", "p3"],
)
def test_png_colour_chunks_become_a_profile(front, chunk, colour, expected):
    write_png("in.png", noisy(), chunks=[chunk])
    assert np.abs(shown(tiff_tags(front("in.png", "tif"))[PROFILE], colour) - expected).max() <= 4


def test_the_usual_png_gamma_needs_no_profile(front):
    write_png("in.png", noisy(), chunks=[(b"gAMA", struct.pack(">I", 45455))])
    assert PROFILE not in tiff_tags(front("in.png", "tif"))


@pytest.mark.parametrize(
    ("suffix", "channels", "dtype"),
    [
        ("webp", 3, "u1"),
        ("webp", 4, "u1"),
        ("jxl", 1, "u1"),
        ("jxl", 4, "u1"),
        ("jxl", 3, "u2"),
        ("pgm", 1, "u2"),
        ("ppm", 3, "u1"),
        ("ppm", 3, "u2"),
        ("pfm", 1, "f4"),
        ("pfm", 3, "f4"),
    ],
)
def test_lossless_formats(front, gimp, suffix, channels, dtype):
    """Written, and read again, each gives the pixels that TIFF does."""
    write_tiff("in.tif", noisy(channels, np.dtype(dtype)))
    if (front.name, gimp.major, suffix, dtype) == ("folder", 2, "jxl", "u2"):
        assert "cannot keep integers of 16 bits" in front.refusal("in.tif", suffix)
        return
    result = front("in.tif", suffix)
    expected = read_tiff(front("in.tif"))
    assert np.array_equal(read_any(result), expected)
    assert np.array_equal(read_tiff(front(result, "tif", strength=0)), expected)


@pytest.mark.parametrize("front", ["command"], indirect=True)
@pytest.mark.parametrize("channels", [1, 3, 4])
def test_floats_in_jpeg_xl(front, channels):
    pixels = noisy(channels, np.float32)
    write_tiff("in.tif", pixels, SRGB if channels == 3 else None)
    result = front("in.tif", "jxl", strength=0)
    tool("djxl", result, "decoded.npy")
    found = np.load("decoded.npy")[0]
    assert found.shape[2] in (channels, 3)
    assert np.array_equal(found, np.broadcast_to(pixels, found.shape))


@pytest.mark.parametrize("dtype", ["f2", "f8", "u4", "i2"])
def test_compressed_tiff_of_any_type(front, dtype):
    pixels = noisy(3, np.dtype(dtype))
    write_tiff("in.tif", pixels, SRGB, compression="zlib")
    tool("tiffcp", "-c", "none", front("in.tif"), "plain.tif")
    expect_denoised(read_tiff("plain.tif"), pixels)


def test_grey_becomes_rgb_where_it_must(front):
    save("in.png", noisy(2))
    grey = load(front("in.png"))
    assert np.array_equal(load(front("in.png", "webp")), grey[..., [0, 0, 0, 1]])


def test_pnm_is_scaled_by_its_white(front):
    write_pnm("in.ppm", noisy(3, np.uint16) >> 6, top=1023)
    expect_denoised(read_any(front("in.ppm")), noisy(3, np.uint16))


def test_pfm_is_read_in_either_byte_order(front):
    write_pnm("in.pfm", noisy(3, np.float32))
    assert np.array_equal(read_tiff(front("in.pfm", "tif", strength=0)), noisy(3, np.float32))


def test_a_bitmap_needs_another_format(front):
    Image.fromarray(noisy(width=79)).convert("1").save("in.pbm")
    assert np.array_equal(read_any(front("in.pbm", "pgm", strength=0)), 255 * load("in.pbm"))
    assert "PBM cannot keep integers of 8 bits" in front.refusal("in.pbm")


def test_pnm_text_becomes_binary(front):
    Path("in.pgm").write_text(f"P2\n# mine\n80 64\n255\n{' '.join(map(str, noisy(1).flat))}\n")
    expect_denoised(read_any(front("in.pgm")), noisy(1))
    assert front.left_out == {"a comment"}


@pytest.mark.parametrize("suffix", ["avif", "heic"])
@pytest.mark.parametrize(("channels", "bits"), [(3, 8), (4, 8), (3, 10), (4, 12)])
def test_heif(front, suffix, channels, bits):
    pixels = noisy(channels, np.uint8 if bits == 8 else np.uint16)
    write_png("in.png", pixels)
    tool(
        "heif-enc",
        *["-A"] * (suffix == "avif"),
        "-q95",
        f"-b{max(bits, 10)}",
        "-pchroma=" + ("422" if bits == 10 else "444"),
        "in.png",
        "-o",
        f"in.{suffix}",
    )
    path = front(f"in.{suffix}")
    result = read_any(path)
    assert (result.shape, result.dtype) == (pixels.shape, pixels.dtype)
    assert noise_left(result) < 6
    widened = suffix == "avif" and tool("pkgconf", "--modversion", "libheif") < b"1.20"
    depth = 12 if widened and bits == 10 else bits
    assert set(get_block(path, "ImagePixelDepth").split()) == {b"%d" % depth}
    assert channels == 3 or np.abs(result[..., 3] - pixels[..., 3].astype(int)).max() <= 3 << 8 * (
        bits > 8
    )


def test_hdr_code_points_go_between_avif_and_png(front):
    write_png("in.png", noisy(3, np.uint16))
    tool("heif-enc", "-A", "-q95", "-b12", "in.png", "-o", "in.avif")
    data = Path("in.avif").read_bytes()
    at = data.index(b"colrnclx") + 8
    Path("in.avif").write_bytes(data[:at] + struct.pack(">HH", 9, 16) + data[at + 4 :])
    for suffix in "avif", "png":
        result = front("in.avif", suffix)
        found = get_tags(result, "ColorPrimaries", "TransferCharacteristics")
        assert found == {"ColorPrimaries": 9, "TransferCharacteristics": 16}
        assert noise_left(read_any(result)) < 6
    assert "HDR, PQ" in front.refusal("in.avif", "tif")


@pytest.mark.parametrize("orientation", range(2, 9))
def test_pixels_are_turned_for_a_format_with_no_orientation(front, orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    save("in.png", exif=exif)
    upright = np.asarray(ImageOps.exif_transpose(Image.open("in.png")))
    assert np.array_equal(read_any(front("in.png", "ppm", strength=0)), upright)


@pytest.mark.parametrize(
    ("channels", "dtype"), [(1, "u2"), (1, "i2"), (3, "f4"), (1, "f8"), (1, "i4")]
)
def test_fits(front, channels, dtype):
    pixels = noisy(channels, np.dtype(dtype))
    write_fits("m31[1].fits", pixels, cards=[("OBJECT", "'M31'"), ("DATASUM", "'12'")])
    assert np.array_equal(read_tiff(front("m31[1].fits", "tif", strength=0)), pixels)
    assert front.left_out == {"the FITS header"}
    result, cards = read_fits(front("m31[1].fits"))
    expect_denoised(result, pixels)
    assert cards["OBJECT"] == "M31" and "DATASUM" not in cards


@pytest.mark.parametrize("channels", [3, 4])
def test_openexr_is_read(front, channels):
    pixels = (4 * noisy(channels, np.float32)).astype(np.float16)
    pixels[..., 3:] /= 4
    write_exr("in.exr", pixels)
    result = front("in.exr", "tif", strength=0)
    assert np.array_equal(read_tiff(result), pixels)
    assert tiff_tags(result).get(EXTRA_SAMPLES) == ((1,) if channels == 4 else None)
    assert not front.left_out


def test_openexr_of_full_floats(front):
    write_exr("in.exr", clean().astype(np.float32))
    exact = np.array_equal(read_tiff(front("in.exr", "tif", strength=0)), np.float32(clean()))
    assert front.left_out == (set() if exact else {"the precision beyond 16-bit floats"})


@pytest.mark.parametrize("front", ["folder"], indirect=True)
@pytest.mark.parametrize("suffix", ["bmp", "sgi", "xcf", "psd"])
def test_gimps_own_formats(front, suffix):
    save("in.png", noisy(4))
    expected = load(front("in.png"))
    there = front("in.png", suffix, strength=0)
    assert np.array_equal(load(front(front(there), "png", strength=0)), expected)


def test_bmp_keeps_its_profile(front):
    pixels = noisy()[::-1, :, ::-1].tobytes()
    head = struct.pack(
        "<IiiHHII32x4s48xIII4x",
        124,
        80,
        64,
        1,
        24,
        0,
        len(pixels),
        b"DEBM",
        4,
        124 + len(pixels),
        len(SWAPPED),
    )
    body = head + pixels + SWAPPED
    Path("in.bmp").write_bytes(b"BM" + struct.pack("<I4xI", 14 + len(body), 138) + body)
    if front.name == "command":
        assert front.refusal("in.bmp") == "This is a BMP file, which is not supported"
        return
    result = front("in.bmp")
    assert get_block(result, "ICC_Profile") == SWAPPED
    expect_denoised(load(result), noisy())


@pytest.mark.parametrize("suffix", ["png", "jpg", "tif", "webp"])
def test_strength_0_copies_the_file(front, suffix):
    save(f"in.{suffix}")
    assert front(f"in.{suffix}", strength=0).read_bytes() == Path(f"in.{suffix}").read_bytes()
