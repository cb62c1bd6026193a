"""The files that are attached to a PDF, as a portfolio's are."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path, PureWindowsPath

from ...base.errors import InputError
from ...model.files import printable_name
from ..takeoff.pdf.document import open_document, pdf_rectangle, refusing_damage

_LONGEST_COVER_PT = 1008


def attachments(name: str, path: Path) -> Iterator[tuple[str, Callable[[], bytes]]]:
    """Each file's name within the PDF, and its reader. A PDF that cannot be opened has none."""
    with suppress(InputError), open_document(name, path) as pdf, refusing_damage(name):
        for attached in pdf.reader.attachment_list:
            own = printable_name(PureWindowsPath(attached.alternative_name or attached.name).name)
            yield own, refusing_damage(f"{name}/{own}")(lambda attached=attached: attached.content)


def is_only_a_cover(name: str, path: Path) -> bool:
    """Whether it is a portfolio whose one page only tells the reader to open its attachments."""
    with suppress(InputError), open_document(name, path) as pdf, refusing_damage(name):
        is_small = max(pdf_rectangle(pdf.reader.pages[0].mediabox)) <= _LONGEST_COVER_PT
        return "/Collection" in pdf.reader.root_object and pdf.page_count == 1 and is_small
    return False
