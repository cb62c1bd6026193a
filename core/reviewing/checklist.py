"""What this application must contain, and how far the reviewer has checked it."""

from collections.abc import Mapping, Sequence

from ..base.formatting import format_date, format_list
from ..model.entries import ChecklistMark
from ..model.findings import PermitStatus
from ..model.packet import Packet
from ..model.plan import LayerUse, Role
from ..model.review import ChecklistItem, CheckMark
from ..ordinance.catalog import load_catalog
from ..rules.rule import clause_link

# What the applicant's own layers can show. A missing layer marks nothing missing: a sheet may show it.
_SHOWN_BY = {
    "14.11(1)(a)": (Role.SITE, Role.DISTURBED),
    "14.11(1)(b)": (Role.IMPERVIOUS_PROPOSED, Role.IMPERVIOUS_EXISTING),
    "14.11(1)(h)": (Role.DRAINAGE_AREAS,),
    "14.11(2)(d)": (Role.DRAINAGE_AREAS,),
    "14.12(1)(c)": (Role.DRAINAGE_AREAS,),
}
_STORMWATER_PLAN = "14.10(2)(e)"


def build_checklist(
    layers: Sequence[LayerUse],
    packet: Packet,
    permits: Mapping[str, PermitStatus],
    simplified: bool,
    marks: Sequence[ChecklistMark],
) -> tuple[ChecklistItem, ...]:
    """The items that the application must contain for each permit that it may need, with their marks."""
    erosion, stormwater = permits["erosion"].may_be_required, permits["stormwater"].may_be_required
    lists = {
        "14.10(2)": erosion or stormwater,
        "14.11(1)": erosion and not simplified,
        "14.11(2)": erosion and simplified,
        "14.12(1)": stormwater,
    }
    catalog, latest = load_catalog(), {mark.key: mark for mark in marks}
    items = []
    for list_clause, required in lists.items():
        for clause in catalog.children(catalog[list_clause]):
            if required and (stormwater or clause.id != _STORMWATER_PLAN):
                items.append(_checklist_item(clause.id, layers, packet, latest.get(clause.id)))
    return tuple(items)


def _shown_by(layers: Sequence[LayerUse], clause_id: str) -> str:
    """The layers that show an item, in words; empty unless all of them were sent."""
    present = {layer.role for layer in layers if layer.features or layer.role is not Role.DRAINAGE_AREAS}
    present |= {Role.SITE} if Role.PARCELS in present else set()
    roles = _SHOWN_BY.get(clause_id, ())
    return format_list(roles) if present.issuperset(roles) else ""


def _checklist_item(
    clause_id: str, layers: Sequence[LayerUse], packet: Packet, mark: ChecklistMark | None
) -> ChecklistItem:
    clause, where = load_catalog()[clause_id], packet.checklist.get(clause_id, "")
    shown_by = _shown_by([layer for layer in layers if layer.is_applicants], clause_id)
    state, remark, reason = CheckMark.PRESENT if shown_by else CheckMark.NOT_CHECKED, "", ""
    if mark:
        remark = f"Marked {mark.mark.label.lower()} by {mark.name} on {format_date(mark.made_on)}"
        remark += f": {mark.reason}" if mark.reason else ""
        if mark.shown_by in (shown_by, _shown_by(layers, clause_id)):
            state, reason = mark.mark, mark.reason
        else:
            state, remark = CheckMark.NOT_CHECKED, f"Stale, since the layers have changed. {remark}"
    link = clause_link(clause.id)
    return ChecklistItem(
        clause.id, clause.citation, link, clause.heading, state, shown_by, remark, reason, where
    )
