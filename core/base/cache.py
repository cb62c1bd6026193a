"""The user's own folder for what can always be worked out again."""

import os
from pathlib import Path

CACHE_VARIABLE = "PLANREVIEW_CACHE"


def cache_folder() -> Path:
    """Our folder under PLANREVIEW_CACHE, or else under the system's cache folder for this user."""
    home = next(filter(None, map(os.environ.get, (CACHE_VARIABLE, "LOCALAPPDATA", "XDG_CACHE_HOME"))), None)
    return Path(home or Path.home() / ".cache", "planreview")
