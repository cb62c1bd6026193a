"""The tables that the report, the dock, letters and exhibits share."""

import re
from dataclasses import replace
from html import unescape

import pytest

from planreview.core.dock.pages import figures_page
from planreview.core.outputs.report.report import report_html
from planreview.core.outputs.tables.site import strip_table
from planreview.core.outputs.tables.table import numeric_table
from planreview.core.store.folder import load_review

TABLE = numeric_table("Storms", ("Storm", "Rain", "Peak"), [("1-year", "2.5", "4"), ("2-year", "2.8", "6")])


def rows_of(page):
    """The words in the cells of each row."""
    return [
        tuple(" ".join(unescape(re.sub("<.*?>", "", cell)).split()) for cell in re.split("<t[dh]", row)[1:])
        for row in re.sub(r"(<t[dh])\b[^>]*>", r"\1", page.replace("\n", "")).split("<tr")
        for row in [row.partition("</tr>")[0]]
    ]


@pytest.fixture(scope="module")
def review(example_review):
    return load_review(example_review)


def test_a_narrow_medium_can_take_some_columns_or_a_row_at_a_time():
    assert [row.cells for row in TABLE.select("Peak").rows] == [("1-year", "4"), ("2-year", "6")]
    second = TABLE.split_by_row()[1]
    assert (second.title, [row.cells for row in second.rows]) == ("2-year", [("Rain", "2.8"), ("Peak", "6")])


def test_the_dock_and_the_report_show_the_reviews_own_figures(review):
    expected = {
        *((part.label, f"{part.sqft:,} sq ft") for part in review.ledger if part.sqft),
        *(row for row in review.measure_rows if not row[1].startswith("0 ")),
        ("Cut", f"{review.grading.cut_cy:,}", "300"),
    }
    zeros = {(part.label, "0 sq ft") for part in review.ledger if part.sqft == 0}
    for page in (figures_page(review, 100), report_html(review)):
        assert expected <= set(rows_of(page))
        assert zeros and not zeros & set(rows_of(page))


def test_a_flag_and_an_applicants_text_reach_both_as_text(review):
    comparison = replace(review.runoff.comparisons[0], area="<b>East", label="Tc", unit="min", differs=True)
    runoff = replace(review.runoff, comparisons=(replace(comparison, declared=6, ours=12),))
    review = replace(review, runoff=runoff)
    assert ("<b>East, Tc", "Differs 6 min", "12 min") in rows_of(report_html(review))
    assert ("<b>East, Tc, differs", "6 min", "12 min") in rows_of(figures_page(review, 100))


def test_many_strip_pieces_are_summed_by_line_but_never_across_a_need_for_authorization(review):
    piece = replace(review.strip[0], line="along the east line", area_sqft=10, closest_ft=2, grade="Same")
    raised = replace(piece, needs_authorization=True, grade="Raised", closest_ft=1)
    table = strip_table([replace(piece, needs_authorization=False)] * 8 + [raised])
    assert [row.cells for row in table.rows] == [
        ("Along the east line", "Same", "8", "80 sq ft", "2 ft"),
        ("Along the east line", "Raised", "1", "10 sq ft", "1 ft"),
    ]
