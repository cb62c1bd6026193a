"""The steps of terrain.py and county.py, each in its own process so that none pays for another's memory."""

import importlib.util
import json
import os
import sys
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
SIDE = 4000
CELL_FT = 2


def load_checkout() -> None:
    spec = importlib.util.spec_from_file_location(
        "planreview", ROOT / "__init__.py", submodule_search_locations=[str(ROOT)]
    )
    sys.modules["planreview"] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules["planreview"])


def make(out: str, side: str, lidar: str = "") -> None:
    """An uncompressed GeoTIFF: the made-up landscape, repeated if need be, or a real DEM mirrored."""
    import numpy as np
    import rasterio

    sys.path.append(str(ROOT / "test" / "support"))
    from dem_landscape import landscape

    cells = int(side)
    if lidar:
        with rasterio.open(lidar) as source:
            sample = source.read(1, masked=True).astype("f4").filled(-9999)[:SIDE, :SIDE]
        piece = np.pad(sample, [(0, SIDE - length) for length in sample.shape], mode="symmetric")
    else:
        piece = landscape(SIDE if cells > 100 else 100)
    size = {"height": cells, "width": cells, "count": 1, "dtype": "float32"}
    place = {"crs": "EPSG:8193", "transform": rasterio.Affine(CELL_FT, 0, 780_000, 0, -CELL_FT, 500_000)}
    with rasterio.open(out, "w", driver="GTiff", nodata=-9999, **size, **place) as dem:
        for top in range(0, cells, SIDE):
            # The landscape wraps around, but for its regional slope, which is carried on.
            row = np.hstack(
                [piece + CELL_FT * (0.008 * top + 0.004 * left) for left in range(0, cells, SIDE)]
            )
            row = row[: cells - top, :cells]
            dem.write(row, 1, window=((top, top + len(row)), (0, cells)))


def tiles(out: str, across: str, side: str) -> None:
    """Write a DEM in mirrored tiles, so that four make a bowl with a hundred ponds one in another."""
    import numpy as np
    import rasterio

    sys.path.append(str(ROOT / "test" / "support"))
    from dem_landscape import landscape

    piece, feet = landscape(cells := int(side)), cells * CELL_FT
    form = {
        "height": cells,
        "width": cells,
        "count": 1,
        "dtype": "float32",
        "crs": "EPSG:8193",
        "nodata": -9999,
    }
    Path(out).mkdir()
    for row, column in np.ndindex(int(across), int(across)):
        place = rasterio.Affine(CELL_FT, 0, 760_000 + feet * column, 0, -CELL_FT, 540_000 - feet * row)
        with rasterio.open(Path(out, f"tile_{row}_{column}.tif"), "w", transform=place, **form) as dem:
            dem.write(piece[:: (-1) ** row, :: (-1) ** column], 1)


def killed(dem: str, out: str, share: str) -> None:
    """Map until that share is done, then die with no chance to save."""
    from planreview.core.base.progress import Progress
    from planreview.core.office.settings import Office
    from planreview.core.rules.watershed_criteria import watershed_criteria
    from planreview.core.terrain.watershed_map.mapping import map_closed_watersheds

    progress = Progress(lambda done, _: done > float(share) and os._exit(1))
    map_closed_watersheds(Path(dem), Path(out), watershed_criteria(Office()), progress=progress)


def site(watersheds: str, out: str) -> None:
    """Write a plan at the outlet of the most deeply nested watershed, and print where that is."""
    import geopandas
    import shapely

    from planreview.core.gis.geopackage import query

    depth, deepest = {None: 0}, (0, 0, 0)
    for number, parent, x, y in query(
        Path(watersheds), "SELECT id, parent, outlet_x, outlet_y FROM inundation ORDER BY id"
    ):
        depth[number] = depth[parent] + 1
        deepest = max(deepest, (depth[number], x, y))
    _, x, y = deepest
    for layer, half_ft in (("site", 200), ("disturbed", 150)):
        square = shapely.box(x - half_ft, y - half_ft, x + half_ft, y + half_ft)
        geopandas.GeoDataFrame(geometry=[square], crs="EPSG:8193").to_file(out, layer=layer)
    print(x, y)


def draw(watersheds: str, x: str, y: str, pictures: str = "") -> None:
    """Print the CPU seconds that QGIS takes to fill a screen: as the map opens, and drawing every row."""
    from qgis.core import (
        QgsApplication,
        QgsMapRendererSequentialJob,
        QgsMapSettings,
        QgsPointXY,
        QgsRectangle,
        QgsVectorLayer,
    )
    from qgis.PyQt.QtCore import QSize

    from planreview.processing.symbols import apply_style

    application = QgsApplication([], False)
    application.initQgis()
    names = ("inundation", "closed_watersheds", "closed_watersheds_overview")
    as_opened = [QgsVectorLayer(f"{watersheds}|layername={name}") for name in names]
    unstyled = QgsVectorLayer.LayerOptions(loadDefaultStyle=False)
    plain = [QgsVectorLayer(f"{watersheds}|layername={name}", name, "ogr", unstyled) for name in names[:2]]
    for layer in plain:
        apply_style(layer, layer.name())
    views = {"Drawing all of it": as_opened[2].extent()}
    for scale in (24_000, 11_000, 2_400):
        dot_ft = scale / 96 / 12
        view = QgsRectangle.fromCenterAndSize(QgsPointXY(float(x), float(y)), 1600 * dot_ft, 1000 * dot_ft)
        views[f"Drawing at 1:{scale:,}"] = view
    seconds = {label: [] for label in views}
    for label, view in views.items():
        for layers in (as_opened, plain):
            settings = QgsMapSettings()
            settings.setLayers(layers)
            settings.setDestinationCrs(layers[0].crs())
            settings.setOutputSize(QSize(1600, 1000))
            settings.setOutputDpi(96)
            settings.setExtent(view)
            settings.setFlag(QgsMapSettings.Flag.UseRenderingOptimization)  # as the canvas does
            job, start = QgsMapRendererSequentialJob(settings), time.process_time()
            job.start()
            job.waitForFinished()
            seconds[label].append(time.process_time() - start)
            if pictures:
                job.renderedImage().save(f"{pictures}/{list(views).index(label)}-{len(layers)}.png")
    print(json.dumps(seconds), flush=True)
    os._exit(0)


def fill(dem: str, tool: str) -> None:
    """Print the seconds that one fill of an array takes, and the water that it holds."""
    import numpy as np
    import rasterio

    with rasterio.open(dem) as source:
        heights = source.read(1)
    if tool == "TopoToolbox":
        import topotoolbox

        grid = topotoolbox.read_tif(dem)

        def run():
            return grid.fillsinks().z
    elif tool == "RichDEM":
        import richdem

        grid = richdem.rdarray(heights, no_data=-9999)

        def run():
            return richdem.FillDepressions(grid)
    else:
        from planreview.core.terrain.depressions.basin_map import fill_depressions
        from planreview.core.terrain.tiling import Tiling

        def run():
            return fill_depressions(heights, Tiling(threads=1) if tool == "one thread" else Tiling())

    wall, cpu = time.perf_counter(), time.process_time()
    filled = run()
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    print(
        json.dumps({"wall": wall, "cpu": cpu, "water": float((np.asarray(filled) - heights).sum(dtype="f8"))})
    )


def command(*words: str) -> None:
    from planreview.cli.main import main

    sys.argv[1:] = words
    sys.exit(main())


if __name__ == "__main__":
    load_checkout()
    {step.__name__: step for step in (make, tiles, killed, site, draw, fill, command)}[sys.argv[1]](
        *sys.argv[2:]
    )
