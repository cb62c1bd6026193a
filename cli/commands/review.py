"""`planreview review`: review one submission."""

import argparse
from pathlib import Path

from ..options import (
    add_office_data_options,
    add_picking_options,
    add_reading_options,
    add_same_project_option,
    read_office,
    request_from_arguments,
)
from ..terminal import print_lines, terminal_progress

HELP = "review one submission"
DESCRIPTION = "Review one submission."


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("submission", type=Path, metavar="SUBMISSION", help="a folder, a zip or one file")
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="the folder for the review")
    add_reading_options(parser)
    add_picking_options(parser)
    parser.add_argument(
        "--picks-from",
        type=Path,
        metavar="DIR",
        help="a review whose picks and placement are to be used again",
    )
    parser.add_argument(
        "--ponds", type=Path, metavar="MODEL.toml", help="a pond model that wins over the applicant's"
    )
    help_text = "accept the applicant's declared areas, and measure nothing"
    parser.add_argument("--as-declared", action="store_true", help=help_text)
    add_office_data_options(parser)
    add_same_project_option(parser)


def run(args: argparse.Namespace) -> None:
    from ...core.jobs.review import review_into
    from ...core.model.review import REPORT_HTML
    from ...core.outputs.report.summary import replacement_lines, summary_lines

    office = read_office(args).with_data(args.reference, args.dem)
    request = request_from_arguments(args, office, args.ponds, args.same_project)
    carry_notes: list[str] = []
    with terminal_progress() as progress:
        if args.picks_from:
            from ...core.jobs.carry_takeoff import with_picks_from

            request, notes = with_picks_from(args.picks_from, request, progress.part(0, 0))
            carry_notes = [note.text for note in notes]
        review = review_into(args.out, request, progress=progress)
    print_lines(*summary_lines(review), *carry_notes, *replacement_lines(review))
    print_lines(f"Report: {args.out / REPORT_HTML}")
