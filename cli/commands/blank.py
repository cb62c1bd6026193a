"""`planreview blank`: a submission to fill in."""

import argparse
from pathlib import Path

from . import Commands


def add_to(commands: Commands) -> None:
    parser = commands.add_parser("blank", help="write a blank submission to fill in")
    parser.add_argument("folder", type=Path, metavar="DIR", help="where to put it")
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> None:
    from ...core.intake.documents.blank_submission import write_blank_submission

    folder = write_blank_submission(arguments.folder)
    print(f"Wrote plan.gpkg and application.toml in {folder}. Check them with `planreview inspect`.")
