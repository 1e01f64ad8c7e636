"""What a format can hold is kept, and what it cannot is named."""

import struct
import zlib
from pathlib import Path

import numpy as np
import pytest
from pictures import (
    SRGB,
    SWAPPED,
    get_block,
    get_tags,
    noisy,
    read_any,
    read_chunks,
    save,
    set_tags,
    tiff_tags,
    tool,
    write_chunks,
    write_fits,
    write_png,
    write_tiff,
    xmp_packet,
)
from PIL import Image

EXIF = {
    "Make": "Acme",
    "ImageDescription": "A street",
    "Artist": "Zoë",
    "ISO": 6400,
    "ExposureTime": 0.004,
    "DateTimeOriginal": "2024:05:06 07:08:09",
    "GPSLatitude": 48.5,
}


def kept_table():
    """The manual's table, as {extension: {column: cell}}."""
    page = (Path(__file__).parents[2] / "docs/command.md").read_text(encoding="utf-8")
    lines = page[page.index("| Format | Extension") :].split("\n\n")[0].splitlines()
    head, _, *rows = [[cell.strip(" `") for cell in line.split("|")[1:-1]] for line in lines]
    return {row[1]: dict(zip(head, row, strict=True)) for row in rows}


TABLE = kept_table()


def tagged(suffix, profile):
    name = f"in.{suffix}"
    save(name, icc_profile=profile, dpi=(300, 300))
    exif = {f"EXIF_{tag}": value for tag, value in EXIF.items()}
    iptc = {"IPTC_Keywords": "wedding", "IPTC_CopyrightNotice": "Studio"}
    resolution = {"EXIF_XResolution": 300, "EXIF_YResolution": 300, "EXIF_ResolutionUnit": 2}
    set_tags(name, **exif, **iptc, **resolution, EXIF_Orientation=6, XMP_Title="Night")
    return name


def expect_row(front, result, row, source="jpg"):
    """Checks a result of tagged() against a row of the manual's table."""
    holds = row["Exif, XMP"] == "yes"
    assert front.left_out == (
        set() if holds else {"Exif", "XMP", "IPTC", "the resolution", "the colour profile"}
    )
    upright = "turned" in (row["Orientation"], TABLE[source]["Orientation"])
    assert read_any(result).shape[:2] == ((80, 64) if upright else (64, 80))
    if not holds:
        assert row["IPTC"] == row["Profile"] == "no"
        return
    # JPEG XL has it in the coded picture, out of exiftool's sight.
    holder = "decoded.png" if result.suffix == ".jxl" else result
    assert get_block(holder, "ICC_Profile") == SWAPPED and row["Profile"] == "yes"
    found = get_tags(result, *(f"EXIF_{tag}" for tag in EXIF), "EXIF_Orientation", "XMP_Title")
    assert found == {**EXIF, "Orientation": 1 if upright else 6, "Title": "Night"}
    in_xmp = "in XMP" in (row["IPTC"], TABLE[source]["IPTC"])
    names = ("XMP_Subject", "XMP_Rights") if in_xmp else ("IPTC_Keywords", "IPTC_CopyrightNotice")
    assert list(get_tags(result, *names).values()) == ["wedding", "Studio"]
    across, unit = get_tags(result, "EXIF_XResolution", "EXIF_ResolutionUnit").values()
    assert across * (2.54 if unit == 3 else 1) == pytest.approx(300, abs=0.02)


@pytest.mark.parametrize(
    ("source", "target"),
    [("jpg", suffix) for suffix in TABLE if suffix not in ("pgm", "pfm")]
    + [(source, target) for source in ("png", "tif") for target in ("jpg", "png", "tif")],
)
def test_the_manuals_metadata_columns(front, gimp, source, target):
    row = TABLE[target]
    name = tagged(source, SWAPPED if row["Profile"] == "yes" else SRGB)
    if (front.name, gimp.major, target) == ("folder", 2, "jxl"):
        assert "pixels would change" in front.refusal(name, target)
    else:
        expect_row(front, front(name, target), row)


@pytest.mark.parametrize("source", ["webp", "avif", "heic", "jxl"])
def test_metadata_is_read_from_the_newer_formats(front, gimp, command, source):
    there = f"there.{source}"
    tool(command, "--strength", 0, tagged("jpg", SWAPPED), there)
    expect_row(front, front(there, "tif"), TABLE["tif"], source)
    if (front.name, gimp.major, source) != ("folder", 2, "jxl"):
        expect_row(front, front(there), TABLE[source])


DEPTHS = {
    "8": "u1",
    "16": "u2",
    "32": "u4",
    "s16": "i2",
    "s32": "i4",
    "f16": "f2",
    "f32": "f4",
    "f64": "f8",
}


@pytest.mark.parametrize("front", ["command"], indirect=True)
@pytest.mark.parametrize("suffix", TABLE)
def test_the_manuals_depth_and_alpha_columns(front, suffix):
    row = TABLE[suffix]
    listed = row["Depths"].split(", ")
    colours = 1 if suffix == "pgm" else 3
    for depth, dtype in DEPTHS.items():
        write_tiff("in.tif", noisy(colours, np.dtype(dtype)))
        if depth in listed or (depth == "f16" and "f32" in listed):
            there = front("in.tif", suffix, strength=int(suffix == "tif"))
            back = read_any(front(there, "tif", strength=0))
            assert back.dtype == (dtype if depth in listed else "f4")
        else:
            assert "cannot keep" in front.refusal("in.tif", suffix)
    write_tiff("in.tif", noisy(colours + 1, np.dtype(DEPTHS[listed[0]])))
    if row["Alpha"] == "yes":
        assert read_any(front("in.tif", suffix)).shape[2] == 4
    else:
        assert "cannot keep alpha" in front.refusal("in.tif", suffix)


def test_png_keeps_its_chunks(front):
    chunks = [
        (b"gAMA", struct.pack(">I", 45455)),
        (b"pHYs", struct.pack(">IIB", 11811, 11811, 1)),
        (b"tEXt", b"Copyright\0Zo\xeb"),
        (b"tEXt", b"Warning\0mine"),
        (b"prVt", b"private"),
        (b"sCAL", b"\x011.5\x001.5"),
        (b"sTER", b"\0"),
        (b"bKGD", struct.pack(">3H", 1, 2, 3)),
        (b"sBIT", b"\5\6\5"),
        (b"tIME", struct.pack(">H5B", 2024, 5, 6, 7, 8, 9)),
    ]
    write_png("in.png", noisy(), chunks=[*chunks, (b"caBX", b"signed"), (b"prVT", b"unsafe")])
    assert [c for c in read_chunks(front("in.png")) if not c[0].startswith(b"I")] == chunks
    assert front.left_out == {"the C2PA signature", "the chunk “prVT”"}

    assert get_tags(front("in.png", "tif"), "Rights") == {"Rights": "Zoë"}
    named = {f"the chunk “{kind}”" for kind in ("prVt", "prVT", "sCAL", "sTER", "bKGD", "sBIT")}
    assert front.left_out == {*named, "the C2PA signature", "the text “Warning”"}


def test_png_chunks_follow_an_expanded_palette(front):
    Image.fromarray(noisy()).convert("P").save("in.png", transparency=0)
    chunks = read_chunks("in.png")
    at = [kind for kind, _ in chunks].index(b"IDAT")
    chunks[at:at] = [(b"bKGD", b"\x20")]
    chunks[1:1] = [(b"sBIT", b"\5\6\5")]
    write_chunks("in.png", chunks)
    found = dict(read_chunks(front("in.png")))
    assert struct.unpack(">3H", found[b"bKGD"]) == tuple(dict(chunks)[b"PLTE"][96:99])
    assert found[b"sBIT"] == b"\5\6\5\x08"


@pytest.mark.parametrize("suffix", ["jpg", "tif"])
def test_exif_in_a_png_text_chunk(front, suffix):
    exif = Image.Exif()
    exif[0x0112] = 6
    block = exif.tobytes()
    text = f"\nexif\n{len(block):8}\n{block.hex()}\n".encode()
    chunk = (b"zTXt", b"Raw profile type exif\0\0" + zlib.compress(text))
    write_png("in.png", noisy(), chunks=[chunk])
    assert get_tags(front("in.png", suffix), "Orientation") == {"Orientation": 6}
    assert not front.left_out


def test_xmp_too_large_for_one_jpeg_marker(front):
    history = "".join(f"step {i}; " for i in range(15000))
    packet = xmp_packet(
        'xmlns:xmp="http://ns.adobe.com/xap/1.0/" xmp:Rating="4" '
        f'xmlns:photoshop="http://ns.adobe.com/photoshop/1.0/" photoshop:History="{history}."'
    )
    write_tiff("in.tif", noisy(), extratags=[(700, 1, len(packet), packet)])
    set_tags("in.tif", EXIF_Make="Acme", IPTC_Keywords="wedding")
    wanted = {"Rating": 4, "History": f"{history}.", "Make": "Acme", "Keywords": "wedding"}
    result = "in.tif"
    for suffix in "jpg", "jpg", "png":
        result = front(result, suffix)
        assert get_tags(result, *wanted) == wanted
        assert not front.left_out


@pytest.mark.parametrize("suffix", ["tif", "jpg", "png", "avif"])
def test_maker_notes_move_with_their_offsets(front, suffix):
    """Canon's count from the start of the file's TIFF header."""
    text = b"IMG:Test camera JPEG\0\0"
    notes = struct.pack("<HHHIII", 1, 6, 2, len(text), 62 + 18, 0) + text
    block = b"II*\0" + struct.pack("<IHHHIIHHIII", 8, 2, 0x10F, 2, 6, 38, 0x8769, 4, 1, 44, 0)
    block += b"Canon\0" + struct.pack("<HHHIII", 1, 0x927C, 7, len(notes), 62, 0) + notes
    save("in.jpg", exif=b"Exif\0\0" + block)
    result = front(front("in.jpg", "tif"), suffix)
    # Unlike exiftool, exiv2 does not mend wrong offsets.
    assert tool("exiv2", "-Pv", "-K", "Exif.Canon.ImageType", result) == b"IMG:Test camera JPEG\n"


@pytest.mark.parametrize("bigtiff", [False, True])
def test_tiff_keeps_its_own_tags(front, bigtiff):
    tags = {
        33550: (12, (10.0, 1 / 3, 0.0)),
        33922: (12, (0.0, 0.0, 0.0, 500000.123456789, 4000000.987654321, 0.0)),
        34735: (3, (1, 1, 0, 1, 3072, 0, 1, 32633)),
        65000: (4, (7, 8)),
    }
    extra = [(code, kind, len(value), value) for code, (kind, value) in tags.items()]
    scale = {"resolution": (2.5, 2.5), "resolutionunit": 1}
    text = "ImageJ=1.54\nunit=micron\n"
    write_tiff(
        "in.tif",
        noisy(),
        extratags=extra,
        bigtiff=bigtiff,
        description=text,
        metadata=None,
        **scale,
    )
    found = tiff_tags(front("in.tif"))
    assert {code: tuple(found[code]) for code in tags} == {c: v for c, (_, v) in tags.items()}
    assert (found[282][0] / found[282][1], found[296], found[270]) == (2.5, 1, text.strip())
    assert not front.left_out


def test_bigtiff_keeps_its_exif(front):
    write_tiff("in.tif", noisy(), bigtiff=True)
    data = Path("in.tif").read_bytes()
    exif = struct.pack("<QHHQIIQ", 1, 0x829A, 5, 1, 1, 250, 0)
    write_tiff("in.tif", noisy(), bigtiff=True, extratags=[(65000, 16, 1, len(data) + 100)])
    data = Path("in.tif").read_bytes().ljust(len(data) + 100, b"\0") + exif
    Path("in.tif").write_bytes(data.replace(b"\xe8\xfd\x10\0", b"\x69\x87\x12\0", 1))
    assert get_tags(front("in.tif"), "ExposureTime") == {"ExposureTime": 0.004}


def test_an_exif_thumbnail_stays_or_is_named(front):
    save("small.jpg", noisy()[::4, ::4])
    save("in.jpg")
    tool("exiftool", "-q", "-ThumbnailImage<=small.jpg", "in.jpg")
    assert get_block(front("in.jpg", "png"), "ThumbnailImage") == Path("small.jpg").read_bytes()
    assert tiff_tags(front("in.jpg", "tif"))[256] == 80
    assert front.left_out == {"the thumbnail"}


@pytest.mark.parametrize("suffix", ["png", "tif"])
def test_flaws_elsewhere_cost_no_exif(front, suffix):
    """The profile is padded, and the Exif directory that the first one points to is empty."""
    tags = struct.pack("<IHHHI4sHHIII", 8, 2, 0x10F, 2, 4, b"Zoe", 0x8769, 4, 1, 38, 0)
    save("in.jpg", exif=b"Exif\0\0II*\0" + tags + bytes(6), icc_profile=SWAPPED + bytes(4))
    result = front("in.jpg", suffix)
    assert get_tags(result, "Make") == {"Make": "Zoe"}
    assert get_block(result, "ICC_Profile") == SWAPPED
    assert not front.left_out


def test_what_a_heif_file_has_beside_its_picture_is_named(front):
    save("in.png", noisy(4))
    tool("heif-enc", "-t32", "in.png", "-o", "in.heic")
    # The alpha is an auxiliary picture, and becomes one of another kind.
    data = Path("in.heic").read_bytes()
    Path("in.heic").write_bytes(data.replace(b"2015:auxid:1", b"2015:auxid:2"))
    front("in.heic")
    assert front.left_out == {"the thumbnail", "the depth map or masks"}
    Path("in.heic").write_bytes(data.replace(b"hevc:2015:auxid:1", b"ab:aux:hdrgainmap"))
    front("in.heic")
    assert front.left_out == {"the thumbnail", "the HDR gain map"}


def test_fits_keeps_its_tables(front):
    write_fits("in.fits", noisy(1), noisy(1)[:2])
    data = Path("in.fits").read_bytes().replace(b"'IMAGE   '", b"'BINTABLE'")
    Path("in.fits").write_bytes(data)
    assert front("in.fits").read_bytes()[-2 * 2880 :] == data[-2 * 2880 :]
    front("in.fits", "png")
    assert front.left_out == {"the FITS tables"}


def test_xmp_that_cannot_be_read_is_named(front):
    write_tiff("in.tif", noisy(), extratags=[(700, 1, 12, b"<x:xmpmeta <")])
    front("in.tif")
    assert front.left_out == {"metadata that cannot be read"}
