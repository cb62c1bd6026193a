"""First offers on made-up erosion control plans with the traits of real ones. Areas are from the corners."""

import cmath
import math
import random
from itertools import pairwise, product

import made_sheets as made
import pytest
import shapely
from drawn_plans import box, sides, text
from plan_forms_cad import dxf, hatch, line, polyline
from plan_forms_gis import X0, Y0, written
from shapely.ops import substring

from planreview.core.dock.pick_state import PickState
from planreview.core.intake.inspection import inspect_submission
from planreview.core.intake.settings import IntakeSettings
from planreview.core.intake.takeoff.cad import search
from planreview.core.intake.takeoff.pdf.replay import read_sheet
from planreview.core.intake.takeoff.pdf.view import SheetView
from planreview.core.model.plan import Feature, Role
from planreview.core.model.takeoff import Selection, SheetPage

LOT = box(0, 0, 300, 220)  # 66,000 sq ft
LOD = "Limits of Disturbance"
LIMITS = {  # each with its runs, and its area once closed along the lot line
    "closed": ([[(0, 0), (260, 0), (260, 220), (0, 220), (0, 0)]], 57_200),
    "inside": ([[(20, 1), (220, 1), (220, 151), (20, 151), (20, 1)]], 30_000),
    "U": ([[(40, 0), (40, 150), (220, 150), (220, 0)]], 27_000),
    "L": ([[(0, 200), (250, 200), (250, 0)]], 50_000),
    "across": ([[(0, 180), (300, 180)]], 54_000),
    "two runs": ([[(40, 0), (40, 220)], [(220, 220), (220, 0)]], 39_600),
    "around a wetland": ([[(200, 220), (200, 160), (280, 160), (280, 220)]], 61_200),
    "short and long": ([[(40, 2), (40, 150), (220, 150), (220, -2)]], 27_000),
    "with a gate": ([[(40, 0), (40, 150), (100, 150)], [(120, 150), (220, 150), (220, 0)]], 27_000),
}


@pytest.fixture
def inspected(tmp_path_factory):
    def inspect(*entities, **settings):
        sent = written(dxf(*entities), tmp_path_factory.mktemp("sent"))
        return inspect_submission(sent, IntakeSettings(**settings))

    return inspect


def first(found, kind):
    return found.candidates[kind][0][1].sqft


def proposed(found):
    return {
        role: sorted(one.sqft for one in shapes) for role, shapes in found.pick_sources[0].proposal().items()
    }


def sheet(layer, grid_layer=None):
    """A 3 to 2 border, a title strip, a legend with swatches on the limits' layer, and maybe a grid."""
    drawn = [polyline(layer, box(-150, -130, 570, 350)), line(layer, (450, -130), (450, 350))]
    drawn += [text("LEGEND", (470, 320), 4), text("SILT FENCE", (500, 300), 3), text("N", (400, 300), 8)]
    drawn += [text("SCALE: 1\" = 20'", (470, -100), 3), text("DISTURBED AREA", (500, 280), 3)]
    drawn += [
        polyline(LOD, box(465, 278, 495, 288)),
        hatch(LOD, box(465, 258, 495, 268)),
        text("ENTRANCE", (500, 260), 3),
    ]
    if grid_layer:
        drawn += [line(grid_layer, (x, -260), (x, 460)) for x in range(-230, 700, 100)]
        drawn += [line(grid_layer, (-260, y), (700, y)) for y in range(-240, 470, 100)]
    return drawn


def broken(layer, ring, gap):
    """A ring's sides, each with a gap in its middle."""
    halves = []
    for start, end in zip(ring, [*ring[1:], ring[0]], strict=True):
        side = shapely.LineString([start, end])
        near, far = (side.interpolate((side.length + way * gap) / 2).coords[0] for way in (-1, 1))
        halves += [line(layer, start, near), line(layer, far, end)]
    return halves


def work(limits):
    runs = [polyline(LOD, run, closed=False) for run in LIMITS[limits][0]]
    return [*runs, hatch(LOD, box(60, 2, 84, 52)), polyline("BLDG", box(90, 70, 170, 120))]


TRAITS = list(
    product(LIMITS, ["Level 5", "35", "BOUNDARY"], [0, 3, 15, 40], ["EC-1", "0", "Site Plan"], [0, 1, 2])
)


@pytest.mark.parametrize(
    ("limits", "lot_layer", "gap", "sheet_layer", "grid"), random.Random(1).sample(TRAITS, 30)
)
def test_the_lot_and_its_limits_come_first(limits, lot_layer, gap, sheet_layer, grid, inspected):
    frame = sheet(sheet_layer, [None, sheet_layer, "Level 60"][grid])
    found = inspected(*frame, *broken(lot_layer, LOT, gap), *work(limits))
    assert (first(found, "site"), first(found, "disturbed")) == (66_000, LIMITS[limits][1])
    assert 720 * 480 not in [one.sqft for offers in found.candidates.values() for _, one in offers]
    sure = proposed(found)
    assert sure.get(Role.SITE, [66_000]) == [66_000]
    assert sure[Role.DISTURBED] == [LIMITS[limits][1]]


OPEN_LIMITS = {
    **{name: LIMITS[name] for name in ("U", "L", "across", "two runs", "with a gate")},
    "past the line": ([[(40, -4), (40, 150), (220, 150), (220, -4)]], 27_000),
    "with a spur": ([*map(list, pairwise(LIMITS["U"][0][0])), [(40, 150), (20, 170)]], 27_000),
    "partly along it": ([*LIMITS["U"][0], [(90, 0), (150, 0)]], 27_000),
    "two areas": (
        [[(20, 0), (20, 130), (180, 130), (180, 0)], [(220, 220), (220, 170), (280, 170), (280, 220)]],
        23_800,
    ),
}


def dashed(run):
    """Dashes of 4 ft with 1.3 ft between them, and a whole one at each corner."""
    for side in map(shapely.LineString, pairwise(run)):
        count = round((side.length + 1.3) / 5.3)
        pitch = (side.length + 1.3) / count
        yield from (substring(side, pitch * n, pitch * (n + 1) - 1.3).coords for n in range(count))


def plotted(ring, paint):
    """A path on a sheet at 30 ft to the inch."""
    start, *rest = (f"{300 + 2.4 * x:.3f} {300 + 2.4 * y:.3f}" for x, y in ring)
    return f"{start} m {' l '.join(rest)} l {paint} "


def sheet_view(folder, content):
    (folder / "plan.pdf").write_bytes(made.pdf(content, size=(2592, 1728), flip="1 0 0 -1 0 1728 cm "))
    return SheetView(
        SheetPage(1, "plan.pdf", 1), read_sheet("plan.pdf", folder / "plan.pdf", 1), 30, (0,) * 4
    )


@pytest.mark.parametrize("is_dashed", [False, True])
@pytest.mark.parametrize("limits", OPEN_LIMITS)
def test_open_limits_close_alike_in_a_drawing_and_on_a_sheet(limits, is_dashed, inspected, tmp_path):
    (runs, sqft), roof = OPEN_LIMITS[limits], box(90, 70, 170, 120)
    runs = [list(dash) for run in runs for dash in dashed(run)] if is_dashed else runs
    drawn = (polyline(LOD, run, closed=False) for run in runs)
    assert first(inspected(polyline("BOUNDARY", LOT), polyline("BLDG", roof), *drawn), "disturbed") == sqft
    content = f"2 w {plotted(LOT, 's')} 0.6 g {plotted(roof, 'f')} 1 0 0 RG 1 w "
    offer = sheet_view(tmp_path, content + "".join(plotted(run, "S") for run in runs)).candidates()[
        "disturbed"
    ][0]
    replayed = sheet_view(tmp_path, content + "".join(plotted(run, "S") for run in runs) + "q Q")
    assert offer.sqft == replayed.find(Selection.from_id(offer.id)).sqft == sqft


def test_a_border_with_wide_margins_is_not_offered_on_a_sheet(tmp_path):
    parts = made.text("LEGEND", 1500, 300) + made.text("SCALE: 1 in = 30 ft", 1500, 1200)
    view = sheet_view(tmp_path, f"2 w {plotted(LOT, 's')} 3 w 250 250 1500 1000 re S {parts}")
    assert [offer.sqft for offer in view.candidates()["site"]] == [66_000]


def test_lettering_along_a_drawings_lines_tells_the_lot_and_the_limits(inspected):
    rings = (LOT, box(-40, -40, 340, 260), box(50, 50, 150, 150))
    labels = text("PROPERTY LINE", (100, 1), 3), text("LIMITS OF DISTURBANCE", (60, 151), 3)
    found = inspected(*(polyline(str(layer), ring) for layer, ring in enumerate(rings)), *labels)
    assert (first(found, "site"), first(found, "disturbed")) == (66_000, 10_000)


@pytest.mark.parametrize("mark", [box(117, 17, 123, 23), [(17, 18), (23, 18), (20, 24)]])
def test_a_mark_on_a_side_or_of_three_corners_is_not_part_of_the_limits(mark, inspected):
    found = inspected(polyline("BOUNDARY", LOT), polyline(LOD, box(20, 20, 220, 170)), polyline(LOD, mark))
    assert found.disturbed_sqft == 30_000


def test_a_border_on_the_lots_layer_is_not_read_as_the_site(inspected):
    found = inspected(*sheet("Property Boundary"), polyline("Property Boundary", LOT), *work("inside"))
    assert "seems to hold the sheet's border" in found.problem
    assert (Role.SITE in found.unsettled_roles, first(found, "site")) == (True, 66_000)


def test_a_turned_sheets_border_is_not_offered_even_alone(inspected):
    def turned(x, y):
        at = complex(x, y) * cmath.rect(1, math.radians(25))
        return at.real, at.imag

    border = polyline("EC", [turned(*at) for at in box(0, 0, 720, 480)])
    assert not inspected(
        border, text("LEGEND", turned(600, 400)), text("NORTH", turned(600, 100))
    ).candidates["site"]


def test_a_surveyed_lot_that_holds_the_legend_is_no_border(inspected):
    bearings = [text("N 90°00' E 300.00'", (120, y)) for y in (2, 216)]
    found = inspected(polyline("35", LOT), *bearings, text("LEGEND", (250, 150)), text("N", (250, 50)))
    assert first(found, "site") == 66_000


def test_limits_close_along_a_curb_and_a_lot_line(inspected):
    curb = polyline("curb", [(-50, 10), (150, 10), (400, 10)], closed=False)
    limits = polyline(LOD, [(0, 150), (220, 150), (220, 10)], closed=False)
    found = inspected(polyline("BOUNDARY", LOT), curb, limits, polyline("BLDG", box(90, 70, 170, 120)))
    assert first(found, "disturbed") == 220 * 140


def test_corner_marks_are_not_offered_with_the_limits(inspected):
    ring = box(20, 20, 220, 170)
    marks = [polyline(LOD, box(x - 2, y - 2, x + 2, y + 2)) for x, y in ring]
    found = inspected(polyline("BOUNDARY", LOT), *sides(LOD, ring), *marks)
    assert proposed(found)[Role.DISTURBED] == [30_000]


@pytest.mark.parametrize("is_dashed", [False, True])
@pytest.mark.parametrize("limits", ["U", "inside"])
def test_large_corner_marks_are_not_proposed_as_more_limits(limits, is_dashed, inspected):
    (run,), sqft = LIMITS[limits]
    marks = [polyline(LOD, box(x - 3, y - 3, x + 3, y + 3)) for x, y in set(run)]
    lines = [polyline(LOD, list(part), closed=False) for part in (dashed(run) if is_dashed else [run])]
    found = inspected(polyline("BOUNDARY", LOT), polyline("BLDG", box(90, 70, 170, 120)), *lines, *marks)
    assert proposed(found)[Role.DISTURBED] == [sqft]


def test_a_usual_drawing_is_proposed_whole_with_only_the_phases_that_it_states(inspected):
    surfaces = [hatch("C-PVMT-N", box(180, 0, 200, 60)), polyline("existing shed", box(260, 180, 280, 200))]
    second = polyline(LOD, box(240, 20, 280, 60))
    found = inspected(
        *sheet("EC-1"),
        polyline("BOUNDARY", LOT),
        *work("U"),
        second,
        *surfaces,
        polyline("7", box(5, 160, 35, 200)),
    )
    assert proposed(found) == {
        Role.SITE: [66_000],
        Role.DISTURBED: [1_600, 27_000],
        Role.IMPERVIOUS_PROPOSED: [1_200],
        Role.IMPERVIOUS_EXISTING: [400],
        None: [4_000],
    }


@pytest.mark.parametrize(
    ("drawn", "roles"),
    [
        ([polyline("1", LOT), polyline("2", box(20, 20, 100, 100))], set()),
        ([polyline("BOUNDARY", LOT), line(LOD, (0, 100), (300, 100))], {Role.SITE}),
        ([polyline("BOUNDARY", LOT), polyline("BOUNDARY", box(400, 0, 690, 230))], set()),
    ],
    ids=["no names", "either side", "two lots"],
)
def test_a_guess_is_not_proposed(drawn, roles, inspected):
    assert set(proposed(inspected(*drawn))) <= roles


def test_a_search_that_fails_loses_only_its_own_shapes(inspected, monkeypatch):
    def fail(*_):
        raise shapely.errors.GEOSException("TopologyException")

    monkeypatch.setattr(search.shapely, "set_precision", fail)
    found = inspected(polyline("BOUNDARY", LOT), *work("U"))
    assert (first(found, "site"), first(found, "disturbed")) == (66_000, 27_000)
    assert f"A faulty shape on '{LOD}'" in found.as_text()


def test_hatches_and_outlines_that_cross_themselves_spoil_nothing(inspected):
    rng = random.Random(2)
    knots = [[(rng.randrange(0, 300, 10), rng.randrange(0, 220, 10)) for _ in range(7)] for _ in range(8)]
    faulty = [hatch("asphalt", knots[0], knots[1]), *(hatch("asphalt", knot) for knot in knots[2:])]
    found = inspected(
        polyline("BOUNDARY", LOT), *work("U"), *faulty, *(polyline("walk", knot) for knot in knots)
    )
    assert (first(found, "site"), first(found, "disturbed")) == (66_000, 27_000)


@pytest.mark.parametrize("is_lettered", [False, True])
def test_the_countys_parcel_tells_the_lot_from_a_larger_neighbor(is_lettered, inspected):
    parcels = {"0610-123-4567-8": [Feature(shapely.box(X0, Y0, X0 + 101, Y0 + 199), {"parcel_number": "1"})]}
    lots = [polyline("Level 5", box(0, 0, 200, 100)), polyline("Level 5", box(300, 0, 600, 200))]
    lots += [text("PARCEL NO. 061012345678", (0, 300))] if is_lettered else []
    number = None if is_lettered else "0610-123-4567-8"
    found = inspected(*lots, parcel_number=number, county_parcels=lambda asked: parcels.get(asked, ()))
    assert (first(found, "site"), [parcel.number for parcel in found.parcels]) == (20_000, list(parcels))
    assert first(inspected(*lots), "site") == 60_000


def test_a_part_on_a_lot_keeps_its_id_when_another_lot_is_likelier(inspected):
    drawn = [
        polyline("lot", box(0, 0, 200, 100)),
        polyline("lot", box(0, 120, 300, 320)),
        hatch("asphalt", box(20, 80, 40, 160)),
    ]
    part = next(one for _, one in inspected(*drawn).candidates["impervious"] if one.sqft == 800)
    (view,) = inspected(*drawn, text("LOT AREA 20,000 SF", (400, 0))).pick_sources
    assert view.candidates()["site"][0].sqft == 20_000
    assert view.find(Selection.from_id(part.id)).sqft == 800


def test_a_real_drawings_hatches_are_proposed_as_its_notes_call_them(shared):
    found = inspect_submission(shared / "data/drawings/revit_site.zip", IntakeSettings())
    printed = {Role.SITE: 11_218, Role.IMPERVIOUS_EXISTING: 4_597, Role.IMPERVIOUS_PROPOSED: 821}
    assert proposed(found) == {role: [pytest.approx(sqft, abs=5)] for role, sqft in printed.items()}


@pytest.mark.parametrize("is_sheet", [False, True])
def test_a_click_takes_a_fence_as_far_as_it_is_unbroken_and_another_drops_it(is_sheet, inspected, tmp_path):
    runs, role = [[(10, 90), (10, 10)], [(10, 10), (130, 10)], [(150, 10), (250, 10)]], Role.SEDIMENT_BARRIERS
    if is_sheet:
        content = f"2 w {plotted(LOT, 's')} 1 w " + "".join(plotted(run, "S") for run in runs)
        view = sheet_view(tmp_path, content)
        at = view.to_map(view.from_page(shapely.Point(300 + 2.4 * 60, 300 + 2.4 * 11))).coords[0]
    else:
        (view,) = inspected(polyline("BOUNDARY", LOT), *(line("7", *run) for run in runs)).pick_sources
        at = view.to_map(shapely.Point(60, 11)).coords[0]
    state = PickState((view,))
    assert not state.lines_at(role, at, 0.5)
    (option,) = state.lines_at(role, at, 2)
    state = state.with_pick(role, option.candidate)
    reopened = PickState((view,), takeoff=state.takeoff).with_shapes_found()
    assert [fence.length for fence in reopened.shapes(role)] == [pytest.approx(80 + 120, abs=0.1)]
    assert [option.existing_pick for option in state.lines_at(role, at, 2)] == state.picks(role)
