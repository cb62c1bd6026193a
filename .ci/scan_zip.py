"""Scan the plugin's zip as QGIS's plugin repository does, with every rule on: python .ci/scan_zip.py ZIP

There, any finding of bandit or detect-secrets blocks the upload, and a hidden or executable file is flagged.
"""

import json
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

TOOLS = Path(sys.executable).parent
ALLOWED_HIDDEN = (".bandit", ".flake8", ".secrets.baseline")
EXECUTABLE_SUFFIXES = (".exe", ".dll", ".so", ".dylib", ".bat", ".sh", ".ps1", ".cmd")


def file_findings(archive: zipfile.ZipFile) -> Iterator[str]:
    for entry in archive.infolist():
        path = PurePosixPath(entry.filename)
        if path.name.startswith(".") and path.name not in ALLOWED_HIDDEN:
            yield f"{path}: hidden"
        if path.suffix.lower() in EXECUTABLE_SUFFIXES or entry.external_attr >> 16 & 0o111:
            yield f"{path}: executable"


def bandit_findings(folder: Path) -> Iterator[str]:
    """Bandit finds the zip's .bandit file by itself. That must not keep it from any of our own code."""
    report = json_output("bandit", "--recursive", str(folder), "--format", "json", "--quiet", cwd=folder)
    for found in report["results"]:
        yield f"{found['filename']}:{found['line_number']}: {found['test_id']} {found['issue_text']}"
    for error in report["errors"]:
        yield f"{error['filename']}: {error['reason']}"
    for path in folder.rglob("*.py"):
        if str(path) not in report["metrics"] and not path.is_relative_to(folder / "planreview/libraries"):
            yield f"{path}: not scanned"


def secret_findings(folder: Path) -> Iterator[str]:
    # --no-verify, or it would send what it takes for a key to that key's service.
    report = json_output("detect-secrets", "scan", "--all-files", "--no-verify", ".", cwd=folder)
    for path, secrets in report["results"].items():
        yield from (f"{path}:{secret['line_number']}: {secret['type']}" for secret in secrets)


def json_output(tool: str, *arguments: str, cwd: Path) -> dict:
    return json.loads(subprocess.run([TOOLS / tool, *arguments], cwd=cwd, stdout=subprocess.PIPE).stdout)


if __name__ == "__main__":
    with zipfile.ZipFile(sys.argv[1]) as archive, tempfile.TemporaryDirectory() as scratch:
        archive.extractall(scratch)
        findings = [*file_findings(archive), *bandit_findings(Path(scratch)), *secret_findings(Path(scratch))]
    print("\n".join(findings) or f"{sys.argv[1]} passes the plugin repository's scan.")
    sys.exit(bool(findings))
