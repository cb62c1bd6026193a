"""The standard streams: progress, safe text and closed pipes."""

import errno
import io
import logging
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, ParamSpec, TextIO, TypeVar

from ..core.base.errors import InputError
from ..core.base.progress import SILENT, Progress

P = ParamSpec("P")
T = TypeVar("T")
_WIDTH = 78
_PIPE_CLOSED = (errno.EPIPE, errno.EINVAL) if sys.platform == "win32" else (errno.EPIPE,)


class _PipeWriter(io.FileIO):
    def write(self, data: Any) -> int:
        try:
            return super().write(data)
        except OSError as error:
            if error.errno not in _PIPE_CLOSED:
                raise
            return len(data)


def ignore_closed_pipe(stream: TextIO) -> TextIO:
    """The stream, made to drop what is written once its reader, such as `head`, has gone.

    So the command still finishes its work, and its exit code is still that of the work.
    """
    if not isinstance(stream, io.TextIOWrapper) or stream.isatty():
        return stream
    stream.flush()
    return io.TextIOWrapper(
        io.BufferedWriter(_PipeWriter(stream.fileno(), "w", closefd=False)),
        stream.encoding,
        stream.errors,
        line_buffering=stream.line_buffering or stream.write_through,
    )


@contextmanager
def terminal_progress() -> Iterator[Progress]:
    """Show progress as one line on standard error that rewrites itself, if that is a terminal."""
    if not sys.stderr.isatty():
        yield SILENT
        return

    def show(line: str) -> None:
        print(f"\r{printable(line)[:_WIDTH]:{_WIDTH}}\r", end="", file=sys.stderr, flush=True)

    try:
        yield Progress(lambda share, message: show(f"{share:4.0%} {message}"))
    finally:
        show("")


def with_progress(job: Callable[P, T], *args: P.args, **options: P.kwargs) -> T:
    """Call a job of the core, and show its progress."""
    with terminal_progress() as progress:
        options["progress"] = progress
        return job(*args, **options)


def printable(text: str) -> str:
    """The text without control characters, so that an applicant's words cannot steer the terminal."""
    return "".join(character if character.isprintable() or character == "\n" else " " for character in text)


def print_lines(*lines: str) -> None:
    """Print lines that may hold an applicant's words."""
    print(printable("\n".join(lines)))


def warn(message: str) -> None:
    """Print a message on standard error, after the command's name."""
    print(printable(f"planreview: {message}"), file=sys.stderr)


def warn_of_drift(*folders: Path) -> None:
    """Warn where this version would answer differently from a saved review. That stops nothing."""
    from ..core.jobs.saved_review import describe_drift

    for folder in folders:
        with suppress(InputError):
            if message := describe_drift(folder):
                warn(f'{message} To review it again, keeping this one: planreview again "{folder}"')


def silence_library_logs() -> None:
    """Keep what the readers log of a damaged file off standard error. A refusal or a note says it better."""
    for library in ("ezdxf", "pypdf"):
        logging.getLogger(library).addHandler(logging.NullHandler())
