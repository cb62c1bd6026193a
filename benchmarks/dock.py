"""Time a reviewer's entries in the real QGIS desktop, and how long the dock ever holds the main thread.

.ci/in-qgis python benchmarks/dock.py [DRAWING_OR_PDF ...]
"""

import os
import shutil
import sys
import tempfile
import time
import traceback
from pathlib import Path
from statistics import median

from qgis import utils
from qgis.core import QgsProject
from qgis.PyQt.QtCore import QTimer

TURNS = 7
PLANS = "PLANREVIEW_BENCHMARK_PLANS"


class Pauses:
    """A timer that should fire every 5 ms is late by as long as anything holds the main thread."""

    def __init__(self) -> None:
        self.longest, self._last, self._timer = 0.0, time.perf_counter(), QTimer()
        self._timer.timeout.connect(self._tick)
        self._timer.start(5)

    def _tick(self) -> None:
        now = time.perf_counter()
        self.longest, self._last = max(self.longest, now - self._last), now


def measure() -> str:
    from dock_driver import Opener, Reviewer, open_dialog, wait_until
    from qgis.PyQt.QtTest import QTest

    from planreview.core.jobs.decide import decide
    from planreview.core.jobs.example import write_example
    from planreview.core.model.findings import Action
    from planreview.processing.settings import set_office_file
    from planreview.processing.worker import run_in_own_thread

    example = run_in_own_thread(lambda: write_example(Path("example").absolute()))
    set_office_file(example.office)
    plugin, rows, opener = utils.plugins["planreview"], [], Opener()

    def timed(name, act, turns=1):
        seconds, held = [], []
        for _ in range(turns):
            QTest.qWait(500)
            pauses, shown, start = Pauses(), [], time.perf_counter()
            if plugin.dock:
                plugin.dock.session.review_loaded.connect(
                    note := lambda found=shown: found.append(time.perf_counter())
                )
            act()
            wait_until(lambda: plugin.dock and plugin.dock.session.jobs.current is None)
            seconds.append((shown[0] if shown else time.perf_counter()) - start)
            QTest.qWait(700)
            held.append(pauses.longest)
            if shown:
                plugin.dock.session.review_loaded.disconnect(note)
        rows.append(f"| {name} | {median(seconds):.2f} | {median(held):.2f} |")

    timed("Open the dock", plugin.actions[0].trigger)
    user = Reviewer(plugin.dock)
    timed(
        "Drop the example",
        lambda: user.session.open_paths([Path(shutil.copytree(example.submission, "plan"))]),
    )
    timed("First review", user.session.review)
    timed("Review again", user.session.review, 3)
    for name, action in (("A note", Action.ANNOTATE), ("A decision", Action.CONFIRM)):
        reasons = iter(range(TURNS))

        def enter(action=action, reasons=reasons):
            finding = user.review.finding("closed_watershed")
            user.session.save_entry(decide, finding, action, name="A", reason=str(next(reasons)))

        timed(name, enter, TURNS)
    tabs = user.dock.tabs
    for index in range(tabs.count()):
        timed(f"Turn to {tabs.tabText(index)}", lambda index=index: tabs.setCurrentIndex(index))
    timed("Write a letter", lambda: user.choose(user.dock.outputs_bar.letter_button, "Deficiency notice"))
    timed("Open the pond form", user.dock.plan_tab.pond_bar.open_form_button.click)
    open_dialog(user.dock).reject()
    timed("Open the exhibit's form", user.dock.outputs_bar.exhibit_button.click)
    open_dialog(user.dock).reject()
    timed("Open the ordinance", plugin.show_clause)
    timed("Search it", lambda: QTest.keyClicks(plugin.viewer.search_box, "grading near a lot line", delay=50))
    plugin.viewer.close()
    user.session.open_resubmittal([example.resubmittal])
    user.wait()
    timed("Review the resubmittal", user.session.review)
    for plan in (example.sheets, *map(Path, os.environ[PLANS].splitlines())):
        timed(f"Drop {plan.name}", lambda plan=plan: user.drop(plan))
    opener.close()
    return "\n".join(["| Step | Shown after, s | Longest pause, s |", "|---|---|---|", *rows])


def inside_qgis() -> None:
    try:
        Path("result.txt").write_text(measure())
    except Exception:  # noqa: BLE001
        Path("result.txt").write_text(traceback.format_exc())
    QgsProject.instance().clear()
    utils.iface.actionExit().trigger()


def main() -> None:
    sys.path.append(str(Path(__file__).resolve().parents[1] / "test" / "support"))
    from dock_desktop import run_in_desktop

    os.environ[PLANS] = "\n".join(str(Path(plan).resolve()) for plan in sys.argv[1:])
    with tempfile.TemporaryDirectory() as name:
        run_in_desktop(Path(__file__).resolve(), Path(name))
        print(Path(name, "result.txt").read_text())


if utils.iface is None:
    main()
else:
    QTimer.singleShot(0, inside_qgis)
