"""`planreview cases`: list the register's cases and what is due."""

import argparse
import json
from datetime import date
from pathlib import Path

from ..options import date_argument
from ..terminal import printable, terminal_progress
from . import Commands


def add_to(commands: Commands) -> None:
    about = "List the cases in the office's register by stage, with what is due in each."
    parser = commands.add_parser("cases", help="list the office's cases and what is due", description=about)
    parser.add_argument("words", nargs="*", metavar="WORD", help="only cases that have all of these")
    parser.add_argument("--office", type=Path, required=True, metavar="FILE", help="names the register")
    parser.add_argument(
        "--today", type=date_argument, default=date.today(), metavar="DATE", help="count from it"
    )
    parser.add_argument("--json", action="store_true", help="print JSON")
    parser.add_argument(
        "--out", type=Path, action="append", default=[], metavar="FILE", help="also save a .csv or an .ics"
    )
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> None:
    from ...core.cases.register import list_cases, require_register
    from ...core.office.settings import load_office
    from ...core.outputs.case_list import case_json, case_lines, export_cases

    register, words = require_register(load_office(arguments.office).register), " ".join(arguments.words)
    with terminal_progress() as progress:
        cases = [case for case in list_cases(register, arguments.today, progress) if case.matches(words)]
    for path in arguments.out:
        export_cases(path, cases, arguments.today)
    if arguments.json:
        print(json.dumps([case_json(case) for case in cases]))
    else:
        if_empty = "No case has those words." if words else f"There is no review in {register} yet."
        print(printable("\n".join(case_lines(cases, arguments.today)) or if_empty))
