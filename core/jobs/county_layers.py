"""Which of the county's layers the office has, and what a file would give as one of them."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import shapely

from ..base.errors import InputError
from ..base.formatting import format_count
from ..gis.units import COUNTY_EXTENT_FT
from ..office import layer_reading, publishers
from ..office.layer_reading import count_rows, list_columns, list_layers, read_source, resolve_source
from ..office.reference import FileReference
from ..office.sources import LAYER_PURPOSES, LayerPurpose, LayerSource

_SAMPLE_ROWS = 5
_SMALL_SHARE = 0.7  # of the county's box
_WHOLE_COUNTY = ("municipalities", "closed_watersheds", "streams", "lakes", "wetlands", "floodplain", "soils")


@dataclass(frozen=True)
class LayerStatus:
    name: str
    purpose: LayerPurpose
    description: str = ""  # in words; empty where it is missing
    problem: str = ""
    is_chosen: bool = False  # named under [sources]

    @property
    def text(self) -> str:
        return self.problem or self.description or f"Missing. {self.purpose.if_missing}"


@dataclass(frozen=True)
class SourcePreview:
    """As much as could be told of a source. With a problem, the layer cannot be used as it is."""

    source: LayerSource
    layers: tuple[str, ...] = ()
    columns: tuple[str, ...] = ()
    summary: str = ""
    sample: tuple[Mapping[str, str], ...] = ()
    cautions: tuple[str, ...] = ()
    problem: str = ""


def layer_statuses(reference: Path | None, sources: Mapping[str, LayerSource]) -> list[LayerStatus]:
    """What the office has of each reference layer. One layer's fault hides no other."""
    try:
        found, fault = FileReference(reference).sources, ""
    except InputError as refusal:
        found, fault = {}, "" if sources and reference and reference.exists() else str(refusal)
    layers: list[LayerStatus] = []
    for name, purpose in LAYER_PURPOSES.items():
        status = LayerStatus(name, purpose, problem="" if layers else fault, is_chosen=name in sources)
        try:
            own = [resolve_source(name, sources[name])] if name in sources else found.get(name, [])
            layers.append(replace(status, description=" ".join(map(_describe_source, own))))
        except InputError as refusal:
            layers.append(replace(status, problem=str(refusal)))
    return layers


def _describe_source(source: LayerSource) -> str:
    passing = f" where {source.where}" if source.where else ""
    partial = " It covers only part of the county." if source.partial else ""
    return f"{format_count(count_rows(source), 'shape')} in {source.path.name}{passing}.{partial}"


def preview_source(name: str, source: LayerSource) -> SourcePreview:
    """Read a little of a source, as the reference layer of that name, and say what it would give."""
    result = SourcePreview(source)
    try:
        layers = tuple(list_layers(source.path))
        source = source if source.layer in layers or not layers else replace(source, layer=layers[0])
        result = SourcePreview(source, layers)
        result = replace(result, columns=tuple(list_columns(source)))
        result = replace(result, source=(source := resolve_source(name, source)))
        count, total = count_rows(source), count_rows(replace(source, where=""))
        sample = tuple(feature.fields for feature in read_source(name, source, rows=_SAMPLE_ROWS))
        shapes = format_count(total, "shape")
        summary = f"{shapes}." if count == total else f"{count:,} of {shapes}."
        return replace(result, summary=summary, sample=sample, cautions=_cautions(name, result, total))
    except InputError as refusal:
        return replace(result, problem=str(refusal))


def _cautions(name: str, result: SourcePreview, total: int) -> tuple[str, ...]:
    source, county = result.source, shapely.box(*COUNTY_EXTENT_FT)
    if not total:
        raise InputError(f"{source.path.name} has no shapes, so every site would seem clear of it.")
    spanned = shapely.box(*layer_reading.source_bounds(source)).buffer(1).intersection(county)
    if spanned.is_empty:
        raise InputError(f"{source.path.name} lies outside Dane County. Check its coordinate system.")
    share = spanned.area / county.area
    is_small = name in _WHOLE_COUNTY and share < _SMALL_SHARE and not source.partial
    lacks_name = name == "municipalities" and "name" not in {*source.fields, *source.values}
    cautions = (
        is_small
        and f"Its shapes span about {share:.0%} of the county. Unless it was drawn for all of it, check that "
        "it covers only part, or sites elsewhere will seem clear of it.",
        lacks_name and "No field names the municipality. Choose one, or type the name, as City of Madison.",
        publishers.is_truncated_download(source.path)
        and "The download was cut short, so it can rule nothing out.",
        publishers.describe_exclusions(name, result.columns),
    )
    return tuple(caution for caution in cautions if caution)
