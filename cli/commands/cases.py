"""`planreview cases`: list the register's cases and what is due."""

import argparse
import json
from datetime import date
from pathlib import Path

from ..options import date_argument, read_office
from ..terminal import print_lines, terminal_progress

HELP = "list the office's cases and what is due"
DESCRIPTION = "List the cases in the office's register by stage, with what is due in each."


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("words", nargs="*", metavar="WORD", help="only cases that have all of these")
    parser.add_argument("--office", type=Path, required=True, metavar="FILE", help="names the register")
    parser.add_argument(
        "--today", type=date_argument, default=date.today(), metavar="DATE", help="count from it"
    )
    parser.add_argument("--json", action="store_true", help="print JSON")
    parser.add_argument(
        "--out", type=Path, action="append", default=[], metavar="FILE", help="also save a .csv or an .ics"
    )


def run(args: argparse.Namespace) -> None:
    from ...core.cases.register import list_cases, require_register
    from ...core.outputs.case_list import case_json, case_lines, export_cases

    register, words = require_register(read_office(args).register), " ".join(args.words)
    with terminal_progress() as progress:
        cases = [case for case in list_cases(register, args.today, progress) if case.matches(words)]
    for path in args.out:
        export_cases(path, cases, args.today)
    if args.json:
        print(json.dumps([case_json(case) for case in cases]))
    else:
        if_empty = "No case has those words." if words else f"There is no review in {register} yet."
        print_lines("\n".join(case_lines(cases, args.today)) or if_empty)
