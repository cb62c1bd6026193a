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
from ...takeoff.linework import Drawing, Linework
from ...takeoff.topics import Cover, layer_cover


def dxf_layers(name: str, path: Path, progress: Progress) -> Listing:
    limits.check_size(path, limits.MAX_TEXT_LAYER_BYTES, name)
    content = path.read_bytes()
    if re.match(rb"AC10\d\d", content):
        advice = "End its name in .dwg, or save the drawing as DXF."
        raise InputError(f"{name} is a DWG under another name. {advice}")
    # ezdxf is slow to import, and most submissions hold no drawing.
    from .blocks import BlockExpander, read_layer
    from .layouts import as_shown
    from .linework import Paint, read_drawing_text, read_linework
    from .loading import MALFORMED_ERRORS, load_dxf

    try:
        loaded = load_dxf(name, content, progress)
        file = as_shown(loaded)
        blocks = BlockExpander(file)
        counts = blocks.shape_counts()
    except MALFORMED_ERRORS as error:
        cause = " ".join(str(error).split())[:100].rstrip(".")
        fault = f"is incomplete or damaged, or is not a DXF ({cause})"
        raise InputError(f"{name} {fault}. Save it again.") from error
    read_text = cache(partial(read_drawing_text, blocks))
    paint = Paint(blocks, read_text)

    def read_all(progress: Progress) -> Linework:
        linework = read_linework(blocks, read_text(), progress)
        titles = {key: file.layer_titles[key] for key in counts.keys() - file.hidden}
        paved = (key for key in titles if layer_cover(titles[key]) in (Cover.IMPERVIOUS, Cover.UNKNOWN))
        painted = {titles[key]: shape for key in paved if (shape := paint.painted_over(key))}
        bare, done = BlockExpander(loaded), progress.part(1, 1)
        model_space = None if file is loaded else read_linework(bare, read_drawing_text(bare), done)
        return replace(linework, painted_over=painted, model_space=model_space)

    drawing = Drawing(hashlib.sha256(content).hexdigest(), read_all, read_text)
    layers = []
    for key, count in sorted(counts.items()):
        read = partial(read_layer, blocks, key, paint.is_label_mask)
        layer = SourceLayer(file.layer_titles[key], name, count, read, is_drawing=True, drawing=drawing)
        painted_over = partial(paint.painted_over, key)
        layers.append(replace(layer, is_hidden=key in file.hidden, painted_over=painted_over))
    stray = f"{name} has a character that its code page lacks, so its accents and symbols may look wrong."
    notes = _notes_on_missing(name, blocks.missing_blocks)
    return layers, [*notes, Note(stray)] if file.has_stray_bytes else notes


def _notes_on_missing(name: str, blocks: set[str]) -> list[Note]:
    patterns = {block for block in blocks if block.upper().startswith("*X")}
    notes = [Note(f"{name} lacks the lines of some old-style hatch patterns.")] if patterns else []
    if named := sorted(block or "(unnamed)" for block in blocks - patterns):
        text = f"{name} refers to drawings or blocks that it does not hold: {format_brief_list(named)}."
        notes.append(Note(f"{text} Bind them before saving if they show part of the plan.", prominent=True))
    return notes
