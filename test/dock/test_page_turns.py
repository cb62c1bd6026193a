import zipfile
from dataclasses import replace

import pytest
from made_sheets import PLAN, pdf

from planreview.core.dock.draft import Draft, DraftSource
from planreview.core.dock.sheets import copy_document, read_page
from planreview.core.intake.files import received_files
from planreview.core.model.packet import SheetRef
from planreview.core.store.inputs import write_inputs


@pytest.mark.parametrize("is_saved", [False, True])
@pytest.mark.parametrize("is_zipped", [False, True])
def test_a_page_turn_unpacks_only_its_own_file(tmp_path, monkeypatch, is_zipped, is_saved):
    sent, files, opened = tmp_path / "sent", {"plan.pdf": pdf(PLAN, PLAN), "report.pdf": pdf(PLAN)}, []
    sent.mkdir()
    if is_zipped:
        with zipfile.ZipFile(sent / "all.zip", "w") as archive:
            for name, content in files.items():
                archive.writestr(name, content)
    else:
        for name, content in files.items():
            (sent / name).write_bytes(content)
    draft = Draft(tmp_path, "sent", tuple(sent.iterdir()))
    if is_saved:
        write_inputs(tmp_path / "inputs.zip", received_files(draft.submission), None)
        draft = replace(draft, source=DraftSource.SAVED_COPY)
    real_open = zipfile.ZipFile.open

    def noting(archive, member, *more, **keywords):
        opened.append(getattr(member, "filename", member))
        return real_open(archive, member, *more, **keywords)

    monkeypatch.setattr(zipfile.ZipFile, "open", noting)
    name = "all.zip/plan.pdf" if is_zipped else "plan.pdf"
    assert read_page(draft, SheetRef(name, 2, "")).size
    assert bool(opened) == (is_zipped or is_saved)
    assert not any("report" in member for member in opened)
    copy = copy_document(draft, name, tmp_path / "viewed")
    assert (copy, copy.read_bytes()) == (tmp_path / "viewed" / "document.pdf", files["plan.pdf"])
