"""The reviewer's own comments and notes, the office's wording, and what a letter says."""

import io
import re
import shutil
import zipfile
from datetime import date, timedelta

import pytest
from letter_text import numbered, text_of
from PIL import Image
from sites import CORNER, box, write_layers

import planreview
from planreview.cli.main import main
from planreview.core.base.errors import InputError
from planreview.core.base.formatting import format_date
from planreview.core.jobs.comment import save_comment
from planreview.core.jobs.compare import compare_reviews
from planreview.core.jobs.decide import decide
from planreview.core.jobs.letter import write_letter
from planreview.core.jobs.record import verify_record, write_record
from planreview.core.jobs.saved_review import open_review
from planreview.core.model.findings import Action, Status
from planreview.core.office.comments import load_comments
from planreview.core.office.settings import Letterhead, Office
from planreview.core.outputs.letter.letter import LetterKind

OUR_OWN_WORDS = r"\b[a-z]+(?:_[a-z]+)+\b|\((?:plat|csm)\)|our copy|piece \d|Confirmed as|easting|DEM|layer"
NORTHEAST = f"{CORNER[0] + 450},{CORNER[1] + 350}"


def comment(folder, *words):
    return main(["comment", str(folder), *words, "--name", "A. Reviewer"])


def deficiency(folder, **options):
    return write_letter(folder, LetterKind.DEFICIENCY, **options)


def test_an_own_comment_takes_the_next_number_and_shows_everywhere(review_round):
    folder, before = review_round()
    assert comment(folder, "--from-library", "tracking pad", "--at", NORTHEAST) == 0
    review, letter = open_review(folder), deficiency(folder)
    assert numbered(letter)[0] == {1: "Work near a property line", 2: "Tracking pad"}
    assert "Where: In the northeast part of the site." in text_of(letter)
    assert [pin.fields["number"] for pin in review.layers["comment_pins"]] == [2]
    assert 'id="mark-2"' in (folder / "report.html").read_text("utf-8")
    numbers = [*review.numbers.values(), *(finding.number for finding in review.findings if finding.number)]
    assert sorted(numbers) == list(range(1, len(numbers) + 1))
    assert (review.fee, review.permits) == (before.fee, before.permits)


def test_no_number_moves_once_an_exhibit_is_printed(review_round):
    folder, before = review_round()
    (folder / "exhibits").mkdir()
    review = save_comment(folder, "Show the stockpile.", name="A")
    assert [finding.number for finding in review.findings] == [finding.number for finding in before.findings]


def test_it_is_edited_carried_resolved_and_withdrawn(review_round):
    first, _ = review_round("first")
    comment(first, "Show the pad.", "--clause", "14.11(1)(o)", "--title", "Pad")
    comment(first, "Move the fence.", "--clause", "14.11(3)", "--title", "Fence")
    comment(first, "Show the <b>stone</b> pad.", "--edit", "2")
    assert "Show the <b>stone</b> pad." in text_of(deficiency(first))
    assert "<b>stone" not in (first / "report.html").read_text("utf-8")
    second, _ = review_round("second")
    assert [one.number for one in compare_reviews(first, second).still_open if one.remedy] == [1, 2, 3]
    assert (
        comment(second, "--resolve", "2", "--reason", "Now on sheet 3.")
        == comment(second, "--withdraw", "3")
        == 0
    )
    letter = deficiency(second)
    assert numbered(letter) == [{1: "Work near a property line"}, {2: "Pad", 3: "Fence"}]
    assert "Now on sheet 3." in text_of(letter) and "We withdraw it." in text_of(letter)


@pytest.mark.parametrize(
    ("words", "refusal"),
    [
        (["Mend it.", "--clause", "14.11(9)"], "no clause"),
        (["Mend it.", "--at", "1,2"], "from the site"),
        (["Mend it.", "--at", "nan,nan"], "must be numbers"),
        ([" "], "must say something"),
        (["--from-library", "traking pad"], "nearest is 'Tracking pad'"),
        (["--resolve", "1"], "not one of the reviewer's own"),
    ],
)
def test_a_faulty_comment_is_refused(words, refusal, review_round, capsys):
    folder, _ = review_round()
    assert comment(folder, *words) == 1
    assert refusal in capsys.readouterr().err
    assert not open_review(folder).comments


def test_a_private_note_is_in_the_record_alone_and_any_note_can_be_withdrawn(review_round, tmp_path):
    folder, review = review_round()
    strip = review.finding("five_foot_strip")
    decide(folder, strip, Action.ANNOTATE, name="A", reason="Ask counsel.", private=True)
    decide(folder, strip, Action.ANNOTATE, name="A", reason="A slip of the pen.")
    assert "A slip of the pen." in text_of(deficiency(folder))
    assert main(["decide", str(folder), strip.rule, "withdraw", "--note", "2", "--name", "A"]) == 0
    shown = text_of(deficiency(folder)) + "".join(
        (folder / name).read_text("utf-8") for name in ("report.html", "review.json")
    )
    assert "Ask counsel" not in shown and "A slip" not in shown
    with zipfile.ZipFile(write_record(folder, tmp_path / "record.zip")) as record:
        held = b"".join(record.read(name) for name in record.namelist() if name.startswith("decisions/"))
    assert b"Ask counsel." in held and b"A slip" in held
    assert verify_record(tmp_path / "record.zip").passed
    with pytest.raises(InputError, match="Only a note"):
        decide(folder, strip, Action.CONFIRM, name="A", reason="Seen.", private=True)


def test_the_office_rewords_a_standard_comment(review_round, tmp_path):
    path = tmp_path / "comments.toml"
    assert main(["comment", "--template", str(path)]) == 0
    shipped = path.read_text("utf-8")
    path.write_text(
        f'{shipped}\n[wording.five_foot_strip]\ntitle = "Lot line"\nto_resolve = "Add spot heights. '
        f'{{to_resolve}}"\n',
        "utf-8",
    )
    folder, _ = review_round()
    assert "1.Lot line (14.11(5))\nAdd spot heights. Show that" in text_of(
        deficiency(folder, office=Office(comments=path))
    )
    for faulty, refusal in (
        ('[wording.five_foot]\ntitle = "A"', "five_foot_strip"),
        ('[wording.request]\ntitle = "{x}"', "cannot be filled"),
    ):
        path.write_text(faulty, "utf-8")
        with pytest.raises(InputError, match=refusal):
            deficiency(folder, office=Office(comments=path))


def test_the_shipped_library_cites_only_the_plan_standards():
    assert {one.clause[:5] for one in load_comments(None).library} == {"14.11", "14.12"}


def test_a_letter_is_addressed_dated_copied_and_mapped(review_round):
    facts = {
        "applicant": "Oak LLC",
        "applicant_contact": "The manager",
        "applicant_address": "PO Box 9; Example",
        "parcel_number": "0708-1",
        "copies_to": "The engineer",
    }
    folder, _ = review_round(facts=facts)
    letter = deficiency(
        folder, office=Office(letterhead=Letterhead(copies="The town clerk", reply_days="14"))
    )
    for words in (
        "The managerOak LLCPO Box 9Example",
        "Dear The manager:",
        "Parcel: 0708-1",
        "Copies: The engineer; The town clerk",
    ):
        assert words in text_of(letter)
    assert any(f"by {format_date(date.today() + timedelta(n))}" in text_of(letter) for n in range(14, 18))
    assert "Where: Along the west line, 250 to 300 ft from the north corner." in text_of(letter)
    picture = Image.open(io.BytesIO(zipfile.ZipFile(letter).read("word/media/planreview-map.png")))
    assert (0xA8, 0x34, 0x0A) in {color for _, color in picture.getcolors(2**24)}  # the comment's mark


@pytest.mark.parametrize("kind", LetterKind)
@pytest.mark.parametrize("plan", ["example", "bare", "traced"])
def test_a_letter_has_none_of_our_own_words(kind, plan, example_review, tmp_path):
    if plan == "example":
        folder = shutil.copytree(example_review, tmp_path / "out")
    else:
        drawn = write_layers(
            tmp_path / f"{plan}.gpkg", site=[box(0, 0, 200, 200)], disturbed=[box(2, 2, 102, 52)]
        )
        planreview.review(drawn, folder := tmp_path / "out")
    text = text_of(write_letter(folder, kind))
    assert re.findall(OUR_OWN_WORDS, re.sub(r"\S+\.(com|gov)\S*", "", text)) == []
    assert ("We traced the areas" in text) is (plan == "traced")
    assert text.count("Tell or send us") == text.count("two-family home") == (plan != "example")


def test_a_determination_gives_every_standard_and_no_result_both_ways(review_round):
    folder, review = review_round()
    decide(
        folder,
        review.finding("oil_grease"),
        Action.OVERRIDE,
        status=Status.EXEMPT,
        name="A",
        reason="No parking",
    )
    text = text_of(write_letter(folder, LetterKind.DETERMINATION))
    assert (
        "Oil and grease control (14.12(2)(b)): exempt. We have decided that the project is exempt. No "
        "parking."
    ) in text
    assert "must be treated" not in text
    assert all(f"(14.12(2)({letter})): " in text for letter in "abcdef")
