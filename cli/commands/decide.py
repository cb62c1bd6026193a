"""`planreview decide`: confirm, override, answer or annotate a finding."""

import argparse
from pathlib import Path

from ..options import look_up_finding
from ..terminal import print_lines, printable, terminal_progress, warn_of_drift

HELP = "confirm, override or annotate a finding"
DESCRIPTION = "Record a decision on a finding, and redraw the review. With no finding, list them."


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("review", type=Path, metavar="REVIEW_DIR")
    parser.add_argument("rule", nargs="?", metavar="FINDING", help="its id, such as closed_watershed")
    actions = ("confirm", "override", "answer", "annotate", "withdraw")
    quick = ("restored", "clear", "outside", "covered", "approve")
    in_a_word = f"{', '.join(quick)} need no status or reason; the list shows where each can be used"
    parser.add_argument("action", nargs="?", choices=(*actions, *quick), help=in_a_word)
    statuses = ("applies", "does_not_apply", "exempt", "met", "not_met", "flag")
    parser.add_argument("--status", choices=statuses, help="what an override or an answer makes it")
    parser.add_argument("--name", default="", help="who decides")
    parser.add_argument("--reason", default="", help="why; to confirm needs none")
    parser.add_argument(
        "--private", action="store_true", help="keep a note out of letters, reports and exhibits"
    )
    parser.add_argument("--note", type=int, metavar="N", help="withdraw this note, and not the decision")


def run(args: argparse.Namespace) -> None:
    from ...core.base.errors import InputError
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
    finding = look_up_finding(findings, args.rule)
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
    with terminal_progress() as progress:
        review = decide(
            args.review,
            finding,
            Action(args.action),
            name=args.name,
            reason=args.reason,
            status=args.status and Status(args.status),
            private=args.private,
            progress=progress,
        )
    print_lines(*summary_lines(review))
    if args.private:
        print("The note reaches no letter, report or exhibit. The appeal record still holds it.")
