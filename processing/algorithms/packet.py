from pathlib import Path

from ...core.base.parsing import parse_path
from ..base import Algorithm, AlgorithmRun, Outputs, folder_parameter, text_parameter
from ..exhibit.options import add_exhibit_parameters, run_exhibit_algorithm


class Packet(Algorithm):
    key = "packet"
    title = "Make a hearing packet"
    group_name = "Hearing"
    help_text = "Puts the exhibits of several reviews, or of a whole batch, in one PDF after a contents page."

    def initAlgorithm(self, configuration: object = None) -> None:
        self.add_parameter(folder_parameter("BATCH", "Batch's folder", optional=True))
        reviews = text_parameter("REVIEWS", "Reviews' folders", multiline=True)
        self.add_parameter(reviews, "One folder a line, in the order of the agenda. They follow any batch.")
        add_exhibit_parameters(self, "Packet", "PDF (*.pdf)")

    def work(self, run: AlgorithmRun) -> Outputs:
        folders = [Path(name) for line in run.lines("REVIEWS") if (name := parse_path(line))]
        batch = run.path("BATCH")
        return run_exhibit_algorithm(run, [batch, *folders] if batch else folders, packet=True)
