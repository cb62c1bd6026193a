"""How `earthwork` grows with its surfaces, and how soon it refuses too many pairs of faces.

    PYTHONPATH=.dev/package:test/support .dev/venv/bin/python benchmarks/earthwork.py

Each size runs in a fresh process. Time is processor time, and memory is the process's peak (Linux only).
"""

import re
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
from landxml_files import landxml, rough, surface

from planreview.core.base.errors import InputError
from planreview.core.jobs.earthwork import measure_earthwork


def measure(path: Path) -> None:
    start = time.process_time()
    measure_earthwork([path], "EG", "FG")
    peak_kb = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]
    print(f"{time.process_time() - start:.1f} | {int(peak_kb) / 1024:.0f} |")


def refusal_seconds(faces: int) -> float:
    """The time to refuse two surfaces of long, thin faces that all cross, with reading them."""
    east = [(x, y, 900) for y in np.linspace(0, 500, faces // 2) for x in (0, 500)]
    strips = [(first, first + 1, first + 2) for first in range(len(east) - 2)]
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch) / "surfaces.xml"
        path.write_text(
            landxml(surface("EG", east, strips), surface("FG", [(y, x, z) for x, y, z in east], strips))
        )
        start = time.process_time()
        with suppress(InputError):
            measure_earthwork([path], "EG", "FG")
            raise AssertionError("it was not refused")
        return time.process_time() - start


def main() -> None:
    print("| Faces in each surface | File, MB | Seconds | Memory, MB |\n|---|---|---|---|")
    for faces in (5_000, 50_000, 500_000):
        with tempfile.TemporaryDirectory() as scratch:
            path = Path(scratch) / "surfaces.xml"
            surfaces = (surface(*rough(name, faces // 2, seed)) for seed, name in enumerate(("EG", "FG")))
            path.write_text(landxml(*surfaces))
            print(f"| {faces:,} | {path.stat().st_size / 1e6:.1f} | ", end="", flush=True)
            subprocess.run([sys.executable, __file__, str(path)], check=True)
    print("\n| Pairs of crossing faces | Seconds to refuse |\n|---|---|")
    for faces in (11_000, 110_000):
        print(f"| {faces**2:,} | {refusal_seconds(faces):.1f} |")


if __name__ == "__main__":
    measure(Path(sys.argv[1])) if sys.argv[1:] else main()
