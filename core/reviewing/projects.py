"""Whether two reviews are of one project, and so may share a folder or a reviewer's decisions."""

from shapely.geometry.base import BaseGeometry

from ..base.errors import DifferentProjectError, Remedy
from ..base.parsing import snake_case
from ..gis.shapes import intersection, sqft, vertex_digest
from ..model.cases import REVISION_WORDS, permit_number_key
from ..model.review import Review

_MIN_SHARED = 0.5
_SLIVER_SHARE = 0.05  # less is two neighbors' lines, drawn a little apart


def check_same_project(first: Review, second: Review, remedy: Remedy) -> None:
    """Raise DifferentProjectError unless the two reviews are of one project."""
    if why := why_another_project(first, second):
        message = f"'{second.title}' is taken for another project than '{first.title}': {why}."
        raise DifferentProjectError(message, remedy)


def why_another_project(first: Review, second: Review) -> str:
    """Why the two reviews are taken for different projects; empty where they are of one."""
    if _file_hashes(first) and _file_hashes(first) == _file_hashes(second):
        return ""
    numbers = [permit_number_key(review.facts.permit_number) for review in (first, second)]
    same_number = numbers[0] == numbers[1] if all(numbers) else None
    same_name = names_agree(first.facts.project_name, second.facts.project_name)
    if same_number is False:
        return "their permit numbers differ"
    sites = first.layer_union("site"), second.layer_union("site")
    if not (first.located and second.located):
        if same_number or same_name:
            return ""
        same_work = sqft(intersection(first.layer_union("disturbed"), second.layer_union("disturbed")))
        if same_name is None and same_work and vertex_digest(sites[:1]) == vertex_digest(sites[1:]):
            return ""
        return "a plan in local coordinates could be anywhere, and they share no permit number or name"
    if not share_ground(*sites):
        return "they are on different ground"
    if same_number:
        return ""
    if same_name is False:
        return "their names differ, and they share no permit number"
    shared, (smaller, larger) = sqft(intersection(*sites)), sorted(map(sqft, sites))
    min_sqft = _MIN_SHARED * (smaller if same_name else larger)
    return "" if shared >= min_sqft else "they share too little of their ground"


def is_round_of(first: Review, second: Review) -> bool:
    """Whether two reviews are of one project, and do not differ in both its name and its applicant."""
    ours, theirs = first.facts, second.facts
    names = (ours.project_name, theirs.project_name), (ours.applicant, theirs.applicant)
    return not (all(names_agree(*pair) is False for pair in names) or why_another_project(first, second))


def share_ground(first: BaseGeometry, second: BaseGeometry) -> bool:
    """Whether two sites overlap by more than neighbors' lines do."""
    least_sqft = _SLIVER_SHARE * min(first.area, second.area)
    return bool(first.intersects(second) and intersection(first, second).area > least_sqft)


def names_agree(first: str | None, second: str | None) -> bool | None:
    """Whether two names match, but for a revision's ending. None where one is missing."""
    if not (first and second):
        return None
    shorter, longer = sorted((snake_case(first), snake_case(second)), key=len)
    return shorter.replace("_", "") == longer.replace("_", "") or (
        longer.startswith(f"{shorter}_") and longer.removeprefix(f"{shorter}_").startswith(REVISION_WORDS)
    )


def _file_hashes(review: Review) -> set[str]:
    return {file.sha256 for file in review.submitted_files}
