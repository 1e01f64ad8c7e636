"""A JPEG's tables, its oddities, and what phones append to it."""

import io
import struct
from pathlib import Path

import numpy as np
import pytest
from pictures import (
    expect_denoised,
    get_block,
    get_tags,
    load,
    marker,
    noisy,
    save,
    with_pictures,
    xmp_marker,
)
from PIL import Image, JpegImagePlugin

GAIN_MAP = 'xmlns:hdrgm="http://ns.adobe.com/hdr-gain-map/1.0/" hdrgm:Version="1.0"'
MOTION = 'xmlns:GCamera="http://ns.google.com/photos/1.0/camera/" GCamera:MotionPhoto="1"'


def encoded(pixels=None, **options):
    file = io.BytesIO()
    save(file, pixels, format="jpeg", **options)
    return file.getvalue()


def tables(file):
    """One for each component."""
    with Image.open(file) as image:
        return np.array([image.quantization[layer[3]] for layer in image.layer])


@pytest.mark.parametrize(
    "options",
    [
        {"quality": 98, "subsampling": 0},
        {"quality": 90, "subsampling": 1, "progressive": True},
        {"quality": 80, "subsampling": 2},
        {"qtables": [[3] * 64, [5] * 64, [8] * 64], "subsampling": 0},
    ],
    ids=["98", "90", "80", "three"],
)
def test_each_step_is_the_finer_of_the_inputs_and_quality_95(front, options):
    save("in.JPG", **options)
    result = front("in.JPG")
    standard = tables(io.BytesIO(encoded(quality=95)))
    assert np.array_equal(tables(result), np.minimum(tables("in.JPG"), standard))
    with Image.open("in.JPG") as before, Image.open(result) as after:
        assert JpegImagePlugin.get_sampling(after) == options["subsampling"]
        assert after.info == before.info
    expect_denoised(load(result), noisy())


def test_another_format_gets_quality_95(front):
    save("in.png")
    assert np.array_equal(tables(front("in.png", "jpg")), tables(io.BytesIO(encoded(quality=95))))


ODDITIES = {
    "samsung-scan": lambda data: data.replace(b"\x03\x11\x00\x3f\x00", b"\x03\x11\x00\x00\x00", 1),
    "stray-bytes": lambda data: data.replace(b"\xff\xdb", bytes(range(1, 40)) + b"\xff\xdb", 1),
    "padding": lambda data: data[:-2] + bytes(100) + data[-2:],
    "jfif-version": lambda data: data.replace(b"JFIF\0\1", b"JFIF\0\2", 1),
}


@pytest.mark.parametrize("oddity", ODDITIES)
def test_harmless_oddities_are_read(front, oddity):
    data = encoded(quality=95)
    Path("usual.jpg").write_bytes(data)
    Path("odd.jpg").write_bytes(ODDITIES[oddity](data))
    assert Path("odd.jpg").read_bytes() != data
    assert np.array_equal(load(front("odd.jpg")), load(front("usual.jpg")))


@pytest.mark.parametrize("order", "<>")
def test_a_gain_map_and_a_video_are_kept(front, order):
    gain_map = encoded(noisy(1)[::4, ::4])
    gain_map = gain_map[:2] + xmp_marker(GAIN_MAP) + gain_map[2:]
    preview = encoded(noisy()[::2, ::2])
    video = b"\0\0\0\x10ftypmp42\0\0\0\0\0\0\0\x08moov"
    first = encoded(quality=80)
    first = first[:2] + xmp_marker(f"{GAIN_MAP} {MOTION}") + first[2:]
    Path("in.jpg").write_bytes(
        with_pictures(first, [(0, gain_map), (0x010001, preview)], order) + video
    )

    result = front("in.jpg")
    assert not front.left_out
    expect_denoised(load(result), noisy())
    assert get_block(result, "MPImage2") == gain_map
    assert get_block(result, "PreviewImage") == preview
    data = result.read_bytes()
    assert data.endswith(gain_map + preview + video)
    assert get_tags(result, "MPImage1_MPImageLength") == {"MPImageLength": data.index(gain_map)}
    assert get_block(result, "XMP") == get_block("in.jpg", "XMP")

    result = front("in.jpg", "tif")
    assert front.left_out == {"the HDR gain map", "the Motion Photo’s video"}
    assert not get_tags(result, "XMP-hdrgm_all", "XMP-GCamera_all")


def test_an_index_of_pictures_that_are_gone_is_dropped(front):
    second = encoded(noisy(1))
    Path("in.jpg").write_bytes(with_pictures(encoded(), [(0x010001, second)])[: -len(second)])
    assert b"MPF" not in front("in.jpg").read_bytes()


def test_markers_are_kept_byte_for_byte(front):
    markers = marker(0xE5, b"Maker\0\1\2\3") + marker(0xFE, b"caf\xe9")
    data = encoded()
    Path("in.jpg").write_bytes(data[:20] + markers + data[20:])
    assert front("in.jpg").read_bytes().startswith(data[:20] + markers)
    assert get_tags(front("in.jpg", "tif"), "UserComment") == {"UserComment": "café"}
    assert front.left_out == {"the marker APP5"}


def test_a_signature_of_the_old_pixels_goes(front):
    boxes = b"JP\0\1" + struct.pack(">II4sI", 1, 38, b"jumb", 30) + b"jumdc2pa" + bytes(18)
    claim = 'xmlns:dcterms="http://purl.org/dc/terms/" dcterms:provenance="self#jumbf=c2pa"'
    rating = 'xmlns:xmp="http://ns.adobe.com/xap/1.0/" xmp:Rating="4"'
    data = encoded()
    markers = xmp_marker(f"{claim} {rating}") + marker(0xEB, boxes)
    Path("in.jpg").write_bytes(data[:20] + markers + data[20:])
    for suffix in "jpg", "png":
        result = front("in.jpg", suffix)
        assert front.left_out == {"the C2PA signature"}
        assert b"c2pa" not in result.read_bytes()
        assert get_tags(result, "Rating") == {"Rating": 4}
