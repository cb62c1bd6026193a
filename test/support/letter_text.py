"""Reading a letter back."""

import re
import zipfile
from xml.etree import ElementTree

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"


def text_of(letter):
    with zipfile.ZipFile(letter) as archive:
        parts = {
            name: ElementTree.fromstring(archive.read(name))
            for name in archive.namelist()
            if "media" not in name
        }
    return "\n".join("".join(paragraph.itertext()) for paragraph in parts["word/document.xml"].iter(f"{W}p"))


def numbered(letter):
    """The titles under their numbers, before and after the heading of resolved comments."""
    halves = [*text_of(letter).split("Earlier comments now resolved"), ""][:2]
    return [{int(n): title for n, title in re.findall(r"(?m)^(\d+)\.(.*) \(14", half)} for half in halves]
