"""`planreview earthwork`: cut and fill between two LandXML surfaces."""

import argparse
import json
import sys
from dataclasses import asdict
from pathlib import Path

from ..terminal import printable, terminal_progress
from . import Commands


def add_to(commands: Commands) -> None:
    parser = commands.add_parser(
        "earthwork",
        help="measure cut and fill between two LandXML surfaces",
        description="Cut and fill wherever two LandXML surfaces overlap, for a site anywhere. A surface need "
        "not be named if its own name, such as EG or FG, says what it is.",
    )
    parser.add_argument("files", nargs="+", type=Path, metavar="LANDXML", help="the file or files")
    parser.add_argument("--existing", metavar="NAME", help="the surface that is the ground today")
    parser.add_argument("--proposed", metavar="NAME", help="the surface that is the finished grade")
    parser.add_argument("--json", action="store_true", help="print the figures as JSON")
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> None:
    from ...core.jobs.earthwork import measure_earthwork

    with terminal_progress() as progress:
        result = measure_earthwork(arguments.files, arguments.existing, arguments.proposed, progress)
    if arguments.json:
        notes = [{"text": note.text, "prominent": note.prominent} for note in result.notes]
        print(json.dumps(asdict(result) | {"notes": notes}, indent=2))
    else:
        print(printable("\n".join(result.format_lines())))
    for note in result.notes:
        words = printable(f"{'Warning' if note.prominent else 'Note'}: {note.text}")
        print(words, file=sys.stderr if arguments.json else sys.stdout)
