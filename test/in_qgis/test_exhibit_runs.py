"""The exhibit and the packet, from the toolbox, a script and the command line."""

import os
import shutil

import made_sheets
import pytest
from awkward_sites import review_site
from dock_plans import write_plan
from exhibit_checks import squeezed
from pypdf import PdfReader
from qgis.core import QgsProcessingAlgRunnerTask, QgsProcessingContext, QgsProcessingFeedback
from qgis.PyQt.QtCore import QEventLoop, QTimer

import planreview
from planreview.cli.main import main
from planreview.core.base.atomic import stage_files
from planreview.core.model.batch import BatchRecord
from planreview.core.store.batch_record import draft_batch_record
from planreview.processing.worker import run_in_own_thread

EXAMPLE_SHEETS = (
    "Site and findings",
    "Impervious ledger",
    "Detail A",
    "Closed watershed and inundation",
    "Edge of watershed",
    "Ponds in the 200-year storm",
)


@pytest.fixture(scope="module")
def batch(tmp_path_factory):
    folder = tmp_path_factory.mktemp("batch")
    names = tuple(review_site(name, folder).name for name in ("narrow_lot", "road"))
    with stage_files(folder) as drafts:
        draft_batch_record(drafts, BatchRecord(finished=True, reviewed=names, refused=("unreadable",)))
    return folder


@pytest.fixture
def lot(batch, tmp_path):
    return shutil.copytree(batch / "narrow_lot", tmp_path / "lot")


def run(app, name, **parameters):
    algorithm = app.processingRegistry().createAlgorithmById(f"planreview:{name}")
    feedback = QgsProcessingFeedback()
    results, succeeded = algorithm.run(
        {k: str(v) for k, v in parameters.items()}, QgsProcessingContext(), feedback
    )
    return results if succeeded else None, feedback.textLog()


def run_in_background(app, parameters, feedback):
    algorithm = app.processingRegistry().algorithmById("planreview:exhibit")
    context, loop, outcome = QgsProcessingContext(), QEventLoop(), []
    task = QgsProcessingAlgRunnerTask(algorithm, parameters, context, feedback)
    task.executed.connect(lambda succeeded, results: (outcome.append(succeeded), loop.quit()))
    QTimer.singleShot(300_000, loop.quit)
    app.taskManager().addTask(task)
    loop.exec()
    return outcome == [True]


def test_five_runs_in_a_row_on_the_toolboxs_thread(qgis_app, example_review, project, tmp_path):
    folder = shutil.copytree(example_review, tmp_path / "review", ignore=shutil.ignore_patterns("exhibits"))
    for turn in range(5):
        output = tmp_path / f"{turn}.pdf"
        parameters = {"REVIEW": str(folder), "OUTPUT": str(output)}
        assert run_in_background(qgis_app, parameters, QgsProcessingFeedback())
        words = squeezed("".join(page.extract_text() for page in PdfReader(output).pages))
        assert [title for title in EXAMPLE_SHEETS if squeezed(title) not in words] == []
    assert sorted(path.name for path in (folder / "exhibits").iterdir()) == ["exhibit.html", "exhibit.pdf"]
    assert not project.mapLayers() and not project.layoutManager().layouts()


def test_soil_loss_is_plotted_even_with_no_dem(qgis_app, tmp_path):
    plan = write_plan(tmp_path / "plan")
    row = "begin = 2027-04-20\ncover = 'bare'\nslope_pct = 6\nlength_ft = 90"
    (plan / "soil_loss.toml").write_text(f"texture = 'loam'\nend = 2027-10-01\n[[period]]\n{row}")
    run_in_own_thread(lambda: planreview.review(plan, tmp_path / "review"))
    assert run(qgis_app, "exhibit", REVIEW=tmp_path / "review", OUTPUT=tmp_path / "a.pdf")[0]
    words = "".join(page.extract_text() for page in PdfReader(tmp_path / "a.pdf").pages)
    assert squeezed("Soil loss through the season") in squeezed(words)


def test_a_takeoff_is_shown_over_its_sheet(qgis_app, tmp_path):
    run_in_own_thread(
        lambda: planreview.review(made_sheets.submission(tmp_path / "sent"), tmp_path / "review")
    )
    assert run(qgis_app, "exhibit", REVIEW=tmp_path / "review", OUTPUT=tmp_path / "a.pdf")[0]
    page = PdfReader(tmp_path / "a.pdf").pages[1]
    assert squeezed("areas were taken off plan.pdf, page 1") in squeezed(page.extract_text())
    assert len(page.images) == 1


def test_canceling_leaves_nothing(qgis_app, lot, tmp_path):
    feedback = QgsProcessingFeedback()
    feedback.progressChanged.connect(lambda percent: percent > 40 and feedback.cancel())
    assert not run_in_background(qgis_app, {"REVIEW": str(lot), "OUTPUT": str(tmp_path / "a.pdf")}, feedback)
    assert not (tmp_path / "a.pdf").exists() and not (lot / "exhibits").exists()


def test_a_review_that_cannot_keep_its_copy_gives_a_warning(qgis_app, lot, tmp_path):
    (lot / "exhibits").write_text("in the way")
    results, log = run(qgis_app, "exhibit", REVIEW=lot, OUTPUT=tmp_path / "a.pdf", HEARING_DATE="2027-01-14")
    assert "keeps no copy" in log
    assert "January14,2027" in squeezed(PdfReader(results["OUTPUT"]).pages[0].extract_text())


def test_an_exhibit_in_the_record_is_not_replaced_even_by_name(qgis_app, lot):
    output = lot / "exhibits/a.pdf"
    names = [run(qgis_app, "exhibit", REVIEW=lot, OUTPUT=output, NUMBER=n)[0]["OUTPUT"] for n in "12"]
    assert names == [str(output), str(lot / "exhibits/a-2.pdf")]


def test_bad_input_is_refused_with_its_remedy(qgis_app, batch, lot, tmp_path):
    for review, name, remedy in (
        (tmp_path, "a.pdf", "Name the folder"),
        (lot, "a.svg", "End the name in .pdf or .png"),
        (batch, "a.png", "is one PDF"),
    ):
        results, log = run(qgis_app, "exhibit", REVIEW=review, OUTPUT=tmp_path / name)
        assert results is None and remedy in log and "Traceback" not in log


def test_a_packets_contents_lead_to_each_exhibit(qgis_app, batch, tmp_path):
    results, log = run(qgis_app, "packet", BATCH=batch, OUTPUT=tmp_path / "packet.pdf", NUMBER="7")
    assert "the batch refused: unreadable" in log
    pages = PdfReader(results["OUTPUT"]).pages
    contents, *sheets = (squeezed(page.extract_text()) for page in pages)
    assert all(words in contents for words in ("7Narrowlot", "2to4", "8Amileofroad", "5to7"))
    assert ["Narrowlot" in sheet for sheet in sheets] == [True] * 3 + [False] * 3
    assert "Packetpage5of7" in sheets[3] and "1of3" in sheets[3]
    assert [page.mediabox.width > page.mediabox.height for page in pages] == [False] * 4 + [True] * 3


def test_the_command_runs_qgis_and_leaves_the_users_profile_alone(lot, tmp_path, monkeypatch, capsys):
    home = tmp_path / "home"
    home.mkdir()
    monkeypatch.setenv("PLANREVIEW_QGIS", shutil.which("qgis_process"))
    monkeypatch.setenv("XDG_DATA_HOME", str(home))
    for name in ("PYTHONPATH", "QGIS_PREFIX_PATH", "PROJ_DATA", "QGIS_CUSTOM_CONFIG_PATH"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("PATH", os.defpath)
    monkeypatch.chdir(tmp_path)
    assert main(["exhibit", "lot", "--out", "é b.pdf", "--paper", "slide", "--preparer", 'A & "B"']) == 0
    assert 'A&"B"' in squeezed(PdfReader("é b.pdf").pages[0].extract_text())
    assert not list(home.rglob("*QGIS*"))
    assert main(["exhibit", "home", "--out", "c.pdf"]) == 1
    assert "holds no review.json" in capsys.readouterr().err
