"""DWG, through the real dwg2dxf, and through stand-ins that fail as it can."""

import shlex
import shutil
import subprocess
import sys
import zipfile

import ezdxf
import pytest
from drawn_plans import LIMITS, LOT, on_grid
from plan_forms_cad import dxf, outlines
from plan_forms_gis import shapefiles, site, written
from plan_forms_reading import notes_of

from planreview.cli.main import main
from planreview.core.base.errors import InputError
from planreview.core.intake import limits
from planreview.core.intake.plan_reader import read_plan
from planreview.core.intake.settings import IntakeSettings
from planreview.core.intake.submission import open_submission

A_DWG = {"plan.dwg": b"AC1015" + bytes(200)}


@pytest.fixture(scope="module")
def real_dwg(tmp_path_factory):
    if not shutil.which("dxf2dwg"):
        pytest.skip("needs LibreDWG's dwg2dxf and dxf2dwg on PATH")
    folder, document = tmp_path_factory.mktemp("dwg"), ezdxf.new("R2000")
    for layer, ring in (("site", LOT), ("disturbed", LIMITS)):
        document.layers.add(layer)
        document.modelspace().add_lwpolyline(
            [on_grid(*at) for at in ring], close=True, dxfattribs={"layer": layer}
        )
    document.saveas(folder / "made.dxf")
    subprocess.run(
        ["dxf2dwg", "-y", "-o", "made.dwg", "made.dxf"], cwd=folder, check=True, capture_output=True
    )
    return (folder / "made.dwg").read_bytes()


@pytest.fixture
def read_through(tmp_path):
    def read(body, files=A_DWG):
        program, script = tmp_path / "converter", f"import pathlib, sys, time\n{body}\n"
        # Python's own path may hold a space, which a #! line cannot.
        program.write_text(f"#!/bin/sh\nexec {shlex.join([sys.executable, '-c', script])}\n")
        program.chmod(0o755)
        (tmp_path / "sent").mkdir()
        with open_submission(written(files, tmp_path / "sent"), dwg2dxf=program) as submission:
            return read_plan(submission, IntakeSettings())

    return read


def test_a_dwg_is_measured_and_is_the_file_on_record(real_dwg, read):
    plan = read({"pl\u00e4n 1.dwg": real_dwg})
    assert (plan.site.area, plan.disturbed.area) == (29_250, 12_000)
    assert [file.name for file in plan.files] == ["pl\u00e4n 1.dwg"]
    assert "was converted by LibreDWG" in notes_of(plan)


def test_a_truncated_dwg_is_refused(real_dwg, read):
    with pytest.raises(InputError, match=r"dwg2dxf (could not convert|made nothing usable of) plan\.dwg"):
        read({"plan.dwg": real_dwg[:900]})


def test_without_the_converter_both_ways_forward_are_given(read, monkeypatch):
    monkeypatch.setenv("PATH", "")
    with pytest.raises(InputError, match=r"Install LibreDWG.*Or ask the engineer to save the drawing as DXF"):
        read(A_DWG)


def test_what_the_converter_drops_is_prominent(read_through):
    made = f"pathlib.Path('out.dxf').write_bytes({dxf(*outlines())['plan.dxf']!r})"
    log = "print('ERROR: harmless\\nWarning: Unknown Class entity 512 AECC_CONTOUR (0x1)', file=sys.stderr)"
    notes = notes_of(read_through(f"{made}; {log}"), prominent=True)
    assert ("left objects of these kinds out of plan.dwg: AECC_CONTOUR" in notes, "harmless" in notes) == (
        True,
        False,
    )


@pytest.mark.parametrize(
    ("body", "files", "cause"),
    [
        ("time.sleep(60)", A_DWG, r"within the limit of 0\.5 seconds"),
        ("sys.exit(1)", A_DWG, "incomplete or damaged, or too new"),
        ("pathlib.Path('out.dxf').write_text('0')", A_DWG, "made nothing usable"),
        ("", {"plan.dwg": b"%PDF"}, "is not a DWG"),
        ("", {"plan.dwg": b"AC1015" + bytes(1_000)}, "over the limit of 1,000 bytes"),
    ],
)
def test_a_failed_conversion_names_its_cause(body, files, cause, read_through, monkeypatch):
    monkeypatch.setattr(limits, "MAX_DWG_SECONDS", 0.5 if "sleep" in body else 60)
    monkeypatch.setattr(limits, "MAX_DWG_BYTES", 1_000)
    with pytest.raises(InputError, match=cause):
        read_through(body, files)


def test_a_plan_that_came_in_another_format_too_is_not_converted(read_through):
    assert "Not read: plan.dwg. The plan came in another format" in notes_of(
        read_through("1 / 0", shapefiles(site()) | A_DWG)
    )


def test_a_converter_that_the_office_names_must_exist(tmp_path):
    with (
        pytest.raises(InputError, match="that is no program"),
        open_submission(written(A_DWG, tmp_path), dwg2dxf=tmp_path / "gone"),
    ):
        pass


def test_a_record_keeps_the_dwg_and_verifies_with_the_offices_converter(
    real_dwg, tmp_path, monkeypatch, capsys
):
    (tmp_path / "plan.dwg").write_bytes(real_dwg)
    (tmp_path / "office.toml").write_text(f"dwg2dxf = '{shutil.which('dwg2dxf')}'")
    monkeypatch.setenv("PATH", "")
    monkeypatch.chdir(tmp_path)
    assert main(["review", "plan.dwg", "--out", "out", "--office", "office.toml"]) == 0
    assert main(["record", "out", "--out", "record.zip"]) == 0
    with zipfile.ZipFile("record.zip") as record, zipfile.ZipFile(record.open("inputs.zip")) as inputs:
        assert inputs.read("submission/plan.dwg") == real_dwg
    assert main(["verify", "record.zip", "--office", "office.toml"]) == 0
    assert (main(["verify", "record.zip"]), "Install LibreDWG" in capsys.readouterr().out) == (1, True)
