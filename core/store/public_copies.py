"""A review's files as they may leave the office: without its paths, or fields that no review reads."""

import json
import re
from contextlib import suppress
from dataclasses import replace
from pathlib import Path, PureWindowsPath
from typing import Any

from ..gis.geopackage import query
from ..model.review import REFERENCE_LAYERS, REVIEW_GPKG, MapFeature
from ..office.settings import PATH_KEYS
from ..office.sources import fields_read
from .map_layers import read_layers, update_layers

_OF_NO_USE_ELSEWHERE = ("letter_template", "exhibit_template", "comments", "logo", "register")
_ABSOLUTE_PATH = re.compile(rb'"(?:/|[A-Za-z]:[\\/]|\\\\)[^"\n]*("|$)')


def public_copy(path: Path, scratch: Path) -> Path:
    """The file itself or, where it holds what must stay in the office, a copy in `scratch` without that."""
    copy = scratch / f"public{path.suffix}"
    copy.unlink(missing_ok=True)
    if path.name == REVIEW_GPKG:
        with suppress(OSError, ValueError):  # a damaged one goes as it was found
            was = read_layers(path, REFERENCE_LAYERS)
            update_layers(path, copy, was, {name: tuple(map(_as_read, rows)) for name, rows in was.items()})
            query(copy, "VACUUM")  # deleted rows stay in the file until then
    elif path.suffix == ".json" and b'"reviewed_at"' in (content := path.read_bytes())[:2000]:
        copy.write_bytes(_without_paths(content))
    return copy if copy.exists() else path


def _as_read(feature: MapFeature) -> MapFeature:
    kept = fields_read(feature.fields["layer"], json.loads(feature.fields["fields"]))
    return replace(feature, fields={**feature.fields, "fields": json.dumps(kept, ensure_ascii=False)})


def _without_paths(review_json: bytes) -> bytes:
    try:
        settings = (document := json.loads(review_json))["settings"]
        settings["submission"] = [PureWindowsPath(path).name for path in settings["submission"]]
        settings["office"] = _by_file_names(settings["office"])
    except (ValueError, KeyError, TypeError, AttributeError):
        return _ABSOLUTE_PATH.sub(b'""', review_json)
    return json.dumps(document, indent=1, ensure_ascii=False).encode()


def _by_file_names(table: dict[str, Any]) -> dict[str, Any]:
    kept = {key: value for key, value in table.items() if key not in _OF_NO_USE_ELSEWHERE}
    paths = {key: PureWindowsPath(kept[key]).name for key in kept.keys() & {*PATH_KEYS, "path"}}
    sections = {key: _by_file_names(inner) for key, inner in kept.items() if isinstance(inner, dict)}
    return kept | paths | sections
