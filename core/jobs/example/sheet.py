"""A made-up house lot that comes only as a PDF: two sheets of 11 by 17 in, at 1 in = 20 ft."""

import io

import shapely
from shapely import LineString, Polygon, box
from shapely.geometry.base import BaseGeometry

from ...gis.shapes import sqft, union

LOT = Polygon([(0, 0), (200, 0), (200, 110), (0, 130)])
HOUSE = union([box(78, 46, 134, 80), box(134, 40, 160, 68)])
DRIVE = Polygon([(140, 0), (154, 0), (154, 20), (159, 40), (135, 40), (140, 20)])
WALK = union([box(102, 34, 136, 38), box(102, 34, 106, 46)]) - DRIVE
SHED = box(20, 84, 44, 104)
LOT_CORNER_FT = (772_100, 511_900)  # the lot's southwest corner, in county feet
_POINTS_PER_FOOT, _ORIGIN_PT = 3.6, (110, 215)


def disturbed_area(revised: bool) -> Polygon:
    """The limits of disturbance. The revised plan pulls back from the east line."""
    east = 182 if revised else 198
    return Polygon([(128, 0), (166, 0), (166, 22), (east, 30), (east, 96), (62, 96), (62, 26), (128, 22)])


def sheets_pdf(revised: bool) -> bytes:
    from pypdf import PdfWriter
    from pypdf.generic import ContentStream, DictionaryObject, NameObject

    def table(**entries: object) -> DictionaryObject:
        named = {key: NameObject(item) if isinstance(item, str) else item for key, item in entries.items()}
        return DictionaryObject({NameObject(f"/{key}"): value for key, value in named.items()})

    writer, written = PdfWriter(), io.BytesIO()
    font = table(Type="/Font", Subtype="/Type1", BaseFont="/Helvetica", Encoding="/WinAnsiEncoding")
    for drawing in (_site_plan(revised), _existing_conditions()):
        page, stream = writer.add_blank_page(17 * 72, 11 * 72), ContentStream(None, None)
        stream.set_data("\n".join(drawing).encode("ascii"))
        page[NameObject("/Resources")] = table(Font=table(F=font))
        page.replace_contents(stream)
    writer.write(written)
    return written.getvalue()


def _site_plan(revised: bool) -> list[str]:
    return [
        *(_fill(shape, 0.8) for shape in (DRIVE, WALK)),
        *_border_and_title("C-1  SITE AND GRADING PLAN" + (", REVISED" if revised else "")),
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
    return [_fill(SHED, 0.65), *_border_and_title("C-2  EXISTING CONDITIONS"), shed_label]


def _border_and_title(title: str) -> list[str]:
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
        _text(title, 930, 50, 11),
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
