"""The wheel and the plugin's zip hold the whole product, and nothing else."""

import ast
import os
import re
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import pytest
from packaging.version import Version

import planreview

ROOT = Path(planreview.__file__).parent
PINNED = dict(re.findall(r"(?m)^(\w+)==(\S+)", (ROOT / ".ci/bundled.txt").read_text("utf-8")))
IMPORT_EVERY_COPY = """
import codecs, contextlib, importlib, sys, typing
from pathlib import Path
sys.path.insert(0, sys.argv[1])
before = dict(vars(typing))
for path in sorted(Path(sys.argv[1], "renamed/libraries").rglob("*.py")):
    parts = path.relative_to(sys.argv[1]).with_suffix("").parts
    try:
        importlib.import_module(".".join(parts).removesuffix(".__init__"))
    except ModuleNotFoundError as error:
        print(error.name)
assert vars(typing) == before
for look_up, name in ((codecs.lookup_error, "dxfreplace"), (codecs.lookup, "x_mac_japanese_ttx")):
    look_up(f"planreview_{name}")
    with contextlib.suppress(LookupError):
        sys.exit(f"{look_up(name)} is registered for everyone")
assert not {name.lower() for name in sys.modules} & {"typing_extensions", *sys.argv[2:]}
"""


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


@pytest.mark.parametrize("library", PINNED)
def test_the_zip_carries_each_librarys_license(plugin_zip, library):
    about = zipfile.Path(plugin_zip, f"planreview/libraries/{library}-{PINNED[library]}.dist-info/")
    assert (about / "licenses/LICENSE").read_bytes()


def test_the_zip_carries_releases_that_pip_would_accept():
    required = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["dependencies"]
    oldest = dict(line.replace("-", "_").split(">=") for line in required)
    both = oldest.keys() & PINNED.keys()
    assert both == {"charset_normalizer", "ezdxf", "pypdf", "tomlkit"}
    assert all(Version(PINNED[name]) >= Version(oldest[name]) for name in both)


def test_nothing_in_the_zip_imports_a_library_by_its_public_name(plugin_zip):
    statement = re.compile(rf"(?im)^\s*(?:from|import)\s+(?:{'|'.join(PINNED)}|typing_extensions)\b")
    with zipfile.ZipFile(plugin_zip) as archive:
        sources = {name: archive.read(name).decode() for name in archive.namelist() if name.endswith(".py")}
    for name, source in sources.items():
        if statement.search(source):  # which may be an example in a docstring
            nodes = ast.walk(ast.parse(source))
            imports = [ast.unparse(node) for node in nodes if isinstance(node, ast.Import | ast.ImportFrom)]
            assert not list(filter(statement.match, imports)), name
    assert not [name for name in sources if "/addons/" in name or name.endswith("__main__.py")]


def test_the_copies_import_each_other_under_any_folder_name(plugin_zip, tmp_path):
    with zipfile.ZipFile(plugin_zip) as archive:
        archive.extractall(tmp_path)
    (tmp_path / "planreview").rename(tmp_path / "renamed")
    done = subprocess.run(
        [sys.executable, "-c", IMPORT_EVERY_COPY, tmp_path, *PINNED],
        env=os.environ | {"XDG_CACHE_HOME": str(tmp_path)},  # so that ezdxf reads the system's fonts afresh
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    assert "renamed" not in done.stdout  # only optional packages are missing


def test_the_copy_of_fonttools_finds_a_table_by_its_name(plugin_zip):
    script = (
        "import sys; sys.path.insert(0, sys.argv[1]); from planreview.libraries.fontTools import ttLib;"
        "print(ttLib.getTableClass('name').__module__)"
    )
    done = subprocess.run([sys.executable, "-Ic", script, plugin_zip], capture_output=True, text=True)
    assert done.stdout.strip() == "planreview.libraries.fontTools.ttLib.tables._n_a_m_e", done.stderr
