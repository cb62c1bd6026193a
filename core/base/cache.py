"""The user's own folder for what can always be worked out again."""

import os
from pathlib import Path


def cache_folder() -> Path:
    home = next(
        filter(None, map(os.environ.get, ("PLANREVIEW_CACHE", "LOCALAPPDATA", "XDG_CACHE_HOME"))), None
    )
    return Path(home or Path.home() / ".cache", "planreview")
