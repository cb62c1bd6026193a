"""Which layer plays which role, as the dock shows and words it."""

from collections.abc import Mapping

from ..intake.inspection import Inspection
from ..intake.takeoff.picks import is_picks_layer
from ..model.plan import Role

LayerChoices = Mapping[str, tuple[str, ...]]


def layers_for_role(role: Role, inspection: Inspection, chosen: LayerChoices) -> tuple[str, ...]:
    """The names of a role's layers: the reviewer's choice, or else what intake made of the names."""
    if role in chosen:
        return chosen[role]
    names = (layer.name for layer in inspection.layers if layer.role is role)
    return tuple(name for name in names if not is_picks_layer(name))


def carry_layer_choices(chosen: LayerChoices, inspection: Inspection) -> dict[str, tuple[str, ...]]:
    """Of an earlier round's choices, those whose layers were sent again.

    A choice of no layer is not carried: the resubmittal may bring the very layer that was asked for.
    """
    sent = {layer.name for layer in inspection.layers}
    return {role: names for role, names in chosen.items() if names and sent.issuperset(names)}
