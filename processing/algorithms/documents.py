"""Algorithms for what leaves the office: exhibits, packets and marked-up plans."""

from pathlib import Path

from ...core.base.parsing import parse_path
from ...core.outputs.exhibit.paper import PaperSize
from ..base import Algorithm, AlgorithmRun, Outputs, folder_parameter, text_parameter
from ..exhibit.options import add_exhibit_parameters, add_paper_parameter, run_exhibit_algorithm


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
        folder = run.required_path("REVIEW", "Choose the folder that a review was written to.")
        return run_exhibit_algorithm(run, [folder], packet=False)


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


class ExhibitTemplate(Algorithm):
    key = "exhibittemplate"
    title = "Save the exhibit template"
    group_name = "Hearing"
    help_text = (
        "Saves the standard frame of an exhibit as a layout template. Open it in the Layout Manager, "
        "add a logo or move its parts, save it again, and name it as exhibit_template in the office file."
    )

    def initAlgorithm(self, configuration: object = None) -> None:
        add_paper_parameter(self)
        self.add_file_destination("OUTPUT", "Template", "Layout template (*.qpt)")

    def work(self, run: AlgorithmRun) -> Outputs:
        from ..exhibit.main_thread import run_on_main_thread
        from ..exhibit.template import write_default_template

        path, paper = run.output_path("OUTPUT"), PaperSize(run.text("PAPER"))
        run_on_main_thread(lambda: write_default_template(path, paper), run.feedback.isCanceled)
        return {"OUTPUT": str(path)}


class Markup(Algorithm):
    key = "markup"
    title = "Mark up the applicant's sheets"
    help_text = (
        "Copies the applicant's sheets, with the review's numbered comments and measured shapes as PDF "
        "annotations. A plan that came as CAD or GIS is marked on our own map. No private note is in it, and "
        "the review keeps a copy in its letters folder."
    )

    def initAlgorithm(self, configuration: object = None) -> None:
        self.add_parameter(folder_parameter("REVIEW", "Review's folder"), "It holds review.json.")
        signer = text_parameter("SIGNER", "Author")
        self.add_parameter(signer, "If empty, whoever signs the office's letters.")
        self.add_file_destination("OUTPUT", "Marked-up plan", "PDF (*.pdf)")

    def work(self, run: AlgorithmRun) -> Outputs:
        from ...core.jobs.letter import write_markup

        folder = run.required_path("REVIEW", "Choose the folder that a review was written to.")
        out, signer = run.output_path("OUTPUT"), run.text("SIGNER")
        run.call(write_markup, folder, signer=signer, out=out)
        return {"OUTPUT": str(out)}
