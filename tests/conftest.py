import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session", autouse=True)
def private_home(tmp_path_factory):
    """Keep every test off the network and out of the user's stored models."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SEGMORPH_OFFLINE", "1")
        patch.setenv("SEGMORPH_HOME", str(tmp_path_factory.mktemp("home")))
        yield


@pytest.fixture
def working_directory(tmp_path, monkeypatch):
    """Run the test in an empty directory, with no stored models."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SEGMORPH_HOME", str(tmp_path / "home"))


@pytest.fixture(scope="session")
def data():
    """The directory of public data sets."""
    directory = os.environ.get("SEGMORPH_DATA")
    if not directory or not Path(directory).is_dir():
        pytest.skip("SEGMORPH_DATA names no directory of data sets")
    return Path(directory)
