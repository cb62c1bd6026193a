"""GeoTIFFs. Other rasters are listed but not read, since several formats can point at other files."""

import shutil
import tempfile
from collections.abc import Mapping
from pathlib import Path, PurePosixPath

from ...base.errors import InputError
from .. import limits
from ..files import read_head
from ..layers.source import SourceLayer, refusing_reader

_SIGNATURES = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
_MAX_SIDECAR_BYTES = 1_000_000


def raster_layer(name: str, path: Path, sidecars: Mapping[str, Path], scratch: Path) -> SourceLayer:
    """List a raster as a layer. `sidecars` holds the files of the same stem by their lower-case endings."""

    def safe_copy() -> Path:
        if read_head(path, 4) not in _SIGNATURES:
            raise InputError(f"{name} is not a GeoTIFF. Export the surface as a GeoTIFF.")
        limits.check_size(path, limits.MAX_UNPACKED_BYTES, name)
        copy = Path(tempfile.mkdtemp(dir=scratch)) / "proposed_surface.tif"
        shutil.copyfile(path, copy)
        for ending, sidecar in sidecars.items():
            if ending.endswith((".tfw", ".aux.xml")) and sidecar.stat().st_size < _MAX_SIDECAR_BYTES:
                content = sidecar.read_bytes()
                # Either could name another file.
                if b"overview" not in content.lower() and b"&#" not in content:
                    copy.with_suffix(ending.replace(".tiff", ".tif")).write_bytes(content)
        return copy

    message = f"{name} is a raster, which can be only the proposed_surface. Choose another layer."
    return SourceLayer(PurePosixPath(name).stem, name, 1, refusing_reader(message), raster=safe_copy)
