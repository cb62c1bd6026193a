"""The photos that are kept with an event, made fit to print."""

import io
from base64 import b64encode
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from ..base.formatting import format_list

FindFile = Callable[[str], Path | None]  # a case's file, by the name that an event keeps
_LONGEST_SIDE_PX = 1400


@dataclass(frozen=True)
class Photo:
    caption: str
    image: bytes  # a plot's SVG, or a JPEG that is upright and without the camera's notes of place and owner
    aspect: float  # width over height

    @property
    def data_url(self) -> str:
        kind = "svg+xml" if self.image.startswith(b"<svg") else "jpeg"
        return f"data:image/{kind};base64,{b64encode(self.image).decode()}"


def load_photos(names: Sequence[str], find_file: FindFile, about: str) -> tuple[list[Photo], str]:
    """The files that are pictures, numbered, and a sentence that names any others."""
    from PIL import Image, ImageOps

    photos: list[Photo] = []
    others = []
    for name in names:
        path, jpeg = find_file(name), io.BytesIO()
        try:
            with Image.open(path or io.BytesIO(), formats=("JPEG", "PNG", "TIFF", "WEBP", "BMP")) as image:
                image.thumbnail((_LONGEST_SIDE_PX, _LONGEST_SIDE_PX))
                upright = ImageOps.exif_transpose(image).convert("RGB")
        except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
            others.append(PurePosixPath(name).name + ("" if path else " (missing from the file)"))
            continue
        upright.save(jpeg, "JPEG", quality=85)
        photos.append(
            Photo(f"Photo {len(photos) + 1}: {about}.", jpeg.getvalue(), upright.width / upright.height)
        )
    return photos, f"Also kept with {about}, and not shown here: {format_list(others)}." if others else ""
