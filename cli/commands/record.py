"""`planreview record`: gather a case into one zip, for an appeal."""

import argparse
from pathlib import Path

from ..options import add_office_option
from ..terminal import printable, terminal_progress, warn_of_drift
from . import Commands


def add_to(commands: Commands) -> None:
    about = "Gather every round of a case, with its letters, decisions and events, into one indexed zip."
    parser = commands.add_parser("record", help="write the record for an appeal", description=about)
    parser.add_argument("review", type=Path, metavar="REVIEW_DIR")
    parser.add_argument("--out", type=Path, required=True, metavar="FILE.zip")
    add_office_option(parser)
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> None:
    from ...core.jobs.record import write_record
    from ...core.model.files import hash_file
    from ...core.office.settings import load_office

    with terminal_progress() as progress:
        record = write_record(
            arguments.review,
            arguments.out,
            register=load_office(arguments.office).register,
            progress=progress,
        )
    warn_of_drift(arguments.review)
    print(printable(f"Record: {record}\nSHA-256: {hash_file(record.name, record).sha256}"))
