"""`planreview verify`: check a record's hashes, and review again from it."""

import argparse
from pathlib import Path

from ..options import add_converter_option, read_office
from ..terminal import print_lines, terminal_progress, warn

HELP = "check a record"
DESCRIPTION = (
    "Check a record's hashes, review again from the record alone, and report any figure that differs."
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("record", type=Path, metavar="RECORD")
    add_converter_option(parser)


def run(args: argparse.Namespace) -> int:
    from ...core.jobs.record import verify_record
    from ...core.model.files import file_sha256

    with terminal_progress() as progress:
        result = verify_record(args.record, dwg2dxf=read_office(args).dwg2dxf, progress=progress)
    files = "these were altered" if result.damaged else f"all {result.file_count} match their hashes"
    lines = [
        f"{result.title}, recorded with planreview {result.made_with}",
        f"SHA-256 of the record: {file_sha256(args.record)}",
        f"Files: {files}.",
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
    print_lines(*lines)
    if not result.passed:
        warn("the record does not verify. Ask the office that made it to explain.")
    return int(not result.passed)
