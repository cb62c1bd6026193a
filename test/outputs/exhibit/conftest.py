import shutil

import pytest
from awkward_sites import SITES, review_site

from planreview.core.jobs.compare import compare_reviews
from planreview.core.jobs.decide import decide
from planreview.core.jobs.exhibit import read_exhibit_source
from planreview.core.jobs.review import ReviewRequest, review_into
from planreview.core.model.findings import Action, Status
from planreview.core.office.settings import load_office


@pytest.fixture(scope="session")
def subjects(example, example_review, tmp_path_factory):
    """The awkward sites, the example, and its resubmittal with a comparison and a decision."""
    folder = tmp_path_factory.mktemp("exhibits")
    folders = {name: review_site(name, folder) for name in SITES}
    folders["example"] = shutil.copytree(example_review, folder / "example")
    folders["resubmittal"] = later = folder / "resubmittal"
    review = review_into(later, ReviewRequest((example.resubmittal,), office=load_office(example.office)))
    compare_reviews(folders["example"], later)
    strip, reason = review.finding("five_foot_strip"), "The grade is restored."
    decide(later, strip, Action.OVERRIDE, name="Reviewer", reason=reason, status=Status.MET)
    return {name: read_exhibit_source(path) for name, path in folders.items()}
