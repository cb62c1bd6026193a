"""What an exhibit says, and its accessible equivalent."""

import re
from dataclasses import replace
from datetime import date
from html import unescape

import pytest
from awkward_sites import FORMULA_NAME, review_site

from planreview.core.base.errors import Remedy
from planreview.core.jobs.exhibit import read_exhibit_source
from planreview.core.model.notes import Note
from planreview.core.office.settings import parse_office
from planreview.core.outputs.exhibit.accessible import exhibit_html
from planreview.core.outputs.exhibit.content import Insets, TitleBlockFields
from planreview.core.outputs.exhibit.exhibit import build_exhibit
from planreview.core.outputs.exhibit.packet import exhibit_numbers


def html_of(subject, heading=None):
    return exhibit_html([build_exhibit(subject, heading or TitleBlockFields())])


@pytest.mark.parametrize(
    ("name", "sheets"),
    [
        ("forty_pieces", "site strip"),
        ("narrow_lot", "site ledger strip"),
        ("example", "site ledger strip erosion watershed cold_water ponds"),
        ("resubmittal", "site ledger strip erosion watershed cold_water ponds changes"),
    ],
)
def test_a_sheet_appears_only_with_something_to_show(subjects, name, sheets):
    assert [sheet.key for sheet in build_exhibit(subjects[name], TitleBlockFields()).sheets] == sheets.split()


def test_the_html_has_the_title_block_and_every_finding_that_is_not_clear(subjects):
    page = unescape(html_of(subjects["example"], TitleBlockFields("C", date(2027, 1, 14), "The clerk")))
    for words in ("Exhibit C: Creekside Market", "EX-0142", "January 14, 2027", "The clerk", "not a survey"):
        assert words in page
    for finding in subjects["example"].review.findings:
        assert finding.group == "clear" or (finding.title in page and finding.clause in page)
        assert finding.group == "clear" or finding.message in re.sub("</?span.*?>", "", page)
        if finding.number and finding.shape:
            assert finding.value_text in page and f"Finding {finding.number}: " in page
    assert len(re.findall("<table", page)) == len(re.findall("<caption>", page))
    assert not re.search(r"<th(?! scope)[ >]", page)


def test_the_html_opens_with_the_case_and_what_is_to_be_decided(subjects):
    opening = html_of(subjects["example"]).partition("<main>")[2].partition("<svg")[0]
    told = (
        "Example Development LLC",
        "What is to be decided",
        "Whether the plan can be approved",
        "Still open: ",
        "Approval of the plan.",
    )
    assert sorted(told, key=opening.index) == list(told)


@pytest.mark.parametrize("name", ["resubmittal", "plat", "road"])
def test_the_html_draws_and_describes_each_sheets_map(subjects, name):
    maps = re.findall(
        r'<svg class="map"[^>]* role="img" aria-label="The map shows: \w', html_of(subjects[name])
    )
    assert len(maps) == len(build_exhibit(subjects[name], TitleBlockFields()).sheets)


def test_the_html_says_where_a_callout_points(subjects):
    assert "Detail A: marked in the " in html_of(subjects["forty_pieces"])


def test_a_decision_appears_as_the_reviewers_beside_what_was_computed(subjects):
    page = unescape(html_of(subjects["resubmittal"]))
    assert "Met (computed: flag)" in page
    assert page.count("Reviewer's decision. Overridden as met by Reviewer") == 2


def test_the_offices_screen_is_not_passed_off_as_the_clauses_threshold(subjects):
    assert "flagged within 1,000 ft\n(office's screen)" in unescape(html_of(subjects["example"]))


def test_figures_come_from_the_review_and_not_from_its_shapes(subjects):
    subject = subjects["forty_pieces"]
    strip = tuple(replace(row, area_sqft=987_000 + row.piece, closest_ft=3.3) for row in subject.review.strip)
    page = html_of(replace(subject, review=replace(subject.review, strip=strip)))
    assert all(f"987,{piece:03} sq ft" in page for piece in range(37, 41))
    assert page.count("Closest to the line: 3.3 ft") == 4


@pytest.mark.parametrize("brief", [False, True])
def test_a_note_that_could_change_an_answer_is_never_abridged_away(subjects, brief):
    review = replace(subjects["example"].review, notes=(Note("The units were assumed.", prominent=True),))
    site = build_exhibit(replace(subjects["example"], review=review), TitleBlockFields(), brief=brief).sheets[
        0
    ]
    for blocks in filter(None, (site.blocks, site.abridged_blocks)):
        assert blocks[-1].text == "Note: The units were assumed."


def test_a_note_loses_only_its_advice_on_options(subjects):
    note = Note.with_advice(
        "Layer 'EOP' was not used. It has 3 shapes.",
        Remedy("Give --layer disturbed=EOP.", "Choose it."),
        True,
    )
    review = replace(subjects["road"].review, notes=(note,))
    site = build_exhibit(replace(subjects["road"], review=review), TitleBlockFields()).sheets[0]
    assert site.blocks[-1].text == "Note: Layer 'EOP' was not used. It has 3 shapes."


def test_insets_use_the_offices_own_width_of_strip(tmp_path):
    office = parse_office({"thresholds": {"strip_ft": 8}}, tmp_path, "office.toml")
    sheet = build_exhibit(
        read_exhibit_source(review_site("forty_pieces", tmp_path, office)), TitleBlockFields()
    ).sheets[-1]
    width = next(block for block in sheet.blocks if isinstance(block, Insets)).members[0].dimensions[-1]
    assert (width.text, round(width.shape.length, 1)) == ("8 ft", 8)


def test_a_drawing_in_local_coordinates_claims_no_place(subjects):
    subject = subjects["narrow_lot"]
    exhibit = build_exhibit(
        replace(subject, review=replace(subject.review, located=False)), TitleBlockFields()
    )
    assert "EPSG" not in exhibit.words["notes"] and "north" not in exhibit.words["notes"]
    assert exhibit.locator.caption == "Not located"


def test_an_applicants_text_stays_text_in_the_html(subjects):
    page = html_of(subjects["formula_name"])
    assert "<b>& Sons" not in page and FORMULA_NAME in unescape(page)


@pytest.mark.parametrize(
    ("first", "numbers"), [("9", "9 10 11"), ("B-08", "B-08 B-09 B-10"), ("B", "B-1 B-2 B-3")]
)
def test_a_packets_numbers_count_on(first, numbers):
    assert exhibit_numbers(first, 3) == numbers.split()
