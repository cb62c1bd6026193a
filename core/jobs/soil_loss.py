"""Work a soil loss worksheet on its own, with no plan."""

from collections.abc import Iterator
from pathlib import Path

from ..hydrology.soil_loss import work_worksheet
from ..intake.documents.soil_loss import read_worksheet_file
from ..model.soil_loss import SoilLoss
from ..ordinance.figures import COUNTY_FIGURES
from ..outputs.tables.soil_loss import periods_table


def work_worksheet_file(path: Path) -> SoilLoss:
    """Work a TOML worksheet, or the county's PDF, against the chapter's limit."""
    return work_worksheet(read_worksheet_file(path), float(COUNTY_FIGURES["soil_loss_tons"]))


def format_soil_loss(loss: SoilLoss) -> Iterator[str]:
    """The table and the sentences that the command prints."""
    table = periods_table(loss)
    rows = [table.headings, *(row.cells for row in table.rows)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    yield from ("  ".join(map(str.rjust, row, widths)) for row in rows)
    yield from filter(None, (loss.summary, loss.advice))
