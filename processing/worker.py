"""Running the core from a QGIS thread."""

import traceback
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")


def run_in_own_thread(work: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    """Run `work` on a new Python thread. It must return plain data: no GeoDataFrame and no pyproj object.

    pyproj keeps a context for each thread, and frees it when Python's record of the thread goes. Qt's pooled
    threads outlive that record, so the next run on one would use the freed context and crash QGIS.
    """

    def run_and_clear_frames() -> T:
        try:
            return work(*args, **kwargs)
        except Exception as error:
            cause: BaseException | None = error
            while cause is not None:  # the frames of a traceback would carry this thread's objects out
                traceback.clear_frames(cause.__traceback__)
                cause = cause.__context__
            raise

    with ThreadPoolExecutor(1, thread_name_prefix="planreview") as pool:
        return pool.submit(run_and_clear_frames).result()
