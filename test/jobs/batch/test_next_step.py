import csv

import pytest
from offices import paving
from sites import box, write_layers, write_submission

from planreview.core.intake.documents.application import parse_fact
from planreview.core.jobs.batch.run import BatchRequest, run_batch
from planreview.core.jobs.batch.table_rows import save_uses, unknown_uses
from planreview.core.jobs.decide import decide
from planreview.core.jobs.saved_review import open_review
from planreview.core.model.facts import LandUse
from planreview.core.model.findings import Action, Status
from planreview.core.office.settings import load_office


def steps(office, table=None):
    out = office.register / "march"
    batch = run_batch(BatchRequest(office.top / "inbox", out, table, load_office(office.file), office.file))
    rows = csv.DictReader((out / "summary.csv").read_text("utf-8-sig").splitlines())
    assert rows.fieldnames[:3] == ["submission", "status", "next_step"]
    return {row["submission"]: row["next_step"] for row in rows}, batch


def send(office, name, west, facts=None, inset=100):
    stated = {"declared_soil_loss": 3, "project_name": name} | (facts or {})
    drawn = {"site": [box(west, 0, west + 500, 400)], "disturbed": [box(west + inset, 100, west + 200, 200)]}
    write_submission(office.top / "inbox" / name, stated, **drawn)


def test_submissions_are_sorted_by_whose_move_it_is(register_office):
    office = register_office
    send(office, "clean", 0)
    send(office, "by_the_line", 1000, inset=2)
    send(office, "too_much_soil", 2000, {"declared_soil_loss": 9}, inset=2)
    send(office, "use_unstated", 3000, {"existing_use": None})
    (office.top / "inbox/torn.zip").write_bytes(b"PK")
    assert steps(office)[0] == {
        "clean": "ready",
        "by_the_line": "reviewer",
        "too_much_soil": "applicant",
        "use_unstated": "applicant",
        "torn": "unreadable",
    }


def test_an_assumption_waits_for_the_reviewer_only_until_the_plan_is_judged(register_office):
    office, folder = register_office, register_office.register / "march/with_legend"
    sent = office.top / "inbox/with_legend"
    send(office, "with_legend", 0)
    write_layers(sent / "plan.gpkg", disturbed=[box(100, 100, 200, 200), box(3000, 0, 3010, 10)])
    assert steps(office)[0] == {"with_legend": "reviewer"}
    for rule in ("plan_materials", "erosion_design"):
        assert office.cases()[0].stage == "in_review"
        decide(
            folder,
            open_review(folder).finding(rule),
            Action.ANSWER,
            status=Status.MET,
            name="A",
            reason="Seen.",
        )
    assert any(note.prominent for note in open_review(folder).notes)
    assert (office.cases()[0].stage, steps(office)[0]) == ("ready", {"with_legend": "ready"})


def test_two_that_arrive_together_on_one_ground_each_name_the_other(register_office):
    office = register_office
    for name, west in (("barn", 10), ("yard", 200)):
        write_submission(
            office.top / "inbox" / name, {"permit_number": name}, **paving(west, 10, west + 90, 100)
        )
    steps(office)
    assert "yard" in open_review(office.register / "march/barn").finding("common_plan").message
    assert all(result.unchanged for result in steps(office)[1].results)


def test_a_clerks_word_is_asked_about_once(register_office):
    office, table = register_office, register_office.top / "march.csv"
    send(office, "a", 0, {"proposed_use": None})
    table.write_text("submission,Proposed Land Use\na,Residential\n")
    assert unknown_uses(table, office.file) == ["Residential"]
    assert steps(office, table)[0] == {"a": "reviewer"}
    save_uses(office.file, {"Residential": LandUse.ONE_TWO_FAMILY})
    table.write_text("submission,Proposed Land Use\na,RESIDENTIAL\n")
    assert (unknown_uses(table, office.file), steps(office, table)[0]) == ([], {"a": "ready"})
    assert open_review(office.register / "march/a").facts.proposed_use is LandUse.ONE_TWO_FAMILY


@pytest.mark.parametrize(
    ("words", "use"),
    [
        ("Single-Family Residential", "one_two_family"),
        ("Residential - duplex", "one_two_family"),
        ("Multi-family dwellings", "multifamily"),
        ("Church", "institutional"),
    ],
)
def test_words_with_one_meaning_are_read(words, use):
    assert parse_fact("proposed_use", words) == use
