"""Work that must not freeze QGIS: jobs off the main thread, and drawing that is spread out on it."""

import traceback
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from typing import Any, TypeVar

from qgis.core import Qgis, QgsMessageLog
from qgis.PyQt.QtCore import QObject, QTimer, pyqtSignal

from ..core.base.errors import CanceledError, InputError, translate_os_errors
from ..core.base.progress import Progress
from ..processing.worker import run_in_own_thread

T = TypeVar("T")
OnError = Callable[[InputError], object]
_POLL_MS = 10
_WAIT_ON_UNLOAD_S = 3


@dataclass(eq=False)
class Job:
    kind: str
    status_text: str
    on_done: Callable[[Any], object]
    on_error: OnError
    fraction_done: float = 0.0
    is_canceled: bool = False


class JobQueue(QObject):
    """Background jobs. Workers never touch Qt: a timer collects their results, so unloading is safe."""

    changed = pyqtSignal()  # a job began, moved on or ended
    idle = pyqtSignal()

    def __init__(self, parent: QObject, on_error: OnError) -> None:
        """`on_error` serves the jobs that bring none of their own."""
        super().__init__(parent)
        self._on_error = on_error
        self._queue: deque[tuple[Job, Future[Any]]] = deque()
        self._pool = ThreadPoolExecutor(1, thread_name_prefix="planreview-jobs")
        self._timer = QTimer(self, interval=_POLL_MS, timeout=self._poll)
        self._is_shut_down = False

    @property
    def current(self) -> Job | None:
        return self._queue[0][0] if self._queue else None

    def has(self, *kinds: str) -> bool:
        """Whether a job of any of those kinds is running or waiting."""
        return any(job.kind in kinds for job, _ in self._queue)

    def start(
        self,
        kind: str,
        status: str,
        work: Callable[[Progress], T],
        on_done: Callable[[T], object],
        on_error: OnError | None = None,
    ) -> None:
        """Queue `work`, with `status` to show meanwhile. Either callback runs on the main thread.

        A canceled job still runs up to its first step of progress, by which an entry has been saved.
        """
        if self._is_shut_down:
            return
        job = Job(kind, status, on_done, on_error or self._on_error)

        def report(share: float, message: str) -> None:
            job.fraction_done, job.status_text = share, message or job.status_text

        progress = Progress(report, lambda: job.is_canceled)
        task = translate_os_errors()(lambda: work(progress))
        self._queue.append((job, self._pool.submit(run_in_own_thread, task)))
        self._timer.start()
        self.changed.emit()

    def run(
        self, work: Callable[[], T], on_done: Callable[[T], object], on_error: OnError | None = None
    ) -> None:
        """Queue work that has no kind, status or progress."""
        self.start("", "", lambda _: work(), on_done, on_error)

    def cancel(self, *kinds: str) -> None:
        """Cancel the jobs of those kinds, or all of them."""
        for job, _ in self._queue:
            job.is_canceled |= job.kind in kinds or not kinds

    def shut_down(self) -> None:
        self._is_shut_down = True
        self._timer.stop()
        self.cancel()
        wait([future for _, future in self._queue], _WAIT_ON_UNLOAD_S)
        self._queue.clear()
        self._pool.shutdown(wait=False)

    def _poll(self) -> None:
        if self._queue and self._queue[0][1].done():
            job, future = self._queue.popleft()
            try:
                _deliver(job, future)
            finally:
                if not self._queue:
                    self._timer.stop()
                    self.idle.emit()
        self.changed.emit()


def _deliver(job: Job, future: Future[Any]) -> None:
    error = future.exception()
    if error is None:
        job.on_done(future.result())
    elif isinstance(error, InputError):
        job.on_error(error)
    elif not isinstance(error, CanceledError):
        details = "".join(traceback.format_exception(error))
        QgsMessageLog.logMessage(details.replace("<", "\u2039"), "Plan review", Qgis.MessageLevel.Critical)
        message = f"That failed unexpectedly ({error!r}). The Log Messages panel has the details."
        job.on_error(InputError(message))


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
