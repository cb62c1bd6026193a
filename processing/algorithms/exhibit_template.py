from qgis.core import QgsProcessingParameterFileDestination

from ...core.outputs.exhibit.paper import Paper
from ..base import Algorithm, Outputs, Run
from ..exhibit.parameters import add_paper


class ExhibitTemplate(Algorithm):
    key = "exhibittemplate"
    title = "Save the exhibit template"
    section = "Hearing"
    about = (
        "Saves the standard frame of an exhibit as a layout template. Open it in the Layout Manager, "
        "add a logo or move its parts, save it again, and name it as exhibit_template in the office file."
    )

    def initAlgorithm(self, configuration: object = None) -> None:
        add_paper(self)
        self.add(QgsProcessingParameterFileDestination("OUTPUT", "Template", "Layout template (*.qpt)"))

    def work(self, run: Run) -> Outputs:
        from ..exhibit.main_thread import on_main_thread
        from ..exhibit.template import write_default_template

        path, paper = run.output_path("OUTPUT"), Paper(run.text("PAPER"))
        on_main_thread(lambda: write_default_template(path, paper), run.feedback.isCanceled)
        return {"OUTPUT": str(path)}


ALGORITHM = ExhibitTemplate
