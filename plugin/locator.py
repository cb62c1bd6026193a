"""Clauses in QGIS's locator bar."""

from collections.abc import Callable

from qgis.core import QgsFeedback, QgsLocatorContext, QgsLocatorFilter, QgsLocatorResult

from ..processing.settings import office_file

_MAX_RESULTS = 25
_MAX_RESULTS_WITHOUT_PREFIX = 5
_MIN_QUERY_CHARS = 3


class ClauseLocatorFilter(QgsLocatorFilter):
    def __init__(self, show_clause: Callable[[str], None]) -> None:
        super().__init__()
        self._show_clause = show_clause

    def clone(self) -> "ClauseLocatorFilter":
        return ClauseLocatorFilter(self._show_clause)

    def name(self) -> str:
        return "planreview_clauses"

    def displayName(self) -> str:
        return "Chapter 14 clauses"

    def prefix(self) -> str:
        return "ord"

    def fetchResults(self, query: str, context: QgsLocatorContext, feedback: QgsFeedback) -> None:
        """Search the clauses. QGIS calls this off the main thread, so nothing here may touch pyproj."""
        from ..core.dock.clauses import load_office_catalog

        if len(query.strip()) < _MIN_QUERY_CHARS:
            return
        catalog, _ = load_office_catalog(office_file())
        limit = _MAX_RESULTS if context.usingPrefix else _MAX_RESULTS_WITHOUT_PREFIX
        found, note = catalog.find(query), catalog.depth_note(query)
        for rank, clause in enumerate(found[:limit]):
            if feedback.isCanceled():
                return
            result = QgsLocatorResult(self, clause.title, clause.anchor)
            text = clause.text if clause.is_quoted else f"Summary: {clause.text}"
            result.description = f"{note} {text}".strip()
            result.score = 1 - rank / limit
            self.resultFetched.emit(result)

    def triggerResult(self, result: QgsLocatorResult) -> None:
        self._show_clause(result.userData)
