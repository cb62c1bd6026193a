"""DXF entities, blocks, layers and sheets. Each expected area is from geometry."""

import math
import struct

import pytest
from plan_forms_cad import block, dxf, entity, hatch, moved_outlines, outlines, polyline, vertices
from plan_forms_gis import DISTURBED, IMPERVIOUS, LIMITS, LOT, SITE, X0, Y0, at, rect
from plan_forms_reading import area_of, notes_of, roles_of

from planreview.core.base.errors import InputError
from planreview.core.intake import limits
from planreview.core.model.plan import Role

SQUARE = [(0, 0), (10, 0), (10, 10), (0, 10)]
ROOT_HALF = math.sqrt(0.5)


def drawn(kind, *tags, layer=DISTURBED):
    return [*entity(kind, layer, "AcDbShape"), *tags]


def xy(code, x, y):
    return [(code, X0 + x), (code + 10, Y0 + y)]


def segment(start, end):
    return drawn("LINE", *xy(10, *start), *xy(11, *end))


def insert(name, place, *tags, layer=DISTURBED):
    return drawn("INSERT", (2, name), *vertices([place]), *tags, layer=layer)


def quarter_hatch(start, end, is_counterclockwise):
    edges = [(72, 1), *xy(10, 100, 100), *xy(11, 150, 100), (72, 1), *xy(10, 100, 150), *xy(11, 100, 100)]
    edges[5:5] = [(72, 2), *xy(10, 100, 100), (40, 50), (50, start), (51, end), (73, is_counterclockwise)]
    return drawn("HATCH", (91, 1), (92, 1), (93, 3), *edges, (97, 0), (75, 0), (98, 1), *xy(10, 0, 0))


QUARTER_SPLINE = drawn(
    "SPLINE",
    (71, 2),
    *((40, knot) for knot in (0, 0, 0, 1, 1, 1)),
    (41, 1),
    (41, ROOT_HALF),
    (41, 1),
    *xy(10, 150, 100),
    *xy(10, 150, 150),
    *xy(10, 100, 150),
)
OLD_POLYLINE = [
    *drawn("POLYLINE", (66, 1), (70, 1)),
    *drawn("VERTEX", *xy(10, 50, 100), (42, 1)),
    *drawn("VERTEX", *xy(10, 150, 100)),
    *drawn("SEQEND"),
]
SHAPES = {
    "circle": ([drawn("CIRCLE", *xy(10, 100, 100), (40, 80))], math.pi * 6400),
    "ellipse": (
        [drawn("ELLIPSE", *xy(10, 100, 100), (11, 30), (21, 40), (40, 0.5), (41, 0), (42, math.tau))],
        math.pi * 1250,
    ),
    "arc_past_east": (
        [drawn("ARC", *xy(10, 99, 99), (40, 50), (50, 270), (51, 90)), segment((99, 49), (99, 149))],
        math.pi * 1250,
    ),
    "rational_spline": (
        [QUARTER_SPLINE, segment((100, 150), (100, 100)), segment((100, 100), (150, 100))],
        math.pi * 625,
    ),
    "old_polyline": ([OLD_POLYLINE], math.pi * 1250),
    "two_bulges": ([polyline(DISTURBED, [at(50, 100), at(150, 100)], bulges={0: -1, 1: -1})], math.pi * 2500),
    "hatch_arc": ([quarter_hatch(0, 90, 1)], math.pi * 625),
    "hatch_arc_clockwise": ([quarter_hatch(270, 360, 0)], math.pi * 625),
    "hatch_island": (
        [hatch(DISTURBED, rect(40, 40, 60, 60), rect(0, 0, 100, 100), rect(10, 10, 90, 90))],
        4000,
    ),
    "solid": ([drawn("SOLID", *xy(10, 0, 0), *xy(11, 20, 0), *xy(12, 0, 10), *xy(13, 20, 10))], 200),
}


@pytest.mark.parametrize(("entities", "sqft"), SHAPES.values(), ids=SHAPES)
def test_an_entity_encloses_its_true_area(entities, sqft, read):
    assert read(dxf(polyline(SITE, LOT), *entities)).disturbed.area == pytest.approx(sqft, abs=0.02)


def test_nested_blocks_are_turned_scaled_and_repeated(read):
    blocks = block("inner", polyline("0", SQUARE)) + block(
        "outer", insert("INNER", (5, 0), (41, 2), layer="0")
    )
    grid = insert("outer", at(100, 100), (42, 3), (50, 90), (70, 2), (44, 50))
    plan = read(dxf(polyline(SITE, LOT), grid, blocks=blocks))
    assert plan.disturbed.area == pytest.approx(2 * 20 * 30)
    assert plan.disturbed.bounds == pytest.approx((*at(70, 105), *at(100, 175)), abs=1e-6)


@pytest.mark.parametrize("state", [(70, 1), (62, -7)], ids=["frozen", "off"])
def test_a_hidden_layer_counts_only_when_named(state, read):
    files = dxf(*outlines(), tables=[(0, "LAYER"), (2, IMPERVIOUS.upper()), state])
    assert read(files).proposed is None
    assert "frozen or switched off" in notes_of(read(files), prominent=True)
    assert area_of(read(files, layers={IMPERVIOUS: (IMPERVIOUS,)}).proposed) == 22_600


def test_a_block_on_a_frozen_layer_and_an_invisible_entity_do_not_count(read):
    unseen = [*polyline(DISTURBED, rect(310, 0, 320, 10)), (60, 1)]
    files = dxf(
        *outlines(),
        insert("old", at(350, 0), layer="ice"),
        unseen,
        blocks=block("old", polyline(DISTURBED, SQUARE)),
        tables=[(0, "LAYER"), (2, "ice"), (70, 1)],
    )
    assert read(files).disturbed.area == 60_000


def test_national_cad_standard_layers(read):
    names = {
        "C-PROP-LINE": LOT,
        "C-GRAD-LIMT": LIMITS,
        "C-SITE": rect(1, 1, 9, 9),
        "C-BLDG-N": rect(20, 60, 40, 80),
        "C-PVMT-D": rect(50, 60, 60, 70),
    }
    plan = read(dxf(*(polyline(name, ring) for name, ring in names.items())))
    assert (roles_of(plan)["C-PROP-LINE"], roles_of(plan)["C-SITE"]) == (Role.PARCELS, None)
    assert [(one.kind, one.removed) for one in plan.proposed + plan.existing] == [
        ("roof", False),
        ("pavement", True),
    ]


@pytest.mark.parametrize("per_foot", [1200 / 3937, 1_200_000 / 3937], ids=["meters", "millimeters"])
def test_units_come_from_the_coordinates(per_foot, read):
    plan = read(dxf(*moved_outlines(lambda x, y: (x * per_foot, y * per_foot))), units="in")
    assert plan.site.bounds == pytest.approx((*at(0, 0), *at(400, 300)))


@pytest.mark.parametrize(("units", "sqft"), [("in", 120_000 / 144), ("ft", 120_000), ("yd", 120_000 * 9)])
def test_local_units_come_from_the_setting_before_the_header(units, sqft, read):
    plan = read(dxf(*moved_outlines(lambda x, y: (x - X0, y - Y0)), inches=True), units=units)
    assert (plan.site.area, plan.located) == (pytest.approx(sqft), False)


def test_legends_corner_marks_and_another_sheet_are_set_aside(read):
    clutter = [
        polyline(IMPERVIOUS, SQUARE),
        polyline(IMPERVIOUS, rect(900, 0, 910, 10)),
        polyline(SITE, rect(450, 0, 850, 300)),
        drawn("CIRCLE", *xy(10, 0, 0), (40, 1), layer=SITE),
    ]
    plan = read(dxf(*outlines(), *clutter))
    assert (plan.site.area, len(plan.lots), area_of(plan.proposed)) == (120_000, 1, 22_600)
    assert notes_of(plan, prominent=True).count("set aside") == 3


def test_a_whole_second_copy_is_refused(read):
    with pytest.raises(InputError, match="drawn twice"):
        read(dxf(*outlines(), *moved_outlines(lambda x, y: (x + 1000, y))))


@pytest.mark.parametrize("kind", ["REGION", "ACAD_PROXY_ENTITY", "AECC_PARCEL"])
def test_an_unreadable_object_is_refused_only_on_a_layer_in_use(kind, read):
    assert read(dxf(*outlines(), drawn(kind, layer="other"))).disturbed.area == 60_000
    with pytest.raises(InputError, match=kind):
        read(dxf(*outlines(), drawn(kind)))


def test_an_unbound_reference_is_noted(read):
    assert "survey" in notes_of(read(dxf(*outlines(), insert("survey", (0, 0)))), prominent=True)


def test_a_binary_drawing(read):
    lines = dxf(*outlines())["plan.dxf"].decode().split("\r\n")
    content = b"AutoCAD Binary DXF\r\n\x1a\0"
    for code, value in zip(map(int, lines[0:-1:2]), lines[1::2], strict=True):
        layout = {10: "d", 20: "d", 70: "h", 90: "i"}.get(code)
        number = layout and (float(value) if layout == "d" else int(value))
        content += struct.pack("<H", code) + (
            struct.pack(f"<{layout}", number) if layout else value.encode() + b"\0"
        )
    assert area_of(read({"plan.dxf": content}).proposed) == 22_600


def test_blocks_that_multiply_or_hold_themselves_are_refused(read):
    blocks = block("b0", polyline("0", SQUARE))
    for level in range(1, 20):
        blocks += block(f"b{level}", *[insert(f"b{level - 1}", (0, 0), layer="0")] * 10)
    with pytest.raises(InputError, match=f"{limits.MAX_FEATURES:,} features"):
        read(dxf(*outlines(), insert("b19", at(0, 0)), blocks=blocks))
    with pytest.raises(InputError, match="blocks within blocks"):
        read(dxf(*outlines(), insert("a", at(0, 0)), blocks=block("a", insert("a", (0, 0)))))


def test_local_millimeters_are_not_taken_for_the_county_grid(read):
    per_ft = 1200 / 3.937
    drawn = dxf(*moved_outlines(lambda x, y: (700_000 + (x - X0) * per_ft, 400_000 + (y - Y0) * per_ft)))
    in_feet, in_mm = b"$INSUNITS\r\n 70\r\n2", b"$INSUNITS\r\n 70\r\n4"
    plan = read({"plan.dxf": drawn["plan.dxf"].replace(in_feet, in_mm)})
    assert (plan.site.area, plan.located) == (pytest.approx(120_000), False)
    assert read({"plan.dxf": dxf(*outlines())["plan.dxf"].replace(in_feet, in_mm)}).located


def test_overruling_the_reviewers_units_is_prominent(read):
    assert "overruled" in notes_of(read(dxf(*outlines()), units="m"), prominent=True)
