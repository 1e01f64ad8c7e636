import numpy as np
import pytest
from desktop import Desktop
from gimp_session import Session
from PIL import Image


@pytest.fixture(scope="session")
def noisy(source_dir):
    """A part of the sample photo, as 8-bit RGB."""
    return np.asarray(Image.open(source_dir / "data/sample.png").convert("RGB"))[90:218, 180:372]


@pytest.fixture(scope="session")
def photo(noisy, tmp_path_factory):
    path = tmp_path_factory.mktemp("photo") / "noisy.png"
    Image.fromarray(noisy).save(path)
    return path


@pytest.fixture(scope="session")
def denoised(session, photo):
    """The photo after the preset `fast`, which these tests use unless they say otherwise."""
    return session.result(photo)


@pytest.fixture(scope="session")
def desktop():
    server = Desktop()
    yield server
    server.close()


@pytest.fixture(scope="session")
def gui(gimp, desktop, tmp_path_factory):
    """A running GIMP with its windows."""
    running = Session(gimp, tmp_path_factory.mktemp("gui"), desktop.env)
    yield running
    running.close()
