"""A soil loss worksheet as a table, from a TOML file or from the county's own printed to PDF."""

import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path, PurePosixPath

from ...base.errors import InputError
from ...base.parsing import snake_case
from ...base.text import MAX_TOML_BYTES, read_toml
from ...hydrology.usle import C_FACTORS
from ...model.packet import Document, DocumentKind
from ...model.ponds import UNREADABLE_KEY
from ...model.soil_loss import LossMethod
from ..files import read_head
from .pond_model import Table, json_safe_table

_PERIODS = re.compile(rb"(?im)^[ \t]*\[\[[ \t]*period[ \t]*\]\]")
_DATE = r"(?:\d{1,4}[-/]\w{1,3}[-/]\d{1,4}|#{3,})"
# The columns are: begin, end, %R, R, map unit, K, slope, length, LS, C and loss.
_ROW = re.compile(
    rf"(?<!\S)(?P<begin>{_DATE}) (?P<end>{_DATE}|-+) \S+ 150 (?:(?:[A-Za-z]\w* )?(?P<k>\S+) "
    r"(?P<slope_pct>\S+) (?P<length_ft>\S+) \S+ (?P<c>\S+) (?P<declared>\S+))?"
)
_MAX_PAGES = 50


def is_worksheet(name: str, path: Path) -> bool:
    """Whether a TOML file is a soil loss worksheet: by its rows, or else by its name."""
    is_named = snake_case(PurePosixPath(name).name.partition(".")[0]).endswith("soil_loss")
    return is_named or bool(_PERIODS.search(read_head(path, MAX_TOML_BYTES).replace(b"\0", b"")))


def read_submitted_worksheets(
    tomls: Mapping[str, Path], pdfs: Mapping[str, Path], documents: Sequence[Document]
) -> Table:
    """The applicant's TOML worksheets, or else their printed ones. A fault stops no review."""
    try:
        sheets = [_read_toml(path, name) for name, path in tomls.items()]
        for found in () if sheets else documents:
            if found.kind is DocumentKind.SOIL_LOSS:
                sheets += _read_pdf(pdfs[found.file], found.file, found.first_page, found.pages)
    except InputError as refusal:
        return {UNREADABLE_KEY: str(refusal)}
    return _join(sheets)


def read_worksheet_file(path: Path) -> Table:
    """The worksheets in one file."""
    if path.suffix.lower() != ".pdf":
        return _read_toml(path, path.name)
    if sheets := list(_read_pdf(path, path.name, 1, _MAX_PAGES)):
        return _join(sheets)
    advice = "Type its rows into a soil_loss.toml, or into the dock's form."
    raise InputError(f"{path.name} has no rows of the county's soil loss worksheet as text. {advice}")


def _join(sheets: Sequence[Table]) -> Table:
    return {**sheets[0], "others": list(sheets[1:])} if sheets[1:] else next(iter(sheets), {})


def _read_toml(path: Path, name: str) -> Table:
    return json_safe_table(read_toml(path, name, ["texture", "cover", "practice"])) | {"source": name}


def _read_pdf(path: Path, name: str, first_page: int, pages: int) -> Iterator[Table]:
    from ..takeoff.pdf.document import open_document, refusing_damage

    with open_document(name, path) as pdf, refusing_damage(name):
        for number in range(first_page, min(first_page + min(pages, _MAX_PAGES), pdf.page_count + 1)):
            text = " ".join(pdf.reader.pages[number - 1].extract_text().split())
            if "mapunit" in text.lower().replace(" ", "") and (rows := list(_ROW.finditer(text))):
                total = re.search(r"TOTAL (\d[\d,.]*)", text)
                yield {
                    "source": f"{name}, page {number}" if pdf.page_count > 1 else name,
                    "method": LossMethod.COUNTY.value,
                    "declared": total and total[1],
                    "end": rows[-1]["end"].strip("-"),
                    "period": [_period(row, is_last=row is rows[-1]) for row in rows],
                }


def _period(row: re.Match[str], is_last: bool) -> Table:
    """A printed row. Its activity is told by its C, since the names are printed apart from the rows."""
    cells = {key: cell for key, cell in row.groupdict().items() if key != "end"}
    covers = [name for name, c in C_FACTORS[LossMethod.COUNTY].items() if f"{c:.2f}" == cells["c"]]
    return cells | {"cover": covers[-1 if is_last else 0], "c": None} if covers else cells
