"""The reviews that an exhibit or a packet shows, where its files go, and the copy that a review keeps."""

import re
import shutil
from collections.abc import Mapping, Sequence
from itertools import count
from pathlib import Path

from ..base.atomic import stage_files
from ..base.errors import InputError
from ..base.formatting import format_list
from ..base.locks import read_lock
from ..base.ownership import check_replaceable, is_replaceable
from ..cases.case_file import mark_past_deciding
from ..model.review import EXHIBITS, REVIEW_JSON, TERRAIN_TIF
from ..office.settings import Office
from ..outputs.exhibit.accessible import EXHIBIT_PAGE
from ..outputs.exhibit.exhibit import ExhibitSource
from ..store.batch_record import BATCH_JSON, read_batch_record, reviewed_folders
from .saved_review import load_case_to_print, open_consistent_review, saved_office
from .saving import load_comparison

PRODUCER = "planreview"
HTML_SUFFIX = ".html"
FORMATS = (".pdf", ".png")
# All that differs between two PDFs of the same pages.
_PDF_TIMESTAMPS = re.compile(
    rb"/(?:Creation|Mod)Date ?\([^)]*\)|/ID ?\[[^\]]*\]|xmp:\w+Date=\"[^\"]*\"|uuid:[0-9a-f-]{36}"
)

StagedExhibit = Mapping[str, Path]  # by what follows the stem in a file's name: ".pdf", "_2.png", ".html"


def read_exhibit_source(folder: Path, office: Office | None = None) -> ExhibitSource:
    """Read all that an exhibit shows of one review and its case."""
    case, _ = load_case_to_print(folder, office)
    with read_lock(folder, REVIEW_JSON):
        review = mark_past_deciding(open_consistent_review(folder), case.state)
        days = (office or saved_office(folder, review)).day_count
        terrain = folder / TERRAIN_TIF
        has_terrain = review.terrain is not None and terrain.is_file()
        return ExhibitSource(
            folder, review, load_comparison(folder), terrain if has_terrain else None, case, days
        )


def review_folders(given: Sequence[Path]) -> list[Path]:
    """The reviews that were named, with a batch's folder standing for all of its own. Each comes once."""
    folders: dict[Path, Path] = {}
    for path in given:
        path = path.parent if path.name in (REVIEW_JSON, BATCH_JSON) and path.is_file() else path
        if (path / REVIEW_JSON).is_file():
            found = [path]
        elif (path / BATCH_JSON).is_file():
            found = reviewed_folders(path)
        else:
            raise InputError(
                f"{path} holds no {REVIEW_JSON}. Name the folder that a review or a batch was written to."
            )
        folders |= {folder.resolve(): folder for folder in found if folder.resolve() not in folders}
    if not folders:
        raise InputError("There is no review to show. Name a review, or a batch that reviewed a submission.")
    return list(folders.values())


def refusal_warnings(given: Sequence[Path]) -> list[str]:
    """A warning for each batch that refused a submission, which therefore has no exhibit."""
    records = (read_batch_record(path.parent if path.is_file() else path) for path in given)
    refusals = (format_list(record.refused) for record in records if record and record.refused)
    return [f"The packet leaves out what the batch refused: {names}." for names in refusals]


def check_output(output: Path, *, packet: bool) -> None:
    """Refuse a path that an exhibit, or a packet of them, cannot be written to."""
    if output.suffix.lower() not in FORMATS:
        raise InputError(f"An exhibit cannot be written as '{output.name}'. End the name in .pdf or .png.")
    if packet and output.suffix.lower() != ".pdf":
        raise InputError("A packet of several reviews is one PDF. End the name in .pdf, or name one review.")
    if output.is_dir():
        raise InputError(f"{output} is a folder. Name a file for the exhibit.")
    if output.parent.name != EXHIBITS:  # there it would be given another name
        check_replaceable(output, _is_an_exhibit)


def deliver_exhibit(drafts: StagedExhibit, output: Path) -> dict[str, Path]:
    """Put the files beside `output`. A web page that is not an exhibit's is never replaced."""
    names = {ending: output.stem + ending for ending in drafts}
    while not is_replaceable(output.with_name(names[HTML_SUFFIX]), _is_an_exhibit):
        names[HTML_SUFFIX] = f"{names[HTML_SUFFIX].removesuffix(HTML_SUFFIX)}-exhibit{HTML_SUFFIX}"
    _copy_drafts(drafts, output.parent, names)
    return {ending: output.with_name(name) for ending, name in names.items()}


def archive_exhibit(drafts: StagedExhibit, review_folder: Path, stem: str) -> dict[str, Path]:
    """Copy the files into the review's exhibits, under the first name that is free or holds the same."""
    folder = review_folder / EXHIBITS
    for number in count(1):
        names = {ending: f"{stem}{f'-{number}' if number > 1 else ''}{ending}" for ending in drafts}
        existing = [ending for ending, name in names.items() if (folder / name).exists()]
        if all(_is_same(drafts[ending], folder / names[ending]) for ending in existing):
            break
    if new := {ending: draft for ending, draft in drafts.items() if ending not in existing}:
        _copy_drafts(new, folder, names)
    return {ending: folder / name for ending, name in names.items()}


def _copy_drafts(drafts: StagedExhibit, folder: Path, names: Mapping[str, str]) -> None:
    with stage_files(folder, _is_an_exhibit) as scratch:
        for ending, draft in drafts.items():
            shutil.copyfile(draft, scratch / names[ending])


def _is_same(draft: Path, kept: Path) -> bool:
    try:
        return _PDF_TIMESTAMPS.sub(b"", draft.read_bytes()) == _PDF_TIMESTAMPS.sub(b"", kept.read_bytes())
    except OSError:
        return False


def _is_an_exhibit(path: Path) -> bool:
    """Whether the file is an exhibit as we printed it.

    A program that adds to a PDF either ends it a second time or signs as its producer.
    """
    if path.suffix.lower() == HTML_SUFFIX:
        return EXHIBIT_PAGE.is_ours(path)
    content = path.read_bytes()
    if content.startswith(b"%PDF"):
        signatures = (PRODUCER.encode("utf-16-be"), "Qt ".encode("utf-16-be"))
        return all(mark in content for mark in signatures) and content.count(b"%%EOF") == 1
    return f"Software\0{PRODUCER}".encode() in content[:1000]
