import pytest

from memory.documents import StoredPassage
from tools.personal.documents.index import cited_number, clauses_numbered

SECTIONS = {
    "": "3 eggs were sold.\n1. Rent\n1.2 It is due.\n2. Upkeep\n2.1 Keep these:\n2.1(b) the gutters.\n3. No pets.",
    "§ 4 Kündigung": "(1) Sie ist schriftlich.\n(2) Die Frist ist kurz.",
    "Article VII Keys": "There are two.",
}


@pytest.mark.parametrize(
    ("question", "found"),
    [
        ("What does clause 3 say?", ["3. No pets."]),
        ("what is in section 1.2", ["1.2 It is due."]),
        ("What does clause 2 say?", ["2. Upkeep\n2.1 Keep these:\n2.1(b) the gutters."]),
        ("What is 2.1(b)?", ["2.1(b) the gutters."]),
        ("What is item (b)?", ["2.1(b) the gutters."]),
        ("Was steht in § 4 (2)?", ["(2) Die Frist ist kurz."]),
        ("What does article vii say?", ["There are two."]),
        ("What does clause 9 say?", []),
    ],
)
def test_a_clause_is_found_by_its_number(question, found):
    passages = [StoredPassage(1, "a.docx", 1, heading, text, None) for heading, text in SECTIONS.items()]
    assert [clause.text for clause in clauses_numbered(cited_number(question), passages)] == found


@pytest.mark.parametrize("question", ["Do I have 3 cats?", "Is it 1.2 km?", "Is the item a gift?"])
def test_another_number_cites_nothing(question):
    assert cited_number(question) == ()
