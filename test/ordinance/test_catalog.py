import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from planreview.core.ordinance.catalog import load_catalog
from planreview.core.ordinance.figures import COUNTY_FIGURES

CATALOG = load_catalog()


def links(catalog, clause_id):
    return {words: target.id for words, target in catalog.linked_runs(catalog[clause_id]) if target}


def test_every_clause_has_words_and_an_anchor_of_its_own():
    assert len({clause.anchor for clause in CATALOG}) == len(CATALOG) == 320
    for clause in CATALOG:
        assert clause.heading and clause.summary.endswith(".")
        assert re.fullmatch("[a-z0-9-]+", clause.anchor)
        assert CATALOG.by_anchor(clause.anchor) is clause
        assert clause.caveat or not clause.incomplete


@pytest.mark.parametrize(
    ("clause_id", "citation", "anchor"),
    [
        ("14.06(1)", "14.06(1)", "s14-06-1"),
        ("14.04(6)", '14.04, "Closed watershed"', "def-closed-watershed"),
        ("14.04(6)(b)", '14.04, "Closed watershed"', "def-closed-watershed-b"),
        ("14.10(2)(d)1.", "14.10(2)(d)1.", "s14-10-2-d-1"),
        ("14.10(2)(g)", "14.10(2)", "s14-10-2-g"),
        ("14.12 Table 1", "14.12 Table 1", "s14-12-table-1"),
        ("14.15(8)", "14.15", "s14-15-8"),
        ("14.18(4)", "14.18(4)", "s14-18-4"),
        ("14.19(1)", 'Chapter 14, "Penalties"', "penalties-1"),
        ("14.21", 'Chapter 14, "Severability"', "severability"),
    ],
)
def test_doubtful_numbers_are_never_cited(clause_id, citation, anchor):
    assert (CATALOG[clause_id].citation, CATALOG[clause_id].anchor) == (citation, anchor)


def test_a_citation_resolves_to_the_clause_or_one_that_holds_it():
    for clause in CATALOG:
        assert CATALOG[clause.citation] in [clause, *CATALOG.ancestors(clause)]
        assert CATALOG.find(clause.citation) == [CATALOG[clause.citation]]
    assert CATALOG['14.04, "Design storm"'].id == "14.04(10)"


def test_every_figure_cites_a_clause_that_states_it():
    for figure in COUNTY_FIGURES.values():
        clause = CATALOG[figure.clause]
        assert clause.citation == figure.clause
        words = " ".join(part.summary for part in (clause, *CATALOG.descendants(clause)))
        assert ("2017 edition" in figure.label) == ("2017 edition" in clause.caveat), figure.name
        in_words = {43560: "acre", 0.5: "(0.5|1/2) inch", 1: "1 ft|one year|the 1-,", 2: "doubles|2%"}
        assert re.search(in_words.get(float(figure), f"{figure.value:,}"), words), figure.name


@pytest.mark.parametrize("citation", ["14.06(7)", '14.04, "Pond"', "14.22", ""])
def test_an_invented_citation_does_not_resolve(citation):
    with pytest.raises(KeyError):
        CATALOG[citation]


def test_the_tree_holds_every_clause_in_order():
    walked = [part for section in CATALOG.sections for part in (section, *CATALOG.descendants(section))]
    assert walked == list(CATALOG)
    assert [clause.id[-2] for clause in CATALOG.children(CATALOG["14.10(2)"])] == list("abcdefghi")


@pytest.mark.parametrize(
    ("words", "best"),
    [
        ("s. 14.06 (1)", "14.06(1)"),
        ("§14.6.1", "14.06(1)"),
        ("§§ 14.06(1).", "14.06(1)"),
        ("1406(1)", "14.06(1)"),
        ("14.12-2-g", "14.12(2)(g)"),
        ("Sec. 14.12 2G", "14.12(2)(g)"),
        ("14.11(1)(l)", "14.11(1)(l)"),
        ("14.10.2.d.1", "14.10(2)(d)1."),
        ("14.1", "14.10"),
        ("table 1", "14.12 Table 1"),
        ("#def-site", "14.04(53)"),
        ("14.04 closed watershed", "14.04(6)"),
        ("closed watersheds", "14.04(6)"),
        ("stay-on", "14.04(28)"),
        ("BMP", "14.04(5)"),
        ("fee", "14.15"),
        ("late fil", "14.15(4)"),
        ("4000 square feet", "14.06(1)"),
        ("grading five feet", "14.11(5)"),
        ("site", "14.04(53)"),
    ],
)
def test_find_puts_the_best_first(words, best):
    assert CATALOG.find(words)[0].id == best


@pytest.mark.parametrize("words", ["", "  ", "14.06(9)", "14.99", "table 3", "zeppelin", "(", "the"])
def test_find_does_not_guess(words):
    assert CATALOG.find(words) == []


@given(st.text(max_size=40) | st.text("14.06() -sabc§", max_size=300))
def test_find_takes_any_text(words):
    found = CATALOG.find(words)
    assert len(set(found)) == len(found)


def test_runs_rebuild_the_text_and_every_reference_is_a_link():
    for clause in CATALOG:
        runs = CATALOG.linked_runs(clause)
        assert "".join(words for words, _ in runs) == clause.text
        assert not any(re.search(r"\b14\.\d", words) for words, target in runs if not target), clause.id


def test_references_and_the_longest_term_are_linked():
    assert links(CATALOG, "14.15(2)")["(d)"] == "14.05(3)(d)"
    assert links(CATALOG, "14.04(33)")["(3)"] == "14.05(3)"
    assert links(CATALOG, "14.11(2)")["14.10(2)(d)1."] == "14.10(2)(d)1."
    assert links(CATALOG, "14.12(2)(g)")["closed watershed"] == "14.04(6)"
    assert links(CATALOG, "14.08(4)(d)") == {"infiltration system": "14.04(29)"}
    assert "plan" not in links(CATALOG, "14.08(2)(c)")


def test_references_relative_to_a_quoted_clause_are_linked(tmp_path):
    path = tmp_path / "text.csv"
    path.write_text(
        'id,text\n14.18(3),"See sub. (2)(a) or (b), 14.51(2)."\n14.10(5)(a),See par. (d) and (f).'
    )
    catalog = load_catalog(path)
    assert links(catalog, "14.18(3)") == {"(2)(a)": "14.18(2)(a)", "(b)": "14.18(2)(b)"}
    assert links(catalog, "14.10(5)(a)") == {"(d)": "14.10(5)(d)", "(f)": "14.10(5)(f)"}
