"""Small inboxes whose figures follow from arithmetic, and ways to read a batch's outputs."""

import csv
import json
import os
import signal

import shapely

from planreview.core.gis import vectors
from planreview.core.jobs.batch.review_one import run_serially
from planreview.core.jobs.batch.run import BatchRequest, run_batch

CORNER = (820_000, 483_000)


def box(west, south, east, north, corner=CORNER):
    return shapely.box(west + corner[0], south + corner[1], east + corner[0], north + corner[1])


def write_layer(path, name, shape, crs="EPSG:8193"):
    path.parent.mkdir(parents=True, exist_ok=True)
    vectors.write_raw(path, name, [shape], {"id": (int, [1])}, shape.geom_type, crs)


def write_plan(path, wide_ft=50, west=20):
    """A lot of 200 by 150 ft, with 100 ft by `wide_ft` disturbed."""
    path.unlink(missing_ok=True)
    write_layer(path, "site", box(0, 0, 200, 150))
    write_layer(path, "disturbed", box(west, 20, west + wide_ft, 120))
    return path


def write_shapefile(path, shape, crs="EPSG:8193"):
    import geopandas

    path.parent.mkdir(parents=True, exist_ok=True)
    geopandas.GeoDataFrame(geometry=[shape], crs=crs).to_file(path, engine=vectors.vector_engine())


def run(inbox, out, **request):
    """The batch, and the submissions that it did not take from an earlier run."""
    done = []

    def runner(shared, jobs, progress):
        done.extend(job.folder.name for job in jobs)
        return run_serially(shared, jobs, progress)

    return run_batch(BatchRequest(inbox, out, **request), runner=runner), done


def summary(out):
    with (out / "summary.csv").open(encoding="utf-8-sig", newline="") as table:
        return {row["submission"]: row for row in csv.DictReader(table)}


def column(out, name):
    return {submission: row[name] for submission, row in summary(out).items()}


def review_json(folder):
    return json.loads((folder / "review.json").read_text("utf-8"))


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


class Fatal:
    """Kills the worker that receives it, as a crash in a library would."""

    def __reduce__(self):
        return (signal.raise_signal, (signal.SIGTERM,)) if os.name == "posix" else (os._exit, (3,))
