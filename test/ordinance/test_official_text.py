import csv
import json

import pytest

from planreview.core.base.errors import InputError
from planreview.core.ordinance.catalog import load_catalog
from planreview.core.ordinance.official_text import write_official_template


def quoted(path):
    return {clause.id: clause.text for clause in load_catalog(path) if clause.is_quoted}


def test_a_filled_template_quotes_every_clause(tmp_path):
    path = tmp_path / "text.csv"
    write_official_template(path)
    with path.open(encoding="utf-8-sig", newline="") as file:
        header, *rows = csv.reader(file)
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([header, *([key, heading, f"On {heading}"] for key, heading, _ in rows)])
    assert quoted(path) == {clause.id: f"On {clause.heading}" for clause in load_catalog()}


@pytest.mark.parametrize(
    ("content", "encoding"),
    [
        ('id,text\r\n14.1,"“A”\r\nB"\r\n14.01,C\r\n14.2,D\r\n,\r\n', "cp1252"),
        ('ID;Text\n14,1;"“A”\nB"\n14,01;C\n14,2;D\n', "utf-8-sig"),
        ('Text\tId\n"“A”\nB"\t14.10\nC\t14.01\nD\t14.20\n', "utf-16"),
        ('Chapter 14, as amended\n\nid;text\n14.10;"“A”\nB"\n14.01;C\n14.20;D\n', "utf-8"),
    ],
)
def test_a_spreadsheets_csv_is_read(tmp_path, content, encoding):
    path = tmp_path / "text.csv"
    path.write_bytes(content.encode(encoding))
    assert quoted(path) == {"14.10": "“A”\nB", "14.01": "C", "14.20": "D"}


def test_clauses_without_text_keep_their_summaries(tmp_path):
    path = tmp_path / "text.json"
    path.write_text(json.dumps([{"id": "14.06(1)", "text": "Words."}, {"id": "14.06(2)", "text": ""}]))
    assert quoted(path) == {"14.06(1)": "Words."}
    assert load_catalog(path)["14.06(2)"].text == load_catalog()["14.06(2)"].summary
    assert not load_catalog()["14.06(1)"].is_quoted


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "id,text\n14.06(1),A\n14.06(9),B", r"not in the catalog: '14.06\(9\)'"),
        ("a.csv", "id,text\n14.06(1),A\n,B", "a row with no id"),
        ("a.csv", "id,text\n14.10,A\n14.1,B", "two texts for 14.10"),
        ("a.csv", "id,text\n14.06(1),over 4,000", "row 2 has more cells"),
        ("a.csv", 'id,text\n14.06(1),"A\n14.06(2),B', "Cannot read"),
        ("a.csv", "id,text\n14.06(1),", "no text"),
        ("a.csv", "number,words\n14.06(1),A", "columns id and text"),
        ("a.csv", "id,text\n14.04(51),Site means a place.", r"move the text to 14.04\(53\)"),
        ("a.json", '{"14.01": "A"}', "not a list"),
        ("a.json", '[{"id": "14.01"}]', "entry 1"),
        ("a.json", "[", "Cannot read"),
        ("a.pdf", "%PDF", "neither CSV nor JSON"),
    ],
)
def test_nothing_is_dropped_or_misplaced(tmp_path, name, content, message):
    (tmp_path / name).write_text(content)
    with pytest.raises(InputError, match=message):
        load_catalog(tmp_path / name)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"gone\.csv"):
        load_catalog(tmp_path / "gone.csv")
