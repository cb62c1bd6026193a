"""`planreview record`: gather a case into one zip, for an appeal."""

import argparse
from pathlib import Path

from ..options import add_office_option, read_office
from ..terminal import print_lines, terminal_progress, warn_of_drift

HELP = "write the record for an appeal"
DESCRIPTION = "Gather every round of a case, with its letters, decisions and events, into one indexed zip."


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("review", type=Path, metavar="REVIEW_DIR")
    parser.add_argument("--out", type=Path, required=True, metavar="FILE.zip")
    add_office_option(parser)


def run(args: argparse.Namespace) -> None:
    from ...core.jobs.record import PRIVATE_NOTES_CAUTION, write_record
    from ...core.model.files import file_sha256

    with terminal_progress() as progress:
        record = write_record(args.review, args.out, register=read_office(args).register, progress=progress)
    warn_of_drift(args.review)
    print_lines(f"Record: {record}\nSHA-256: {file_sha256(record)}\n{PRIVATE_NOTES_CAUTION}")
