import pytest
from hypothesis import given
from hypothesis import strategies as st

from agents.draft.piece import Piece, as_social_post, prose_of
from agents.draft.report import draft_report
from agents.research.conclusion import Source
from tools.evidence.passages import Document, Passage
from tools.writer.piece import Sentence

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


@given(st.lists(st.integers(1, 120), min_size=1, max_size=6))
def test_a_social_post_fits_with_its_citations(sizes):
    sentences = [Sentence("word " * size + "end.", (Passage("A quote.", PAGE),)) for size in sizes]
    text = draft_report("topic", "social", Piece("Title", as_social_post(sentences)), 1, lambda page, n: SOURCE).text
    assert 0 < len(text) <= 280 and text.endswith("[1]")
