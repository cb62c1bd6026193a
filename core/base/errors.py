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
class Advice:
    """A remedy in two wordings: as an option to type, and as a control in the dock."""

    to_type: str
    in_dock: str


_REVIEW_AGAIN = Advice(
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

    def __init__(self, cause: str, advice: Advice) -> None:
        super().__init__(cause, advice)
        self.cause, self._advice = cause, advice

    def __str__(self) -> str:
        return f"{self.cause} {self._advice.to_type}"

    @property
    def in_dock(self) -> str:
        return f"{self.cause} {self._advice.in_dock}"


class AnotherProjectError(ChoiceNeededError):
    """One project's review or decisions were about to be taken for another's."""


class ReviewAgainError(ChoiceNeededError):
    """What was asked cannot be worked out from the review as it was saved."""

    def __init__(self, cause: str, advice: Advice = _REVIEW_AGAIN) -> None:
        super().__init__(cause, advice)


class LaterVersionError(InputError):
    """A file is in a format that is newer than this version."""

    def __str__(self) -> str:
        return f"{self.args[0]} was written by a later version of planreview. Upgrade to open it."


class EntryNotTakenInError(InputError):
    """A reviewer's entry was saved, but the review could not be brought up to date with it."""


class CancelledError(Exception):
    """The user canceled the work."""


def refusal_of(error: OSError, doing: str = "") -> InputError:
    """Turn an OSError into an InputError that names the remedy. `doing` follows the word "Cannot"."""
    path = str(error.filename or "a file")
    shown = path if len(path) <= _MAX_PATH_SHOWN else f"{path[:_MAX_PATH_SHOWN]}..."
    remedy = _REMEDIES.get(error.errno or 0, "Check the path, and that its disk is connected and has room.")
    return InputError(f"Cannot {doing or f'use {shown}'}: {error.strerror or error}. {remedy}")


@contextmanager
def system_refusals() -> Iterator[None]:
    """Turn any OSError in the block into an InputError. Each way in to the core uses it."""
    try:
        yield
    except OSError as error:
        raise refusal_of(error) from error
