"""Standing in for another version of the product."""

from dataclasses import replace
from decimal import Decimal

from planreview.core.base import version
from planreview.core.jobs import assembly
from planreview.core.ordinance.figures import COUNTY_FIGURES
from planreview.core.rules import engine
from planreview.core.store import migrations


def upgrade(monkeypatch, figures=None, **tests):
    """Another engine, with other county figures or other tests in the rules that are named."""
    for module in (assembly, migrations):
        monkeypatch.setattr(module, "ENGINE_VERSION", f"after {version.ENGINE_VERSION}")
    for name, value in (figures or {}).items():
        monkeypatch.setitem(COUNTY_FIGURES, name, replace(COUNTY_FIGURES[name], value=Decimal(value)))
    rules = tuple(replace(rule, test=tests.get(rule.name, rule.test)) for rule in engine.RULES)
    for module in (engine, assembly):
        monkeypatch.setattr(module, "RULES", rules)
