from urllib.parse import unquote

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agents.runner.catalog import load_settings
from tools.evidence.language import is_english, language_of
from tools.evidence.passages import Document, Passage, first_words, passages_of, split_passages, word_count
from tools.evidence.ranking import rank
from tools.evidence.selection import Wanted, likeliest, wanted_by
from tools.evidence.terms import names, terms
from tools.model.client import Model
from tools.web.addresses import link_to
from tools.writer.answering import answer_question

PIECES = [
    "Senn",
    "bridge",
    "The",
    "of",
    "1932",
    "He",
    ". ",
    "? ",
    "\n",
    " ",
    " ",
    "。",
    "大桥",
    "(",
    "“",
    "-",
    "x" * 700,
]
prose = st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=80).map("".join)


@given(prose)
def test_passages_are_verbatim_bounded_and_lose_nothing(text):
    passages = split_passages(text)
    assert all(passage in text and len(passage) <= 1000 for passage in passages)
    assert "".join("".join(passages).split()) == "".join(text.split())


@given(st.text(min_size=1))
def test_a_quote_cannot_break_out_of_its_fragment(quote):
    address, _, fragment = link_to("https://example.org/a#top", quote).partition(":~:text=")
    assert address == "https://example.org/a#top"
    assert fragment.count(",") <= 1
    assert not set(fragment) & set("&-# ()")
    assert all(word in quote for edge in fragment.split(",") for word in unquote(edge).split())


def test_the_forms_of_a_word_share_a_stem():
    for forms in ("play plays played playing", "survey surveys surveyed", "study studies studied"):
        assert len(set(terms(forms))) == 1


def model(off=False):
    return Model("", load_settings(), private=True, off=off)


@given(prose, prose)
def test_any_best_match_is_short_and_quotes_verbatim(question, text):
    answer = answer_question(question, passages_of(Document(question[:20], text)), model(off=True))
    assert answer is None or (word_count(answer.text) <= 60 and all(quote.text in text for quote in answer.quotes))


@settings(max_examples=15)
@given(st.lists(st.sampled_from(["Yes, ", "No", "No. ", "[9]", *PIECES[:-1]]), max_size=8).map("".join))
def test_any_reply_gives_a_short_answer_with_verbatim_quotes_or_none(scripted, reply):
    text = "The Senn bridge opened in 1932. He crossed it twice."
    scripted.replies[:] = [reply]
    answer = answer_question("when did the senn bridge open", passages_of(Document("Senn", text)), model())
    assert answer is None or (word_count(answer.text) <= 60 and all(quote.text in text for quote in answer.quotes))


@given(prose, st.integers(1, 30))
def test_first_words_are_a_start_within_the_limit(text, limit):
    start = first_words(text, limit).removesuffix("…")
    assert text.startswith(start) and word_count(start) <= limit


def test_a_quote_ends_before_its_footnote_marks():
    passage = Passage("The bridge opened in 1932.[4][b] Its deck was widened twice.[5]", Document("", ""))
    assert [one.text for one in passage.sentences()] == ["The bridge opened in 1932.", "Its deck was widened twice."]


def test_names_and_language():
    assert names("The Bank of Senn's chief met James K. Polk in Rome.") == ["Bank of Senn", "James K. Polk", "Rome"]
    texts = ["The deck of the bridge was widened twice.", "Die Brücke wurde zweimal verbreitert.", "桥面被加宽了两次。"]
    assert [language_of(text) for text in texts] == ["English", "German", "Chinese"]
    assert language_of("Was ist in der Galerie an Bildern zu sehen?") == "German"
    assert all(map(is_english, ["boiler says e22", "meta raybans camera megapixles", "12 x 4", ""]))


def test_english_words_are_not_taken_for_foreign_stop_words():
    assert terms("MIT, ALS, the UN and the WHO die") == ["mit", "al", "un", "who", "die"]
    assert not set(terms("employer hypertension")) & set(terms("employee hyperthyroidism"))


@pytest.mark.parametrize(
    ("question", "right", "wrong"),
    [
        ("who is running orlan now", "Orlan has named a new chief executive.", "He is now running 20 miles a week."),
        ("When did the composer die?", "The composer's death came in 1955.", "The composer did not travel."),
    ],
)
def test_meaning_outranks_shared_words(question, right, wrong):
    passages = [Passage(text, Document("", text)) for text in (wrong, right)]
    assert next(iter(rank(question, passages, model()))).text == right


@pytest.mark.parametrize("wanted", Wanted)
def test_the_model_says_what_kind_of_reply_a_question_wants(scripted, wanted):
    scripted.word = lambda question, answers: wanted.value
    assert wanted_by("senn ferry strike", model()) is wanted


def test_a_german_question_is_answered_from_german_pages():
    texts = ["Die Sennbrücke bei Marlow wurde 1932 eröffnet.", "The Senn bridge at Marlow was opened in 1932."]
    passages = [Passage(text, Document("", text)) for text in texts]
    assert list(likeliest("Wann wurde die Sennbrücke bei Marlow eröffnet?", passages, model())) == passages[:1]
