"""`planreview earthwork`: cut and fill between two LandXML surfaces."""

import argparse
import json
import sys
from dataclasses import asdict
from pathlib import Path

from ..terminal import print_lines, printable, terminal_progress

HELP = "measure cut and fill between two LandXML surfaces"
DESCRIPTION = (
    "Cut and fill wherever two LandXML surfaces overlap, for a site anywhere. A surface need "
    "not be named if its own name, such as EG or FG, says what it is."
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", type=Path, metavar="LANDXML", help="the file or files")
    parser.add_argument("--existing", metavar="NAME", help="the surface that is the ground today")
    parser.add_argument("--proposed", metavar="NAME", help="the surface that is the finished grade")
    parser.add_argument("--json", action="store_true", help="print the figures as JSON")


def run(args: argparse.Namespace) -> None:
    from ...core.jobs.earthwork import measure_earthwork

    with terminal_progress() as progress:
        result = measure_earthwork(args.files, args.existing, args.proposed, progress)
    if args.json:
        notes = [{"text": note.text, "prominent": note.prominent} for note in result.notes]
        print(json.dumps(asdict(result) | {"notes": notes}, indent=2))
    else:
        print_lines(*result.format_lines())
    for note in result.notes:
        words = printable(f"{'Warning' if note.prominent else 'Note'}: {note.text}")
        print(words, file=sys.stderr if args.json else sys.stdout)
