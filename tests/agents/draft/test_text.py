import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from agents.draft.checking import Checker
from agents.draft.formats import FORMATS
from agents.draft.piece import DraftSection, DraftSentence, Piece, fit
from agents.draft.prose import prose_of
from agents.draft.report import draft_report
from agents.research.conclusion import Source
from agents.runner.catalog import load_settings
from benchmarks.drafts import missing_details
from tools.evidence.passages import Document, Passage
from tools.model.client import Model

PAGE = Document("A", "", "https://a.test/", "Site")
SOURCE = Source(
    n=7, title="A", url="https://a.test/", site="Site", published=None, reliability=1, reasons=[], copies=[]
)
POST = (
    "+++\ntitle = 'x'\n+++\n# Title\n\nI *like* [links](https://a.test)\nthat wrap. [1]\n\n> Not mine.\n\n- A point.\n"
)


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_prose_is_the_authors_sentences_only(newline):
    assert prose_of(POST.replace("\n", newline)) == "I like links that wrap.\nA point."


@given(
    st.sampled_from(list(FORMATS.values())),
    st.lists(st.lists(st.integers(1, 120), min_size=1, max_size=6), min_size=1, max_size=5),
)
@example(FORMATS["blog"], [[1, 1], [1, 1, 4, 50, 7, 27], [43, 85, 92, 101, 6, 104], [120, 120]])
def test_a_piece_fits_its_format(form, sections):
    def sentence(words):
        return DraftSentence("word " * words + "end.", (Passage("quote " * words + "end.", PAGE),), "checked")

    piece = Piece(
        "Title", [DraftSection("Heading" * bool(n), list(map(sentence, sizes))) for n, sizes in enumerate(sections)]
    )
    fit(piece, form)
    text = draft_report("topic", form.name, piece, 1, lambda page, number: SOURCE).text
    assert 0 < len(text) <= form.most_characters
    assert len(text.split()) <= form.most_words


def test_a_sentence_cites_the_notes_that_bear_it_out_and_costs_one_opinion(scripted):
    notes = [
        Passage("Regulators say that the shortfall was caused by the founder's misuse of customer funds.", PAGE),
        Passage("The engineer Brandt testified on Tuesday about the shortfall and the misuse.", PAGE),
    ]
    checker = Checker(notes, [], Model("draft", load_settings(), private=False))
    assert checker.admit("The shortfall was caused by the engineer Brandt's misuse of funds.", notes) is None
    single = checker.admit("Brandt testified about the shortfall.", notes)
    assert (single.standing, single.notes, len(scripted.opinions)) == ("checked", (notes[1],), 1)


def test_the_benchmarks_judge_sees_unmarked_inventions_only():
    draft = '# News\n\nFabrikam paid 5 million. [1] Contoso left. [1] **(unverified)** It said "no way". [1]\n'
    _, missing = missing_details(draft, "It paid 5 billion and said no.", {"news", "it"})
    assert sorted(missing) == ["5 million", "Fabrikam", "no way"]
