"""`planreview verify`: check a record's hashes, and review again from it."""

import argparse
from pathlib import Path

from ..options import add_converter_option, dwg_converter_path
from ..terminal import printable, terminal_progress, warn
from . import Commands


def add_to(commands: Commands) -> None:
    about = "Check a record's hashes, review again from the record alone, and report any figure that differs."
    parser = commands.add_parser("verify", help="check a record", description=about)
    parser.add_argument("record", type=Path, metavar="RECORD")
    add_converter_option(parser)
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> int:
    from ...core.jobs.record import verify_record
    from ...core.model.files import hash_file

    with terminal_progress() as progress:
        result = verify_record(arguments.record, dwg2dxf=dwg_converter_path(arguments), progress=progress)
    lines = [
        f"{result.title}, recorded with planreview {result.made_with}",
        f"SHA-256 of the record: {hash_file('', arguments.record).sha256}",
        "Files: these were altered."
        if result.damaged
        else f"Files: all {result.file_count} match their hashes.",
        *(f"  - {fault}" for fault in result.damaged),
    ]
    if not result.differences:
        lines.append(f"Figures: reviewing again gives the same {result.value_count:,}.")
    elif result.passed:
        lines.append(
            "Figures: the record is as it was made, but this version reads the plan or the law differently."
        )
        if result.changes:
            lines += [*(f"  - {change.text}" for change in result.changes), "In full:"]
    else:
        lines.append("Figures: reviewing again does not give these.")
    lines += [f"  - {fault}" for fault in result.differences]
    print(printable("\n".join(lines)))
    if not result.passed:
        warn("the record does not verify. Ask the office that made it to explain.")
    return int(not result.passed)
