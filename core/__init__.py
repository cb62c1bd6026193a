"""The review itself, free of QGIS and of printing."""

from .base.libraries import use_bundle

use_bundle()
