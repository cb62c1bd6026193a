"""Every page but the ordinance's, as a browser shows and prints it."""

import io
import re
import shutil
import unicodedata
import zipfile

import pytest
from pypdf import PdfReader
from selenium.webdriver import ActionChains, Keys
from sites import CORNER, box, write_submission

from planreview.cli.main import main
from planreview.core.jobs.batch.run import BatchRequest, run_batch
from planreview.core.jobs.comment import save_comment
from planreview.core.jobs.compare import compare_reviews
from planreview.core.jobs.exhibit import read_exhibit_source
from planreview.core.model.findings import FindingGroup
from planreview.core.office.settings import load_office
from planreview.core.outputs.exhibit.accessible import exhibit_html
from planreview.core.outputs.exhibit.content import TitleBlockFields
from planreview.core.outputs.exhibit.exhibit import build_exhibit
from planreview.core.outputs.report.report import runoff_html
from planreview.core.reviewing.relevance import matters
from planreview.core.store.folder import load_review

PAGES = ["index.html", "creekside/report.html", "creekside_revised/comparison.html", "plat/report.html"]
PAGES += ["exhibit.html", "runoff.html", "cases.html", "case.html"]
ENDLESS = "W" * 200
# Tiny marks at both ends of each thing that must stay on one sheet. A heading ends with the line under it.
MARK_ENDS = """
const texts = [], walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
const shown = parent => !parent.closest("svg, thead, .back, .related, details") && parent.checkVisibility();
while (walker.nextNode()) texts.push(walker.currentNode);
const words = texts.filter(text => text.data.trim() && shown(text.parentElement));
const style = "font-size: 1px";
const mark = textContent => Object.assign(document.createElement("i"), { textContent, style });
const isShort = one => one.querySelectorAll("tr").length <= 16 && one.querySelectorAll("li").length < 5;
const things = [...document.querySelectorAll("table, .clauses > div, .items > li, h2, h3")].filter(isShort);
return things.filter(shown).map((thing, n) => {
  const own = words.filter(text => thing.contains(text));
  const next = words[words.indexOf(own.at(-1)) + 1];
  own[0].before(mark(`<${n}<`));
  if (thing.matches("h2, h3")) next.before(mark(`>${n}>`)); else own.at(-1).after(mark(`>${n}>`));
  return thing.textContent.trim().slice(0, 40);
});
"""


@pytest.fixture(scope="module")
def batch(example, tmp_path_factory):
    """Both rounds of the example, and a plat under appeal, with twenty lots, a pad across each back line and
    an endless word wherever someone can type one."""
    inbox, out = tmp_path_factory.mktemp("inbox"), tmp_path_factory.mktemp("out")
    for submission in (example.submission, example.resubmittal):
        shutil.copytree(submission, inbox / submission.name)
    lots = [(box(80 * n, 0, 80 * n + 80, 150), {"lot": str(n + 1) if n else ENDLESS}) for n in range(20)]
    pads = [box(80 * n + 20, 100, 80 * n + 60, 150) for n in range(20)]
    facts = {"plat": True, "lot_allowance_sqft": 3500, "project_name": ENDLESS, "applicant": ENDLESS}
    write_submission(inbox / "plat", facts, site=lots, disturbed=pads)
    run_batch(BatchRequest(inbox, out, office=load_office(example.office)))
    compare_reviews(out / "creekside", out / "creekside_revised")
    pin = (CORNER[0] + 40, CORNER[1] + 5)
    save_comment(out / "plat", f"Show the tracking pad. {ENDLESS}", name="A", clause="14.11(1)(o)", pin=pin)
    (office := inbox / "office.toml").write_text(f"register = '{out}'")
    event = ["--date", "2026-05-05", "--name", "A", "--reason", ENDLESS]
    for command in (
        ["event", out / "plat", "denied", *event],
        ["event", out / "plat", "appealed", *event, "--party", ENDLESS],
        ["cases", "--period", "2026", "--out", out / "cases.html"],
        ["record", out / "plat", "--out", inbox / "record.zip"],
    ):
        assert main([*map(str, command), "--office", str(office)]) == 0
    zipfile.ZipFile(inbox / "record.zip").extract("case.html", out)
    sources = [read_exhibit_source(out / name) for name in ("creekside_revised", "plat")]
    packet = exhibit_html([build_exhibit(source, TitleBlockFields()) for source in sources])
    (out / "exhibit.html").write_text(packet, "utf-8")
    (out / "runoff.html").write_text(runoff_html(sources[0].review), "utf-8")
    return out


@pytest.mark.parametrize("page", PAGES)
def test_nothing_is_cut_off_or_broken_and_every_link_within_leads_somewhere(page, batch, browser):
    browser.open(batch / page)
    for screen in ("desktop", "phone", "small phone"):
        browser.set_screen(screen)
        assert (screen, browser.cut_off(), browser.broken_words()) == (screen, [], [])
    assert not browser.run(
        """return [...document.querySelectorAll('a[href^="#"]')].map(link =>
        link.getAttribute("href").slice(1)) .filter(id => !document.getElementById(id))"""
    )


@pytest.mark.parametrize(
    ("page", "link"),
    [
        ("creekside/report.html", "#strip_grade > .clause"),
        ("creekside_revised/comparison.html", ".items .clause"),
        ("index.html", "a[href='plat/report.html']"),
        ("exhibit.html", "a[href='#exhibit-1-strip']"),
    ],
)
def test_back_returns_focus_to_the_link_that_was_followed(page, link, batch, browser):
    browser.open(batch / page)
    start = browser.driver.current_url
    browser.find(link).send_keys(Keys.ENTER)
    browser.wait_until(lambda: browser.driver.current_url != start)
    browser.back()
    browser.wait_until(lambda: browser.driver.switch_to.active_element == browser.find(link))
    assert browser.is_focus_in_view()


@pytest.mark.parametrize(
    ("page", "lower_in"),
    [*((page, 0) for page in PAGES), *(("plat/report.html", inches) for inches in (3, 6))],
)
def test_printing_splits_no_short_table_or_clause_and_no_heading_ends_a_sheet(page, lower_in, batch, browser):
    browser.open(batch / page)
    browser.run("document.body.style.paddingTop = arguments[0]", f"{lower_in}in")
    things = browser.run(MARK_ENDS)
    sheets = ["".join(text.split()) for text in browser.print()]
    sheet_of = {mark: at for at, text in enumerate(sheets) for mark in re.findall(r"<\d+<|>\d+>", text)}
    assert things
    assert [words for n, words in enumerate(things) if sheet_of[f"<{n}<"] != sheet_of[f">{n}>"]] == []


def test_the_property_line_a_closed_watershed_and_cold_water_come_first(batch, browser):
    browser.open(batch / "creekside/report.html")
    first = [item.get_attribute("id") for item in browser.find_all(".items > li")[:5]]
    assert first[0] == "strip_grade" and {"closed_watershed", "cold_water"} < set(first)


def test_a_report_has_no_run_of_unchecked_rows_no_repeated_caveat_and_no_key_name(batch, browser):
    for name in ("plat", "creekside"):
        browser.open(batch / name / "report.html")
        text, review = browser.run("return document.body.innerText"), load_review(batch / name)
        assert sum(tag.is_displayed() for tag in browser.find_all("li[id] .tag.unknown")) == 0
        assert all(text.count(clause.caveat) == 1 for clause in review.clauses if clause.caveat)
        own_names = {layer.name for layer in review.layers_found}
        assert set(re.findall(r"(?<![\w=/.])[a-z]+_\w+\b(?!\.\w)", text)) <= own_names


def test_a_comparison_says_what_each_comments_number_was(batch, browser):
    browser.open(batch / "creekside_revised/comparison.html")
    shown = {item.text for item in browser.find_all(".items:not(.small) > li")}
    review = load_review(batch / "creekside")
    items = [finding for finding in review.group(FindingGroup.ATTENTION) if matters(finding, review)]
    assert len(items) == 6
    for finding in items:
        kept, told = (
            rf"{finding.number}\s*{finding.title} ",
            rf"{finding.title} .*was number {finding.number}\)",
        )
        assert any(re.match(kept, text) or re.search(told, text) for text in shown), finding.title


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
    for finding in (f for f in load_review(batch / name).findings if f.group is not FindingGroup.UNKNOWN):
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
