"""What becomes of the previous review in a folder when another is made there."""

import filecmp
from collections.abc import Mapping
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from ..base.atomic import Drafts, unused_path
from ..base.errors import InputError, NewerVersionError
from ..base.formatting import format_list
from ..base.ownership import is_replaceable
from ..model.notes import Note
from ..model.review import (
    HISTORY_FOLDER,
    INPUTS_ZIP,
    REPORT_HTML,
    REVIEW_GPKG,
    REVIEW_JSON,
    TERRAIN_TIF,
    PreviousReview,
    Review,
)
from ..reviewing.changes import changed_results
from ..store.folder import load_review
from ..store.serialization import serialize
from .saving import review_ownership


def load_previous_review(folder: Path) -> Review | None:
    """The review that the folder holds. None where there is none, or it is damaged."""
    try:
        return load_review(folder)
    except NewerVersionError:
        raise
    except InputError:
        return None


def history_folder_name(folder: Path, earlier: Review | None, review: Review) -> str:
    """Name the subfolder for the previous review; empty where there is none, or it says all the same."""
    if not any((folder / name).exists() for name in (REVIEW_JSON, REVIEW_GPKG)):
        return ""
    undated = replace(review, reviewed_at="")
    if earlier and serialize(replace(earlier, reviewed_at="", replaces=None)) == serialize(undated):
        return ""
    reviewed_at = datetime.fromisoformat((earlier or review).reviewed_at)
    return f"{HISTORY_FOLDER}/{unused_path(folder / HISTORY_FOLDER / f'{reviewed_at:%Y-%m-%d_%H%M%S}').name}"


def with_changes_since(earlier: Review | None, review: Review, kept_in: str) -> Review:
    """The review, with what it changes of the previous one and a warning of any choice that has lapsed."""
    if earlier is None:
        return review
    replaces = earlier.replaces
    if kept_in:
        replaces = PreviousReview(kept_in, earlier.reviewed_at, changed_results(earlier, review))
    facts, stated = serialize(review.facts), earlier.settings.facts
    lapsed = [key for key in stated if key not in review.settings.facts and facts.get(key) != stated[key]]
    was, now = ({pick.role for pick in each.settings.takeoff.picks} for each in (earlier, review))
    lapsed += [f"picks for {role}" for role in sorted(was - now)]
    lapsed += ["placement"] if earlier.settings.takeoff.placement and not review.located else []
    text = (
        f"The last review here used the reviewer's own {format_list(lapsed)}, which this one was not given."
    )
    warnings = [Note(text, prominent=True)] if lapsed else []
    return replace(review, replaces=replaces, notes=(*review.notes, *warnings))


def archive_previous_review(
    drafts: Drafts, folder: Path, kept_in: str, new_inputs: Mapping[str, Path] | None
) -> None:
    """Draft copies of the previous review's files. Its inputs go too only where they are about to change."""
    names = [REVIEW_JSON, REVIEW_GPKG, f"{REVIEW_GPKG}-wal", REPORT_HTML]
    for name in (INPUTS_ZIP, TERRAIN_TIF) if new_inputs else ():
        new, existing = (new_inputs or {}).get(name), folder / name
        is_ours = existing.is_file() and is_replaceable(existing, review_ownership(folder))
        if is_ours and not (new and filecmp.cmp(new, existing, shallow=False)):
            names.append(name)
    for name in names:
        if (folder / name).is_file():
            drafts.keep_as(folder / name, f"{kept_in}/{name}")
