"""plug-in-sparse-learn, and what becomes of its models."""

import numpy as np
import pytest
from gimp_session import ScriptError, Session, difference
from PIL import Image

SMALL = "filter-size=8 filter-count=6 learn-iterations=5"


def learn(session: Session, image, layer, path, overrides=SMALL, **options):
    session(session.learn_script(image, layer, overrides=overrides, path=path, **options))
    return np.load(path)


def test_a_saved_model_serves_scripts_and_the_command(session, command, run, photo, tmp_path):
    session(session.learn_script(*session.open(photo), overrides=SMALL, name="Café 50%"))
    result = session.result(photo, overrides="model='Café 50%'")
    out = tmp_path / "out.png"
    done = run([command, "--preset=fast", "--model=Café 50%", photo, out], session.env)
    assert done.returncode == 0, done.stdout
    assert difference(result, Image.open(out)).max() <= 1
    assert not np.array_equal(result, session.result(photo))


def test_a_dictionary_goes_to_numpy_and_back(session, photo, tmp_path):
    opened = session.open(photo)
    filters = learn(session, *opened, tmp_path / "first.npy")
    assert filters.squeeze().shape == (8, 8, 6)
    assert np.allclose((filters.squeeze() ** 2).sum(axis=(0, 1)), 1, atol=1e-4)
    overrides = f"model='{tmp_path}/first.npy' learn-iterations=0"
    assert np.allclose(
        learn(session, *opened, tmp_path / "again.npy", overrides), filters, atol=1e-6
    )


def test_a_transforms_filters_open_as_an_image(session, photo):
    script = session.learn_script(*session.open(photo), preset="balanced", draw=True)
    (layer,) = session.layers(session.number(script))
    picture = session.pixels(layer)
    assert min(picture.shape[:2]) >= 64
    assert np.ptp(picture) > 200


def test_only_the_selection_is_learned_from(session, noisy, tmp_path):
    changed = noisy.copy()
    changed[:20, :20] = changed[:, 150:] = (0, 255, 0)  # around the ellipse, and beside it
    models = []
    for pixels in noisy, changed:
        Image.fromarray(pixels).save(tmp_path / "in.png")
        image, layer = session.open(tmp_path / "in.png")
        session(f"(gimp-image-select-ellipse {image} CHANNEL-OP-REPLACE 0 0 150 150)")
        models += [
            learn(session, image, layer, tmp_path / "out.npy", source=source)
            for source in ("selection", "layer")
        ]
    assert np.array_equal(models[0], models[2])
    assert not np.array_equal(models[1], models[3])


def test_all_open_images_are_learned_from(session, photo, noisy, tmp_path):
    session("(for-each gimp-image-delete (listed (gimp-get-images)))")
    opened = session.open(photo)
    alone = learn(session, *opened, tmp_path / "out.npy")
    assert np.array_equal(learn(session, *opened, tmp_path / "out.npy", source="all"), alone)
    Image.fromarray(noisy[..., 1].T).save(tmp_path / "grey.png")
    session.open(tmp_path / "grey.png")
    assert not np.allclose(learn(session, *opened, tmp_path / "out.npy", source="all"), alone)


def test_the_suggestion_replaces_the_count(session, photo, tmp_path):
    overrides = "filter-size=8 filter-count=71 learn-iterations=1"
    filters = learn(session, *session.open(photo), tmp_path / "out.npy", overrides, suggest=True)
    assert filters.shape[-1] in set(range(6, 73)) - {71}


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({}, "would be lost"),
        ({"name": "../outside"}, "outside"),
        ({"name": "good", "source": "sky"}, "layer, selection or all"),
        ({"name": "good", "overrides": "filter-size=2"}, "filter-size"),
    ],
)
def test_errors_name_the_cause(session, photo, options, cause):
    with pytest.raises(ScriptError, match=cause):
        session(session.learn_script(*session.open(photo), **options))
