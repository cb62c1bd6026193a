"""An XML file as an element tree, with no namespaces and no DOCTYPE."""

from collections.abc import Callable
from xml.etree.ElementTree import Element, TreeBuilder  # nosec B405: a DOCTYPE is refused
from xml.parsers import expat

from ...base.errors import InputError
from ...base.progress import SILENT, Progress
from .. import limits

_DEEPEST = 100
_LETTERS_A_STEP = 1_000_000


def parse_xml(
    name: str,
    text: str,
    progress: Progress = SILENT,
    take: Callable[[Element, list[Element]], bool] = lambda element, around: False,
) -> Element:
    """Parse XML text to its root element.

    `take` sees each finished element with its ancestors, and returns True to keep it out of the tree.
    """
    builder = TreeBuilder()
    ancestors: list[Element] = []

    def start(tag: str, attributes: dict[str, str]) -> None:
        ancestors.append(builder.start(tag.rpartition(":")[2], attributes))
        if len(ancestors) > _DEEPEST:
            limits.check_limit(len(ancestors), _DEEPEST, "levels of nesting", name)

    def end(_: object) -> None:
        if take(builder.end(ancestors.pop().tag), ancestors):
            del ancestors[-1][-1]

    def refuse_doctype(*_: object) -> None:
        raise InputError(f"{name} has a DOCTYPE, which could declare XML entities. Export it again.")

    # ElementTree's own parser rejects a prefix that is not declared, and ArcGIS writes such KML.
    parser = expat.ParserCreate()
    parser.buffer_text = True
    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.CharacterDataHandler, parser.StartDoctypeDeclHandler = builder.data, refuse_doctype
    text = text.lstrip()
    try:
        for at in range(0, len(text), _LETTERS_A_STEP):
            progress.step(at / len(text), f"Reading {name}")
            parser.Parse(text[at : at + _LETTERS_A_STEP], False)
        parser.Parse("", True)
    except expat.ExpatError as error:
        raise InputError(f"{name} is incomplete or damaged ({error}). Export it again.") from error
    return builder.close()
