"""A batch's jobs in worker processes.

The standard library's pools either hang or fail every job in hand when one worker dies. Here each worker has
its own pipe and one job at a time, so a crash is laid to the submission that caused it.
"""

import gc
import multiprocessing
import os
import signal
import sys
import time
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection, wait
from multiprocessing.context import SpawnContext
from typing import Any, cast

from ..core.base.errors import CanceledError
from ..core.base.progress import Progress
from ..core.jobs.batch.review_one import BatchContext, BatchJob, JobResult, refusal_result, run_job
from .terminal import silence_library_logs

# A forked worker shares the libraries and reference layers that are already loaded. Only Linux forks safely.
START_METHOD = "fork" if sys.platform == "linux" else "spawn"

_MAX_WORKERS_ON_WINDOWS = 60  # it waits on no more than 63 pipes at once
_SECONDS_TO_STOP = 5
_SECONDS_BETWEEN_REPORTS = 0.5


@dataclass(frozen=True)
class WorkerPool:
    """A batch's runner: call it to do the jobs in `size` processes, and get each result as it ends."""

    size: int
    start_method: str = START_METHOD

    def __call__(
        self, shared: BatchContext, jobs: Sequence[BatchJob], progress: Progress
    ) -> Iterator[JobResult]:
        size = min(self.size, _MAX_WORKERS_ON_WINDOWS) if sys.platform == "win32" else self.size
        context = cast(SpawnContext, multiprocessing.get_context(self.start_method))
        waiting, workers, finished = deque(jobs), list[_Worker](), 0
        try:
            while finished < len(jobs):
                progress.step(finished / len(jobs), f"{finished:,} of {len(jobs):,} done")
                started = [_Worker(context, shared) for _ in range(min(len(waiting), size - len(workers)))]
                workers += started
                for worker in started:
                    worker.send_job(waiting.popleft())
                for worker in _wait_for_results(workers):
                    done = worker.receive_result()
                    if not worker.process.is_alive():
                        workers.remove(worker)
                    elif waiting:
                        worker.send_job(waiting.popleft())
                    finished += 1
                    yield done
        finally:
            _stop_workers(workers)


class _Worker:
    def __init__(self, context: SpawnContext, shared: BatchContext) -> None:
        # Spawning hangs if the process dies before it has read large arguments, so those follow by the pipe.
        is_forked = context.get_start_method() == "fork"
        inherited = shared if is_forked else None
        self._unsent: BatchContext | None = None if is_forked else shared
        self.pipe, child_end = context.Pipe()
        self.process = context.Process(target=_serve, args=(child_end, inherited), daemon=True)
        self.process.start()
        child_end.close()
        self.job: BatchJob | None = None

    def send_job(self, job: BatchJob | None) -> None:
        """Send the worker a job. None tells it to stop, even in the middle of one."""
        self.job = job
        with suppress(EOFError, OSError):  # a worker that has died is found when its result is read
            if job and self._unsent:
                self._receive()  # word that it has started
                self.pipe.send(self._unsent)
                self._unsent = None
            self.pipe.send(job)

    def receive_result(self) -> JobResult:
        """Receive the result of its job, or a refusal of that submission if the worker has died."""
        job, self.job = self.job, None
        if job is None:
            raise RuntimeError("This worker was given no job.")
        try:
            return cast(JobResult, self._receive())
        except (EOFError, OSError):
            self.process.join()
            return refusal_result(
                job,
                f"The process that was reviewing it stopped (exit code {self.process.exitcode}), as happens "
                "when memory runs out or a damaged file crashes a library. Run the batch again with fewer "
                "jobs, or ask for a new copy.",
            )

    def _receive(self) -> Any:
        """The worker's next message. On Windows, the pipe of one that dies as it starts is never closed."""
        if self.pipe not in wait([self.pipe, self.process.sentinel]):
            raise EOFError
        return self.pipe.recv()


def _wait_for_results(workers: Sequence[_Worker]) -> list[_Worker]:
    """The busy workers that have finished or died, after a short wait for any."""
    busy = [worker for worker in workers if worker.job]
    ready = wait([worker.pipe for worker in busy], _SECONDS_BETWEEN_REPORTS)
    return [worker for worker in busy if worker.pipe in ready or not worker.process.is_alive()]


def _stop_workers(workers: Sequence[_Worker]) -> None:
    """Stop the workers, giving them a moment to clear away their scratch files."""
    for worker in workers:
        worker.send_job(None)
    deadline = time.monotonic() + _SECONDS_TO_STOP
    for worker in workers:
        worker.process.join(max(0, deadline - time.monotonic()))
        worker.process.kill()
        worker.process.join()
        worker.pipe.close()


def _serve(pipe: Connection, shared: BatchContext | None) -> None:
    """A worker's main loop: do each job that comes down the pipe, until told to stop or orphaned."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches every process; the parent acts on it
    silence_library_logs()
    parent = multiprocessing.parent_process()
    watched: list[Connection | int] = [pipe, parent.sentinel] if parent else [pipe]
    progress = Progress(is_canceled=lambda: bool(wait(watched, 0)))
    with suppress(CanceledError, EOFError, OSError):
        if shared is None:
            pipe.send("started")
            shared = pipe.recv()  # or None, to stop
        gc.freeze()  # the libraries and the reference stay, so the collector need not walk them
        while shared and wait(watched) == [pipe] and (job := pipe.recv()):
            pipe.send(run_job(shared, job, progress))


def usable_cores() -> int:
    """How many processor cores this process may run on."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
