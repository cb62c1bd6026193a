"""DXF drawings, one layer for each CAD layer.

GDAL is not used, because it drops some entities unseen, counts frozen layers, and would expand every block
and arc in a drawing to read one layer of it.
"""

import hashlib
import re
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

from ....base.errors import InputError
from ....base.formatting import format_brief_list
from ....base.progress import Progress
from ....model.notes import Note
from ... import limits
from ...layers.source import Listing, SourceLayer
from ...takeoff.linework import Drawing


def dxf_layers(name: str, path: Path, progress: Progress) -> Listing:
    limits.check_size(path, limits.MAX_TEXT_LAYER_BYTES, name)
    content = path.read_bytes()
    if re.match(rb"AC10\d\d", content):
        advice = "End its name in .dwg, or save the drawing as DXF."
        raise InputError(f"{name} is a DWG under another name. {advice}")
    # ezdxf is slow to import, and most submissions hold no drawing.
    from .blocks import BlockExpander
    from .linework import read_drawing_text, read_linework
    from .loading import MALFORMED_ERRORS, load_dxf
    from .shapes import read_layer

    try:
        file = load_dxf(name, content, progress)
        blocks = BlockExpander(file)
        counts = blocks.shape_counts()
    except MALFORMED_ERRORS as error:
        cause = " ".join(str(error).split())[:100].rstrip(".")
        fault = f"is incomplete or damaged, or is not a DXF ({cause})"
        raise InputError(f"{name} {fault}. Save it again.") from error
    hidden = file.frozen | file.switched_off
    read_text = cache(partial(read_drawing_text, blocks))
    digest = hashlib.sha256(content).hexdigest()
    drawing = Drawing(digest, partial(read_linework, blocks, read_text), read_text)
    layers = []
    for key, count in sorted(counts.items()):
        layer = SourceLayer(file.layer_titles[key], name, count, partial(read_layer, blocks, key))
        layers.append(replace(layer, is_drawing=True, is_hidden=key in hidden, drawing=drawing))
    return layers, _notes_on_missing(name, blocks.missing_blocks)


def _notes_on_missing(name: str, blocks: set[str]) -> list[Note]:
    patterns = {block for block in blocks if block.upper().startswith("*X")}
    notes = [Note(f"{name} lacks the lines of some old-style hatch patterns.")] if patterns else []
    if named := sorted(block or "(unnamed)" for block in blocks - patterns):
        text = f"{name} refers to drawings or blocks that it does not hold: {format_brief_list(named)}."
        notes.append(Note(f"{text} Bind them before saving if they show part of the plan.", prominent=True))
    return notes
