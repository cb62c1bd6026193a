import tarfile
from pathlib import Path

from dock_driver import open_dialog, wait_until
from dock_plans import write_plan
from letter_text import text_of
from offices import paving

from planreview.core.jobs.join import join_cases
from planreview.core.model.steps import Step


def test_each_event_offers_its_own_paper(user, tmp_path):
    user.run(write_plan(tmp_path / "plan", "existing_use = 'other'\nplat = false\ncsm = false\n"))
    for step, when, reason, label in (
        (Step.DENIED, "4/1/2026", "No outlet.", "notice of denial"),
        (Step.STOP_WORK, "6/16/2026", "Muddy water.", "stop work order"),
        (Step.STOP_WORK, "5/5/2026", "The fence is down.", "stop work order"),
    ):
        user.record(step, when, reason)
        assert user.dock.banner.first_button.text() == f"Write the {label}"
        user.press(user.dock.banner.first_button)
        assert reason in text_of(user.opener.files[-1])
    user.follow(user.dock.case_tab.page, "Write the notice of denial")
    user.wait()
    assert "No outlet." in text_of(user.opener.files[-1])
    user.choose(user.dock.outputs_bar.letter_button, "Stop work order")
    assert "Muddy water." in text_of(user.opener.files[-1])
    user.record(Step.STOP_WORK, "6/17/2026", "More mud.")
    assert user.dock.banner.message == "Recorded: stop work order given."
    user.record(Step.STARTED, "6/18/2026", "Digging.")
    assert user.dock.banner.message == ""


def test_a_limit_that_an_earlier_release_read_is_settled(user, tmp_path):
    with tarfile.open(Path(__file__).parents[1] / "stored/format_2/variance_folder.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    user.session.open_folder(tmp_path / "cases/later")
    user.wait()
    assert "An earlier version took 3% as the limit" in user.read("stay_on")
    user.follow(user.dock.findings_tab.page, "Settle the limit")
    dialog = open_dialog(user.dock)
    dialog.editors["limit"].setText("82%")
    dialog.editors["name"].setText("A Reviewer")
    user.press(dialog.ok_button)
    assert user.state_of("stay_on") == "Not met, varied"


def test_word_of_an_uncounted_permit_goes_once_it_is_the_cases_own(user, register_office):
    for name, width in (("B", 140), ("A", 130)):
        register_office.review(name, **paving(10, 10, width, 130))
    register_office.log("A", "issued", "2026-04-01")
    user.session.open_folder(register_office.register / "B")
    wait_until(lambda: "The register has changed" in user.dock.banner.message)
    user.session.save_entry(join_cases, register_office.register / "A", name="R", reason="One project.")
    user.wait()
    assert user.dock.banner.message == ""
