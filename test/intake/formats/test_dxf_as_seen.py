"""A DXF is measured as a person sees it. The files are written by ezdxf; each area is from the corners."""

import io

import ezdxf
import pytest
from drawn_plans import box
from plan_forms_gis import X0, Y0, written
from plan_forms_reading import area_of, notes_of

from planreview.core.base.errors import InputError
from planreview.core.intake.inspection import inspect_submission
from planreview.core.intake.settings import IntakeSettings
from planreview.core.model.takeoff import Selection

PAVING, ISLAND = box(30, 30, 130, 90), box(50, 50, 70, 60)  # 6,000 and 200 sq ft


def on_site(ring):
    return [(X0 + x, Y0 + y) for x, y in ring]


class Plan:
    """A 30,000 sq ft lot with 12,000 sq ft of limits."""

    def __init__(self, limits=True, version="R2018"):
        self.doc = ezdxf.new(version, units=2)
        self.model = self.doc.modelspace()
        self.outline("Property Boundary", box(0, 0, 200, 150))
        if limits:
            self.outline("LOD", box(20, 20, 140, 120))

    def on(self, layer):
        if layer not in self.doc.layers:
            self.doc.layers.add(layer)
        return {"layer": layer}

    def outline(self, layer, ring, close=True):
        return self.model.add_lwpolyline(on_site(ring), close=close, dxfattribs=self.on(layer))

    def fill(self, layer, *rings, color=8):
        hatch = self.model.add_hatch(color, self.on(layer))
        for ring in rings:
            hatch.paths.add_polyline_path(on_site(ring))
        return hatch

    def wipeout(self, layer, ring, frame):
        self.model.add_wipeout(on_site(ring)).dxf.layer = self.on(layer)["layer"]
        self.doc.set_wipeout_variables(frame)

    def viewport(self, name="Layout1", center=(100, 75), height=360, **more):
        layout = self.doc.layouts.get(name) if name in self.doc.layouts else self.doc.layouts.new(name)
        viewport = layout.add_viewport((15, 10), (28, 18), on_site([center])[0], height)
        viewport.update_dxf_attribs(more)
        return layout, viewport

    @property
    def files(self):
        self.doc.write(stream := io.StringIO())
        return {"plan.dxf": self.doc.encode(stream.getvalue())}


@pytest.fixture
def viewed(tmp_path):
    return lambda plan: inspect_submission(written(plan.files, tmp_path), IntakeSettings()).pick_sources[0]


@pytest.mark.parametrize(
    ("layer", "ring", "color", "sqft"),
    [
        ("L-LAWN", ISLAND, 3, 5_800),
        ("Level 9", ISLAND, 3, 5_800),
        ("L-LAWN", box(120, 30, 160, 90), 3, 5_400),
        ("C-PVMT-N", ISLAND, 255, 5_800),
        ("C-PVMT-N", ISLAND, 3, 6_000),
        ("Level 9", PAVING, 9, 6_000),
        ("Level 9", box(50, 30, 50.5, 90), 255, 6_000),
        ("Level 9", box(50, 50, 54.9, 55), 30, 6_000),
        ("Level 9", box(50, 50, 55, 55), 3, 5_975),
        ("C-PVMT-MRKG", ISLAND, 5, 6_000),
        ("L-PLNT-TREE", ISLAND, 3, 6_000),
        ("C-ESMT", ISLAND, 3, 6_000),
    ],
)
def test_what_a_later_fill_hides_of_pavement(layer, ring, color, sqft, read):
    plan = Plan()
    plan.fill("C-PVMT-N", PAVING)
    plan.fill(layer, ring, color=color)
    got = read(plan.files)
    assert area_of(got.proposed) == pytest.approx(sqft)
    assert ("paints over" in notes_of(got, True)) == (sqft < 6_000)


@pytest.mark.parametrize("is_lawn_first", [True, False])
@pytest.mark.parametrize("is_reordered", [True, False])
def test_the_draw_order_decides(is_lawn_first, is_reordered, read):
    plan, fills = Plan(), [("C-PVMT-N", PAVING), ("L-LAWN", ISLAND)]
    first, second = (plan.fill(*fill) for fill in fills[:: -1 if is_lawn_first else 1])
    if is_reordered:
        plan.model.set_redraw_order({first.dxf.handle: "FFFF", second.dxf.handle: "FFF0"})
    assert area_of(read(plan.files).proposed) == (5_800 if is_lawn_first == is_reordered else 6_000)


@pytest.mark.parametrize("how", ["pattern", "transparent", "transparent layer", "off", "frozen", "invisible"])
def test_a_fill_that_is_not_opaque_hides_nothing(how, read):
    plan = Plan()
    plan.fill("C-PVMT-N", PAVING)
    lawn, layer = plan.fill("L-LAWN", ISLAND), plan.doc.layers.get("L-LAWN")
    {
        "pattern": lambda: lawn.set_pattern_fill("ANSI31"),
        "transparent": lambda: setattr(lawn, "transparency", 0.5),
        "transparent layer": lambda: setattr(layer, "transparency", 0.5),
        "off": layer.off,
        "frozen": layer.freeze,
        "invisible": lambda: lawn.dxf.set("invisible", 1),
    }[how]()
    assert area_of(read(plan.files).proposed) == 6_000


def test_new_work_hides_neither_the_old_pavement_nor_the_limits(read):
    plan = Plan(limits=False)
    plan.fill("LOD", box(20, 20, 140, 120))
    plan.fill("C-PVMT-E", PAVING)
    plan.fill("C-BLDG-N", ISLAND)
    got = read(plan.files)
    assert (area_of(got.existing), area_of(got.proposed), got.disturbed.area) == (6_000, 200, 12_000)


@pytest.mark.parametrize("draw", [Plan.fill, Plan.outline])
@pytest.mark.parametrize(
    ("layer", "ring", "frame", "sqft"),
    [
        ("masks", ISLAND, 0, 5_800),
        ("C-PVMT-N", ISLAND, 1, 5_800),
        ("C-PVMT-N", box(30, 95, 50, 115), 1, 6_400),
        ("C-PVMT-N", box(30, 95, 50, 115), 0, 6_000),
        ("C-PVMT-N", box(30, 80, 50, 110), 1, 6_400),
    ],
)
def test_wipeouts(draw, layer, ring, frame, sqft, read):
    plan = Plan()
    draw(plan, "C-PVMT-N", PAVING)
    plan.wipeout(layer, ring, frame)
    assert area_of(read(plan.files).proposed) == pytest.approx(sqft)


def test_a_wipeout_that_masks_a_label_or_backs_an_outline_changes_nothing(read):
    plan = Plan()
    plan.outline("C-PVMT-N", PAVING)
    plan.wipeout("masks", PAVING, 1)
    plan.wipeout("LOD", ISLAND, 1)
    plan.model.add_text("PARKING", height=3).set_placement(on_site([(51, 53)])[0])
    got = read(plan.files)
    assert (area_of(got.proposed), got.disturbed.area) == (6_000, 12_000)


def test_stripes_and_tables_are_not_holes(read):
    plan, stripes = Plan(), [box(x, 35, x + 0.33, 53) for x in range(75, 120, 9)]
    plan.fill("C-PVMT-N", PAVING, ISLAND, *stripes)
    plan.outline("C-PVMT-N", box(30, 95, 60, 115))
    plan.model.add_circle(on_site([(40, 105)])[0], 3.5, plan.on("C-PVMT-N"))
    assert area_of(read(plan.files).proposed) == pytest.approx(5_800 + 600)


@pytest.mark.parametrize("mark", ["circle", "square", "fill"])
def test_corner_marks_are_not_part_of_the_limits(mark, read):
    plan = Plan()
    plan.outline("LOD", box(150, 20, 154, 24))  # a pit of its own
    for x, y in box(20, 20, 140, 120):
        if mark == "circle":
            plan.model.add_circle(on_site([(x, y)])[0], 3, plan.on("LOD"))
        else:
            (plan.fill if mark == "fill" else plan.outline)("LOD", box(x - 3, y - 3, x + 3, y + 3))
    assert read(plan.files).disturbed.area == 12_016


@pytest.mark.parametrize("line", [[(0, 100), (200, 100)], [(0, 100), (100, 100), (100, 0)]])
def test_an_entrances_hatch_is_not_taken_for_open_limits(line, read):
    plan = Plan(limits=False)
    plan.outline("LOD", line, close=False)
    plan.fill("LOD", box(30, 2, 54, 52))
    with pytest.raises(InputError, match="not closed"):
        read(plan.files)


@pytest.mark.parametrize("name", ["Layout1", "Sheet 2"])
@pytest.mark.parametrize("degrees", [0, 30])
def test_what_is_drawn_over_a_viewport_is_carried_into_the_plan(name, degrees, read):
    plan = Plan()
    looks = {
        "view_target_point": (X0 + 90, Y0 + 70),
        "view_center_point": (10, 5),
        "view_twist_angle": degrees,
    }
    layout, viewport = plan.viewport(name, **looks)
    to_paper = viewport.get_transformation_matrix()
    ring = [at.vec2 for at in to_paper.transform_vertices(on_site(box(150, 30, 190, 80)))]
    layout.add_lwpolyline(ring, close=True, dxfattribs=plan.on("LOD"))
    layout.add_lwpolyline(
        box(30, 2, 31, 3), close=True, dxfattribs=plan.on("C-PVMT-N")
    )  # beside the viewport
    got = read(plan.files)
    assert (got.disturbed.area, got.proposed) == (pytest.approx(14_000), None)
    assert got.disturbed.bounds == pytest.approx((X0 + 20, Y0 + 20, X0 + 190, Y0 + 120), abs=0.01)
    assert "1 object drawn on a layout" in notes_of(got, True)


@pytest.mark.parametrize("looks", [{"view_direction_vector": (1, -1, 1)}, {"flags": 1}])
def test_what_is_drawn_over_a_3d_viewport_is_left_out_aloud(looks, read, viewed):
    plan = Plan()
    layout, viewport = plan.viewport(**looks)
    x, y, _ = viewport.dxf.center
    layout.add_lwpolyline(box(x, y, x + 1, y + 1), close=True, dxfattribs=plan.on("C-PVMT-N"))
    assert "over a 3D view cannot be measured, and are left out. See 'C-PVMT-N'" in notes_of(
        read(plan.files), True
    )
    assert "3D view" in viewed(plan).linework.omissions[0]


@pytest.mark.parametrize(("other", "counts"), [(None, False), ((100, 75), True), ((5_000, 75), False)])
def test_a_layer_counts_unless_every_viewport_on_it_freezes_it(other, counts, read):
    plan = Plan()
    plan.outline("C-PVMT-N", PAVING)
    plan.viewport()[1].frozen_layers = ["C-PVMT-N"]
    if other:
        plan.viewport("Sheet 2", other)
    assert (read(plan.files).proposed is not None) == counts


def test_a_saved_id_names_its_shape_though_a_layout_hides_or_crosses_it(viewed):
    plan = Plan()
    plan.outline("old pavement", PAVING)
    view = viewed(plan)
    saved = [view.candidates()["impervious"][0], view.faces_around(X0 + 170, Y0 + 60)[-1]]
    plan.viewport()[1].frozen_layers = ["old pavement"]
    plan.wipeout("masks", box(160, 50, 180, 70), 1)
    view = viewed(plan)
    assert saved[0].id not in [one.id for one in view.candidates()["impervious"]]
    assert [view.find(Selection.from_id(one.id)).sqft for one in saved] == [6_000, 30_000]


def test_the_pavement_that_shows_is_offered_first_and_the_whole_keeps_its_id(viewed):
    plan = Plan()
    plan.fill("asphalt", PAVING, box(100, 35, 100.4, 53))
    whole = next(one for one in viewed(plan).candidates_at(X0 + 40, Y0 + 40) if one.sqft == 5_993)
    plan.fill("L-LAWN", ISLAND)
    view = viewed(plan)
    assert view.candidates()["impervious"][0].sqft == 5_800
    assert [one.sqft for one in view.proposal()[None]] == [5_800]
    assert view.find(Selection.from_id(whole.id)).sqft == 5_993


@pytest.mark.parametrize(
    ("page", "name", "stray"),
    [("cp1252", "Café", b""), ("cp1250", "Šťastný", b""), ("cp1252", "Café", b"\x81")],
)
def test_text_is_read_by_the_drawings_code_page(page, name, stray, tmp_path):
    plan = Plan(version="R2000")
    plan.doc.encoding = page
    plan.outline(name, ISLAND)
    plan.model.add_text("STRAY")
    files = {"plan.dxf": plan.files["plan.dxf"].replace(b"STRAY", b"x" + stray)}
    found = inspect_submission(written(files, tmp_path), IntakeSettings())
    assert (found.disturbed_sqft, name in [layer.name for layer in found.layers]) == (12_000, True)
    assert ("code page lacks" in found.as_text()) == bool(stray)
