import numpy as np
import pytest
from PIL import Image


@pytest.fixture
def denoise(command, run, tmp_path):
    """Denoises 8-bit pixels through the command, with no settings but those given."""
    if not command.exists():
        pytest.skip("the command is not built: libvips is missing")

    def call(pixels, *options):
        source, target = tmp_path / "noisy.png", tmp_path / "clean.png"
        Image.fromarray(pixels.squeeze()).save(source, compress_level=1)
        result = run([command, "--force", *options, source, target])
        assert result.returncode == 0, result.stdout
        with Image.open(target) as image:
            return np.atleast_3d(np.asarray(image))

    return call
