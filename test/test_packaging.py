"""The wheel and the plugin's zip hold the whole product, and nothing else."""

import os
import subprocess
import sys
import zipfile
from pathlib import Path

import planreview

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


def test_the_zip_is_what_the_plugin_repository_asks_for(tmp_path):
    subprocess.run([sys.executable, ROOT / ".ci/make_zip.py", tmp_path], check=True)
    (path,) = tmp_path.iterdir()
    with zipfile.ZipFile(path) as archive:
        names = archive.namelist()
        assert [name for name in names if b"\0" in archive.read(name)] == []
    assert {"planreview/metadata.txt", "planreview/__init__.py", "planreview/LICENSE"} <= set(names)
    assert not [name for name in names if not name.startswith("planreview/") or "/test/" in name]
    assert path.stat().st_size < 25e6
