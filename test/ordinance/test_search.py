import string

import pytest
from hypothesis import given
from hypothesis import strategies as st
from searches import ANSWERED_FIRST, WITH_STRAY_PUNCTUATION

from planreview.core.ordinance.catalog import load_catalog
from planreview.core.ordinance.vocabulary import LONGEST_PHRASE, load_vocabulary, split_words, stem

CATALOG = load_catalog()


def ids(typed):
    return [clause.id for clause in CATALOG.find(typed)]


@pytest.mark.parametrize(("typed", "answers"), ANSWERED_FIRST.items())
def test_everyday_words_and_questions_put_the_answer_first(typed, answers):
    assert ids(typed)[0] in answers


@pytest.mark.parametrize("typed", WITH_STRAY_PUNCTUATION)
def test_a_number_is_found_through_stray_punctuation(typed):
    assert ids(typed) == ["14.06(1)"]


@given(
    st.sampled_from(list(ANSWERED_FIRST)), *[st.text(string.punctuation + " \u201c\u2014", max_size=4)] * 2
)
def test_punctuation_round_a_search_changes_nothing(typed, before, after):
    assert ids(f"{before}{typed.upper()}{after}") == ids(typed)


def test_a_clause_with_some_of_the_words_follows_one_with_all():
    found = ids("culvert contours")
    assert {"14.11(1)(f)", "14.11(2)(c)"} <= set(found)
    found = ids("tracking mud")
    assert found.index("14.11(1)(o)") < found.index("14.11(2)(e)")


def test_every_number_in_a_sentence_is_found():
    assert ids("14.06(1) and 14.07.4, please") == ["14.06(1)", "14.07(4)"]


def test_each_clause_is_found_by_its_heading():
    for clause in CATALOG:
        assert clause in CATALOG.find(clause.heading)[:5], clause.id


@pytest.mark.parametrize(
    ("typed", "note"),
    [
        ("culvert", ""),
        ("culv", 'Read "culv" as "culvert".'),
        ("culv sizes", 'Found no "culv".'),
        ("culve sizes", 'Read "culve" as "culvert".'),
        ("culvrt", 'Found no "culvrt".'),
        ("culvret", 'Read "culvret" as "culvert".'),
        ("zeppelin fee", 'Found no "zeppelin".'),
    ],
)
def test_a_word_that_is_not_taken_as_typed_is_named(typed, note):
    assert CATALOG.find_with_note(typed)[1] == note


@pytest.mark.parametrize(
    "forms", ["grade grades graded grading", "permit permits permitted", "penalty penalties", "ditch ditches"]
)
def test_the_forms_of_a_word_are_one(forms):
    assert len(set(map(stem, forms.split()))) == 1


def test_the_vocabulary_names_real_clauses_and_every_entry_can_be_found():
    for clause_id, phrases in load_vocabulary().asked_as.items():
        for phrase in phrases:
            assert clause_id in ids(phrase)[:5], phrase
    assert max(len(phrase.split()) for phrase in load_vocabulary().same) <= LONGEST_PHRASE
    for word in load_vocabulary().ignored:
        assert load_vocabulary().terms(split_words(word)) == []
