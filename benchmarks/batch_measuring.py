"""Print the seconds that reading and measuring take for each submission. batch.py runs it: INBOX REFERENCE"""

import sys
import time
from pathlib import Path

from planreview.core.base.progress import SILENT
from planreview.core.intake.plan_reader import read_plan
from planreview.core.intake.settings import IntakeSettings
from planreview.core.intake.submission import open_submission
from planreview.core.model.facts import Facts
from planreview.core.office.reference import FileReference
from planreview.core.office.settings import Office
from planreview.core.reviewing.measuring import measure_plan

paths = sorted(Path(sys.argv[1]).glob("*.gpkg"))
reference = FileReference(Path(sys.argv[2])).load_into_memory()
start = time.perf_counter()
for path in paths:
    with open_submission(path) as submission:
        plan = read_plan(submission, IntakeSettings(), SILENT)
        _ = measure_plan(plan, Facts(), Office(), reference, SILENT).context.measures
print((time.perf_counter() - start) / len(paths))
