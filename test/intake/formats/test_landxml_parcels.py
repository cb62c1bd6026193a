"""LandXML's parcels as a plan's lots."""

import math

import pytest
from landxml_files import CORNER, landxml, lines, parcel, point, rectangle
from plan_forms_gis import frame, gpkg
from plan_forms_reading import notes_of
from sites import SITE, box

from planreview.core.base.errors import InputError
from planreview.core.intake.formats.landxml import LandXml, read_site_and_lots

WORK = {"disturbed": frame([box(20, 20, 120, 120)])}
TWO_LOTS = parcel("Lot 1", rectangle(0, 0, 200, 400)) + parcel("Lot 2", rectangle(200, 0, 500, 400))


@pytest.fixture
def plan_of(read):
    return lambda *parts, **layers: read(gpkg(WORK | layers) | {"plat.xml": landxml(*parts).encode()})


def areas(plan):
    return sorted(round(lot.area, 1) for lot in plan.lots)


@pytest.mark.parametrize(("turn", "sign"), [("ccw", 1), ("cw", -1)])
def test_an_arc_turns_the_way_that_it_says(turn, sign, plan_of):
    points = point("Start", 300, 0) + point("Center", 300, 100) + point("End", 300, 200)
    arc = f'<Curve rot="{turn}">{points}</Curve>'
    plan = plan_of(parcel("Lot 1", lines((300, 200), (0, 200), (0, 0), (300, 0)) + arc))
    assert plan.site.area == pytest.approx(60_000 + sign * math.pi * 100**2 / 2, abs=0.01)


def test_a_parcel_that_holds_the_rest_is_the_site(plan_of):
    easement = parcel("Drainage", rectangle(150, 0, 250, 20), 'class="Easement"')
    plan = plan_of(parcel("Plat", rectangle(0, 0, 500, 400)), TWO_LOTS, easement)
    assert (plan.site.area, areas(plan)) == (200_000, [80_000, 120_000])
    assert "not lots: 'Drainage'" in notes_of(plan)


def test_that_parcel_may_be_the_disturbed_area_too(read):
    files = {"plat.xml": landxml(parcel("Plat", rectangle(0, 0, 500, 466)), TWO_LOTS).encode()}
    plan = read(files, layers={"disturbed": ("LandXML site",)})
    assert (plan.site.area, plan.disturbed.area, len(plan.lots)) == (233_000, 233_000, 2)


def test_sides_may_run_either_way_and_name_their_points(plan_of):
    named = f'<CgPoints><CgPoint name="9">{CORNER[1]} {CORNER[0]} 0</CgPoint></CgPoints>'
    first = f'<Line>{point("Start", 300, 0)}<End pntRef="9"/></Line>'
    sides = (
        first
        + lines((300, 200), (300, 0))
        + lines((300, 200), (0, 200), (0, 0))
        + rectangle(200, 50, 210, 60)
    )
    assert plan_of(named, parcel("Lot 1", sides)).site.area == 59_900


def test_they_give_the_lots_only_where_no_other_layer_does(plan_of):
    assert areas(plan_of(TWO_LOTS, site=frame([SITE]))) == [80_000, 120_000]
    assert areas(plan_of(TWO_LOTS, parcels=frame([SITE]))) == [200_000]


@pytest.mark.parametrize(
    ("parts", "words"),
    [
        (parcel("Lot 1", rectangle(0, 0, 200, 400), 'area="81000"'), "80,000 sq ft for 81,000"),
        (parcel("Lot 1", lines((0, 0), (200, 0), (200, 400), (0, 400))), "not closed at northing 483,400.00"),
        (parcel("Lot 1", "<Spiral/>"), "a Spiral"),
        (parcel("Lot 1", rectangle(-820_000, -483_000, -819_000, -482_000)), "not in the site's coordinates"),
        ("<Parcels>", "incomplete or damaged"),
    ],
    ids=lambda value: value[-20:],
)
def test_a_fault_is_pointed_out(parts, words, plan_of):
    assert words in notes_of(plan_of(parts, site=frame([SITE])), prominent=True)


def test_a_fault_is_refused_where_the_parcels_are_the_site(plan_of):
    with pytest.raises(InputError, match=r"'Lot 1' in plat\.xml is not closed"):
        plan_of(parcel("Lot 1", lines((0, 0), (200, 0), (200, 400), (0, 400))))


def test_other_xml_is_passed_over(read):
    files = gpkg(WORK | {"site": frame([SITE])}) | {"site.shp.xml": b"<!DOCTYPE metadata><metadata/>"}
    assert not notes_of(read(files), prominent=True)


def test_parcels_alone_are_no_submission(read):
    with pytest.raises(InputError, match="limits of disturbance"):
        read({"plat.xml": landxml(TWO_LOTS).encode()})


def test_a_real_subdivision_rebuilds_to_its_stated_areas(shared):
    site, lots = read_site_and_lots(LandXml("subdivision.xml", shared / "data/drawings/subdivision.xml"))
    assert (len(lots.shapes), lots.notes) == (82, ())
    assert site.shapes[0].area == pytest.approx(4_670_666.2, abs=0.5)
