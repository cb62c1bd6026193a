from ...core.base.errors import InputError
from ..base import Algorithm, AlgorithmRun, Outputs, folder_parameter
from ..exhibit.options import add_exhibit_parameters, run_exhibit_algorithm


class MakeExhibit(Algorithm):
    key = "exhibit"
    title = "Make a hearing exhibit"
    group_name = "Hearing"
    help_text = (
        "Draws a review as a hearing exhibit: the site and its findings, the impervious ledger, work near a "
        "property line, any closed watershed, cold water, and changes since the last submittal. A sheet is "
        "left out where it has nothing to show.\n"
        "A PDF holds every sheet. With PNG, later sheets are numbered _2, _3 and so on. An accessible HTML "
        "page goes beside the file, and the review keeps a copy of both in its exhibits folder."
    )

    def initAlgorithm(self, configuration: object = None) -> None:
        self.add_parameter(folder_parameter("REVIEW", "Review's folder"), "It holds review.json.")
        add_exhibit_parameters(self, "Exhibit", "PDF (*.pdf);;PNG (*.png)")

    def work(self, run: AlgorithmRun) -> Outputs:
        if (folder := run.path("REVIEW")) is None:
            raise InputError("Choose the folder that a review was written to.")
        return run_exhibit_algorithm(run, [folder], packet=False)
