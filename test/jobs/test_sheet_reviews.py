"""Reviews of a PDF sheet, from its clicks to the record."""

import base64
import csv
import io
import re
import shutil
import zipfile

import made_sheets as made
import pytest
import shapely
from made_sheets import DISTURBED, PROPOSED, SITE
from PIL import Image, ImageColor
from sites import NOTHING_ELSE

import planreview
from planreview.cli.main import main
from planreview.core.base.version import PACKAGE
from planreview.core.intake.documents.application import parse_application
from planreview.core.jobs.letter import write_letter
from planreview.core.jobs.record import verify_record, write_record
from planreview.core.jobs.review import ReviewRequest, review_in_memory, review_into
from planreview.core.model.plan import Role
from planreview.core.outputs.letter.letter import LetterKind
from planreview.core.outputs.maps.styles import takeoff_style
from planreview.core.outputs.takeoff import sheet_overlays
from planreview.core.store.folder import load_review

NONE = 'feet_per_inch = 72\nlot_sqft = 60000\nnone = ["impervious_proposed"]\n'


def request(folder, facts=NOTHING_ELSE):
    return ReviewRequest((folder,), parse_application(facts, "facts"))


def disturbing(folder, sqft, west=150, top=NONE, **facts):
    """A patch 80 ft wide, whose error is 0.1 ft along its edge, or 0.5% if that is more."""
    drawing = made.LOT + f"0.5 g {west} 105 {max(80, sqft / 190)} {min(sqft / 80, 190)} re f"
    shapes = [SITE, {"role": "disturbed", "tool": "shade", "at": [[west + 5, 110]]}]
    return review_in_memory(
        request(made.submission(folder, made.pdf(drawing), shapes, top=top), NOTHING_ELSE | facts)
    )


def test_an_unplaced_sheet_gives_permits_the_fee_and_the_strip(tmp_path):
    review = review_in_memory(request(made.submission(tmp_path)))
    assert review.permits["erosion"] == "required" and review.fee.total > 0
    assert (review.measures["disturbed_sqft"], review.measures["strip_sqft"]) == (5_000, 3 * 50)
    assert review.finding("closed_watershed").status == review.finding("cold_water").status == "unknown"


@pytest.mark.parametrize(
    ("sqft", "status", "permit"),
    [
        (3_973, "does_not_apply", "not_triggered"),
        (3_975, "flag", "unknown"),
        (4_000, "flag", "unknown"),
        (4_026, "flag", "unknown"),
        (4_028, "applies", "required"),
    ],
)
def test_an_area_within_the_methods_error_of_a_trigger_is_the_reviewers_call(tmp_path, sqft, status, permit):
    review = disturbing(tmp_path, sqft)
    finding = review.finding("erosion_disturbed_area")
    assert (finding.status, review.permits["erosion"]) == (status, permit)
    assert bool(re.search("may be out by 2[67] sq ft", finding.message)) == (status == "flag")


@pytest.mark.parametrize(
    ("west", "is_flagged"), [(104.7, False), (104.9, True), (105.1, True), (105.3, False)]
)
def test_limits_within_the_error_of_five_feet_are_flagged(tmp_path, west, is_flagged):
    drawing = made.LOT + f"0.5 g {west} 150 50 50 re f"
    shapes = [SITE, {"role": "disturbed", "tool": "shade", "at": [[120, 170]]}]
    review = review_in_memory(request(made.submission(tmp_path, made.pdf(drawing), shapes)))
    assert ("takeoff_error" in review.findings_by_id) == is_flagged


def test_a_threshold_that_is_no_trigger_is_flagged_too(tmp_path):
    review = disturbing(tmp_path, 43_600, exemptions=["udc_dwelling"], proposed_use="one_two_family")
    assert "at 43,600 sq ft" in review.finding("takeoff_error").message


def test_a_scale_in_doubt_supports_no_no(tmp_path):
    review = disturbing(tmp_path, 2_000, top=NONE.replace("60000", "240000"))
    assert review.finding("takeoff_scale").status == "flag" and review.permits["erosion"] == "unknown"


def test_the_report_shows_the_shapes_where_they_lie_on_the_sheet(tmp_path):
    place = (
        "feet_per_inch = 72\n[place]\nat = [[100, 300], [400, 300]]\ncounty = [[8e5, 48e4], [800180, 480240]]"
    )
    review_into(tmp_path / "out", request(made.submission(tmp_path / "plan", top=place)))
    [overlay] = sheet_overlays(load_review(tmp_path / "out"))
    picture = Image.open(io.BytesIO(base64.b64decode(overlay.picture.png))).convert("L")
    roof = overlay.to_pixels(overlay.shapes[Role.IMPERVIOUS_PROPOSED])
    for by, gray in ((-3, 153), (3, 255)):
        corners = shapely.get_coordinates(roof.buffer(by, join_style="mitre")).astype(int).tolist()
        assert {picture.getpixel(tuple(corner)) for corner in corners} == {gray}
    page = (tmp_path / "out/report.html").read_text("utf-8")
    assert "areas were taken off plan.pdf, page 1 (1 in = 72 ft)" in page and overlay.picture.png in page


def test_a_letter_says_so_and_encloses_the_sheet(tmp_path):
    review_into(tmp_path / "out", request(made.submission(tmp_path / "plan")))
    with zipfile.ZipFile(write_letter(tmp_path / "out", LetterKind.DETERMINATION)) as letter:
        words = letter.read("word/document.xml").decode()
        picture = Image.open(io.BytesIO(letter.read("word/media/planreview-sheet1.png")))
    assert "areas were taken off plan.pdf, page 1" in words and 'r:embed="planreviewsheet1"' in words
    colors = {color for _, color in picture.getcolors(1 << 24)}
    assert {
        ImageColor.getrgb(takeoff_style(role).line.color) for role in (Role.SITE, Role.DISTURBED)
    } <= colors


def test_the_record_holds_the_sheet_and_its_clicks_and_replays_them(tmp_path):
    review_into(tmp_path / "out", request(made.submission(tmp_path / "plan")))
    (tmp_path / "plan/plan.pdf").unlink()
    checked = verify_record(write_record(tmp_path / "out", tmp_path / "record.zip"))
    assert checked.passed and checked.value_count and not checked.differences
    with zipfile.ZipFile(tmp_path / "record.zip") as record:
        kept = zipfile.ZipFile(io.BytesIO(record.read("inputs.zip"))).namelist()
    assert kept == ["submission/plan.pdf", "submission/takeoff.toml"]


def test_the_examples_sheets_measure_as_they_were_drawn(example, tmp_path):
    folder = shutil.copytree(example.sheets, tmp_path / "sent")
    shutil.copy(PACKAGE / "examples/maple_lane_takeoff.toml", folder)
    review = review_in_memory(ReviewRequest((folder,)))
    assert (review.measures["site_sqft"], review.layer_union("impervious_existing").area) == (
        24_000,
        pytest.approx(480),
    )
    assert review.measures["strip_sqft"] == pytest.approx(3 * 66 + 38 * 5, abs=2)
    assert review.permits == {"erosion": "required", "stormwater": "not_triggered"}
    assert "is borne out" in review.taken_off.scale_check


def test_clicks_carry_to_a_reissue_but_not_past_a_changed_shape(example, tmp_path, capsys):
    first = shutil.copytree(example.sheets, tmp_path / "sent")
    shutil.copy(PACKAGE / "examples/maple_lane_takeoff.toml", first)
    earlier = review_into(tmp_path / "first", ReviewRequest((first,)))
    carrying = ["--out", str(tmp_path / "next"), "--picks-from", str(tmp_path / "first")]
    assert main(["review", str(example.revised_sheets), *carrying]) == 1
    assert "(disturbed area) did not carry" in capsys.readouterr().err
    assert main(["review", str(example.sheets), *carrying]) == 0
    assert load_review(tmp_path / "next").measures == earlier.measures


def test_a_batch_takes_folders_and_loose_sheets(tmp_path):
    inbox = made.submission(tmp_path / "inbox/ash").parent
    for name in ("elm", "oak"):
        (inbox / f"{name}.pdf").write_bytes(made.pdf(made.PLAN))
    (inbox / "elm_takeoff.toml").write_text(made.clicks(SITE, DISTURBED, PROPOSED, sheet="elm.pdf"))
    (inbox / "elm.toml").write_text('project_name = "Elm Street"')
    assert main(["batch", str(inbox), "--out", str(tmp_path / "out"), "--jobs", "1"]) == 1
    rows = csv.DictReader((tmp_path / "out/summary.csv").read_text("utf-8-sig").splitlines())
    assert {row["submission"]: row["status"] for row in rows} == {
        "ash": "reviewed",
        "elm": "reviewed",
        "oak": "refused",
    }
    assert planreview.load(tmp_path / "out/elm")["facts"]["project_name"] == "Elm Street"
