"""A PDF with its clicks, as a submission."""

import csv
import io
import shutil
import zipfile

import made_sheets as made
import pytest
from made_sheets import DISTURBED, PLAN, PROPOSED, SITE
from pypdf import PdfWriter

from planreview.core.base.errors import CanceledError, InputError
from planreview.core.base.progress import Progress
from planreview.core.gis.shapes import union
from planreview.core.intake.plan_reader import read_plan
from planreview.core.intake.settings import IntakeSettings
from planreview.core.intake.submission import open_submission
from planreview.core.intake.takeoff.pdf import document, page_context
from planreview.core.intake.takeoff.pdf.takeoff_file import format_takeoff_file, read_takeoff_file

PLACE = "feet_per_inch = 72\n[place]\nat = [[100, 300], [400, 300]]\n"
PLACE += "county = [[800000, 480000], [800000, 480300]]\n"


def plan_of(path, **settings):
    with open_submission(path) as submission:
        return read_plan(submission, IntakeSettings(**settings))


@pytest.fixture
def read(tmp_path):
    return lambda *given, **named: plan_of(made.submission(tmp_path / "plan", *given, **named))


def note_texts(plan, prominent=True):
    return " ".join(note.text for note in plan.notes if note.prominent == prominent)


def trace(role, *corners, **fields):
    return {"role": role, "tool": "trace", "at": list(corners), **fields}


def test_an_unplaced_sheet_gives_areas_and_no_location(read):
    plan = read(top="feet_per_inch = 36")
    assert (plan.site.area, plan.disturbed.area) == pytest.approx((15_000, 1_250), abs=0.1)
    assert [(one.kind, round(one.shape.area)) for one in plan.proposed] == [("roof", 300)]
    assert not plan.located and plan.existing is None and plan.drives is None
    quiet = note_texts(plan, prominent=False)
    assert "taken off plan.pdf, page 1, at 1 in = 36 ft" in quiet and "not placed" in quiet
    assert "Nothing has checked that" in plan.size_doubt


def test_units_meant_for_a_drawing_do_not_rescale_a_sheet(tmp_path):
    assert plan_of(made.submission(tmp_path), units="m").site.area == pytest.approx(60_000)


@pytest.mark.parametrize("named", ["plan.pdf", "takeoff.toml"])
def test_either_file_brings_the_other(tmp_path, named):
    (made.submission(tmp_path) / "other.pdf").write_bytes(made.pdf(PLAN))
    assert {file.name for file in plan_of(tmp_path / named).files} == {"plan.pdf", "takeoff.toml"}
    with pytest.raises(InputError, match="holds no layer"):
        plan_of(tmp_path / "other.pdf")


def test_a_zip_reads_as_the_folder_does(tmp_path):
    folder = made.submission(tmp_path / "Smith", sheet="PLAN.PDF")
    with zipfile.ZipFile(tmp_path / "smith.zip", "w") as archive:
        for path in folder.iterdir():
            archive.write(path, f"Smith/{path.name}")
    assert plan_of(tmp_path / "smith.zip").site.area == pytest.approx(60_000)


@pytest.mark.parametrize(
    "scale",
    ["[scale]\nat = [[102, 98], [397, 101]]\nfeet = 150", "[scale]\nlot_sqft = 15000", "feet_per_inch = 36"],
)
def test_each_source_of_scale_shows_the_feet_per_inch(read, scale):
    plan = read(top=scale)
    assert plan.disturbed.area == pytest.approx(1_250, abs=0.1) and "1 in = 36 ft" in note_texts(plan, False)


@pytest.mark.parametrize(
    ("known", "agrees"), [(58_800, False), (58_810, True), (61_200, True), (61_210, False)]
)
def test_the_lots_known_area_checks_the_scale_to_two_percent(read, known, agrees):
    plan = read(top=f"feet_per_inch = 72\nlot_sqft = {known}")
    assert f"its known area of {known:,} sq ft" in plan.taken_off.scale_check
    assert plan.taken_off.scale_in_doubt != agrees


BAR = "".join(made.text(feet, 100 + feet / 2, 350) for feet in (0, 50, 100, 200))


@pytest.mark.parametrize(
    ("lettering", "warning"),
    [
        (made.text("LOT AREA: 240,000 S.F.", 420, 50), "it would be 1 in = 144 ft. This may be a half-size"),
        (BAR, "scale bar, it would be 1 in = 144 ft"),
        (made.text("Scale applies to a 22 x 34 sheet", 300, 50), "may be a half-size print"),
        (
            "".join(made.text("General note", 450, 20 + 9 * row, size=4) for row in range(12)),
            "size of its lettering",
        ),
        ("", "Nothing has checked that"),
    ],
)
def test_a_half_size_print_is_caught(read, lettering, warning):
    taken_off = read(made.pdf(PLAN + lettering)).taken_off
    assert warning in taken_off.scale_check and taken_off.scale_in_doubt


def test_a_placed_sheet_is_turned_onto_the_county_grid(read):
    plan = read(top=PLACE)
    assert plan.located and plan.site.bounds == pytest.approx((799_800, 480_000, 800_000, 480_300))


@pytest.mark.parametrize("site_first", [True, False])
def test_a_shade_is_clipped_to_the_site(site_first, read):
    street = made.pdf(made.PLAN + "0.8 g 300 250 20 120 re f 0 300 600 40 re f ")
    paving = {"role": "impervious_proposed", "tool": "shade", "clip": True, "at": [[310, 260]]}
    plan = read(street, shapes=[SITE, DISTURBED, paving][:: 1 if site_first else -1])
    assert [surface.shape.area for surface in plan.proposed] == [pytest.approx(20 * 50)]
    assert any(
        "1,000 sq ft as proposed impervious: a shaded area, clipped" in note.text for note in plan.notes
    )
    with pytest.raises(InputError, match="lies on no site"):
        read(street, shapes=[DISTURBED, paving])


def test_patches_cuts_lines_fields_and_none(read):
    plan = read(
        shapes=[
            *(SITE, trace("site", [390, 100], [420, 100], [420, 300], [390, 300]), DISTURBED),
            trace("disturbed", [150, 110], [160, 110], [160, 180], [150, 180], cut=True, snap=False),
            PROPOSED | {"role": "impervious_existing", "built": 1995, "removed": True},
            trace("drives", [300, 250], [330, 290], [330, 390]),
        ],
        top='feet_per_inch = 72\nnone = ["channels", "impervious_proposed"]',
    )
    assert [round(lot.area) for lot in plan.lots] == [64_000] and round(plan.disturbed.area) == 4_500
    assert plan.existing[0].removed and plan.existing[0].built is not None
    assert (plan.drives[0].length, plan.channels, plan.proposed) == (150, (), ())


@pytest.mark.parametrize("is_lined_up", [True, False])
def test_a_role_from_another_page_is_laid_over_the_first(read, is_lined_up):
    other = "[[other_page]]\npage = 2\nat = [[60, 70], [210, 170]]\nsame_as = [[100, 100], [400, 300]]"
    plan = read(
        made.pdf(PLAN, f"0.5 0 0 0.5 10 20 cm {made.LOT}{made.ROOF}"),
        [
            SITE,
            DISTURBED,
            PROPOSED,
            PROPOSED | {"role": "impervious_existing", "page": 2, "at": [[145, 127]]},
        ],
        top=f"feet_per_inch = 72\n{other * is_lined_up}",
    )
    assert (plan.existing[0].shape.bounds == pytest.approx(plan.proposed[0].shape.bounds)) == is_lined_up
    assert ("Line it up by two points" in note_texts(plan)) != is_lined_up


def test_written_clicks_read_back_the_same(tmp_path):
    other = "[[other_page]]\npage = 2\nat = [[60, 70], [210, 170]]\nsame_as = [[100, 100], [400, 300]]\n"
    shapes = [
        SITE | {"lot": 'A "1"', "all": True},
        DISTURBED | {"cut": True},
        DISTURBED | {"clip": True},
        PROPOSED | {"page": 2, "connected": False},
    ]
    top = 'none = ["channels"]\nlot_sqft = 5\n' + PLACE + other
    (tmp_path / "a").write_text(made.clicks(*shapes, trace("drives", [1, 2.5], [3, 4], snap=False), top=top))
    (tmp_path / "b").write_text(format_takeoff_file(takeoff := read_takeoff_file(tmp_path / "a", "a")))
    assert read_takeoff_file(tmp_path / "b", "b") == takeoff


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"top": ""}, "has no scale yet"),
        ({"top": "feet_per_inch = 72\n[scale]\nlot_sqft = 9000"}, "needs one scale"),
        ({"top": "feet_per_inch = 0"}, "feet_per_inch is 0, which is out of range"),
        ({"top": "feet_per_inch = nan"}, "feet_per_inch is 'nan'"),
        ({"top": "feet_per_inc = 30"}, "Did you mean 'feet_per_inch'"),
        ({"top": "feet_per_inch = 30\npage = 2"}, "has 1 page, so no page 2"),
        ({"top": "feet_per_inch = 30\npage = 0"}, "page is 0, which is out of range"),
        ({"top": "[scale]\nat = [[100, 102], [102, 100]]\nfeet = 9"}, "are 0.0 pt apart"),
        ({"top": PLACE.replace("480300", "480600")}, "Check the points, and its units or scale"),
        ({"sheet": "../other.pdf"}, "other.pdf, is not in the submission. Its PDFs are plan.pdf"),
        ({"shapes": [SITE]}, "has no disturbed area yet"),
        ({"shapes": [SITE, DISTURBED | {"gapp": 3}]}, r"shape\[2\].*'gapp'.*Did you mean 'gap'"),
        ({"shapes": [SITE, DISTURBED | {"gap": 1}]}, r"Shape 2 \(disturbed\).*finds no face"),
        ({"shapes": [SITE, DISTURBED | {"at": [[1, 2]]}]}, "2 or more points"),
        ({"shapes": [SITE, DISTURBED | {"cut": True}]}, "before any is picked"),
        ({"shapes": [SITE, PROPOSED | {"role": "drives"}]}, "drives are lines"),
    ],
)
def test_a_fault_in_the_clicks_is_named(read, change, cause):
    with pytest.raises(InputError, match=cause):
        read(**change)


def locked(password):
    writer, written = PdfWriter(io.BytesIO(made.pdf(PLAN))), io.BytesIO()
    writer.encrypt(password, "owner", algorithm="RC4-128")
    writer.write(written)
    return written.getvalue()


def test_a_sheet_that_is_only_locked_against_editing_is_read(read):
    assert read(locked("")).site.area == pytest.approx(60_000)


def test_a_missing_part_is_told_and_the_rest_measured(read):
    plan = read(made.pdf(PLAN + "/Gone Do"))
    assert plan.site.area == pytest.approx(60_000)
    assert "1 part of plan.pdf, page 1 could not be read" in note_texts(plan)


def forms(depth, uses):
    entries = "/Subtype/Form/BBox[0 0 9 9]/Resources<</XObject<</X {} 0 R>>>>"
    objects = [
        made.stream("/X Do " * uses * (at < depth), entries.format(at + 3)) for at in range(1, depth + 1)
    ]
    return made.pdf(PLAN + "/X Do", resources="/XObject<</X 3 0 R>>", objects=objects)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (locked("secret"), "is encrypted"),
        (b"<html>Sign in</html>", "is not a PDF"),
        (made.pdf(PLAN)[:600], "damaged or incomplete"),
        (b"%PDF-1.4\nnothing\n%%EOF", "damaged or incomplete"),
        (made.pdf(PLAN).replace(b"stream\nx\x9c", b"stream\n\xff\xff"), "damaged or incomplete"),
        (made.pdf(PLAN, size=(14_401, 400)), "limit is 200 in"),
        (forms(33, 1), "over the limit of 32 deep"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_pdf_that_cannot_be_read_is_refused_with_its_cause(read, content, cause):
    with pytest.raises(InputError, match=cause):
        read(content)


def test_the_limits_let_through_what_is_just_within_them(read, monkeypatch):
    assert read(forms(32, 1)).site.area and read(made.pdf(PLAN, size=(14_400, 400))).site.area
    monkeypatch.setattr(document, "MAX_PAGES", 3)
    monkeypatch.setattr(page_context, "MAX_OPERATORS", 20_000)
    assert read(made.pdf(PLAN, "", "")).site.area
    with pytest.raises(InputError, match="limit of 3 pages"):
        read(made.pdf(PLAN, "", "", ""))
    with pytest.raises(InputError, match="limit of 20,000 drawing operations"):
        read(forms(30, 10))
    monkeypatch.setattr(document, "MAX_BYTES", len(made.pdf(PLAN)) - 1)
    with pytest.raises(InputError, match=r"over the limit of .* GB"):
        read()


def test_only_the_page_that_is_needed_is_read(read):
    assert read(made.pdf("/Gone Do", PLAN), top="feet_per_inch = 72\npage = 2").site.area == pytest.approx(
        60_000
    )


def test_reading_can_be_canceled_part_way(tmp_path):
    shares = []
    progress = Progress(lambda share, words: shares.append(share), lambda: len(shares) > 5)
    folder = made.submission(tmp_path, made.pdf(PLAN * 100))
    with pytest.raises(CanceledError), open_submission(folder) as submission:
        read_plan(submission, IntakeSettings(), progress)
    assert 0 < shares[-1] < 0.05


def test_a_pdf_alone_is_refused_with_the_way_forward(tmp_path):
    (tmp_path / "plan.pdf").write_bytes(made.pdf(PLAN))
    with pytest.raises(InputError, match=r"open it in the QGIS dock.*takeoff\.toml"):
        plan_of(tmp_path / "plan.pdf")


@pytest.mark.parametrize(
    "name", ["lake_addition", "lake_erosion", "lake_scan", "park_landscape", "park_street"]
)
def test_real_sheets_measure_as_their_drafters_did(shared, tmp_path, name):
    folder = shared / "data/sheets"
    shutil.copy(folder / f"{name}.pdf", tmp_path)
    shutil.copy(folder / f"{name}.toml", tmp_path / "takeoff.toml")
    plan = plan_of(tmp_path)
    shapes = {"site": plan.site, "disturbed": plan.disturbed}
    shapes["impervious_proposed"] = union(one.shape for one in plan.proposed)
    rows = csv.DictReader((folder / "expected.csv").read_text().splitlines())
    expected = {row["measure"]: row for row in rows if row["sheet"] == name}
    for role, shape in shapes.items():
        row = expected[f"{role}_sqft"]
        assert shape.area == pytest.approx(float(row["value"]), abs=float(row["tolerance"]))
