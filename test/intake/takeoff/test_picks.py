"""Picks and placements, from the words typed to the plan."""

import cmath
import math
import re

import pytest
import shapely
from drawn_plans import HOUSE, LIMITS, LOT, box, house_plan, on_grid, sides, text
from hypothesis import given, settings
from hypothesis import strategies as st
from plan_forms_cad import dxf, line, outlines, polyline
from plan_forms_gis import X0, Y0, shapefiles, site, written
from plan_forms_reading import area_of, notes_of

from planreview.core.base.errors import InputError
from planreview.core.intake.inspection import inspect_submission
from planreview.core.intake.settings import IntakeSettings
from planreview.core.intake.takeoff.carry_over import carry_to_drawings
from planreview.core.intake.takeoff.parcel_fit import fit_to_parcel
from planreview.core.intake.takeoff.parsing import parse_pick, parse_takeoff
from planreview.core.model.plan import Role


def local(x, y):
    return x, y


@pytest.fixture(scope="module")
def viewed(tmp_path_factory):
    def view(files):
        return inspect_submission(
            written(files, tmp_path_factory.mktemp("sent")), IntakeSettings()
        ).pick_sources[0]

    return view


def needed(view):
    return [f"{kind}={view.candidates()[kind][0].id}" for kind in ("site", "disturbed")]


def house_of(view):
    return next(one.id for one in view.candidates()["impervious"] if one.surface == "roof")


def test_a_refusal_gives_the_picks_that_settle_it(read):
    with pytest.raises(InputError) as refusal:
        read(house_plan())
    assert "--pick" not in refusal.value.in_dock
    words = [re.search(rf"--pick ({role}=\w+)", str(refusal.value))[1] for role in ("disturbed",)]
    plan = read(house_plan(), takeoff=parse_takeoff(words))
    assert (plan.site.area, plan.disturbed.area) == (29_250, 12_000)
    assert 'states "LOT AREA = 29,250 S.F.". Site measures 29,250 sq ft.' in notes_of(plan)
    assert "the reviewer picked 12,000 sq ft as disturbed area" in notes_of(plan)


@pytest.mark.parametrize(("stated", "differs"), [("12,121", False), ("12,122", True)])
def test_a_stated_area_that_differs_by_over_one_percent_is_prominent(stated, differs, read, viewed):
    files = house_plan(more=[text(f"DISTURBED AREA: {stated} SF", on_grid(220, 80))])
    plan = read(files, takeoff=parse_takeoff(needed(viewed(files))))
    assert ("measures 12,000 sq ft, which is 122 less" in notes_of(plan, prominent=True)) == differs


def test_surfaces_cuts_lines_and_none(read, viewed):
    view = viewed(house_plan(local))
    picks = [
        f"impervious_existing={house_of(view)}:roof:built=1995:removed",
        "impervious_proposed=at_60_70:gravel",
        "impervious_proposed=by_40_50_60_50_60_60_40_60:cut",
        "drives=along_106_0_106_60",
        "channels=none",
    ]
    plan = read(house_plan(local), takeoff=parse_takeoff([*needed(view), *picks]))
    (old,), (new,) = plan.existing, plan.proposed
    assert (old.kind, old.built.first.year, old.removed, old.shape.area) == ("roof", 1995, True, 2_000)
    assert (new.kind, new.shape.area, plan.drives[0].length, plan.channels) == ("gravel", 1_800, 60, ())
    assert not plan.located
    assert "is in local coordinates, so whatever needs its location is unknown" in notes_of(plan, True)
    assert [parse_pick(word).argument for word in picks] == picks


def test_a_pick_adds_to_a_chosen_layer_and_replaces_a_guessed_one(read, viewed):
    files = house_plan(more=[polyline("proposed roofs", [on_grid(*at) for at in box(150, 10, 160, 20)])])
    view = viewed(files)
    house = next(one.id for one in view.candidates()["impervious"] if one.sqft == 2_000)
    takeoff = parse_takeoff([*needed(view), f"impervious_proposed={house}"])
    alone, added = (
        read(files, takeoff=takeoff),
        read(files, takeoff=takeoff, layers={"impervious_proposed": ("proposed roofs",)}),
    )
    assert (area_of(alone.proposed), area_of(added.proposed)) == (2_000, 2_100)
    assert "'proposed roofs' looks impervious but was not used" in notes_of(alone, True)


def paved(layer, east=0, at=on_grid, closed=True):
    return polyline(layer, [at(x + east, y) for x, y in box(150, 10, 190, 50)], closed=closed)


@pytest.mark.parametrize(
    "layers",
    [
        [paved("proposed pavement", closed=False)],
        [paved("proposed pavement", 2_000)],
        [paved("proposed pavement", at=local)],
        [paved("proposed pavement"), paved("C-PVMT-N", 5)],
    ],
    ids=["open", "a_detail", "at_the_origin", "rivals"],
)
def test_a_guessed_layer_that_cannot_be_used_is_unknown_once_picking(layers, read, viewed):
    files = house_plan(more=layers)
    plan = read(files, takeoff=parse_takeoff(needed(viewed(files))))
    assert plan.proposed is None
    assert "impervious_proposed is not known" in notes_of(plan, True)


def test_setbacks_that_may_have_cut_a_named_lot_are_prominent_until_it_is_picked(read):
    files = dxf(*sides("C-PROP-LINE", box(0, 0, 100, 150)), line("C-PROP-LINE", (0, 25), (100, 25)))
    whole = "by_0_0_100_0_100_150_0_150"
    by_name = read(files, takeoff=parse_takeoff([f"disturbed={whole}"]))
    assert "divides the site" in notes_of(by_name, prominent=True)
    picked = read(files, takeoff=parse_takeoff([f"disturbed={whole}", f"site={whole}"]))
    assert (len(picked.lots), "C-PROP-LINE" in notes_of(picked, prominent=True)) == (1, False)


def test_a_plan_drawn_twice_is_refused_with_shapes_to_pick(read):
    twice = [
        polyline(layer, [(x + east, y) for x, y in ring])
        for layer, ring in (("site", LOT), ("lod", LIMITS))
        for east in (0, 900)
    ]
    with pytest.raises(InputError, match=r"(?s)drawn twice.*--pick site=.*--pick disturbed="):
        read(dxf(*twice))


def test_a_stated_area_shows_up_a_header_with_the_wrong_units(read):
    files = dxf(
        polyline("site", LOT), polyline("lod", LIMITS), text("Lot area 29,250 SF", (0, 200)), inches=True
    )
    plan = read(files)
    assert plan.site.area == pytest.approx(29_250) and "Its header says inches" in notes_of(plan, True)


@pytest.mark.parametrize(
    ("word", "cause"),
    [
        ("site=12345678", "is not in the drawing"),
        ("site=at_9000_9000", "is not in the drawing"),
        ("site=by_0_0_9_9_9_0_0_9", "must not cross itself"),
        ("site=along_0_0_9_9", "must be an area"),
        ("drives=at_60_70", "must be a center line"),
        ("site=at_60_70:cut", "before any is picked"),
        ("site=at_60_70:roof", "does not take"),
        ("roof=at_60_70", "ROLE is one of"),
        ("impervious_proposed=at_60_70:removed", "only an existing surface"),
        ("impervious_existing=at_60_70:built=soon", "is not a date"),
    ],
)
def test_a_bad_pick_names_its_cause(word, cause, read):
    with pytest.raises(InputError, match=cause):
        read(house_plan(local), takeoff=parse_takeoff([word, "disturbed=at_30_30"]))


def test_a_pick_needs_a_drawing(read):
    with pytest.raises(InputError, match="holds no drawing"):
        read(shapefiles(site()), takeoff=parse_takeoff(["site=12345678"]))


def test_two_points_turn_and_move_a_drawing_but_never_stretch_it(read, viewed):
    place = [f"{X0},{Y0}=0,0", f"{X0},{Y0 + 201}=200,0"]
    plan = read(house_plan(local), takeoff=parse_takeoff(needed(viewed(house_plan(local))), place))
    assert plan.located
    assert plan.site.bounds == pytest.approx((X0 - 150, Y0 + 0.5, X0, Y0 + 200.5))
    assert "by two points, turned 90\u00b0 counterclockwise, with a misfit of 0.5 ft" in notes_of(plan, True)


@pytest.mark.parametrize(
    ("second", "cause"),
    [
        (f"{X0 + 100},{Y0}=110,0", None),
        (f"{X0 + 100},{Y0}=110.1,0", "110.1 ft apart on it and 100.0 ft on the map"),
        (f"{X0 + 10},{Y0}=10,0", None),
        (f"{X0 + 9.9},{Y0}=9.9,0", "at least 10 ft apart"),
        (f"{X0},{Y0}=0,0", "at least 10 ft apart"),
        ("780,100,490,000=100,0", "no commas inside a number"),
    ],
)
def test_the_limits_on_two_points(second, cause, read):
    files = dxf(polyline("site", LOT), polyline("disturbed", LIMITS))
    if cause:
        with pytest.raises(InputError, match=cause):
            read(files, takeoff=parse_takeoff([], [f"{X0},{Y0}=0,0", second]))
    else:
        assert read(files, takeoff=parse_takeoff([], [f"{X0},{Y0}=0,0", second])).site.area == pytest.approx(
            29_250
        )


def test_points_outside_the_county_are_refused(read):
    with pytest.raises(InputError, match="outside Dane County"):
        read(
            dxf(polyline("site", LOT), polyline("lod", LIMITS)),
            takeoff=parse_takeoff([], ["0,0=0,0", "90,0=90,0"]),
        )


def test_a_drawing_that_falls_in_the_county_by_chance_can_still_be_placed(read):
    place = [f"{X0 + 5_000},{Y0}={X0},{Y0}", f"{X0 + 5_100},{Y0}={X0 + 100},{Y0}"]
    assert read(dxf(*outlines()), takeoff=parse_takeoff([], place)).site.bounds[0] == pytest.approx(
        X0 + 5_000
    )


def laid(ring, degrees):
    points = (complex(X0, Y0) + complex(*at) * cmath.rect(1, math.radians(degrees)) for at in ring)
    return shapely.Polygon([(point.real, point.imag) for point in points])


@pytest.fixture(scope="module")
def local_view(viewed):
    return viewed(house_plan(local))


@settings(max_examples=6)
@given(degrees=st.floats(-179, 179))
def test_a_lot_with_no_symmetry_fits_its_parcel_one_way(local_view, degrees):
    (fit,) = fit_to_parcel(local_view, shapely.Polygon(LOT), laid(LOT, degrees))
    assert (fit.placement.rotation_degrees, fit.worst_ft) == (pytest.approx(degrees, abs=0.01), 0)
    house = local_view.with_placement(fit.placement).to_map(shapely.Polygon(HOUSE))
    assert shapely.hausdorff_distance(house, laid(HOUSE, degrees)) < 0.05


@pytest.mark.parametrize(("north", "turns"), [(100, [20, -160]), (200, [20, -70, 110, -160])])
def test_a_rectangle_fits_two_ways_and_a_square_four(north, turns, local_view):
    found = fit_to_parcel(local_view, shapely.box(0, 0, 200, north), laid(box(0, 0, 200, north), 20))
    assert [round(fit.placement.rotation_degrees) for fit in found] == turns


def test_the_misfit_is_the_widest_gap_between_lot_and_parcel(local_view):
    parcel = laid([*LOT[:4], (75, 156), LOT[4]], 0)
    assert fit_to_parcel(local_view, shapely.Polygon(LOT), parcel)[0].worst_ft == pytest.approx(6, abs=0.5)
    with pytest.raises(InputError, match="not the same land"):
        fit_to_parcel(local_view, shapely.Polygon(LOT), laid(box(0, 0, 300, 200), 0))


def carry_over_picks(*arguments):
    carried = carry_to_drawings(*arguments)
    return carried.takeoff, [note for note in carried.notes if note.prominent]


def test_picks_carry_where_their_shapes_are_still_there(local_view, viewed):
    drive, by_eye = (
        "impervious_existing=by_100_-20_112_-20_112_60_100_60",
        "impervious_existing=by_1_9_9_9_5_30",
    )
    words = [*needed(local_view), drive, by_eye, f"impervious_proposed={house_of(local_view)}", "drives=none"]
    earlier = parse_takeoff(words, [f"{X0},{Y0}=0,0", f"{X0 + 200},{Y0}=200,0"])
    kept, (note,) = carry_over_picks(earlier, [viewed(house_plan(local, box(40, 50, 95, 90)))], laid(LOT, 0))
    assert (kept.picks, kept.placement) == (earlier.picks[:3], earlier.placement)
    assert "3 picks of the last round" in note.text
    kept, notes = carry_over_picks(earlier, [viewed(house_plan(lambda x, y: (x + 30, y + 7)))], laid(LOT, 0))
    assert (kept.picks, kept.placement) == ((), None)
    assert "Place it again" in notes[1].text


def test_an_area_does_not_carry_without_what_was_cut_from_it(local_view, viewed):
    earlier = parse_takeoff([*needed(local_view), f"disturbed={house_of(local_view)}:cut"])
    kept, _ = carry_over_picks(earlier, [viewed(house_plan(local, box(40, 50, 95, 90)))], laid(LOT, 0))
    assert [pick.role for pick in kept.picks] == [Role.SITE]
