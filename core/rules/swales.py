"""Whether a channel's lining and banks hold its flow."""

from ..gis.shapes import union
from ..model.findings import RULED_OUT, RuleKind, RuleTopic, Status
from .context import RuleContext
from .rule import Findings, RuleResult, join_sentences, rule
from .standards import erosion_standards


@rule(
    "Channel lining",
    "14.11(3)(a)",
    RuleKind.LIMIT,
    "swales",
    arises_from=erosion_standards,
    topic=RuleTopic.EROSION,
)
def channel_lining(context: RuleContext, findings: Findings) -> RuleResult | None:
    swales = context.swales
    failing = [swale for swale in swales if swale.scours or swale.overflows or swale.is_faulty]
    is_checked = swales and all(swale.allowed_psf for swale in swales)
    if not (failing or is_checked) or findings["erosion_standards"].status in RULED_OUT:
        return None
    remedies = []
    for swale in failing:
        if swale.is_faulty:
            remedies.append(f"correct the figures for {swale.name}")
        if swale.scours:
            remedies.append(
                f"line {swale.name} for at least {swale.shear_psf:g} lb/sq ft, or widen or flatten it"
            )
        if swale.overflows:
            remedies.append(f"make {swale.name} more than {swale.depth_ft:g} ft deep, or widen it")
    shown = failing or swales
    message = " ".join(swale.summary for swale in shown)
    message += " The shear allowed is the lining's rating, such as WisDOT's, and not a limit of the chapter."
    shape, status = union(swale.shape for swale in shown), Status.FLAG if failing else Status.MET
    return RuleResult(status, message, shape=shape, remedy=join_sentences(remedies))
