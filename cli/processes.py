"""What the command line's other processes have in common, and one that writes layers."""

import gc
import importlib
import multiprocessing
import os
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

# A forked worker shares the libraries and reference layers that are already loaded. Only Linux forks safely.
START_METHOD = "fork" if sys.platform == "linux" else "spawn"


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def layer_writer() -> Iterator[Callable[..., None]]:
    """`write_raw` in a process of its own, which loads the vector libraries while this one works."""
    from ..core.gis.vectors import write_raw

    if usable_cores() == 1:
        yield write_raw
        return
    context: Any = multiprocessing.get_context(START_METHOD)
    pipe, far_end = context.Pipe()
    process = context.Process(target=_serve, args=(far_end, pipe), daemon=True)
    process.start()
    far_end.close()

    def write(*arguments: object) -> None:
        try:
            pipe.send(arguments)
            failure = pipe.recv()
        except (EOFError, OSError) as error:
            raise OSError("the process that was writing it stopped") from error
        if failure:
            raise failure

    try:
        yield write
    finally:
        pipe.close()
        process.kill()
        process.join()


def _serve(pipe: Any, parents_end: Any) -> None:
    from ..core.gis.vectors import engine, write_raw

    parents_end.close()  # so that the pipe ends with the parent, however that stops
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches every process; the parent acts on it
    gc.freeze()
    for unused in ("geopandas", "pandas", "pyarrow", "pyproj"):  # pyogrio loads each that it can find
        sys.modules.setdefault(unused, None)  # type: ignore[arg-type]
    importlib.import_module(engine())
    with suppress(EOFError, OSError):
        while arguments := pipe.recv():
            failure = None
            try:
                write_raw(*arguments)
            except OSError as error:
                failure = error
            pipe.send(failure)
