"""`planreview cases`: list the register's cases and what is due."""

import argparse
import json
from datetime import date
from pathlib import Path

from ..options import date_argument, read_office
from ..terminal import print_lines, terminal_progress

HELP = "list the office's cases and what is due"
DESCRIPTION = (
    "List the cases in the office's register by stage, with what is due in each, or add up the "
    "work of a period."
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("words", nargs="*", metavar="WORD", help="only cases that have all of these")
    parser.add_argument("--office", type=Path, required=True, metavar="FILE", help="names the register")
    parser.add_argument(
        "--today", type=date_argument, default=date.today(), metavar="DATE", help="count from it"
    )
    parser.add_argument(
        "--period", help="add up the work of last-month, 2026, 2026-04, or 2026-04-01..2026-06-30"
    )
    parser.add_argument("--json", action="store_true", help="print JSON")
    parser.add_argument(
        "--out",
        type=Path,
        action="append",
        default=[],
        metavar="FILE",
        help="also save a .csv, .html or .ics",
    )


def run(args: argparse.Namespace) -> None:
    from ...core.cases.register import list_cases, require_register
    from ...core.outputs.case_list import CaseList, case_lines, export_cases, list_json, work_lines
    from ...core.outputs.work_summary import read_period

    office, period = read_office(args), read_period(args.period, args.today) if args.period else None
    register = require_register(office.register)
    with terminal_progress() as progress:
        cases = list_cases(register, args.today, office.day_count, progress)
    listing = CaseList(cases, args.today, " ".join(args.words), period)
    for path in args.out:
        export_cases(path, listing)
    if args.json:
        print(json.dumps(list_json(listing)))
    else:
        if_empty = "No case has those words." if args.words else f"There is no review in {register} yet."
        print_lines(
            "\n".join(work_lines(listing) if period else case_lines(listing.cases, args.today)) or if_empty
        )
