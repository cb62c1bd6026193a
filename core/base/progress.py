"""Progress reports and cancellation for long work."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from .errors import CanceledError


@dataclass(frozen=True)
class Progress:
    """Passes a share done (0 to 1) and a message to `report`, and stops the work once it is canceled."""

    report: Callable[[float, str], None] = lambda share, words: None
    is_canceled: Callable[[], bool] = lambda: False
    start: float = 0.0
    end: float = 1.0

    def step(self, fraction: float, message: str = "") -> None:
        """Report the share of this work that is done, or raise if the user has canceled."""
        if self.is_canceled():
            raise CanceledError
        self.report(self._overall(fraction), message)

    def part(self, start: float, end: float) -> "Progress":
        """The progress of one stage, which covers `start` to `end` of this work."""
        return replace(self, start=self._overall(start), end=self._overall(end))

    def _overall(self, share: float) -> float:
        return self.start + share * (self.end - self.start)


SILENT = Progress()
