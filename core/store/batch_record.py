"""batch.json: which folder each submission was given, and how the last run ended."""

import json
from pathlib import Path

from ..base.atomic import Drafts
from ..base.errors import InputError
from ..model.batch import BatchRecord
from .serialization import deserialize, serialize

BATCH_JSON = "batch.json"
SUMMARY_CSV = "summary.csv"
INDEX_HTML = "index.html"
SITES_GPKG = "sites.gpkg"
BATCH_FILES = (BATCH_JSON, INDEX_HTML, SUMMARY_CSV, SITES_GPKG)
SITES_LAYER = "sites"
FORMAT = 1


def read_batch_record(batch_folder: Path) -> BatchRecord | None:
    """Read a folder's batch.json. None where the folder holds no batch, or its record is damaged."""
    try:
        stored = json.loads((batch_folder / BATCH_JSON).read_text("utf-8-sig"))
        record = deserialize(BatchRecord, stored)
        is_ours = "folders" in stored and stored["format"] >= FORMAT
        names = (*record.folders.values(), *record.reviewed)
        return record if is_ours and all(name == Path(name).name != ".." for name in names) else None
    except (OSError, ValueError, KeyError, TypeError, AttributeError):
        return None


def draft_batch_record(drafts: Drafts, record: BatchRecord) -> None:
    text = json.dumps({"format": FORMAT, **serialize(record)}, indent=1)
    (drafts / BATCH_JSON).write_text(text + "\n", "utf-8")


def reviewed_folders(batch_folder: Path) -> list[Path]:
    """A finished batch's reviews, in the order of its summary. A refused submission has none."""
    record = read_batch_record(batch_folder)
    if record is None:
        raise InputError(
            f"{batch_folder} holds no {BATCH_JSON} that can be read. Name the folder that a batch was "
            "written to, or run the batch again."
        )
    if not record.finished:
        raise InputError(f"The batch in {batch_folder} did not finish. Run it again.")
    return [batch_folder / name for name in record.reviewed]
