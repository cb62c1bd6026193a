"""How the command line starts its worker processes, and how many."""

import os
import sys

# A forked worker shares the libraries and reference layers that are already loaded. Only Linux forks safely.
START_METHOD = "fork" if sys.platform == "linux" else "spawn"


def usable_cores() -> int:
    """How many processor cores this process may run on."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
