"""How soon `planreview inspect` lists a packet of 100 pages and 100 MB, and in how much memory.

    PYTHONPATH=.dev/package:test/support .dev/venv/bin/python benchmarks/packets.py

Each packet is one PDF: a form, a worksheet and 98 made-up sheets, whose bulk is lines or pictures. Time is
the whole command's processor time, beside that of inflating every page with pypdf.
"""

import json
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

import made_packets as made
import numpy as np

LIMIT_S, LIMIT_MB, SHEETS = 3, 500, 98
LISTING = "from planreview.cli.main import main; main(['inspect', sys.argv[1], '--json'])"
INFLATING = (
    "import pypdf; [len(page.get_contents().get_data()) for page in pypdf.PdfReader(sys.argv[1]).pages]"
)
PEAK = "print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0], file=sys.stderr)"


def write_packet(path: Path, of_lines: bool) -> None:
    random = np.random.default_rng(1)
    if of_lines:
        strokes = random.uniform(0, 1700, (80_000, 4))
        bulk = "".join("{:.2f} {:.2f} m {:.2f} {:.2f} l S\n".format(*stroke) for stroke in strokes)
    else:
        bulk = f"BI /W 1000 /H 1030 /BPC 8 /CS /G ID {random.bytes(1_030_000).decode('latin-1')} EI "
    labels = "".join(
        made.text(f"EL {900 + x / 100:.2f}", x, y, 6) for x, y in random.uniform(0, 1700, (1000, 2))
    )
    sheets = [made.sheet(f"C-{100 + number}", "GRADING PLAN", bulk + labels) for number in range(SHEETS)]
    path.write_bytes(made.bound(made.form(made.STANDARD), made.SOIL_LOSS, *sheets))


def run(program: str, path: Path) -> tuple[float, float, str]:
    """A program's processor time in seconds, its peak memory in MB, and what it printed."""
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    command = [sys.executable, "-c", f"import sys; {program}; {PEAK}", str(path)]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    seconds = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
    return seconds, int(done.stderr.split()[-1]) / 1000, done.stdout


if __name__ == "__main__":
    for bulk_is_lines in (True, False):
        with tempfile.TemporaryDirectory() as folder:
            write_packet(packet := Path(folder, "packet.pdf"), bulk_is_lines)
            (listing_s, peak_mb, printed), (inflating_s, _, _) = run(LISTING, packet), run(INFLATING, packet)
            titled = sum(bool(sheet["title"]) for sheet in json.loads(printed)["documents"][1]["sheets"])
            print(
                f"{'Lines' if bulk_is_lines else 'Pictures'}, {packet.stat().st_size / 1e6:.0f} MB: "
                f"{listing_s:.1f} s of {LIMIT_S}, {peak_mb:.0f} MB of {LIMIT_MB}, {titled} of {SHEETS} "
                f"titles, {listing_s / inflating_s:.1f} times the time to inflate it"
            )
