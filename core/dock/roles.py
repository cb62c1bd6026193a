"""Which layer plays which role, as the dock shows and words it."""

from collections.abc import Mapping, Sequence

from ..intake.inspection import Inspection
from ..intake.takeoff.picking import is_picks
from ..model.plan import Role

Choices = Mapping[str, tuple[str, ...]]


def layers_for(role: Role, inspection: Inspection, chosen: Choices) -> tuple[str, ...]:
    """The names of a role's layers: the reviewer's choice, or else what intake made of the names."""
    if role in chosen:
        return chosen[role]
    return tuple(layer.name for layer in inspection.layers if layer.role is role and not is_picks(layer.name))


def with_choice(chosen: Choices, role: Role, names: Sequence[str]) -> dict[str, tuple[str, ...]]:
    return {**chosen, role.value: tuple(names)}


def choices_that_fit(chosen: Choices, inspection: Inspection) -> dict[str, tuple[str, ...]]:
    """Of an earlier round's choices, those whose layers were sent again.

    A choice of no layer is not carried: the resubmittal may bring the very layer that was asked for.
    """
    sent = {layer.name for layer in inspection.layers}
    return {role: names for role, names in chosen.items() if names and sent.issuperset(names)}
