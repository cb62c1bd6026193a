"""Small LandXML files. Places are in feet from the corner of the sites in sites.py."""

from itertools import pairwise

import numpy as np
from scipy.spatial import Delaunay

CORNER = (820_000, 483_000)
GROUND_FT = 900.0
FEET = '<Imperial linearUnit="USSurveyFoot" areaUnit="squareFoot"/>'
# A frustum 3 ft high, from 100 ft square to 76 ft square.
PAD_CY = round((100**2 + 100 * 76 + 76**2) / 27, 1)


def landxml(*parts, units=FEET):
    root = '<?xml version="1.0"?>\n<LandXML xmlns="http://www.landxml.org/schema/LandXML-1.2">'
    return f"{root}<Units>{units}</Units>{''.join(parts)}</LandXML>"


def surface(name, points, faces=None, corner=CORNER, scale=1, more=""):
    """`points` are x, y and height. `more` is further faces, as XML."""
    points = np.array(points, float)
    faces = Delaunay(points[:, :2]).simplices if faces is None else faces
    placed = ((points + np.array([*corner, 0])) * scale).tolist()
    rows = [f'<P id="{7 * row + 3}">{y} {x} {z}</P>\n' for row, (x, y, z) in enumerate(placed)]
    sides = [f"<F>{' '.join(str(7 * row + 3) for row in face)}</F>\n" for face in faces]
    return (
        f'<Surfaces><Surface name="{name}"><Definition surfType="TIN"><Pnts>{"".join(rows[::-1])}</Pnts>'
        f"<Faces>{''.join(sides)}{more}</Faces></Definition></Surface></Surfaces>"
    )


def square(west, south, side, height):
    return [(west + side * x, south + side * y, height) for x, y in ((0, 0), (1, 0), (1, 1), (0, 1))]


def level(name="EG", height=GROUND_FT, **options):
    return surface(name, square(-50, -50, 700, height), **options)


def pad(name="FG", west=20, rise=3, base=GROUND_FT, **options):
    """Its sides slope 1 in 4 at the usual rise."""
    points = square(west, 20, 100, base) + square(west + 12, 32, 76, base + rise)
    sides = [(side, (side + 1) % 4, (side + 1) % 4 + 4, side + 4) for side in range(4)]
    return surface(name, points, [*sides, (4, 5, 6, 7)], **options)


def rough(name, count, seed, side=500):
    """Random points on gentle hills, which fill a square."""
    random = np.random.default_rng(seed)
    places = np.vstack([random.uniform(0, side, (count, 2)), np.array(square(0, 0, side, 0))[:, :2]])
    heights = GROUND_FT + 4 * np.sin(places[:, 0] / 60 + seed) + random.normal(0, 0.5, len(places))
    return name, np.column_stack([places, heights])


def point(tag, x, y):
    return f"<{tag}>{CORNER[1] + y} {CORNER[0] + x}</{tag}>"


def lines(*corners):
    pairs = pairwise(corners)
    return "".join(f"<Line>{point('Start', *start)}{point('End', *end)}</Line>" for start, end in pairs)


def rectangle(west, south, east, north):
    return lines((west, south), (east, south), (east, north), (west, north), (west, south))


def parcel(name, sides, attributes=""):
    return f'<Parcels><Parcel name="{name}" {attributes}><CoordGeom>{sides}</CoordGeom></Parcel></Parcels>'
