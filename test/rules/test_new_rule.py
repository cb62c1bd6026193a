"""A made-up measure and rule, added to a copy of the source just as a developer would add them."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from sites import box, contents, lost, write_submission

import planreview
from planreview.core.model.measure_names import MEASURES
from planreview.core.rules import engine
from planreview.core.rules.rule import RULES_BY_ID

ROOT = Path(planreview.__file__).parent
MEASURING = """
@plan_measure
def wooded_sqft(plan, surroundings):
    if plan.land_cover is None:
        return None
    return sum(sqft(area.shape) for area in plan.land_cover if area.fields["cover"] == "woodland")
"""
DECLARATION = '\nMEASURES["wooded_sqft"] = ("Wooded ground", "sq ft")\n'
# It does not rest on its value, so only the measure's own fingerprint can make a decision stale.
RULE = """
@rule("Woodland", "14.06(6)", RuleKind.EROSION_TRIGGER, "wooded_sqft", rests_on_value=False)
def erosion_woodland(context, findings):
    area = context.measures["wooded_sqft"]
    if area is None:
        return unknown_result("The wooded area is not known", "land_cover")
    return check_trigger("Woods cover", area, context.figures["erosion_wooded_sqft"])
"""
THRESHOLD = """
[figures.erosion_wooded_sqft]
label = "Woodland that needs an erosion control permit"
comparison = ">"
value = 3000
unit = "sq ft"
clause = "14.06(6)"
"""
ADDITIONS = {
    "core/measures/plan_measures.py": MEASURING,
    "core/model/measure_names.py": DECLARATION,
    "core/rules/erosion.py": RULE,
    "core/ordinance/figures.toml": THRESHOLD,
}
PRELUDE = """
import json, sys
from pathlib import Path
import planreview
from planreview.core.dock.pages import figures_page
from planreview.core.jobs.decide import decide
from planreview.core.jobs.saved_review import open_review
from planreview.core.model.findings import Action, Status

folder, seen = Path("review"), {}

def enter(rule, action, status=None):
    decide(folder, open_review(folder).finding(rule), action, status=status, name="A", reason="Seen.")

def look(name):
    seen[name] = {
        "json": json.loads((folder / "review.json").read_text("utf-8")),
        "report": (folder / "report.html").read_text("utf-8"),
        "figures": figures_page(open_review(folder), 100),
    }
"""


@pytest.fixture(scope="module")
def run_extended(tmp_path_factory):
    """Run some steps in a folder under the extended product, and return what each `look` saw."""
    package = tmp_path_factory.mktemp("extended") / "planreview"
    for name in ("core", "styles"):
        shutil.copytree(ROOT / name, package / name)
    for name in ("__init__.py", "metadata.txt"):
        shutil.copy(ROOT / name, package)
    for name, addition in ADDITIONS.items():
        with (package / name).open("a", encoding="utf-8") as file:
            file.write(addition)

    def run(folder, steps):
        script = [sys.executable, "-c", f"{PRELUDE}{steps}\nprint(json.dumps(seen))"]
        environment = os.environ | {"PYTHONPATH": str(package.parent)}
        done = subprocess.run(script, cwd=folder, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    return run


def wooded(folder, width_ft, **layers):
    return write_submission(
        folder, land_cover=[(box(0, 300, width_ft, 400), {"cover": "woodland"})], **layers
    )


def finding(seen, rule="erosion_woodland"):
    return next((finding for finding in seen["json"]["findings"] if finding["rule"] == rule), None)


def test_a_new_measure_is_saved_shown_kept_and_fingerprinted(run_extended, tmp_path):
    small = [box(20, 20, 30, 30)]
    wooded(tmp_path / "plan", 43, disturbed=small)
    wooded(tmp_path / "revised", 51, disturbed=small)
    steps = """
planreview.review("plan", folder); look("new")
enter("erosion_woodland", Action.OVERRIDE, Status.DOES_NOT_APPLY); look("decided")
planreview.review("plan", folder); look("same")
planreview.review("revised", folder); look("revised")
"""
    seen = run_extended(tmp_path, steps)
    for step in ("new", "decided"):
        assert seen[step]["json"]["measures"]["wooded_sqft"] == 43 * 100
        assert finding(seen[step])["value"] == 4300
        for page in (seen[step]["report"], seen[step]["figures"]):
            assert "4,300 sq ft" in page.partition("Wooded ground")[2].partition("</tr>")[0]
    permits = [seen[step]["json"]["permits"]["erosion"] for step in seen]
    assert permits == ["required", "not_triggered", "not_triggered", "required"]
    assert finding(seen["same"])["decision"]["changed"] == []
    assert finding(seen["revised"])["decision"]["changed"] == ["wooded_sqft"]


def test_a_review_from_before_them_shows_and_takes_entries_as_it_would_have(run_extended, tmp_path):
    permeable = [(box(20, 20, 60, 40), {"surface": "permeable_approved"})]
    planreview.review(wooded(tmp_path / "plan", 43, impervious_proposed=permeable), tmp_path / "review")
    saved, files = planreview.load(tmp_path / "review"), contents(tmp_path / "review")
    opened = run_extended(tmp_path, 'look("opened")')
    assert contents(tmp_path / "review") == files
    steps = """
enter("erosion_plat", Action.ANNOTATE); look("noted")
enter("permeable_approval", Action.OVERRIDE, Status.NOT_MET); look("counted")
enter("erosion_disturbed_area", Action.OVERRIDE, Status.DOES_NOT_APPLY); look("ruled_out")
enter("erosion_discretion", Action.ANSWER, Status.APPLIES); look("required")
"""
    seen = opened | run_extended(tmp_path, steps)
    assert set(lost(saved, seen["noted"]["json"])) == {".findings.history", ".journal"}
    for step in seen.values():
        assert step["json"]["measures"].keys() == saved["measures"].keys() and not finding(step)
        assert "Wooded" not in step["report"] + step["figures"]
    assert seen["counted"]["json"]["measures"]["impervious_proposed_sqft"] == 40 * 20
    permits = [seen[step]["json"]["permits"]["erosion"] for step in ("counted", "ruled_out", "required")]
    assert permits == ["required", "not_triggered", "required"]


def test_every_file_of_rules_is_applied():
    files = (ROOT / "core" / "rules").glob("*.py")
    written = sum(
        len(re.findall(r"\n@(?:pond_|runoff_|_practice_)?rule\(", file.read_text("utf-8"))) for file in files
    )
    assert written == len(engine.RULES) == len(RULES_BY_ID)


def test_a_permit_is_settled_before_any_standard_reads_it():
    order = list(engine.RULES)
    last = max(place for place, rule in enumerate(order) if rule.bears_on_a_permit)
    assert last < order.index(RULES_BY_ID["five_foot_strip"])


def test_whatever_a_rule_rests_on_has_a_fingerprint(example_review):
    known = json.loads((example_review / "measured.json").read_text("utf-8"))["measured"]["prints"]
    if_any = {"pond_model", "ponds_as_drawn", "buildings", "size_doubt"}  # only where there is such a thing
    if_any |= {"soil_loss_worksheet", "drawn_slope", "swales", "sediment_traps", "tracking_pads"}
    assert {key for rule in engine.RULES for key in rule.rests_on} <= {*known, *if_any, *MEASURES}
