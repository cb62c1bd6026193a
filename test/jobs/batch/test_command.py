"""The command line and its worker processes."""

import multiprocessing
import os
import signal
import subprocess
import sys
import time
from dataclasses import replace

import pytest
from batch_inboxes import Fatal, box, column, run, summary, write_layer, write_plan

from planreview.cli.main import main
from planreview.cli.pool import WorkerPool
from planreview.core.jobs.batch.run import BatchRequest, run_batch
from planreview.core.office.settings import Office

pytestmark = pytest.mark.windows

posix_only = pytest.mark.skipif(os.name != "posix", reason="sends a signal to a group of processes")
KILLED = -signal.SIGKILL if os.name == "posix" else 1


@pytest.fixture
def inbox(tmp_path):
    for name, wide_ft in (("ash", 50), ("elm", 40), ("oak", 30)):
        write_plan(tmp_path / "inbox" / f"{name}.gpkg", wide_ft)
    return tmp_path / "inbox"


def test_exit_codes_and_messages(inbox, tmp_path, capsys):
    words = ["batch", str(inbox), "--out", str(tmp_path / "out")]
    assert main(words) == 0
    said = capsys.readouterr()
    assert "3 reviewed, 0 refused." in said.out and "%" in said.err
    (inbox / "bad.zip").write_bytes(b"PK")
    assert main(words) == 1
    assert "bad was refused: bad.zip is incomplete" in capsys.readouterr().err
    with pytest.raises(SystemExit, match="2"):
        main([*words, "--jobs", "0"])


def test_spawned_workers_give_the_same_summary(inbox, tmp_path):
    office = Office(reference=tmp_path / "county.gpkg")
    write_layer(office.reference, "closed_watersheds", box(0, 0, 40, 150))
    run_batch(BatchRequest(inbox, tmp_path / "spawned", office=office), runner=WorkerPool(2, "spawn"))
    run(inbox, tmp_path / "here", office=office)
    spawned, here = (
        [row | {"reviewed_at": ""} for row in summary(tmp_path / name).values()]
        for name in ("spawned", "here")
    )
    assert spawned == here and spawned[0]["disturbed_in_closed_watershed_sqft"] == "2000"


@pytest.mark.parametrize("size", [1, 2])
def test_a_dead_worker_costs_only_its_own_submission(inbox, tmp_path, size):
    def runner(shared, jobs, progress):
        return WorkerPool(size)(shared, [replace(jobs[0], row=Fatal()), *jobs[1:]], progress)

    run_batch(BatchRequest(inbox, tmp_path / "out"), runner=runner)
    assert column(tmp_path / "out", "status") == {"ash": "refused", "elm": "reviewed", "oak": "reviewed"}
    assert "stopped" in summary(tmp_path / "out")["ash"]["problem"]
    assert multiprocessing.active_children() == []


@pytest.mark.parametrize("corners", [4, 40_000], ids=["small reference", "more than a pipe holds"])
def test_a_worker_that_dies_as_it_starts_does_not_hang_the_batch(inbox, tmp_path, monkeypatch, corners):
    office = Office(reference=tmp_path / "county.gpkg")
    write_layer(office.reference, "wetlands", box(0, 0, 100, 100).segmentize(400 / corners))
    (tmp_path / "planreview.py").write_text("import os; os._exit(3)")
    monkeypatch.syspath_prepend(tmp_path)
    run_batch(BatchRequest(inbox, tmp_path / "out", office=office), runner=WorkerPool(2, "spawn"))
    problems = column(tmp_path / "out", "problem")
    assert len(problems) == 3 and all("exit code 3" in problem for problem in problems.values())


@pytest.mark.parametrize("how", [pytest.param("Ctrl-C", marks=posix_only), "killed"])
def test_an_interrupted_command_leaves_no_worker_and_is_taken_up_again(inbox, tmp_path, importable, how):
    for number in range(12):
        (inbox / f"yew-{number}.gpkg").write_bytes((inbox / "oak.gpkg").read_bytes())
    out = tmp_path / "out"
    start = "import signal, sys; from planreview.cli.main import main\n"
    start += "signal.signal(signal.SIGINT, signal.default_int_handler); sys.exit(main())"
    with subprocess.Popen(
        [sys.executable, "-c", start, "batch", inbox, "--out", out, "--jobs", "2"],
        cwd=tmp_path,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    ) as command:
        while command.poll() is None and not (out / "ash" / ".batch-stamp.json").exists():
            time.sleep(0.01)
        os.killpg(command.pid, signal.SIGINT) if how == "Ctrl-C" else command.kill()
        said = command.communicate(timeout=60)[1]  # which returns only when every worker has gone
    assert command.returncode == (130 if how == "Ctrl-C" else KILLED)
    assert "Traceback" not in said and not list(out.rglob(".writing-*"))
    batch, redone = run(inbox, out)
    assert "ash" not in redone and "yew-11" in redone and not batch.refused
