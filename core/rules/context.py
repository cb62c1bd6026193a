"""All that the rules may look at: one plan's facts and measures, and the office's settings."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from shapely.geometry.base import BaseGeometry

from ..gis.shapes import sqft
from ..gis.units import round_half_up, tenth_ft, whole_sqft
from ..model.facts import Facts, LandUse
from ..model.measure_names import MEASURES
from ..model.measured import Length, Measurements
from ..model.needs import LOCATION, PARCEL_SITE
from ..model.plan import Role
from ..model.terrain import SiteWatershed
from ..office.settings import Office
from ..ordinance.catalog import load_catalog
from ..ordinance.figures import Figures, fill_in_figures

DEVELOPED_USES = (LandUse.COMMERCIAL, LandUse.INDUSTRIAL, LandUse.INSTITUTIONAL, LandUse.MULTIFAMILY)
# The facts that stand in for each input, on the applicant's figures.
_DECLARED_FOR = {
    **dict.fromkeys(("disturbed", "strip"), ("declared_disturbed_sqft",)),
    "impervious_proposed": ("declared_new_impervious_sqft", "declared_replaced_impervious_sqft"),
    "impervious_existing": ("earlier_impervious_sqft",),
}
_SLIVER_SQFT = 10  # less new surface than this, beside replaced surface, is two lines meant to be one


@dataclass(frozen=True)
class AreaRange:
    """What an area is known to lie between. `most` is None where a missing input leaves it open."""

    least: float
    most: float | None


@dataclass(frozen=True, kw_only=True)
class RuleContext(Measurements):
    """One plan's measurements and facts, with the office's settings and the ordinance's figures."""

    facts: Facts
    office: Office
    figures: Figures  # today's for a new review; for a saved one, those that it was made with
    plan_measures: Mapping[str, float | None]  # as just taken, or as review.json has them
    has_permit: bool | None = None  # for a claimed revision to revise. None where no register could tell
    newer_rules: frozenset[str] = frozenset()  # the ids of those that a saved review was made without

    def fingerprint(self, key: str) -> str | None:
        """What tells whether an input has changed. A measure's is its value. None where there is none."""
        if self.as_declared and key in _DECLARED_FOR:
            return str([getattr(self.facts, fact) for fact in _DECLARED_FOR[key]])
        if key in self.fingerprints or key not in MEASURES:
            return self.fingerprints.get(key)
        return str(None if (value := self.measures[key]) is None else float(value))

    def takes_reading(self, reading: str, choice: str) -> bool:
        """Whether the office takes that choice for an unsettled passage of the ordinance."""
        return self.office.readings[reading] == choice

    def describe_duty(self, citation: str) -> str:
        """What a standard asks, in our words and with this review's figures."""
        return fill_in_figures(load_catalog()[citation].duty, self.figures)

    def need_for_layer(self, layer: str) -> str:
        """The input to ask for where an office layer could not speak for the site: it, or a location."""
        return layer if self.located else PARCEL_SITE if self.as_declared else LOCATION

    @property
    def site_watersheds(self) -> list[SiteWatershed]:
        """The closed watersheds that the DEM puts the site in."""
        watersheds = self.drainage.watersheds if self.drainage else ()
        return [watershed for watershed in watersheds if watershed.site_lies_in]

    @property
    def site_is_developed(self) -> bool | None:
        """Whether the existing use is one that 14.07(4) lists. None where it is not stated."""
        use = self.facts.existing_use
        return None if use is None else use in DEVELOPED_USES

    @property
    def proposed_is_known(self) -> bool:
        return Role.IMPERVIOUS_PROPOSED in self.sent

    @property
    def existing_is_known(self) -> bool:
        return Role.IMPERVIOUS_EXISTING in self.sent or self.facts.existing_use is LandUse.UNDEVELOPED

    @property
    def impervious_needs(self) -> tuple[str, ...]:
        """The impervious layers that were not sent and would tell more."""
        known = {"impervious_proposed": self.proposed_is_known, "impervious_existing": self.existing_is_known}
        return tuple(role for role, is_known in known.items() if not is_known)

    @cached_property
    def disturbed_sqft(self) -> int:
        return self._area_sqft(self.disturbed, self.facts.declared_disturbed_sqft)

    @property
    def disturbed_or_paved_sqft(self) -> int:
        declared = max(self.disturbed_sqft, self.proposed_sqft)
        return declared if self.as_declared else self.ledger.disturbed_or_paved_sqft

    @cached_property
    def new_sqft(self) -> int:
        return self._area_sqft(self.ledger.new, self.facts.declared_new_impervious_sqft)

    @cached_property
    def replaced_sqft(self) -> int:
        return self._area_sqft(self.ledger.replaced, self.facts.declared_replaced_impervious_sqft)

    @cached_property
    def proposed_sqft(self) -> int:
        return self._area_sqft(self.ledger.proposed, self.new_sqft + self.replaced_sqft)

    @cached_property
    def added_sqft(self) -> int:
        """Impervious area added since 2001, before any credit for older surface removed."""
        earlier = max(self.facts.earlier_impervious_sqft or 0, sqft(self.ledger.cumulative))
        return self._area_sqft(self.ledger.cumulative, self.new_sqft + earlier)

    def _area_sqft(self, shape: BaseGeometry, declared: float | None) -> int:
        """An area as measured or, on the applicant's figures, as declared. It is 0 where it is not known."""
        return whole_sqft(declared or 0) if self.as_declared else sqft(shape)

    @property
    def new_is_known(self) -> bool:
        is_declared = self.facts.declared_new_impervious_sqft is not None
        return is_declared if self.as_declared else self.proposed_is_known

    @property
    def cumulative_needs(self) -> tuple[str, ...]:
        """The layers, or the declared figures, that the impervious area added since 2001 lacks."""
        if not self.as_declared:
            return self.impervious_needs
        is_known = self.existing_is_known or self.facts.earlier_impervious_sqft is not None
        needs = () if self.new_is_known else ("declared_new_impervious_sqft",)
        return needs if is_known else (*needs, "earlier_impervious_sqft")

    @property
    def ground_sqft(self) -> int | None:
        """The ground that the site and the work cover. Declared work that fits is taken as on the site."""
        if not self.as_declared:
            return self.ledger.ground_sqft
        fits = sqft(self.site) >= max(self.disturbed_sqft, self.proposed_sqft, self.added_sqft)
        return sqft(self.site) if fits and self.disturbed_sqft else None

    @cached_property
    def cumulative_sqft(self) -> int:
        """Impervious area added since 2001, as far as the layers show it."""
        return max(0, self.added_sqft - self._removal_credit_sqft)

    @property
    def _removal_credit_sqft(self) -> int:
        return self.ledger.older_removed_sqft if self.takes_reading("cumulative_impervious", "net") else 0

    @cached_property
    def cumulative_range(self) -> AreaRange:
        """The least and the most that the impervious area added since 2001 can be, in square feet."""
        least, most = self.built_out_sqft, self.built_out_sqft + self.ledger.undated_standing_sqft
        if self.takes_reading("cumulative_impervious", "net"):
            least = max(0, least - self.ledger.undated_removed_sqft)
        is_complete, elsewhere = (
            (self.history.is_complete, self.history.elsewhere_sqft) if self.history else (True, 0)
        )
        on_site = self.ground_sqft if self.cumulative_needs or self.facts.plat or not is_complete else most
        return AreaRange(least, None if on_site is None or elsewhere is None else on_site + elsewhere)

    @property
    def allowance_sqft(self) -> int | None:
        """What the lots may still build. None where no allowance is given."""
        allowed = [lot.allowance_sqft for lot in self.lots if lot.allowance_sqft is not None]
        return sum(allowed) if allowed else None

    @property
    def built_out_sqft(self) -> int:
        """Impervious area added since 2001, once the lots have built their allowance."""
        return max(0, self.added_sqft + (self.allowance_sqft or 0) - self._removal_credit_sqft)

    @property
    def has_empty_lots(self) -> bool:
        if any(lot.is_empty is None for lot in self.lots):
            are_all_built = all(lot.impervious_proposed_sqft for lot in self.lots)
            return self.ledger.existing.is_empty and not are_all_built
        return self.as_declared or any(lot.is_empty for lot in self.lots)

    @property
    def lots_will_be_built(self) -> bool:
        """Whether the surface that is drawn is only a floor: on a plat, or a survey map with empty lots."""
        return bool(self.facts.plat or (self.facts.csm and self.has_empty_lots) or self.allowance_sqft)

    @property
    def builds_new_surface(self) -> bool:
        """Whether the project adds more than a sliver of impervious surface, or a plat's lots will."""
        least_sqft = _SLIVER_SQFT if self.replaced_sqft else 1
        return self.new_sqft >= least_sqft or bool(self.facts.plat or self.allowance_sqft)

    @property
    def builds_nothing(self) -> bool:
        """Whether the work is known to lay no impervious surface, as with a trench or dredging."""
        return self.new_is_known and not (self.proposed_sqft or self.lots_will_be_built)

    @property
    def proposed_kinds(self) -> list[str]:
        """The kinds of surface that the plan draws."""
        return [kind for kind, shape in self.ledger.proposed_by_kind.items() if sqft(shape)]

    @property
    def catchers_are_known(self) -> bool:
        """Whether the plan's barriers or traps are marked, or it is known to have none."""
        return Role.SEDIMENT_BARRIERS in self.sent or Role.SEDIMENT_TRAPS in self.sent

    @property
    def earthwork_is_measured(self) -> bool:
        return self.grading is not None and self.grading.cut_cy is not None

    @property
    def cut_and_fill_cy(self) -> tuple[float | None, float | None]:
        """Cut and fill as measured from the finished grade, or else as declared."""
        if self.grading and self.earthwork_is_measured:
            return self.grading.cut_cy, self.grading.fill_cy
        return self.facts.cut_cy, self.facts.fill_cy

    @cached_property
    def measures(self) -> dict[str, float | None]:
        """Every declared measure by its key. None where the inputs, or a saved review, do not give it."""
        values = {**self.plan_measures, **self._derived_measures()}
        values |= self._declared_measures() if self.as_declared else {}
        return {key: values.get(key) for key in MEASURES}

    def _declared_measures(self) -> dict[str, float | None]:
        """On the applicant's figures: each area that was declared, and none that needs the work's shape."""
        has_replaced = self.facts.declared_replaced_impervious_sqft is not None
        areas = {
            "site_sqft": (sqft(self.site), self.located),
            "disturbed_sqft": (self.disturbed_sqft, self.facts.declared_disturbed_sqft is not None),
            "impervious_new_sqft": (self.new_sqft, self.new_is_known),
            "impervious_replaced_sqft": (self.replaced_sqft, has_replaced),
            "impervious_proposed_sqft": (self.proposed_sqft, self.new_is_known and has_replaced),
            "impervious_cumulative_sqft": (self.cumulative_sqft, not self.cumulative_needs),
        }
        unmeasured = dict.fromkeys(key for key in self._derived_measures() if key.endswith("_sqft"))
        return unmeasured | {key: area if is_known else None for key, (area, is_known) in areas.items()}

    def _derived_measures(self) -> dict[str, float | None]:
        """Those that follow from the shapes that are kept, and so move with a reading or a decision."""
        ledger, (cut, fill) = self.ledger, self.cut_and_fill_cy
        impervious = {
            "impervious_proposed_sqft": sqft(ledger.proposed),
            "impervious_new_sqft": sqft(ledger.new),
            "impervious_replaced_sqft": sqft(ledger.replaced),
            "impervious_cumulative_sqft": self.cumulative_sqft,
        }
        no_impervious_layer = not self.proposed_is_known and Role.IMPERVIOUS_EXISTING not in self.sent
        return {
            "disturbed_sqft": self.disturbed_sqft,
            "disturbed_off_site_sqft": self.disturbed_off_site_sqft,
            "strip_sqft": self.strip.on_site_sqft,
            "strip_interior_sqft": self.strip.interior_sqft,
            "strip_off_site_sqft": self.strip.off_site_sqft,
            **(impervious if self.proposed_is_known else dict.fromkeys(impervious)),
            "impervious_undated_sqft": None if no_impervious_layer else self.ledger.undated_standing_sqft,
            "earthwork_cy": None if cut is None or fill is None else round_half_up(cut + fill, 1),
            "longest_drive_ft": _length_ft(self.drive, self.facts.longest_drive_ft),
            "channel_disturbed_ft": _length_ft(self.channel, self.facts.channel_disturbed_ft),
            "cold_water_distance_ft": None if self.disturbed.is_empty else self.trout.distance_ft,
            "disturbed_in_closed_watershed_sqft": self._disturbed_in_closed_watershed_sqft,
            **self._site_runoff_measures(),
            "channel_velocity_fps": max((s.velocity_fps for s in self.swales if not s.problem), default=None),
            "channel_shear_psf": max((s.shear_psf for s in self.swales if not s.problem), default=None),
        }

    def _site_runoff_measures(self) -> dict[str, float | None]:
        if (runoff := self.site_runoff) is None:
            return {}
        return {
            "unprotected_sqft": runoff.uncaught_sqft if self.catchers_are_known else None,
            "slope_above_barrier_ft": runoff.longest_run_ft,
            "worst_slope_pct": runoff.worst_slope.slope_pct if runoff.worst_slope else None,
            "worst_slope_ft": runoff.worst_slope.length_ft if runoff.worst_slope else None,
        }

    @property
    def _disturbed_in_closed_watershed_sqft(self) -> int | None:
        if not self.closed.found and self.drainage and self.drainage.sure and self.site_watersheds:
            return self.drainage.disturbed_in_closed_watershed_sqft
        return self.closed.disturbed_sqft if self.closed.found or self.closed.mapped else None


def _length_ft(measured: Length | None, stated_ft: float | None) -> float | None:
    if measured is not None:
        return measured.feet
    return None if stated_ft is None else tenth_ft(stated_ft)
