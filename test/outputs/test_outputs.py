"""A review's files, read back with other tools."""

import hashlib
import json
import re
import sqlite3
from contextlib import closing

import geopandas
import pytest
from sites import box, contents, patch, write_layers, write_submission

import planreview
from planreview.cli.main import main
from planreview.core.base.errors import CanceledError
from planreview.core.base.progress import Progress
from planreview.core.jobs.review import ReviewRequest, preview_review_again, review_into
from planreview.core.store.folder import load_review, review_to_json


def words(folder):
    return re.sub(
        r"\s+",
        " ",
        re.sub(r"<style.*?</style>|<[^>]+>", " ", (folder / "report.html").read_text("utf-8"), flags=re.S),
    )


def test_one_figure_in_every_output(tmp_path, capsys):
    plan = write_submission(tmp_path / "plan", disturbed=[box(2, 50, 102.004, 100)])
    assert main(["review", str(plan), "--out", str(tmp_path / "out")]) == 0
    stored = json.loads((tmp_path / "out/review.json").read_text("utf-8"))
    with closing(sqlite3.connect(tmp_path / "out/review.gpkg")) as database:
        drawn = [
            database.execute(f"select area_sqft from {table}").fetchone()[0]
            for table in ("disturbed", "strip")
        ]
    assert drawn == [stored["measures"]["disturbed_sqft"], stored["measures"]["strip_sqft"]] == [5000, 150]
    for text in (capsys.readouterr().out, words(tmp_path / "out")):
        assert all(
            figure in text
            for figure in ("5,000 sq ft", "150 sq ft", "$285.00", "Staff make the determination")
        )


def test_the_report_leads_with_permits_and_fee_and_needs_no_network(example, example_review):
    text, page = words(example_review), (example_review / "report.html").read_text("utf-8")
    headings = (
        "Erosion control permit",
        "Fee $",
        "Needs attention",
        "Site map",
        "Impervious ledger",
        "SHA-256",
    )
    assert sorted(headings, key=text.index) == list(headings)
    assert not re.search(r"\bsrc=|<link|<script|url\((?!#)|@import", page)
    assert hashlib.sha256((example.submission / "plan.gpkg").read_bytes()).hexdigest() in text
    numbers = [f.number for f in load_review(example_review).findings if f.number and f.shape]
    assert sorted(map(int, re.findall(r'fill="#fff">(\d+)</text>', page))) == sorted(numbers)


def test_each_finding_with_a_shape_is_in_the_geopackage(example_review):
    for finding in planreview.load(example_review)["findings"]:
        if shape := finding["shape"]:
            layer = geopandas.read_file(example_review / "review.gpkg", layer=shape["layer"])
            assert layer.crs.to_epsg() == 8193
            assert layer[layer.rule == finding["rule"]].total_bounds == pytest.approx(
                shape["bounds"], abs=0.06
            )


def test_a_saved_review_opens_whole_and_can_be_made_again_alone(example_review):
    stored = json.loads((example_review / "review.json").read_text("utf-8"))
    assert review_to_json(load_review(example_review)) == stored
    assert review_to_json(preview_review_again(example_review)) == stored


def test_applicants_text_stays_text(tmp_path, capsys):
    name = "<script>alert(1)</script> {{7*7}} \x1b[2J"
    roof = (patch(100), {"surface": "<img src=x>"})
    plan = write_submission(tmp_path / "plan", {"project_name": name}, impervious_proposed=[roof])
    main(["review", str(plan), "--out", str(tmp_path / "out")])
    page = (tmp_path / "out/report.html").read_text("utf-8")
    assert "&lt;script&gt;alert(1)&lt;/script&gt; {{7*7}}" in page
    assert "<script" not in page
    assert "<img" not in page
    assert "\x1b" not in capsys.readouterr().out


def test_the_official_text_is_quoted_in_place_of_the_summary(tmp_path):
    (tmp_path / "law.json").write_text(json.dumps([{"id": "14.06(1)", "text": "Made-up words of the law."}]))
    (tmp_path / "office.toml").write_text("official_text = 'law.json'")
    planreview.review(write_submission(tmp_path / "plan"), tmp_path / "out", office=tmp_path / "office.toml")
    (tmp_path / "law.json").unlink()
    assert "<q>Made-up words of the law.</q>" in (tmp_path / "out/report.html").read_text("utf-8")
    assert "Made-up words of the law." in [
        clause.text for clause in preview_review_again(tmp_path / "out").clauses
    ]


def test_the_reviewers_facts_win_with_a_note(tmp_path):
    review = planreview.review(write_submission(tmp_path / "plan"), tmp_path / "out", facts={"plat": "Yes"})
    assert review["permits"]["stormwater"] == "required"
    assert any("plat" in note["text"] and note["prominent"] for note in review["notes"])


def spoil_layer(plan):
    write_submission(plan, disturbed=None)


def spoil_file(plan):
    (plan / "plan.gpkg").write_bytes(b"not a database")


def spoil_place(plan):
    write_submission(plan, site=[box(500_000, 0, 500_500, 400)], disturbed=[box(500_010, 10, 500_100, 100)])


def spoil_fact(plan):
    write_submission(plan, {"exsting_use": "commercial"})


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (spoil_layer, "disturbed"),
        (spoil_file, "plan.gpkg"),
        (spoil_place, "outside Dane County"),
        (spoil_fact, "existing_use"),
    ],
)
def test_bad_input_is_named_and_leaves_the_earlier_review(spoil, cause, tmp_path, capsys):
    plan, out = write_submission(tmp_path / "plan"), tmp_path / "out"
    planreview.review(plan, out)
    before = contents(out)
    spoil(plan)
    assert main(["review", str(plan), "--out", str(out)]) == 1
    assert cause in capsys.readouterr().err
    assert contents(out) == before


@pytest.mark.parametrize("when", [0.05, 0.5, 0.84])
def test_canceling_leaves_the_earlier_review(when, tmp_path):
    plan, out, shares = write_submission(tmp_path / "plan"), tmp_path / "out", [0.0]
    planreview.review(plan, out)
    before = contents(out)
    progress = Progress(lambda share, _: shares.append(share), lambda: shares[-1] > when)
    with pytest.raises(CanceledError):
        review_into(out, ReviewRequest((write_submission(plan, disturbed=[patch(9)]),)), progress=progress)
    assert contents(out) == before


def test_a_review_inside_its_submission_is_not_read_as_part_of_it(tmp_path):
    plan = write_submission(tmp_path / "plan")
    first, second = (planreview.review(plan, plan / "review") for _ in range(2))
    assert first["inputs"] == second["inputs"]
    with pytest.raises(planreview.InputError, match="never changed"):
        planreview.review(plan, plan)


def test_a_site_beyond_the_county_line_is_refused(tmp_path):
    reference = write_layers(tmp_path / "reference.gpkg", county=[box(1000, 0, 9000, 9000)])
    with pytest.raises(planreview.InputError, match="outside Dane County"):
        planreview.review(write_submission(tmp_path / "plan"), tmp_path / "out", reference=reference)


def test_both_engines_give_the_same_review(example, example_review, tmp_path, monkeypatch):
    pytest.importorskip("fiona")
    monkeypatch.setenv("PLANREVIEW_ENGINE", "fiona")
    on_fiona, usual = (
        planreview.review(example.submission, tmp_path, office=example.office),
        planreview.load(example_review),
    )
    assert on_fiona["versions"]["vector engine"] == "fiona"
    assert [on_fiona[key] for key in ("measures", "findings")] == [
        usual[key] for key in ("measures", "findings")
    ]
    assert review_to_json(preview_review_again(tmp_path)) == on_fiona


def test_the_real_house_lot(shared, tmp_path):
    review = planreview.review(
        shared / "data/plans/house_lot", tmp_path, reference=shared / "data/dane/reference.gpkg"
    )
    measures = [
        review["measures"][key]
        for key in ("site_sqft", "disturbed_sqft", "strip_sqft", "cold_water_distance_ft")
    ]
    assert measures == [13_779, 11_114, 1_304, 807.8]
    assert review["permits"] == {"erosion": "required", "stormwater": "unknown"}
    assert review_to_json(preview_review_again(tmp_path)) == review


def test_someone_elses_file_is_never_replaced(tmp_path):
    (tmp_path / "terrain.tif").write_text("the office's own")
    for area in (5000, 6000):
        planreview.review(write_submission(tmp_path / "plan", disturbed=[patch(area)]), tmp_path)
    assert (tmp_path / "terrain.tif").read_text() == "the office's own"


def test_the_reviewers_facts_do_not_lapse_in_silence(tmp_path):
    plan = write_submission(tmp_path / "plan")
    planreview.review(plan, tmp_path / "out", facts={"late_filing": True})
    notes = planreview.review(plan, tmp_path / "out")["notes"]
    assert any("late_filing" in note["text"] and note["prominent"] for note in notes)
