"""Clauses in QGIS's locator bar."""

from collections.abc import Callable

from qgis.core import QgsFeedback, QgsLocatorContext, QgsLocatorFilter, QgsLocatorResult

from ..processing.settings import office_file

_MOST_RESULTS = 25
_MOST_AMONG_OTHERS = 5
_SHORTEST_QUERY = 3


class ClauseFilter(QgsLocatorFilter):
    def __init__(self, show_clause: Callable[[str], None]) -> None:
        super().__init__()
        self._show_clause = show_clause

    def clone(self) -> "ClauseFilter":
        return ClauseFilter(self._show_clause)

    def name(self) -> str:
        return "planreview_clauses"

    def displayName(self) -> str:
        return "Chapter 14 clauses"

    def prefix(self) -> str:
        return "ord"

    def fetchResults(self, typed: str, context: QgsLocatorContext, feedback: QgsFeedback) -> None:
        """QGIS calls this off the main thread. Nothing here touches pyproj."""
        from ..core.dock.clauses import office_catalogue

        if len(typed.strip()) < _SHORTEST_QUERY:
            return
        catalogue, _ = office_catalogue(office_file())
        most = _MOST_RESULTS if context.usingPrefix else _MOST_AMONG_OTHERS
        for place, clause in enumerate(catalogue.find(typed)[:most]):
            if feedback.isCanceled():
                return
            result = QgsLocatorResult(self, clause.title, clause.anchor)
            result.description = clause.text if clause.is_quoted else f"Summary: {clause.text}"
            result.score = 1 - place / most
            self.resultFetched.emit(result)

    def triggerResult(self, result: QgsLocatorResult) -> None:
        self._show_clause(result.userData)
