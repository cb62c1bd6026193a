"""The reviewer's own comments, on what no rule finds."""

import math
import secrets
from dataclasses import replace
from datetime import date
from pathlib import Path

import shapely
from shapely.geometry.base import BaseGeometry

from ..base.errors import InputError
from ..base.formatting import format_amount, format_brief_list
from ..base.progress import SILENT, Progress
from ..model.comments import REVIEWER_PREFIX, CommentState, ReviewerComment, pin_shape
from ..model.packet import SheetRef
from ..model.review import Review
from ..ordinance.catalog import load_catalog
from ..ordinance.clause_numbers import possible_ids
from ..store.folder import load_review
from .decide import require_name
from .saved_review import save_entries

MAX_PIN_DISTANCE_FT = 2000
MAX_COMMENT_LENGTH = 5000


def save_comment(
    folder: Path,
    text: str,
    *,
    name: str,
    title: str = "",
    clause: str = "",
    pin: tuple[float, ...] | None = None,
    sheet: SheetRef | None = None,
    key: str = "",
    progress: Progress = SILENT,
) -> Review:
    """Save a comment of the reviewer's own. With an earlier one's `key`, it takes its place and number."""
    if not text.strip():
        raise InputError("A comment must say something. Give its text.")
    if len(text) > MAX_COMMENT_LENGTH:
        raise InputError(f"A comment may have {MAX_COMMENT_LENGTH:,} characters. Shorten it, or make it two.")
    if pin:
        _check_pin(pin, None if sheet else load_review(folder).layer_union("site"))
    key, title = key or REVIEWER_PREFIX + secrets.token_hex(4), " ".join(title.split())
    name, clause = require_name(name), parse_citation(clause)
    comment = ReviewerComment(key, text.strip(), name, date.today(), title, clause, pin, sheet=sheet)
    return save_entries(folder, comment, progress=progress)


def _check_pin(pin: tuple[float, ...], site: BaseGeometry | None) -> None:
    """Refuse a pin that has no size, or that is on the map and far from the `site`."""
    if not (all(map(math.isfinite, pin)) and (shape := pin_shape(pin)).is_valid):
        raise InputError(
            "A comment's place must be numbers, and a line or cloud must have a size. Mark it again."
        )
    if site is not None and not shapely.dwithin(site, shape.centroid, MAX_PIN_DISTANCE_FT):
        raise InputError(
            f"The pin is more than {format_amount(MAX_PIN_DISTANCE_FT, 'ft')} from the site. Give its place "
            "in county feet, east and then north."
        )


def set_comment_state(
    folder: Path,
    comment: ReviewerComment,
    state: CommentState,
    *,
    name: str,
    reason: str = "",
    progress: Progress = SILENT,
) -> Review:
    """Resolve, withdraw or reopen one of the reviewer's own comments."""
    name = require_name(name)
    changed = replace(comment, state=state, name=name, made_on=date.today(), reason=reason.strip())
    return save_entries(folder, changed, progress=progress)


def parse_citation(typed: str) -> str:
    """A typed clause as the chapter numbers it. One deeper than our copy is kept, and any other refused."""
    catalog, typed = load_catalog(), typed.strip()
    if typed and typed not in catalog:
        raise InputError(
            f"Chapter 14 has no clause '{typed}'. Look it up with 'planreview clause' or under Ordinance."
        )
    return possible_ids(typed)[0] if catalog.depth_note(typed) else typed and catalog[typed].citation


def find_reviewer_comment(review: Review, number: int) -> ReviewerComment:
    """The reviewer's own comment with that number. Any other number is refused."""
    own = {review.numbers.get(comment.key): comment for comment in review.comments}
    if number not in own:
        raise InputError(
            f"Number {number} is not one of the reviewer's own comments. To settle a finding, decide it."
        )
    return own[number]


def find_named_sheet(review: Review, words: str) -> SheetRef:
    """The sheet that the words name. Any other is refused."""
    if sheet := review.packet.named_sheet(words):
        return sheet
    sheets = format_brief_list(f"{each.file}:{each.page}" for each in review.packet.plan_sheets) or "none"
    raise InputError(f"The submission has no sheet '{words}'. Its plan sheets are: {sheets}.")
