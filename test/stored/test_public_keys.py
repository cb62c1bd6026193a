"""Keys that users write or that scripts read, and that come from the names of fields."""

import json

from planreview.cli.main import main
from planreview.core.model.facts import FACT_SPECS


def test_an_application_takes_every_fact_that_it_took(stored):
    facts = json.loads((stored / "cases/oak/review.json").read_text("utf-8"))["facts"]
    assert facts.keys() - FACT_SPECS.keys() == {"runoff", "pond_model"}  # which are tables


def test_runoff_prints_the_keys_that_it_printed(capsys):
    main(["runoff", "--acres", "1", "--cn", "70", "--tc", "10", "--rain", "3", "--json"])
    assert json.loads(capsys.readouterr().out).keys() >= {
        *("acres", "impervious_acres", "curve_number", "tc_min", "rain_in", "distribution", "runoff_in"),
        *("volume_cuft", "volume_acft", "peak_cfs", "peak_hour"),
    }


def test_earthwork_prints_the_keys_that_it_printed(stored, capsys):
    main(["earthwork", str(stored / "sent/oak_addition/grading.xml"), "--json"])
    assert json.loads(capsys.readouterr().out).keys() >= {
        *("existing", "proposed", "cut_cy", "fill_cy", "earthwork_cy", "overlap_sqft"),
        *("deepest_cut_ft", "highest_fill_ft", "notes"),
    }
