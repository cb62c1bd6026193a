"""Pond findings, on a square pond whose figures follow from arithmetic.

Its floor is 40 ft square at 900 ft, and its sides rise 1 in 4 to level ground at 905 ft.
"""

import json
import shutil
import zipfile

import numpy as np
import pytest
import tomlkit
from landxml_files import landxml, square
from landxml_files import surface as tin
from sites import CORNER, box, lots, patch, reviewed, surface, write_submission

import planreview
from planreview.cli.main import main
from planreview.core.hydrology.ponds.check import check_settling
from planreview.core.jobs.decide import decide
from planreview.core.jobs.record import verify_record, write_record
from planreview.core.model.comments import Comment
from planreview.core.model.findings import Action, FindingGroup, Status
from planreview.core.model.plan import Feature
from planreview.core.outputs.report.report import report_html
from planreview.core.reviewing.changes import comment_outcome
from planreview.core.reviewing.comments import raised_comments
from planreview.core.store.folder import load_review
from planreview.core.terrain.elevation.dem import write_dem

X, Y = np.meshgrid(np.arange(-49.5, 400), np.arange(349.5, -50, -1))
STORE = surface(box(20, 20, 220, 130), "roof")
ORIFICE = {"type": "orifice", "invert_ft": 900, "diameter_in": 6}
SPILLWAY = {"type": "broad_weir", "invert_ft": 902, "length_ft": 10, "c": 2.6}


def bowl(east=300, north=200):
    return np.clip(900 + (np.maximum(abs(X - east), abs(Y - north)) - 20) / 4, 900, 905)


BOWL = bowl()
NOTCHED = np.where((abs(Y - 200) < 5) & (X > 300), np.minimum(BOWL, np.minimum(902, 1242 - X)), BOWL).clip(
    900
)


def held_cuft(level_ft):
    return ((40 + 8 * (level_ft - 900)) ** 3 - 40**3) / 24


def model(scale=1, top=None, **pond):
    rows = [[900 + rise / 4, scale * (40 + 2 * rise) ** 2] for rise in range(21)]
    return {
        "subcatchments": {"Lot": {"acres": 1, "cn": 85, "tc_min": 12, "to": "Basin"}},
        "ponds": {"Basin": {"storage": [{"areas": rows}], "outlets": {"low": ORIFICE}, **pond}},
        "before": {"Lot": {"acres": 1, "cn": 78, "tc_min": 15}},
        "buildings": {"Store": {"lowest_opening_ft": 906}},
        **(top or {}),
    }


@pytest.fixture
def check(tmp_path):
    def review(table, heights=BOWL, plan=None, proposed=(STORE,), **rest):
        plan = dict(plan or {})
        if heights is not None:
            plan["proposed_surface"] = path = tmp_path / f"{len(list(tmp_path.iterdir()))}.tif"
            write_dem(path, heights, CORNER[0] - 50, CORNER[1] + 350, 1)
        return reviewed(patch(30_000), plan=plan, proposed=proposed, pond_model=table, **rest)

    return review


def faulted(review):
    return {f.rule for f in review.group(FindingGroup.ATTENTION) if f.rule.startswith("pond_")}


def test_a_sound_pond_is_measured_and_left_for_the_reviewer_to_pass(check):
    review = check(model())
    (pond,) = review.ponds.ponds
    assert (pond.drawn.bottom_ft, pond.drawn.spill_ft) == (900, 905)
    assert pond.drawn.compared.drawn_cuft == pytest.approx(held_cuft(pond.flood_ft), rel=0.002)
    side_ft = 40 + 8 * (pond.flood_ft - 900)
    assert review.layer_union("pond_flood").area == pytest.approx(side_ft**2, rel=0.035)
    assert pond.drawn.flood_to_line_ft == pytest.approx(200 - side_ft / 2, abs=0.6)
    assert review.ponds.buildings[0].above_flood_ft == pytest.approx(906 - pond.flood_ft)
    assert {f.status_text for f in review.findings if f.rule.startswith("pond_")} == {"To decide"}


@pytest.mark.parametrize(("scale", "is_short"), [(0.8, False), (1.045, False), (1.055, True)])
def test_more_storage_than_is_drawn(check, scale, is_short):
    assert ("pond_storage" in faulted(check(model(scale)))) is is_short


def test_a_short_pond_is_routed_again_as_drawn(check):
    true = check(model()).ponds.ponds[0]
    opening = {"buildings": {"Store": {"lowest_opening_ft": true.flood_ft - 0.1}}}
    review = check(model(1.5, opening))
    again = review.ponds.ponds[0].drawn.rerouted
    assert [one.level.ours for one in again] == pytest.approx(
        [one.level.ours for one in true.storms], abs=0.06
    )
    assert "as high as the lowest opening of Store" in review.finding("pond_flood_level").message
    assert "rests on storage that the finished grade does not show" in review.finding("pond_release").message


def test_buried_storage_is_not_looked_for_on_the_ground(check):
    table = model()
    table["ponds"]["Basin"]["storage"].append({"areas": [[900, 5000], [902, 5000]], "voids": 0.4})
    assert not faulted(check(table))


@pytest.mark.parametrize(("crest_ft", "is_early"), [(902.19, False), (902.2, False), (902.21, True)])
def test_a_low_point_in_the_bank_must_be_the_spillway(check, crest_ft, is_early):
    review = check(model(outlets={"low": ORIFICE, "over": {**SPILLWAY, "invert_ft": crest_ft}}), NOTCHED)
    (pond,) = review.ponds.ponds
    assert (pond.drawn.spill_ft, "pond_storage" in faulted(review)) == (902, is_early)
    # Above the crest, the water is bounded by the banks and does not run down the outside.
    assert pond.flood_ft > 902.2
    assert pond.drawn.compared.drawn_cuft == pytest.approx(held_cuft(pond.flood_ft), rel=0.02)


def test_a_pond_that_cannot_be_found_or_told_apart_is_not_passed(check):
    twins = np.minimum(BOWL, bowl(100, 250))
    for heights, words in (
        (BOWL + 40, "no hollow like it"),
        (twins, "more than one hollow"),
        (BOWL * np.nan, "no hollow"),
    ):
        assert words in check(model(), heights).finding("pond_storage").message
    marked = check(model(at=[CORNER[0] + 100, CORNER[1] + 250]), twins)
    assert marked.layer_union("ponds").contains(box(90, 240, 110, 260))
    assert check(model(), None).finding("pond_storage").status == "unknown"


def test_a_surface_that_ends_on_the_bank_shows_no_spill_level(check):
    review = check(model(), np.where(BOWL < 902, BOWL, np.nan))
    drawn = review.ponds.ponds[0].drawn
    assert (drawn.spill_ft, drawn.is_short, drawn.flood_sqft) == (None, False, None)
    assert "ends before it shows the whole bank" in review.finding("pond_storage").message


@pytest.mark.parametrize("above_ft", [-0.01, 0, 0.01])
def test_an_opening_must_be_above_the_water(check, above_ft):
    level_ft = check(model(), None).ponds.ponds[0].flood_ft
    review = check(model(top={"buildings": {"Store": {"lowest_opening_ft": level_ft + above_ft}}}), None)
    assert ("pond_flood_level" in faulted(review)) is (above_ft <= 0)


@pytest.mark.parametrize("freeboard_ft", [0.99, 1, 1.01])
def test_freeboard(check, freeboard_ft):
    level_ft = check(model(), None).ponds.ponds[0].flood_ft
    message = check(model(top_ft=level_ft + freeboard_ft), None).finding("pond_flood_level").message
    assert ("HEC-22" in message) is (freeboard_ft < 1)


def test_water_on_a_neighbor_or_a_building_and_a_missing_opening(check):
    shed = surface(box(260, 195, 275, 205), "roof")
    review = check(model(top={"buildings": {}}), plan=lots(box(0, 0, 300, 400)), proposed=(STORE, shed))
    finding, drawn = review.finding("pond_flood_level"), review.ponds.ponds[0].drawn
    assert drawn.flood_off_site_sqft == drawn.flood_sqft / 2
    for words in ("reaches a property line", "reaches the 150 sq ft building", "No lowest opening is given"):
        assert words in finding.message


def test_a_higher_peak_is_a_flag_unless_rate_control_is_lifted(check):
    wide = model(outlets={"over": {**SPILLWAY, "invert_ft": 900}})
    finding = check(wide, None).finding("pond_release")
    assert (finding.status, finding.group, finding.clause) == ("flag", "attention", "14.12(2)(c)")
    rebuilt = {"existing_use": "commercial", "existing": (surface(STORE.shape, built="1980"),)}
    assert check(wide, None, **rebuilt).finding("pond_release").status == "exempt"
    small = check(wide, None, proposed=())
    assert (small.finding("pond_release").status, faulted(small)) == ("does_not_apply", set())


def test_overtopping_and_tailwater_leave_the_comparison_unknown(check):
    for change, words in (
        ({"top_ft": 902}, "passes 902.00 ft"),
        ({"tailwater_ft": 901}, 'submerges its outlet "low"'),
    ):
        review = check(model(**change))
        assert words in review.finding("pond_overtopping").message
        assert {review.finding(rule).status for rule in ("pond_release", "pond_flood_level")} == {"unknown"}
        assert "no answer" in report_html(review)


def test_without_the_ground_before_nothing_is_compared(check):
    assert check(model(top={"before": {}}), None).finding("pond_release").status == "unknown"


def test_each_outfall_takes_its_own_ground_from_the_plan(check):
    areas = tuple(
        Feature(
            box(west, 0, west + 250, 400), {"name": name, "tc_pre_min": "15", "tc_post_min": "10", **more}
        )
        for west, name, more in ((0, "A", {}), (250, "B", {"q2_pre": "9", "q2_out": "1"}))
    )
    table = model(8, {"weighting": "q", "before": {}, "subcatchments": {"a": {"to": "Basin"}, "B": {}}})
    ground = {"soil_group": "C", "cover_before": "meadow", "cover_after": "lawn"}
    review = check(table, None, {"drainage_areas": areas}, runoff=ground)
    outfalls = {outfall.name: outfall for outfall in review.ponds.outfalls}
    for area, name in zip(review.runoff.areas, ("Basin", "B"), strict=True):
        assert [(one.before.ours, one.after.ours) for one in outfalls[name].storms] == [
            (one.before.peak_cfs, one.after.peak_cfs) for one in area.storms
        ]
    assert outfalls["B"].storms[1].before.declared == 9
    table["subcatchments"] = {"A": {"acres": 2.296, "cn": 70, "to": "Basin"}}
    message = check(table, None, {"drainage_areas": areas}, runoff=ground).finding("pond_model").message
    assert "A is modeled with a curve number of 70" in message
    assert "2.296 acres of the plan's 4.591 acres, and has no subcatchment named B" in message


@pytest.mark.parametrize(
    ("table", "words"),
    [
        (
            model(top={"storms": {"100-yr": {"rain_in": 6}}}),
            "modeled as 6 in, where the ordinance has 6.66 in",
        ),
        (model(top={"storms": {"2": {"rain_in": 2.84, "distribution": "own.csv"}}}), "MSE4"),
        (model(top={"declared": {"Basin": {"peak_elevations_ft": {"2": 900}}}}), "declared as 900.00 ft"),
        (model(outlets={"over": SPILLWAY}), "nothing drains it below 902.00 ft"),
        (model(outlets={"lift": {"type": "pump"}}), "Give its flows as a rating"),
        (model(top={"subcatchments": {"Lot": {"to": "Basin"}}}), "neither the model nor the plan"),
        (
            model(top={"storms": {"2": {"inflow": {"Basin": [[0, 0], [1, 1]]}}}}),
            "no inflow hydrograph for the 1-, 10-",
        ),
    ],
)
def test_what_is_wrong_with_a_model_is_a_finding(check, table, words):
    review = check(table)
    assert "pond_model" in faulted(review)
    assert words in review.finding("pond_model").message
    assert "Pond check" in report_html(review)


def test_a_comment_is_resolved_by_mending_the_pond_and_not_by_leaving_it_out(check):
    rounds = check(model()), check(model(), None), check({})
    for rule, settled in (("pond_storage", [True, False, False]), ("pond_overtopping", [True, True, False])):
        assert [comment_outcome(Comment(rule, "", "", ""), review)[0] for review in rounds] == settled


def test_the_states_own_settling_example():
    """Standard 1064: 0.61 cfs needs 10,027 sq ft."""
    pool = check_settling(900, 10_027, 0.61)
    assert (dict(pool.needed)[5], pool.microns) == (10_027, 5)


def test_only_a_wet_pond_settles_and_by_the_pool_that_is_drawn(check):
    assert "pond_settling" not in check(model(), None).findings_by_id
    wet = {"start_ft": 901, "outlets": {"low": {**ORIFICE, "invert_ft": 901, "diameter_in": 10}}}
    pool = check(model(2, **wet)).ponds.ponds[0].settling
    assert (pool.pool_sqft, pool.is_as_drawn) == (48**2, True)
    assert "pond_settling" in faulted(check(model(**wet)))
    trickle = {"low": {**ORIFICE, "diameter_in": 1}, "over": SPILLWAY}
    assert check(model(wet=True, outlets=trickle)).finding("pond_settling").status_text == "To decide"


def test_names_stay_text_in_the_report(check):
    page = report_html(check(json.loads(json.dumps(model()).replace("Basin", "<i>&"))))
    assert "<i>&" not in page
    assert "&lt;i&gt;&amp;: rating of its outlets" in page


def test_a_model_comes_with_the_plan_or_from_the_reviewer_and_is_kept(tmp_path, capsys):
    plan = write_submission(tmp_path / "plan", {"plat": True})
    (plan / "Drainage report.toml").write_text(tomlkit.dumps(model(2)), "utf-16")
    rings = square(280, 180, 40, 900) + square(260, 160, 80, 905) + square(0, 0, 400, 905)
    (plan / "grading.xml").write_text(landxml(tin("FG", rings)))
    (pond,) = planreview.review(plan, tmp_path / "a")["ponds"]["ponds"]
    stage = pond["drawn"]["compared"]
    assert pond["drawn"]["is_short"]
    assert stage["drawn_cuft"] == pytest.approx(held_cuft(stage["level_ft"]), rel=0.002)

    (plan / "Drainage report.toml").write_text("[ponds.a\n")
    assert "line 1" in planreview.review(plan, tmp_path / "b")["ponds"]["fault"]
    (own := tmp_path / "own.toml").write_text(tomlkit.dumps(model()))
    assert main(["review", str(plan), "--out", str(tmp_path / "b"), "--ponds", str(own)]) == 0
    own.write_text(tomlkit.dumps(model(top_ft=1)))
    assert main(["review", str(plan), "--out", str(tmp_path / "b"), "--ponds", str(own)]) == 1
    assert "own.toml: ponds.Basin.top_ft" in capsys.readouterr().err
    assert not load_review(tmp_path / "b").ponds.ponds[0].drawn.is_short
    assert verify_record(write_record(tmp_path / "b", tmp_path / "record.zip")).differences == ()


def test_a_loose_model_joins_its_plan_in_a_batch(tmp_path):
    plan, inbox = write_submission(tmp_path / "plan"), tmp_path / "inbox"
    inbox.mkdir()
    shutil.copy(plan / "plan.gpkg", inbox / "smith.gpkg")
    (inbox / "smith_ponds.toml").write_text(tomlkit.dumps(model()))
    assert main(["batch", str(inbox), "--out", str(tmp_path / "out"), "--jobs", "1"]) == 0
    assert load_review(tmp_path / "out" / "smith").ponds.ponds[0].name == "Basin"


def test_the_examples_letter_asks_for_the_pond_to_be_mended(example_review, tmp_path):
    folder = shutil.copytree(example_review, tmp_path / "review")
    assert main(["letter", str(folder), "--out", str(tmp_path / "letter.docx")]) == 0
    letter = zipfile.ZipFile(tmp_path / "letter.docx").read("word/document.xml").decode()
    assert "Regrade the pond to match its stage-area table" in letter
    signed = {"name": "A Reviewer", "reason": "Riprap is shown."}
    velocity = load_review(folder).finding("pond_outlet_velocity")
    review = decide(folder, velocity, Action.ANSWER, status=Status.MET, **signed)
    assert (review.finding(velocity.rule).status, review.ponds) == ("met", load_review(example_review).ponds)


def test_counting_permeable_surface_reaches_the_pond_check(tmp_path):
    paving = [
        (patch(30_000), {"surface": "roof"}),
        (box(0, 300, 500, 400), {"surface": "permeable_approved"}),
    ]
    layers = {"disturbed": [box(0, 0, 500, 400)], "impervious_proposed": paving, "impervious_existing": []}
    plan = write_submission(tmp_path / "plan", **layers)
    ground = {"soil_group": "C", "cover_before": "meadow", "cover_after": "lawn"}
    (plan / "application.toml").write_text(tomlkit.dumps({"runoff": ground}))
    table = model(8, {"subcatchments": {"Site": {"tc_min": 10, "to": "Basin"}}})
    (plan / "ponds.toml").write_text(tomlkit.dumps(table))
    planreview.review(plan, folder := tmp_path / "review")
    review, signed = load_review(folder), {"name": "A Reviewer", "reason": "It was never approved."}
    later = decide(
        folder, review.finding("permeable_approval"), Action.OVERRIDE, status=Status.NOT_MET, **signed
    )
    numbers = [one.ponds.areas[0].plan_curve_number for one in (review, later)]
    assert numbers == pytest.approx([0.15 * 98 + 0.85 * 80, 0.4 * 98 + 0.6 * 80], abs=0.05)


def stone(low_ft, high_ft, **pond):
    table = model(**pond)
    table["ponds"]["Basin"]["storage"].append({"areas": [[low_ft, 5000], [high_ft, 5000]], "voids": 0.4})
    return table


@pytest.mark.parametrize(("high_ft", "same_as"), [(899, model()), (900, model()), (901, stone(900, 901))])
def test_voids_below_the_bottom_get_no_credit_in_a_review(check, high_ft, same_as):
    review, bare = check(stone(897, high_ft), None), check(same_as, None)
    (pond,) = review.ponds.ponds
    assert pond.voids_cuft == 0.4 * 5000 * (min(high_ft, 900) - 897)
    assert pond.storms == bare.ponds.ponds[0].storms
    assert bare.ponds.ponds[0].voids_cuft == 0
    assert f"{pond.voids_cuft:,} cu ft of voids" in review.finding("pond_release").message
    assert "Routed as given" in report_html(review)


def test_route_counts_the_voids_and_its_peak_is_no_fault_in_a_review(check, tmp_path, capsys):
    table = stone(895, 900, exfiltration_in_hr=0.01) | {"storms": {"2": {"rain_in": 2.84}}}
    (tmp_path / "model.toml").write_text(tomlkit.dumps(table))
    assert main(["route", str(tmp_path / "model.toml"), "--json"]) == 0
    # An acre at 85 sheds 1.45 in, or 5,280 cu ft, and the stone holds 10,000.
    assert json.loads(capsys.readouterr().out)["storms"]["2"]["Basin"]["peak_out_cfs"] == 0
    review = check(table | {"declared": {"Basin": {"peaks_released_cfs": {"2": 0}}}}, None)
    assert review.ponds.ponds[0].storms[1].outflow.ours > 0.5
    assert not faulted(review)


def test_a_buried_bed_with_no_basin_keeps_its_voids(check):
    bed = model(storage=[{"areas": [[900, 9000], [905, 9000]], "voids": 0.4}])
    assert check(bed, None).ponds.ponds[0].voids_cuft == 0


def test_the_500_year_storm_is_no_test_unless_the_office_makes_it_one(check):
    *_, flood, largest = check(model(), None).ponds.ponds[0].storms
    top_ft = (flood.level.ours + largest.level.ours) / 2
    review = check(model(top_ft=top_ft), None)
    assert {review.finding(rule).status_text for rule in ("pond_release", "pond_overtopping")} == {
        "To decide"
    }
    strict = check(model(top_ft=top_ft), None, office={"thresholds": {"rate_control_largest_years": 500}})
    assert "pond_overtopping" in faulted(strict)
    assert strict.finding("pond_release").part_of == "pond_overtopping"


def test_what_follows_from_short_storage_is_part_of_its_comment(check):
    opening = {"buildings": {"Store": {"lowest_opening_ft": check(model()).ponds.ponds[0].flood_ft - 0.1}}}
    review = check(model(1.5, opening))
    assert faulted(review) == {"pond_storage"}
    comment = next(comment for comment in raised_comments(review) if comment.key == "pond_storage")
    assert ("lowest opening of Store" in comment.text, "Raise the opening" in comment.remedy) == (True, True)


def test_a_wrong_curve_number_in_both_models_is_one_item(check):
    ground = {"soil_group": "C", "cover_before": "meadow", "cover_after": "lawn", "cn_pre": 85}
    areas = {"subcatchments": {"Site": {"tc_min": 10, "to": "Basin"}}}
    before = {"before": {"Site": {"acres": 4.591, "cn": 85, "tc_min": 15}}}
    review = check(model(8, areas | before), None, runoff=ground)
    assert not faulted(review)
    assert {review.finding(rule).part_of for rule in ("runoff_model", "pond_model")} == {
        "runoff_curve_numbers"
    }
