"""One pond, routed by storage indication."""

from bisect import bisect_right
from dataclasses import dataclass

import numpy as np

from ...base.arrays import FloatArray
from ..hydrograph import Hydrograph
from ..rainfall import STEP_HOURS
from .model import Pond

STEP_SECONDS = STEP_HOURS * 3600
_STAGE_STEP_FT = 0.01
_MAX_STAGES = 4000
_MIN_SQFT = 0.01  # so that the level still rises where no storage is listed


@dataclass(frozen=True)
class StageTable:
    """A pond's stage-storage-discharge table. The storage indication is 2 S / dt plus all that leaves."""

    level_ft: FloatArray
    storage_cuft: FloatArray
    outflow_cfs: FloatArray
    exfiltration_cfs: FloatArray
    indication_cfs: FloatArray

    def at(self, indication_cfs: float | FloatArray, column: FloatArray) -> FloatArray:
        """Interpolate one of the columns at a storage indication."""
        return np.asarray(np.interp(indication_cfs, self.indication_cfs, column))


def build_stage_table(pond: Pond) -> StageTable:
    """Tabulate a pond from its bottom to its ceiling."""
    bottom, ceiling = pond.bottom_ft, pond.ceiling_ft
    corners = [pond.start_ft, *(level for part in pond.storage for level, _ in part.areas)]
    for outlet in pond.outlets.values():
        corners += [outlet.invert_ft, *(level for level, _ in outlet.rating)]
    even = np.linspace(bottom, ceiling, min(round((ceiling - bottom) / _STAGE_STEP_FT), _MAX_STAGES) + 2)
    level = np.unique(np.clip([*even, *corners], bottom, ceiling).round(5))
    storage, wet = pond.cuft(level), pond.sqft(level)
    # Water that stands above a full chamber still soaks away through its floor.
    wet = wet[np.maximum.accumulate(np.where(wet > 0, np.arange(len(wet)), 0))]
    outflow, exfiltration = pond.outflow_cfs(level), wet * pond.exfiltration_in_hr / 12 / 3600
    outflow[0] = exfiltration[0] = 0  # an empty pond, though an outlet lie lower
    held = 2 * storage / STEP_SECONDS
    indication = np.maximum.accumulate(held + outflow + exfiltration)
    indication += 2 * _MIN_SQFT * (level - level[0]) / STEP_SECONDS
    return StageTable(level, storage, outflow, exfiltration, indication)


class LevelPool:
    """A pond in one storm, fed a stretch of its inflow at a time. Above its ceiling, the rest spills."""

    def __init__(self, pond: Pond, stages: StageTable) -> None:
        self.stages = stages
        indication, leaving = stages.indication_cfs, stages.outflow_cfs + stages.exfiltration_cfs
        # Between two rows, what carries over to the next step is a straight line of the indication.
        rate = np.diff(leaving) / np.diff(indication)
        slopes = np.concatenate([[0.5], rate, [1]])
        offsets = np.concatenate([[0], leaving[:-1] - rate * indication[:-1], [leaving[-1] - indication[-1]]])
        bounds = np.concatenate([[-np.inf], indication, [np.inf]])
        self._bounds = indication.tolist()
        self._lines = np.column_stack([bounds[:-1], bounds[1:], 1 - 2 * slopes, -2 * offsets]).tolist()
        self._indications = [np.interp([pond.start_ft], stages.level_ft, indication)]
        self._last_inflow_cfs: float | None = None

    def route(self, inflow: Hydrograph) -> Hydrograph:
        """Route the next stretch of inflow, and return the outflow over the same steps."""
        is_first = self._last_inflow_cfs is None
        flows = inflow if is_first else np.concatenate([[self._last_inflow_cfs], inflow])
        self._last_inflow_cfs = float(inflow[-1])
        bounds, lines, now = self._bounds, self._lines, float(self._indications[-1][-1])
        low, high, carryover, offset = lines[bisect_right(bounds, now)]
        steps = []
        for entering in (flows[:-1] + flows[1:]).tolist():
            now = now * carryover + offset + entering
            if not low <= now < high:
                low, high, carryover, offset = lines[bisect_right(bounds, now)]
            steps.append(now)
        self._indications.append(np.array(steps))
        indication = np.concatenate(self._indications) if is_first else self._indications[-1]
        spilled = np.maximum(indication - bounds[-1], 0)
        # A pond that empties within a step lets out only what it held, and carries no debt forward.
        overdrawn = np.append(np.maximum(-indication[1:], 0) / 2, 0)
        overdrawn[0] *= 2 if is_first else 1  # the first flow counts in one step, and the others in two
        return np.maximum(self.stages.at(indication, self.stages.outflow_cfs) + spilled - overdrawn, 0)

    @property
    def gaining_cfs(self) -> float:
        """How fast its storage grew over the last step."""
        before, now = self.stages.at(self._indications[-1][-2:], self.stages.storage_cuft)
        return float(now - before) / STEP_SECONDS

    @property
    def indication_cfs(self) -> FloatArray:
        """The storage indication at every step so far."""
        return np.concatenate(self._indications)
