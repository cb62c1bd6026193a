from ...core.base.errors import InputError
from ..base import Algorithm, AlgorithmRun, Outputs, folder_parameter, text_parameter
from ..worker import run_in_own_thread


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
        self.add_parameter(
            text_parameter("SIGNER", "Author"), "If empty, whoever signs the office's letters."
        )
        self.add_file_destination("OUTPUT", "Marked-up plan", "PDF (*.pdf)")

    def work(self, run: AlgorithmRun) -> Outputs:
        from ...core.jobs.letter import write_markup

        if (folder := run.path("REVIEW")) is None:
            raise InputError("Choose the folder that a review was written to.")
        out, signer = run.output_path("OUTPUT"), run.text("SIGNER")
        run_in_own_thread(write_markup, folder, signer=signer, out=out, progress=run.progress)
        return {"OUTPUT": str(out)}
