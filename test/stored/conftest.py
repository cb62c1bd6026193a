import shutil
import tarfile
from pathlib import Path

import pytest


def unpack(name, folder):
    with tarfile.open(Path(__file__).with_name("format_2") / name) as archive:
        for member in archive:
            if member.isfile() or member.islnk():
                (folder / member.name).parent.mkdir(parents=True, exist_ok=True)
                (folder / member.name).write_bytes(archive.extractfile(member).read())
    return folder


@pytest.fixture(scope="session")
def stored(tmp_path_factory):
    """The second release's office folder. Tests share it, so none writes to it."""
    return unpack("office_folder.tar.xz", tmp_path_factory.mktemp("format_2"))


@pytest.fixture
def varied(tmp_path):
    """Two rounds, with 82% and 15% stay-on, under a variance from which the second release read 3%."""
    return unpack("variance_folder.tar.xz", tmp_path / "varied") / "cases"


@pytest.fixture
def takeoffs(tmp_path):
    """A tracing with no review, one edited after its review, and shapes traced on a drawing."""
    return unpack("takeoffs.tar.xz", tmp_path / "takeoffs")


@pytest.fixture
def office(stored, tmp_path):
    return shutil.copytree(stored, tmp_path / "office")


@pytest.fixture
def irregular(tmp_path):
    """A register of the second release, with two cases numbered TBD, a denied revision and some slips."""
    return unpack("irregular_cases.tar.xz", tmp_path / "county") / "cases"
