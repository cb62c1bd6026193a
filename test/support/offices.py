"""An office with a register, for tests of cases and of what follows a review."""

from datetime import date

from sites import FAR, box, write_layers, write_submission

import planreview
from planreview.core.cases.register import list_cases
from planreview.core.jobs.events import record_event
from planreview.core.jobs.saved_review import open_review
from planreview.core.model.events import Event
from planreview.core.model.steps import Step
from planreview.core.office.settings import load_office


def paving(*corners, **more):
    return {
        "disturbed": [box(*corners)],
        "impervious_proposed": [(box(*corners), {"surface": "pavement"})],
    } | more


class RegisterOffice:
    def __init__(self, top, settings=""):
        self.top, self.register, self.file = top, top / "cases", top / "office.toml"
        self.register.mkdir()
        maps = {"closed_watersheds": [FAR], "thermal_watersheds": [FAR], "trout_streams": [FAR.boundary]}
        write_layers(top / "maps.gpkg", **maps)
        self.file.write_text(
            f"register = 'cases'\nreference = 'maps.gpkg'\njurisdiction = 'county'\n{settings}"
        )

    def review(self, name, facts=None, **layers):
        """Its permit number is its name, unless the facts say otherwise."""
        stated = {"permit_number": name, "application_date": "2026-03-02", "declared_soil_loss": 3}
        plan = write_submission(self.top / "inbox" / name, stated | (facts or {}), **layers)
        planreview.review(plan, self.register / name, office=self.file)
        return open_review(self.register / name)

    def log(self, name, step, when, files=(), **more):
        event = Event(Step(step), date.fromisoformat(when), "A Reviewer", **{"reason": "As recorded."} | more)
        return record_event(self.register / name, event, files, despite_open_items=True)

    def cases(self, today="2026-04-02"):
        return list_cases(self.register, date.fromisoformat(today), load_office(self.file).day_count)
