from typing import Any

from qgis.core import (
    Qgis,
    QgsCoordinateReferenceSystem,
    QgsFeature,
    QgsField,
    QgsFields,
    QgsProcessingOutputNumber,
    QgsProcessingParameterFeatureSink,
    QgsProcessingParameterFile,
)
from qgis.PyQt.QtCore import QMetaType

from ..base import Algorithm, Outputs, Run


class Route(Algorithm):
    key = "route"
    title = "Route storms through ponds"
    section = "Measure"
    about = (
        "Routes each storm of a pond model through its subcatchments, ponds and junctions, and lists every "
        "peak flow, level and storage. The site may be anywhere.\n"
        "A pond that is overtopped or has tailwater is flagged. Its figures are left empty, with all those "
        "below it. To check a model against a plan, review the plan with the model."
    )

    def initAlgorithm(self, configuration: Any = None) -> None:
        self.add(QgsProcessingParameterFile("MODEL", "Pond model", fileFilter="TOML (*.toml)"))
        self.add(
            QgsProcessingParameterFeatureSink("OUTPUT", "Routed peaks", Qgis.ProcessingSourceType.Vector)
        )
        self.addOutput(QgsProcessingOutputNumber("FLAGGED", "Rows that are overtopped or have tailwater"))

    def work(self, run: Run) -> Outputs:
        from ...core.base.errors import InputError
        from ...core.jobs.route import FIGURES, FLAGS, route_file

        path = run.path("MODEL")
        if path is None:
            raise InputError("No pond model was given. Choose its TOML file.")
        routed = run.core(lambda progress: route_file(path, progress))
        for line in routed.lines():
            run.feedback.pushConsoleInfo(line)
        for note in routed.notes:
            run.feedback.pushWarning(note)
        fields, kind = QgsFields(), QMetaType.Type
        for names, stored_as in (
            (("storm", "node"), kind.QString),
            (FIGURES, kind.Double),
            (FLAGS, kind.Bool),
        ):
            for name in names:
                fields.append(QgsField(name, stored_as))
        sink, place = self.parameterAsSink(
            run.parameters,
            "OUTPUT",
            run.context,
            fields,
            Qgis.WkbType.NoGeometry,
            QgsCoordinateReferenceSystem(),
        )
        flagged = 0
        for storm, nodes in routed.storms.items():
            for name, figures in nodes.items():
                row = QgsFeature(fields)
                row.setAttributes([storm, name, *map(figures.get, (*FIGURES, *FLAGS))])
                sink.addFeature(row)
                flagged += any(map(figures.get, FLAGS))
        return {"OUTPUT": place, "FLAGGED": flagged}


ALGORITHM = Route
