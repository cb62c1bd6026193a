"""The kept copies, and finding QGIS."""

import sys

import pytest

from planreview.cli.main import main
from planreview.cli.qgis_process import find_qgis
from planreview.core.base.errors import InputError
from planreview.core.jobs.exhibit import archive_exhibit, deliver_exhibit, review_folders


def drafts(folder, pdf):
    (folder / "draft.pdf").write_bytes(pdf)
    (folder / "draft.html").write_text('<!doctype html><meta name="generator" content="planreview exhibit">')
    return {".pdf": folder / "draft.pdf", ".html": folder / "draft.html"}


def touch(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.touch(0o755)
    return path


def test_a_different_exhibit_is_kept_beside_the_first_and_the_same_one_only_once(tmp_path):
    for pdf in (b"one /CreationDate (D:1)", b"two /CreationDate (D:2)", b"one /CreationDate (D:3)"):
        archive_exhibit(drafts(tmp_path, pdf), tmp_path / "review", "exhibit")
    kept = {path.name: path.read_bytes() for path in (tmp_path / "review/exhibits").iterdir()}
    assert sorted(kept) == ["exhibit-2.html", "exhibit-2.pdf", "exhibit.html", "exhibit.pdf"]
    assert kept["exhibit.pdf"] == b"one /CreationDate (D:1)"


def test_anothers_web_page_of_the_same_name_is_left_alone(tmp_path):
    (tmp_path / "report.html").write_text("the report")
    for _ in range(2):
        written = deliver_exhibit(drafts(tmp_path, b"pages"), tmp_path / "report.pdf")
        assert written[".html"].name == "report-exhibit.html"
    assert (tmp_path / "report.html").read_text() == "the report"


def test_a_review_named_twice_comes_once_and_another_folder_is_refused(example_review, tmp_path):
    assert review_folders([example_review, example_review / "review.json"]) == [example_review]
    with pytest.raises(InputError, match="holds no review"):
        review_folders([example_review, tmp_path])


def test_a_conda_environment_is_activated_and_our_own_python_is_kept_out(tmp_path):
    program = touch(tmp_path / "env/bin/qgis_process")
    (tmp_path / "env/conda-meta").mkdir()
    venv = {"VIRTUAL_ENV": "/venv", "PATH": "/venv/bin", "PYTHONPATH": "/venv/lib", "PROJ_LIB": "/venv/proj"}
    for named in (program, tmp_path / "env"):
        found = find_qgis({"PLANREVIEW_QGIS": str(named), **venv}, "linux")
        assert found.program == program
        assert found.environment["PROJ_DATA"] == str(tmp_path / "env/share/proj")
        assert not [value for value in found.environment.values() if "/venv" in value]


@pytest.mark.skipif(sys.platform == "win32", reason="a program there needs an extension")
def test_the_variable_comes_before_the_path(tmp_path):
    named, on_path = touch(tmp_path / "a/qgis_process"), touch(tmp_path / "b/qgis_process")
    assert find_qgis({"PATH": str(on_path.parent)}, "linux").program == on_path
    assert find_qgis({"PATH": str(on_path.parent), "PLANREVIEW_QGIS": str(named)}, "linux").program == named


def test_windows_gets_the_newest_install_and_its_own_screen(tmp_path):
    touch(tmp_path / "QGIS 3.4.1/bin/qgis_process-qgis.bat")
    newest = touch(tmp_path / "QGIS 3.40.2/bin/qgis_process-qgis-ltr.bat")
    found = find_qgis({"PROGRAMFILES": str(tmp_path)}, "win32")
    assert found.program == newest and "QT_QPA_PLATFORM" not in found.environment


@pytest.mark.parametrize("package", ["qgis-ltr", "qgis", "qgis-qt6"])
def test_osgeo4ws_program_is_run_through_its_batch_file_however_it_is_named(package, tmp_path):
    root = tmp_path / "QGIS 3.40.2"
    touch(root / "bin/o4w_env.bat")
    bare = touch(root / f"apps/{package}/bin/qgis_process.exe")
    with pytest.raises(InputError, match=f"runs only through .*qgis_process-{package}.bat"):
        find_qgis({"PLANREVIEW_QGIS": str(bare)}, "win32")
    launcher = touch(root / f"bin/qgis_process-{package}.bat")
    ways = [{"PLANREVIEW_QGIS": f'"{named}"'} for named in (bare, *bare.parents[:2], root, launcher)]
    for environment in [*ways, {"PATH": str(bare.parent)}, {"PROGRAMFILES": str(tmp_path)}]:
        assert find_qgis(environment, "win32").program == launcher


def test_condas_program_on_windows_needs_no_batch_file(tmp_path):
    program = touch(tmp_path / "env/Library/bin/qgis_process.exe")
    assert find_qgis({"PLANREVIEW_QGIS": str(tmp_path / "env")}, "win32").program == program


def test_without_qgis_it_says_how_to_get_it(tmp_path):
    with pytest.raises(InputError, match=r"not found.*qgis\.org.*PLANREVIEW_QGIS"):
        find_qgis({"PATH": str(tmp_path)}, "linux")


def test_a_wrong_variable_is_refused_and_not_passed_over(example_review, tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("PLANREVIEW_QGIS", str(tmp_path))
    assert main(["exhibit", str(example_review), "--out", str(tmp_path / "a.pdf")]) == 1
    assert "there is no qgis_process" in capsys.readouterr().err


@pytest.mark.parametrize(
    "words", ["--out a.pdf", "r", "r --save-template a.qpt", "r --out a.pdf --hearing-date May"]
)
def test_wrong_usage(words):
    with pytest.raises(SystemExit, match="2"):
        main(["exhibit", *words.split()])
