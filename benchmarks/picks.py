"""How the time to replay a takeoff, and to add one pick in the dock, grows with the number of picks.

    PYTHONPATH=.dev/package:test/support .dev/venv/bin/python benchmarks/picks.py

Each takeoff is of small traced surfaces on one made-up sheet, and every fourth is a cut. Time is processor
time. Growth is the time over that of half as many picks: 2 is linear, and 4 is quadratic.
"""

import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import made_sheets as made

from planreview.core.dock.pick_list import format_total, list_shapes
from planreview.core.dock.pick_state import PickState
from planreview.core.intake.inspection import inspect_submission
from planreview.core.intake.plan_reader import read_plan
from planreview.core.intake.settings import IntakeSettings
from planreview.core.intake.submission import open_submission
from planreview.core.model.plan import Role

ROLE = Role.IMPERVIOUS_PROPOSED


def surface(number: int) -> dict[str, object]:
    is_cut = number % 4 == 3
    row, column = divmod(number - is_cut, 58)
    x, y, side = 105 + 5 * column, 105 + 5 * row, 2 if is_cut else 4
    corners = [[x, y], [x + side, y], [x + side, y + side], [x, y + side]]
    return {"role": ROLE.value, "tool": "trace", "snap": False, "cut": is_cut, "at": corners}


def replay(folder: Path) -> None:
    with open_submission([folder]) as submission:
        read_plan(submission, IntakeSettings())


def add_pick(state: PickState) -> None:
    state = state.with_pick(ROLE, state.source.trace([(110, -280), (120, -280), (120, -290)]))
    list_shapes(state, ROLE)
    format_total(state, ROLE)


def seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def main() -> None:
    print("picks   replay  growth  one more pick  growth")
    before = None
    with tempfile.TemporaryDirectory() as scratch:
        replay(made.submission(Path(scratch, "loading")))
        for count in (200, 400, 800, 1_600):
            shapes = (made.SITE, made.DISTURBED, *map(surface, range(count)))
            folder = made.submission(Path(scratch, str(count)), shapes=shapes)
            times = [seconds(partial(replay, folder))]
            found = inspect_submission([folder], IntakeSettings())
            state = PickState(found.pick_sources, takeoff=found.replay.takeoff).with_shapes_found()
            times.append(seconds(partial(add_pick, state)))
            growth = (
                [f"{now / then:.1f}" for now, then in zip(times, before, strict=True)] if before else ["", ""]
            )
            print(f"{count:5,}{times[0]:9.2f}{growth[0]:>8}{times[1]:15.2f}{growth[1]:>8}")
            before = times


if __name__ == "__main__":
    main()
