"""`planreview comment`: add, edit, resolve, withdraw or list a review's comments."""

import argparse
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..options import add_office_option
from ..terminal import printable, warn_of_drift
from . import Commands

if TYPE_CHECKING:
    from ...core.model.review import Review

_STATES = {"resolve": "resolved", "withdraw": "withdrawn", "reopen": "open"}


def add_to(commands: Commands) -> None:
    about = "Add a comment of your own for the applicant. With no text, list the review's comments."
    parser = commands.add_parser(
        "comment", help="add, edit, resolve or withdraw a comment", description=about
    )
    parser.add_argument("review", nargs="?", type=Path, metavar="REVIEW_DIR")
    parser.add_argument("text", nargs="?", metavar="TEXT", help="what the applicant must do")
    parser.add_argument("--clause", metavar="ID", help="such as 14.11(1)(o)")
    parser.add_argument("--title", help="the clause's heading unless given")
    parser.add_argument(
        "--at", type=_parse_pin, metavar="EAST,NORTH", help="pin it to the map, in county feet"
    )
    parser.add_argument(
        "--from-library", metavar="TITLE", help="start from a comment in the office's library"
    )
    parser.add_argument("--name", default="", help="who comments")
    parser.add_argument("--reason", default="", help="why it is resolved or withdrawn")
    actions = parser.add_mutually_exclusive_group()
    for verb in ("edit", *_STATES):
        actions.add_argument(f"--{verb}", type=int, metavar="N", help=f"{verb} your comment of that number")
    actions.add_argument("--library", action="store_true", help="list the library")
    actions.add_argument(
        "--template", type=Path, metavar="FILE.toml", help="write a file of comments, for the office to edit"
    )
    add_office_option(parser)
    parser.set_defaults(run=partial(run, parser))


def run(parser: argparse.ArgumentParser, arguments: argparse.Namespace) -> None:
    from ...core.jobs.comment import find_reviewer_comment, save_comment, set_comment_state
    from ...core.jobs.saved_review import open_review, saved_office
    from ...core.model.comments import CommentState
    from ...core.office.comments import load_comments, write_comments_template
    from ...core.office.settings import load_office

    folder = arguments.review
    if arguments.template:
        write_comments_template(arguments.template)
        print(printable(f"Wrote {arguments.template}. Edit it, and name it as comments in the office file."))
        return
    if not (folder or arguments.library):
        parser.error("name a review, or give --library or --template")
    review = open_review(folder) if folder else None
    office = (
        saved_office(folder, review) if review and not arguments.office else load_office(arguments.office)
    )
    if arguments.library or review is None:
        for stock in load_comments(office.comments).library:
            print(printable(f"{stock.title} ({stock.clause or 'no clause'}): {stock.text}"))
        return
    for verb, state in _STATES.items():
        if (number := getattr(arguments, verb)) is not None:
            comment = find_reviewer_comment(review, number)
            review = set_comment_state(
                folder, comment, CommentState(state), name=arguments.name, reason=arguments.reason
            )
    if arguments.text is not None or arguments.from_library or arguments.edit is not None:
        values: dict[str, Any] = {"text": "", "title": "", "clause": "", "pin": None, "key": ""}
        if arguments.edit is not None:
            values = {key: getattr(find_reviewer_comment(review, arguments.edit), key) for key in values}
        if arguments.from_library:
            values |= vars(load_comments(office.comments).library_comment(arguments.from_library))
        typed = {
            "text": arguments.text,
            "title": arguments.title,
            "clause": arguments.clause,
            "pin": arguments.at,
        }
        review = save_comment(
            folder,
            **values | {key: value for key, value in typed.items() if value is not None},
            name=arguments.name,
        )
    warn_of_drift(folder)
    print(printable(_format_comments(folder, review)))


def _format_comments(folder: Path, review: "Review") -> str:
    from ...core.model.comments import CommentState
    from ...core.outputs.report.comparison import comment_line
    from ...core.reviewing.comments import open_comments, reviewer_comment
    from ...core.store.journal import read_journal

    lines = [
        comment_line(comment) for comment in open_comments(review, read_journal(folder)) if comment.remedy
    ]
    lines = ["Open comments:", *lines] if lines else ["No comment is open."]
    for state in (CommentState.RESOLVED, CommentState.WITHDRAWN):
        if closed := [
            comment_line(reviewer_comment(comment, review))
            for comment in review.comments
            if comment.state is state
        ]:
            lines += [f"{state.capitalize()}:", *closed]
    return "\n".join(lines)


def _parse_pin(text: str) -> tuple[float, ...]:
    try:
        east, north = map(float, text.split(","))
    except ValueError:
        raise argparse.ArgumentTypeError("write two numbers, such as 772500,512400") from None
    return east, north
