"""Each tool on made-up sheets, against arithmetic."""

import math

import made_sheets as made
import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

from planreview.core.base.errors import InputError
from planreview.core.intake.takeoff.pdf import flood_fill, page_context, replay
from planreview.core.intake.takeoff.pdf.replay import read_sheet
from planreview.core.model.takeoff import Selection, Tool


@pytest.fixture
def sheet(tmp_path, monkeypatch):
    monkeypatch.setattr(replay, "_OPEN_SHEETS", {})  # a dock's test may have searched the same sheet

    def read(content, number=1):
        (tmp_path / "plan.pdf").write_bytes(made.pdf(content) if isinstance(content, str) else content)
        return read_sheet("plan.pdf", tmp_path / "plan.pdf", number)

    return read


def area(sheet, tool, *at, size=0.5, **named):
    return sheet.shape(Selection(1, Tool[tool.upper()], at, size, **named)).area


def test_an_outline_follows_one_pen_and_fills_its_holes(sheet):
    others = "0.3 w 200 50 m 200 350 l S 1 w 1 0 0 RG 50 200 m 450 200 l S 0 G 300 220 20 20 re S"
    assert area(sheet(made.LOT + others), "outline", (150, 103), (150, 150)) == pytest.approx(60_000)


def test_a_pen_is_its_width_on_the_page_in_whatever_color_space(sheet):
    rest = "q 10 0 0 10 0 0 cm 0.1 w 0 0 0 1 K 10 10 m 10 30 l 40 30 l S Q"
    read = sheet("0 0 0 RG 100 100 m 400 100 l 400 300 l S " + rest)
    assert area(read, "outline", (200, 100), (200, 200)) == pytest.approx(60_000)


@pytest.mark.parametrize(("gap", "closes"), [(2.99, False), (3, True), (3.01, True)])
def test_a_gap_is_closed_only_where_it_is_wide_enough(sheet, gap, closes):
    read = sheet("100 100 m 100 200 l 200 200 l 200 100 l S 100 100 m 197 100 l S")
    if closes:
        assert area(read, "outline", (100, 150), (150, 150), size=gap) == pytest.approx(10_000, abs=0.1)
    else:
        with pytest.raises(InputError, match=r"click at 150, 150 finds no face.*Widen the gap"):
            area(read, "outline", (100, 150), (150, 150), size=gap)


@pytest.mark.parametrize(("off", "finds"), [(4.9, True), (5, True), (5.1, False)])
def test_a_click_reaches_five_points(sheet, off, finds):
    read = sheet(made.LOT)
    assert (read.page.pen_near((250, 100 - off)) is not None) == finds
    assert (read.page.snap((100 - off, 100)) == (100, 100)) == finds


def test_a_dash_array_and_a_curve_bound_what_a_solid_line_would(sheet):
    k = 50 * 4 * (math.sqrt(2) - 1) / 3
    quarters = (
        f"50 {k} {k} 50 0 50 c -{k} 50 -50 {k} -50 0 c -50 -{k} -{k} -50 0 -50 c {k} -50 50 -{k} 50 0 c"
    )
    read = sheet(f"1 0 0 1 200 200 cm [9 20] 0 d 50 0 m {quarters} S")
    assert area(read, "outline", (250, 200), (200, 200)) == pytest.approx(math.pi * 50**2, rel=5e-4)
    assert read.page.snap((249.9, 203)) == (250, 200)  # where two curves meet, not a point along one


@pytest.mark.parametrize("curve", ["100 0 100 0 v", "0 0 100 0 y", "30 0 60 0 100 0 c"])
def test_each_way_of_writing_a_curve(sheet, curve):
    read = sheet(f"1 0 0 1 100 100 cm 0 0 m {curve} 100 50 l s")
    assert area(read, "outline", (150, 100), (190, 110)) == pytest.approx(2_500)


@pytest.mark.parametrize(("wide", "is_line"), [(0.99, True), (1, True), (1.05, False)])
def test_thin_triangles_that_touch_are_a_line_along_their_middle(sheet, wide, is_line):
    low, high = 100 - wide / 2, 100 + wide / 2
    read = sheet(f"100 {low} m 120 {low} l 120 {high} l f 100 {low} m 100 {high} l 120 {high} l h f")
    assert [line.bounds for line in read.page.lines] == [pytest.approx((100, 100, 120, 100))] * is_line


def test_a_shade_is_cut_to_its_clip_and_counts_under_a_label(sheet):
    read = sheet(
        "q 100 100 80 50 re W n 0.5 g 0 0 600 400 re f Q 1 g 110 110 30 10 re f 0.5 g 500 20 10 10 re f"
    )
    assert area(read, "shade", (170, 140)) == pytest.approx(4_000)
    assert area(read, "shade", (170, 140), takes_all=True) == pytest.approx(4_100)
    assert area(read, "shade", (120, 115)) == pytest.approx(300)


@pytest.mark.parametrize(
    ("inner", "rule", "sqft"),
    [
        ("120 120 20 20 re", "f", 10_000),
        ("120 120 20 20 re", "f*", 9_600),
        ("140 120 -20 20 re", "f", 9_600),
        ("180 120 40 20 re", "f", 10_400),
    ],
)
def test_a_fill_follows_its_winding_rule(sheet, inner, rule, sqft):
    assert area(sheet(f"100 100 100 100 re {inner} {rule}"), "shade", (105, 105)) == pytest.approx(sqft)


def test_a_hatch_of_triangles_is_one_piece(sheet):
    read = sheet("0.7 g 100 100 m 200 100 l 200 150 l f 100 100.004 m 200 150.004 l 100 150 l f")
    assert area(read, "shade", (190, 105)) == pytest.approx(5_000, abs=0.5)


def test_a_clipped_line_ends_at_the_clip(sheet):
    read = sheet("q 0 0 300 400 re W n 100 100 300 200 re S Q")
    assert read.page.snap((302, 102)) == (300, 100)
    with pytest.raises(InputError, match="finds no face"):
        area(read, "outline", (200, 100), (200, 200))


def test_a_form_is_moved_by_its_matrix_and_cut_to_its_box(sheet):
    inner = made.stream("0.4 g 0 0 500 500 re f", "/Subtype/Form/BBox[0 0 10 20]/Matrix[2 0 0 3 5 5]")
    outer = made.stream("/Inner Do", "/Subtype/Form/BBox[0 0 500 35]/Resources<</XObject<</Inner 3 0 R>>>>")
    drawing = "q 1 0 0 1 100 100 cm /Outer Do Q 300 300 10 10 re f"
    read = sheet(made.pdf(drawing, resources="/XObject<</Outer 4 0 R>>", objects=[inner, outer]))
    assert read.shape(Selection(1, Tool.SHADE, ((110, 110),), takes_all=True)).bounds == pytest.approx(
        (105, 105, 125, 135)
    )


def test_a_layer_that_is_off_is_neither_measured_nor_drawn(sheet):
    content = made.pdf(
        made.LOT + "/OC /Old BDC 250 100 m 250 300 l S EMC",
        resources="/Properties<</Old 3 0 R>>",
        objects=["<</Type/OCG/Name(Old)>>"],
        catalog="/OCProperties<</OCGs[3 0 R]/D<</OFF[3 0 R]>>>>",
    )
    assert area(sheet(content), "outline", (150, 100), (150, 150)) == pytest.approx(60_000)
    assert area(sheet(content), "flood", (150, 150)) == pytest.approx(60_000, rel=0.005)


def test_limits_drawn_as_a_viewers_markup_are_measured(sheet):
    look = made.stream("1 0 0 RG 1 1 8 8 re S", "/Subtype/Form/BBox[0 0 10 10]")
    mark = "/Annots[<</Subtype/Polygon/F 4/Rect[100 200 200 300]/AP<</N 3 0 R>>>>]"
    assert area(
        sheet(made.pdf("", page=mark, objects=[look])), "outline", (110, 150), (150, 150)
    ) == pytest.approx(6_400)


@pytest.mark.parametrize(
    ("entries", "bounds"),
    [
        ("/Rotate 0", (80, 210, 140, 250)),
        ("/Rotate 90", (70, 80, 110, 140)),
        ("/Rotate 180", (340, 70, 400, 110)),
        ("/Rotate -90", (210, 340, 250, 400)),
        ("/Rotate 90/UserUnit 2", (140, 160, 220, 280)),
    ],
)
def test_clicks_count_from_the_crop_box_as_displayed(sheet, entries, bounds):
    read = sheet(made.pdf("100 100 60 40 re S", page=f"/CropBox[20 30 500 350]{entries}", flip=""))
    middle = shapely.box(*bounds).centroid.coords[0]
    assert read.shape(Selection(1, Tool.OUTLINE, (bounds[:2], middle), 0.5)).bounds == pytest.approx(bounds)
    assert read.shape(Selection(1, Tool.FLOOD, (middle,), 0.5)).bounds == pytest.approx(bounds, abs=0.8)


@pytest.mark.parametrize(
    ("mode", "dpi", "size_in"), [("L", 200, (9, 6)), ("RGB", 150, (9, 6)), ("1", 300, (36, 24))]
)
def test_a_flood_measures_a_scan_to_the_middle_of_its_lines(sheet, mode, dpi, size_in):
    content = made.scan(mode, dpi, size_in)
    read = sheet(content)
    roof = pytest.approx(1_200, abs=140 * 0.25)  # the method's error, a quarter of a point along the edge
    assert read.page.is_scan and (b"CCITTFaxDecode" in content) == (mode == "1")
    assert area(read, "flood", (255, 225)) == roof
    assert area(read, "flood", (390, 215)) == pytest.approx(60_000, rel=0.005)
    assert read.selections_at((255, 225))[0][1].area == roof


@given(st.integers(0, 10_000))
def test_a_flood_holds_what_labeling_the_pixels_would(seed):
    light = np.pad(np.random.default_rng(seed).random((14, 14)) < 0.55, 1)
    light[8, 8] = True
    labels = ndimage.label(light)[0]
    region = labels == labels[8, 8]
    bitmap = flood_fill.Bitmap(bytearray(light.astype(np.uint8).tobytes()), 16)
    per_pt = flood_fill.DPI / 72
    if region[[1, -2]].any() or region[:, [1, -2]].any():
        with pytest.raises(flood_fill.UnboundedFloodError):
            bitmap.flood_fill((7.5 / per_pt, 7.5 / per_pt))
    else:
        shape = shapely.make_valid(bitmap.flood_fill((7.5 / per_pt, 7.5 / per_pt)))
        rows, columns = np.nonzero(ndimage.binary_fill_holes(region, np.ones((3, 3))))
        middles = shapely.points((columns - 0.5) / per_pt, (rows - 0.5) / per_pt)
        assert shapely.dwithin(shape, middles, 0.51 / per_pt).all()
        assert shapely.multipoints(middles).buffer(1.1 / per_pt).covers(shape)


@pytest.mark.parametrize(
    ("tool", "at", "cause"),
    [
        ("outline", [(20, 20), (150, 250)], "finds no line within 5 pt"),
        ("shade", [(150, 250)], "finds no fill"),
        ("flood", [(20, 20)], "floods to the page's edge"),
        ("flood", [(100, 250)], "is on a line"),
        ("trace", [(10, 10), (50, 50), (50, 10), (10, 50)], "crosses itself"),
        ("trace", [(10, 10), (50, 50), (650, 10)], "is off the page"),
    ],
)
def test_a_click_that_finds_nothing_is_refused(sheet, tool, at, cause):
    with pytest.raises(InputError, match=cause):
        area(sheet(made.PLAN), tool, *at)


def test_reading_in_pieces_gives_what_reading_whole_does():
    content = (
        made.LIMITS + made.text("12 14 m 15 16 l", 1, 2) + "/G gs [3 1] 0 d .5 -.5 +1 2. re f* "
    ).encode() * 40
    content += made.LIMITS.encode() * 30
    pieces = list(page_context.parse_operations(content, None, lambda done: None))
    assert len(pieces) > 10
    assert [one for piece in pieces for one in piece] == page_context._parse_with_pypdf(content, None)


def test_a_face_among_thousands_of_joined_lines_is_found(sheet):
    cells = (
        f"{x} {y} m {x + 10} {y} l S {x} {y} m {x} {y + 10} l S "
        for x in range(0, 500, 10)
        for y in range(0, 300, 10)
    )
    assert area(sheet("".join(cells)), "outline", (103, 100), (255, 155)) == pytest.approx(100)


@pytest.mark.parametrize(
    ("at", "sqft"),
    [((350, 250), [60_000]), ((150, 150), [5_000, 60_000]), ((270, 215), [1_200, 60_000]), ((20, 20), [])],
)
def test_pointing_offers_each_shape_with_no_tool_named_and_its_clicks_replay(sheet, at, sqft):
    offered = sheet(made.PLAN).selections_at(at)
    assert [round(shape.area, -1) for _, shape in offered] == sqft
    again = sheet(made.PLAN + " ")
    assert [round(again.shape(Selection.from_id(mark.id)).area, -1) for mark, _ in offered] == sqft


def test_a_lot_that_a_line_divides_is_offered_whole_too(sheet):
    offered = sheet(made.LOT + "200 100 m 200 300 l S").selections_at((150, 200))
    assert [(round(shape.area), mark.takes_all) for mark, shape in offered] == [
        (20_000, False),
        (60_000, True),
    ]
