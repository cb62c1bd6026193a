"""The counter and the inbox: reviews on the applicant's figures, and packets that wait to be measured."""

import csv
import json
import random

import made_packets as made
import made_sheets
import pytest
import shapely
from letter_text import text_of
from made_packets import SIMPLIFIED, STANDARD, form, write_packet

import planreview
from planreview.cli.main import main
from planreview.core.gis import vectors
from planreview.core.gis.units import COUNTY_CRS
from planreview.core.jobs.exhibit import read_exhibit_source
from planreview.core.jobs.record import verify_record, write_record
from planreview.core.jobs.review import preview_review_again
from planreview.core.outputs.exhibit.content import TitleBlockFields
from planreview.core.outputs.exhibit.exhibit import build_exhibit
from planreview.core.outputs.exhibit.frames import default_frames
from planreview.core.outputs.exhibit.pagination import paginate
from planreview.core.outputs.exhibit.paper import PaperSize, Typesetter
from planreview.core.reviewing.questions import open_questions
from planreview.core.reviewing.relevance import inputs_to_request
from planreview.core.store.folder import load_review

X, Y = 820_000, 480_000
HOUSE = {"existing_use": "one_two_family", "proposed_use": "one_two_family", "plat": False, "csm": False}
SMALL = {**HOUSE, "cut_cy": 5, "fill_cy": 5, "longest_drive_ft": 0, "channel_disturbed_ft": 0}
SHEET = made.sheet("C1", "SITE PLAN")


def declared(tmp_path, answers=SIMPLIFIED, facts=None, office=None, **changes):
    packet = write_packet(tmp_path / "packet", {"form.pdf": form(answers, **changes)})
    planreview.review(packet, tmp_path / "out", as_declared=True, facts=facts, office=office)
    return load_review(tmp_path / "out")


def lake_office(tmp_path, depth_ft=150, lake_ft=50):
    """A lot 100 ft wide, near a lake."""
    lot, lake = shapely.box(X, Y, X + 100, Y + depth_ft), shapely.box(X - 500, Y, X - lake_ft, Y + 900)
    data = tmp_path / "county.gpkg"
    vectors.write_raw(
        data, "parcels", [lot], {"parcel_number": (str, ["0611-222-3333-4"])}, "Polygon", COUNTY_CRS
    )
    vectors.write_raw(data, "lakes", [lake], {"name": (str, ["Sample Lake"])}, "Polygon", COUNTY_CRS)
    sources = "".join(
        f'[sources.{name}]\npath = "county.gpkg"\nlayer = "{name}"\n' for name in ("parcels", "lakes")
    )
    (tmp_path / "office.toml").write_text(f'register = "."\n{sources}')
    return tmp_path / "office.toml"


@pytest.mark.parametrize("has_parcels", [True, False])
def test_a_hearing_exhibit_says_that_nothing_was_measured(tmp_path, has_parcels):
    declared(tmp_path, office=lake_office(tmp_path) if has_parcels else None)
    exhibit = build_exhibit(read_exhibit_source(tmp_path / "out"), TitleBlockFields())
    paper = PaperSize.LETTER
    pages = paginate(
        exhibit, default_frames(paper), Typesetter(paper.sizes, lambda word, _: 0.55 * len(word))
    )
    assert {page.title.removesuffix(", continued") for page in pages} == {"Site and findings"}
    assert any("applicant's figures" in getattr(block, "text", "") for block in exhibit.sheets[0].blocks)


def write_letter(tmp_path, kind):
    assert main(["letter", str(tmp_path / "out"), "--kind", kind]) == 0
    return text_of(max((tmp_path / "out/letters").glob(f"*{kind}*.docx")))


@pytest.mark.parametrize(
    ("sqft", "permit", "fee"),
    [(3999, "not_triggered", 0), (4000, "not_triggered", 0), (4001, "required", 278.01)],
)
def test_the_declared_area_drives_the_permit_and_the_fee(tmp_path, sqft, permit, fee):
    review = declared(tmp_path, STANDARD, {**SMALL, "earlier_impervious_sqft": 0}, DisturbedArea=str(sqft))
    assert review.permits == {"erosion": permit, "stormwater": "not_triggered"}
    assert (float(review.fee.total), review.fee.complete) == (fee, True)  # $250 and $0.007 a sq ft
    needing_shapes = ("site_sqft", "strip_sqft", "strip_off_site_sqft", "disturbed_off_site_sqft")
    assert [review.measures[key] for key in needing_shapes] == [None] * 4
    assert (review.finding("five_foot_strip").status, review.finding("declared_areas").status) == (
        "flag",
        "unknown",
    )
    assert not set(inputs_to_request(review)) - {"declared_soil_loss"}


@pytest.mark.parametrize(
    ("earlier", "permit"),
    [(None, "unknown"), (18_799, "not_triggered"), (18_800, "required"), (18_801, "required")],
)
def test_new_surface_adds_to_what_was_built_since_2001(tmp_path, earlier, permit):
    review = declared(
        tmp_path, STANDARD, {**SMALL, "earlier_impervious_sqft": earlier}, RedevelopedImperviousArea="300"
    )
    assert review.permits["stormwater"] == permit
    assert float(review.fee.total) == (500 + 35 + 24 if permit == "required" else 250 + 35)


@pytest.mark.parametrize("seed", range(6))
def test_a_missing_figure_gives_no_no(tmp_path, seed):
    chance = random.Random(seed)
    facts = {
        **SMALL,
        "existing_use": chance.choice(["undeveloped", "commercial"]),
        "earlier_impervious_sqft": 0,
    }
    facts["exemptions"] = ["udc_dwelling"] * (seed % 2)
    review = declared(
        tmp_path, STANDARD, facts, DisturbedArea=chance.choice(["", "N/A", "see plan"]), NewImperviousArea=""
    )
    assert review.permits == {"erosion": "unknown", "stormwater": "unknown"}
    assert (review.measures["disturbed_sqft"], review.fee.complete) == (None, False)
    assert open_questions(review)[:2] == ["declared_disturbed_sqft", "declared_new_impervious_sqft"]


@pytest.mark.parametrize(("sqft", "fee"), [(20_000, 100), (20_001, 390.01)])
def test_a_simplified_plan_pays_the_flat_fee(tmp_path, sqft, fee):
    assert float(declared(tmp_path, DisturbedArea=str(sqft)).fee.total) == fee


def test_a_review_from_before_the_flat_fee_keeps_its_reading(tmp_path):
    (tmp_path / "office.toml").write_text('[readings]\nsimplified_fee = "with_area"\n')
    declared(tmp_path, office=tmp_path / "office.toml")
    stored = json.loads((tmp_path / "out/review.json").read_text("utf-8"))
    del stored["settings"]["office"]["readings"]["simplified_fee"]
    (tmp_path / "out/review.json").write_text(json.dumps(stored), "utf-8")
    assert float(preview_review_again(tmp_path / "out").fee.total) == 136.40  # $100, and 5,200 at $0.007


def test_every_output_says_so_and_the_record_replays(tmp_path, capsys):
    packet = write_packet(tmp_path / "packet", {"application.toml": "declared_disturbed_sqft = 5200"})
    out = tmp_path / "out"
    assert main(["review", str(packet), "--out", str(out), "--as-declared"]) == 0
    assert "on the applicant's figures" in capsys.readouterr().out
    assert "measured nothing" in (out / "report.html").read_text("utf-8").partition('class="cards"')[0]
    assert (
        main(
            [
                "decide",
                str(out),
                "erosion_plat",
                "override",
                "--status",
                "applies",
                "--name",
                "R",
                "--reason",
                "A plat.",
            ]
        )
        == 0
    )
    for kind in ("preliminary", "determination", "deficiency"):
        assert "your own figures, as declared" in write_letter(tmp_path, kind)
    assert main(["again", str(out)]) == 0
    assert (load_review(out).settings.as_declared, load_review(out).measures["disturbed_sqft"]) == (
        True,
        5200,
    )
    write_record(out, tmp_path / "record.zip")
    assert verify_record(tmp_path / "record.zip").passed


@pytest.mark.parametrize(("depth_ft", "status"), [(199, "does_not_apply"), (200, "unknown")])
def test_the_parcel_number_gives_the_site_and_its_surroundings(tmp_path, depth_ft, status):
    review = declared(tmp_path, office=lake_office(tmp_path, depth_ft))
    assert (review.measures["site_sqft"], review.measures["strip_sqft"]) == (100 * depth_ft, None)
    assert review.finding("stormwater_cumulative_impervious").status == status
    assert "50 ft from Sample Lake" in review.notices[0]
    assert preview_review_again(tmp_path / "out").measures == review.measures


def test_a_parcel_number_that_is_not_found_is_said(tmp_path):
    review = declared(tmp_path, office=lake_office(tmp_path), Parcel="0999")
    assert any(note.prominent and "0999" in note.text for note in review.notes)
    assert (review.located, review.permits["erosion"]) == (False, "required")


@pytest.mark.parametrize("by_the_map", [False, True])
def test_a_lakefront_owner_reads_of_the_shoreland_permit_first(tmp_path, by_the_map):
    office, facts = lake_office(tmp_path) if by_the_map else None, {**SMALL, "earlier_impervious_sqft": 0}
    review = declared(
        tmp_path, STANDARD, facts, office, DisturbedArea="850", ShorelandErosionControl=not by_the_map
    )
    assert set(review.permits.values()) == {"not_triggered"}
    for kind in ("preliminary", "determination"):
        words = write_letter(tmp_path, kind)
        assert (
            words.index("Chapter 11 shoreland permit") < words.index("does not need") < words.index("no fee")
        )
    assert "Chapter 11" in (tmp_path / "out/report.html").read_text("utf-8").partition('class="cards"')[0]


@pytest.mark.parametrize(("area", "leads"), [("4,000", True), ("4,001", False)])
def test_no_permit_is_never_read_first_where_the_shoreland_zone_was_not_checked(tmp_path, area, leads):
    review = declared(tmp_path, STANDARD, {**SMALL, "earlier_impervious_sqft": 0}, DisturbedArea=area)
    assert ("Chapter 11" in review.notices[0]) is leads
    if leads:
        words = write_letter(tmp_path, "determination")
        assert words.index("Chapter 11 shoreland permit") < words.index("does not need")


@pytest.mark.parametrize(
    ("town", "status"),
    [("TOWN OF DUNN", "applies"), ("Village of Windsor", "unknown"), ("Verona", "unknown")],
)
def test_without_a_map_the_form_says_who_administers_the_chapter(tmp_path, town, status):
    finding = declared(tmp_path, Municipality=town).finding("jurisdiction")
    assert finding.status == status and town in finding.message


def test_a_parcel_that_touches_the_water_is_on_the_lake_and_not_in_it(tmp_path):
    review = declared(tmp_path, office=lake_office(tmp_path, lake_ft=0))
    assert review.shoreland_notice.startswith("The site is on Sample Lake")


def test_the_applicant_is_not_asked_to_place_a_sheet(tmp_path):
    packet = write_packet(tmp_path / "packet", {"form.pdf": form(STANDARD)})
    made_sheets.submission(packet)
    planreview.review(packet, tmp_path / "out")
    assert "location" in load_review(tmp_path / "out").finding("jurisdiction").needs
    assert "county coordinates" not in write_letter(tmp_path, "deficiency")


def test_only_what_can_change_the_answer_is_asked(tmp_path):
    asked = ["proposed_use", "existing_use", "exemptions", "earlier_impervious_sqft", "plat", "csm"]
    assert open_questions(declared(tmp_path / "1")) == asked
    settled = {**HOUSE, "earlier_impervious_sqft": 2000, "exemptions": ["udc_dwelling"]}
    assert open_questions(declared(tmp_path / "2", facts=settled)) == []
    small = declared(tmp_path / "3", facts={**HOUSE, "earlier_impervious_sqft": 0}, DisturbedArea="900")
    assert open_questions(small) == [
        "exemptions",
        "longest_drive_ft",
        "cut_cy",
        "fill_cy",
        "channel_disturbed_ft",
    ]


def test_measuring_later_reopens_a_decision_on_the_strip(tmp_path):
    declared(tmp_path)
    out = tmp_path / "out"
    assert (
        main(
            [
                "decide",
                str(out),
                "five_foot_strip",
                "override",
                "--status",
                "does_not_apply",
                "--name",
                "R",
                "--reason",
                "Far.",
            ]
        )
        == 0
    )
    made_sheets.submission(tmp_path / "packet")
    planreview.review(tmp_path / "packet", out)
    review = load_review(out)
    assert (review.finding("five_foot_strip").status, review.measures["disturbed_sqft"]) == ("flag", 5000)
    assert review.notices == []


def run_batch(tmp_path, *options):
    code = main(["batch", str(tmp_path / "inbox"), "--out", str(tmp_path / "all"), "--jobs", "1", *options])
    with (tmp_path / "all/summary.csv").open(encoding="utf-8-sig", newline="") as table:
        return code, {row["submission"]: row for row in csv.DictReader(table)}


def test_an_inbox_sorts_packets_that_wait(tmp_path):
    write_packet(tmp_path / "inbox", {"bound.pdf": made.bound(form(STANDARD), SHEET), "sheet.pdf": SHEET})
    write_packet(tmp_path / "inbox/shed", {"a.pdf": form(SIMPLIFIED), "b.pdf": SHEET, "c.pdf": b"%PDF-"})
    code, rows = run_batch(tmp_path)
    assert (code, {(row["status"], row["next_step"]) for row in rows.values()}) == (
        0,
        {("waiting", "to_measure")},
    )
    shown = [rows["shed"][key] for key in ("project_name", "parcel_number", "declared_disturbed_sqft", "fee")]
    assert shown == ["Shed pad", "061122233334", "5200", ""]
    assert "c.pdf is damaged" in rows["shed"]["remarks"]
    index = (tmp_path / "all/index.html").read_text("utf-8")
    assert all(words in index for words in ("To be measured", "Mill Road shop", "061122233334", "5,200"))
    (tmp_path / "inbox/broken.pdf").write_bytes(b"%PDF-")
    code, rows = run_batch(tmp_path)
    assert (code, rows["broken"]["status"], "damaged" in rows["broken"]["problem"]) == (1, "refused", True)
    assert "measure" not in rows["broken"]["problem"] and not rows["broken"]["remarks"]
    assert rows["bound"]["declared_replaced_impervious_sqft"] == "0"


def test_a_batch_accepts_declared_figures_only_where_nothing_is_measured(tmp_path):
    write_packet(tmp_path / "inbox", {"shed.pdf": form(SIMPLIFIED), "sheet.pdf": SHEET})
    made_sheets.submission(
        write_packet(tmp_path / "inbox/shop", {"form.pdf": form(STANDARD, DisturbedArea="10")})
    )
    for options in (["--as-declared"], []):
        code, rows = run_batch(tmp_path, *options)
        got = {name: (row["status"], row["as_declared"], row["disturbed_sqft"]) for name, row in rows.items()}
        assert got == {
            "shed": ("reviewed", "yes", "5200"),
            "sheet": ("waiting", "", ""),
            "shop": ("reviewed", "no", "5000"),
        }
    (tmp_path / "inbox/shed.pdf").write_bytes(form(SIMPLIFIED, DisturbedArea="9,000"))
    assert (code, run_batch(tmp_path)[1]["shed"]["status"]) == (0, "waiting")
