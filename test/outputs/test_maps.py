"""The style table, and the back ends that need no QGIS."""

import io
import re
from dataclasses import replace
from xml.etree import ElementTree

import pytest
import shapely
from PIL import Image

from planreview.core.base.version import PACKAGE
from planreview.core.model.review import MAP_LAYERS, MapFeature
from planreview.core.outputs.exhibit.scene import ExhibitScene
from planreview.core.outputs.maps.figure import MapFigure, letter_map, report_map
from planreview.core.outputs.maps.picture import map_png
from planreview.core.outputs.maps.scene import MapLayer
from planreview.core.outputs.maps.styles import STYLES, LineStyle, Style, layer_titles, rgba
from planreview.core.outputs.maps.svg import layers_svg, patterns_svg
from planreview.core.outputs.report.report import report_html
from planreview.core.store.folder import load_review

AREA = shapely.box(20, 20, 700, 100)
PIXELS_PER_UNIT = 1.5


def picture(style, *shapes):
    png = map_png(MapFigure(720, 120, (MapLayer(style, shapes),)))
    return Image.open(io.BytesIO(png)).convert("L")


def grays(style):
    return picture(style, AREA).crop((60, 60, 160, 120)).getextrema()


def test_a_new_layer_is_one_row(example_review, monkeypatch):
    maps = ["report", "letter", "exhibit", "qgis"]
    style = Style("fence", "Silt fence", ["fences"], maps=maps, line=LineStyle("#123456", 1))
    monkeypatch.setitem(STYLES, "fence", style)
    review = load_review(example_review)
    fence = review.layer_union("disturbed").boundary
    review = replace(review, layers={**review.layers, "fences": (MapFeature(fence, {}),)})

    assert re.search(r'stroke="#123456"[^>]*></svg>Silt fence', report_html(review))
    colors = Image.open(io.BytesIO(map_png(letter_map(review, [])))).getcolors(1 << 24)
    assert (0x12, 0x34, 0x56) in {color for _, color in colors}
    assert ExhibitScene(review, brief=False).layers_on("exhibit")[-1].shapes == (fence,)
    assert layer_titles("fences") == {"fences": "Silt fence"}


def test_every_row_reads_a_layer_that_is_written():
    sources = {source for style in STYLES.values() for source in style.source}
    assert sources - set(MAP_LAYERS) == {"changes", "sites", "cases"}


def test_the_reports_patterns_are_all_defined(example_review):
    figure = report_map(load_review(example_review))
    svg = ElementTree.fromstring(f"<svg>{patterns_svg(figure)}{layers_svg(figure)}</svg>")
    used = {path.get("fill") for path in svg.findall("path") if path.get("fill").startswith("url")}
    assert len(used) > 5 and used == {f"url(#{pattern.get('id')})" for pattern in svg.findall("pattern")}


def test_the_fills_of_a_picture_differ_in_gray():
    strip, proposed, kept, disturbed = (
        grays(STYLES[key])[0] for key in ("strip", "proposed", "kept", "disturbed")
    )
    assert proposed - strip > 70 and kept - proposed > 35 and disturbed - kept > 15
    for key in ("replaced", "removed", "since_2001", "undated", "approved_permeable", "inundation"):
        darkest, lightest = grays(STYLES[key])
        assert lightest - darkest > 50, key


def test_a_picture_leaves_a_hole_clear_and_fills_an_island_in_it():
    ring = AREA - shapely.box(100, 30, 300, 90)
    image = picture(Style(fill="#000000"), shapely.box(180, 50, 220, 70), ring)
    across = [image.getpixel((x * PIXELS_PER_UNIT, 60 * PIXELS_PER_UNIT)) for x in (50, 150, 200)]
    assert across == [0, 255, 0]


def test_a_dash_runs_on_round_a_corner():
    line = shapely.LineString([(20, 20), (50, 20), (50, 110)])
    image = picture(Style(line=LineStyle("#000000", 1, (10, 5))), line)  # 40 units of ink, then 20 without
    down = [image.getpixel((50 * PIXELS_PER_UNIT, y * PIXELS_PER_UNIT)) for y in (26, 40, 70, 100)]
    assert down == [0, 255, 0, 255]


@pytest.mark.parametrize(
    ("file", "key"), [("closed_watersheds_large", "watershed_by_size"), ("inundation_large", "inundation")]
)
def test_the_styles_kept_in_a_large_map_have_the_tables_names_and_colors(file, key):
    qml, style = (PACKAGE / "styles" / f"{file}.qml").read_text("utf-8"), STYLES[key]
    assert f'label="{style.label}"' in qml
    for color in (style.fill, style.line.color):
        assert f'value="{",".join(map(str, rgba(color)))}"' in qml
