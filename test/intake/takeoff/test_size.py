"""The one rule for size, on made-up drawings and sheets."""

import random
from dataclasses import replace

import ezdxf
import made_sheets as made
import pytest
from geopandas import GeoDataFrame
from made_sheets import DISTURBED, PLAN, PROPOSED, SITE
from shapely import LineString, Point, box
from sites import NOTHING_ELSE

import planreview
from planreview.cli.main import main
from planreview.core.intake.inspection import inspect_submission
from planreview.core.intake.settings import IntakeSettings
from planreview.core.intake.takeoff.pdf.takeoff_file import format_takeoff_file, read_takeoff_file
from planreview.core.intake.takeoff.size.weighing import Evidence, weigh_size
from planreview.core.model.plan import Feature, Role
from planreview.core.model.takeoff import Pick, Scale, Takeoff
from planreview.core.store.folder import load_review

HEADERS = {None: 0, "in": 1, "ft": 2, "mm": 4, "m": 6}
UNITS_A_FOOT = {"ft": 1, "in": 12, "m": 0.3048006}


def inspected(path, **settings):
    return inspect_submission([path], IntakeSettings(lists_candidates=False, **settings))


class Drawing:
    """A lot of 300 by 220 ft, with 3,000 sq ft disturbed, drawn in `units` under any header."""

    def __init__(self, header, units="ft", lot=(300, 220)):
        self.document, self.k = ezdxf.new(units=HEADERS[header]), UNITS_A_FOOT[units]
        self.model = self.document.modelspace()
        self.outline("Property Boundary", 0, 0, *lot)
        self.outline("LOD", 10, 10, 0.2 * lot[0] + 10, 50 * lot[1] / 220 + 10)

    def at(self, x, y):
        return (x + 100) * self.k, (y + 100) * self.k

    def outline(self, layer, *bounds):
        corners = [self.at(*corner) for corner in box(*bounds).exterior.coords[:4]]
        self.model.add_lwpolyline(corners, close=True, dxfattribs={"layer": layer})

    def text(self, words, x=100, y=150, angle=0, height=3):
        self.model.add_text(words, height=height * self.k, rotation=angle).set_placement(self.at(x, y))
        return self

    def area(self):
        return self.text("Lot area: 1.515 acres")

    def bearings(self):
        self.text("N 89%%d42'10\" E 300.00'", 120, -6)
        return self.text("S00%%d17'50\"W", 306, 90, 90).text("220.00'", 298, 100, 90)

    def bar(self):
        for feet in (0, 30, 60):
            self.text(f"{feet:02}", 320 + feet, -30)
        return self

    def dimensions(self):
        for start, end, words in (((0, 0), (300, 9), "300'-0\""), ((10, 10), (70, 10), "60'")):
            self.model.add_linear_dim(self.at(0, -20), self.at(*start), self.at(*end), text=words).render()
        return self

    def stalls(self):
        for stall in range(8):
            self.model.add_line(self.at(100 + 9 * stall, 30), self.at(100 + 9 * stall, 48))
        return self

    def save(self, folder):
        self.document.saveas(folder / "plan.dxf")
        return folder / "plan.dxf"


@pytest.mark.parametrize("evidence", ["area", "bearings", "bar", "dimensions"])
@pytest.mark.parametrize(("header", "units"), [("in", "ft"), ("ft", "in"), ("mm", "ft"), (None, "m")])
def test_each_kind_of_evidence_overrules_a_header(tmp_path, evidence, header, units):
    found = inspected(getattr(Drawing(header, units), evidence)().save(tmp_path))
    assert (found.site_sqft, found.disturbed_sqft, found.size.in_doubt) == (66_000, 3_000, False)
    assert ("Its header says" in found.size.sentence) == found.size.is_notable == bool(header)
    assert found.pick_sources[0].units == units


def test_stalls_bear_out_feet_but_alone_overrule_no_header_that_could_be_right(tmp_path):
    found = inspected(Drawing("in").stalls().save(tmp_path))
    assert found.site_sqft == 66_000 and not found.size.in_doubt
    found = inspected(Drawing("ft", "in").stalls().save(tmp_path))
    assert found.size.in_doubt and "Use inches: a lot of 66,000 sq ft" in found.size.choices


def test_labels_on_contours_are_no_distances(tmp_path):
    drawing, draw = Drawing("ft").area(), random.Random(2)
    for level in range(5, 30):
        drawing.model.add_line(drawing.at(100, 7 * level), drawing.at(draw.uniform(140, 200), 7 * level))
        drawing.text(f"{level}'", 120, 7 * level)
    assert not inspected(drawing.save(tmp_path)).size.in_doubt


def test_picks_are_offered_and_measured_in_the_units_that_the_drawing_shows(tmp_path):
    path = Drawing("in").area().save(tmp_path)
    [(_, lot), *_] = inspect_submission([path], IntakeSettings()).candidates["site"]
    found = inspected(path, takeoff=Takeoff((Pick(Role.SITE, lot.id),)))
    assert (lot.sqft, found.site_sqft, found.disturbed_sqft, found.size.in_doubt) == (
        66_000,
        66_000,
        3_000,
        False,
    )


@pytest.mark.filterwarnings("ignore:.crs. was not provided")
@pytest.mark.parametrize(
    ("code", "words", "sqft"), [("1", "Lot area 66,000 sf", 66_000), ("10", "Lot 1", 594_000)]
)
def test_qgis_import_of_a_drawing_goes_by_the_same_rule(tmp_path, code, words, sqft):
    outlines = [box(0, 0, 300, 220).exterior, box(10, 10, 70, 60).exterior]
    tables = dict.fromkeys(("lines", "hatches", "drawing", "layers"), ({"layer": []}, []))
    tables["polylines"] = ({"layer": ["site", "lod"]}, [LineString(ring) for ring in outlines])
    tables["headers"] = ({"k": ["$INSUNITS"], "v": [code]}, [Point(0, 0)])
    tables["texts"] = ({"text": [words], "height": [3.0], "angle": [0.0]}, [Point(100, 100)])
    for name, (fields, shapes) in tables.items():
        GeoDataFrame(fields, geometry=shapes).to_file(tmp_path / "plan.gpkg", layer=name)
    found = inspected(tmp_path / "plan.gpkg")
    assert (found.site_sqft, found.size.in_doubt) == (sqft, words == "Lot 1")


def test_a_parcel_or_a_declared_area_checks_a_bare_drawing(tmp_path):
    path, parcel = Drawing("in").save(tmp_path), Feature(box(0, 0, 300, 220.5), {})
    by_parcel = inspected(path, parcel_number="1", county_parcels=lambda _: [parcel])
    for found in (by_parcel, inspected(path, declared_disturbed_sqft=3_000)):
        assert found.site_sqft == 66_000 and not found.size.in_doubt


@pytest.mark.parametrize("header", ["in", "ft", None])
def test_a_bare_drawing_is_in_doubt_until_its_units_are_chosen(tmp_path, header):
    path = Drawing(header).save(tmp_path)
    choices = {"Keep feet: a lot of 66,000 sq ft": "ft", "Use inches: a lot of 458 sq ft": "in"}
    assert inspected(path).size.in_doubt and inspected(path).size.choices == choices
    chosen = inspected(path, units="in")
    assert chosen.site_sqft == 458 and not chosen.size.in_doubt and chosen.size.is_notable


def test_fine_print_tells_that_a_large_lot_is_not_in_inches(tmp_path):
    found = inspected(Drawing("in", lot=(1200, 880)).text("Silt fence").save(tmp_path))
    assert found.site_sqft == 1200 * 880 and found.size.in_doubt


def test_evidence_that_conflicts_is_flagged(tmp_path):
    size = inspected(Drawing("ft").bearings().text("Lot area 710,400 sq ft").save(tmp_path)).size
    assert size.in_doubt and list(size.choices.values()) == ["ft", "m"]


def test_a_tract_that_is_roughly_a_unit_larger_changes_nothing(tmp_path):
    found = inspected(Drawing("ft").text("Parcel area 15 acres").save(tmp_path))
    assert found.site_sqft == 66_000 and found.size.in_doubt


def test_a_doubtful_size_gives_no_no_until_it_is_decided(tmp_path):
    out = tmp_path / "out"
    planreview.review(Drawing("ft").save(tmp_path), out, facts=NOTHING_ELSE)

    def results():
        review = load_review(out)
        rules = ("takeoff_scale", "erosion_disturbed_area", "five_foot_strip", "erosion_plat")
        return review.permits["erosion"], *(review.finding(rule).status for rule in rules)

    assert results() == ("unknown", "flag", "unknown", "unknown", "does_not_apply")
    decide = ["decide", str(out), "takeoff_scale", "override", "--name", "A", "--reason", "Asked", "--status"]
    assert main([*decide, "not_met"]) == 0 and results()[:3] == ("unknown", "not_met", "unknown")
    assert main([*decide, "met"]) == 0 and results() == ("not_triggered", "met", *["does_not_apply"] * 3)


@pytest.mark.parametrize(("units", "kept"), [("ft", "ft"), ("in", None)])
def test_chosen_units_carry_to_the_next_round_only_if_the_lot_is_drawn_as_it_was(tmp_path, units, kept):
    planreview.review(Drawing("in").save(tmp_path), tmp_path / "first", units="ft")
    revised = Drawing("in", units).text("Revised").save(tmp_path)
    assert (
        main(
            list(
                map(str, ["review", revised, "--picks-from", tmp_path / "first", "--out", tmp_path / "next"])
            )
        )
        == 0
    )
    review = load_review(tmp_path / "next")
    assert (review.settings.units, review.measures["site_sqft"]) == (kept, 66_000)


def test_a_doubtful_size_lifts_no_permit_and_leaves_the_fee_open(tmp_path):
    path = Drawing("ft", lot=(600, 440)).save(tmp_path)
    assert not planreview.review(path, tmp_path / "a", facts=NOTHING_ELSE)["fee"]["complete"]
    house = Drawing("ft", lot=(600, 440))
    house.outline("Proposed roofs", 20, 20, 60, 60)
    facts = NOTHING_ELSE | {"exemptions": ["udc_dwelling"], "proposed_use": "one_two_family"}
    for units, permit in ((None, "unknown"), ("ft", "exempt")):
        review = planreview.review(house.save(tmp_path), tmp_path / permit, facts=facts, units=units)
        assert review["permits"]["erosion"] == permit


@pytest.mark.parametrize(
    ("lot", "in_doubt"), [(999, True), (1_000, False), (43_560_000, False), (43_560_001, True)]
)
def test_an_absurd_lot_is_doubted_whatever_bears_it_out(lot, in_doubt):
    found = [Evidence("a bar", (1,), 0.01)]
    check = weigh_size(1, lot, found, usual=(), name=str, choose=str, is_settled=False)
    assert check.in_doubt == in_doubt


def viewport(feet_per_inch, bounds="0 0 600 400", unit="ft"):
    return f"<</BBox[{bounds}]/Measure<</Subtype/RL/X[<</U({unit})/C {feet_per_inch / 72:.8f}>>]>>>>"


def sheet(folder, more="", viewports="", top="", shapes=(SITE, DISTURBED, PROPOSED), size=(600, 400)):
    content = made.pdf(PLAN + more, page=f"/VP[{viewports}]", size=size)
    return inspected(made.submission(folder, content, shapes, top=top))


def note(feet, x=100, y=330, title=""):
    return made.text(f"{title} SCALE: 1\" = {feet}'", x, y)


def bar(feet_per_inch, x=100, y=350):
    return "".join(made.text(f"{feet:03}", x + 72 * feet / feet_per_inch, y) for feet in (0, 50, 100))


@pytest.mark.parametrize(
    "viewports",
    [
        viewport(36),
        viewport(36 * 12, unit="in"),
        viewport(36 / 3.2808333, unit="m"),
        viewport(1, unit=" ") + viewport(36, "50 50 450 350", " "),
        viewport(36) + viewport(1, unit="in") + viewport(500, "450 0 600 100") + "<</BBox[0]>> 7",
    ],
)
def test_with_no_scale_given_the_lots_viewport_gives_it(tmp_path, viewports):
    found = sheet(tmp_path, viewports=viewports)
    assert found.site_sqft == 15_000 and not found.size.in_doubt


@pytest.mark.parametrize(
    ("more", "viewports", "top", "offered"),
    [
        (note(18), viewport(36), "feet_per_inch = 18", 36),
        (note(18), viewport(36), "", 18),
        (note(36), "", "", 72),
        (note(36) + bar(72), "", "feet_per_inch = 36", 72),
        (note(36) + note(500, 450, 40, "VICINITY MAP"), "", "feet_per_inch = 500", 36),
        (note(500, 420, 30, "Location map") + bar(500, 440, 50), "", "feet_per_inch = 500", 1000),
        (made.text("LOT AREA: 15,000 SF", 420, 50), "", "[scale]\nlot_sqft = 15000", 72),
    ],
)
def test_a_scale_that_conflicts_or_stands_alone_is_flagged(tmp_path, more, viewports, top, offered):
    size = sheet(tmp_path, more, viewports, top).size
    keep, other = size.choices.values()
    assert size.in_doubt and keep.is_confirmed and other == Scale(offered, is_confirmed=True)


@pytest.mark.parametrize(
    "more",
    [
        bar(36) + note(500, 420, 30, "Vicinity map") + bar(500, 440, 50),
        made.text("N 89-42-10 E 150.00'", 200, 95),
        made.text("Lot 1: 6,000 SF", 420, 50) + made.text("Lot 2: 9,000 SF", 420, 70),
        note(36) + "".join(f"0 0 1 RG {220 + 18 * n} 250 m {220 + 18 * n} 286 l S " for n in range(7)),
    ],
)
def test_what_the_sheet_shows_bears_a_typed_scale_out_and_catches_half_of_it(tmp_path, more):
    assert not sheet(tmp_path, more, top="feet_per_inch = 36").size.in_doubt
    assert (
        Scale(36, is_confirmed=True) in sheet(tmp_path, more, top="feet_per_inch = 18").size.choices.values()
    )


@pytest.mark.parametrize("title", ["VICINITY MAP", "Vicinity sketch", "KEY PLAN", "SITE LOCATION PLAN"])
def test_a_vicinity_maps_scale_is_never_taken_for_the_plans(tmp_path, title):
    assert "has no scale yet" in sheet(tmp_path, note(500, 420, 30, title)).problem


@pytest.mark.parametrize(
    ("title", "scale", "in_doubt"),
    [
        ("ENLARGED PLAN", "NOT TO SCALE", True),
        ("ENTRY ENLARGEMENT", '1/8" = 1\'-0"', True),
        ("ENLARGED PLAN", "SCALE: 1\" = 18'", True),
        ("ENLARGED PLAN", "SCALE: 1\" = 36'", False),
        ("SEE ENLARGED PLAN", "", False),
    ],
)
def test_an_enlarged_view_is_known_by_its_title_where_the_lots_has_none(tmp_path, title, scale, in_doubt):
    more = "0.3 g 700 200 80 60 re f " + made.text(title, 680, 290) + made.text(scale, 680, 302)
    shapes, top = (SITE, DISTURBED, PROPOSED | {"at": [[720, 220]]}), "feet_per_inch = 36"
    size = sheet(tmp_path, more + made.text("LOT AREA: 15,000 SF", 420, 50), "", top, shapes, (900, 400)).size
    assert size.in_doubt == ("picked in another view" in size.sentence) == in_doubt


def test_a_distance_that_is_marked_as_measured_counts(tmp_path):
    drawing = Drawing("in").text("N 89%%d42'10\" E 300.00' (M)", 120, -6).text("220.00' MEAS.", 298, 100, 90)
    assert not inspected(drawing.save(tmp_path)).size.in_doubt


@pytest.mark.parametrize("viewports", ["", viewport(36, "50 50 450 350") + viewport(18, "650 50 880 350")])
def test_a_shape_picked_in_an_enlarged_view_is_flagged_though_the_scale_is_confirmed(tmp_path, viewports):
    more = note(36) + bar(36) + "0.3 g 700 200 80 60 re f " + note(18, 680, 290, "ENLARGED PLAN")
    enlarged = (SITE, DISTURBED, PROPOSED | {"at": [[720, 220]]})
    top, page = "feet_per_inch = 36\nscale_confirmed = true\n", (900, 400)
    assert not sheet(tmp_path, more, viewports, "feet_per_inch = 36", size=page).size.in_doubt
    size = sheet(tmp_path, more, viewports, top, enlarged, page).size
    assert size.in_doubt and "proposed impervious were picked in another view" in size.sentence
    [choice], takeoff = size.choices.values(), read_takeoff_file(tmp_path / "takeoff.toml", "takeoff.toml")
    settled = replace(takeoff, sheets=(replace(takeoff.sheets[0], scale=choice),))
    (tmp_path / "takeoff.toml").write_text(format_takeoff_file(settled))
    assert not inspected(tmp_path).size.in_doubt


def test_agreement_by_chance_is_no_check(tmp_path):
    stated, top, draw = made.text("LOT AREA: 60,000 SF", 420, 50), "feet_per_inch = 72", random.Random(1)
    rooms = "".join(
        f"0 1 0 RG 20 20 {draw.uniform(230, 370):.1f} {draw.uniform(160, 260):.1f} re S " for _ in range(20)
    )
    away = (SITE, {"role": "disturbed", "tool": "trace", "at": [[450, 200], [550, 200], [550, 300]]})
    assert not sheet(tmp_path, stated, top=top).size.in_doubt
    for found in (
        sheet(tmp_path, stated + rooms, top=top),
        sheet(tmp_path, stated + note(72, title="FIRST FLOOR PLAN"), top=top),
        sheet(tmp_path, stated, top=top, shapes=away),
    ):
        assert found.size.in_doubt and "no sure check" in found.size.sentence
