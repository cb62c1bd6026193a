"""The facts that can still change a review's answer, so that no others need be asked."""

from ..model.facts import FACT_SPECS
from ..model.findings import PermitStatus
from ..model.review import Review
from .lookup import unclaimed_exemptions
from .relevance import inputs_to_request

_FACTS_FOR_LAYERS = {"drives": "longest_drive_ft", "channels": "channel_disturbed_ft"}
# By our judgment of how often each settles a permit. The rest follow in the order of the form.
_LIKELIEST = (
    *("declared_disturbed_sqft", "declared_new_impervious_sqft", "proposed_use", "existing_use"),
    *("exemptions", "earlier_impervious_sqft", "longest_drive_ft", "cut_cy", "fill_cy"),
    *("channel_disturbed_ft", "plat", "csm"),
)
_TIMES_OF_CONCENTRATION = ("tc_pre_min", "tc_post_min")


def open_questions(review: Review) -> list[str]:
    """The keys of the facts to ask for: first those that the documents leave in doubt, then the likeliest."""
    permits, has_stormwater = review.permits, review.permits["stormwater"] is PermitStatus.REQUIRED
    wanted = {_FACTS_FOR_LAYERS.get(need, need) for need in inputs_to_request(review)}
    if any(permit.may_be_required and unclaimed_exemptions(review, key) for key, permit in permits.items()):
        wanted |= {"exemptions", "proposed_use"}
    if review.settings.as_declared and "earlier_impervious_sqft" in wanted:
        wanted.add("existing_use")  # undeveloped ground has none
    if has_stormwater:
        wanted |= {*(_TIMES_OF_CONCENTRATION if review.runoff and not review.ponds else ())}
        wanted |= {"declared_replaced_impervious_sqft"} if review.settings.as_declared else set()
    unstated = (key for key in (*_LIKELIEST, *FACT_SPECS) if getattr(review.facts, key) in (None, ()))
    doubts = review.packet.questions(review.settings.facts)
    return list(dict.fromkeys([*doubts, *(key for key in unstated if key in wanted)]))
