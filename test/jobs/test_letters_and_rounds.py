import struct
import zipfile
import zlib

import pytest
from letter_text import numbered, text_of
from sites import box, contents, status

from planreview.cli.main import main
from planreview.core.base.errors import InputError
from planreview.core.jobs.compare import compare_reviews
from planreview.core.jobs.decide import decide, mark_checklist
from planreview.core.jobs.letter import write_letter
from planreview.core.jobs.saving import load_comparison
from planreview.core.model.findings import Action, Status
from planreview.core.model.review import CheckMark
from planreview.core.office.settings import Letterhead, Office
from planreview.core.outputs.letter.letter import LetterKind

CLEAR_OF_THE_LINE = [box(12, 100, 202, 150)]
SIGNED = {"name": "A Reviewer", "reason": "Seen on site."}


def edited_template(tmp_path, old, new):
    main(["letter", "--template", str(tmp_path / "default.docx")])
    with (
        zipfile.ZipFile(tmp_path / "default.docx") as source,
        zipfile.ZipFile(tmp_path / "ours.docx", "w") as ours,
    ):
        for name in source.namelist():
            ours.writestr(name, source.read(name).replace(old.encode(), new.encode()))
    return Office(letter_template=tmp_path / "ours.docx")


def test_a_comment_has_its_number_clause_place_and_remedy(review_round):
    folder, _ = review_round(
        facts={"project_name": "Smith & <Sons> {{fee}}\x0b", "declared_disturbed_sqft": 10_000}
    )
    text = text_of(write_letter(folder, LetterKind.DEFICIENCY))
    assert "Deficiency notice: Smith & <Sons> {{fee}}" in text
    assert "1.Work near a property line (14.11(5))" in text
    assert "Where: Along the west line" in text
    assert "\nShow that the finished grade" in text
    assert "$602.00" in text
    assert "violat" not in text
    assert "municipal boundaries" not in text  # the office's own gap is not the applicant's deficiency


@pytest.mark.parametrize(
    ("kind", "has", "lacks"),
    [
        ("deficiency", "14.10(3)", "14.09"),
        ("determination", "within 30 days", "14.09"),
        ("preliminary", "$50.00", "14.16"),
    ],
)
def test_each_kind_of_letter(kind, has, lacks, review_round, tmp_path):
    folder, _ = review_round()
    assert main(["letter", str(folder), "--kind", kind, "--out", str(tmp_path / "a.docx")]) == 0
    text = text_of(tmp_path / "a.docx")
    assert has in text
    assert lacks not in text
    assert "{{" not in text


def test_no_letter_is_overwritten_and_none_is_empty(review_round):
    folder, _ = review_round()
    assert write_letter(folder, LetterKind.DEFICIENCY) != write_letter(folder, LetterKind.DEFICIENCY)
    folder, _ = review_round("clean", {"declared_disturbed_sqft": 9500}, disturbed=CLEAR_OF_THE_LINE)
    with pytest.raises(InputError, match="asks nothing of the applicant"):
        write_letter(folder, LetterKind.DEFICIENCY)


def test_the_offices_letterhead_and_logo(review_round, tmp_path):
    def chunk(kind, body):
        return struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))

    header = chunk(b"IHDR", struct.pack(">IIBBBBB", 2, 1, 8, 0, 0, 0, 0))
    (tmp_path / "logo.png").write_bytes(
        b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT", zlib.compress(bytes(3))) + chunk(b"IEND", b"")
    )
    office = Office(letterhead=Letterhead("Test Office", "One\nTwo", logo=tmp_path / "logo.png"))
    letter = write_letter(review_round()[0], LetterKind.PRELIMINARY, office=office, signer="A Reviewer")
    assert text_of(letter).startswith("\nTest Office\nOneTwo")
    assert "A ReviewerTest Office\nEnclosure: your plan" in text_of(letter)
    assert b'<wp:extent cx="1280160" cy="640080"/>' in zipfile.ZipFile(letter).read("word/document.xml")


def test_a_placeholder_that_word_has_split_is_still_filled(review_round, tmp_path):
    split = "Fee of {{fee_</w:t></w:r><w:proofErr/><w:r><w:t>total}} due."
    letter = write_letter(
        review_round()[0], LetterKind.DEFICIENCY, office=edited_template(tmp_path, "Sincerely,", split)
    )
    assert "Fee of $602.00 due." in text_of(letter)


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("{{recipient}}", "{{recipent}}", "nearest is 'recipient'"),
        ("{{comments}}", "", "leaves the comments out"),
        ("{{/guidance}}", "", "left open"),
    ],
)
def test_a_faulty_template_is_refused(old, new, words, review_round, tmp_path):
    with pytest.raises(InputError, match=words):
        write_letter(review_round()[0], LetterKind.DEFICIENCY, office=edited_template(tmp_path, old, new))


def test_numbers_and_decisions_hold_across_three_rounds(review_round):
    first, review = review_round("first", {"declared_disturbed_sqft": 5000})
    decide(first, review.finding("oil_grease"), Action.OVERRIDE, status=Status.EXEMPT, **SIGNED)
    assert numbered(write_letter(first, LetterKind.DEFICIENCY)) == [
        {1: "Work near a property line", 2: "Declared areas"},
        {},
    ]

    second, _ = review_round(
        "second", {"declared_disturbed_sqft": 5000, "declared_soil_loss": 7}, disturbed=CLEAR_OF_THE_LINE
    )
    comparison = compare_reviews(first, second)
    assert [(c.number, c.clause) for c in comparison.resolved] == [(1, "14.11(5)")]
    assert [c.number for c in comparison.still_open if c.remedy] == [2]
    assert [c.key for c in comparison.new] == ["soil_loss"]
    assert status(comparison.later, "oil_grease") == "exempt"
    moved = {row.label: row.change for row in comparison.rows}
    assert (moved["Fee"], moved["Disturbed"], moved["Site"]) == ("-$3.50", "-500 sq ft", "")
    assert [(f.fields["label"], f.shape.area) for f in comparison.changes] == [
        ("Disturbed area removed", 500)
    ]
    letter = write_letter(second, LetterKind.DEFICIENCY)
    assert numbered(letter) == [{2: "Declared areas", 3: "Soil loss"}, {1: "Work near a property line"}]

    third, _ = review_round("third", {"declared_disturbed_sqft": 10_000})
    compare_reviews(second, third)
    letter = write_letter(third, LetterKind.DEFICIENCY)
    assert numbered(letter) == [{1: "Work near a property line"}, {2: "Declared areas", 3: "Soil loss"}]


def test_leaving_a_figure_out_resolves_nothing(review_round):
    first, _ = review_round("first", {"declared_soil_loss": 9})
    write_letter(first, LetterKind.DEFICIENCY)
    second, _ = review_round("second", {"declared_soil_loss": None})
    comparison = compare_reviews(first, second)
    assert comparison.resolved == ()
    assert "soil_loss" in [comment.key for comment in comparison.still_open]
    assert numbered(write_letter(second, LetterKind.DEFICIENCY))[1] == {}


def test_the_comparison_follows_later_entries(review_round):
    first, review = review_round("first")
    mark_checklist(first, review, {"14.11(1)(f)": CheckMark.MISSING}, name="A Reviewer")
    second, _ = review_round("second")
    comparison = compare_reviews(first, second)
    assert "item:all" in [comment.key for comment in comparison.still_open]
    mark_checklist(second, comparison.later, {"14.11(1)(f)": CheckMark.PRESENT}, name="A Reviewer")
    assert [comment.key for comment in load_comparison(second).resolved] == ["item:all"]
    assert "It is now present." in (second / "comparison.html").read_text("utf-8")


def test_another_projects_decisions_are_not_carried_in(review_round, capsys):
    first, review = review_round("first")
    decide(first, review.finding("oil_grease"), Action.CONFIRM, **SIGNED)
    other, _ = review_round("other", site=[box(900, 0, 999, 99)], disturbed=[box(910, 10, 990, 90)])
    before = contents(other)
    assert main(["compare", str(first), str(other)]) == 1
    assert contents(other) == before
    assert main(["compare", str(first), str(other), "--no-carry"]) == 0
    assert "different ground" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("first_facts", "second_facts"),
    [
        (
            {"declared_disturbed_sqft": 10_000, "declared_new_impervious_sqft": 900},
            {"declared_disturbed_sqft": 10_000},
        ),
        ({"declared_soil_loss": 9}, {"declared_soil_loss": None, "simplified_plan": True}),
    ],
)
def test_deleting_the_figure_that_was_wrong_resolves_nothing(first_facts, second_facts, review_round):
    first, _ = review_round("first", first_facts)
    write_letter(first, LetterKind.DEFICIENCY)
    second, _ = review_round("second", second_facts)
    assert compare_reviews(first, second).resolved == ()
    assert len(numbered(write_letter(second, LetterKind.DEFICIENCY))[0]) == 2


def test_a_letter_gives_each_decision_and_keeps_the_review_behind_it(review_round):
    folder, review = review_round()
    decide(
        folder,
        review.finding("erosion_disturbed_area"),
        Action.OVERRIDE,
        status=Status.DOES_NOT_APPLY,
        **SIGNED,
    )
    letter = write_letter(folder, LetterKind.DETERMINATION)
    assert "Erosion control permit: not required." in text_of(letter)
    assert "Disturbed area (14.06(1)). We have decided that this does not apply. Seen on site." in text_of(
        letter
    )
    assert "The work disturbs 10,000" not in text_of(letter)
    assert letter.with_suffix(".json").read_bytes() == (folder / "review.json").read_bytes()


def test_a_letter_written_before_comparing_is_not_renumbered_in_silence(review_round):
    first, _ = review_round("first")
    second, _ = review_round("second", {"declared_soil_loss": 9}, disturbed=CLEAR_OF_THE_LINE)
    for folder in (first, second):
        write_letter(folder, LetterKind.DEFICIENCY)
    assert "comment 1 is now 2" in compare_reviews(first, second).remark


@pytest.mark.parametrize("role", ["impervious_proposed", "impervious_existing"])
def test_a_layer_that_was_left_out_is_not_drawn_as_removed(review_round, role):
    first, _ = review_round("first")
    assert list(compare_reviews(first, review_round("absent", **{role: None})[0]).changes) == []
    emptied = compare_reviews(first, review_round("empty", **{role: []})[0]).changes
    assert [(f.fields["layer"], f.fields["change"], f.shape.area) for f in emptied] == [
        (role, "removed", 2000)
    ]
