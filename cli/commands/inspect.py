"""`planreview inspect`: what a submission holds and how it would be read."""

import argparse
import json
import sys
from pathlib import Path

from ..options import (
    add_office_option,
    add_picking_options,
    add_reading_options,
    read_office,
    request_from_arguments,
)
from ..terminal import printable, terminal_progress, warn

HELP = "show what a submission holds and how it would be read"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("submission", type=Path, metavar="SUBMISSION", help="a folder, a zip or one file")
    add_reading_options(parser)
    add_picking_options(parser)
    add_office_option(parser)
    parser.add_argument("--json", action="store_true", help="print JSON, with every candidate of a drawing")


def run(args: argparse.Namespace) -> int:
    from ...core.jobs.review import inspect_request

    request = request_from_arguments(args, read_office(args))
    with terminal_progress() as progress:
        inspection = inspect_request(request, progress=progress).with_facts(request.facts)
    print(json.dumps(inspection.as_json(), indent=1) if args.json else printable(inspection.as_text()))
    # Listing a drawing's candidates is the whole job, and not a refusal.
    if not inspection.problem or (args.json and any(inspection.candidates.values())):
        return 0
    if args.json or not sys.stdout.isatty():
        warn(inspection.problem)
    return 1
