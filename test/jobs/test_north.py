"""Compass words and north arrows wait until a plan is placed, or north is set."""

import re

import made_sheets as made
import pytest
from shapely import Point, Polygon, box
from shapely.affinity import rotate
from sites import NOTHING_ELSE

import planreview
from planreview.cli.main import main
from planreview.core.base.errors import InputError
from planreview.core.gis.place_names import describe_along_sides, describe_part_of_site, site_sides
from planreview.core.jobs.exhibit import read_exhibit_source
from planreview.core.outputs.exhibit.accessible import exhibit_html
from planreview.core.outputs.exhibit.content import TitleBlockFields
from planreview.core.outputs.exhibit.exhibit import build_exhibit
from planreview.core.outputs.maps.figure import report_map
from planreview.core.store.folder import load_review

COMPASS = re.compile(r"(?i)\b(?:north|south|east|west)(?:east|west)?\b")
SITE = box(0, 0, 300, 200)


def reviewed(folder, top="", **options):
    """The limits run 2 ft from the lot's left line, 20 to 70 ft from its top corner."""
    plan = made.submission(folder / "plan", top=f"feet_per_inch = 72\nlot_sqft = 60000\n{top}")
    planreview.review(plan, folder / "out", facts=NOTHING_ELSE, **options)
    return load_review(folder / "out")


def test_an_unplaced_sheet_has_no_compass_word_and_no_arrow(tmp_path):
    review = reviewed(tmp_path)
    where = "along the line at the left of the plan, 20 to 70 ft from the top corner"
    assert [row.where for row in review.strip] == [where]
    exhibit = build_exhibit(read_exhibit_source(tmp_path / "out"), TitleBlockFields())
    words = [exhibit_html([exhibit]), *(f"{f.message} {f.location}" for f in review.findings)]
    assert not COMPASS.findall(" ".join(words))
    assert report_map(review).north_degrees is exhibit.review.north_degrees is None
    assert ">N</text>" not in (tmp_path / "out/report.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("north", "where"),
    [
        (0, "west line, 20 to 70 ft from the north"),
        (90, "south line, 20 to 70 ft from the west"),
        (180, "east line, 130 to 180 ft from the north"),
        (-90, "north line, 130 to 180 ft from the west"),
    ],
)
def test_north_turns_the_words_and_the_arrow(tmp_path, north, where):
    review = reviewed(tmp_path, f"north_degrees = {north}")
    assert review.strip[0].where == f"along the {where} corner"
    assert f"rotate({north:.1f} 0 9)" in (tmp_path / "out/report.html").read_text("utf-8")


def test_the_reviewers_north_wins_and_is_carried_to_the_next_round(tmp_path):
    assert "south line" in reviewed(tmp_path, "north_degrees = 0", north=90).strip[0].where
    (tmp_path / "revised").mkdir()
    (tmp_path / "revised/plan.pdf").write_bytes(made.pdf(made.PLAN + made.text("Revised", 450, 50)))
    words = ("review", tmp_path / "revised", "--picks-from", tmp_path / "out", "--out", tmp_path / "next")
    assert main(list(map(str, words))) == 0
    assert "south line" in load_review(tmp_path / "next").strip[0].where


def test_a_placed_sheet_takes_north_from_the_map(tmp_path):
    place = "[place]\nat = [[100, 300], [400, 300]]\ncounty = [[8e5, 48e4], [800300, 48e4]]"
    review = reviewed(tmp_path, f"north_degrees = 90\n{place}")
    assert review.north_degrees == 0 and "west line" in review.strip[0].where


@pytest.mark.parametrize("north", [400, float("nan")])
def test_an_angle_that_is_none_is_refused(tmp_path, north):
    with pytest.raises(InputError, match="clockwise"):
        reviewed(tmp_path, north=north)


@pytest.mark.parametrize("turn", range(0, 360, 37))
def test_turning_a_plan_and_its_north_together_changes_no_word(turn):
    site, spot, strip = (rotate(s, -turn, (0, 0)) for s in (SITE, Point(280, 180), box(297, 50, 300, 120)))
    assert describe_part_of_site(spot, site, turn) == "in the northeast part of the site"
    along = describe_along_sides(strip, site_sides(site, turn), 5, turn)
    assert along == ("the east line", "80 to 150 ft from the north corner")


def test_places_go_by_the_drawing_until_north_is_known():
    assert describe_part_of_site(Point(280, 20), SITE, None) == "in the lower right part of the site as drawn"
    assert describe_part_of_site(Point(150, 260), SITE, None) == "off the site, to the top as drawn"


@pytest.mark.parametrize(("teeth", "is_named"), [(48, True), (49, False)])
def test_a_strip_beside_over_100_sides_is_along_no_named_line(teeth, is_named):
    """Each tooth is two sides, and the lot has three more: 99 and 101."""
    north_line = [(20 * step, 100 + 30 * (step % 2)) for step in range(2 * teeth + 1)]
    site = Polygon([(0, 0), *north_line, (40 * teeth, 0)])
    sides = site_sides(site, 0)
    assert len(sides) == 2 * teeth + 3
    assert bool(describe_along_sides(site - site.buffer(-5), sides, 5, 0)[0]) == is_named
