"""The ordinance page in a browser."""

import random
import unicodedata

import pytest
from searches import ANSWERED_FIRST, WITH_STRAY_PUNCTUATION
from selenium.webdriver import ActionChains, Keys

from planreview.core.ordinance.catalog import load_catalog
from planreview.core.ordinance.vocabulary import load_vocabulary
from planreview.core.outputs.report.ordinance import ordinance_html

CATALOG = load_catalog()
READING = "s14-11-3-b"


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    path = tmp_path_factory.mktemp("ordinance") / "ordinance.html"
    path.write_text(ordinance_html(CATALOG), "utf-8")
    return path


def results_of(browser):
    if not browser.find("#results").is_displayed():
        return None
    return browser.run("return [...document.querySelectorAll('#results a')].map(link => link.hash.slice(1))")


def anchors_for(typed):
    return [clause.anchor for clause in CATALOG.find(typed)]


def start_reading(browser, page):
    """Some way past a clause, so that the address alone would not lead back there."""
    browser.open(page, READING)
    return browser.run("scrollBy(0, 333); return scrollY")


def wait_for_place(browser, place):
    browser.wait_until(lambda: results_of(browser) is None and browser.run("return scrollY") == place)


def made_up_searches(catalog):
    chance = random.Random(14)
    words = [*catalog.index.spellings, *sorted(load_vocabulary().ignored), *catalog.index.ids]
    odd = [
        "constructor",
        "__proto__",
        "ch.",
        "table",
        "#",
        "4,000",
        "caf\u00e9",
        "\u00bd",
        "\U0001f600",
        "\u0663",
    ]
    for _ in range(600):
        picked = [chance.choice(chance.choice([words, words, odd])) for _ in range(chance.randint(1, 5))]
        typed = "".join(
            word + chance.choice([" ", " ", " ", ", ", "-", "\u2019s ", "\n", ""]) for word in picked
        )
        gap = chance.randrange(len(typed))
        yield chance.choice([typed, typed.upper(), typed[:gap], typed[:gap] + typed[gap + 1 :], typed * 30])
    for _ in range(300):
        yield "14" + "".join(chance.choices("..0011268()() -,adg", k=chance.randint(1, 9)))


def test_the_page_and_python_give_the_same_results_in_the_same_order(browser, page):
    searches = [*ANSWERED_FIRST, *WITH_STRAY_PUNCTUATION, *made_up_searches(CATALOG)]
    searches += [words for clause in CATALOG for words in (clause.citation, clause.title, clause.anchor)]
    searches += [
        deeper
        for clause in CATALOG
        for deeper in (f"{clause.id}(b)", f"is {clause.id}3.b about mud", f"page.html#{clause.anchor}-2")
    ]
    browser.open(page)
    answers = browser.run("return arguments[0].map(search)", searches)
    for typed, (places, note) in zip(searches, answers, strict=True):
        found, our_note = CATALOG.find_with_note(typed)
        assert ([CATALOG.index.ids[place] for place in places], note) == (
            [one.id for one in found],
            our_note,
        ), typed


def test_back_returns_to_the_results_and_then_to_the_place_being_read(each_screen, page):
    browser = each_screen
    place = start_reading(browser, page)
    browser.find("#search").send_keys("erosion")
    assert results_of(browser) == anchors_for("erosion")
    picked = anchors_for("erosion")[20]
    link = f"#results a[href='#{picked}']"
    browser.find(link).click()
    browser.wait_until(lambda: browser.is_in_view(f"#{picked} > .clause"))

    browser.back()
    browser.wait_until(lambda: results_of(browser) == anchors_for("erosion"))
    assert browser.find("#search").get_property("value") == "erosion"
    assert browser.is_in_view(link)
    browser.wait_until(lambda: browser.driver.switch_to.active_element == browser.find(link))

    browser.back()
    wait_for_place(browser, place)
    assert browser.find("#search").get_property("value") == ""


def test_back_returns_focus_to_the_link_that_was_followed(each_screen, page):
    browser = each_screen
    browser.open(page, "s14-11-2")
    link = browser.find("#s14-11-2 a[href='#s14-10-2-d-1']")
    link.send_keys(Keys.ENTER)
    browser.wait_until(lambda: browser.is_in_view("#s14-10-2-d-1 > .clause"))
    browser.back()
    browser.wait_until(lambda: browser.driver.switch_to.active_element == link)
    assert browser.is_focus_in_view()


def test_focus_is_never_under_the_header(each_screen, page):
    each_screen.open(page, READING)
    for _ in range(25):
        ActionChains(each_screen.driver).key_down(Keys.SHIFT).send_keys(Keys.TAB).key_up(Keys.SHIFT).perform()
        assert each_screen.is_focus_in_view()


def test_an_address_or_a_search_deeper_than_our_copy_finds_the_parent_and_says_so(each_screen, page):
    each_screen.open(page, "s14-12-2-c-3-b")
    each_screen.wait_until(lambda: each_screen.is_in_view("#s14-12-2-c > .clause"))
    assert "as deep as 14.12(2)(c)3.b," in each_screen.find("#s14-12-2-c > .clause").text
    each_screen.find("#search").send_keys("14.06(1)(a)")
    assert results_of(each_screen) == ["s14-06-1"]
    assert "as deep as 14.06(1)(a)," in each_screen.find("[role=status]").text


def test_enter_opens_the_best_result_even_if_it_is_the_clause_being_read(each_screen, page):
    browser = each_screen
    place = start_reading(browser, page)
    browser.find("#search").send_keys("USLE?", Keys.ENTER)
    browser.wait_until(lambda: browser.is_in_view(f"#{READING} > .clause"))
    browser.back()
    browser.wait_until(lambda: results_of(browser) == [READING])
    browser.back()
    wait_for_place(browser, place)


def test_clearing_the_words_returns_to_the_place_and_leaves_no_step_behind(browser, page):
    place = start_reading(browser, page)
    box = browser.find("#search")
    box.send_keys("mud", Keys.BACKSPACE * 3, "fee")
    browser.wait_until(lambda: results_of(browser) == anchors_for("fee"))
    box.send_keys(Keys.ESCAPE)
    wait_for_place(browser, place)
    browser.back()
    assert browser.driver.current_url == "about:blank"


def test_a_search_can_be_bookmarked(browser, page):
    browser.open(page, "search=lot+line")
    assert results_of(browser)[0] == "s14-11-5"
    browser.find("#search").send_keys(Keys.ESCAPE)
    assert browser.is_in_view("h1")


def test_the_contents_can_be_reached_from_the_results(each_screen, page):
    each_screen.open(page, "search=fee")
    each_screen.find("header a").click()
    each_screen.wait_until(lambda: each_screen.is_in_view("nav h2"))
    assert results_of(each_screen) is None


def test_a_miss_names_the_word_and_does_not_say_that_the_law_is_silent(browser, page):
    browser.open(page)
    browser.find("#search").send_keys("<b>zeppelin</b>,")
    said = browser.find("[role=status]").text
    assert 'Found no "zeppelin"' in said
    browser.open(page, "search=zeppelin")
    assert "the official text may still cover it" in browser.find("[role=status]").text


def test_the_offices_text_is_searched_and_stays_text(browser, tmp_path):
    (tmp_path / "text.csv").write_text("id,text\n14.06(1),</script><img src=x> Zeppelins count.")
    (tmp_path / "page.html").write_text(ordinance_html(load_catalog(tmp_path / "text.csv")), "utf-8")
    browser.open(tmp_path / "page.html", "search=zeppelin")
    assert results_of(browser) == ["s14-06-1"]
    assert browser.find("#results .text").text == "</script><img src=x> Zeppelins count."
    assert browser.find("#results .marks").text.endswith("Quoted")


@pytest.mark.parametrize(
    "fragment", ["", "search=erosion", f"search={'x' * 150}"], ids=["text", "results", "miss"]
)
def test_nothing_is_cut_off(each_screen, page, fragment):
    each_screen.open(page, fragment)
    assert each_screen.cut_off() == each_screen.broken_words() == []


def test_a_figure_that_wraps_counts_as_broken_but_a_hyphen_or_an_endless_word_does_not(browser, tmp_path):
    narrow = '<!DOCTYPE html><p style="width: 2em; overflow-wrap: anywhere">'
    (tmp_path / "narrow.html").write_text(f"{narrow}912.80 pre-set {'x' * 200}")
    browser.open(tmp_path / "narrow.html")
    assert browser.broken_words() == ["912.80"]


def test_a_table_too_wide_for_a_phone_counts_as_cut_off(browser, tmp_path):
    (tmp_path / "wide.html").write_text(
        '<!DOCTYPE html><meta name="viewport" content="width=device-width"><table width=600><td>wide</table>'
    )
    browser.open(tmp_path / "wide.html")
    assert browser.cut_off() == []
    browser.set_screen("phone")
    assert "TABLE wide" in browser.cut_off()


def test_printing_gives_every_clause_whole_and_wastes_no_sheet(browser, page):
    def squeezed(text):
        return "".join(unicodedata.normalize("NFKC", text).split())

    browser.open(page, "search=fee")
    sheets = browser.print()
    whole = [squeezed(sheet) for sheet in sheets]
    for clause in CATALOG:
        words = squeezed(clause.heading + clause.summary + clause.caveat + "Summary")
        assert any(words in sheet for sheet in whole), clause.id
    assert not any("Copylink" in sheet or "clausesfound" in sheet for sheet in whole)
    lines = [len(sheet.splitlines()) for sheet in sheets]
    assert min(lines[:-1]) > 0.6 * max(lines)
