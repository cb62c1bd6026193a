"""`planreview markup`: write the applicant's sheets with our comments on them."""

import argparse
from pathlib import Path

from ..options import add_office_option, read_office
from ..terminal import print_lines, terminal_progress, warn_of_drift

HELP = "mark up the applicant's sheets"
DESCRIPTION = (
    "Copy the applicant's sheets, with the numbered comments and measured shapes as PDF annotations."
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("review", type=Path, metavar="REVIEW_DIR")
    parser.add_argument("--out", type=Path, metavar="FILE.pdf", help="write a copy here too")
    parser.add_argument(
        "--signer", default="", metavar="NAME", help="the author, in place of the letterhead's"
    )
    add_office_option(parser)


def run(args: argparse.Namespace) -> None:
    from ...core.jobs.letter import write_markup

    office = read_office(args) if args.office else None
    with terminal_progress() as progress:
        path = write_markup(args.review, office=office, signer=args.signer, out=args.out, progress=progress)
    warn_of_drift(args.review)
    print_lines(f"Marked-up plan: {path}")
