"""`planreview letter`: write a letter, a permit or a stop-work order."""

import argparse
from pathlib import Path

from ..options import add_office_option, date_argument
from ..terminal import printable, warn_of_drift
from . import Commands


def add_to(commands: Commands) -> None:
    about = "Write a letter to the applicant, as a Word file in the review's letters folder."
    parser = commands.add_parser("letter", help="write a letter from a review", description=about)
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("review", nargs="?", type=Path, metavar="REVIEW_DIR")
    source.add_argument(
        "--template", type=Path, metavar="FILE.docx", help="write the template, for the office to edit"
    )
    kinds = ("deficiency", "determination", "preliminary", "permit", "stop_work")
    parser.add_argument("--kind", choices=kinds, default=kinds[0], help="default: deficiency")
    parser.add_argument("--out", type=Path, metavar="FILE.docx", help="write a copy here too")
    parser.add_argument("--signer", default="", metavar="NAME", help="in place of the letterhead's signer")
    parser.add_argument(
        "--reply-by",
        type=date_argument,
        metavar="YYYY-MM-DD",
        help="30 days from today unless the office says otherwise",
    )
    add_office_option(parser)
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> None:
    from ...core.jobs.letter import write_letter
    from ...core.jobs.permit_documents import write_permit_document
    from ...core.office.settings import load_office
    from ...core.outputs.letter.letter import LetterKind
    from ...core.outputs.letter.permit_documents import PermitDocumentKind
    from ...core.outputs.letter.template import write_letter_template

    if arguments.template:
        write_letter_template(arguments.template)
        print(
            printable(
                f"Wrote {arguments.template}. Edit it, and name it as letter_template in the office file."
            )
        )
        return
    office = load_office(arguments.office) if arguments.office else None
    if arguments.kind in tuple(PermitDocumentKind):
        paper = PermitDocumentKind(arguments.kind)
        path = write_permit_document(
            arguments.review, paper, office=office, signer=arguments.signer, out=arguments.out
        )
        print(printable(f"{paper.label}: {path}"))
        return
    kind = LetterKind(arguments.kind)
    path = write_letter(
        arguments.review,
        kind,
        office=office,
        signer=arguments.signer,
        out=arguments.out,
        reply_by=arguments.reply_by,
    )
    warn_of_drift(arguments.review)
    print(printable(f"{kind.label}: {path}"))
