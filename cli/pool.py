"""A batch's jobs in worker processes.

The standard library's pools either hang or fail every job in hand when one worker dies. Here each worker
has its own pipe and one job at a time, so a crash is laid to the submission that caused it.
"""

import gc
import multiprocessing
import signal
import sys
import time
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.connection import wait
from typing import Any

from ..core.base.errors import CancelledError
from ..core.base.progress import Progress
from ..core.jobs.batch.jobs import Done, Job, Shared, do_job, refused
from .processes import START_METHOD
from .terminal import silence_library_logs

_MOST_WORKERS_ON_WINDOWS = 60  # it waits on no more than 63 pipes at once
_SECONDS_TO_STOP = 5
_SECONDS_BETWEEN_REPORTS = 0.5


@dataclass(frozen=True)
class Pool:
    size: int
    start_method: str = START_METHOD

    def __call__(self, shared: Shared, jobs: Sequence[Job], progress: Progress) -> Iterator[Done]:
        size = min(self.size, _MOST_WORKERS_ON_WINDOWS) if sys.platform == "win32" else self.size
        context = multiprocessing.get_context(self.start_method)
        waiting, workers, finished = deque(jobs), list[_Worker](), 0
        try:
            while finished < len(jobs):
                progress.step(finished / len(jobs), f"{finished:,} of {len(jobs):,} done")
                while waiting and len(workers) < size:
                    workers.append(_Worker(context, shared))
                    workers[-1].give(waiting.popleft())
                busy = {worker.pipe: worker for worker in workers if worker.job}
                for pipe in wait(list(busy), _SECONDS_BETWEEN_REPORTS):
                    worker = busy[pipe]
                    done = worker.answer()
                    if not worker.process.is_alive():
                        workers.remove(worker)
                    elif waiting:
                        worker.give(waiting.popleft())
                    finished += 1
                    yield done
        finally:
            _stop(workers)


class _Worker:
    def __init__(self, context: Any, shared: Shared) -> None:
        self.pipe, far_end = context.Pipe()
        self.process = context.Process(target=_serve, args=(far_end, shared), daemon=True)
        self.process.start()
        far_end.close()
        self.job: Job | None = None

    def give(self, job: Job | None) -> None:
        """None tells it to stop, even in the middle of a job."""
        self.job = job
        with suppress(OSError):  # a worker that has died is found when its answer is read
            self.pipe.send(job)

    def answer(self) -> Done:
        job, self.job = self.job, None
        if job is None:
            raise RuntimeError("This worker was given no job.")
        try:
            done: Done = self.pipe.recv()
        except (EOFError, OSError):
            self.process.join()
            return refused(
                job,
                f"The process that was reviewing it stopped (exit code {self.process.exitcode}), as happens "
                "when memory runs out or a damaged file crashes a library. Run the batch again with fewer "
                "jobs, or ask for a new copy.",
            )
        return done


def _stop(workers: Sequence[_Worker]) -> None:
    """Each gets a moment to clear away its scratch files."""
    for worker in workers:
        worker.give(None)
    deadline = time.monotonic() + _SECONDS_TO_STOP
    for worker in workers:
        worker.process.join(max(0, deadline - time.monotonic()))
        worker.process.kill()
        worker.process.join()
        worker.pipe.close()


def _serve(pipe: Any, shared: Shared) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches every process; the parent acts on it
    gc.freeze()  # the libraries and the reference stay, so the collector need not walk them
    silence_library_logs()
    parent = multiprocessing.parent_process()
    watched = [pipe, parent.sentinel] if parent else [pipe]
    progress = Progress(cancelled=lambda: bool(wait(watched, 0)))
    with suppress(CancelledError, EOFError, OSError):
        while wait(watched) == [pipe] and (job := pipe.recv()):
            pipe.send(do_job(shared, job, progress))
