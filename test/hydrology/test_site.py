"""A site of 10 acres, 660 ft square, whose southern tenth is paved by the project."""

import json
from dataclasses import replace
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st
from shapely import Polygon, box

from planreview.core.base.errors import CanceledError, InputError
from planreview.core.base.progress import Progress
from planreview.core.hydrology.calculator import calculate_runoff
from planreview.core.hydrology.declared import read_declared_runoff
from planreview.core.hydrology.runoff_check.check import check_runoff
from planreview.core.hydrology.runoff_check.layers import RunoffLayers
from planreview.core.model.plan import Feature
from planreview.core.ordinance.figures import COUNTY_FIGURES, max_curve_numbers, storm_depths_in
from planreview.core.outputs.report.plots import hydrograph_svg
from planreview.core.store.serialization import deserialize, serialize

NONE = Polygon()
SITE, WEST, EAST, PAVED = box(0, 0, 660, 660), box(0, 0, 330, 660), box(330, 0, 660, 660), box(0, 0, 660, 66)


def feature(shape, **fields):
    return Feature(shape, {name: str(value) for name, value in fields.items()})


GROUND = RunoffLayers(
    site=SITE,
    disturbed=SITE,
    impervious_today=NONE,
    impervious_before_2001=NONE,
    impervious_undated=NONE,
    impervious_after=PAVED,
    soils=[feature(SITE.buffer(500), hydgrp="B/D")],
    land_cover=[feature(SITE, before="corn", after="lawn")],
    soil_restored=True,
)


def check(table=None, tc=(20, 10), back=False, progress=None, **changes):
    return check_runoff(
        replace(GROUND, **changes),
        read_declared_runoff(table or {}, *tc),
        storm_depths_in(COUNTY_FIGURES),
        max_curve_numbers(COUNTY_FIGURES),
        first_flush_in=0.5,
        back_to_2001=back,
        progress=progress or Progress(),
    )


def storm(area, years):
    return next(storm for storm in area.storms if storm.years == years)


def said(result):
    return " ".join(note.text for note in result.notes)


def test_a_field_becomes_lawn_and_pavement():
    result = check()
    before, after, two_year = result.total.before, result.total.after, storm(result.total, 2)
    assert (before.curve_number, before.max_curve_number, result.site_curve_number_before) == (68, 68, 68)
    assert (after.curve_number, after.pervious_curve_number, after.impervious_sqft) == (64.7, 61, 43_560)
    # In 2.84 in of rain, 68 sheds 0.5459 in, 61 sheds 0.3064 and 98 sheds 2.6089. 64.7 would shed 0.42.
    assert (two_year.before.depth_in, two_year.after.depth_in) == (0.55, 0.54)
    assert two_year.after.volume_cuft == pytest.approx((9 * 0.3064 + 2.6089) * 3630, abs=5)
    assert two_year.increase.volume_cuft == two_year.after.volume_cuft - two_year.before.volume_cuft
    assert two_year.after.peak_cfs == calculate_runoff(10, 61, 10, 2.84, impervious_acres=1).peak_cfs
    assert (result.first_flush_sqft, result.first_flush_cuft) == (43_560, 1815)
    assert result.areas == (result.total,)
    assert (result.missing, result.gaps, result.overlap_sqft) == ((), (), None)
    assert [note.text[:49] for note in result.notes] == ["The soil of 392,040 sq ft of disturbed ground is "]


def test_tr55_examples_2_1_and_2_3_from_shapes():
    memphis, loring, open_space = box(0, 0, 750, 4356), box(750, 0, 1750, 4356), box(1750, 0, 2500, 4356)
    site = box(0, 0, 2500, 4356)
    ground = RunoffLayers(
        site,
        site,
        impervious_today=NONE,
        impervious_after=box(0, 0, 1750, 0.35 * 4356),
        soils=[feature(memphis, hsg="B"), feature(loring, hsg="C"), feature(open_space, hsg="C")],
        land_cover=[feature(site, before="pasture", after="lawn")],
        soil_restored=True,
    )
    uncapped = dict.fromkeys(max_curve_numbers(COUNTY_FIGURES), 100)
    total = check_runoff(
        ground, read_declared_runoff({}), {2: 6}, uncapped, first_flush_in=0.5, back_to_2001=False
    ).total
    assert (total.before.curve_number, round(total.after.curve_number)) == (70.1, 77)


@pytest.mark.parametrize(
    ("cover", "group", "number", "cap"),
    [("pasture", "C", 71, 71), ("meadow", "B", 58, 61), ("woods, poor", "D", 77, 77), ("wheat", "A", 51, 51)],
)
def test_ground_before_is_good_and_capped(cover, group, number, cap):
    result = check({"cover_before": cover, "soil_group": group}, soils=None, land_cover=None)
    assert (result.total.before.curve_number, result.total.before.max_curve_number) == (number, cap)
    assert "as stated" in said(result)


def test_untouched_ground_adds_no_runoff_and_new_ground_is_not_capped():
    covers = [feature(SITE, cover_befo="corn", cover_afte="corn")]
    untouched = check(tc=(9, 9), disturbed=NONE, impervious_after=NONE, land_cover=covers)
    assert {(s.increase.volume_cuft, s.increase.peak_cfs) for s in untouched.total.storms} == {(0, 0)}
    assert check(land_cover=covers).total.after.pervious_curve_number == 78


def test_replacing_pavement_adds_no_runoff():
    result = check(
        tc=(9, 9), disturbed=PAVED, impervious_today=PAVED, land_cover=[feature(SITE, cover="lawn")]
    )
    assert {storm.increase.volume_cuft for storm in result.total.storms} == {0}
    assert "read as the cover before" in said(result)


@pytest.mark.parametrize(
    ("back", "old", "undated", "number"),
    [
        (False, NONE, NONE, 71),
        (True, NONE, NONE, 68),
        (True, PAVED, NONE, 71),
        (True, NONE, PAVED, None),
        (False, NONE, PAVED, 71),
        (None, NONE, NONE, None),
        (None, PAVED, NONE, 71),
    ],
)
def test_the_2001_baseline(back, old, undated, number):
    result = check(back=back, impervious_today=PAVED, impervious_before_2001=old, impervious_undated=undated)
    assert result.total.before.curve_number == number
    assert [gap.area_sqft for gap in result.gaps] == ([] if number else [43_560])


def test_the_cover_of_2001_is_used_only_for_that_baseline():
    covers = [feature(SITE, cover_2001="woods", before="corn", after="lawn")]
    numbers = [check(back=back, land_cover=covers).site_curve_number_before for back in (True, False, None)]
    assert numbers == [55, 68, None]


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"soils": [feature(WEST, hydgrpdcd="B"), feature(EAST, hydgrpdcd="")]}, "no hydrologic soil group"),
        ({"soils": [feature(SITE, hsg="B"), feature(EAST, hsg="C")]}, "two soil groups"),
        ({"land_cover": [feature(WEST, before="corn")]}, "no cover"),
        ({"land_cover": [feature(WEST, before="corn"), feature(EAST, before="moon")]}, "'moon'"),
        ({"land_cover": [feature(WEST, before="corn"), feature(EAST, before="roof")]}, "impervious layers"),
    ],
)
def test_unrated_ground_is_located_and_never_guessed(changes, reason):
    result = check({"cn_pre": 90}, **changes)
    (gap,) = [gap for gap in result.gaps if gap.phase == "before"]
    assert gap.shape.equals(EAST) and gap.area_sqft == 217_800
    assert reason in gap.reason and reason in result.total.before.reason
    assert result.site_curve_number_before is result.cap_checks[0].exceeds is None
    assert storm(result.total, 2).before.volume_cuft is storm(result.total, 2).increase.peak_cfs is None
    assert result.missing and result.first_flush_cuft == 1815


def test_with_no_inputs_nothing_is_known():
    result = check(tc=(None, None), **vars(RunoffLayers(SITE, SITE)))
    assert result.total.after.curve_number is result.first_flush_cuft is None
    assert "existing impervious" in result.missing[0]
    assert hydrograph_svg(result, 100) == ""


def test_soil_under_pavement_is_not_needed():
    assert check(soils=[feature(SITE - PAVED, hsg="B")]).total.after.curve_number == 64.7


@pytest.mark.parametrize(
    ("hole", "ignored"),
    [
        (box(9, 99, 14, 103.8), True),
        (box(9, 99, 14, 104), False),
        (box(9, 99, 609, 99.9), True),
        (box(9, 99, 609, 100.1), False),
    ],
)
def test_only_slivers_are_ignored(hole, ignored):
    result = check(soils=[feature(SITE - hole, hsg="B")])
    assert result.total.before.curve_number == (68 if ignored else None)
    assert ("slivers" in said(result)) == ignored


def test_an_invalid_soil_shape_is_still_read():
    bow_tie = Polygon([(-9000, -5000), (3000, 5000), (3000, -5000), (-9000, 5000)])
    assert check(soils=[feature(bow_tie, muaggatt_hydgrpdcd="C")]).total.before.curve_number == 78


def test_a_stated_number_serves_only_where_we_have_none_and_passes_no_cap():
    covers = [feature(WEST, before="woods", cn_before=90), feature(EAST, before="marsh", cn_before=85)]
    result = check({"cn_pre": 70}, land_cover=covers)
    assert (result.total.before.curve_number, result.cap_checks[0].exceeds) == (70, None)
    assert "85 was used as given" in said(result)


def test_covers_may_be_drawn_for_each_phase():
    covers = [
        feature(SITE, cover="woods", phase="Existing"),
        feature(SITE, cover="lawn, fair", phase="Proposed"),
    ]
    total = check(land_cover=covers).total
    assert (total.before.curve_number, total.after.pervious_curve_number) == (55, 69)


def test_without_a_time_of_concentration_only_peaks_are_unknown():
    result = check(tc=(None, 10))
    two_year = storm(result.total, 2)
    assert two_year.before.depth_in == 0.55 and two_year.after.peak_cfs
    assert two_year.before.peak_cfs is two_year.increase.peak_cfs is None
    assert len(result.missing) == 1 and "time of concentration before" in result.missing[0]
    assert "Before: not known" in hydrograph_svg(result, 2)


def test_a_flow_path_gives_the_time_and_checks_the_stated_one():
    path = {"type": "shallow", "surface": "unpaved", "slope": 0.01}
    result = check({"flow_pre": [path | {"length_ft": 1400}], "flow_post": [path | {"length_ft": 50}]})
    assert [(row.kind, row.declared, row.ours) for row in result.comparisons] == [
        ("tc", 20, 14.5),
        ("tc", 10, 6),
    ]
    assert "least time" in said(result)


def test_the_total_peak_comes_from_summed_hydrographs():
    def areas(east_tc):
        return check(
            drainage_areas=[
                feature(WEST, name="W", tc_pre_min=6),
                feature(EAST, name="E", tc_pre_min=east_tc),
            ]
        )

    assert storm(areas(6).total, 100).before.peak_cfs == calculate_runoff(10, 68, 6, 6.66).peak_cfs
    staggered = areas(60)
    west, east = (storm(area, 100).before for area in staggered.areas)
    total = storm(staggered.total, 100)
    assert west.peak_cfs < total.before.peak_cfs < 0.9 * (west.peak_cfs + east.peak_cfs)
    assert total.before.volume_cuft == west.volume_cuft + east.volume_cuft
    assert storm(staggered.areas[0], 100).after.peak_cfs is None
    assert total.after.peak_cfs == calculate_runoff(10, 61, 10, 6.66, impervious_acres=1).peak_cfs


def test_overlaps_and_ground_left_out():
    result = check(drainage_areas=[feature(box(-10, 0, 340, 660)), feature(box(330, 0, 640, 660))])
    assert (result.overlap_sqft, result.left_out_sqft) == (6600, 13_200)
    assert result.overlap_shape.equals(box(330, 0, 340, 660))
    assert "6,600 sq ft off the site" in said(result)
    assert (result.areas[0].before.curve_number, result.site_curve_number_before) == (None, 68)


def test_areas_drawn_for_each_phase_do_not_overlap():
    result = check(
        drainage_areas=[
            feature(SITE, name="A", phase="existing", acres=10, cn=68, q2=3),
            feature(WEST, name="A", phase="proposed", acres=5, cn=65),
            feature(EAST, name="B", phase="proposed"),
        ]
    )
    first, second = result.areas
    assert (result.overlap_sqft, result.left_out_sqft) == (0, 0)
    assert (first.before.area_sqft, first.after.area_sqft, second.before.area_sqft) == (
        435_600,
        217_800,
        None,
    )
    assert [(row.declared, row.ours) for row in result.comparisons[:4]] == [
        (5, 5),
        (10, 10),
        (68, 68),
        (65, 64.7),
    ]
    assert storm(result.total, 2).before == storm(check().total, 2).before


def test_declared_figures_stand_beside_ours():
    table = {
        "rain_in": {"2": 2.9, "25": 5},
        "areas": [{"name": "da 1", "acres": 9, "peaks_released_cfs": {"2": 3}}, {"name": "Lost", "acres": 1}],
    }
    drawn = feature(
        SITE, name="DA-1", acres=10, cn_post=0, q2_pre=4, q2_post=8, q10_pre=9, q10_post=11, peak=1
    )
    result = check(table, drainage_areas=[drawn])
    rows = {(row.area, row.label): (row.declared, row.ours) for row in result.comparisons}
    assert rows["", "2-year rainfall"] == (2.9, 2.84)
    assert (rows["DA-1", "Area"], rows["Lost", "Area"]) == ((9, 10), (1, None))
    assert rows["DA-1", "2-year peak after, without controls"] == (8, storm(result.total, 2).after.peak_cfs)
    assert [(p.years, p.pre_cfs, p.post_cfs, p.released) for p in result.declared_peaks] == [
        (2, 4, 3, True),
        (10, 9, 11, False),
    ]
    for words in ("25-year", "differ on acres", "cn_post was read as not stated", "peak was not read"):
        assert words in said(result)
    assert "'Lost'" in result.missing[0]


@pytest.mark.parametrize(
    ("declared", "exceeds"), [(61.4, False), (61.5, False), (61.6, True), (62, False), (63, True)]
)
def test_rounding_the_cap_is_no_excess(declared, exceeds):
    covers = [feature(WEST, before="woods"), feature(EAST, before="corn")]
    (found,) = check({"cn_pre": declared}, land_cover=covers).cap_checks
    assert (found.cap, found.exceeds) == (61.5, exceeds)


@pytest.mark.parametrize(
    ("areas", "message"),
    [
        ([feature(SITE, name="A", tc_post_mi="soon")], "In drainage area 'A', tc_post_mi is 'soon'"),
        ([feature(WEST, name="A", acres=4), feature(EAST, name="A", acres=6)], "differ on acres"),
        ([feature(SITE)] * 501, "over the limit of 500"),
    ],
)
def test_bad_drainage_areas_are_refused(areas, message):
    with pytest.raises(InputError, match=message):
        check(drainage_areas=areas)


@given(st.integers(5, 655), st.integers(5, 655))
def test_splitting_the_site_changes_no_total(divide, soil_line):
    soils = [feature(box(0, 0, 660, soil_line), hsg="A"), feature(box(0, soil_line, 660, 660), hsg="D")]
    halves = [feature(box(0, 0, divide, 660)), feature(box(divide, 0, 660, 660))]
    whole, split = (
        check(tc=(None, None), soils=soils, drainage_areas=areas).total for areas in (None, halves)
    )
    assert (split.before.patches, split.after.patches) == (whole.before.patches, whole.after.patches)
    assert storm(split, 10).after.volume_cuft == pytest.approx(storm(whole, 10).after.volume_cuft, rel=0.01)


def test_the_check_can_be_canceled():
    with pytest.raises(CanceledError):
        check(progress=Progress(is_canceled=lambda: True))


def test_the_plot_is_drawn_from_plain_json():
    result = check()
    plain = json.loads(json.dumps(serialize(result), allow_nan=False))
    assert plain == serialize(result) and "shape" not in json.dumps(plain)
    plain["total"]["name"] = '<b> & "x"'
    plot = ElementTree.fromstring(hydrograph_svg(deserialize(type(result), plain), 100))
    after, before = plot.findall("{*}polyline")
    assert before.get("stroke-dasharray") and not after.get("stroke-dasharray")
    words = "".join(plot.itertext())
    assert '<b> & "x"' in words and f"peak {storm(result.total, 100).after.peak_cfs:.2f} cfs" in words


def test_a_storm_with_no_runoff_still_plots():
    dry = check(
        {"soil_group": "A"},
        soils=None,
        impervious_after=NONE,
        land_cover=[feature(SITE, pre="woods", post="woods")],
    )
    assert hydrograph_svg(dry, 1).count("peak 0.00 cfs</text>") == 2


@pytest.mark.parametrize(
    ("group", "lawn"), [("A", 61), ("B", 74), ("C", 80), ("D", 80), ("A/D", 61), ("B/D", 74), ("C/D", 80)]
)
def test_disturbed_ground_drops_a_soil_group_but_pavement_does_not(group, lawn):
    """TR-55 gives lawn 39, 61, 74 and 80. A dual group drops from its drained one."""
    soils = [feature(SITE, hydgrp=group)]
    result = check(soil_restored=False, soils=soils)
    after = result.total.after
    assert (after.pervious_curve_number, after.curve_number) == (lawn, round(0.9 * lawn + 9.8, 1))
    assert result.total.before == check(soils=soils).total.before
    assert result.compacted_sqft == (0 if group == "D" else 392_040)
    assert ("one soil group lower" in said(result)) is (group != "D")


def test_only_the_disturbed_and_unrestored_part_of_a_cover_drops():
    lawn = {"before": "lawn", "after": "lawn"}
    half = check(soil_restored=False, disturbed=WEST.union(PAVED), land_cover=[feature(SITE, **lawn)])
    assert (half.total.after.pervious_curve_number, half.compacted_sqft) == ((74 + 61) / 2, 196_020)
    covers = [feature(WEST, **lawn, restored="Yes"), feature(EAST, **lawn, restored="no")]
    marked = check(soil_restored=False, land_cover=covers)
    assert marked.total.after.pervious_curve_number == (74 + 61) / 2
    assert "196,020 sq ft of disturbed ground is taken as restored" in said(marked)


def test_the_applicants_own_curve_number_does_not_drop():
    result = check(soil_restored=False, land_cover=[feature(SITE, before="corn", after="marsh", cn_after=85)])
    assert (result.total.after.pervious_curve_number, result.compacted_sqft) == (85, 0)
