"""The shipped summaries against the ordinance's own text."""

import json
import re

import pytest

from planreview.core.ordinance.catalog import load_catalog

CATALOG = load_catalog()
LONGEST_SHARED_RUN = 6
# Names and terms cannot be put in other words, so each counts as one.
NAMES = [
    "land and water resources department",
    "lakes and watershed commission",
    "local approval authority",
    "land disturbing activity",
    "commercial industrial institutional or multifamily",
    "august 21 2001",
    "august 22 2001",
]
NUMBER_WORDS = {"one": "1", "two": "2", "five": "5", "thirty": "30"}
REFERENCE = r"(?<![\d.])14\.\d\d(?: ?\(\w+\))*(?:\d\.)?"


@pytest.fixture(scope="module")
def source(shared):
    entries = json.loads((shared / "ordinance/clauses.json").read_text("utf-8"))
    return {entry["id"]: entry for entry in entries}


def runs_of(text, length):
    plain = " ".join(re.findall(r"[a-z]+|\d+(?:[.,]\d+)*", re.sub(REFERENCE, "clause", text.lower())))
    for name in NAMES:
        plain = plain.replace(name, name.replace(" ", "_"))
    words = [word for word in plain.split() if not re.fullmatch(r"\d\d\.\d+", word)]  # statutes' numbers
    return {" ".join(words[start : start + length]) for start in range(len(words) - length + 1)}


def figures_in(text):
    text = re.sub(REFERENCE, "", text.lower())
    spelled = [NUMBER_WORDS[word] for word in re.findall(r"[a-z]+", text) if word in NUMBER_WORDS]
    written = re.findall(r"\d[\d,]*(?:\.\d+)?|(?<=\$)\.\d+", text)
    return {float(figure.replace(",", "")) for figure in written}, set(map(float, spelled))


def test_ids_and_order_match_the_source(source):
    assert [clause.id for clause in CATALOG] == list(source)


def test_marks_match_the_source(source):
    for clause in CATALOG:
        entry = source[clause.id]
        assert clause.incomplete == entry.get("incomplete", False), clause.id
        assert clause.inferred == (entry["numbering"] == "inferred"), clause.id
        if re.match(r"\w+ (doubtful|conflicts|is a guess)", entry.get("note", "")):
            assert clause.doubtful, clause.id
        if clause.terms:
            assert clause.heading == entry["heading"]


def test_no_long_run_of_words_is_the_ordinances(source):
    theirs = set().union(*(runs_of(entry["text"], LONGEST_SHARED_RUN + 1) for entry in source.values()))
    copied = {
        (clause.id, run)
        for clause in CATALOG
        for text in (clause.heading, clause.summary)
        for run in runs_of(text, LONGEST_SHARED_RUN + 1) & theirs
    }
    assert not copied, "\n".join(map(str, sorted(copied)))


def test_every_figure_is_in_its_source(shared, source):
    edition = (shared / "ordinance/EDITION_2017.md").read_text("utf-8").replace("three years", "3 years")
    storms = " ".join(entry["text"] for key, entry in source.items() if key.startswith("14.04(10)"))
    for clause in CATALOG:
        earlier = f"{edition} {storms}" if clause.from_2017 else ""
        written, spelled = figures_in(f"{source[clause.id]['text']} {earlier}")
        ours, _ = figures_in(f"{clause.heading} {clause.summary}")
        assert ours <= written | spelled, clause.id


def test_every_cross_reference_is_in_its_source(source):
    for clause in CATALOG:
        entry = source[clause.id]
        if not entry["text"]:
            continue
        theirs = f"{entry['text']} {entry.get('note', '')}".replace(" (", "(")
        if "paragraphs(d) and(f)" in theirs:
            theirs += " 14.10(5)(d) 14.10(5)(f)"
        theirs = theirs.replace("sub.(2)", "14.18(2)")
        for reference in re.findall(REFERENCE, clause.summary):
            assert reference in theirs, clause.id


def test_the_source_itself_loads_as_an_official_text(shared, source):
    for clause in (quoted := load_catalog(shared / "ordinance/clauses.json")):
        assert clause.official_text == (source[clause.id]["text"] or None)
        assert "".join(words for words, _ in quoted.linked_runs(clause)) == clause.text
