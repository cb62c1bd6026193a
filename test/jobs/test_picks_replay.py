"""Picks on the command line, in the record, in a batch and in a resubmittal."""

import json
import shlex
import zipfile

import pytest
from drawn_plans import box, house_plan
from plan_forms_gis import X0, Y0

import planreview
from planreview.cli.main import main

PLACE = [f"{X0},{Y0}=0,0", f"{X0},{Y0 + 200}=200,0"]


def local(x, y):
    return x, y


def sent(path, **changes):
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(house_plan(local, **changes)["plan.dxf"])
    return path


@pytest.fixture
def run(capsys):
    def ran(*words):
        code = main([str(word) for word in words])
        return code, "".join(capsys.readouterr())

    return ran


@pytest.fixture
def reviewed(tmp_path, run):
    plan = sent(tmp_path / "inbox" / "plan.dxf")
    code, printed = run("inspect", plan, "--json")
    offers = json.loads(printed)["candidates"]
    house, drive = (next(one["id"] for one in offers["impervious"] if one["sqft"] == n) for n in (2_000, 720))
    picks = {"disturbed": offers["disturbed"][0]["id"], "impervious_proposed": [f"{house}:roof", drive]}
    review = planreview.review(plan, tmp_path / "out" / "plan", picks=picks, place=PLACE)
    assert (code, review["measures"]["impervious_proposed_sqft"], review["located"]) == (0, 2_720, True)
    return plan, tmp_path / "out" / "plan"


def test_the_report_gives_the_options_that_repeat_the_review(reviewed, run, tmp_path):
    plan, folder = reviewed
    options = (folder / "report.html").read_text().partition("To repeat that: <code>")[2].partition("<")[0]
    for again, words in (("typed", shlex.split(options)), ("copied", ["--picks-from", folder])):
        assert run("review", plan, "--out", tmp_path / again, *words)[0] == 0
        for key in ("measures", "notes"):
            assert planreview.load(tmp_path / again)[key] == planreview.load(folder)[key]


def test_the_record_replays_them_without_the_submission(reviewed, run, tmp_path):
    plan, folder = reviewed
    plan.unlink()
    assert "no permit, fee, measure or finding changed" in run("again", folder)[1]
    run("record", folder, "--out", tmp_path / "record.zip")
    code, printed = run("verify", tmp_path / "record.zip")
    assert (code, "reviewing again gives the same" in printed) == (0, True)
    with zipfile.ZipFile(tmp_path / "record.zip") as record:
        assert len(json.loads(record.read("review.json"))["settings"]["takeoff"]["picks"]) == 3


def test_a_batch_keeps_the_picks_made_in_its_folder(tmp_path, run):
    plan, out = sent(tmp_path / "inbox" / "plan.dxf"), tmp_path / "out"
    assert run("batch", plan.parent, "--out", out)[0] == 1
    assert "--pick disturbed=" in (out / "summary.csv").read_text()
    run("review", plan, "--out", out / "plan", "--pick", "disturbed=at_60_70")
    assert run("batch", plan.parent, "--out", out)[0] == 0
    assert planreview.load(out / "plan")["measures"]["disturbed_sqft"] == 2_000


def test_a_resubmittal_is_refused_until_a_changed_shape_is_picked_again(reviewed, run, tmp_path):
    revised = sent(tmp_path / "revised.dxf", house=box(40, 50, 95, 90))
    words = ["review", revised, "--out", tmp_path / "later", "--picks-from", reviewed[1]]
    code, printed = run(*words)
    assert (code, "picked for impervious_proposed has changed or gone" in printed) == (1, True)
    still = printed.partition("Still there: ")[2].split()
    assert run(*words, *still, "--pick", "impervious_proposed=at_60_70")[0] == 0
    review = planreview.load(tmp_path / "later")
    assert (review["measures"]["impervious_proposed_sqft"], review["located"]) == (2_920, True)


def test_picks_that_a_new_review_was_not_given_are_missed_aloud(reviewed):
    review = planreview.review(*reviewed, picks=["disturbed=at_30_30"])
    assert any("picks for impervious_proposed and placement" in note["text"] for note in review["notes"])


def test_a_saved_review_never_names_a_program_to_run(reviewed, tmp_path):
    from planreview.core.jobs.saved_review import saved_office
    from planreview.core.store.folder import load_review

    (tmp_path / "office.toml").write_text("dwg2dxf = 'tools/dwg2dxf'")
    plan, folder = reviewed
    planreview.review(plan, folder, picks=["disturbed=at_30_30"], office=tmp_path / "office.toml")
    review = load_review(folder)
    assert "dwg2dxf" not in review.settings.office
    review.settings.office["dwg2dxf"] = "anything"
    assert saved_office(folder, review).dwg2dxf is None
