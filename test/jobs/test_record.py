import hashlib
import io
import json
import shutil
import zipfile

import pytest
from offices import RegisterOffice, paving
from sites import box, write_layers, write_submission

import planreview
from planreview.cli.main import main
from planreview.core.base.errors import InputError
from planreview.core.jobs.compare import compare_reviews
from planreview.core.jobs.decide import decide
from planreview.core.jobs.letter import write_letter
from planreview.core.jobs.record import verify_record, write_record
from planreview.core.jobs.review import review_again
from planreview.core.jobs.saved_review import open_review
from planreview.core.model.findings import Action
from planreview.core.outputs.letter.letter import LetterKind

pytestmark = pytest.mark.windows


def members(record):
    with zipfile.ZipFile(record) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def holding(words, files):
    """The names of the files, and of those inside any that are zips, that have the words."""
    inner = (members(io.BytesIO(content)) for content in files.values() if content.startswith(b"PK"))
    found = [name for name, content in files.items() if words.encode() in content]
    return found + [name for zipped in inner for name in holding(words, zipped)]


def rewritten(record, files):
    with zipfile.ZipFile(record, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return record


@pytest.fixture
def record(review_round, tmp_path):
    return write_record(review_round()[0], tmp_path / "record.zip")


def test_the_record_alone_gives_the_same_review(example, tmp_path, capsys):
    data = shutil.copytree(example.submission.parent, tmp_path / "data")
    folder = data / "review"
    planreview.review(data / "creekside", folder, office=data / "office/office.toml")
    decide(folder, open_review(folder).finding("closed_watershed"), Action.CONFIRM, name="A", reason="Seen.")
    write_letter(folder, LetterKind.DEFICIENCY)
    assert main(["record", str(folder), "--out", str(tmp_path / "record.zip")]) == 0
    shutil.rmtree(data)

    assert main(["verify", str(tmp_path / "record.zip")]) == 0

    said = capsys.readouterr().out
    assert ("gives the same" in said, "private notes are in the record" in said) == (True, True)
    files = members(tmp_path / "record.zip")
    assert holding(tmp_path.name, files) == []
    assert {"terrain.tif", "review.gpkg", "decisions", "letters"} <= {name.split("/")[0] for name in files}
    received = members(io.BytesIO(files["inputs.zip"]))
    assert received["submission/plan.gpkg"] == (example.submission / "plan.gpkg").read_bytes()
    for row in files["SHA256SUMS"].decode().splitlines():
        digest, name = row.split("  ")
        assert hashlib.sha256(files[name]).hexdigest() == digest


def test_no_path_or_unread_field_is_in_any_round_or_copy(tmp_path):
    fields = {"NAME": "Kettle", "OWNER": "Private Owner", "hydgrpdcd": "B"}
    write_layers(tmp_path / "published.gpkg", soils=[(box(-99, -99, 900, 900), fields)])
    office = RegisterOffice(
        tmp_path, "[sources.soils]\npath = 'published.gpkg'\n[letterhead]\nlogo = 'a.png'"
    )
    office.review("A")
    office.log("A", "issued", "2026-04-01")
    office.review("A", **paving(10, 10, 210, 110))
    office.review("B", {"permit_number": "A"}, **paving(10, 10, 220, 110))
    compare_reviews(office.register / "A", office.register / "B")
    damaged = next((office.register / "A/history").glob("*/review.json"))
    damaged.write_bytes(damaged.read_bytes()[:-20])

    record = write_record(office.register / "B", tmp_path / "record.zip")

    assert holding(tmp_path.name, members(record)) + holding("Private Owner", members(record)) == []
    assert "review.gpkg" in holding("hydgrpdcd", members(record))
    assert verify_record(record).passed
    zipfile.ZipFile(record).extractall(tmp_path / "received")
    assert review_again(tmp_path / "received").measures == open_review(office.register / "B").measures


def test_another_projects_review_in_a_subfolder_stays_out(tmp_path):
    for name, folder in (("Oak", "oak"), ("Oak", "oak/round 2"), ("Elm", "oak/2026/elm")):
        (tmp_path / "plans" / name).mkdir(parents=True, exist_ok=True)
        plan = write_submission(tmp_path / "plans" / name, {"project_name": name, "permit_number": name})
        planreview.review(plan, tmp_path / folder)
    (tmp_path / "oak/2026/photo.jpg").write_bytes(b"ours")

    files = members(write_record(tmp_path / "oak", tmp_path / "record.zip"))

    assert {"review.json", "round 2/review.json", "2026/photo.jpg"} <= files.keys()
    assert [name for name in files if "elm" in name] == []


def test_changed_missing_and_added_files_are_named(record):
    files = members(record) | {"extra.txt": b"", "review.gpkg": b"other"}
    del files["report.html"]
    assert verify_record(rewritten(record, files)).damaged == (
        "extra.txt is not in the manifest",
        "report.html is missing",
        "review.gpkg has changed",
    )
    assert main(["verify", str(record)]) == 1


def test_a_figure_changed_along_with_its_hash_is_found(record):
    files = members(record)
    review, manifest = json.loads(files["review.json"]), json.loads(files["manifest.json"])
    review["measures"]["disturbed_sqft"] = 3999
    files["review.json"] = json.dumps(review).encode()
    manifest["sha256"]["review.json"] = hashlib.sha256(files["review.json"]).hexdigest()
    result = verify_record(rewritten(record, files | {"manifest.json": json.dumps(manifest)}))
    assert result.differences == ("measures.disturbed_sqft: recorded 3999, now 10000",)
    assert "review.gpkg does not agree with review.json" in result.damaged
    assert not result.passed


def test_a_record_does_not_swallow_an_earlier_one(review_round):
    folder, _ = review_round()
    write_record(folder, folder / "first.zip")
    assert "first.zip" not in members(write_record(folder, folder / "second.zip"))


def test_what_is_not_a_record_is_refused(tmp_path):
    with pytest.raises(InputError, match="not a record"):
        verify_record(rewritten(tmp_path / "a.zip", {"../outside.txt": b""}))
    with pytest.raises(InputError, match="Cannot open"):
        verify_record(tmp_path / "missing.zip")


@pytest.mark.parametrize(("number", "is_kept"), [("Elm", False), ("Oak", True)])
def test_a_comparison_goes_in_only_with_a_round_of_the_same_case(register_office, tmp_path, number, is_kept):
    facts = {"permit_number": number, "applicant": f"{number} Builders"}
    register_office.review("first", facts, **paving(10, 10, 130, 130))
    register_office.review("Oak", {"applicant": "Oak Builders"}, **paving(10, 10, 140, 130))
    folder = register_office.register / "Oak"
    compare_reviews(register_office.register / "first", folder, carry=False)
    (folder / "exhibits").mkdir()
    for name, words in {"a.html": "Changes since the last submittal", "a.pdf": "", "a-2.pdf": ""}.items():
        (folder / "exhibits" / name).write_text(words)

    files = members(record := write_record(folder, tmp_path / "record.zip"))

    drawn = (
        "earlier/review.json",
        "earlier/review.gpkg",
        "comparison.html",
        "comparison.gpkg",
        "exhibits/a.pdf",
    )
    assert {name in files for name in drawn} == {is_kept}
    assert (holding("Elm Builders", files), "exhibits/a-2.pdf" in files) == ([], True)
    assert verify_record(record).passed
