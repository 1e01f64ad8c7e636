"""plug-in-sparse-denoise on the images that users bring."""

import numpy as np
import pytest
from gimp_session import ScriptError, difference, roughness
from PIL import Image, ImageCms

# GIMP numbers a precision as its type plus 0 for linear light, or 50 for the profile's curve.
TYPES = {"u8": 100, "u16": 200, "u32": 300, "half": 500, "float": 600, "double": 700}
ENCODINGS = {"linear": 0, "non-linear": 50}


def save(pixels, path, **options):
    Image.fromarray(pixels).save(path, **options)
    return path


def with_alpha(pixels):
    """Transparent, then half transparent, then opaque, from left to right."""
    alpha = np.full(pixels.shape[:2], 255, np.uint8)
    alpha[:, :32], alpha[:, 32:64] = 0, 128
    return np.dstack([pixels, alpha])


def select(session, image, x, y, width, height):
    session(f"(gimp-image-select-rectangle {image} CHANNEL-OP-REPLACE {x} {y} {width} {height})")


KINDS = {
    "rgb": lambda pixels: pixels,
    "rgba": with_alpha,
    "grey": lambda pixels: pixels[..., 1],
    "grey-alpha": lambda pixels: with_alpha(pixels[..., 1]),
}


@pytest.mark.parametrize(
    ("kind", "preset", "strength", "settings"),
    [
        ("rgb", "balanced", 1, {}),
        ("rgb", "dictionary-24", 1, {}),
        ("rgb", "fast", 0.5, {"grain": 0.3, "sigma": 12}),
        ("rgba", "fast", 1, {}),
        ("grey", "balanced", 1, {"solver": "cbpdn"}),
        ("grey-alpha", "fast", 1, {}),
    ],
)
def test_agrees_with_the_command(
    session, command, run, noisy, tmp_path, kind, preset, strength, settings
):
    pixels = KINDS[kind](noisy)
    path, out = save(pixels, tmp_path / "in.png"), tmp_path / "out.png"
    options = [f"--{key}={value}" for key, value in {**settings, "strength": strength}.items()]
    done = run([command, "--preset", preset, *options, path, out])
    assert done.returncode == 0, done.stdout
    overrides = " ".join(f"{key}={value}" for key, value in settings.items())
    result = session.result(path, preset=preset, strength=strength, overrides=overrides)
    assert difference(result, np.atleast_3d(Image.open(out))).max() <= 1
    assert roughness(result) < roughness(pixels)


def test_sixteen_bits_keep_their_depth(session, noisy, tmp_path):
    deep = noisy[..., 1].astype(np.uint16) * 257
    result = session.result(save(deep, tmp_path / "deep.tif"))
    shallow = session.result(save(noisy[..., 1], tmp_path / "shallow.png"))
    assert (result % 257 != 0).mean() > 0.5
    assert difference(result / 257, shallow).mean() < 0.5


@pytest.mark.parametrize("encoding", ENCODINGS)
@pytest.mark.parametrize("kind", TYPES)
def test_every_precision(session, photo, noisy, denoised, kind, encoding):
    image, layer = session.open(photo)
    if (kind, encoding) != ("u8", "non-linear"):
        session(f"(gimp-image-convert-precision {image} {TYPES[kind] + ENCODINGS[encoding]})")
    before = session.pixels(layer)
    session.denoise(image, layer, strength=0)
    assert session.pixels(layer).tobytes() == before.tobytes()

    session.denoise(image, layer)
    after = session.pixels(layer)
    assert after.dtype == before.dtype
    assert roughness(after) < roughness(before)
    if kind != "u8":
        session(f"(gimp-image-convert-precision {image} 150)")
        change = difference(noisy, denoised).mean()
        assert difference(session.pixels(layer), denoised).mean() < change / 2


def test_works_in_the_images_own_colour_space(session, noisy, denoised, tmp_path):
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    swapped = srgb.replace(b"rXYZ", b"swap").replace(b"bXYZ", b"rXYZ").replace(b"swap", b"bXYZ")
    result = session.result(save(noisy, tmp_path / "swapped.png", icc_profile=swapped))
    assert difference(result, denoised).max() <= 1


def test_floats_keep_their_range_and_a_nan_stays_alone(session, noisy, tmp_path):
    pixels = (noisy[..., 1] / 50 - 1).astype(np.float32)
    pixels[60, 90] = np.nan
    image, layer = session.open(save(pixels, tmp_path / "float.tif"))
    session.denoise(image, layer)
    result = session.pixels(layer)[..., 0]
    others = np.isfinite(pixels)
    assert np.isfinite(result[others]).all()
    assert result[others].min() < -0.5 and result[others].max() > 3
    assert roughness(result) < roughness(pixels)


def test_alpha_and_hidden_colour_stay_as_they_were(session, noisy, tmp_path):
    pixels = with_alpha(noisy)
    result = session.result(save(pixels, tmp_path / "alpha.png"))
    assert np.array_equal(result[..., 3], pixels[..., 3])
    assert np.array_equal(result[:, :32], pixels[:, :32])
    pixels[:, :32, :3] = (0, 255, 0)
    other = session.result(save(pixels, tmp_path / "green.png"))
    assert np.array_equal(other[:, 32:], result[:, 32:])


@pytest.mark.parametrize("size", [(1, 1), (1, 77), (5, 3)])
def test_tiny_images(session, noisy, tmp_path, size):
    pixels = noisy[: size[0], : size[1]]
    result = session.result(save(pixels, tmp_path / "tiny.png"), preset="balanced")
    assert result.shape == pixels.shape
    assert difference(result.mean(), pixels.mean()) < 5


@pytest.mark.parametrize("offset", [(0, 0), (25, 10), (-20, -15)])
def test_a_selection_gets_the_pixels_of_the_whole_layers_result(
    session, photo, noisy, denoised, offset
):
    image, layer = session.open(photo)
    session(f"(gimp-layer-set-offsets {layer} {offset[0]} {offset[1]})")
    select(session, image, 40, 30, 70, 50)
    session.denoise(image, layer)
    x, y = 40 - offset[0], 30 - offset[1]
    expected = noisy.copy()
    expected[y : y + 50, x : x + 70] = denoised[y : y + 50, x : x + 70]
    assert np.array_equal(session.pixels(layer), expected)


def test_a_feathered_selection_blends(session, photo, noisy):
    whole = session.result(photo, overrides="sigma=40")
    image, layer = session.open(photo)
    select(session, image, 50, 30, 90, 70)
    session(f"(gimp-selection-feather {image} 20)")
    session.denoise(image, layer, overrides="sigma=40")
    result = session.pixels(layer)
    assert np.array_equal(result[:, :20], noisy[:, :20])
    assert difference(result, whole)[60:70, 85:105].max() <= 1
    edge = np.s_[55:75, 49:51]
    share = difference(result, noisy)[edge].sum() / difference(whole, noisy)[edge].sum()
    assert 0.3 < share < 0.7


def test_a_selection_beside_the_layer_changes_nothing(session, photo, noisy):
    image, layer = session.open(photo)
    session(f"(gimp-layer-set-offsets {layer} 100 0)")
    select(session, image, 0, 0, 50, 50)
    session.denoise(image, layer)
    assert np.array_equal(session.pixels(layer), noisy)


@pytest.mark.parametrize(
    ("make", "attach"),
    [
        ("(gimp-layer-create-mask {layer} ADD-MASK-COPY)", "(gimp-layer-add-mask {layer} {new})"),
        (
            '(gimp-channel-new-from-component {image} CHANNEL-GREEN "green")',
            "(gimp-image-insert-channel {image} {new} 0 0)",
        ),
    ],
    ids=["mask", "channel"],
)
def test_masks_and_channels(session, photo, noisy, make, attach):
    image, layer = session.open(photo)
    new = session.number(make.format(image=image, layer=layer))
    session(attach.format(image=image, layer=layer, new=new))
    before = session.pixels(new)
    session.denoise(image, new)
    after = session.pixels(new)
    assert roughness(after) < roughness(before)
    assert difference(after.mean(), before.mean()) < 1
    assert np.array_equal(session.pixels(layer), noisy)
    with pytest.raises(ScriptError, match="cannot be a new layer"):
        session.denoise(image, new, overrides="result=new-layer")


def add_copy(session, image, layer):
    copy = session.number(f"(gimp-layer-new-from-drawable {layer} {image})")
    session(f"(gimp-image-insert-layer {image} {copy} 0 0)")
    return copy


def test_several_layers_are_all_denoised_or_none(gimp3, session, photo, noisy, denoised):
    image, layer = session.open(photo)
    copy = add_copy(session, image, layer)
    session(f"(gimp-item-set-lock-content {copy} TRUE)")
    with pytest.raises(ScriptError, match="locked"):
        session.denoise(image, layer, copy)
    assert np.array_equal(session.pixels(layer), noisy)
    session(f"(gimp-item-set-lock-content {copy} FALSE)")
    session.denoise(image, layer, copy)
    assert np.array_equal(session.pixels(layer), denoised)
    assert np.array_equal(session.pixels(copy), denoised)


def test_result_to_a_new_layer(session, photo, noisy, denoised):
    image, layer = session.open(photo)
    session(f"(gimp-layer-set-offsets {layer} 7 9)")
    session.denoise(image, layer, overrides="result=new-layer")
    new, old = session.layers(image)
    assert old == layer
    assert np.array_equal(session.pixels(old), noisy)
    assert np.array_equal(session.pixels(new), denoised)
    assert session(f"(gimp-drawable-get-offsets {new})") == "(7 9)"


def indexed(session, image, layer):
    session(f'(gimp-image-convert-indexed {image} 0 0 16 FALSE FALSE "")')
    return [layer]


def group(session, image, layer):
    parent = int(session(f"(new-group {image})"))
    session(f"(gimp-image-insert-layer {image} {parent} 0 0)")
    session(f"(gimp-image-reorder-item {image} {layer} {parent} 0)")
    return [parent]


def locked(session, image, layer):
    session(f"(gimp-item-set-lock-content {layer} TRUE)")
    return [layer]


def in_locked_group(session, image, layer):
    locked(session, image, *group(session, image, layer))
    return [layer]


def plain(session, image, layer):
    return [layer]


@pytest.mark.parametrize(
    ("prepare", "options", "cause"),
    [
        (indexed, {}, "is indexed"),
        (group, {}, "is a layer group"),
        (locked, {}, "are locked"),
        (in_locked_group, {}, "are locked"),
        (plain, {"strength": 9}, "strength.* 4"),
        (plain, {"strength": -1}, "strength.* 0"),
        (plain, {"preset": "sharp"}, "sharp.*balanced"),
        (plain, {"overrides": "grain=2"}, "grain.* 1"),
        (plain, {"overrides": "gain=1"}, "gain"),
        (plain, {"overrides": "result=elsewhere"}, "replace or new-layer"),
        (plain, {"overrides": "model='100%s <b>' result=new-layer"}, "100%s <b>"),
    ],
)
def test_errors_name_the_cause_and_change_nothing(session, photo, prepare, options, cause):
    image, layer = session.open(photo)
    drawables = prepare(session, image, layer)
    session(f"(gimp-image-clean-all {image})")
    with pytest.raises(ScriptError, match=f"(?s){cause}"):
        session.denoise(image, *drawables, **options)
    assert session.number(f"(gimp-image-is-dirty {image})") == 0


def test_no_drawable_is_an_error(session, photo):
    image, _ = session.open(photo)
    with pytest.raises(ScriptError, match=r"No layer, mask or channel|invalid ID for .*'drawable'"):
        session(f"(denoise-nothing {image})")
