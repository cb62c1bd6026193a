"""The worksheet against the plan, and swales."""

import json
import re

import made_packets as made
import numpy as np
import pytest
from dem_shapes import county_dem
from sites import CORNER, SITE, box, line, patch, reviewed, write_submission

import planreview
from planreview.cli.main import main
from planreview.core.jobs.saved_review import open_review
from planreview.core.model.plan import Feature, Role

BIG = patch(30_000)
DITCH = {"flow_cfs": "1.05", "bottom_ft": "0.5", "side_slope": "4", "n": "0.025", "slope_pct": "16.1"}
JUNE = ("6/1/2027", "7/1/2027", 10, 72.6, "1.00")
SEEDED = ("7/1/2027", "-----", 10, 72.6, "0.12")
PRINTED_TONS = 150 * 0.4 * 1.1751 * (0.19 + 0.12 * (0.72 + 0.08 * 15 / 17 - 0.39))


def sheet(texture="silt loam", k=None, **changes):
    period = {"begin": "2027-06-01", "cover": "bare", "slope_pct": 2, "length_ft": 72.6} | changes
    return {"texture": texture, "k": k, "end": "2027-07-01", "period": [period]}


def finding(worksheet=None, rule="soil_loss", **more):
    return reviewed(BIG, soil_loss_worksheet=worksheet or sheet(), **more).findings_by_id.get(rule)


def test_without_its_inputs_nothing_is_added():
    review = reviewed(BIG, plan={"channel_features": (Feature(line((0, 0), (9, 9))),)})
    assert not {"soil_loss_slope", "channel_lining"} & review.findings_by_id.keys()
    assert not any("in a channel" in label for label, _ in review.measure_rows)
    assert finding(rule="soil_loss_slope") is None


@pytest.mark.parametrize(("tons", "status"), [(4.9, "met"), (5.0, "met"), (5.1, "not_met")])
def test_our_discharge_is_tested_and_not_the_declared(tons, status):
    """June has 19% of the year, a ton a year settles, and LS at 4.5% over 72.6 ft is 0.402655."""
    found = finding(sheet(slope_pct=4.5, k=(tons / 0.19 + 1) / 150 / 0.402655), declared_soil_loss=3)
    assert (found.status, found.value) == (status, tons)
    assert "declares 3.0 tons" in found.message
    assert "DNR's tool 1.0" in found.message
    assert ("inlet protection" in found.remedy) == (status == "not_met")


@pytest.mark.parametrize(("length_ft", "status"), [(150, "met"), (155, "flag")])
def test_a_drawn_slope_may_be_a_quarter_worse(length_ft, status):
    """At one grade, LS goes as the length to the 0.3, and 72.6 x 1.25 ** (1 / 0.3) is 152.7."""
    drawn = {"line": [[0, 0], [0, length_ft]], "fall_ft": length_ft * 0.02}
    assert [finding(rule=rule, drawn_slope=drawn).status for rule in ("soil_loss", "soil_loss_slope")] == [
        status
    ] * 2


@pytest.mark.parametrize(
    ("fields", "status"),
    [
        ({"musym": "PnB"}, "flag"),
        ({"muname": "Plano silt loam, 2 to 6 percent slopes"}, "flag"),
        ({"muname": "Boyer sandy loam"}, "met"),
        ({"musym": "PnB", "kwfact": ".30"}, "met"),
        ({"muname": "Boyer sandy loam", "kwfact": ".37"}, "met"),
        ({"hsg": "D"}, "met"),
    ],
)
def test_the_soil_map_can_contradict_it(fields, status):
    assert finding(sheet("sandy loam"), reference={"soils": [Feature(SITE, fields)]}).status == status


@pytest.mark.parametrize(
    ("practices", "status"),
    [
        ({}, "met"),
        ({Role.SEDIMENT_TRAPS: (box(20, 5, 60, 20),)}, "met"),
        ({Role.SEDIMENT_TRAPS: ()}, "flag"),
        ({Role.SEDIMENT_BARRIERS: (line((0, 9), (300, 9)),)}, "flag"),
    ],
)
def test_a_practice_must_be_on_the_plan(practices, status):
    assert finding(sheet(practice="sediment_basin"), plan={"practices": practices}).status == status


@pytest.mark.parametrize(
    ("facts", "status"),
    [
        ({"start_date": "2027-05-25", "stabilization_date": "2027-07-08"}, "met"),
        ({"start_date": "2027-05-24"}, "flag"),
        ({"start_date": "2027-08-01"}, "flag"),
        ({"stabilization_date": "2027-07-09"}, "flag"),
    ],
)
def test_its_dates_must_cover_the_schedule(facts, status):
    assert finding(**facts).status == status


def test_seed_that_has_not_grown_is_no_pass():
    assert "its seed needs until July 31, 2027" in finding(sheet(cover="seed")).message


@pytest.mark.parametrize(
    ("fields", "status"),
    [
        ({"allowed_psf": "1.68"}, "flag"),
        ({"allowed_psf": "1.69"}, "met"),
        ({"allowed_psf": "2", "depth_ft": "0.17"}, "met"),
        ({"depth_ft": "0.16"}, "flag"),
        ({"depth_ft": "1"}, None),
        ({"n": "rough"}, "flag"),
        ({"n": "", "allowed_psf": "2"}, None),
    ],
)
def test_a_swale_against_its_lining_and_banks(fields, status):
    channels = (Feature(line((30, 30), (30, 130)), DITCH | fields),)
    found = reviewed(BIG, plan={"channel_features": channels}).findings_by_id.get("channel_lining")
    assert (found and found.status) == status


@pytest.mark.parametrize(("slope", "drains"), [("0", False), ("0.0%", False), ("-1", False), ("", None)])
def test_a_swale_that_does_not_drain_is_flagged_unless_its_slope_is_not_known(slope, drains):
    channels = (Feature(line((30, 30), (30, 130)), DITCH | {"slope_pct": slope}),)
    found = reviewed(BIG, plan={"channel_features": channels}).findings_by_id.get("channel_lining")
    expected = None if drains is None else ("flag", True)
    assert (found and (found.status, "does not drain" in found.message)) == expected


def review_packet(tmp_path, *documents):
    plan = write_submission(
        tmp_path / "plan",
        {},
        disturbed=[BIG],
        channels=[(line((30, 30), (30, 130)), DITCH | {"allowed_psf": "1"})],
    )
    (plan / "report.pdf").write_bytes(made.bound(made.COVER_LETTER, *documents))
    planreview.review(plan, tmp_path / "review")
    return open_review(tmp_path / "review")


def test_the_worst_worksheet_bound_in_a_packet_is_worked_and_kept(tmp_path):
    mild = made.county_worksheet(("6/1/2027", "-----", 1, 20, "0.12"))
    review = review_packet(tmp_path, mild, made.county_worksheet(JUNE, SEEDED))
    found, folder = review.finding("soil_loss"), str(tmp_path / "review")
    assert (found.status, found.value) == ("flag", round(PRINTED_TONS, 1))
    assert "report.pdf, page 3, the worst of 2" in found.message
    assert "declares a total of 9.9" in found.message
    assert "A reduction of 71%" in found.remedy
    assert "Soil loss through the season" in (tmp_path / "review/report.html").read_text()
    decision = "channel_lining override --status met --name A --reason Riprap"
    assert main(["decide", folder, *decision.split()]) == 0
    assert main(["record", folder, "--out", str(tmp_path / "record.zip")]) == 0
    assert main(["verify", str(tmp_path / "record.zip")]) == 0
    decided = open_review(tmp_path / "review")
    assert (decided.soil_loss, decided.swales) == (review.soil_loss, review.swales)
    assert decided.measures["channel_shear_psf"] == 1.69


@pytest.mark.parametrize(
    "second", [("5/1/2027", *SEEDED[1:]), (*SEEDED[:2], 50, 20, "0.12"), ("#####", *SEEDED[1:])]
)
def test_a_faulty_worksheet_stops_no_review(tmp_path, second):
    found = review_packet(tmp_path, made.county_worksheet(JUNE, second)).finding("soil_loss")
    assert found.status == "flag"
    assert "report.pdf, page 2, row 2" in found.message


def test_the_command_reads_the_countys_pdf_and_refuses_another(tmp_path, capsys):
    path = tmp_path / "USLE.PDF"
    path.write_bytes(made.county_worksheet(JUNE, SEEDED))
    assert main(["soil-loss", str(path), "--json"]) == 0
    got = json.loads(capsys.readouterr().out)
    assert (got["soil_loss"], got["discharge"]) == (pytest.approx(PRINTED_TONS, abs=0.001), None)
    assert [period["cover"] for period in got["periods"]] == ["bare", "seed_and_mulch"]
    path.write_bytes(made.SOIL_LOSS)
    assert main(["soil-loss", str(path)]) == 1
    assert "Type its rows" in capsys.readouterr().err


def test_the_ground_gives_a_swale_its_slope_and_drainage_and_contradicts_a_worksheet(tmp_path):
    """A valley 200 ft wide falls 4% from a ridge at y = 240. Its sides fall 5%."""
    x, y = np.meshgrid(np.arange(-499, 900, 2.0), np.arange(899, -500, -2.0))
    heights = 900 + 0.04 * np.minimum(y, 480 - y) + 0.05 * np.minimum(abs(x - 200), 200 - abs(x - 200))
    county_dem(tmp_path / "dem.tif", heights, 2, CORNER[0] - 500, CORNER[1] + 900)
    swale = (line((200, 230), (200, 110)), {"bottom_ft": 2, "side_slope": 3, "n": 0.03})
    plan = write_submission(tmp_path / "plan", {}, disturbed=[box(100, 100, 300, 240)], channels=[swale])
    rows = "".join(f"{key} = {value!r}\n" for key, value in sheet()["period"][0].items())
    (plan / "Soil Loss.toml").write_text(f"texture = 'loam'\nend = 2027-07-01\n[[period]]\n{rows}")
    planreview.review(plan, tmp_path / "review", dem=tmp_path / "dem.tif")
    review = open_review(tmp_path / "review")
    drained = re.search(r"the ([\d,]+) sq ft", review.swales[0].summary)[1]
    assert int(drained.replace(",", "")) == pytest.approx(200 * 130 - 100 * 80, rel=0.08)
    assert review.swales[0].slope_pct == 4
    assert [review.finding(rule).status for rule in ("soil_loss", "soil_loss_slope")] == ["flag", "flag"]
