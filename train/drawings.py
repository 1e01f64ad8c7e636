"""Drawn scenes: what is not noise, however much it may look like it. Each is a colour square."""

import string
from functools import cache
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from train.images import (
    Random,
    Values,
    block_means,
    blur,
    floats,
    from_bytes,
    in_colour,
    log_uniform,
    luma,
    normal,
)

FONTS = Path("/usr/share/fonts/truetype/dejavu")
LETTERS = np.array(list(3 * string.ascii_lowercase + string.ascii_uppercase + 2 * string.digits
                        + 20 * " " + 3 * ".,:;'-"))  # fmt: skip


@cache
def font(face: int, size: int) -> ImageFont.FreeTypeFont:
    name = ("Sans", "Serif", "SansMono", "Sans-Bold", "Serif-Bold")[face]
    return ImageFont.truetype(
        FONTS / f"DejaVu{name}.ttf", size, layout_engine=ImageFont.Layout.BASIC
    )


def any_colour(random: Random) -> Values:
    return floats(random.random(3) if random.random() < 0.5 else [random.random()] * 3).ravel()


def paper_and_ink(random: Random) -> tuple[Values, Values]:
    if random.random() < 0.2:
        return any_colour(random), any_colour(random)
    light = np.full(3, random.choice([1, random.uniform(0.7, 1)]), np.float32)
    dark = np.full(3, random.choice([0, random.uniform(0, 0.3)]), np.float32)
    return (light, dark) if random.random() < 0.7 else (dark, light)


def lettering(random: Random, side: int) -> Values:
    """The share of each pixel that lines of text cover."""
    size = round(log_uniform(random, 8, 40))
    face = font(int(random.integers(5)), size)
    page = Image.new("L", (side, side))
    pen = ImageDraw.Draw(page)
    pen.fontmode = "1" if random.random() < 0.2 else "L"
    for top in range(-int(random.integers(size)), side, round(size * random.uniform(1.1, 2))):
        pen.text((-3, top), "".join(random.choice(LETTERS, 2 * side // size + 2)), 255, face)
    return from_bytes(page)


def strokes(random: Random, side: int) -> Values:
    """The share of each pixel that lines, boxes and circles cover."""
    page = np.zeros((side, side), np.uint8)
    edges = cv2.LINE_AA if random.random() < 0.7 else cv2.LINE_8
    shapes, thickest = random.integers(1, 4), random.integers(1, 4)
    for _ in range(round(log_uniform(random, 3, 120))):
        start, end = random.integers(-side // 4, side + side // 4, (2, 2)).tolist()
        shape, width = random.integers(shapes), int(random.integers(thickest)) + 1
        if shape == 2:
            cv2.circle(page, start, abs(end[0]) // 2, 255, width, edges)
        else:
            (cv2.line, cv2.rectangle)[shape](page, start, end, 255, width, edges)
    return from_bytes(page)


def document(random: Random, side: int) -> Values:
    cover = (lettering if random.random() < 0.6 else strokes)(random, side)
    if random.random() < 0.5:
        cover = blur(cover, random.uniform(0.3, 1.1))
    paper, ink = paper_and_ink(random)
    return paper + cover * (ink - paper)


def diagram(random: Random, side: int) -> Values:
    """Flat and graded areas with hard edges, as in screenshots, cartoons and test charts."""
    rows, columns = floats(np.indices((side, side)).transpose(1, 2, 0) / side).transpose(2, 0, 1)
    picture = floats(np.zeros((side, side, 3)) + any_colour(random))
    for _ in range(random.integers(0, 6)):
        x, y, angle = random.random(), random.random(), random.uniform(0, np.pi)
        along = ((columns - x) * np.cos(angle) + (rows - y) * np.sin(angle))[..., None]
        paint = any_colour(random) + along * random.choice([0, 0.3]) * normal(random, (3,))
        if random.random() < 0.3:
            paint = paint + random.uniform(0, 0.2) * np.sin(
                along * side / log_uniform(random, 0.6, 6)
            )
        reach = np.hypot if random.random() < 0.5 else np.maximum
        inside = reach(np.abs(columns - x), np.abs(rows - y)) < random.uniform(0.05, 0.5)
        picture[inside] = paint[inside]
    for marks in (lettering, strokes):
        if random.random() < 0.3:
            picture += marks(random, side) * (any_colour(random) - picture)
    return np.clip(picture, 0, 1)


def litter(random: Random, side: int) -> Values:
    """Overlapping stones, leaves or blades, with the scale invariance of natural texture."""
    canvas = np.full((2 * side, 2 * side, 3), random.integers(100), np.uint8)
    smallest, slenderness = log_uniform(random, 2, 12), log_uniform(random, 1, 10)
    count = int(min(3 * side * side * slenderness**0.5 / smallest**2, 2500))
    lengths = smallest * slenderness**0.5 / np.sqrt(random.uniform(0.03, 1, count))
    shades = random.normal(0, log_uniform(random, 10, 60), (count, 1))
    tints = random.normal(0, random.uniform(0, 0.3), (count, 3)) * shades.std()
    colours = np.clip(random.uniform(40, 200, 3) + shades + tints, 0, 255).tolist()
    for length, colour, (x, y, turn) in zip(
        lengths, colours, random.random((count, 3)), strict=True
    ):
        axes = round(length), round(length / slenderness)
        cv2.ellipse(
            canvas, (int(2 * side * x), int(2 * side * y)), axes, 180 * turn, 0, 360, colour, -1
        )
    picture = block_means(from_bytes(canvas), 2)
    shading = blur(normal(random, (side, side, 1)), random.uniform(1.5, 4))
    picture = floats(picture * (1 + random.uniform(0, 0.2) * shading / shading.std()))
    return np.clip(blur(picture, random.uniform(0, 0.8)), 0, 1)


def lights(random: Random, side: int) -> Values:
    """Stars, snow or distant lamps, as light to add. A lens gives each of them a skirt."""
    count = round(log_uniform(random, 4, 500))
    width, tinted = log_uniform(random, 0.42, 1.5), random.random() < 0.4
    centres = random.uniform(0, side, (count, 2, 1))
    profiles = np.exp(-0.5 * ((np.arange(side) - centres) / width) ** 2).astype(np.float32)
    profiles[profiles < 1e-4] = 0
    heights = np.minimum(log_uniform(random, 0.03, 0.7) / random.uniform(0.001, 1, count) ** 0.6, 5)
    tints = (
        random.random((random.choice([1, count]), 3)) ** 3
        if tinted
        else random.uniform(0.7, 1, (count, 3))
    )
    colours = (heights[:, None] * tints / tints.max(axis=1, keepdims=True)).astype(np.float32)
    return floats(np.dstack([profiles[:, 0].T * colour @ profiles[:, 1] for colour in colours.T]))


def night_sky(random: Random, side: int) -> Values:
    glow = floats(random.uniform(0, 0.25) * random.uniform(0.6, 1, 3)).ravel()
    return floats(np.clip(glow + lights(random, side), 0, 1))


def specimen(random: Random, side: int) -> Values:
    """Glowing fibres and blobs on a dark ground."""
    picture = np.zeros((side, side, 3), np.float32)
    for _ in range(random.integers(1, 4)):
        field = blur(normal(random, (side, side, 1)), log_uniform(random, 2, 9))
        field /= field.std()
        fibres = np.exp(-((field / random.uniform(0.1, 0.5)) ** 2))
        glow = fibres if random.random() < 0.5 else np.clip(field - random.uniform(-0.5, 1), 0, 1)
        patches = blur(normal(random, (side, side, 1)), random.uniform(4, 12))
        picture += glow * np.clip(0.3 + 0.4 * patches / patches.std(), 0, 1) * any_colour(random)
    return np.clip(picture, 0, 1)


def screened(random: Random, photo: Values) -> Values:
    """A photo printed as a halftone, or on woven cloth."""
    rows, columns = np.indices(photo.shape[:2], np.float32) * (
        2 * np.pi / log_uniform(random, 2.8, 12)
    )

    def screen() -> Values:
        turn = random.choice([0, np.pi / 4, random.uniform(0, np.pi)])
        across = np.cos(columns * np.cos(turn) + rows * np.sin(turn))
        down = np.cos(rows * np.cos(turn) - columns * np.sin(turn))
        return floats(across if random.random() < 0.25 else (across + down) / 2)

    if random.random() < 0.3:
        return np.clip(floats(photo * (1 + log_uniform(random, 0.05, 0.5) * screen())), 0, 1)
    tones = luma(photo) if random.random() < 0.6 else photo
    screens = np.dstack([screen() for _ in range(tones.shape[2])])
    # Ink spreads, or falls short, so that the shadows or the highlights may keep their dots.
    tones = floats(tones * random.uniform(0.5, 1) + random.uniform(0, 0.3))
    dots = floats(np.clip(0.5 + log_uniform(random, 2, 100) * (tones - 0.5 + screens / 2), 0, 1))
    black, white = random.uniform(0, 0.2), random.uniform(0.8, 1)
    return in_colour(blur(floats(black + (white - black) * dots), random.uniform(0.2, 1.1)))
