"""A sheet is measured as a person sees it, and offers its likeliest shapes first."""

import io
import math
import zlib

import made_sheets as made
import numpy as np
import pytest
import shapely
from made_sheets import LOT, PLAN, ROOF, text
from pypdf import PdfWriter

from planreview.core.base.errors import CanceledError, InputError
from planreview.core.base.progress import Progress
from planreview.core.gis import faces
from planreview.core.intake.takeoff.candidates import CandidateKind
from planreview.core.intake.takeoff.pdf import page_context, replay, search, takeoff_file
from planreview.core.intake.takeoff.pdf.rendering import render_window
from planreview.core.intake.takeoff.pdf.view import SheetView
from planreview.core.model.plan import Role
from planreview.core.model.takeoff import Pick, Selection, SheetPage, Takeoff, Tool

PAVEMENT = "0.6 g 110 110 250 160 re f "  # 40,000
GREEN, WHITE, BROWN = "0.3 0.8 0.3 rg ", "1 g ", "0.5 0.3 0.2 rg "


@pytest.fixture
def sheet(tmp_path, monkeypatch):
    def read(content):
        monkeypatch.setattr(replay, "_OPEN_SHEETS", {})
        (tmp_path / "plan.pdf").write_bytes(made.pdf(content) if isinstance(content, str) else content)
        return replay.read_sheet("plan.pdf", tmp_path / "plan.pdf", 1)

    return read


def area(sheet, tool, *at, size=0.5, **named):
    return sheet.shape(Selection(1, Tool[tool.upper()], at, size, **named)).area


def is_inked(sheet, x, y):
    return render_window(sheet.page.pdf_page, (x - 2, y - 2, x + 2, y + 2), 2).min() < 200


def circle(x, y, radius):
    first, *rest = shapely.Point(x, y).buffer(radius).exterior.coords
    return "{:.3f} {:.3f} m ".format(*first) + "".join(f"{a:.3f} {b:.3f} l " for a, b in rest) + "h "


def view(sheet, feet_per_inch=72, lot_sqft=None):
    return SheetView(SheetPage(1, "plan.pdf", 1, lot_sqft=lot_sqft), sheet, feet_per_inch, (0, 0, 1, 1))


def offered(view, kind=CandidateKind.SITE):
    return [round(offer.shape.area, -1) for offer in view.candidates()[kind]]


VIEW_RULE = "/AS[<</Event/View/Category[/View]/OCGs[3 0 R 4 0 R]>>]"


@pytest.mark.parametrize("carrier", ["marked", "form", "markup"])
@pytest.mark.parametrize(
    ("config", "usage", "condition", "shows"),
    [
        ("/OFF[3 0 R]", "", "/OCGs 3 0 R", False),
        ("/BaseState/OFF", "", "/OCGs 3 0 R", False),
        ("/BaseState/OFF/ON[3 0 R]", "", "/OCGs 3 0 R", True),
        (VIEW_RULE, "/View<</ViewState/OFF>>", "/OCGs 3 0 R", False),
        ("/OFF[3 0 R]" + VIEW_RULE, "/View<</ViewState/ON>>", "/OCGs 3 0 R", True),
        (VIEW_RULE.replace("View", "Print"), "/Print<</PrintState/OFF>>", "/OCGs 3 0 R", True),
        ("", "/View<</ViewState/OFF>>", "/OCGs 3 0 R", True),  # no rule applies it
        ("/OFF[3 0 R]", "", "/OCGs[3 0 R 4 0 R]", True),
        ("/OFF[3 0 R]", "", "/OCGs[3 0 R 4 0 R]/P/AllOn", False),
        ("/OFF[3 0 R]", "", "/OCGs[3 0 R 4 0 R]/P/AnyOff", True),
        ("/OFF[3 0 R]", "", "/OCGs[3 0 R 4 0 R]/P/AllOff", False),
        ("/OFF[3 0 R]", "", "/OCGs[4 0 R]/VE[/And 3 0 R 4 0 R]", False),
        ("/OFF[3 0 R]", "", "/VE[/Or 3 0 R[/Not 4 0 R]]", False),
        ("/OFF[3 0 R]", "", "/VE[/And 4 0 R[/Not 3 0 R]]", True),
    ],
)
def test_what_is_measured_and_what_is_drawn_agree_on_a_layer(sheet, carrier, config, usage, condition, shows):
    line = "250 100 m 250 300 l S "
    objects = [
        f"<</Type/OCG/Name(A)/Usage<<{usage}>>>>",
        "<</Type/OCG/Name(B)>>",
        f"<</Type/OCMD{condition}>>",
    ]
    objects.append(made.stream(line, "/Subtype/Form/BBox[0 0 600 400]/OC 5 0 R"))
    markup = "/Annots[<</Subtype/Line/L[250 100 250 300]/Rect[249 99 251 301]/OC 5 0 R>>]"
    read = sheet(
        made.pdf(
            LOT + {"marked": f"/OC /M BDC {line} EMC", "form": "/X Do", "markup": ""}[carrier],
            page=markup if carrier == "markup" else "",
            resources="/Properties<</M 5 0 R>>/XObject<</X 6 0 R>>",
            objects=objects,
            catalog=f"/OCProperties<</OCGs[3 0 R 4 0 R]/D<<{config}>>>>",
        )
    )
    assert area(read, "outline", (150, 100), (150, 150)) == pytest.approx(30_000 if shows else 60_000)
    assert is_inked(read, 250, 200) == shows


@pytest.mark.parametrize("turn", [0, 180])
@pytest.mark.parametrize(
    ("markup", "sqft"),
    [
        ("/Polygon/Vertices[200 150 400 150 400 250 200 250]", 20_000),
        ("/PolyLine/Vertices[200 150 400 150 400 250 200 250 200 150]", 20_000),
        ("/Ink/InkList[[200 150 400 150 400 250][400 250 200 250 200 150]]", 20_000),
        ("/Square", 20_000),
        ("/Circle", math.pi * 100 * 50),
    ],
)
def test_a_markup_with_no_stored_picture_is_drawn_and_measured(sheet, markup, sqft, turn):
    entries = f"/Rotate {turn}/Annots[<</Subtype{markup}/C[1 0 0]/BS<</W 2>>/Rect[199 149 401 251]>>]"
    read = sheet(made.pdf("", page=entries))
    assert area(read, "outline", (300, 150), (300, 200)) == pytest.approx(sqft, rel=1e-3)
    assert is_inked(read, 300, 150) and not is_inked(read, 300, 200)


@pytest.mark.parametrize("entries", ["/F 2", "/F 32", "/Border[0 0 0]", "/C[]"])
def test_a_markup_that_does_not_show_has_no_lines(sheet, entries):
    read = sheet(made.pdf("", page=f"/Annots[<</Subtype/Square/Rect[200 150 400 250]{entries}>>]"))
    assert not len(read.page.lines) and not is_inked(read, 300, 150)


def test_a_see_through_markup_is_a_shade_that_hides_nothing(sheet):
    markup = "/Annots[<</Subtype/Square/Rect[200 150 300 250]/IC[0 1 0]/CA 0.4/BS<</W 0>>>>]"
    read = sheet(made.pdf(PAVEMENT, page=markup))
    assert [area(read, "shade", at) for at in ((250, 200), (115, 115))] == pytest.approx([10_000, 40_000])


@pytest.mark.parametrize(
    ("paint", "lost"),
    [
        (GREEN + "150 150 60 50 re f", 3_000),
        (GREEN + "150 150 9 18 re f", 162),
        (GREEN + "150 150 m 210 150 l 210 200 l f 150 150 m 210 200 l 150 200 l f", 3_000),
        (GREEN + circle(250, 200, 40) + "f", shapely.Point(0, 0).buffer(40).area),
        (GREEN + "150 150 60 50 re f 0.6 g 150 150 20 50 re f", 2_000),
        (BROWN + "150 150 60 50 re f", 3_000),
        (WHITE + "300 100 100 200 re f", 9_600),
        (WHITE + "200 100 40 200 re f", 6_400),  # both sides stay
        (WHITE + "150 150 30 30 re f", 900),
        (WHITE + "150 150 120 100 re f " + text("HOUSE", 190, 200), 12_000),
        (WHITE + "150 150 120 14 re f", 0),
        (
            WHITE
            + "150 150 120 36 re f "
            + text("NEW ASPHALT", 152, 164, 14)
            + text("PAVEMENT", 152, 182, 14),
            0,
        ),
        (
            WHITE
            + "150 150 90 30 re f "
            + "".join(f"{x} 154 m {x + 5} 176 l S " for x in range(155, 230, 9)),
            0,
        ),
        (WHITE + "".join(f"{x} 120 1.2 65 re f " for x in range(130, 330, 32)), 0),
        (WHITE + circle(250, 200, 18) + "B", 0),
        (BROWN + circle(250, 200, 9) + "f 150 150 14 14 re f 150 200 60 10 re f", 0),
        (GREEN + circle(250, 200, 15) + "f", 0),  # a tree
        ("/Tint gs " + GREEN + "150 150 60 50 re f", 0),
        ("/Multiply gs " + GREEN + "150 150 60 50 re f", 0),
        ("0.61 g 150 150 60 50 re f", 0),
    ],
)
def test_later_paint_takes_ground_from_a_shade_unless_it_stands_on_it(sheet, paint, lost):
    styles = "/ExtGState<</Tint<</ca 0.5>>/Multiply<</BM/Multiply>>>>"
    read = sheet(made.pdf(PAVEMENT + paint, resources=styles))
    assert area(read, "shade", (115, 265)) == pytest.approx(40_000 - lost, abs=1)
    assert sheet(made.pdf(PAVEMENT + paint, resources=styles)).selections_at((115, 265))[0][
        1
    ].area == pytest.approx(40_000 - lost, abs=1)


def test_earlier_paint_takes_nothing(sheet):
    assert area(sheet(GREEN + "150 150 60 50 re f " + PAVEMENT), "shade", (115, 115)) == pytest.approx(40_000)


@pytest.mark.parametrize(
    ("hole", "paint", "lost"),
    [
        ("150 150 1.5 60 re ", WHITE, 0),
        ("150 110 1.5 60 re ", WHITE, 0),  # from the edge
        (circle(250, 200, 9), BROWN, 0),
        ("150 150 60 50 re ", GREEN, 3_000),
        ("150 150 3 50 re ", GREEN, 150),
        ("150 150 60 50 re ", BROWN, 3_000),
    ],
)
def test_stripes_and_tables_that_are_cut_out_of_a_shade_are_no_holes(sheet, hole, paint, lost):
    read = sheet(f"{paint}{hole}f 0.6 g 110 110 250 160 re {hole}f*")
    assert area(read, "shade", (115, 265)) == pytest.approx(40_000 - lost, abs=2)


@pytest.mark.parametrize("takes_all", [False, True])
def test_corner_marks_are_no_part_of_an_outline(sheet, takes_all):
    marks = circle(100, 100, 6) + "S " + circle(400, 300, 4) + "S 395 95 10 10 re S"
    assert area(sheet(LOT + marks), "outline", (250, 100), (250, 200), takes_all=takes_all) == pytest.approx(
        60_000
    )


@pytest.mark.parametrize("algorithm", ["AES-128", "AES-256"])
def test_a_sheet_locked_against_editing_with_aes_is_read(sheet, algorithm):
    pytest.importorskip("cryptography", reason="a stock QGIS shows it as a picture, which has its own test")
    writer, written = PdfWriter(io.BytesIO(made.pdf(PLAN))), io.BytesIO()
    writer.encrypt("", "owner", algorithm=algorithm)
    writer.write(written)
    assert area(sheet(written.getvalue()), "shade", (270, 215)) == pytest.approx(1_200)


@pytest.mark.parametrize(
    ("defect", "may_hide_lines"),
    [
        ("7 ", False),
        ("1 2 3 ", False),
        ("Q Q q ", False),
        ("EMC ", False),
        ("/NoStyle gs nonsense ", False),
        ("BT /NoFont 9 Tf (A) Tj ET ", False),
        ("/Logo Do ", True),
        ("/Broken Do ", True),
        ("/Cut Do ", True),
        ("5 l ", True),
        ("\n) >> ]\n", True),
    ],
)
def test_a_small_defect_is_passed_over_and_told_where_it_may_hide_lines(sheet, defect, may_hide_lines):
    form, packed = (
        b"<</Subtype/Form/BBox[0 0 9 9]/Filter/FlateDecode/Length 60>>\nstream\n%s\nendstream",
        b"\xff" * 60,
    )
    objects = [form % packed, form % zlib.compress(made.LIMITS.encode())[:60]]
    read = sheet(
        made.pdf(LOT + defect + ROOF, resources="/XObject<</Broken 3 0 R/Cut 4 0 R>>", objects=objects)
    )
    assert area(read, "outline", (250, 100), (350, 250)) == pytest.approx(60_000)
    assert area(read, "shade", (270, 215)) == pytest.approx(1_200)
    assert ["could not be read" in words for words in read.page.omissions] == [True] * may_hide_lines


def test_a_damaged_markup_is_told_and_spoils_no_other(sheet):
    marks = "/Annots[<</Subtype/Polygon/Vertices[1 (a) 3 4]>> <</Subtype/Square/Rect[200 150 400 250]>>]"
    read = sheet(made.pdf("", page=marks))
    assert len(read.page.lines) == len(read.page.omissions) == 1


@pytest.mark.parametrize(
    "frame", ["10 10 580 380 re", "20 20 430 360 re 450 20 130 360 re", "15 15 570 290 re"]
)
def test_the_border_is_never_the_site(sheet, frame):
    stated = shapely.box(0, 0, *map(float, frame.split()[2:4])).area
    read = view(sheet(f"3 w {frame} S {LOT}" + text(f"LOT AREA {stated:,.0f} SQ FT", 120, 330)))
    assert offered(read) == [60_000]


SETBACK = "0 0 1 RG 120 120 260 160 re S "  # 41,600
NEIGHBORHOOD = "0 1 0 RG 60 60 400 280 re S "  # 112,000


@pytest.mark.parametrize(
    ("words", "typed", "first"),
    [
        ("", None, 112_000),
        (text("LOT AREA = 60,000 SQ. FT.", 470, 200), None, 60_000),
        (text("LOT AREA = 60,000 SQ. FT.", 470, 200), 41_500, 41_600),
        (text("PROPERTY LINE", 200, 96, 6), None, 60_000),
        (text("N89d30'00\"E", 200, 96, 6) + text("S89d30'00\"W", 200, 308, 6), None, 60_000),
    ],
)
def test_the_likeliest_lot_is_offered_first(sheet, words, typed, first):
    read = view(sheet(LOT + SETBACK + NEIGHBORHOOD + words), lot_sqft=typed)
    assert offered(read)[0] == first
    assert [offer.sqft for offer in read.proposal().get(Role.SITE, ())] == [first] * ("AREA" in words)


def test_layer_names_tell_the_lot_and_the_limits(sheet):
    content = made.pdf(
        f"{NEIGHBORHOOD}/OC /A BDC {LOT}EMC /OC /B BDC {made.LIMITS}EMC",
        resources="/Properties<</A 3 0 R/B 4 0 R>>",
        objects=["<</Type/OCG/Name(V-PROP-LINE)>>", "<</Type/OCG/Name(Limits of disturbance)>>"],
    )
    read = view(sheet(content))
    assert (offered(read)[0], offered(read, CandidateKind.DISTURBED)) == (60_000, [5_000])


@pytest.mark.parametrize(("words", "scale"), [("FIRST FLOOR PLAN", 72), ("KITCHEN", 72), ("", 4), ("", None)])
def test_an_outline_on_a_floor_plan_is_not_offered_as_a_lot(sheet, words, scale):
    by_chance = text("LOT AREA 60,000 SF", 450, 50) if words else ""
    assert offered(view(sheet(LOT + text(words, 200, 200) + by_chance), scale)) == []


@pytest.mark.parametrize(
    ("limits", "sqft"),
    [
        ("100 150 m 300 150 l 300 250 l 100 250 l S", 20_000),
        ("102 150 m 300 150 l 300 298 l S", 30_000),
        ("320 100 m 320 300 l S", 44_000),  # the side with the roof
        ("".join(f"320 {y} m 320 {y + 7} l S " for y in range(101, 300, 10)), 44_000),
    ],
)
def test_limits_that_stop_at_the_lot_line_are_closed_along_it(sheet, limits, sqft):
    content = f"{LOT}{ROOF}1 0 0 RG {limits}"
    first = view(sheet(content)).candidates()[CandidateKind.DISTURBED][0]
    assert first.sqft == pytest.approx(sqft, abs=1) and "closed along the lot line" in first.reasons
    assert sheet(content).shape(Selection.from_id(first.id)).area == pytest.approx(sqft, abs=1)


@pytest.mark.parametrize("line", ["320 50 m 320 350 l S", "320 104 m 320 300 l S"])
def test_a_line_that_runs_past_the_lot_or_short_of_it_closes_nothing(sheet, line):
    with pytest.raises(InputError, match="finds no face"):
        area(sheet(f"{LOT}1 0 0 RG {line}"), "outline", (320, 200), (200, 200))


def test_one_shape_that_fails_leaves_the_others_on_offer(sheet, monkeypatch):
    find = search._group_candidates

    def fail_on_red(network, group, pen, gap_pt):
        if pen == 1:
            raise shapely.errors.GEOSException("side location conflict")
        return find(network, group, pen, gap_pt)

    monkeypatch.setattr(search, "_group_candidates", fail_on_red)
    assert sorted(round(item.shape.area) for item in sheet(PLAN).candidates()) == [1_200, 60_000]


def scribble(count):
    first, *rest = np.random.default_rng(1).uniform((420, 20), (580, 380), (count, 2))
    return "{:.2f} {:.2f} m ".format(*first) + "".join(f"{x:.2f} {y:.2f} l " for x, y in rest)


def test_a_tangle_is_counted_and_passed_over(sheet):
    read = sheet(f"{LOT}0.2 w {scribble(2_000)}S {scribble(2_000)}f")
    read.search_closely()
    assert [round(item.shape.area) for item in read.candidates()] == [60_000] and read.page.omissions
    with pytest.raises(InputError, match="among too many lines"):
        area(read, "outline", (500, 200), (500, 200))


def test_grouping_in_batches_gives_the_groups_of_one_batch(monkeypatch):
    starts = np.random.default_rng(3).uniform(0, 100, (400, 1, 2))
    lines = shapely.linestrings(starts + np.random.default_rng(4).uniform(-4, 4, (400, 2, 2)))
    whole = faces.LineNetwork(lines, 2)
    monkeypatch.setattr(faces, "_PAIRS_AT_ONCE", 50)
    parts = faces.LineNetwork(lines, 2)
    assert (whole.boxes == parts.boxes).all() and (whole.join_counts == parts.join_counts).all()


@pytest.mark.parametrize(("count", "is_read"), [(99, True), (100, True), (101, False)])
def test_a_page_with_too_many_lines_is_refused(sheet, monkeypatch, count, is_read):
    monkeypatch.setattr(page_context, "MAX_LINES", 100)
    if is_read:
        assert len(sheet("1 1 m 9 9 l S " * count).page.lines) == count
    else:
        with pytest.raises(InputError, match="about 100 lines"):
            sheet("1 1 m 9 9 l S " * count)


def test_a_canceled_search_can_be_run_again(sheet):
    read, steps = sheet(PLAN), iter(range(99))
    with pytest.raises(CanceledError):
        read.candidates(Progress(is_canceled=lambda: next(steps) > 5))
    assert sorted(round(item.shape.area, -1) for item in read.candidates()) == [1_200, 5_000, 60_000]


def test_the_busy_sheets_lot_is_offered_by_the_quick_search(shared):
    read = replay.read_sheet("busy_site.pdf", shared / "data/sheets/busy_site.pdf", 1)
    assert view(read, 20).candidates()[CandidateKind.SITE][0].sqft == pytest.approx(88_025, rel=0.005)
    # The building's outer faces, read off a picture of the sheet, hold about 9,360 sq ft.
    assert view(read, 20).candidates_at(1052, -448)[0].sqft == pytest.approx(9_360, rel=0.015)


def test_a_lot_whose_sides_are_whole_numbers_of_dashes_is_offered(sheet):
    lot = "3 w " + made.dashes((300, 300), (1800, 300), (1800, 1400), (300, 1400))
    assert offered(view(sheet(made.pdf(lot, size=(2592, 1728), flip="")), 20)) == [1_650_000]


@pytest.mark.parametrize(
    ("planter", "first_sqft"), [("", 204 * 124), (GREEN + "270 190 14 14 re f ", 23_004)]
)
def test_pointing_at_a_furnished_floor_gives_the_building_to_its_walls(sheet, planter, first_sqft):
    walls = "0.2 g 148 118 204 2 re f 148 240 204 2 re f 148 120 2 120 re f 350 120 2 120 re f "
    counter, tables = "0.5 g 150 150 16 50 re f ", ""
    for place in range(4):
        tables += f"0.{place + 4} 0.3 0.2 rg {200 + 30 * place} 150 14 14 re f "
    read = view(sheet(LOT + "0.9 g 150 120 200 120 re f " + walls + counter + tables + planter), 72)
    first = read.candidates_at(250, -220)[0]
    assert first.sqft == first_sqft
    assert planter or read.candidates_at(205, -155)[0].id == first.id
    assert (
        view(sheet(read.sheet.page.pdf_page.content), 72).find(Selection.from_id(first.id)).sqft == first_sqft
    )


@pytest.mark.parametrize("walls_pt", [0, 4])
def test_a_shades_walls_outlast_the_takeoff_file(tmp_path, walls_pt):
    picks = (Pick(Role.IMPERVIOUS_PROPOSED, Selection(1, Tool.SHADE, ((250, 220),), walls_pt).id),)
    path = tmp_path / "takeoff.toml"
    path.write_text(takeoff_file.format_takeoff_file(Takeoff(picks, sheets=(SheetPage(1, "plan.pdf", 1),))))
    assert takeoff_file.read_takeoff_file(path, path.name).picks == picks
