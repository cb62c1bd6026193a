"""The wheel and the plugin's zip hold the whole product, and nothing else."""

import os
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import pytest

import planreview
from planreview.core.base.libraries import OLDEST

ROOT = Path(planreview.__file__).parent


def test_the_wheel_reviews_the_example_outside_the_checkout(tmp_path):
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True
    )
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
    script = (
        "from planreview.cli.main import main; import planreview; print(planreview.__file__);"
        "main(['example', '.']);"
        "main(['review', 'creekside', '--office', 'office/office.toml', '--out', 'out']);"
        "main(['letter', 'out']); main(['record', 'out', '--out', 'record.zip'])"
    )
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
    done = subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, env=environment, capture_output=True, text=True
    )
    assert done.stdout.startswith(str(tmp_path / "site")), done.stderr
    assert (tmp_path / "record.zip").exists(), done.stderr
    assert "Deficiency notice" in done.stdout


@pytest.fixture(scope="module")
def plugin_zip(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    subprocess.run([sys.executable, ROOT / ".ci/make_zip.py", folder], check=True)
    (path,) = folder.iterdir()
    return path


def test_the_zip_is_what_the_plugin_repository_asks_for(plugin_zip):
    with zipfile.ZipFile(plugin_zip) as archive:
        names = archive.namelist()
        assert [name for name in names if b"\0" in archive.read(name)] == []
    assert {"planreview/metadata.txt", "planreview/__init__.py", "planreview/LICENSE"} <= set(names)
    assert not [name for name in names if not name.startswith("planreview/") or "/test/" in name]
    assert plugin_zip.stat().st_size < 25e6


@pytest.mark.parametrize("library", OLDEST)
def test_the_zip_carries_a_release_that_will_do_with_its_licence(plugin_zip, library):
    carried = zipfile.Path(plugin_zip, "planreview/libraries/")
    assert (carried / library / "__init__.py").is_file() or (carried / f"{library}.py").is_file()
    (about,) = (one for one in carried.iterdir() if one.name.startswith(f"{library.lower()}-"))
    assert (about / "licenses/LICENSE").read_bytes()
    assert tuple(map(int, about.name.split("-")[1].split(".")[:2])) >= OLDEST[library]


def test_pip_and_the_plugin_ask_for_the_same_releases():
    required = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["dependencies"]
    asked = dict(line.replace("-", "_").split(">=") for line in required)
    both = asked.keys() & OLDEST.keys()
    assert both >= {"charset_normalizer", "ezdxf", "pypdf", "tomlkit"}
    assert all(tuple(map(int, asked[name].split("."))) == OLDEST[name] for name in both)


@pytest.mark.parametrize(("release", "used"), [(None, "ours"), ("0.12.9", "ours"), ("0.13.0", "theirs")])
def test_an_installed_library_wins_if_it_is_new_enough(plugin_zip, tmp_path, release, used):
    with zipfile.ZipFile(plugin_zip) as archive:
        archive.extractall(tmp_path / "ours", [name for name in archive.namelist() if "ezdxf/" not in name])
    if release:
        (about := tmp_path / f"theirs/tomlkit-{release}.dist-info").mkdir(parents=True)
        (about / "METADATA").write_text(f"Name: tomlkit\nVersion: {release}\n")
        (tmp_path / "theirs/tomlkit.py").touch()
    script = "import sys; sys.path += sys.argv[1:]; import planreview.core, tomlkit; print(tomlkit.__file__)"
    done = subprocess.run(
        [sys.executable, "-IS", "-c", script, tmp_path / "ours", tmp_path / "theirs"],
        capture_output=True,
        text=True,
    )
    assert done.stdout.startswith(str(tmp_path / used)), done.stderr
