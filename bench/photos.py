"""Reading photos, adding white noise and scoring results."""

import sys
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

Pixels = NDArray[np.uint8]  # rows × columns, or rows × columns × RGB
Values = NDArray[np.float64]

SUFFIXES = {".png", ".jpg", ".jpeg", ".tif", ".tiff", ".bmp", ".webp"}
# A well-exposed landscape of 8 megapixels, from Debian's lomiri-wallpapers-16.04.
LARGE_PHOTO = Path("/usr/share/backgrounds/picosdeeuropa_by_Aitzol_Berasategi.jpg")


def find(place: Path) -> list[Path]:
    """The photos in a folder, sorted, or the one photo that `place` is."""
    paths = sorted(place.iterdir()) if place.is_dir() else [place]
    found = [path for path in paths if path.suffix.lower() in SUFFIXES and path.is_file()]
    if not found:
        sys.exit(f"No photos at {place}")
    return found


def load(path: Path, mode: str = "RGB") -> Pixels:
    with Image.open(path) as image:
        if image.mode.startswith("I"):  # 16-bit grey, which convert() would clip
            return np.asarray(Image.fromarray(to_pixels(np.asarray(image) / 257)).convert(mode))
        return np.asarray(image.convert(mode))


def to_pixels(values: Values | NDArray[np.float32]) -> Pixels:
    """Rounds and clips values on the 0-255 scale."""
    pixels: Pixels = np.clip(np.rint(values), 0, 255).astype(np.uint8)
    return pixels


def centre(photo: Pixels, width: int, height: int) -> Pixels:
    """The middle of a photo, or as much of that as it has."""
    top, left = max(photo.shape[0] - height, 0) // 2, max(photo.shape[1] - width, 0) // 2
    return photo[top : top + height, left : left + width]


def megapixels(photo: Pixels) -> float:
    return float(photo.shape[0] * photo.shape[1] / 1e6)


def shrink(photo: Pixels, most_megapixels: float) -> Pixels:
    scale = min(most_megapixels / megapixels(photo), 1) ** 0.5
    size = round(photo.shape[1] * scale), round(photo.shape[0] * scale)
    return np.asarray(Image.fromarray(photo).resize(size, Image.Resampling.LANCZOS))


def add_noise(photo: Pixels, sigma: float, seed: int) -> Pixels:
    return to_pixels(photo + sigma * np.random.default_rng(seed).standard_normal(photo.shape))


def psnr(clean: Pixels, result: Pixels) -> float:
    return float(10 * np.log10(255**2 / np.mean((clean.astype(np.float64) - result) ** 2)))
