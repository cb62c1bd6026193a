"""Routing storms through a whole model. A pond that overtops, or whose outlet is drowned, has no answer."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ...base.errors import InputError
from ...base.progress import SILENT, Progress
from ...gis.units import round_half_up
from ...model.ponds import SHORT_TC_MIN
from ..hydrograph import Hydrograph, sum_hydrographs
from ..rainfall import STEP_HOURS
from .level_pool import LevelPool, StageTable, build_stage_table
from .model import ModelStorm, Pond, PondModel, Subcatchment

_STRETCH_STEPS = round(6 / STEP_HOURS)
_MAX_DAYS = 60
_STILL_CFS = 1e-4  # a pond that gains less has peaked


@dataclass(frozen=True)
class NodeFlows:
    """One node in one storm, with every outlet taken to discharge freely."""

    inflow: Hydrograph
    outflow: Hydrograph
    pool: LevelPool | None = None


@dataclass(frozen=True)
class NodeResult:
    """One node's result in one storm. None is for what overtopping or tailwater leaves unanswered."""

    inflow: Hydrograph | None
    outflow: Hydrograph | None
    peak_elevation_ft: float | None = None
    peak_storage_cuft: int | None = None
    overtopped: bool | None = False
    tailwater: bool | None = False
    drowned: tuple[str, ...] = ()  # its outlets that the tailwater stands above
    unrounded_ft: float | None = None

    @property
    def peak_in_cfs(self) -> float | None:
        return peak_cfs(self.inflow)

    @property
    def peak_out_cfs(self) -> float | None:
        return peak_cfs(self.outflow)


Routing = Mapping[str, Mapping[str, NodeResult]]  # by storm, then by node


def peak_cfs(series: Hydrograph | None) -> float | None:
    return None if series is None else round_half_up(series.max(), 2)


def route_model(model: PondModel, progress: Progress = SILENT) -> Routing:
    """Route every storm of a model. The results are by storm, and then by node."""
    stages = {name: build_stage_table(pond) for name, pond in model.ponds.items()}
    routing = {}
    for done, (name, storm) in enumerate(model.storms.items()):
        part = progress.part(done / len(model.storms), (done + 1) / len(model.storms))
        routing[name] = _node_results(model, route_free_outlets(model, storm, stages, part))
    return routing


def external_inflows(model: PondModel, storm: ModelStorm) -> dict[str, Hydrograph]:
    """What each node takes in from outside the model."""
    sources = {}
    for name, node in model.nodes.items():
        flows = [node.runoff(storm, model.weighting) if isinstance(node, Subcatchment) else np.zeros(1)]
        if name in storm.inflows:
            hours, cfs = np.array(storm.inflows[name]).T
            steps = np.arange(round(hours[-1] / STEP_HOURS) + 1) * STEP_HOURS
            flows.append(np.interp(steps, hours, cfs, left=0))
        sources[name] = sum_hydrographs(flows)
    return sources


def route_free_outlets(
    model: PondModel, storm: ModelStorm, stages: Mapping[str, StageTable], progress: Progress = SILENT
) -> dict[str, NodeFlows]:
    """Route one storm with free outlets, going on after it for as long as any pond is still filling."""
    pools = {name: LevelPool(pond, stages[name]) for name, pond in model.ponds.items()}
    inflows: dict[str, list[Hydrograph]] = {name: [] for name in model.nodes}
    outflows: dict[str, list[Hydrograph]] = {name: [] for name in model.nodes}
    sources = external_inflows(model, storm)
    steps = max(map(len, sources.values())) + 2
    for _ in range(round(_MAX_DAYS * 24 / STEP_HOURS / _STRETCH_STEPS)):
        arriving = {name: sum_hydrographs([np.zeros(steps), sources[name]]) for name in model.nodes}
        sources = dict.fromkeys(sources, np.zeros(1))
        for name, node in model.nodes.items():
            progress.step(0, "Routing the ponds")
            leaving = pools[name].route(arriving[name]) if name in pools else arriving[name]
            inflows[name].append(arriving[name])
            outflows[name].append(leaving)
            if node.to is not None:
                arriving[node.to] += leaving
        if not (filling := [name for name, pool in pools.items() if pool.gaining_cfs > _STILL_CFS]):
            return {
                name: NodeFlows(np.hstack(inflows[name]), np.hstack(outflows[name]), pools.get(name))
                for name in model.nodes
            }
        steps = _STRETCH_STEPS
    raise InputError(
        f"The pond '{filling[0]}' is still filling {_MAX_DAYS} days after the storm. Check the sizes of its "
        "outlets and of those upstream, which are in inches."
    )


def _node_results(model: PondModel, flows: Mapping[str, NodeFlows]) -> dict[str, NodeResult]:
    """Each node's peaks, withheld at and below a pond that overtops or is drowned."""
    pools = {name: flow.pool for name, flow in flows.items() if flow.pool}
    highest = {name: float(pool.indication_cfs.max()) for name, pool in pools.items()}
    peaks_ft = {key: float(pool.stages.at(highest[key], pool.stages.level_ft)) for key, pool in pools.items()}
    unanswered: set[str] = set()
    answers = {}
    for name, node in model.nodes.items():
        is_fed = name not in unanswered
        inflow, outflow = (flows[name].inflow, flows[name].outflow) if is_fed else (None, None)
        answers[name] = NodeResult(inflow, outflow)
        if not isinstance(node, Pond):
            continue
        stages, tailwater_ft = pools[name].stages, _tailwater_ft(model, name, peaks_ft)
        overtopped = bool(highest[name] > stages.indication_cfs[-1] + 1e-9)
        free_to_ft = {key: min(outlet.invert_ft, outlet.crown_ft) for key, outlet in node.outlets.items()}
        drowned = tuple(key for key, level_ft in free_to_ft.items() if tailwater_ft > level_ft + 1e-4)
        if overtopped or drowned or not is_fed:
            unanswered.update(model.downstream_of(name))
            otherwise = False if is_fed else None
            tailwater = bool(drowned) or otherwise
            answers[name] = NodeResult(inflow, None, None, None, overtopped or otherwise, tailwater, drowned)
        else:
            cuft = int(round_half_up(float(stages.at(highest[name], stages.storage_cuft))))
            peak_ft = peaks_ft[name]
            answers[name] = NodeResult(inflow, outflow, round_half_up(peak_ft, 2), cuft, unrounded_ft=peak_ft)
    return answers


def _tailwater_ft(model: PondModel, name: str, peaks_ft: Mapping[str, float]) -> float:
    """The highest water on a pond's outlets. It backs up through junctions from the pond below."""
    levels = [model.ponds[name].tailwater_ft]
    if receiving := next((below for below in model.downstream_of(name) if below in peaks_ft), None):
        levels += [peaks_ft[receiving], _tailwater_ft(model, receiving, peaks_ft)]
    return max((level for level in levels if level is not None), default=-np.inf)


def routing_cautions(model: PondModel, routing: Routing) -> list[str]:
    """Sentences on the model's unchecked claims, and on where the method is weak."""
    warnings = []
    for name, pond in model.ponds.items():
        claims = {
            f"starts with water at {pond.start_ft:,.2f} ft": pond.start_ft > pond.bottom_ft,
            f"loses {pond.exfiltration_in_hr:g} in/hr to the ground": pond.exfiltration_in_hr > 0,
        }
        if claimed := " and ".join(claim for claim, is_made in claims.items() if is_made):
            warnings.append(f"That {name} {claimed} is the applicant's claim, and was not checked.")
        if pond.exfiltration_in_hr:
            warnings.append(f"Check that {name} is far enough above groundwater and bedrock (14.12 Table 2).")
        peak_ft = max([-np.inf, *(nodes[name].peak_elevation_ft or -np.inf for nodes in routing.values())])
        warnings += [
            f"In {name}, the weir '{key}' runs so deep that its end contractions would take over half its "
            "length. They were held at half; a rating would describe it better."
            for key, outlet in pond.outlets.items()
            if peak_ft > outlet.too_narrow_above_ft
        ]
    areas = [*model.subcatchments.items(), *model.before.items()]
    if quick := dict.fromkeys(name for name, area in areas if area.tc_min and area.tc_min < SHORT_TC_MIN):
        warnings.append(
            f"The time of concentration is under {SHORT_TC_MIN} minutes in {', '.join(quick)}. There, a gap "
            "of up to 12% from another program's inflow may be only how each fills in the rain table."
        )
    return warnings
