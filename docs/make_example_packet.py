"""Write the example's packets into examples/: python docs/make_example_packet.py

Each is a made-up house: a fillable form, a cover letter, and two sheets of 11 by 17 in at 1 in = 20 ft.
"""

from pathlib import Path

import shapely
from pypdf import PdfWriter
from pypdf.generic import (
    ArrayObject,
    ContentStream,
    DictionaryObject,
    NameObject,
    RectangleObject,
    TextStringObject,
)
from shapely import LineString, Polygon, box
from shapely.geometry.base import BaseGeometry

LOT = Polygon([(0, 0), (200, 0), (200, 110), (0, 130)])
HOUSE = shapely.union_all([box(78, 46, 134, 80), box(134, 40, 160, 68)])
DRIVE = Polygon([(140, 0), (154, 0), (154, 20), (159, 40), (135, 40), (140, 20)])
WALK = shapely.union_all([box(102, 34, 136, 38), box(102, 34, 106, 46)]) - DRIVE
SHED = box(20, 84, 44, 104)
LOT_CORNER_FT = (772_100, 511_900)  # the lot's southwest corner, in county feet
_POINTS_PER_FOOT, _ORIGIN_PT = 3.6, (110, 215)


def disturbed_area(revised: bool) -> Polygon:
    """The limits of disturbance. The revised plan pulls back from the east line."""
    east = 182 if revised else 198
    return Polygon([(128, 0), (166, 0), (166, 22), (east, 30), (east, 96), (62, 96), (62, 26), (128, 22)])


def sqft(shape: BaseGeometry) -> int:
    return round(shape.area)


def write_packet(folder: Path, revised: bool) -> None:
    folder.mkdir(exist_ok=True)
    _form(revised).write(folder / "application.pdf")
    _document((612, 792), _cover_letter(revised)).write(folder / "cover_letter.pdf")
    _document((1224, 792), _site_plan(revised), _existing_conditions()).write(folder / f"{folder.name}.pdf")


def _table(**entries: object) -> DictionaryObject:
    named = {key: NameObject(item) if type(item) is str else item for key, item in entries.items()}
    return DictionaryObject({NameObject(f"/{key}"): value for key, value in named.items()})


def _fonts() -> DictionaryObject:
    font = _table(Type="/Font", Subtype="/Type1", BaseFont="/Helvetica", Encoding="/WinAnsiEncoding")
    return _table(Font=_table(F=font))


def _document(size: tuple[int, int], *drawings: list[str]) -> PdfWriter:
    writer = PdfWriter()
    for drawing in drawings:
        page, stream = writer.add_blank_page(*size), ContentStream(None, None)
        stream.set_data("\n".join(drawing).encode("ascii"))
        page[NameObject("/Resources")] = _fonts()
        page.replace_contents(stream)
    return writer


def _form(revised: bool) -> PdfWriter:
    answers = {
        "Example form": "Made up. No office uses it.",
        "Project name": "Maple Lane House",
        "Permit number": "EX-0143",
        "Applicant name": "Example Homes LLC",
        "Applicant address": "2 Example Street, Example, Wisconsin",
        "Landowner name": "Example Land Trust",
        "Town": "Town of Example",
        "Date": "4/6/2026",
        "Start date": "5/4/2026",
        "Stabilization date": "10/1/2026",
        "Existing use": "Single family",
        "Proposed use": "Single family",
        "Needs a plat": "No",
        "Needs a survey map": "No",
        "Cut": "180 cu yd",
        "Fill": "120 cu yd",
        "Longest new drive": "40 ft",
        "Ditch disturbed": "0 ft",
        "Total disturbed area": f"{sqft(disturbed_area(revised)):,} SF",
        "New impervious area": f"{sqft(shapely.union_all([HOUSE, DRIVE, WALK])):,} SF",
        "Site plan is on": "Sheet C-1",
        "Contours are on": "Sheet C-2",
    }
    heights = {name: 670 - 28 * row for row, name in enumerate(answers)}
    drawing = [_text("Simplified Erosion Control Permit Application", 60, 720, 18)]
    drawing += [f"{_text(name, 60, y + 6, 11)} 0.5 G 228 {y - 1} 324 22 re S" for name, y in heights.items()]
    writer, look = _document((612, 792), drawing), TextStringObject("/F 11 Tf 0 0 0.5 rg")
    for name, y in heights.items():
        box = RectangleObject((230, y, 550, y + 20))
        writer.add_annotation(
            0, _table(Subtype="/Widget", FT="/Tx", T=TextStringObject(name), Rect=box, DA=look)
        )
    fields = ArrayObject(writer.pages[0]["/Annots"])
    writer.root_object[NameObject("/AcroForm")] = _table(Fields=fields, DR=_fonts(), DA=look)
    writer.update_page_form_field_values(writer.pages[0], answers, auto_regenerate=False)
    return writer


def _cover_letter(revised: bool) -> list[str]:
    change = "The grading is pulled back from the east line." if revised else "The shed of 1985 will stay."
    lines = (
        "Dear plan reviewer,",
        "Please find enclosed our application and two plan sheets for a house on Maple Lane.",
        change,
        "Sincerely,",
        "Example Homes LLC, a made-up builder",
    )
    body = (_text(line, 72, 640 - 28 * row, 11) for row, line in enumerate(lines))
    return [_text("Cover letter", 72, 700, 18), *body]


def _site_plan(revised: bool) -> list[str]:
    return [
        *(_fill(shape, 0.8) for shape in (DRIVE, WALK)),
        *_border_and_title("C-1", "SITE AND GRADING PLAN" + (", REVISED" if revised else "")),
        _stroke(HOUSE.exterior, "0 G 1.2 w"),
        _stroke(SHED.exterior, "0.45 G 0.6 w"),
        _stroke(disturbed_area(revised).exterior, "0.75 0.2 0.1 RG 1 w [9 5] 0 d"),
        _label("PROPOSED HOUSE", 92, 64),
        _label(f"{sqft(HOUSE):,} S.F.", 99, 59),
        _label("DRIVE", 143, 26),
        _label("SHED TO REMAIN", 21.5, 93),
        _label("LIMITS OF DISTURBANCE", 66, 98),
        _text(f"DISTURBED AREA: {sqft(disturbed_area(revised)):,} S.F.", 930, 622),
    ]


def _existing_conditions() -> list[str]:
    shed_label = _label("SHED, BUILT 1985", 20, 79)
    return [_fill(SHED, 0.65), *_border_and_title("C-2", "EXISTING CONDITIONS"), shed_label]


def _border_and_title(number: str, title: str) -> list[str]:
    east, north = LOT_CORNER_FT
    contours = (LineString([(x, -12), (x + 14, 40), (x + 6, 90), (x + 18, 140)]) for x in range(8, 200, 42))
    return [
        "0 G 2 w 24 24 1176 744 re S 1 w 910 24 m 910 768 l S",
        *(_stroke(line, "0.7 0.6 0.45 RG 0.4 w") for line in contours),
        _stroke(LOT.exterior, "0 G 1.8 w [26 4 4 4] 0 d"),
        *(_stroke(LineString([(-18, y), (215, y)]), "0.45 G 0.8 w") for y in (-18, -38)),
        _label("MAPLE LANE", 88, -29),
        _label(f"E {east:,}  N {north:,}", -10, -6),
        _label(f"E {east + 200:,}  N {north:,}", 186, -6),
        _text("MAPLE LANE HOUSE", 930, 730, 18),
        _text("A made-up plan. The lot and the lane do not exist.", 930, 710),
        _text(f"LOT AREA: {sqft(LOT):,} S.F.", 930, 640),
        _text("SCALE: 1\" = 20'", 930, 190, 11),
        "0 G 0 g 0.5 w 940 160 216 6 re S 940 160 72 6 re f 1084 160 72 6 re f",
        *(_text(str(ft), 940 + _POINTS_PER_FOOT * ft - 2.5 * len(str(ft)), 147) for ft in (0, 20, 40, 60)),
        "1050 300 m 1042 270 l 1050 277 l 1058 270 l f",
        _text("N", 1046, 305, 11),
        _text(title, 930, 80, 12),
        _text(number, 1130, 40, 24),
    ]


def _on_sheet(x: float, y: float) -> tuple[float, float]:
    return _ORIGIN_PT[0] + _POINTS_PER_FOOT * x, _ORIGIN_PT[1] + _POINTS_PER_FOOT * y


def _path(line: BaseGeometry) -> str:
    points = ("{:.2f} {:.2f}".format(*_on_sheet(x, y)) for x, y in shapely.get_coordinates(line))
    return f"{next(points)} m " + " ".join(f"{point} l" for point in points)


def _stroke(line: BaseGeometry, pen: str) -> str:
    return f"q {pen} {_path(line)} S Q"


def _fill(area: Polygon, gray: float) -> str:
    return f"q {gray} g {_path(area.exterior)} f Q"


def _text(text: str, x: float, y: float, size: float = 9) -> str:
    return f"0 g BT /F {size} Tf {x:.2f} {y:.2f} Td ({text}) Tj ET"


def _label(text: str, x_ft: float, y_ft: float) -> str:
    return _text(text, *_on_sheet(x_ft, y_ft))


if __name__ == "__main__":
    for name, is_revised in (("maple_lane", False), ("maple_lane_revised", True)):
        write_packet(Path(__file__).parents[1] / "examples" / name, is_revised)
