"""Test pictures, and files of the kinds that Pillow cannot write or read."""

import json
import struct
import subprocess
import zlib
from pathlib import Path

import numpy as np
import tifffile
from PIL import Image, ImageCms

FIXTURES = Path(__file__).resolve().parent.parent / "fixtures"
PNG_SIGNATURE = b"\x89PNG\r\n\x1a\n"
SRGB = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
# Red and blue change places, so a picture that loses this profile changes plainly.
SWAPPED = SRGB.replace(b"rXYZ", b"swap").replace(b"bXYZ", b"rXYZ").replace(b"swap", b"bXYZ")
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
    at = SRGB.index(b"para\0\0\0\0\0\3\0\0")
    return SRGB[:at] + b"para" + bytes(8) + struct.pack(">I", 1 << 16) + SRGB[at + 16 :]


def write_tiff(path, pixels, profile=None, **options):
    channels = pixels.shape[2]
    usual = {
        "photometric": "rgb" if channels > 2 else "minisblack",
        "extrasamples": ["unassalpha"] if channels % 2 == 0 else None,
        "extratags": [(34675, 7, len(profile), profile)] if profile else [],
    }
    if options.get("planarconfig") == "separate":
        pixels = np.moveaxis(pixels, 2, 0)
    tifffile.imwrite(path, np.squeeze(pixels), **{**usual, **options})


def read_tiff(path):
    return np.atleast_3d(tifffile.imread(path))


def tiff_tags(path):
    with tifffile.TiffFile(path) as file:
        assert len(file.pages) == 1
        return {tag.code: tag.value for tag in file.pages[0].tags}


def write_fits(path, *arrays, cards=()):
    """Each array is a unit. Unsigned 16-bit samples are stored with the usual offset."""
    data = b""
    for array in arrays:
        planes = np.squeeze(np.moveaxis(array[::-1], 2, 0))
        bits = 8 * planes.itemsize * (-1 if planes.dtype.kind == "f" else 1)
        head = [("XTENSION", "'IMAGE   '") if data else ("SIMPLE", "T"), ("BITPIX", bits)]
        head += [("NAXIS", planes.ndim)]
        head += [(f"NAXIS{i + 1}", side) for i, side in enumerate(planes.shape[::-1])]
        head += [("PCOUNT", 0), ("GCOUNT", 1)] if data else []
        if planes.dtype == np.uint16:
            head += [("BZERO", 32768), ("BSCALE", 1)]
            planes = planes ^ 0x8000
        text = "".join(f"{key:8}= {value:>20}".ljust(80) for key, value in [*head, *cards]) + "END"
        data += (text + " " * (-len(text) % 2880)).encode()
        data += planes.astype(planes.dtype.newbyteorder(">")).tobytes()
        data += bytes(-len(data) % 2880)
    Path(path).write_bytes(data)


def read_fits(path):
    """The pixels, and the header's cards."""
    data = Path(path).read_bytes()
    end = next(at for at in range(0, len(data), 80) if data[at : at + 8] == b"END     ")
    lines = [data[at : at + 80].decode() for at in range(0, end, 80)]
    pairs = [(line[:8].strip(), line[10:].split("/")[0].strip(" '")) for line in lines]
    cards = dict(pairs)
    assert all(cards[key] == value for key, value in pairs)
    shape = [int(cards.get(f"NAXIS{axis}", 1)) for axis in (3, 2, 1)]
    kind = {"8": "u1", "16": "i2", "32": "i4", "-32": "f4", "-64": "f8"}[cards["BITPIX"]]
    start = end - end % 2880 + 2880
    planes = np.frombuffer(data, f">{kind}", np.prod(shape), start).astype(kind).reshape(shape)
    if float(cards.get("BZERO", 0)) == 32768:
        planes = planes.view(np.uint16) ^ 0x8000
    return np.moveaxis(planes, 0, 2)[::-1], cards


def write_exr(path, pixels, names="RGBA"):
    """Uncompressed, with as many of the channel names as the pixels have channels."""
    height, width, count = pixels.shape
    order = sorted(range(count), key=lambda c: names[c])
    kind = struct.pack("<iiii", pixels.itemsize // 2, 0, 1, 1)
    window = struct.pack("<4i", 0, 0, width - 1, height - 1)
    attributes = [
        ("channels", "chlist", b"".join(names[c].encode() + b"\0" + kind for c in order) + b"\0"),
        ("compression", "compression", b"\0"),
        ("dataWindow", "box2i", window),
        ("displayWindow", "box2i", window),
        ("lineOrder", "lineOrder", b"\0"),
        ("pixelAspectRatio", "float", struct.pack("<f", 1)),
        ("screenWindowCenter", "v2f", bytes(8)),
        ("screenWindowWidth", "float", struct.pack("<f", 1)),
    ]
    head = b"v/1\1\2\0\0\0"
    for name, kind, value in attributes:
        head += f"{name}\0{kind}\0".encode() + struct.pack("<i", len(value)) + value
    rows = [row.T[order].tobytes() for row in pixels]
    rows = [struct.pack("<ii", y, len(row)) + row for y, row in enumerate(rows)]
    offsets = len(head) + 1 + 8 * height + len(rows[0]) * np.arange(height, dtype="<u8")
    Path(path).write_bytes(head + b"\0" + offsets.tobytes() + b"".join(rows))


def tool(*arguments):
    done = subprocess.run(list(map(str, arguments)), capture_output=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def read_pnm(path):
    data = Path(path).read_bytes()
    kind, width, height, top = data.split(maxsplit=4)[:4]
    shape = int(height), int(width), 3 if kind in (b"P6", b"PF") else 1
    types = {b"255": "u1", b"65535": ">u2"}
    stored = np.dtype(types.get(top) or ("<f4" if float(top) < 0 else ">f4"))
    assert kind in (b"P5", b"P6", b"Pf", b"PF")
    pixels = np.frombuffer(data[-np.prod(shape) * stored.itemsize :], stored).reshape(shape)
    return pixels[:: 1 if top in types else -1].astype(stored.newbyteorder("="))


def write_pnm(path, pixels, top=None):
    height, width, channels = pixels.shape
    if pixels.dtype == np.float32:
        head, pixels = f"P{'fF'[channels // 3]}\n{width} {height}\n1.0\n", pixels[::-1]
    else:
        head = f"P{5 + channels // 3}\n{width} {height}\n{top or white(pixels.dtype)}\n"
    Path(path).write_bytes(head.encode() + pixels.astype(pixels.dtype.newbyteorder(">")).tobytes())


def read_png(path):
    """Pillow would cut 16-bit colour down to 8 bits."""
    chunks = read_chunks(path)
    width, height, depth, kind = struct.unpack_from(">IIBB", chunks[0][1])
    if depth <= 8:
        return load(path)
    step = 2 * {0: 1, 4: 2, 2: 3, 6: 4}[kind]
    data = zlib.decompress(b"".join(body for name, body in chunks if name == b"IDAT"))
    rows = np.zeros((height + 1, step * (width + 1)), int)
    for y, row in enumerate(np.frombuffer(data, np.uint8).reshape(height, -1), 1):
        for x in range(step, rows.shape[1], step):
            a, b, c = rows[y, x - step : x], rows[y - 1, x : x + step], rows[y - 1, x - step : x]
            guess = (0, a, b, (a + b) // 2, None)[row[0]]
            if guess is None:
                guess = np.choose(np.abs(a + b - c - [a, b, c]).argmin(0), [a, b, c])
            rows[y, x : x + step] = (row[x - step + 1 : x + 1] + guess) % 256
    samples = rows[1:, step:].astype(np.uint8).view(">u2")
    return samples.astype(np.uint16).reshape(height, width, -1)


def read_any(path):
    """The pixels by a reader other than the product's."""
    suffix = Path(path).suffix[1:].lower()
    if suffix in ("avif", "heic", "jxl"):
        tool("djxl" if suffix == "jxl" else "heif-convert", path, "decoded.png")
        return read_png("decoded.png")
    readers = {"tif": read_tiff, "png": read_png, "fits": lambda path: read_fits(path)[0]}
    return readers.get(suffix, read_pnm if suffix in ("pgm", "ppm", "pfm") else load)(path)


def set_tags(path, **tags):
    """An underscore stands for the colon after a group's name."""
    words = [f"-{name.replace('_', ':')}={value}" for name, value in tags.items()]
    tool("exiftool", "-q", "-n", "-overwrite_original", *words, path)


def get_tags(path, *names):
    words = [f"-{name.replace('_', ':')}" for name in names]
    (found,) = json.loads(tool("exiftool", "-json", "-n", *words, path))
    del found["SourceFile"]
    return found


def get_block(path, name):
    return tool("exiftool", "-b", f"-{name}", path)


def expect_denoised(result, original):
    assert (result.shape, result.dtype) == (original.shape, original.dtype)
    assert noise_left(result) < 6
    if original.shape[2] % 2 == 0:
        assert np.array_equal(result[..., -1], original[..., -1])


def marker(code, body):
    return struct.pack(">BBH", 0xFF, code, len(body) + 2) + body


def xmp_packet(attributes):
    return (
        '<x:xmpmeta xmlns:x="adobe:ns:meta/">'
        '<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">'
        f'<rdf:Description rdf:about="" {attributes}/></rdf:RDF></x:xmpmeta>'
    ).encode()


def xmp_marker(attributes):
    return marker(0xE1, b"http://ns.adobe.com/xap/1.0/\0" + xmp_packet(attributes))


def with_pictures(first, others, order=">"):
    """A JPEG, and a Multi-Picture index of the others, each a kind and a file, that follow it."""
    count = 1 + len(others)
    head = b"MPF\0" + (b"MM\0*" if order == ">" else b"II*\0")
    head += struct.pack(f"{order}IHHHII", 8, 2, 0xB001, 4, 1, count)
    head += struct.pack(f"{order}HHIII", 0xB002, 7, 16 * count, 38, 0)
    end = len(first) + 4 + len(head) + 16 * count
    entries = struct.pack(f"{order}4I", 0x030000, end, 0, 0)
    for kind, file in others:
        entries += struct.pack(f"{order}4I", kind, len(file), end - 10, 0)
        end += len(file)
    return b"".join([first[:2], marker(0xE2, head + entries), first[2:], *(f for _, f in others)])
