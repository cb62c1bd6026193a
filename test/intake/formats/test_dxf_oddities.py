"""DXF as its many writers make it. Each expected area is from geometry."""

import subprocess
import sys
from pathlib import Path

import pytest
from plan_forms_cad import block, dxf, entity, hatch, outlines, polyline, vertices
from plan_forms_gis import DISTURBED, IMPERVIOUS, LOT, SITE, X0, Y0, at, rect
from plan_forms_reading import area_of, notes_of

import planreview
from planreview.core.base.errors import InputError


def with_section(files, name, tags):
    text = "".join(
        f"{code:>3}\r\n{value}\r\n" for code, value in [(0, "SECTION"), (2, name), *tags, (0, "ENDSEC")]
    )
    before = b"  0\r\nEOF" if name == "OBJECTS" else b"  0\r\nSECTION\r\n  2\r\nTABLES"
    return {"plan.dxf": files["plan.dxf"].replace(before, text.encode() + before)}


@pytest.mark.parametrize(("style", "sqft"), [(0, 10_000 - 6_400 + 400), (1, 10_000 - 6_400), (2, 10_000)])
def test_a_hatchs_style_decides_which_islands_are_filled(style, sqft, read):
    rings = hatch(DISTURBED, rect(0, 0, 100, 100), rect(10, 10, 90, 90), rect(40, 40, 60, 60))
    styled = [(code, style if code == 75 else value) for code, value in rings]
    plan = read(dxf(polyline(SITE, LOT), styled))
    assert (plan.disturbed.area, "repaired" in notes_of(plan)) == (sqft, False)


def clipped(corners, is_on=True, is_inverted=False):
    """Two squares of 100 ft, 50 ft apart, in a block that is inserted at twice its size."""
    squares = [polyline("0", [(x, 0), (x + 50, 0), (x + 50, 50), (x, 50)]) for x in (0, 75)]
    kind, *rest = entity("INSERT", DISTURBED, "AcDbBlockReference")
    insert = [kind, (5, "A0"), *rest, (2, "work"), *vertices([at(0, 0)]), (41, 2), (42, 2)]
    into_block = (0.5, 0, 0, -X0 / 2, 0, 0.5, 0, -Y0 / 2, 0, 0, 1, 0)
    objects = [(0, "DICTIONARY"), (5, "A1"), (330, "A0"), (0, "DICTIONARY"), (5, "A2"), (330, "A1")]
    objects += [
        (0, "SPATIAL_FILTER"),
        (5, "A3"),
        (330, "A2"),
        (100, "AcDbFilter"),
        (100, "AcDbSpatialFilter"),
    ]
    objects += [(70, len(corners)), *vertices([at(*corner) for corner in corners]), (71, int(is_on))]
    objects += [(40, value) for value in (*into_block, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0)]
    if is_inverted:
        objects += [(0, "DICTIONARY"), (5, "A4"), (330, "A3")]
        objects += [(0, "XRECORD"), (5, "A5"), (330, "A4"), (102, "ACAD_INVERTEDCLIP_ROUNDTRIP")]
    return with_section(dxf(polyline(SITE, LOT), insert, blocks=block("work", *squares)), "OBJECTS", objects)


@pytest.mark.parametrize(
    ("corners", "sqft"),
    [
        ([(-5, -5), (120, 120)], 10_000),
        ([(-5, -5), (170, 120)], 12_000),
        ([(0, 0), (100, 0), (0, 100)], 5_000),
    ],
    ids=["between", "through", "triangle"],
)
def test_only_what_a_clip_shows_is_measured(corners, sqft, read):
    plan = read(clipped(corners))
    assert plan.disturbed.area == pytest.approx(sqft)
    assert "XCLIP" in notes_of(plan, prominent=True)


def test_a_clip_that_is_off_hides_nothing_and_an_inverted_one_is_refused(read):
    assert read(clipped([(-5, -5), (120, 120)], is_on=False)).disturbed.area == 20_000
    with pytest.raises(InputError, match="inverted clip"):
        read(clipped([(-5, -5), (120, 120)], is_inverted=True))


def test_a_proxy_is_passed_over_only_if_its_class_is_a_label(read):
    def with_proxy(number):
        proxy = [*entity("ACAD_PROXY_ENTITY", SITE, "AcDbProxyEntity"), (90, 498), (91, number)]
        classes = [(0, "CLASS"), (1, "AECC_PARCEL"), (0, "CLASS"), (1, "AECC_PARCEL_AREA_LABEL")]
        return with_section(dxf(*outlines(), proxy), "CLASSES", classes)

    assert read(with_proxy(501)).site.area == 120_000
    with pytest.raises(InputError, match="AECC_PARCEL"):
        read(with_proxy(500))


def test_a_damaged_entity_spoils_only_its_own_layer(read):
    def broken(layer):
        return [*entity("LINE", layer, "AcDbLine"), (10, "one"), (20, 2), (11, 3), (21, 4)]

    assert read(dxf(*outlines(), broken("other"))).disturbed.area == 60_000
    with pytest.raises(InputError, match="a damaged LINE"):
        read(dxf(*outlines(), broken(DISTURBED)))


def test_entities_as_small_exporters_write_them(read):
    bare = [tag for tag in polyline(SITE, LOT) if tag[0] != 100]
    ring = rect(0, 0, 50, 40)
    sides = [
        [(0, "LINE"), (8, DISTURBED), (10, start[0]), (11, end[0]), (20, start[1]), (21, end[1])]
        for start, end in zip(ring, [*ring[1:], ring[0]], strict=True)
    ]
    plan = read(dxf(bare, *sides))
    assert (plan.site.area, plan.disturbed.area) == (120_000, 2_000)


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace("\r\n", "\n").encode(),
        lambda text: text.replace("\r\n", "\r").encode(),
        lambda text: text.replace("\r\n", "\r\r\n").encode(),
        lambda text: text.encode("utf-16"),
        lambda text: text.encode("utf-8-sig") + b"\x1a",
        lambda text: text.removesuffix("  0\r\nEOF\r\n").encode(),
    ],
    ids=["LF", "CR", "CRCRLF", "UTF-16", "marks", "no EOF"],
)
def test_a_drawing_reads_the_same_however_it_was_saved(saved, read):
    assert area_of(read({"plan.dxf": saved(dxf(*outlines())["plan.dxf"].decode())}).proposed) == 22_600


@pytest.mark.parametrize("share", [0, 0.05, 0.2, 0.5, 0.9, 0.97])
def test_a_drawing_cut_short_is_refused(share, read):
    whole = dxf(*outlines())["plan.dxf"]
    with pytest.raises(InputError, match="incomplete or damaged"):
        read({"plan.dxf": whole[: int(share * len(whole))]})


def test_libredwgs_mark_for_a_layer_that_is_off(read):
    content = dxf(*outlines(), tables=[(0, "LAYER"), (2, IMPERVIOUS), (70, 2)])["plan.dxf"]
    assert read({"plan.dxf": content}).proposed is not None
    assert read({"plan.dxf": b"999\r\nLibreDWG 0.11.3876\r\n" + content}).proposed is None


def test_ezdxf_is_imported_only_for_a_drawing():
    root = Path(planreview.__file__)
    script = f"""
import importlib.util, sys
spec = importlib.util.spec_from_file_location("planreview", {str(root)!r})
sys.modules["planreview"] = importlib.util.module_from_spec(spec)
import planreview.core.jobs.review
sys.exit("ezdxf" in sys.modules)"""
    assert subprocess.run([sys.executable, "-P", "-c", script], check=False).returncode == 0
