"""How much a submission may hold. Each limit lies far above a real plan."""

from pathlib import Path

from ..base.errors import InputError

MAX_FILES = 10_000
MAX_UNPACKED_BYTES = 1_000_000_000
MAX_DEFLATE64_BYTES = 50_000_000
MAX_TEXT_LAYER_BYTES = 250_000_000  # one DXF, KML or GeoJSON
MAX_NESTED_ZIPS = 4
MAX_NESTED_FOLDERS = 32
MAX_NESTED_BLOCKS = 32
MAX_LAYERS = 5_000
MAX_FEATURES = 200_000  # in one layer that is used
MAX_VERTICES = 5_000_000  # the same, with arcs divided
MAX_DRAWN_OBJECTS = 2_000_000  # in a whole drawing that is shown or picked from
MAX_DRAWN_VERTICES = 30_000_000
MAX_SKIMMED_BYTES = 300_000_000  # of drawing, that a quick listing searches for its sheets' titles
MAX_DWG_BYTES = 100_000_000
MAX_DWG_SECONDS = 120
WIDEST_VERTEX_BYTES = 32  # x, y, z and m


def check_limit(amount: float, most: int, what: str, where: str) -> None:
    """Refuse more than `most` of `what` (a plural) in the file or layer named by `where`."""
    if amount > most:
        advice = "Send only the layers that the review needs, cut to the site and its surroundings."
        raise InputError(f"{where} is over the limit of {most:,} {what}. {advice}")


def check_size(path: Path, max_bytes: int, where: str) -> None:
    check_limit(path.stat().st_size, max_bytes, "bytes", where)


def check_features(count: int, where: str) -> None:
    check_limit(count, MAX_FEATURES, "features", where)


def check_vertices(count: float, where: str) -> None:
    check_limit(count, MAX_VERTICES, "vertices", where)
