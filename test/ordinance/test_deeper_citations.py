"""A citation that goes deeper than our copy finds its parent, and says so."""

import shutil

import pytest

from planreview.cli.main import main
from planreview.core.ordinance.catalog import load_catalog
from planreview.core.store.folder import load_review

CATALOG = load_catalog()


@pytest.mark.parametrize(
    ("typed", "parent", "said"),
    [
        ("14.12(2)(c)3.b", "14.12(2)(c)", "14.12(2)(c)3.b"),
        ("s. 14.12 (2) (C) 3. b.", "14.12(2)(c)", "14.12(2)(c)3.b"),
        ("14.12.2.c.3", "14.12(2)(c)", "14.12(2)(c)3"),
        ("14.11(5)(a)(2)", "14.11(5)(a)", "14.11(5)(a)2"),
        ("14.06(1)(a)", "14.06(1)", "14.06(1)(a)"),
        ("14.06(1)(a)12.", "14.06(1)", "14.06(1)(a)12"),
        ("14.10(2)(d)1.a.", "14.10(2)(d)1.", "14.10(2)(d)1.a"),
        ("14.10(2)(d)2.", "14.10(2)(d)", "14.10(2)(d)2"),
    ],
)
def test_it_finds_its_parent(typed, parent, said):
    found, note = CATALOG.find_with_note(typed)
    assert [clause.id for clause in found] == [CATALOG[typed].id] == [parent]
    assert note == CATALOG.depth_note(typed) and f"as deep as {said}," in note


@pytest.mark.parametrize("typed", ["14.06(9)", "14.06(9)(a)", "14.12(2)(z)1.", "14.99(1)", "14.12(7)"])
def test_a_part_that_the_chapter_lacks_finds_nothing(typed):
    assert typed not in CATALOG and CATALOG.find(typed) == []


def test_a_clause_that_we_have_gets_no_note():
    assert not any(CATALOG.depth_note(words) for clause in CATALOG for words in (clause.id, clause.citation))


@pytest.mark.parametrize("typed", ["what does 14.12(2)(c)3.b say", "file:///ch14.html#s14-12-2-c-3-b"])
def test_the_command_finds_it_in_a_sentence_or_a_link(typed, capsys):
    assert main(["clause", typed]) == 0
    note, _, heading = capsys.readouterr().out.splitlines()[:3]
    assert "as deep as 14.12(2)(c)3.b," in note and heading.startswith("14.12(2)(c) ")


def test_the_offices_text_links_it_to_the_parent(tmp_path):
    (tmp_path / "text.csv").write_text("id,text\n14.06(1),See s. 14.12(2)(c)3.b. and s. 14.06(9).")
    catalog = load_catalog(tmp_path / "text.csv")
    links = {words: to.id for words, to in catalog.linked_runs(catalog["14.06(1)"]) if to}
    assert links == {"14.12(2)(c)3.b.": "14.12(2)(c)"}


def test_a_comment_keeps_it_and_links_to_the_parent(example_review, tmp_path, capsys):
    folder = shutil.copytree(example_review, tmp_path / "review")
    assert main(["comment", str(folder), "Route it.", "--clause", "14.12(2)(c)3.b", "--name", "A"]) == 0
    assert "as deep as 14.12(2)(c)3.b," in capsys.readouterr().out
    assert load_review(folder).comments[0].clause == "14.12(2)(c)3.b."
    report = (folder / "report.html").read_text("utf-8")
    assert 'href="#s14-12-2-c" title="Our copy does not go as deep as 14.12(2)(c)3.b,' in report
    assert ">14.12(2)(c)3.b.</a>" in report
