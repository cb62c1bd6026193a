from typing import Any

from ...core.base.errors import InputError
from ...core.model.facts import FACT_SPECS
from ...core.ordinance.figures import STORM_YEARS
from ..base import AlgorithmRun, Outputs, number_parameter, toml_parameter
from ..review_algorithms import MeasureAlgorithm
from ..snapshot import add_role_parameters

_TC_FACTS = ("tc_pre_min", "tc_post_min")
_PHASES = ("before", "after")


class Runoff(MeasureAlgorithm):
    key = "runoff"
    title = "Check runoff"
    help_text = (
        "Works out curve numbers from the soils, land cover and impervious layers, and from them the runoff "
        "depth, volume and peak flow in the six design storms, before and after development.\n"
        "Soils come from the reference layers. Without a time of concentration, peaks are unknown. A facts "
        "file can give flow paths, and the applicant's own figures to compare.\n"
        "Disturbed ground drops one soil group, unless the land cover's field restored says yes. "
        "It routes no ponds, and never says that rate control is met."
    )
    layer_name = "drainage_areas"
    field_types = {
        "name": str,
        "area_sqft": int,
        **{f"cn_{phase}": float for phase in _PHASES},
        **{f"peak_{years}yr_{phase}_cfs": float for years in STORM_YEARS for phase in _PHASES},
    }
    uses_reference = True

    def initAlgorithm(self, configuration: object = None) -> None:
        add_role_parameters(self, "SITE", "PARCELS", "DISTURBED", "IMPERVIOUS_PROPOSED")
        add_role_parameters(self, "IMPERVIOUS_EXISTING", "LAND_COVER", "DRAINAGE_AREAS")
        for key in _TC_FACTS:
            self.add_parameter(number_parameter(key.upper(), f"{FACT_SPECS[key].label} (min)"))
        about = "An application.toml, for its [runoff] table and whether the soil will be restored."
        self.add_parameter(toml_parameter("FACTS", "Facts"), about)
        self.add_office_parameters("REFERENCE")
        self.add_sink("Runoff by drainage area")
        self.add_file_destination("REPORT", "Tables and hydrograph", "HTML files (*.html)")
        self.add_outputs("number", CN_BEFORE="Composite curve number before")
        self.add_outputs("number", CN_AFTER="Composite curve number after")

    def facts_from(self, run: AlgorithmRun) -> dict[str, Any]:
        from ...core.intake.documents.application import read_application

        path = run.path("FACTS")
        times = {key: minutes for key in _TC_FACTS if (minutes := run.number(key.upper())) is not None}
        return {**(read_application(path).facts if path else {}), **times}

    def work(self, run: AlgorithmRun) -> Outputs:
        from ...core.base.atomic import write_atomically
        from ...core.outputs.report.report import RUNOFF_PAGE, runoff_html

        review = self.review_in_memory(run)
        if review.runoff is None:
            raise InputError(
                "There is nothing to work from. Give a land cover layer, and reference layers with soils."
            )
        for text in review.runoff.missing:
            run.feedback.pushWarning(text)
        page = run.output_path("REPORT")
        write_atomically(page, RUNOFF_PAGE.seal(runoff_html(review)), RUNOFF_PAGE.is_ours)
        total = review.runoff.total
        numbers = {"CN_BEFORE": total.before.curve_number, "CN_AFTER": total.after.curve_number}
        return {**self.write_results(run, review), "REPORT": str(page), **numbers}
