"""Standing in for another version of the product."""

from dataclasses import replace
from decimal import Decimal

from planreview.core.base import version
from planreview.core.ordinance.figures import COUNTY_FIGURES
from planreview.core.reviewing import assembly, entries, upgrades
from planreview.core.rules import docket


def upgrade(monkeypatch, figures=None, **tests):
    """Another build, with other county figures or other tests in the rules that are named."""
    for module in (assembly, entries, upgrades):
        monkeypatch.setattr(module, "build", lambda: f"after {version.build()}")
    for name, value in (figures or {}).items():
        monkeypatch.setitem(COUNTY_FIGURES, name, replace(COUNTY_FIGURES[name], value=Decimal(value)))
    rules = tuple(replace(rule, test=tests.get(rule.name, rule.test)) for rule in docket.RULES)
    for module in (docket, entries, assembly):
        monkeypatch.setattr(module, "RULES", rules)
