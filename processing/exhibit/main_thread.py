"""Running work on the main thread, which alone may touch a layout."""

from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import TypeVar

from qgis.PyQt.QtCore import QCoreApplication, QMetaObject, QObject, Qt, QThread, pyqtSlot

from ...core.base.errors import CanceledError

T = TypeVar("T")
_POLL_SECONDS = 0.1


class _QueuedCall(QObject):
    def __init__(self, work: Callable[[], None]) -> None:
        super().__init__()
        self._work = work

    @pyqtSlot()
    def run(self) -> None:
        try:
            self._work()
        finally:
            _waiting.discard(self)


# Holding a call here until it has run means that the main thread is the one to delete it.
_waiting: set[_QueuedCall] = set()


def run_on_main_thread(work: Callable[[], T], canceled: Callable[[], bool] = lambda: False) -> T:
    """Run `work` on the main thread and wait. Canceling ends the wait, as when QGIS is closing."""
    result: Future[T] = Future()

    def attempt() -> None:
        if result.set_running_or_notify_cancel():
            try:
                result.set_result(work())
            except Exception as error:  # noqa: BLE001
                result.set_exception(error)

    post_to_main_thread(attempt)
    while not wait([result], _POLL_SECONDS).done:
        if canceled() and result.cancel():
            raise CanceledError
    return result.result()


def post_to_main_thread(work: Callable[[], None]) -> None:
    """Run `work` on the main thread: at once if this is it, or else later, without waiting."""
    main = QCoreApplication.instance().thread()
    if QThread.currentThread() == main:
        work()
        return
    call = _QueuedCall(work)
    _waiting.add(call)
    call.moveToThread(main)
    QMetaObject.invokeMethod(call, "run", Qt.ConnectionType.QueuedConnection)
