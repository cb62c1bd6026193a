"""Where things go, with a made-up font that is wider than Arial."""

from dataclasses import replace
from itertools import combinations

import pytest
import shapely
from awkward_sites import LONG_NAME, SITES
from exhibit_checks import clashes, off_the_page, squeezed
from hypothesis import given
from hypothesis import strategies as st

from planreview.core.outputs.exhibit.content import Paragraph, TextKind, TitleBlockFields
from planreview.core.outputs.exhibit.exhibit import build_exhibit
from planreview.core.outputs.exhibit.frames import default_frames
from planreview.core.outputs.exhibit.items import LegendItem, MapItem, TableItem, TextItem
from planreview.core.outputs.exhibit.map_margins import legend_columns, legend_height
from planreview.core.outputs.exhibit.packet import contents_pages
from planreview.core.outputs.exhibit.pagination import paginate
from planreview.core.outputs.exhibit.paper import PaperSize, Typesetter
from planreview.core.outputs.exhibit.text_flow import flow_blocks
from planreview.core.outputs.exhibit.views import PageBox, engineers_scale, fit_panels
from planreview.core.outputs.maps.scene import MapLayer
from planreview.core.outputs.maps.styles import Style
from planreview.core.outputs.tables.table import Column, Row, Table


def setter(paper=PaperSize.LETTER):
    return Typesetter(paper.sizes, lambda word, bold: sum(0.3 if c in " .,il()" else 0.58 for c in word))


def pages_of(subject, paper=PaperSize.LETTER):
    exhibit = build_exhibit(subject, TitleBlockFields(), brief=paper is PaperSize.SLIDE)
    return paginate(exhibit, default_frames(paper), setter(paper))


def named(page, name):
    return next(item for item in page.items if item.name == name)


def of_kind(page, kind):
    return [item for item in page.items if isinstance(item, kind)]


def boxes(page):
    return [(item.name, item.box.x, item.box.y, item.box.right, item.box.bottom) for item in page.items]


@pytest.mark.parametrize("paper", PaperSize)
@pytest.mark.parametrize("name", [*SITES, "example", "resubmittal"])
def test_every_page_is_complete_and_nothing_collides(subjects, name, paper):
    for page in pages_of(subjects[name], paper):
        assert clashes(boxes(page)) == []
        assert off_the_page(boxes(page), page.width, page.height) == []
        block = {"project", "permit", "exhibit", "sheet", "hearing", "preparer", "notes", "locator"}
        assert block | {"north arrow", "scale bar", "legend 1", "map"} <= {item.name for item in page.items}
        assert str(named(page, "map").view.ft_per_inch).rstrip("0") in set("123456")

        maps = [item for item in of_kind(page, MapItem) if item.name != "locator"]
        explained = {entry.style.label for legend in of_kind(page, LegendItem) for entry in legend.entries}
        assert explained == {layer.style.label for one in maps for layer in one.layers}
        for one in maps:
            assert all(shapely.intersects(one.view.ground, layer.shapes).any() for layer in one.layers)
            assert all(one.box.shape.contains(label.outline) for label in one.labels)
            assert not any(a.outline.intersects(b.outline) for a, b in combinations(one.labels, 2))


@pytest.mark.parametrize("paper", PaperSize)
def test_each_numbered_row_has_a_callout_that_points_at_its_finding(subjects, paper):
    shapes = {str(f.number): f.shape for f in subjects["example"].review.findings if f.number and f.shape}
    seen = []
    for page in (page for page in pages_of(subjects["example"], paper) if page.title.startswith("Site")):
        rows = [
            row.cells[0] for grid in of_kind(page, TableItem) for row in grid.rows if row.cells[0] in shapes
        ]
        the_map = named(page, "map")
        numbers = [label.text for label in the_map.labels if label.kind is TextKind.FINDING]
        assert numbers == rows
        for number, leader in zip(numbers, the_map.guides[0].shapes, strict=True):
            assert shapely.get_point(leader, 1).distance(shapes[number]) < 0.01
        seen += numbers
    assert seen == sorted(shapes, key=int)


@pytest.mark.parametrize("paper", [PaperSize.LETTER, PaperSize.TABLOID])
def test_forty_pieces_make_four_details_and_a_few_rows(subjects, paper):
    pages = [page for page in pages_of(subjects["forty_pieces"], paper) if page.title.startswith("Work near")]
    marks = [
        label.text for page in pages for label in named(page, "map").labels if label.kind is TextKind.SQUARE
    ]
    rows = [
        row.cells
        for page in pages
        for grid in of_kind(page, TableItem)
        for row in grid.rows
        if row.cells[1].isdigit()
    ]
    assert sorted(marks) == list("ABCD")
    assert len(rows) <= 4 and sum(int(cells[1]) for cells in rows) == 40


@pytest.mark.parametrize("paper", PaperSize)
def test_an_inset_shows_both_dimensions_at_their_true_lengths(subjects, paper):
    pages = pages_of(subjects["forty_pieces"], paper)
    insets = [item for page in pages for item in page.items if item.name.startswith("inset")]
    assert len(insets) >= 4
    for inset in insets:
        assert [label.text for label in inset.labels] == ["2 ft", "5 ft"]
        lines = inset.guides[-1].shapes
        assert [line.length for line in lines] == pytest.approx([2, 5], abs=0.03)
        assert all(inset.view.ground.contains(line) for line in lines)


def test_the_page_turns_to_suit_the_site(subjects):
    sizes = {name: pages_of(subjects[name])[0] for name in ("narrow_lot", "road")}
    assert (sizes["narrow_lot"].width, sizes["narrow_lot"].height) == pytest.approx((215.9, 279.4))
    assert (sizes["road"].width, sizes["road"].height) == pytest.approx((279.4, 215.9))


def test_a_very_long_name_is_whole_on_paper_and_visibly_cut_on_a_slide(subjects):
    assert " ".join(named(pages_of(subjects["long_name"])[0], "project").lines) == LONG_NAME
    (line,) = named(pages_of(subjects["long_name"], PaperSize.SLIDE)[0], "project").lines
    assert line.endswith("…") and LONG_NAME.startswith(line[:-1])


@pytest.mark.parametrize(
    ("needed", "scale"), [(9.9, 10), (10, 10), (10.1, 20), (60, 60), (60.1, 100), (601, 1000)]
)
def test_the_scale_is_the_next_on_an_engineers_rule(needed, scale):
    assert engineers_scale(needed) == scale


@given(st.floats(20, 20_000), st.floats(20, 20_000))
def test_the_panels_show_all_of_the_ground(across, up):
    ground = shapely.box(0, 0, across, up)
    shown = shapely.union_all([view.ground for view in fit_panels(ground, PageBox(10, 20, 150, 135)).views])
    assert shown.contains(ground)


@given(st.text(st.sampled_from("ab 1,W\nft"), max_size=300), st.floats(5, 100))
def test_wrapping_loses_nothing_and_keeps_to_the_width(text, width):
    lines = setter().wrap(text, width, 9)
    assert squeezed("".join(lines)) == squeezed(text)
    assert all(setter().width(line, 9) <= width + 1e-3 for line in lines)


@given(st.lists(st.integers(4, 25), min_size=1, max_size=14), st.data())
def test_any_part_of_a_legend_in_any_order_fits_the_room_kept_for_it(lengths, data):
    entries = [MapLayer(Style(label="x" * length), ()) for length in lengths]
    room = PageBox(0, 0, 120, legend_height(entries, 120, setter()))
    shown = data.draw(st.permutations(entries))[data.draw(st.integers(0, len(entries) - 1)) :]
    assert all(
        room.shape.buffer(0.01).contains(one.box.shape) for one in legend_columns(shown, room, setter())
    )


def test_a_figure_stays_with_its_unit():
    assert setter().wrap("more than 4,000 sq ft", 22, 9) == ("more than", "4,000 sq ft")


@pytest.mark.parametrize("paper", PaperSize)
def test_a_reason_longer_than_a_page_runs_on_whole(paper):
    reason = " ".join(f"word{number}" for number in range(1500))
    table = Table("", (Column("A"), Column("B")), (Row(("1", "x"), "1", decisions=(reason,)),))
    column = PageBox(0, 0, paper.sizes.column_mm, 110)
    items = [
        item
        for page in flow_blocks([table, Paragraph(reason)], [column], setter(paper))
        for item in page.items
    ]
    spanning = [
        row for item in items if isinstance(item, TableItem) for row in item.rows if len(row.cells) == 1
    ]
    assert " ".join(row.cells[0] for row in spanning).split() == reason.split()
    assert " ".join(line for item in items if isinstance(item, TextItem) for line in item.lines) == reason
    assert max(item.box.bottom for item in items) <= 110.001


@pytest.mark.parametrize("paper", PaperSize)
def test_long_contents_count_their_own_pages(subjects, paper):
    review = replace(subjects["long_name"].review, layers={})
    pages = contents_pages(
        [(str(n), review, 3) for n in range(1, 61)], TitleBlockFields(), paper, setter(paper)
    )
    rows = [
        row
        for page in pages
        for grid in of_kind(page, TableItem)
        for row in grid.rows
        if row.cells[0].isdigit()
    ]
    assert len(pages) > 1
    assert [int(row.cells[-1].split()[0]) for row in rows] == [len(pages) + 1 + 3 * n for n in range(60)]
    assert all(clashes(boxes(page)) == [] for page in pages)
