"""`planreview ... | head` ends quietly, with its work done and its own exit code."""

import os
import subprocess
import sys

import pytest
from sites import write_submission

from planreview.cli.main import main

pytestmark = [pytest.mark.windows, pytest.mark.usefixtures("importable")]

COMMAND = [sys.executable, "-c", "import sys; from planreview.cli.main import main; sys.exit(main())"]


@pytest.fixture
def closed_pipe():
    """The end to write to, of a pipe whose reader has gone."""
    reader, writer = os.pipe()
    os.close(reader)
    yield writer
    os.close(writer)


@pytest.mark.parametrize("options", [[], ["-u"]], ids=["buffered", "unbuffered"])
@pytest.mark.parametrize("words", [["--help"], ["clause", "14.12"]], ids=["help", "command"])
def test_nothing_is_said_of_it(words, options, closed_pipe, tmp_path):
    command = [COMMAND[0], *options, *COMMAND[1:], *words]
    done = subprocess.run(command, stdout=closed_pipe, stderr=subprocess.PIPE, cwd=tmp_path)
    assert (done.returncode, done.stderr) == (0, b"")


def test_a_batch_that_logs_into_it_is_finished_and_still_reports_a_refusal(closed_pipe, tmp_path):
    for name in ("ash", "elm"):
        write_submission(tmp_path / "inbox" / name)
    (tmp_path / "inbox/bad.zip").write_bytes(b"PK")
    command = [*COMMAND, "batch", "inbox", "--out", "out", "--jobs", "1"]
    assert subprocess.run(command, stdout=closed_pipe, stderr=closed_pipe, cwd=tmp_path).returncode == 1
    assert sorted(path.parent.name for path in tmp_path.glob("out/*/review.json")) == ["ash", "elm"]
    assert (tmp_path / "out/index.html").is_file()


def test_a_reader_that_stays_gets_every_line(tmp_path, capsys):
    main(["clause", "14.12"])
    done = subprocess.run([*COMMAND, "clause", "14.12"], capture_output=True, text=True, cwd=tmp_path)
    assert done.stdout.split() == capsys.readouterr().out.split() != []
