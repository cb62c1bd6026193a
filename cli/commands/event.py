"""`planreview event`: record or withdraw a step in a case."""

import argparse
from datetime import date
from decimal import Decimal
from pathlib import Path

from ...core.base.parsing import parse_number
from ...core.model.events import Event, parse_time
from ...core.model.steps import ENTERED_STEPS, NoticeMethod, Step
from ..options import add_office_option, date_argument, read_office
from ..terminal import print_lines, terminal_progress, warn

HELP = "record a permit's issue, an inspection, an appeal or another step"
DESCRIPTION = "Record a step in a case's life. With no KIND, show its events and what is due."


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "KIND is one of:\n" + "\n".join(f"  {step:21}{step.spec.label}" for step in ENTERED_STEPS)
    parser.formatter_class = argparse.RawDescriptionHelpFormatter
    parser.add_argument("review", type=Path, metavar="REVIEW_DIR")
    parser.add_argument("step", nargs="?", choices=list(map(str, ENTERED_STEPS)), metavar="KIND")
    parser.add_argument("--date", type=date_argument, help="when it happened")
    parser.add_argument("--name", default="", help="who records it")
    parser.add_argument("--reason", default="", help="its notes, grounds or reason")
    parser.add_argument(
        "--despite-open-items", action="store_true", help="issue or amend anyway, with a reason"
    )
    parser.add_argument(
        "--condition", action="append", default=[], metavar="TEXT", help="of the permit; repeat"
    )
    parser.add_argument("--inspect-every", type=int, metavar="DAYS", help="how often staff inspect")
    parser.add_argument("--amount", type=_parse_dollars, metavar="DOLLARS", help="of a fee, security or cost")
    parser.add_argument("--party", default="", metavar="NAME", help="the new permittee, or the appellant")
    parser.add_argument(
        "--means",
        action="append",
        default=[],
        choices=list(map(str, NoticeMethod)),
        help="how notice to stop work was given; repeat (default: posted)",
    )
    parser.add_argument(
        "--time", type=_parse_time, default="", help="of that notice or an appeal, as 14:30 or 2:30pm"
    )
    parser.add_argument("--problems", action="store_true", help="the inspection found some")
    parser.add_argument(
        "--attach", type=Path, action="append", default=[], metavar="FILE", help="a photo; repeat"
    )
    parser.add_argument("--withdraw", metavar="ENTRY", help="take back the event of that name, with a reason")
    add_office_option(parser)


def _parse_dollars(word: str) -> Decimal:
    try:
        return round(Decimal(str(parse_number(word))), 2)
    except (ValueError, ArithmeticError):
        raise argparse.ArgumentTypeError("write it as 1250.00") from None


def _parse_time(word: str) -> str:
    try:
        return parse_time(word)
    except ValueError as error:
        raise argparse.ArgumentTypeError(f"'{word}' is {error}") from None


def run(args: argparse.Namespace) -> None:
    from ...core.base.errors import InputError
    from ...core.cases.case_file import load_case_file
    from ...core.jobs.events import find_register, record_event, withdraw_event
    from ...core.outputs.case_list import case_lines, event_lines

    folder, today = args.review, date.today()
    register = find_register(folder, read_office(args).register)
    if args.withdraw:
        if args.step:
            raise InputError(
                "Give either a KIND or --withdraw. Withdraw the event, then record the right one."
            )
        withdraw_event(folder, args.withdraw, name=args.name, reason=args.reason, register=register)
    if args.step:
        if args.date is None:
            raise InputError("An event must say when it happened. Give --date.")
        event = Event(
            Step(args.step),
            args.date,
            args.name,
            reason=args.reason,
            amount=args.amount,
            party=args.party,
            means=tuple(map(NoticeMethod, args.means)),
            at=args.time,
            found_problems=args.problems,
            conditions=tuple(args.condition),
            inspect_every_days=args.inspect_every,
        )
        despite = args.despite_open_items
        with terminal_progress() as progress:
            record_event(
                folder, event, args.attach, despite_open_items=despite, register=register, progress=progress
            )
        if event.when > today:
            warn("that date has not come yet. If it is a slip, withdraw the entry.")
    case = load_case_file(folder, register, rescan=not args.step)
    print_lines(*event_lines(case.events), *case_lines([case.listing.as_of(today)], today))
