from datetime import date

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from agents.draft.dating import with_dates
from agents.draft.formats import FORMATS
from agents.draft.piece import DraftSentence, Piece, fit
from agents.draft.prose import prose_of
from agents.draft.report import draft_report
from agents.research.conclusion import Source
from benchmarks.drafts import missing_details
from tools.evidence.passages import Document, Passage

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
def test_a_piece_fits_its_format(form, paragraphs):
    piece = Piece("Title")
    for at, sizes in enumerate(paragraphs):
        quotes = (Passage("A quote.", PAGE),)
        piece.add([DraftSentence("word " * size + "end.", "checked", quotes) for size in sizes], "Heading" * bool(at))
    fit(piece, form)
    text = draft_report("topic", form.name, piece, 1, lambda page, number: SOURCE).text
    assert 0 < len(text) <= form.most_characters
    assert len(text.split()) <= form.most_words


@pytest.mark.parametrize(
    ("reported", "dated"),
    [
        ("On Sunday, it fell.", "On 31 December 2023, it fell."),
        ("She said Monday that it fell last month.", "She said on 1 January 2024 that it fell in December."),
        ("Yesterday it beat last year's low of last year.", "On 1 January 2024 it beat last year's low of last year."),
        ("It fell on Thursday.", None),
        ("It fell on Monday, Dec. 4, on Sunday Night Football, said USA Today.", None),
        ("He wrote “I quit today” on Monday's form.", None),
    ],
)
def test_a_reports_days_become_dates_only_where_that_is_safe(reported, dated):
    assert with_dates(reported, date(2024, 1, 2)) == (dated or reported)


def test_the_benchmarks_judge_sees_unmarked_inventions_only():
    draft = '# News\n\nFabrikam paid 5 million. [1] Contoso left. [1] **(unverified)** It said "no way". [1]\n'
    _, missing = missing_details(draft, "It paid 5 billion and said no.", {"news", "it"})
    assert sorted(missing) == ["5 million", "Fabrikam", "no way"]
