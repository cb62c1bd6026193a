"""Load the checkout as `planreview`, whatever its folder is called."""

import importlib.util
import os
import sys
from pathlib import Path

import pytest
from hypothesis import settings

ROOT = Path(__file__).resolve().parents[1]

# The checkout's processing/ would hide QGIS's own.
sys.path[:] = [entry for entry in sys.path if Path(entry).resolve() != ROOT]
spec = importlib.util.spec_from_file_location(
    "planreview", ROOT / "__init__.py", submodule_search_locations=[str(ROOT)]
)
sys.modules["planreview"] = importlib.util.module_from_spec(spec)
spec.loader.exec_module(sys.modules["planreview"])

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """Real data and the ordinance's text, which may not be redistributed and so lie beside the checkout."""
    folder = ROOT.parent / "shared"
    if not (folder / "data").is_dir():
        pytest.skip("needs the real data in ../shared, which is not part of the project")
    return folder


@pytest.fixture(scope="session")
def example(tmp_path_factory):
    """The bundled example's files. Tests share them, so copy before changing any."""
    from planreview.core.jobs.example import write_example

    return write_example(tmp_path_factory.mktemp("example"))


@pytest.fixture(scope="session")
def example_review(example, tmp_path_factory):
    """The folder of the example's review. Tests share it, so copy before changing it."""
    from planreview.core.jobs.review import ReviewRequest, review_into
    from planreview.core.office.settings import load_office

    folder = tmp_path_factory.mktemp("example_review")
    review_into(folder, ReviewRequest((example.submission,), office=load_office(example.office)))
    return folder


@pytest.fixture(scope="session", autouse=True)
def loader_folder(tmp_path_factory):
    """A folder on sys.path, from which a spawned worker imports the checkout as `planreview`."""
    folder = tmp_path_factory.mktemp("loader")
    (folder / "planreview.py").write_text(
        "import importlib.util, sys\n"
        f"spec = importlib.util.spec_from_file_location(__name__, {str(ROOT / '__init__.py')!a})\n"
        "sys.modules[__name__] = importlib.util.module_from_spec(spec)\n"
        "spec.loader.exec_module(sys.modules[__name__])\n"
    )
    sys.path.insert(0, str(folder))
    return folder


@pytest.fixture
def importable(loader_folder, monkeypatch):
    """Let a Python that the test starts import the checkout as `planreview`."""
    monkeypatch.setenv(
        "PYTHONPATH", str(loader_folder), prepend=os.pathsep if os.getenv("PYTHONPATH") else None
    )


@pytest.fixture(autouse=True)
def own_cache(tmp_path_factory, monkeypatch):
    """No register's index is left in the user's home."""
    monkeypatch.setenv("PLANREVIEW_CACHE", str(tmp_path_factory.getbasetemp() / "cache"))


@pytest.fixture
def register_office(tmp_path):
    from offices import RegisterOffice

    return RegisterOffice(tmp_path)
