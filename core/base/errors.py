"""The ways in which work stops early."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

_NO_ROOM = "Free some room on that disk, or choose another."
_NOT_ALLOWED = "Close it if it is open in another program, or choose a folder that you may write to."
_REMEDIES = {
    **dict.fromkeys((errno.ENOSPC, errno.EDQUOT, errno.EFBIG), _NO_ROOM),
    **dict.fromkeys((errno.EACCES, errno.EPERM, errno.EROFS, errno.EBUSY), _NOT_ALLOWED),
    errno.ENAMETOOLONG: "Choose a shorter name, or a folder nearer the top of the drive.",
}
_MAX_PATH_SHOWN = 200


@dataclass(frozen=True)
class Remedy:
    """A remedy in two wordings: as an option to type, and as a control in the dock."""

    on_command_line: str
    in_dock: str


_REVIEW_AGAIN = Remedy(
    "Run 'planreview again' on the folder first. That lists what changes, and keeps this review.",
    "Review it again first. That lists what changes, and keeps this review.",
)


class InputError(Exception):
    """Input was refused. The message names the cause and the remedy."""

    @property
    def in_dock(self) -> str:
        """The message as the dock words it."""
        return str(self)


class ChoiceNeededError(InputError):
    """A refusal that the reviewer can settle with an option or a control."""

    def __init__(self, cause: str, advice: Remedy) -> None:
        super().__init__(cause, advice)
        self.cause, self._advice = cause, advice

    def __str__(self) -> str:
        return f"{self.cause} {self._advice.on_command_line}"

    @property
    def in_dock(self) -> str:
        return f"{self.cause} {self._advice.in_dock}"


class DifferentProjectError(ChoiceNeededError):
    """One project's review or decisions were about to be taken for another's."""


class ReviewAgainError(ChoiceNeededError):
    """What was asked cannot be worked out from the review as it was saved."""

    def __init__(self, cause: str, advice: Remedy = _REVIEW_AGAIN) -> None:
        super().__init__(cause, advice)


class NewerVersionError(InputError):
    """A file is in a format that is newer than this version."""

    def __str__(self) -> str:
        return f"{self.args[0]} was written by a later version of planreview. Upgrade to open it."


class EntryNotAppliedError(InputError):
    """A reviewer's entry was saved, but the review could not be brought up to date with it."""


class CanceledError(Exception):
    """The user canceled the work."""


def input_error_from(error: OSError, action: str = "") -> InputError:
    """Turn an OSError into an InputError that names the remedy. `action` follows the word "Cannot"."""
    path = str(error.filename or "a file")
    shown = path if len(path) <= _MAX_PATH_SHOWN else f"{path[:_MAX_PATH_SHOWN]}..."
    remedy = _REMEDIES.get(error.errno or 0, "Check the path, and that its disk is connected and has room.")
    return InputError(f"Cannot {action or f'use {shown}'}: {error.strerror or error}. {remedy}")


@contextmanager
def translate_os_errors() -> Iterator[None]:
    """Turn any OSError in the block into an InputError. Each way in to the core uses it."""
    try:
        yield
    except OSError as error:
        raise input_error_from(error) from error
