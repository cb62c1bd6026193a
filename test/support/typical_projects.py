"""Twenty made-up projects of the kinds that a county sees, sent as applicants send them.

Each lot fronts on a road to its south. The county's form gives the areas and the parties, and no more, so
`facts` are the reviewer's answers to the questions that follow it. `items` are those that the readings leave.
"""

from dataclasses import dataclass, field

import made_packets
import made_sheets
import shapely
from sites import FAR, as_toml, box, line, write_layers

from planreview.core.office.settings import Office

STRIP, CLOSED, MISSING, APPROVE = "five_foot_strip", "closed_watershed", "request", "plan_materials"
LOT, FARM, BLOCK = box(0, 0, 150, 220), box(0, 0, 1320, 1320), box(0, 0, 500, 400)
_USUAL = {"plat": False, "csm": False}
_SMALL = {"cut_cy": 60, "fill_cy": 60, "longest_drive_ft": 0, "channel_disturbed_ft": 0}
_LOSS = {"declared_soil_loss": 3.8}


@dataclass(frozen=True)
class Project:
    uses: tuple[str, str]
    items: list[str]
    layers: dict = field(default_factory=dict)
    facts: dict = field(default_factory=dict)
    maps: dict = field(default_factory=dict)  # what the county's show here, beside the usual
    sent_as: str = "layers"


def built(shape, surface, year=None):
    return shape, {"surface": surface, **({"built": year} if year else {})}


def plan(site, disturbed, proposed=(), existing=(), **more):
    layers = {"site": [site], "disturbed": disturbed, "impervious_proposed": list(proposed)}
    return layers | {"impervious_existing": list(existing)} | more


_NEW_HOUSE, _DWELLING = ("undeveloped", "one_two_family"), {"exemptions": ["udc_dwelling"]}
_HOUSE = [built(box(45, 60, 105, 100), "roof"), built(box(60, -20, 76, 60), "pavement")]
_APRON = box(54, -20, 82, 40)
_STORE = [built(box(100, 150, 300, 300), "roof", "1994"), built(box(100, 30, 300, 150), "pavement", "1994")]
_PLAT_LOTS = [(box(125 * n, 0, 125 * n + 125, 400), {"lot": str(n + 1)}) for n in range(4)]

PROJECTS = {
    # Exempt as dwellings. Only work at a neighbor's line is left to settle.
    "house lot": Project(_NEW_HOUSE, [], plan(LOT, [box(20, 30, 130, 140), _APRON], _HOUSE), _DWELLING),
    "house on a narrow lot": Project(
        _NEW_HOUSE, [STRIP], plan(box(35, 0, 115, 160), [box(37, 30, 113, 140), _APRON], _HOUSE), _DWELLING
    ),
    "house near a trout stream": Project(
        _NEW_HOUSE,
        [],
        plan(LOT, [box(20, 30, 130, 140), _APRON], _HOUSE),
        _DWELLING,
        {"trout_streams": [line((-500, 600), (900, 600))], "thermal_watersheds": [box(-900, -900, 900, 900)]},
    ),
    # 58,000 sq ft is past the dwelling's acre, and its 13,440 sq ft of surface is short of 20,000.
    "house with a long drive": Project(
        ("agricultural", "one_two_family"),
        [MISSING, APPROVE],
        plan(
            FARM,
            [box(590, -20, 622, 900), box(520, 900, 700, 1060)],
            [built(box(600, -20, 612, 900), "gravel"), built(box(580, 950, 640, 990), "roof")],
            drives=[line((606, -20), (606, 900))],
        ),
        _DWELLING,
    ),
    "pool and patio": Project(
        ("one_two_family",) * 2,
        [],
        plan(
            LOT,
            [box(40, 110, 100, 160)],
            [built(box(50, 115, 90, 150), "patio")],
            [built(box(45, 60, 105, 100), "roof", "1988")],
        ),
        _SMALL,
    ),
    "farm building": Project(
        ("agricultural",) * 2,
        [APPROVE],
        plan(
            FARM,
            [box(300, 200, 440, 320)],
            [built(box(320, 220, 420, 280), "roof")],
            [built(box(100, 200, 160, 300), "roof", "1965")],
        ),
        _LOSS,
    ),
    "manure pit": Project(
        ("agricultural",) * 2,
        [MISSING, APPROVE],
        plan(
            FARM,
            [box(300, 400, 520, 600)],
            [built(box(340, 440, 460, 560), "concrete")],
            [built(box(100, 400, 200, 600), "roof", "1979")],
        ),
        {"cut_cy": 5200, "fill_cy": 1800},
    ),
    # No permit, but at an acre or more it owes its soil loss (14.08(2)(d)).
    "grassed waterway": Project(
        ("agricultural",) * 2,
        [MISSING],
        plan(FARM, [box(60, 600, 1260, 640)], channels=[line((60, 620), (1260, 620))]),
        {"exemptions": ["conservation_practice"]},
    ),
    # Oil and grease is the reviewer's call for parking that is neither commercial nor industrial.
    "church parking lot": Project(
        ("institutional",) * 2,
        ["oil_grease", APPROVE],
        plan(
            BLOCK,
            [box(310, 20, 470, 160), box(372, -20, 412, 20)],
            [built(box(320, 30, 460, 150), "pavement"), built(box(380, -20, 404, 30), "pavement")],
            _STORE,
        ),
        _LOSS,
    ),
    # Lines between its own lots are property lines. It is in a closed watershed, and declares no stay-on.
    # Whether its street needs oil and grease control is the reviewer's call.
    "plat": Project(
        ("agricultural", "one_two_family"),
        [STRIP, CLOSED, MISSING, "oil_grease", APPROVE],
        plan(BLOCK, [box(10, 10, 490, 390)], [built(box(10, 180, 490, 212), "pavement")], parcels=_PLAT_LOTS),
        {"plat": True, **_LOSS},
        {"closed_watersheds": [box(-900, -900, 900, 900)]},
    ),
    "survey map": Project(
        ("agricultural", "commercial"),
        [APPROVE],
        plan(
            BLOCK,
            [box(40, 20, 300, 260)],
            [built(box(60, 140, 200, 240), "roof"), built(box(60, 40, 260, 140), "pavement")],
        ),
        {"csm": True, **_LOSS},
    ),
    # Thermal control applies by the county's map, which leaves nothing to decide of the stream.
    "gas station": Project(
        ("undeveloped", "commercial"),
        [STRIP, APPROVE],
        plan(
            box(0, 0, 260, 240),
            [box(2, -20, 258, 200)],
            [
                built(box(20, 15, 240, 140), "pavement"),
                built(box(110, -20, 146, 15), "pavement"),
                built(box(80, 140, 180, 185), "roof"),
            ],
        ),
        _LOSS,
        {"trout_streams": [line((-500, 700), (900, 700))], "thermal_watersheds": [box(-900, -900, 900, 900)]},
    ),
    # The form leaves out the new dock apron, which the fee counts.
    "warehouse addition": Project(
        ("industrial",) * 2,
        ["declared_areas", APPROVE],
        plan(
            BLOCK,
            [box(300, 130, 420, 320)],
            [built(box(300, 150, 380, 300), "roof"), built(box(380, 150, 410, 210), "pavement")],
            _STORE,
        ),
        {"declared_new_impervious_sqft": 12_000, **_LOSS},
    ),
    "re-roofing": Project(
        ("commercial",) * 2,
        [],
        plan(BLOCK, [], [built(box(100, 150, 300, 300), "roof")], _STORE),
        _SMALL | {"cut_cy": 0, "fill_cy": 0},
    ),
    "dredging": Project(
        ("multifamily",) * 2,
        [APPROVE],
        plan(BLOCK, [box(330, 150, 470, 300)], [], _STORE),
        {"cut_cy": 1500, "fill_cy": 0, **_LOSS},
    ),
    "sidewalk": Project(
        ("institutional",) * 2,
        [APPROVE],
        plan(BLOCK, [box(20, 8, 480, 22)], [built(box(20, 12, 480, 18), "walk")], _STORE),
        _LOSS,
    ),
    # It crosses the farm from line to line, and nobody drew the farm's own buildings. A missing layer gives
    # no "no", so the reviewer says whether they need a permit, and the applicant is not asked.
    "utility trench": Project(
        ("agricultural",) * 2,
        [STRIP, "stormwater_cumulative_impervious", APPROVE],
        {"site": [FARM], "disturbed": [box(0, 700, 1320, 712)], "impervious_proposed": []},
        _LOSS,
    ),
    # The right-of-way is the site, and its ditches are regraded to the lines.
    "road rebuild": Project(
        ("road",) * 2,
        [STRIP, APPROVE],
        plan(
            box(0, -66, 1300, 0),
            [box(0, -63, 1300, -3)],
            [built(box(0, -45, 1300, -21), "pavement")],
            [built(box(0, -44, 1300, -22), "pavement", "1972")],
        ),
        _LOSS,
    ),
    # Not placed, which cannot matter to an erosion control permit. Its limits come 2 ft from a line.
    "PDF sheet": Project(("undeveloped", "other"), [STRIP, APPROVE], facts=_LOSS, sent_as="sheet"),
    # Nothing is measured, so the reviewer looks at the line, and decides on the simplified plan.
    "packet": Project(
        ("one_two_family",) * 2,
        [STRIP, "simplified_plan", APPROVE],
        facts={"earlier_impervious_sqft": 0},
        sent_as="packet",
    ),
}


def write_county(folder, project):
    """An office with the maps that a county has, and no elevation model."""
    near = box(-3000, -3000, 4000, 4000)
    maps = {
        "closed_watersheds": [FAR],
        "thermal_watersheds": [FAR],
        "trout_streams": [(line((21_000, 0), (21_000, 900)), {"name": "Far Creek"})],
        "municipalities": [(near, {"name": "Sample", "kind": "Town"})],
        "soils": [(near, {"hydgrp": "B"})],
        "roads": [(line((-3000, -33), (4000, -33)), {"name": "Mill Road"})],
        **{name: [FAR] for name in ("lakes", "wetlands", "floodplain")},
        "streams": [FAR.boundary],
    }
    return write_layers(folder / "county.gpkg", **maps | project.maps)


def write_project(folder, project, is_answered=True):
    """Write the submission, and return the arguments that review it."""
    uses = dict(zip(("existing_use", "proposed_use"), project.uses, strict=True))
    facts = _USUAL | uses | project.facts
    if not is_answered:
        facts = {key: facts[key] for key in facts if key == "exemptions" or key.startswith("declared")}
    if project.sent_as == "packet":
        made_packets.write_packet(folder, {"form.pdf": made_packets.form(made_packets.SIMPLIFIED)})
    elif project.sent_as == "sheet":
        drawing = made_sheets.pdf(made_sheets.LOT + made_sheets.LIMITS + "0.6 g 155 130 40 30 re f")
        roof = made_sheets.PROPOSED | {"at": [[175, 145]]}
        limits = made_sheets.DISTURBED | {"at": [[150, 120], [120, 150]]}
        made_sheets.submission(
            folder, drawing, (made_sheets.SITE, limits, roof), top="feet_per_inch = 72\nlot_sqft = 60000\n"
        )
    else:
        write_layers(folder / "plan.gpkg", **project.layers)
        facts = {"declared_disturbed_sqft": shapely.union_all(project.layers["disturbed"]).area} | facts
    (folder / "application.toml").write_text(as_toml(facts), "utf-8")
    office = Office(reference=write_county(folder.parent, project))
    return {"office": office, "as_declared": project.sent_as == "packet"}
