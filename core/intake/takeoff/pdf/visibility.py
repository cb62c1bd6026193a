"""Which of a PDF's layers and markups a viewer shows, and how a markup with no stored picture looks."""

from typing import Any

from pypdf import PdfWriter
from pypdf.generic import ArrayObject, DecodedStreamObject, DictionaryObject, FloatObject, NameObject

from .objects import pdf_list, pdf_numbers, pdf_rectangle, pdf_table, pdf_value

_QUARTER_CIRCLE = 0.55228475  # how far a curve's control points lie from its ends, in radii
_COLOR_OPERATORS = {1: "g", 3: "rg", 4: "k"}


def settle_layers(catalog: DictionaryObject) -> None:
    """Rewrite the layers' opening state as a plain list of those that are off, which all renderers follow."""
    if not isinstance(properties := pdf_value(catalog, "/OCProperties"), DictionaryObject):
        return
    config, groups = pdf_value(properties, "/D"), pdf_list(properties, "/OCGs")
    groups = [group for group in (*groups, *pdf_list(config, "/OFF")) if isinstance(group, DictionaryObject)]
    states = {id(group): pdf_value(config, "/BaseState") for group in groups}
    states |= {id(group): state for state in ("/ON", "/OFF") for group in pdf_list(config, state)}
    for rule in (rule for rule in pdf_list(config, "/AS") if pdf_value(rule, "/Event") == "/View"):
        for group in pdf_list(rule, "/OCGs"):
            usage = pdf_value(group, "/Usage")
            said = {pdf_value(pdf_value(usage, use), f"{use}State") for use in pdf_list(rule, "/Category")}
            if said := said - {None}:
                states[id(group)] = "/OFF" if "/OFF" in said else "/ON"
    for group in groups:
        group.pop(NameObject("/Usage"), None)
        group.pop(NameObject("/Intent"), None)
    off = ArrayObject(group.indirect_reference or group for group in groups if states[id(group)] == "/OFF")
    properties[NameObject("/D")] = DictionaryObject({NameObject("/OFF"): off})


def layers_off(catalog: DictionaryObject) -> set[int]:
    """The `id` of each layer that is off, once they are settled."""
    return set(map(id, pdf_list(pdf_value(pdf_value(catalog, "/OCProperties"), "/D"), "/OFF")))


def is_shown(condition: Any, off: set[int]) -> bool:
    """Whether content shows under its condition: a layer, a policy over layers, an expression, or none."""
    if isinstance(condition, list):
        operator, *shown = condition[:1] + [is_shown(term.get_object(), off) for term in condition[1:]]
        return {"/And": all(shown), "/Not": not all(shown)}.get(operator, any(shown))
    if pdf_value(condition, "/Type") != "/OCMD":
        return id(condition) not in off
    if expression := pdf_value(condition, "/VE"):
        return is_shown(expression, off)
    shown = [id(group) not in off for group in pdf_list(condition, "/OCGs") if isinstance(group, dict)]
    policies = {"/AllOn": all(shown), "/AnyOff": not all(shown), "/AllOff": not any(shown)}
    return not shown or policies.get(pdf_value(condition, "/P"), any(shown))


def draw_markup(markup: DictionaryObject, writer: PdfWriter) -> DictionaryObject:
    """The entries that give a markup the appearance that its points and colors describe, if it has any."""
    width = float(pdf_value(pdf_value(markup, "/BS"), "/W", [*pdf_list(markup, "/Border")[2:3], 1][0]))
    stroke = pdf_numbers(pdf_value(markup, "/C", [FloatObject(0)]))
    fill = pdf_numbers(pdf_value(markup, "/IC", []))
    paths, is_closed = _markup_paths(markup, width)
    is_stroked, is_filled = bool(width and stroke), bool(fill and is_closed)
    if not (paths and (is_stroked or is_filled)):
        return DictionaryObject()
    words: list[object] = ["/Look gs", width, "w"]
    words += [*stroke, _COLOR_OPERATORS[len(stroke)].upper()] if is_stroked else []
    words += [*fill, _COLOR_OPERATORS[len(fill)]] if is_filled else []
    step = "c" if pdf_value(markup, "/Subtype") == "/Circle" else "l"
    for path in paths:
        words += [path[0].real, path[0].imag, "m"]
        for count, point in enumerate(path[1:], start=1):
            words += [point.real, point.imag, step if step == "l" or count % 3 == 0 else ""]
    words += ["h" if is_closed else "", ("B" if is_stroked else "f") if is_filled else "S"]
    xs, ys = zip(*((point.real, point.imag) for path in paths for point in path), strict=True)
    box = ArrayObject(map(FloatObject, (min(xs) - width, min(ys) - width, max(xs) + width, max(ys) + width)))
    opacity, form = FloatObject(pdf_value(markup, "/CA", 1)), DecodedStreamObject()
    form.set_data(" ".join(f"{word:f}" if isinstance(word, float) else str(word) for word in words).encode())
    resources = {"ExtGState": {"Look": {"CA": opacity, "ca": opacity}}}
    form.update(pdf_table(Subtype="/Form", BBox=box, Resources=resources))
    return pdf_table(Rect=box, AP={"N": writer._add_object(form)})


def _markup_paths(markup: DictionaryObject, width: float) -> tuple[list[list[complex]], bool]:
    """A markup's paths, and whether they close. A circle's holds its curves' control points too."""
    if (kind := pdf_value(markup, "/Subtype")) not in ("/Square", "/Circle"):
        key = "/L" if kind == "/Line" else "/Vertices"
        rows = pdf_list(markup, "/InkList") or [pdf_value(markup, key, [])]
        paths = [list(map(complex, row[::2], row[1::2])) for row in map(pdf_numbers, rows) if len(row) > 3]
        return paths, kind == "/Polygon"
    left, bottom, right, top = pdf_rectangle(pdf_value(markup, "/Rect"))
    inset = [value + width / 2 for value in pdf_numbers(pdf_value(markup, "/RD", [])) or (0, 0, 0, 0)]
    low, high = complex(left + inset[0], bottom + inset[3]), complex(right - inset[2], top - inset[1])
    arc = (1 + _QUARTER_CIRCLE * 1j, _QUARTER_CIRCLE + 1j, 1j)
    circle = [1, *(point * 1j**turn for turn in range(4) for point in arc)]
    unit, half = circle if kind == "/Circle" else [1 + 1j, 1j - 1, -1 - 1j, 1 - 1j], (high - low) / 2
    return [[low + half + complex(point.real * half.real, point.imag * half.imag) for point in unit]], True
