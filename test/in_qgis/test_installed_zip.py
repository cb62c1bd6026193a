"""The plugin as a user installs it, run by qgis_process with no rasterio, fiona or bundled library."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
import zipfile
from importlib.util import find_spec
from pathlib import Path

import made_sheets
import pytest
from plan_forms import dxf_polylines
from plan_forms_gis import written

import planreview

ROOT = Path(planreview.__file__).parent
OF_THE_RUN = ("reviewed_at", "versions")
PLUGINS = "profiles/default/python/plugins"
BUNDLED = ("charset_normalizer", "ezdxf", "fonttools", "pyparsing", "pypdf", "tomlkit", "typing_extensions")
OLD_PYPDF = "4.0.2"
NEIGHBOR = """
import sys
from pathlib import Path
sys.path.append(str(Path(__file__).parent / "vendor"))
import pypdf
"""
EDIT_THE_OFFICE_FILE = """
import sys
from importlib.util import find_spec
from pathlib import Path
from qgis.core import QgsApplication
assert not any(map(find_spec, ("ezdxf", "pypdf", "tomlkit", "charset_normalizer")))
sys.path.insert(0, sys.argv[1])
from planreview.core.office.editing import save_settings
save_settings(Path("office.toml"), {"dem": "new.tif"})
"""


@pytest.fixture(scope="module")
def stock_python(tmp_path_factory):
    """The environment of a Python that has what this one has, less every library that the zip carries."""
    folder, installed = tmp_path_factory.mktemp("stock"), Path(sysconfig.get_path("purelib"))
    (packages := folder / "packages").mkdir()
    for entry in installed.iterdir():
        if not entry.name.lower().startswith(BUNDLED):
            (packages / entry.name).symlink_to(entry)
    (folder / "sitecustomize.py").write_text(
        f"import sys\nsys.path[sys.path.index({str(installed)!r})] = {str(packages)!r}\n"
    )
    return os.environ | {"PYTHONPATH": os.pathsep.join([str(folder), os.environ["PYTHONPATH"]])}


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed")
    subprocess.run([sys.executable, ROOT / ".ci/make_zip.py", folder], check=True)
    with zipfile.ZipFile(next(folder.glob("*.zip"))) as archive:
        archive.extractall(folder / PLUGINS)
    return folder


@pytest.fixture(scope="module")
def qgis_process(home, stock_python):
    def run(*words):
        environment = stock_python | {"QGIS_CUSTOM_CONFIG_PATH": str(home)}
        return subprocess.run(
            ["qgis_process", *map(str, words)], env=environment, cwd=home, capture_output=True, text=True
        )

    assert run("plugins", "enable", "planreview").returncode == 0
    return run


def assert_same_review(qgis_process, tmp_path, submission, **data):
    given = [f"{key.upper()}={path}" for key, path in data.items()]
    done = qgis_process(
        "run",
        "planreview:reviewsubmission",
        "--",
        f"SUBMISSION={submission}",
        f"OUTPUT_FOLDER={tmp_path / 'qgis'}",
        *given,
    )
    assert done.returncode == 0, done.stderr
    in_qgis = json.loads((tmp_path / "qgis/review.json").read_text("utf-8"))
    alone = planreview.review(submission, tmp_path / "alone", **data)
    assert in_qgis | dict.fromkeys(OF_THE_RUN) == alone | dict.fromkeys(OF_THE_RUN)


def test_this_qgis_stands_for_a_stock_install():
    assert [name for name in ("rasterio", "fiona") if find_spec(name)] == []


def test_the_example(qgis_process, example, tmp_path):
    assert_same_review(qgis_process, tmp_path, example.submission, office=example.office)


def test_the_real_house_lot(qgis_process, shared, tmp_path):
    data = shared / "data"
    assert_same_review(
        qgis_process, tmp_path, data / "plans/house_lot", reference=data / "dane/reference.gpkg"
    )


def test_a_refusal_names_its_cause(qgis_process, tmp_path):
    done = qgis_process(
        "run", "planreview:reviewsubmission", "--", "SUBMISSION=absent.zip", f"OUTPUT_FOLDER={tmp_path}"
    )
    assert done.returncode != 0
    assert "no file or folder" in done.stderr
    assert "Traceback" not in done.stderr


def test_a_drawing(qgis_process, tmp_path):
    (tmp_path / "sent").mkdir()
    assert_same_review(qgis_process, tmp_path, written(dxf_polylines(), tmp_path / "sent"))
    assert json.loads((tmp_path / "qgis/review.json").read_text("utf-8"))["measures"]["site_sqft"] == 120_000


def test_a_pdf_sheet(qgis_process, tmp_path):
    done = qgis_process(
        "run",
        "planreview:reviewsubmission",
        "--",
        f"SUBMISSION={made_sheets.submission(tmp_path / 'sent') / 'plan.pdf'}",
        f"OUTPUT_FOLDER={tmp_path / 'qgis'}",
    )
    assert done.returncode == 0, done.stderr
    assert json.loads((tmp_path / "qgis/review.json").read_text("utf-8"))["measures"]["strip_sqft"] == 150


def test_a_real_drawing(qgis_process, shared, tmp_path):
    (sent := tmp_path / "sent").mkdir()
    shutil.copy(shared / "data/plans/house_lot.dxf", sent)
    (sent / "application.toml").write_text('[layers]\nsite = "boundry"\ndisturbed = "Erosion"\n')
    assert_same_review(qgis_process, tmp_path, sent)


def test_a_real_pdf_sheet(qgis_process, shared, tmp_path):
    (sent := tmp_path / "sent").mkdir()
    shutil.copy(shared / "data/sheets/lake_erosion.pdf", sent)
    shutil.copy(shared / "data/sheets/lake_erosion.toml", sent / "takeoff.toml")
    assert_same_review(qgis_process, tmp_path, sent)


def test_the_office_file_is_edited_with_the_libraries_in_the_zip(home, stock_python, tmp_path):
    (tmp_path / "office.toml").write_bytes('dem = "old.tif"  # Ren\u00e9e\'s\n'.encode("cp1252"))
    script = [sys.executable, "-c", EDIT_THE_OFFICE_FILE, home / PLUGINS]
    done = subprocess.run(script, env=stock_python, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert (tmp_path / "office.toml").read_text("utf-8") == 'dem = "new.tif"  # Ren\u00e9e\'s\n'


@pytest.fixture(scope="module")
def neighbor(home):
    """Another plugin, which carries an old pypdf."""
    folder, wheels = home / PLUGINS / "neighbor", ROOT / ".dev/wheels"
    wheel = wheels / f"pypdf-{OLD_PYPDF}-py3-none-any.whl"
    if not wheel.exists():
        download = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps", "--dest", wheels]
        subprocess.run([*download, f"pypdf=={OLD_PYPDF}"], check=True)
    shutil.unpack_archive(wheel, folder / "vendor", "zip")
    (folder / "metadata.txt").write_text("[general]\nname=Neighbor\nversion=1\nqgisMinimumVersion=3.0\n")
    (folder / "__init__.py").write_text(NEIGHBOR)


@pytest.mark.parametrize("order", [("neighbor", "planreview"), ("planreview", "neighbor")], ids="-".join)
def test_it_and_a_plugin_with_an_old_pypdf_each_keep_their_own(order, neighbor, home, stock_python, tmp_path):
    made_sheets.submission(tmp_path / "sheet")
    (tmp_path / "cad").mkdir()
    drawing = written(dxf_polylines(), tmp_path / "cad")
    script = [sys.executable, ROOT / "test/support/two_plugins.py", home / PLUGINS, drawing, *order]
    done = subprocess.run(script, env=stock_python, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout) == {
        "strip_sqft": 150,
        "site_sqft": 120_000,
        "their_pypdf": OLD_PYPDF,
        "their_pages": 1,
        "importable": ["pypdf"],
        "our_top_level_modules": ["planreview"],
        "our_finders": [],
        "our_paths": [],
        "shared_loggers": [],
        "left_after_unloading": [],
        "site_sqft_after_reloading": 120_000,
    }
