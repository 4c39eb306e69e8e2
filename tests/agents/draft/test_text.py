import pytest
from agents.research.evidence import Source
from hypothesis import example, given
from hypothesis import strategies as st

from agents.draft.checking import Checker
from agents.draft.formats import FORMATS
from agents.draft.outline import Note
from agents.draft.piece import DraftSentence, Piece, Section, fit
from agents.draft.prose import prose_of
from agents.draft.report import draft_report
from benchmarks.drafts import missing_details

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
        return DraftSentence("word " * words + "end.", (Note("quote " * words + "end.", SOURCE),), "checked")

    piece = Piece(
        "Title", [Section("Heading" * bool(n), list(map(sentence, sizes))) for n, sizes in enumerate(sections)]
    )
    fit(piece, form)
    text = draft_report("topic", form.name, piece, 1).text
    assert 0 < len(text) <= form.most_characters
    assert len(text.split()) <= form.most_words


def test_a_sentence_made_of_two_notes_is_marked_for_the_author():
    notes = [
        Note(
            "Regulators say that the shortfall was caused by his misuse of customer funds over several years.", SOURCE
        ),
        Note("The engineer Brandt testified on Tuesday about the shortfall and the misuse.", SOURCE),
    ]
    joined = Checker(notes, []).admit("The shortfall was caused by the engineer Brandt's misuse of funds.", notes)
    single = Checker(notes, []).admit("Brandt testified about the shortfall.", notes)
    assert (joined.standing, len(joined.notes)) == ("unverified", 2)
    assert (single.standing, single.notes) == ("checked", (notes[1],))


def test_the_benchmarks_judge_sees_unmarked_inventions_only():
    draft = '# News\n\nFabrikam paid 5 million. [1] Contoso left. [1] **(unverified)** It said "no way". [1]\n'
    _, missing = missing_details(draft, "It paid 5 billion and said no.", {"news", "it"})
    assert sorted(missing) == ["5 million", "Fabrikam", "no way"]
