from ..base import Algorithm, AlgorithmRun, Outputs
from ..worker import run_in_own_thread
from .review_submission import add_submission_parameters, submission_request


class InspectSubmission(Algorithm):
    key = "inspect"
    title = "Inspect a submission"
    help_text = (
        "Shows what a submission holds and how a review would read it: each layer's role and coordinate "
        "system, the facts, and every assumption or repair. Nothing is written.\n"
        "An applicant's engineer can run this before sending a plan."
    )

    def initAlgorithm(self, configuration: object = None) -> None:
        add_submission_parameters(self)
        self.add_office_parameters()
        self.add_outputs("text", TEXT="What was found")
        self.add_outputs("yes_no", READABLE="It can be reviewed")

    def work(self, run: AlgorithmRun) -> Outputs:
        from ...core.jobs.review import inspect_request

        inspection = run_in_own_thread(inspect_request, submission_request(run), progress=run.progress)
        for line in inspection.as_text().splitlines():
            run.feedback.pushConsoleInfo(line)
        if inspection.problem:
            run.feedback.pushWarning(f"A review would be refused. {inspection.problem}")
        return {"TEXT": inspection.as_text(), "READABLE": inspection.problem is None}
