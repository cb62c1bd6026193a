"""Every citation resolves, and none prints a number that is in doubt."""

import re
from pathlib import Path

import planreview
from planreview.core.ordinance.catalog import load_catalog
from planreview.core.ordinance.figures import COUNTY_FIGURES
from planreview.core.ordinance.readings import READINGS
from planreview.core.rules.engine import RULES

ROOT = Path(planreview.__file__).parent
NUMBERED = re.compile(r"(?<![\w.])14\.\d\d(?!\d)(?: Table \d|(?:\(\w{1,2}\))*)(?:, \"[A-Z][\w -]+\")?")
# The catalog's own ids, and the one place that names a checklist item by its id.
EXEMPT = ("core/ordinance/", "core/reviewing/checklist.py")


def is_safe(citation):
    return citation in load_catalog() and load_catalog()[citation].citation == citation


def test_every_rule_figure_and_reading_cites_a_clause():
    cited = [item.clause for item in (*RULES, *COUNTY_FIGURES.values(), *READINGS.values())]
    assert [citation for citation in cited if not is_safe(citation)] == []


def test_every_clause_named_in_the_source_exists():
    files = [f for part in ("core", "cli", "processing", "plugin") for f in (ROOT / part).rglob("*")]
    named = {
        citation: file.name
        for file in files
        if file.suffix in (".py", ".html", ".txt")
        and not file.relative_to(ROOT).as_posix().startswith(EXEMPT)
        for citation in NUMBERED.findall(file.read_text("utf-8"))
    }
    assert len(named) > 40
    assert {citation: file for citation, file in named.items() if not is_safe(citation)} == {}


def test_every_link_in_a_review_lands_in_its_report(example_review):
    review, page = planreview.load(example_review), (example_review / "report.html").read_text("utf-8")
    linking = [*review["findings"], *review["fee"]["lines"], *review["checklist"], *review["deadlines"]]
    targets = {item["link"].removeprefix("report.html#") for item in linking} | set(
        re.findall('href="#(.*?)"', page)
    )
    assert targets <= set(re.findall(' id="(.*?)"', page))
