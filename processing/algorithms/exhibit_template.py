from ...core.outputs.exhibit.paper import PaperSize
from ..base import Algorithm, AlgorithmRun, Outputs
from ..exhibit.options import add_paper_parameter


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
