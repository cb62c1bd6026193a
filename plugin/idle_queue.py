"""Drawing that only the main thread may do, spread out so that QGIS answers in between."""

from collections.abc import Callable, Iterator

from qgis.PyQt.QtCore import QObject, QTimer


class IdleQueue(QObject):
    """Runs queued steps on the main thread, one for each turn of the event loop."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._waiting: dict[object, Iterator[object]] = {}
        self._timer = QTimer(self, timeout=self._run_next_step)

    @property
    def has_steps(self) -> bool:
        return bool(self._waiting)

    def call_soon(self, step: Callable[[], object]) -> None:
        self.start(step, (step() for _ in range(1)))

    def start(self, key: object, steps: Iterator[object]) -> None:
        """Queue a generator's steps, in place of any that still wait under that key."""
        self._waiting[key] = steps
        self._timer.start(1)

    def discard_steps(self, key: object) -> None:
        self._waiting.pop(key, None)

    def _run_next_step(self) -> None:
        if not self._waiting:
            self._timer.stop()
            return
        key, steps = next(iter(self._waiting.items()))
        try:
            next(steps)
        except StopIteration:
            if self._waiting.get(key) is steps:
                self.discard_steps(key)
