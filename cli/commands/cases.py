"""Commands that list the register's cases, and record their steps."""

import argparse
import json
from collections.abc import Callable
from dataclasses import replace
from datetime import date
from functools import partial
from typing import Any

from ...core.base.errors import InputError
from ...core.base.parsing import parse_date
from ...core.model.events import Event, parse_dollars, parse_moment, parse_observation, parse_time
from ...core.model.steps import ENTERED_STEPS, FIELDS, FieldKind, FieldSpec, Step, option_for
from ..options import (
    OFFICE,
    REPEATED,
    REVIEW,
    argument,
    command,
    date_argument,
    flag,
    one_of,
    parse_value,
    path_argument,
    read_office,
)
from ..terminal import print_lines, warn, with_progress

_PARSERS: dict[FieldKind, Callable[[str], object]] = {
    FieldKind.DATE: parse_date,
    FieldKind.TIME: parse_time,
    FieldKind.DOLLARS: parse_dollars,
    FieldKind.ORDER: parse_moment,
    FieldKind.OBSERVATIONS: parse_observation,
}


@command(
    "list the office's cases and what is due",
    "List the cases in the office's register by stage, with what is due in each, or add up the "
    "work of a period.",
    argument("words", "WORD", "only cases that have all of these", nargs="*"),
    path_argument("--office", "FILE", "names the register", required=True),
    date_argument("--today", "DATE", "count from it"),
    argument("--period", help="add up the work of last-month, 2026, 2026-04, or 2026-04-01..2026-06-30"),
    flag("--json", "print JSON"),
    path_argument("--out", "FILE", "also save a .csv, .html or .ics", **REPEATED),
)
def cases_command(args: argparse.Namespace) -> None:
    from ...core.cases.register import list_cases, require_register
    from ...core.outputs.case_list import CaseList, case_lines, export_cases, list_json, work_lines
    from ...core.outputs.work_summary import read_period

    today = args.today or date.today()
    office, period = read_office(args), read_period(args.period, today) if args.period else None
    register = require_register(office.register)
    cases = with_progress(list_cases, register, today, office.day_count)
    listing = CaseList(cases, today, " ".join(args.words), period)
    for path in args.out:
        export_cases(path, listing)
    if args.json:
        print(json.dumps(list_json(listing)))
    else:
        if_empty = "No case has those words." if args.words else f"There is no review in {register} yet."
        print_lines(
            "\n".join(work_lines(listing) if period else case_lines(listing.cases, today)) or if_empty
        )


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
    parse = int if field.kind is FieldKind.DAYS else partial(parse_value, _PARSERS.get(field.kind, str))
    option: dict[str, Any] = {"type": parse, "metavar": field.kind.name, "help": words}
    if field.choices:
        option = {"type": type(field.choices[0]), "choices": list(map(str, field.choices))}
    if field.kind in (FieldKind.LINES, FieldKind.CHOICES, FieldKind.OBSERVATIONS):
        metavar = None if field.choices else "TEXT"
        option |= {"action": "append", "help": f"{words}; repeat", "metavar": metavar}
    return option


@command(
    "record a permit's issue, an inspection, an appeal or another step",
    "Record a step in a case's life. With no KIND, show its events and what is due.",
    REVIEW,
    argument("step", "KIND", nargs="?", choices=list(map(str, ENTERED_STEPS))),
    date_argument("--date", help="when it happened"),
    argument("--name", help="who records it", default=""),
    argument("--reason", help="its notes, grounds or reason", default=""),
    flag("--despite-open-items", "go ahead anyway, with a reason"),
    *(argument(f"--{field.option}", dest=key, **_option(field)) for key, field in FIELDS.items()),
    path_argument("--attach", "FILE", "a photo; repeat", **REPEATED),
    one_of(
        argument("--withdraw", "ENTRY", "take back the event of that name, with a reason"),
        path_argument("--join", "OTHER_DIR", "make one case of this and another review's"),
        flag("--keep-apart", "say that the cases with its number are other cases"),
        flag("--part", "make this round a case of its own"),
    ),
    OFFICE,
    epilog="KIND is one of:\n" + "\n".join(map(_describe_step, ENTERED_STEPS)),
    formatter_class=argparse.RawDescriptionHelpFormatter,
)
def event_command(args: argparse.Namespace) -> None:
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
        with_progress(record_event, folder, event, args.attach, despite_open_items=despite, register=register)
        if event.when > today:
            warn("that date has not come yet. If it is a slip, withdraw the entry.")
    case = load_case_file(folder, register, rescan=not args.step)
    case = replace(case, days=office.day_count if args.office else None)
    print_lines(
        *event_lines(case.events), *summary_lines(case), *case_lines([case.listing.as_of(today)], today)
    )
