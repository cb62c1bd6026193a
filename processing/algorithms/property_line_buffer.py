from ..base import AlgorithmRun, Outputs
from ..review_algorithms import MeasureAlgorithm
from ..snapshot import add_role_parameters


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
