import shutil
import tarfile
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def stored(tmp_path_factory):
    """The second release's office folder. Tests share it, so none writes to it."""
    folder = tmp_path_factory.mktemp("format_2")
    with tarfile.open(Path(__file__).with_name("format_2") / "office_folder.tar.xz") as archive:
        for member in archive:
            if member.isfile():
                (folder / member.name).parent.mkdir(parents=True, exist_ok=True)
                (folder / member.name).write_bytes(archive.extractfile(member).read())
    return folder


@pytest.fixture
def office(stored, tmp_path):
    return shutil.copytree(stored, tmp_path / "office")
