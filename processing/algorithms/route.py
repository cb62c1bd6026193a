from qgis.core import Qgis

from ...core.base.errors import InputError
from ..base import Algorithm, AlgorithmRun, Outputs, toml_parameter
from ..worker import run_in_own_thread


class Route(Algorithm):
    key = "route"
    title = "Route storms through ponds"
    group_name = "Measure"
    help_text = (
        "Routes each storm of a pond model through its subcatchments, ponds and junctions, and lists every "
        "peak flow, level and storage. The site may be anywhere.\n"
        "A pond that is overtopped or has tailwater is flagged. Its figures are left empty, with all those "
        "below it. To check a model against a plan, review the plan with the model."
    )

    def initAlgorithm(self, configuration: object = None) -> None:
        self.add_parameter(toml_parameter("MODEL", "Pond model", optional=False))
        self.add_sink("Routed peaks", Qgis.ProcessingSourceType.Vector)
        self.add_outputs("number", FLAGGED="Rows that are overtopped or have tailwater")

    def work(self, run: AlgorithmRun) -> Outputs:
        from ...core.jobs.route import COLUMNS, FLAGS, route_file

        if (path := run.path("MODEL")) is None:
            raise InputError("No pond model was given. Choose its TOML file.")
        routed = run_in_own_thread(route_file, path, progress=run.progress)
        for line in routed.format_lines():
            run.feedback.pushConsoleInfo(line)
        for note in routed.notes:
            run.feedback.pushWarning(note)
        fields = {"storm": str, "node": str, **dict.fromkeys(COLUMNS, float), **dict.fromkeys(FLAGS, bool)}
        peaks = [(storm, *node) for storm, nodes in routed.storms.items() for node in nodes.items()]
        rows = ((None, [storm, node, *map(values.get, (*COLUMNS, *FLAGS))]) for storm, node, values in peaks)
        return {
            "OUTPUT": run.write_features(fields, Qgis.WkbType.NoGeometry, rows),
            "FLAGGED": sum(any(map(values.get, FLAGS)) for _, _, values in peaks),
        }
