"""planreview decide"""

import argparse
from pathlib import Path

from ..terminal import printable, tell_of_drift, terminal_progress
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
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> None:
    from ...core.base.errors import InputError
    from ...core.base.values import nearest
    from ...core.jobs.decide import decide, possible_actions
    from ...core.jobs.saved import open_review
    from ...core.model.findings import Action, Status
    from ...core.outputs.reports.summary import summary_lines

    findings = open_review(arguments.review).found
    tell_of_drift(arguments.review)
    if arguments.rule is None:
        for rule, finding in findings.items():
            print(f"{rule:36}{finding.status_text:18} {', '.join(possible_actions(finding))}")
        return
    if arguments.rule not in findings:
        raise InputError(
            f"This review has no finding '{arguments.rule}'. Try {nearest(arguments.rule, findings)}."
        )
    finding = findings[arguments.rule]
    if arguments.action is None:
        raise InputError(f"Say what to do with {finding.rule}: {', '.join(possible_actions(finding))}.")
    with terminal_progress() as progress:
        review = decide(
            arguments.review,
            finding,
            Action(arguments.action),
            name=arguments.name,
            reason=arguments.reason,
            status=arguments.status and Status(arguments.status),
            progress=progress,
        )
    print(printable("\n".join(summary_lines(review))))
