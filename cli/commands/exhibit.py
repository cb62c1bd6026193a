"""`planreview exhibit`: have QGIS draw a hearing exhibit or a packet."""

import argparse
from pathlib import Path

from ...core.base.errors import InputError
from ...core.outputs.exhibit.paper import PaperSize
from ..options import add_office_option, date_argument
from ..terminal import print_lines, terminal_progress, warn, warn_of_drift

HELP = "make a hearing exhibit or a packet"
DESCRIPTION = "Draw a review as a hearing exhibit, with QGIS. Several reviews, or a batch, make a packet."


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "reviews", nargs="*", type=Path, metavar="REVIEW", help="a review's or a batch's folder"
    )
    output = parser.add_mutually_exclusive_group(required=True)
    output.add_argument("--out", type=Path, metavar="FILE", help="a .pdf, or a .png for each sheet")
    output.add_argument("--save-template", type=Path, metavar="FILE", help="write the standard .qpt, to edit")
    papers = [paper.value for paper in PaperSize]
    parser.add_argument("--paper", choices=papers, default=papers[0], help="letter unless given")
    parser.add_argument("--hearing-date", type=date_argument, metavar="YYYY-MM-DD")
    parser.add_argument("--preparer", default="", metavar="NAME", help="the office's name unless given")
    parser.add_argument("--number", default="1", help="the exhibit's number, or a packet's first")
    parser.add_argument(
        "--imagery", type=Path, metavar="FILE", help="a georeferenced image to draw underneath"
    )
    parser.add_argument("--template", type=Path, metavar="FILE", help="a .qpt in place of the office's")
    add_office_option(parser)


def run(args: argparse.Namespace) -> None:
    from ..qgis_process import find_qgis, run_exhibit_job

    if bool(args.reviews) != bool(args.out):
        args.usage_error("name a review with --out, or none with --save-template")
    if args.imagery and not args.imagery.is_file():
        raise InputError(f"There is no imagery file {args.imagery}. Check the path.")
    paths = {key: getattr(args, key) for key in ("imagery", "template", "office")}
    job = {
        **{key: str(path.absolute()) if path else None for key, path in paths.items()},
        **{key: getattr(args, key) for key in ("paper", "preparer", "number")},
        "hearing_date": args.hearing_date and args.hearing_date.isoformat(),
        "reviews": [str(folder.absolute()) for folder in args.reviews],
        "output": str((args.out or args.save_template).absolute()),
    }
    with terminal_progress() as progress:
        result = run_exhibit_job(find_qgis(), job, progress)
    warn_of_drift(*args.reviews)
    for warning in result["warnings"]:
        warn(warning)
    for path in result["written"]:
        print_lines(f"Wrote {path}")
