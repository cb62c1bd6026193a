"""`planreview inspect` and `planreview blank`."""

import pickle
import re

from plan_forms_gis import gpkg, renamed, site, written

from planreview.cli.main import main
from planreview.core.gis import vectors
from planreview.core.intake.documents.application import read_application
from planreview.core.intake.inspection import inspect_submission
from planreview.core.intake.settings import IntakeSettings
from planreview.core.model.facts import FACT_SPECS
from planreview.core.model.plan import Role


def test_inspect_shows_a_refusal_and_then_its_remedy(tmp_path, capsys):
    folder = str(written(gpkg(renamed("Parcel", "Erosion", "C-PVMT")), tmp_path))
    assert main(["inspect", folder]) == 1
    assert re.search(r"(?s)Parcel +parcels.*Erosion +\(not used\).*would refuse", capsys.readouterr().out)
    assert main(["inspect", folder, "--layer", "disturbed=erosion"]) == 0
    assert re.search(
        r"(?s)! Layer 'C-PVMT' looks impervious.*60,000 sq ft is disturbed", capsys.readouterr().out
    )


def test_a_misspelled_fact_does_not_hide_the_layers(tmp_path):
    found = inspect_submission(
        written(gpkg(site()) | {"application.toml": b"plt = true"}, tmp_path), IntakeSettings()
    )
    assert "Did you mean 'plat'" in found.problem
    assert [layer.role for layer in found.layers] == [Role.SITE, Role.DISTURBED, Role.IMPERVIOUS_PROPOSED]
    assert pickle.loads(pickle.dumps(found)) == found


def test_a_blank_submission_can_be_filled_in_and_is_never_overwritten(tmp_path, each_engine, capsys):
    assert main(["blank", str(tmp_path)]) == 0
    facts, plan = tmp_path / "application.toml", tmp_path / "plan.gpkg"
    assert read_application(facts).facts == {}
    assert list(vectors.read_layer(plan, "impervious_existing"))[:4] == [
        "surface",
        "built",
        "removed",
        "connected",
    ]
    for name in ("site", "disturbed"):
        site()[name].to_file(plan, layer=name)
    filled = re.sub(r"(?m)^# (\w+ = )", r"\1", facts.read_text().partition("# Only if")[0]).replace(
        '""', '"a"'
    )
    facts.write_text(filled)
    found = inspect_submission(tmp_path, IntakeSettings())
    assert (found.problem, set(found.application.facts)) == (None, set(FACT_SPECS))
    assert all(layer.role == layer.name for layer in found.layers)
    assert main(["blank", str(tmp_path)]) == 1
    assert "already exists" in capsys.readouterr().err
    assert facts.read_text() == filled
