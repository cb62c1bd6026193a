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


def open_questions(review: Review) -> list[str]:
    """The keys of the facts to ask for: first those that the documents leave in doubt, then the likeliest."""
    permits = review.permits
    wanted = {_FACTS_FOR_LAYERS.get(need, need) for need in inputs_to_request(review)}
    if any(permit.may_be_required and unclaimed_exemptions(review, key) for key, permit in permits.items()):
        wanted |= {"exemptions", "proposed_use"}
    if review.settings.as_declared and "earlier_impervious_sqft" in wanted:
        wanted.add("existing_use")  # undeveloped ground has none
    if review.settings.as_declared and permits["stormwater"] is PermitStatus.REQUIRED:
        wanted.add("declared_replaced_impervious_sqft")
    unstated = (key for key in (*_LIKELIEST, *FACT_SPECS) if getattr(review.facts, key) in (None, ()))
    doubts = review.packet.questions(review.settings.facts)
    return list(dict.fromkeys([*doubts, *(key for key in unstated if key in wanted)]))
