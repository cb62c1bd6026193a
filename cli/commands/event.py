"""`planreview event`: record or withdraw a step in a case."""

import argparse
from collections.abc import Callable
from dataclasses import replace
from datetime import date
from functools import partial
from pathlib import Path
from typing import Any

from ...core.base.parsing import parse_date
from ...core.model.events import Event, parse_dollars, parse_moment, parse_observation, parse_time
from ...core.model.steps import ENTERED_STEPS, FIELDS, FieldKind, FieldSpec, Step, option_for
from ..options import add_office_option, date_argument, read_office
from ..terminal import print_lines, terminal_progress, warn

HELP = "record a permit's issue, an inspection, an appeal or another step"
DESCRIPTION = "Record a step in a case's life. With no KIND, show its events and what is due."
_PARSERS: dict[FieldKind, Callable[[str], object]] = {
    FieldKind.DATE: parse_date,
    FieldKind.TIME: parse_time,
    FieldKind.DOLLARS: parse_dollars,
    FieldKind.ORDER: parse_moment,
    FieldKind.OBSERVATIONS: parse_observation,
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "KIND is one of:\n" + "\n".join(map(_describe_step, ENTERED_STEPS))
    parser.formatter_class = argparse.RawDescriptionHelpFormatter
    parser.add_argument("review", type=Path, metavar="REVIEW_DIR")
    action = parser.add_mutually_exclusive_group().add_argument
    parser.add_argument("step", nargs="?", choices=list(map(str, ENTERED_STEPS)), metavar="KIND")
    parser.add_argument("--date", type=date_argument, help="when it happened")
    parser.add_argument("--name", default="", help="who records it")
    parser.add_argument("--reason", default="", help="its notes, grounds or reason")
    parser.add_argument("--despite-open-items", action="store_true", help="go ahead anyway, with a reason")
    for key, field in FIELDS.items():
        parser.add_argument(f"--{field.option}", dest=key, **_option(field))
    parser.add_argument(
        "--attach", type=Path, action="append", default=[], metavar="FILE", help="a photo; repeat"
    )
    action("--withdraw", metavar="ENTRY", help="take back the event of that name, with a reason")
    action("--join", type=Path, metavar="OTHER_DIR", help="make one case of this and another review's")
    action("--keep-apart", action="store_true", help="say that the cases with its number are other cases")
    action("--part", action="store_true", help="make this round a case of its own")
    add_office_option(parser)


def _describe_step(step: Step) -> str:
    spec = step.spec
    options = {key: option_for(key) for key in (*spec.takes, *spec.needs)}
    usage = " ".join(f"--{word}" if key in spec.needs else f"[--{word}]" for key, word in options.items())
    return f"  {step:23}{spec.label}" + (f"\n{'':27}{usage}" if usage else "")


def _option(field: FieldSpec) -> dict[str, Any]:
    """The keywords that add a field's option."""
    words = ". ".join(filter(None, (field.label, field.hint)))
    if field.kind is FieldKind.FLAG:
        return {"action": "store_true", "help": words}
    parse = int if field.kind is FieldKind.DAYS else partial(_parse, _PARSERS.get(field.kind, str))
    option: dict[str, Any] = {"type": parse, "metavar": field.kind.name, "help": words}
    if field.choices:
        option = {"type": type(field.choices[0]), "choices": list(map(str, field.choices))}
    if field.kind in (FieldKind.LINES, FieldKind.CHOICES, FieldKind.OBSERVATIONS):
        metavar = None if field.choices else "TEXT"
        option |= {"action": "append", "help": f"{words}; repeat", "metavar": metavar}
    return option


def _parse(parse: Callable[[str], object], word: str) -> object:
    try:
        return parse(word)
    except ValueError as error:
        raise argparse.ArgumentTypeError(f"'{word}' is {error}") from None


def run(args: argparse.Namespace) -> None:
    from ...core.base.errors import InputError
    from ...core.cases.case_file import load_case_file
    from ...core.jobs.events import find_register, record_event, withdraw_event
    from ...core.jobs.join import join_cases, keep_apart, part_round
    from ...core.outputs.case_list import case_lines, event_lines
    from ...core.outputs.case_summary import summary_lines

    folder, today, office = args.review, date.today(), read_office(args)
    register = find_register(folder, office.register)
    signed = {"name": args.name, "reason": args.reason, "register": register}
    if args.step and (args.withdraw or args.join or args.keep_apart or args.part):
        raise InputError(
            "Give either a KIND or --withdraw, --join, --keep-apart or --part. Do one at a time."
        )
    if args.withdraw:
        withdraw_event(folder, args.withdraw, **signed)
    elif args.join:
        join_cases(folder, args.join, **signed)
    elif args.keep_apart or args.part:
        (part_round if args.part else keep_apart)(folder, **signed)
    elif args.step:
        if args.date is None:
            raise InputError("An event must say when it happened. Give --date.")
        given = {key: value for key in FIELDS if (value := getattr(args, key)) is not None}
        details: dict[str, Any] = {
            key: tuple(value) if isinstance(value, list) else value for key, value in given.items()
        }
        event = Event(Step(args.step), args.date, args.name, reason=args.reason, **details)
        despite = args.despite_open_items
        with terminal_progress() as progress:
            record_event(
                folder, event, args.attach, despite_open_items=despite, register=register, progress=progress
            )
        if event.when > today:
            warn("that date has not come yet. If it is a slip, withdraw the entry.")
    case = load_case_file(folder, register, rescan=not args.step)
    case = replace(case, days=office.day_count if args.office else None)
    print_lines(
        *event_lines(case.events), *summary_lines(case), *case_lines([case.listing.as_of(today)], today)
    )
