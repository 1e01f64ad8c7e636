"""Test pictures, and PNG and TIFF files of the kinds that Pillow cannot write or read."""

import struct
import zlib
from pathlib import Path

import numpy as np
from PIL import Image

FIXTURES = Path(__file__).resolve().parent.parent / "fixtures"
PNG_SIGNATURE = b"\x89PNG\r\n\x1a\n"
ADAM7 = (
    (0, 0, 8, 8),
    (0, 4, 8, 8),
    (4, 0, 8, 4),
    (0, 2, 4, 4),
    (2, 0, 4, 2),
    (0, 1, 2, 2),
    (1, 0, 2, 1),
)


def clean(channels=3, height=64, width=80):
    """Smooth waves, from 0.2 to 0.8."""
    y, x, c = np.indices((height, width, channels))
    return 0.5 + 0.3 * np.sin(x / 13 + c) * np.cos(y / 17)


def noisy(channels=3, dtype=np.uint8, **size):
    """With white noise of σ = 15. An even count of channels ends in a ramp of alpha."""
    values = clean(channels, **size)
    values += np.random.default_rng(1).normal(0, 15 / 255, values.shape)
    if channels % 2 == 0:
        values[..., -1] = np.linspace(0.1, 1, values.shape[1])
    return (
        np.rint(values.clip(0, 1) * white(dtype)).astype(dtype)
        if white(dtype) > 1
        else values.astype(dtype)
    )


def white(dtype):
    return np.iinfo(dtype).max if np.issubdtype(dtype, np.integer) else 1


def noise_left(pixels):
    """The deviation from clean(), alpha aside, on the scale of 0 to 255."""
    colours = 1 if pixels.shape[2] < 3 else 3
    truth = clean(colours, *pixels.shape[:2])
    return 255 * np.sqrt(np.mean((pixels[..., :colours] / white(pixels.dtype) - truth) ** 2))


def save(path, pixels=None, **options):
    Image.fromarray(np.squeeze(noisy() if pixels is None else pixels)).save(path, **options)


def load(path):
    with Image.open(path) as image:
        return np.atleast_3d(np.asarray(image))


def write_png(path, pixels, interlaced=False, chunks=()):
    height, width, channels = pixels.shape
    stored = pixels.astype(pixels.dtype.newbyteorder(">"))
    passes = ADAM7 if interlaced else [(0, 0, 1, 1)]
    rows = [b"\0" + row.tobytes() for y, x, dy, dx in passes for row in stored[y::dy, x::dx]]
    kind = {1: 0, 2: 4, 3: 2, 4: 6}[channels]
    header = struct.pack(">IIBBBBB", width, height, 8 * pixels.itemsize, kind, 0, 0, interlaced)
    write_chunks(
        path,
        [(b"IHDR", header), *chunks, (b"IDAT", zlib.compress(b"".join(rows), 1)), (b"IEND", b"")],
    )


def write_chunks(path, chunks):
    framed = (
        struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))
        for kind, body in chunks
    )
    Path(path).write_bytes(PNG_SIGNATURE + b"".join(framed))


def read_chunks(path):
    data, at, chunks = Path(path).read_bytes(), len(PNG_SIGNATURE), []
    while at < len(data):
        length, kind = struct.unpack_from(">I4s", data, at)
        chunks.append((kind, data[at + 8 : at + 8 + length]))
        at += length + 12
    return chunks


def linear_profile():
    """sRGB's profile with a gamma of 1 for its curves."""
    from PIL import ImageCms

    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    curve = b"para\0\0\0\0\0\3\0\0"
    at = profile.index(curve)
    return profile[:at] + b"para" + bytes(8) + struct.pack(">I", 1 << 16) + profile[at + 16 :]
