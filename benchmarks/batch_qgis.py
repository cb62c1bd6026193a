"""Take a review's main measurements with QGIS's own algorithms, and print the seconds for each submission.

batch.py runs this in QGIS's Python:  batch_qgis.py INBOX REFERENCE
The reference layers are loaded, repaired and indexed once, outside the time. No file is written.
"""

import json
import sys
import time
from pathlib import Path

from qgis.analysis import QgsNativeAlgorithms
from qgis.core import QgsApplication, QgsProcessingContext, QgsProcessingFeedback, QgsVectorLayer


def run(name: str, **parameters: object) -> QgsVectorLayer:
    context = QgsProcessingContext()
    algorithm = QgsApplication.processingRegistry().algorithmById(f"native:{name}")
    results, _ = algorithm.run(
        {**parameters, "OUTPUT": "memory:"}, context, QgsProcessingFeedback(), {}, False
    )
    return context.takeResultLayer(results["OUTPUT"])


def open_layer(path: Path, name: str) -> QgsVectorLayer:
    return QgsVectorLayer(f"{path}|layername={name}", name, "ogr")


def area(layer: QgsVectorLayer) -> float:
    return sum(feature.geometry().area() for feature in layer.getFeatures())


def measure(plan: Path, reference: dict[str, QgsVectorLayer]) -> dict[str, float]:
    site, disturbed, proposed, existing = (
        run("dissolve", INPUT=open_layer(plan, name))
        for name in ("site", "disturbed", "impervious_proposed", "impervious_existing")
    )
    near_line = run("buffer", INPUT=run("polygonstolines", INPUT=site), DISTANCE=5, SEGMENTS=32)
    strip = run("clip", INPUT=disturbed, OVERLAY=near_line)
    to_stream = run("shortestline", SOURCE=disturbed, DESTINATION=reference["trout_streams"])
    closed = run("clip", INPUT=disturbed, OVERLAY=reference["closed_watersheds"])
    return {
        "site_sqft": area(site),
        "disturbed_sqft": area(disturbed),
        "disturbed_off_site_sqft": area(run("difference", INPUT=disturbed, OVERLAY=site)),
        "strip_sqft": area(run("clip", INPUT=strip, OVERLAY=site)),
        "strip_off_site_sqft": area(run("difference", INPUT=strip, OVERLAY=site)),
        "impervious_proposed_sqft": area(proposed),
        "impervious_new_sqft": area(run("difference", INPUT=proposed, OVERLAY=existing)),
        "impervious_replaced_sqft": area(run("clip", INPUT=proposed, OVERLAY=existing)),
        "disturbed_in_closed_watershed_sqft": area(closed),
        "cold_water_distance_ft": min(line.geometry().length() for line in to_stream.getFeatures()),
    }


def main(inbox: Path, county: Path) -> None:
    reference = {
        name: run("fixgeometries", INPUT=open_layer(county, name))
        for name in ("closed_watersheds", "trout_streams")
    }
    for layer in reference.values():
        layer.dataProvider().createSpatialIndex()
    start = time.perf_counter()
    measures = {plan.stem: measure(plan, reference) for plan in sorted(inbox.glob("*.gpkg"))}
    print(json.dumps({"seconds": (time.perf_counter() - start) / len(measures), "measures": measures}))


if __name__ == "__main__":
    application = QgsApplication([], False)
    application.initQgis()
    provider = QgsNativeAlgorithms()
    application.processingRegistry().addProvider(provider)
    main(Path(sys.argv[1]), Path(sys.argv[2]))
    application.exitQgis()
