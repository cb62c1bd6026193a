"""How `earthwork` grows with its surfaces.

    PYTHONPATH=.dev/package:test/support .dev/venv/bin/python benchmarks/earthwork.py

Each size runs in a fresh process. Time is processor time, and memory is the process's peak (Linux only).
"""

import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from landxml_files import landxml, rough, surface

from planreview.core.jobs.earthwork import measure_earthwork


def measure(path: Path) -> None:
    start = time.process_time()
    measure_earthwork([path], "EG", "FG")
    peak_kb = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]
    print(f"{time.process_time() - start:.1f} | {int(peak_kb) / 1024:.0f} |")


def main() -> None:
    print("| Faces in each surface | File, MB | Seconds | Memory, MB |\n|---|---|---|---|")
    for faces in (5_000, 50_000, 500_000):
        with tempfile.TemporaryDirectory() as scratch:
            path = Path(scratch) / "surfaces.xml"
            surfaces = (surface(*rough(name, faces // 2, seed)) for seed, name in enumerate(("EG", "FG")))
            path.write_text(landxml(*surfaces))
            print(f"| {faces:,} | {path.stat().st_size / 1e6:.1f} | ", end="", flush=True)
            subprocess.run([sys.executable, __file__, str(path)], check=True)


if __name__ == "__main__":
    measure(Path(sys.argv[1])) if sys.argv[1:] else main()
