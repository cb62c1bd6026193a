"""`planreview review`: review one submission."""

import argparse
from pathlib import Path

from ..options import (
    add_office_data_options,
    add_picking_options,
    add_reading_options,
    add_same_project_option,
    load_office_with_data,
    request_from_arguments,
)
from ..terminal import printable, terminal_progress
from . import Commands


def add_to(commands: Commands) -> None:
    parser = commands.add_parser("review", help="review one submission", description="Review one submission.")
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
    add_office_data_options(parser)
    add_same_project_option(parser)
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> None:
    from ...core.jobs.carry_takeoff import with_picks_from
    from ...core.jobs.review import review_into
    from ...core.model.review import REPORT_HTML
    from ...core.outputs.report.summary import replacement_lines, summary_lines

    request = request_from_arguments(
        arguments, load_office_with_data(arguments), arguments.ponds, arguments.same_project
    )
    with terminal_progress() as progress:
        request, notes = (
            with_picks_from(arguments.picks_from, request, progress.part(0, 0))
            if arguments.picks_from
            else (request, ())
        )
        review = review_into(arguments.out, request, progress=progress)
    lines = [
        *summary_lines(review),
        *(note.text for note in notes),
        *replacement_lines(review),
        f"Report: {arguments.out / REPORT_HTML}",
    ]
    print(printable("\n".join(lines)))
