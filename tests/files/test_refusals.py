"""What cannot come back whole is refused by name, and has no result."""

import re
import struct
from pathlib import Path

import numpy as np
import pytest
from pictures import (
    SWAPPED,
    noisy,
    save,
    tool,
    with_pictures,
    write_chunks,
    write_exr,
    write_fits,
    write_png,
    write_tiff,
)
from PIL import Image


def cut(make=save):
    def make_cut(path):
        make(path)
        Path(path).write_bytes(Path(path).read_bytes()[: Path(path).stat().st_size * 2 // 3])

    return make_cut


def damage(path):
    save(path)
    data = bytearray(Path(path).read_bytes())
    data[len(data) // 2 : len(data) // 2 + 40] = b"\xff\xd3" * 20
    Path(path).write_bytes(data)


def pages(path):
    Image.fromarray(noisy()).save(path, save_all=True, append_images=[Image.new("RGB", (80, 64))])


def stereo(path):
    save(path, format="jpeg")
    view = Path(path).read_bytes()
    Path(path).write_bytes(with_pictures(view, [(0x020002, view)]))


def vast(path):
    header = struct.pack(">IIBBBBB", 100_000, 100_000, 8, 2, 0, 0, 0)
    write_chunks(path, [(b"IHDR", header), (b"IDAT", b"x\x9c"), (b"IEND", b"")])


def cmyk(path):
    Image.fromarray(noisy()).convert("CMYK").save(path)


def tiff(channels=3, dtype=np.uint8, **options):
    return lambda path: write_tiff(path, noisy(channels, dtype), **options)


def altered(make, old, new):
    def make_altered(path):
        make(path)
        Path(path).write_bytes(Path(path).read_bytes().replace(old, new, 1))

    return make_altered


def holding(data):
    return lambda path: Path(path).write_bytes(data)


def avif(path, count=1):
    save("source.png")
    tool("heif-enc", "-A", *["source.png"] * count, "-o", path)


def jxl(path, make=save, *options):
    make("source.png")
    tool("cjxl", *options, "source.png", path)


def fits(*arrays, **options):
    return lambda path: write_fits(path, *arrays, **options)


def pq(path):
    write_png(path, noisy(3, np.uint16), chunks=[(b"cICP", bytes([9, 16, 0, 1]))])


GREY = noisy(1, np.uint16)
HALVES = noisy(4, np.float16)
UNCOMPRESSED = struct.pack("<HHIH", 259, 3, 1, 1)
UNKNOWN_COMPRESSION = struct.pack("<HHIH", 259, 3, 1, 34712)

# The input, what makes it, the result's format, and the cause that the message must name.
REFUSALS = [
    ("cmyk.jpg", cmyk, "", "CMYK"),
    ("cmyk.tif", cmyk, "", "CMYK"),
    ("cmyk-big.tif", tiff(4, photometric="separated", extrasamples=None, bigtiff=True), "", "CMYK"),
    ("lab.tif", lambda path: Image.new("LAB", (9, 9)).save(path), "", "Lab"),
    ("pages.tif", pages, "", "several pages"),
    ("stack.tif", tiff(description="ImageJ=1.54\nimages=12\n", metadata=None), "", "several pages"),
    ("3d.mpo", stereo, "", "several pages"),
    ("burst.avif", lambda path: avif(path, 2), "", "several pages"),
    ("two.fits", fits(GREY, GREY), "", "several pages"),
    ("layers.tif", tiff(extratags=[(37724, 7, 8, b"Adobe Ph")]), "", "layers"),
    ("film.png", pages, "", "Animated"),
    ("film.webp", pages, "", "Animated"),
    ("film.jxl", lambda path: jxl(path, pages), "", "Animated"),
    ("raw.dng", tiff(subfiletype=1), "tif", "Camera raw"),
    ("raw.raf", holding(b"FUJIFILMCCD-RAW 0201"), "tif", "Camera raw"),
    ("mosaic.fits", fits(GREY, cards=[("BAYERPAT", "'RGGB'")]), "", "Camera raw"),
    ("bands.tif", tiff(photometric="minisblack", planarconfig="contig"), "", "more channels"),
    ("depth.exr", lambda path: write_exr(path, HALVES, "RGBZ"), "tif", "more channels"),
    ("signed.tif", tiff(1, np.int8), "", "signed integers of 8 bits"),
    ("complex.tif", tiff(1, np.complex64), "", "complex numbers"),
    ("packed.tif", altered(tiff(), UNCOMPRESSED, UNKNOWN_COMPRESSION), "", "compression"),
    ("12-bit.jpg", altered(save, b"\xff\xc0\0\x11\x08", b"\xff\xc1\0\x11\x0c"), "", "12 bits"),
    ("lossless.jpg", altered(save, b"\xff\xc0", b"\xff\xc3"), "", "lossless"),
    ("alpha.png", lambda path: save(path, noisy(4)), "jpg", "cannot keep alpha"),
    ("deep.png", lambda path: write_png(path, noisy(3, np.uint16)), "jpg", "integers of 16 bits"),
    ("float.tif", tiff(3, np.float32), "png", "floats of 32 bits"),
    ("colour.png", save, "pgm", "cannot keep colour"),
    ("profile.png", lambda path: save(path, icc_profile=SWAPPED), "ppm", "colours would change"),
    ("hdr.png", pq, "tif", "HDR, PQ"),
    ("wide.png", lambda path: Image.new("L", (70_000, 1)).save(path), "jpg", "too large"),
    ("vast.png", vast, "", "2000 megapixels"),
    ("letter.pdf", save, "", "This is a PDF file"),
    ("notes.png", holding(b"no picture at all"), "", "not a picture"),
    ("empty.png", holding(b""), "", "empty"),
    *[(f"cut.{end}", cut(), "", "cut short") for end in ("png", "jpg", "tif", "webp", "ppm")],
    ("cut-progressive.jpg", cut(lambda path: save(path, progressive=True)), "", "cut short"),
    ("cut-packed.tif", cut(tiff(compression="zlib")), "", "cut short"),
    ("cut-late-tags.tif", cut(lambda path: save(path, compression="tiff_lzw")), "", "cut short"),
    ("cut-ycbcr.tif", cut(tiff(photometric="ycbcr", subsampling=(1, 1))), "", "cut short"),
    ("cut.avif", cut(avif), "", "cut short"),
    ("cut.jxl", cut(lambda path: jxl(path, save, "--container=1")), "", "cut short"),
    ("cut-bare.jxl", cut(jxl), "", "cut short|damaged|GIMP cannot open"),
    ("cut.exr", cut(lambda path: write_exr(path, HALVES)), "tif", "damaged|GIMP cannot open"),
    ("cut.fits", cut(fits(GREY)), "", "cut short"),
    ("bad.png", damage, "", "damaged"),
    ("bad.jpg", damage, "", "damaged"),
]

# Those of the formats that only GIMP has.
GIMP_REFUSALS = [
    ("cut.bmp", cut(), "", "cut short|GIMP cannot open"),
    ("cut.tga", cut(), "", "cut short|GIMP cannot open"),
    ("film.gif", pages, "png", "several layers"),
    ("still.gif", save, "", "pixels would change|GIMP cannot write"),
    ("cmyk.psd", holding(b"8BPS" + struct.pack(">H6xHIIHH", 1, 4, 1, 1, 8, 4)), "", "CMYK"),
    ("deep.png", lambda path: write_png(path, noisy(3, np.uint16)), "sgi", "integers of 16 bits"),
    ("profile.png", lambda path: save(path, icc_profile=SWAPPED), "sgi", "would change"),
    ("any.png", save, "nothing", "GIMP cannot write NOTHING"),
]


def cases(table):
    return pytest.mark.parametrize(
        ("name", "make", "suffix", "cause"), table, ids=[row[0] for row in table]
    )


@cases(REFUSALS)
def test_refusals(front, name, make, suffix, cause):
    make(name)
    assert re.search(cause, front.refusal(name, suffix))


@pytest.mark.parametrize("front", ["folder"], indirect=True)
@cases(GIMP_REFUSALS)
def test_refusals_in_gimp(front, name, make, suffix, cause):
    make(name)
    assert re.search(cause, front.refusal(name, suffix))
