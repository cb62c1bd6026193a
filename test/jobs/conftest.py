import pytest
from sites import FAR, box, write_layers, write_submission

import planreview
from planreview.core.jobs.saved_review import open_review

REBUILT = [(box(100, 100, 150, 140), {"built": "1990"})]


@pytest.fixture
def review_round(tmp_path):
    """Review a commercial rebuild, with work 2 ft from the west line, into the folder of that name."""

    def review(name="first", facts=None, office=None, **layers):
        drawn = {
            "disturbed": [box(2, 100, 202, 150)],
            "impervious_proposed": REBUILT,
            "impervious_existing": REBUILT,
        }
        stated = {"existing_use": "commercial", "proposed_use": "commercial", "declared_soil_loss": 3}
        plan = write_submission(tmp_path / "plan", stated | (facts or {}), **drawn | layers)
        maps = {"closed_watersheds": [FAR], "thermal_watersheds": [FAR], "trout_streams": [FAR.boundary]}
        reference = tmp_path / "reference.gpkg"
        if not reference.exists():
            write_layers(reference, **maps)
        planreview.review(plan, tmp_path / name, reference=reference, office=office)
        return tmp_path / name, open_review(tmp_path / name)

    return review
