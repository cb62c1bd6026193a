"""Commands that make an entry in a review: a decision, a variance or a comment."""

import argparse
from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ...core.base.errors import InputError
from ...core.base.parsing import closest_match
from ..options import (
    OFFICE,
    REVIEW,
    Argument,
    argument,
    command,
    date_argument,
    flag,
    one_of,
    path_argument,
    read_office,
)
from ..terminal import print_lines, printable, warn_of_drift, with_progress

if TYPE_CHECKING:
    from ...core.model.findings import Finding
    from ...core.model.review import Review

_ACTIONS = ("confirm", "override", "answer", "annotate", "withdraw")
_QUICK_ANSWERS = ("restored", "clear", "outside", "covered", "exempt", "clean", "approve")
_QUICK_HELP = f"{', '.join(_QUICK_ANSWERS)} need no status or reason; the list shows where each can be used"
_STATUSES = ("applies", "does_not_apply", "exempt", "met", "not_met", "flag")
_STATES = {"resolve": "resolved", "withdraw": "withdrawn", "reopen": "open"}
_VERBS = ("edit", *_STATES)


def _look_up_finding(findings: Mapping[str, "Finding"], rule: str) -> "Finding":
    """The finding whose id was typed, or a refusal that names the nearest."""
    if rule not in findings:
        raise InputError(f"This review has no finding '{rule}'. Try {closest_match(rule, findings)}.")
    return findings[rule]


@command(
    "confirm, override or annotate a finding",
    "Record a decision on a finding, and redraw the review. With no finding, list them.",
    REVIEW,
    argument("rule", "FINDING", "its id, such as closed_watershed", nargs="?"),
    argument("action", help=_QUICK_HELP, nargs="?", choices=(*_ACTIONS, *_QUICK_ANSWERS)),
    argument("--status", help="what an override or an answer makes it", choices=_STATUSES),
    argument("--name", help="who decides", default=""),
    argument("--reason", help="why; to confirm needs none", default=""),
    flag("--private", "keep a note out of letters, reports and exhibits"),
    argument("--note", "N", "withdraw this note, and not the decision", type=int),
)
def decide_command(args: argparse.Namespace) -> None:
    from ...core.jobs.decide import decide, give_quick_answer, possible_actions, withdraw_entry
    from ...core.jobs.saved_review import open_review
    from ...core.model.findings import Action, Status
    from ...core.outputs.report.summary import summary_lines
    from ...core.reviewing.quick_answers import quick_answers
    from ...core.store.journal import read_journal

    review = open_review(args.review)
    findings = review.findings_by_id
    answers = {rule: {answer.key: answer for answer in quick_answers(review, rule)} for rule in findings}
    choices = {rule: ", ".join([*answers[rule], *possible_actions(findings[rule])]) for rule in findings}
    warn_of_drift(args.review)
    if args.rule is None:
        for rule, finding in findings.items():
            print(f"{rule:36}{finding.status_text:18} {choices[rule]}")
        return
    finding = _look_up_finding(findings, args.rule)
    notes = read_journal(args.review).notes_on(finding.rule)
    listing = "".join(
        f"\n  Note {number}{' (private)' if note.private else ''}. {note.text}"
        for number, note in enumerate(notes, 1)
    )
    if answer := answers[finding.rule].get(args.action):
        print_lines(*summary_lines(give_quick_answer(args.review, answer, name=args.name)))
        return
    if args.action not in tuple(Action):
        raise InputError(printable(f"Say what to do with {finding.rule}: {choices[finding.rule]}.{listing}"))
    if args.note is not None or (args.action == "withdraw" and notes and not finding.decision):
        if args.action != "withdraw" or not 1 <= (args.note or 0) <= len(notes):
            remedy = "To take a note back, give withdraw and --note with its number."
            raise InputError(printable(remedy + listing))
        withdraw_entry(args.review, notes[args.note - 1].entry, name=args.name, reason=args.reason)
        print("The note is withdrawn. The appeal record still holds it.")
        return
    review = with_progress(
        decide,
        args.review,
        finding,
        Action(args.action),
        name=args.name,
        reason=args.reason,
        status=args.status and Status(args.status),
        private=args.private,
    )
    print_lines(*summary_lines(review))
    if args.private:
        print("The note reaches no letter, report or exhibit. The appeal record still holds it.")


@command(
    "relax one standard for one project",
    "Record a variance from a standard of 14.11 or 14.12, with the three findings of 14.17(1).",
    REVIEW,
    argument("rule", "FINDING", "its id, such as stay_on"),
    argument("--hardship", "TEXT", "why the standard would be an unnecessary hardship", default=""),
    argument(
        "--unique", "TEXT", "the physical conditions, unique to the property, that cause it", default=""
    ),
    argument("--no-harm", "TEXT", "why it harms neither the public nor the chapter's purpose", default=""),
    argument("--extent", "TEXT", "the standard as it is relaxed", default=""),
    argument("--limit", "N", "the new limit, to hold every round to it"),
    flag("--settle", "put --limit, or none, in place of a doubted one"),
    date_argument("--date", help="when it was granted (default: today)"),
    argument("--name", help="who grants it, or settles its limit", default=""),
)
def variance_command(args: argparse.Namespace) -> None:
    from ...core.base.parsing import parse_limit
    from ...core.jobs.decide import grant_variance, settle_variance_limit
    from ...core.jobs.saved_review import open_review
    from ...core.model.findings import VarianceTerms

    folder, findings = args.review, open_review(args.review).findings_by_id
    warn_of_drift(folder)
    finding = _look_up_finding(findings, args.rule)
    try:
        limit = None if args.limit is None else parse_limit(args.limit)
    except ValueError as error:
        raise InputError(f"The limit '{args.limit}' is {error}. Give the number alone.") from error
    terms = VarianceTerms(args.hardship, args.unique, args.no_harm, args.extent, limit)
    if args.settle:
        review = with_progress(settle_variance_limit, folder, finding, limit, name=args.name)
    else:
        review = with_progress(grant_variance, folder, finding, terms, name=args.name, granted_on=args.date)
    varied = review.finding(args.rule)
    figure = f" The plan's figure is {varied.value_text}." if varied.value_text else ""
    print_lines(f"{varied.title}: {varied.status_text}.{figure}\n{varied.variance_reach}")


def _pin_argument(name: str, metavar: str, help: str) -> Argument:
    return argument(name, metavar, help, type=partial(_parse_pin, len(metavar.split(","))))


def _parse_pin(count: int, text: str) -> tuple[float, ...]:
    with suppress(ValueError):
        if len(numbers := tuple(map(float, text.split(",")))) == count:
            return numbers
    raise argparse.ArgumentTypeError(f"write {count} numbers with commas between, as in 772500,512400")


@command(
    "add, edit, resolve or withdraw a comment",
    "Add a comment of your own for the applicant. With no text, list the review's comments.",
    path_argument("review", "REVIEW_DIR", nargs="?"),
    argument("text", "TEXT", "what the applicant must do", nargs="?"),
    argument("--clause", "ID", "such as 14.11(1)(o)"),
    argument("--title", help="the clause's heading unless given"),
    one_of(
        _pin_argument("--at", "X,Y", "pin it, in county feet"),
        _pin_argument("--line", "X,Y,X,Y", "mark it with a line, by its ends"),
        _pin_argument("--cloud", "X,Y,X,Y", "mark it with a cloud, by its opposite corners"),
    ),
    argument(
        "--sheet",
        help="put it on a sheet, such as C-3 or plan.pdf:2, where places are in points from the top left",
    ),
    argument("--from-library", "TITLE", "start from a comment in the office's library"),
    argument("--name", help="who comments", default=""),
    argument("--reason", help="why it is resolved or withdrawn", default=""),
    one_of(
        *(argument(f"--{verb}", "N", f"{verb} your comment of that number", type=int) for verb in _VERBS),
        flag("--library", "list the library"),
        path_argument("--template", "FILE.toml", "write a file of comments, for the office to edit"),
    ),
    OFFICE,
)
def comment_command(args: argparse.Namespace) -> None:
    from ...core.jobs.comment import find_named_sheet, find_reviewer_comment, save_comment, set_comment_state
    from ...core.jobs.saved_review import open_review, saved_office
    from ...core.model.comments import CommentState, cloud_pin
    from ...core.office.comments import load_comments, write_comments_template

    folder = args.review
    if args.template:
        write_comments_template(args.template)
        print_lines(f"Wrote {args.template}. Edit it, and name it as comments in the office file.")
        return
    if not (folder or args.library):
        args.usage_error("name a review, or give --library or --template")
    review = open_review(folder) if folder else None
    office = saved_office(folder, review) if review and not args.office else read_office(args)
    if args.library or review is None:
        for stock in load_comments(office.comments).library:
            print_lines(f"{stock.title} ({stock.clause or 'no clause'}): {stock.text}")
        return
    for verb, state in _STATES.items():
        if (number := getattr(args, verb)) is not None:
            comment = find_reviewer_comment(review, number)
            review = set_comment_state(
                folder, comment, CommentState(state), name=args.name, reason=args.reason
            )
    if args.text is not None or args.from_library or args.edit is not None:
        values: dict[str, Any] = {"text": "", "title": "", "clause": "", "pin": None, "key": ""}
        values["sheet"] = None
        if args.edit is not None:
            values = {key: getattr(find_reviewer_comment(review, args.edit), key) for key in values}
        if args.from_library:
            values |= vars(load_comments(office.comments).library_comment(args.from_library))
        pin = args.at or args.line or (args.cloud and cloud_pin(*args.cloud))
        if pin or args.sheet:
            values |= {"pin": pin, "sheet": args.sheet and find_named_sheet(review, args.sheet)}
        typed = {"text": args.text, "title": args.title, "clause": args.clause}
        values |= {key: value for key, value in typed.items() if value is not None}
        review = save_comment(folder, **values, name=args.name)
    warn_of_drift(folder)
    print_lines(_format_comments(folder, review))


def _format_comments(folder: Path, review: "Review") -> str:
    from ...core.model.comments import CommentState
    from ...core.outputs.report.comparison import comment_line
    from ...core.reviewing.comments import open_comments, reviewer_comment
    from ...core.store.journal import read_journal

    lines = [comment_line(item) for item in open_comments(review, read_journal(folder)) if item.remedy]
    lines = ["Open comments:", *lines] if lines else ["No comment is open."]
    for state in (CommentState.RESOLVED, CommentState.WITHDRAWN):
        if closed := [reviewer_comment(item, review) for item in review.comments if item.state is state]:
            lines += [f"{state.capitalize()}:", *map(comment_line, closed)]
    return "\n".join(lines)
