"""Fetches the training photos from Debian's packages, without installing those."""

import csv
import io
import struct
import subprocess
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

Photo = NDArray[np.uint8]

LIST = Path(__file__).with_name("photos.tsv")
# Reducing a photo by these factors hides its own noise and compression.
REDUCTIONS = (2, 3.2, 5)
SMALLEST_SIDE = 200


def qt_resources(data: bytes) -> Iterator[tuple[str, bytes]]:
    """The files in a Qt resource file, which GCompris keeps its photos in."""
    version, tree, contents, names = struct.unpack_from(">4I", data, 4)
    pending = [(0, "")]
    while pending:
        node, folder = pending.pop()
        name_at, flags, count, first = struct.unpack_from(
            ">IHII", data, tree + node * (22 if version > 1 else 14)
        )
        (letters,) = struct.unpack_from(">H", data, names + name_at)
        name = data[names + name_at + 6 :][: 2 * letters].decode("utf-16-be") if node else ""
        if flags & 2:
            pending += [(first + i, f"{folder}{name}/".lstrip("/")) for i in range(count)]
        else:
            (size,) = struct.unpack_from(">I", data, contents + first)
            yield folder + name, data[contents + first + 4 : contents + first + 4 + size]


def unpack(package: str, folder: Path) -> Path:
    root = folder / package
    if not root.exists():
        subprocess.run(["apt-get", "download", package], cwd=folder, check=True)
        subprocess.run(["dpkg-deb", "-x", max(folder.glob(f"{package}_*.deb")), root], check=True)
    return root


def read(package: str, path: str, folder: Path) -> Image.Image:
    name, _, inside = path.partition(":")
    data = (unpack(package, folder) / name).read_bytes()
    return Image.open(io.BytesIO(dict(qt_resources(data))[inside] if inside else data))


def load(folder: Path) -> list[Photo]:
    """Each photo at several sizes."""
    folder.mkdir(parents=True, exist_ok=True)
    photos = []
    with LIST.open(encoding="utf-8") as rows:
        for row in csv.DictReader(rows, delimiter="\t"):
            photo = read(row["package"], row["path"], folder).convert("RGB")
            for factor in REDUCTIONS:
                size = round(photo.width / factor), round(photo.height / factor)
                if min(size) >= SMALLEST_SIDE:
                    photos.append(np.asarray(photo.resize(size, Image.Resampling.LANCZOS)))
    return photos
