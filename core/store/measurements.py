"""measured.json: all that was measured, so that an entry need measure nothing again."""

import base64
import json
from pathlib import Path
from typing import Any

import shapely

from ..model.measured import Measurements
from ..model.review import MEASURED_JSON, Review
from .migrations import engine_of
from .serialization import deserialize, serialize_as

FORMAT = 1
_FILE_START = '{"planreview_measured":'


def write_measurements(path: Path, measured: Measurements, review: Review) -> None:
    """Write measured.json, with each distinct shape once, tied to the review that it was measured for."""
    shapes: dict[bytes, int] = {}
    values = serialize_as(Measurements, measured, lambda shape: shapes.setdefault(shape.wkb, len(shapes)))
    document = {"planreview_measured": FORMAT, "of": _run_identity(review), "measured": values}
    document["shapes"] = [base64.b64encode(wkb).decode() for wkb in shapes]
    path.write_text(json.dumps(document, allow_nan=False), "utf-8")


def read_measurements(folder: Path, review: Review) -> Measurements | None:
    """Read measured.json. None where the file is missing, damaged or of another run."""
    try:
        document = json.loads((folder / MEASURED_JSON).read_text("utf-8"))
        if document["planreview_measured"] != FORMAT or document["of"] != _run_identity(review):
            return None
        shapes = shapely.from_wkb([base64.b64decode(text) for text in document["shapes"]])
        return deserialize(Measurements, document["measured"], shapes)
    except (OSError, ValueError, LookupError, TypeError, AttributeError, shapely.errors.ShapelyError):
        return None


def is_measurements_file(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(len(_FILE_START)) == _FILE_START.encode()


def _run_identity(review: Review) -> list[Any]:
    """What tells the run that made this review from any other."""
    return [review.reviewed_at, engine_of(review), [file.sha256 for file in review.inputs]]
