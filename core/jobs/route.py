"""Route a pond model on its own, with no plan."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..base.keys import toml_key_namer
from ..base.progress import SILENT, Progress
from ..hydrology.ponds.model import Pond
from ..hydrology.ponds.reading import read_pond_model
from ..hydrology.ponds.routing import route_model, routing_cautions
from ..intake.documents.pond_model import read_model_file

COLUMNS = {
    "peak_in_cfs": ("In, cfs", ",.2f"),
    "peak_out_cfs": ("Out, cfs", ",.2f"),
    "peak_elevation_ft": ("Level, ft", ",.2f"),
    "peak_storage_cuft": ("Storage, cu ft", ","),
}
FLAGS = ("overtopped", "tailwater")


@dataclass(frozen=True)
class RoutedModel:
    storms: Mapping[str, Mapping[str, Mapping[str, Any]]]  # by storm, then node, then figure
    notes: tuple[str, ...]

    def format_lines(self) -> Iterator[str]:
        """The table that the command prints, one for each storm."""
        for storm, nodes in self.storms.items():
            width = max(map(len, [f"Storm {storm}", *nodes])) + 2
            yield f"{f'Storm {storm}':{width}}" + "".join(f"{label:>16}" for label, _ in COLUMNS.values())
            for name, figures in nodes.items():
                cells = "".join(f"{_format_cell(figures, key):>16}" for key in COLUMNS)
                flags = ", ".join(flag for flag in FLAGS if figures.get(flag))
                yield f"{name:{width}}{cells}  {flags}".rstrip()
            yield ""


def route_file(path: Path, progress: Progress = SILENT) -> RoutedModel:
    """Route the pond model in a TOML file through each of its storms."""
    model = read_pond_model(read_model_file(path), toml_key_namer(path.name))
    routing = route_model(model, progress)
    keys = {
        name: (*COLUMNS, *FLAGS) if isinstance(node, Pond) else ("peak_out_cfs",)
        for name, node in model.nodes.items()
    }
    storms = {
        storm: {name: {key: getattr(routed, key) for key in keys[name]} for name, routed in nodes.items()}
        for storm, nodes in routing.items()
    }
    notes = routing_cautions(model, routing)
    if any(routed.overtopped or routed.tailwater for nodes in routing.values() for routed in nodes.values()):
        caution = "A pond that is overtopped or has tailwater gets no answer, nor does what lies below it."
        notes.insert(0, caution)
    dry = [name for name, storm in model.storms.items() if storm.rain_in is None]
    if model.subcatchments and dry:
        notes.append(f"No rain is given for storm {', '.join(dry)}, so the subcatchments shed nothing in it.")
    return RoutedModel(storms, tuple(notes))


def _format_cell(figures: Mapping[str, Any], key: str) -> str:
    if key not in figures:
        return ""
    return "no answer" if figures[key] is None else format(figures[key], COLUMNS[key][1])
