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


FAULTS = {
    "a key name": r"\b[a-z]+(?:_[a-z]+)+\b|\{\{|\bNone\b(?! (?:of|is))",
    "a plural of one": r"(?<![\d.,/-])\b1 (?:ton|acre|day|year|hour|month|minute|place|comment|lot)s\b",
    "an area of nothing": r"(?<![\d.,])0 (?:sq ft|new|replaced)",
    "a standard left unsaid": r"(?i)see the ordinance|does not include this",
    "the office's own words": r"(?i)our copy|county coordinates|2017 edition|\bthe DEM\b|\bthe reviewer\b",
    "a contradiction": r"(?s)cannot approve.*(?:does not need|needs no permit)",
    "stray punctuation": r"\.\.| \.(?:\s|$)|\(\)| ,",
}


def faults_in(letter):
    """What nobody would sign, by its kind. A web address or a file's name may have any characters."""
    text = re.sub(r"\S+\.(?:com|gov|pdf|gpkg|tif|shp|dxf)\S*", "name", text_of(letter))
    return {fault: found[0] for fault, pattern in FAULTS.items() if (found := re.search(pattern, text))}
