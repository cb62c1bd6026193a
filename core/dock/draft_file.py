"""The file that keeps a reviewer's work on a plan until it is reviewed. It is never in the submission."""

import hashlib
import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import astuple, dataclass, replace
from pathlib import Path
from typing import Any

from ..base.atomic import write_atomically
from ..base.errors import InputError, translate_os_errors
from ..base.ownership import always_ours
from ..intake.documents.application import parse_application
from ..intake.files import received_files
from ..model.files import file_sha256
from ..model.plan import Role
from ..model.review import INPUTS_ZIP, Review
from ..model.takeoff import NO_SHAPE, Takeoff
from ..store.serialization import deserialize, serialize
from .draft import Draft, DraftSource, HalfTraced
from .tracing import EDITABLE_LAYERS, TRACING_DRAFT, read_tracing

_DAMAGE = (InputError, OSError, ValueError, KeyError, TypeError, AttributeError)


@dataclass(frozen=True)
class DraftFile:
    """Where one plan's draft is kept, and what the draft was begun from."""

    path: Path
    fresh: Draft  # as the plan opens with none of that work
    stamp: str  # of the submitted files, or of their saved review
    is_reviewed: bool

    @classmethod
    def of(cls, fresh: Draft, review: Review | None, drafts_folder: Path) -> "DraftFile":
        """A tracing's is in its own folder, and any other in `drafts_folder`."""
        # Files that have taken the place of a review's own are another round, with a draft of its own.
        paths = [fresh.folder] if fresh.source is DraftSource.SAVED_COPY else fresh.submission
        name = _digest(sorted(str(path.resolve()) for path in paths))
        is_traced = fresh.source is DraftSource.TRACED
        path = fresh.folder / TRACING_DRAFT if is_traced else drafts_folder / f"{name}.json"
        return cls(path, fresh, _review_stamp(review) if review else _files_stamp(fresh), review is not None)

    def after_review(self, reviewed: Draft, review: Review) -> "DraftFile":
        fresh = replace(reviewed, half_traced=None)
        return DraftFile(self.path, fresh, _review_stamp(review), is_reviewed=True)

    def work_in(self, draft: Draft) -> dict[str, Any]:
        """What a reviewer can change in a draft, as it is stored."""
        work = {
            "takeoff": draft.takeoff,
            "facts": draft.facts.reviewer,
            "layers": draft.layers,
            "units": draft.units,
            "half_traced": draft.half_traced and astuple(draft.half_traced),
            "as_declared": draft.as_declared,
        }
        if not self.is_reviewed and draft.source is not DraftSource.TRACED:
            work |= {"folder": draft.folder, "earlier": draft.earlier}
        return dict(serialize(work))

    def has_work(self, draft: Draft) -> bool:
        return self.work_in(draft) != self.work_in(self.fresh)

    @translate_os_errors()
    def save(self, draft: Draft) -> None:
        """Keep the draft. With no work in it the file goes, unless it marks its folder as a tracing."""
        if self.has_work(draft):
            kept = {"name": draft.name, "submission": serialize(draft.submission), "stamp": self.stamp}
            write_atomically(self.path, json.dumps(kept | self.work_in(draft)), always_ours)
        elif draft.source is DraftSource.TRACED:
            write_atomically(self.path, "{}", always_ours)
        else:
            self.path.unlink(missing_ok=True)

    def load(self) -> tuple[Draft, bool]:
        """The draft with the work that was kept, and whether that was done on what is open now."""
        fresh = self.fresh
        if not self.path.is_file():
            return (_with_editable_layers(fresh) if fresh.source is DraftSource.TRACED else fresh), True
        try:
            kept = json.loads(self.path.read_bytes())
            return (self._restore(kept), kept["stamp"] == self.stamp) if kept else (fresh, True)
        except _DAMAGE as error:
            raise InputError(f"Your earlier work on this plan cannot be read from {self.path}.") from error

    def _restore(self, kept: dict[str, Any]) -> Draft:
        facts = replace(self.fresh.facts, reviewer=parse_application(kept["facts"], self.path.name).facts)
        layers = {role: tuple(names) for role, names in kept["layers"].items()}
        draft = replace(self.fresh, facts=facts, layers=layers, units=kept["units"])
        draft = replace(draft, as_declared=bool(kept.get("as_declared")))
        if half_traced := kept.get("half_traced"):
            role, corners, is_cut, index = half_traced
            corners = tuple((float(x), float(y)) for x, y in corners)
            draft = replace(draft, half_traced=HalfTraced(Role(role), corners, bool(is_cut), int(index)))
        if (takeoff := deserialize(Takeoff, kept["takeoff"])) != Takeoff():
            draft = replace(draft, takeoff=takeoff)
        if "folder" in kept and not self.is_reviewed:
            if kept["earlier"] and not draft.earlier:
                draft = replace(draft, earlier=Path(kept["earlier"]))
            with suppress(InputError):  # another review has taken that folder since
                draft = draft.with_folder(Path(kept["folder"]))
        return draft


def unfinished_drafts(drafts_folder: Path) -> Iterator[tuple[str, list[Path]]]:
    """The name and files of each submission that was begun and never reviewed, the latest first."""
    for path in sorted(drafts_folder.glob("*.json"), key=lambda path: -path.stat().st_mtime):
        with suppress(*_DAMAGE):
            if "folder" in (kept := json.loads(path.read_bytes())):
                yield str(kept["name"]), list(map(Path, kept["submission"]))


def _with_editable_layers(fresh: Draft) -> Draft:
    """The draft with any shapes that were saved in editable layers since its review."""
    layers, reviewed = fresh.folder / EDITABLE_LAYERS, fresh.folder / INPUTS_ZIP
    if reviewed.is_file() and reviewed.stat().st_mtime > layers.stat().st_mtime:
        return fresh
    drawn = read_tracing(layers).shape_picks
    if not drawn or drawn == fresh.takeoff.shape_picks:
        return fresh
    roles = {pick.role for pick in drawn}
    empty = [pick for pick in fresh.takeoff.picks if pick.id == NO_SHAPE and pick.role not in roles]
    return replace(fresh, takeoff=Takeoff((*drawn, *empty)))


def _files_stamp(draft: Draft) -> str:
    with suppress(InputError, OSError):  # intake says why they cannot be read
        files = received_files(draft.submission) if draft.submission else {}
        return _digest(sorted((name, file_sha256(path)) for name, path in files.items()))
    return ""


def _review_stamp(review: Review) -> str:
    settings, used = review.settings, {layer.file for layer in review.layers_found}
    hashes = sorted(file.sha256 for file in review.inputs if file.name in used)
    return _digest(serialize([hashes, settings.facts, settings.layers, settings.units, settings.takeoff]))


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:24]
