"""The report, the comparison and the batch's index, as a browser shows and prints them."""

import io
import shutil
import unicodedata

import pytest
from pypdf import PdfReader
from selenium.webdriver import ActionChains
from sites import CORNER, box, write_submission

from planreview.core.jobs.batch.run import BatchRequest, run_batch
from planreview.core.jobs.comment import save_comment
from planreview.core.jobs.compare import compare_reviews
from planreview.core.office.settings import load_office
from planreview.core.store.folder import load_review

PAGES = ["index.html", "creekside/report.html", "creekside_revised/comparison.html", "plat/report.html"]


@pytest.fixture(scope="module")
def batch(example, tmp_path_factory):
    """Both rounds of the example, and a plat of twenty lots with a pad graded across each back line."""
    inbox, out = tmp_path_factory.mktemp("inbox"), tmp_path_factory.mktemp("out")
    for submission in (example.submission, example.resubmittal):
        shutil.copytree(submission, inbox / submission.name)
    lots = [(box(80 * n, 0, 80 * n + 80, 150), {"lot": str(n + 1)}) for n in range(20)]
    pads = [box(80 * n + 20, 100, 80 * n + 60, 150) for n in range(20)]
    write_submission(inbox / "plat", {"plat": True, "lot_allowance_sqft": 3500}, site=lots, disturbed=pads)
    run_batch(BatchRequest(inbox, out, office=load_office(example.office)))
    compare_reviews(out / "creekside", out / "creekside_revised")
    save_comment(
        out / "plat",
        "Show the tracking pad.",
        name="A",
        clause="14.11(1)(o)",
        pin=(CORNER[0] + 40, CORNER[1] + 5),
    )
    return out


@pytest.mark.parametrize("page", PAGES)
def test_nothing_is_cut_off_and_every_link_within_leads_somewhere(page, batch, each_screen):
    each_screen.open(batch / page)
    assert each_screen.cut_off() == []
    assert not each_screen.run(
        """return [...document.querySelectorAll('a[href^="#"]')].map(link =>
        link.getAttribute("href").slice(1)) .filter(id => !document.getElementById(id))"""
    )


def test_a_finding_its_mark_and_its_clause_link_both_ways(batch, each_screen):
    browser, number = each_screen, load_review(batch / "creekside").finding("strip_grade").number
    browser.open(batch / "creekside/report.html")
    steps = [
        ("#strip_grade .number", f"#mark-{number}"),
        (f"#mark-{number} .disc", "#strip_grade"),
        ("#strip_grade > .clause", "#s14-11-5-a"),
        ("#s14-11-5-a .back a", "#strip_grade"),
    ]
    for link, target in steps:
        ActionChains(browser.driver).scroll_to_element(browser.find(link)).click(browser.find(link)).perform()
        assert browser.driver.current_url.endswith(target)
        assert browser.run(
            "const { top } = arguments[0].getBoundingClientRect(); return top > -1 && top < innerHeight",
            browser.find(target),
        )


def test_the_clauses_cited_hold_their_items(batch, browser):
    browser.open(batch / "creekside/report.html")
    assert "14.17(1)(c)" in browser.find("#s14-17").text
    assert "14.13(1)(a)" in browser.find("#s14-13").text


def test_the_index_the_report_and_the_comparison_link_to_each_other(batch, browser):
    browser.open(batch / "index.html")
    browser.find('a[href="creekside_revised/report.html"]').click()
    browser.find('.related a[href="comparison.html"]').click()
    assert [card.text.splitlines()[0] for card in browser.find_all(".card")] == [
        "Erosion control permit",
        "Stormwater permit",
        "Fee",
    ]
    assert "Shoreland permit" in browser.find("body").text
    browser.find('.related a[href="report.html"]').click()
    browser.find('.related a[href="../index.html"]').click()
    assert browser.driver.current_url == (batch / "index.html").as_uri()


def test_twenty_lots_make_twenty_rows_and_no_wall_of_strip_pieces(batch, browser):
    browser.open(batch / "plat/report.html")
    assert len(browser.find_all("#lots + table tbody tr")) == len(load_review(batch / "plat").strip) == 20
    assert [row.text for row in browser.find_all("#strip + table tbody tr")] == [
        "Along the north line 20 4,000 sq ft 0 ft"
    ]


@pytest.mark.parametrize("name", ["creekside", "plat"])
def test_printing_splits_no_finding_and_wastes_no_page(name, batch, browser, tmp_path):
    browser.open(batch / name / "report.html")
    sheets = ["".join(text.split()) for text in browser.print(tmp_path / "report.pdf")]
    for finding in load_review(batch / name).findings:
        wanted = ["".join(words.split()) for words in (finding.title, finding.message)]
        assert any(
            all(words in unicodedata.normalize("NFKC", sheet) for words in wanted) for sheet in sheets
        ), finding.rule
    for sheet in PdfReader(io.BytesIO((tmp_path / "report.pdf").read_bytes())).pages[:-1]:
        heights = []
        sheet.extract_text(
            visitor_text=lambda text, cm, tm, *_, found=heights: (
                text.strip() and found.append(tm[5] * cm[3] + cm[5])
            )
        )
        assert min(heights) < 0.45 * float(sheet.mediabox.height)
