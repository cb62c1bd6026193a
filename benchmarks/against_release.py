"""Time this checkout beside another, such as the first release, turn and turn about. For Linux and macOS.

    git worktree add ../release/planreview dfc90d0
    .dev/venv/bin/python benchmarks/against_release.py ../release/planreview NEIGHBORHOOD.gpkg REFERENCE.gpkg

The two data files are those of batch.py. Both checkouts are given the other one's example.
"""

import argparse
import os
import resource
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from batch_inbox import cut_inbox
from terrain import compile_checkout

ROOT = Path(__file__).resolve().parents[1]
_START = "import sys; from planreview.cli.main import main; sys.exit(main())"


def cpu_seconds(home: Path, *words: object) -> float:
    """CPU time, which other work on the machine disturbs least."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    command = [sys.executable, "-c", _START, *map(str, words)]
    subprocess.run(
        command, cwd=home, env=os.environ | {"PYTHONPATH": str(home)}, capture_output=True, check=True
    )
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("other", "neighborhood", "reference"):
        parser.add_argument(name, type=lambda word: Path(word).resolve())
    parser.add_argument("--lots", type=int, default=500)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        homes = {"other": scratch / "other", "this": scratch / "this"}
        for home, checkout in zip(homes.values(), (arguments.other, ROOT), strict=True):
            home.mkdir()
            (home / "planreview").symlink_to(checkout)
            compile_checkout(checkout)
        cpu_seconds(homes["other"], "example", scratch / "example")
        cut_inbox(arguments.neighborhood, scratch / "inbox", arguments.lots)
        review = (
            "review",
            scratch / "example/creekside",
            "--office",
            scratch / "example/office/office.toml",
            "--out",
            "out",
        )
        decide = ("decide", "out", "closed_watershed", "confirm", "--name", "A", "--reason", "Seen.")
        batch = (
            "batch",
            scratch / "inbox",
            "--reference",
            arguments.reference,
            "--jobs",
            1,
            "--out",
            "batch",
        )
        seconds: dict[tuple[str, str], list[float]] = {}
        for turn in range(7):
            for side, home in homes.items():
                for output in ("out", "batch"):
                    shutil.rmtree(home / output, ignore_errors=True)
                for words in (review, decide, *([batch] if turn % 3 == 0 else [])):
                    seconds.setdefault((words[0], side), []).append(cpu_seconds(home, *words))
    least = {key: min(times) for key, times in seconds.items()}
    print("| CPU seconds | The other | This | Ratio |\n|---|---|---|---|")
    for job in ("review", "decide", "batch"):
        other, this = least[job, "other"], least[job, "this"]
        print(f"| `{job}` | {other:.2f} | {this:.2f} | {this / other:.2f} |")
    print(f"`decide` takes {least['decide', 'this'] / least['review', 'this']:.2f} of a review's time.")


if __name__ == "__main__":
    main()
