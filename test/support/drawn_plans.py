"""Drawings as drafters make them, whose layer names settle no role. Every area follows from the corners."""

from plan_forms_cad import dxf, entity, hatch, line, polyline, vertices
from plan_forms_gis import X0, Y0

LOT = [(0, 0), (200, 0), (200, 120), (150, 150), (0, 150)]  # 29,250 sq ft
LIMITS = [(20, 2), (140, 2), (140, 102), (20, 102)]  # 12,000
HOUSE = [(40, 50), (90, 50), (90, 90), (40, 90)]  # 2,000
DRIVE = [(100, -20), (112, -20), (112, 60), (100, 60)]  # 960, of which 720 is on the lot


def box(west, south, east, north):
    return [(west, south), (east, south), (east, north), (west, north)]


def text(words, place, height=2.0, layer="notes"):
    return [*entity("TEXT", layer, "AcDbText"), *vertices([place]), (40, height), (1, words)]


def leader(tip, tail, layer="notes"):
    points = [tag for x, y in (tip, tail) for tag in ((10, x), (20, y), (30, 0.0))]
    return [*entity("LEADER", layer, "AcDbLeader"), (76, 2), *points]


def sides(layer, ring):
    return [line(layer, start, end) for start, end in zip(ring, [*ring[1:], ring[0]], strict=True)]


def on_grid(x, y):
    return X0 + x, Y0 + y


def house_plan(at=on_grid, house=HOUSE, height=2.0, inches=False, more=()):
    """A lot of loose lines, its limits on a layer of no meaning, and its copy on another sheet."""

    def ring(corners, east=0):
        return [at(x + east, y) for x, y in corners]

    return dxf(
        *sides("V-BNDY", ring(LOT)),
        *sides("V-BNDY", ring(LOT, 600)),
        polyline("L7", ring(LIMITS)),
        polyline("L7", ring(box(10, 110, 130, 140))),
        polyline("0", ring(house)),
        hatch("asphalt", ring(DRIVE)),
        text("HOUSE", at(55, 70), height),
        text("LIMITS OF DISTURBANCE", at(152, 60), height),
        leader(at(140, 50), at(151, 61)),
        text("LOT AREA = 29,250 S.F.", at(220, 100), height),
        *more,
        inches=inches,
    )
