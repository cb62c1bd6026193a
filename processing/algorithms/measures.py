"""Algorithms that measure one thing about the layers in a project."""

from dataclasses import replace
from typing import TYPE_CHECKING

from qgis.core import Qgis, QgsProcessingParameterRasterLayer

from ...core.base.errors import InputError
from ...core.model.facts import FACT_SPECS
from ...core.model.measure_names import MEASURES
from ...core.ordinance.figures import STORM_YEARS
from ...core.outputs.maps.styles import styles_on
from ..base import AlgorithmRun, Outputs, number_parameter, toml_parameter
from ..review_algorithms import MeasureAlgorithm, ReviewAlgorithm, project_request
from ..snapshot import PRACTICE_PARAMETERS, add_role_parameters

if TYPE_CHECKING:
    from ...core.jobs.review import ReviewRequest

_TC_FACTS = ("tc_pre_min", "tc_post_min")
_PHASES = ("before", "after")
_EROSION_MEASURES = ("unprotected_sqft", "slope_above_barrier_ft", "worst_slope_pct", "worst_slope_ft")


class MeasureAreas(MeasureAlgorithm):
    key = "measureareas"
    title = "Measure disturbed and impervious area"
    help_text = (
        "Measures the site, the disturbed area and the impervious ledger in square feet on the county grid, "
        "as a review does. Overlaps count once.\n"
        "QGIS's own $area is measured on the ellipsoid, and can fall on the other side of a threshold."
    )
    layer_name = "impervious"
    field_types = {"part": str, "label": str, "area_sqft": int}
    measure_keys = (
        *("site_sqft", "disturbed_sqft", "disturbed_off_site_sqft"),
        *("impervious_proposed_sqft", "impervious_new_sqft", "impervious_replaced_sqft"),
        *("impervious_cumulative_sqft", "impervious_undated_sqft"),
    )

    def initAlgorithm(self, configuration: object = None) -> None:
        add_role_parameters(
            self, "SITE", "PARCELS", "DISTURBED", "IMPERVIOUS_PROPOSED", "IMPERVIOUS_EXISTING"
        )
        self.add_office_parameters()
        self.add_sink("Impervious ledger")
        self.add_measure_outputs()

    def work(self, run: AlgorithmRun) -> Outputs:
        return self.write_results(run, self.review_in_memory(run))


class PropertyLineBuffer(MeasureAlgorithm):
    key = "propertylinebuffer"
    title = "Find work near a property line"
    help_text = (
        "Finds each piece of disturbed ground within five feet of a property line (14.11(5)), on either side "
        "of it, and says where it lies. Lines between the site's own lots are reported apart.\n"
        "Such work is lawful where the grade is restored. A piece is something to look at, not a violation."
    )
    layer_name = "strip"
    field_types = {"piece": int, "side": str, "where": str, "area_sqft": int, "closest_ft": float}
    measure_keys = ("strip_sqft", "strip_interior_sqft", "strip_off_site_sqft")

    def initAlgorithm(self, configuration: object = None) -> None:
        add_role_parameters(self, "SITE", "PARCELS", "DISTURBED")
        self.add_office_parameters()
        self.add_sink("Work near a property line")
        self.add_measure_outputs()
        self.add_outputs("number", PIECES="Pieces")

    def work(self, run: AlgorithmRun) -> Outputs:
        from ...core.model.findings import RuleKind

        review = self.review_in_memory(run)
        run.feedback.pushInfo(review.of_kind(RuleKind.STRIP)[0].message)
        return {**self.write_results(run, review), "PIECES": len(review.strip)}


class CheckColdWater(MeasureAlgorithm):
    key = "coldwater"
    title = "Check for cold water"
    help_text = (
        "Draws the shortest line from the disturbed area to a trout stream, with the stream's name, class "
        "and distance, and says whether the site lies in a thermal watershed (14.12(2)(f)).\n"
        "It reads the reference layers trout_streams and thermal_watersheds. By county guidance, thermal "
        "control turns on where the site drains; distance is only a screen.\n"
        "With no site, the disturbed area stands for it."
    )
    layer_name = "cold_water_line"
    wkb_type = Qgis.WkbType.MultiLineString
    field_types = {"stream": str, "trout_class": str, "distance_ft": float}
    measure_keys = ("cold_water_distance_ft",)
    uses_reference = True

    def initAlgorithm(self, configuration: object = None) -> None:
        add_role_parameters(self, "DISTURBED", "SITE")
        self.add_office_parameters("REFERENCE")
        self.add_sink("Nearest trout stream", Qgis.ProcessingSourceType.VectorLine)
        self.add_measure_outputs()
        self.add_outputs("text", STREAM="Stream", TROUT_CLASS="Trout class")
        thermal = "In a thermal watershed: yes, no or unknown"
        self.add_outputs("text", IN_THERMAL_WATERSHED=thermal, STATUS="Status of the finding")

    def adapt_request(self, request: "ReviewRequest") -> "ReviewRequest":
        if not (request.office.reference or request.office.sources):
            raise InputError("No reference layers were given. Choose them here, or in QGIS's options.")
        return replace(request, layers={"site": ("disturbed",), **request.layers})

    def work(self, run: AlgorithmRun) -> Outputs:
        from ...core.model.findings import RuleTopic
        from ...core.reviewing.lookup import findings_about

        review = self.review_in_memory(run)
        finding, water = findings_about(review, RuleTopic.COLD_WATER)[0], review.cold_water
        run.feedback.pushInfo(finding.message)
        return {
            **self.write_results(run, review),
            "STREAM": water.stream,
            "TROUT_CLASS": water.trout_class,
            "IN_THERMAL_WATERSHED": {True: "yes", False: "no", None: "unknown"}[water.in_thermal_watershed],
            "STATUS": finding.status.value,
        }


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

    def work(self, run: AlgorithmRun) -> Outputs:
        from ...core.base.atomic import write_atomically
        from ...core.intake.documents.application import read_application
        from ...core.outputs.report.report import RUNOFF_PAGE, runoff_html

        path = run.path("FACTS")
        times = {key: minutes for key in _TC_FACTS if (minutes := run.number(key.upper())) is not None}
        review = self.review_in_memory(run, {**(read_application(path).facts if path else {}), **times})
        if review.runoff is None:
            raise InputError(
                "There is nothing to work from. Give a land cover layer, and reference layers with soils."
            )
        run.log(warnings=review.runoff.missing)
        page = run.output_path("REPORT")
        write_atomically(page, RUNOFF_PAGE.seal(runoff_html(review)), RUNOFF_PAGE.is_ours)
        total = review.runoff.total
        numbers = {"CN_BEFORE": total.before.curve_number, "CN_AFTER": total.after.curve_number}
        return {**self.write_results(run, review), "REPORT": str(page), **numbers}


class ErosionControl(ReviewAlgorithm):
    key = "erosioncontrol"
    title = "Check where the runoff goes"
    group_name = "Measure"
    gives_fee = False
    help_text = (
        "Follows the water off the disturbed area, and maps the ground that silt fence and traps catch, each "
        "stretch of the edge where the rest leaves, and any fence or trap that takes too much.\n"
        "It needs an elevation model. With no practices, it still shows where the runoff leaves. With no "
        "site, the disturbed area stands for it. Its limits are screens and state standards, not the "
        "chapter's."
    )

    def initAlgorithm(self, configuration: object = None) -> None:
        add_role_parameters(self, "DISTURBED", *PRACTICE_PARAMETERS, "SITE")
        grade = QgsProcessingParameterRasterLayer("PROPOSED_SURFACE", "Finished grade", optional=True)
        self.add_parameter(grade, "A GeoTIFF. The worse of the two grades is reported.")
        self.add_office_parameters("DEM", "REFERENCE")
        self.add_review_outputs()
        self.add_outputs(
            "number", **{key.upper(): "{} ({})".format(*MEASURES[key]) for key in _EROSION_MEASURES}
        )

    def work(self, run: AlgorithmRun) -> Outputs:
        with project_request(run, {}) as request:
            if not request.office.dem:
                raise InputError("No elevation model was given. Choose one here, or in QGIS's options.")
            layers = {"site": ("disturbed",), **request.layers}
            office = replace(request.office, register=None)
            outputs = self.write_review(run, replace(request, layers=layers, office=office))
        if "runoff_ground" not in self.review.layers:
            raise InputError("The elevation model does not cover the disturbed area. Choose one that does.")
        file, titles, _ = self._layers_to_load
        shown = {style.source[0] for style in styles_on("erosion")}
        self._layers_to_load = (file, {name: titles[name] for name in titles if name in shown}, "Runoff")
        return outputs | {key.upper(): self.review.measures[key] for key in _EROSION_MEASURES}
