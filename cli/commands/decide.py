"""`planreview decide`: confirm, override, answer or annotate a finding."""

import argparse
from pathlib import Path

from ..options import look_up_finding
from ..terminal import printable, terminal_progress, warn_of_drift
from . import Commands


def add_to(commands: Commands) -> None:
    about = "Record a decision on a finding, and redraw the review. With no finding, list them."
    parser = commands.add_parser("decide", help="confirm, override or annotate a finding", description=about)
    parser.add_argument("review", type=Path, metavar="REVIEW_DIR")
    parser.add_argument("rule", nargs="?", metavar="FINDING", help="its id, such as closed_watershed")
    actions = ("confirm", "override", "answer", "annotate", "withdraw")
    parser.add_argument("action", nargs="?", choices=actions)
    statuses = ("applies", "does_not_apply", "exempt", "met", "not_met", "flag")
    parser.add_argument("--status", choices=statuses, help="what an override or an answer makes it")
    parser.add_argument("--name", default="", help="who decides")
    parser.add_argument("--reason", default="", help="why")
    parser.add_argument(
        "--private", action="store_true", help="keep a note out of letters, reports and exhibits"
    )
    parser.add_argument("--note", type=int, metavar="N", help="withdraw this note, and not the decision")
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> None:
    from ...core.base.errors import InputError
    from ...core.jobs.decide import decide, possible_actions, withdraw_entry
    from ...core.jobs.saved_review import open_review
    from ...core.model.findings import Action, Status
    from ...core.outputs.report.summary import summary_lines
    from ...core.store.journal import read_journal

    findings = open_review(arguments.review).findings_by_id
    warn_of_drift(arguments.review)
    if arguments.rule is None:
        for rule, finding in findings.items():
            print(f"{rule:36}{finding.status_text:18} {', '.join(possible_actions(finding))}")
        return
    finding = look_up_finding(findings, arguments.rule)
    notes = read_journal(arguments.review).notes_on(finding.rule)
    listing = "".join(
        f"\n  Note {number}{' (private)' if note.private else ''}. {note.text}"
        for number, note in enumerate(notes, 1)
    )
    if arguments.action is None:
        raise InputError(
            printable(f"Say what to do with {finding.rule}: {', '.join(possible_actions(finding))}.{listing}")
        )
    if arguments.note is not None or (arguments.action == "withdraw" and notes and not finding.decision):
        if arguments.action != "withdraw" or not 1 <= (arguments.note or 0) <= len(notes):
            raise InputError(
                printable(f"To take a note back, give withdraw and --note with its number.{listing}")
            )
        withdraw_entry(
            arguments.review, notes[arguments.note - 1].entry, name=arguments.name, reason=arguments.reason
        )
        print("The note is withdrawn. The appeal record still holds it.")
        return
    with terminal_progress() as progress:
        review = decide(
            arguments.review,
            finding,
            Action(arguments.action),
            name=arguments.name,
            reason=arguments.reason,
            status=arguments.status and Status(arguments.status),
            private=arguments.private,
            progress=progress,
        )
    print(printable("\n".join(summary_lines(review))))
    if arguments.private:
        print("The note reaches no letter, report or exhibit. The appeal record still holds it.")
