from datetime import date
from urllib.parse import unquote

import pytest
from hypothesis import given
from hypothesis import strategies as st
from tools.evidence.agreement import agree, disagreement
from tools.evidence.copies import originals
from tools.evidence.question import Question
from tools.evidence.reliability import reliability

from agents.runner.catalog import load_settings
from tools.evidence.answering import answer_question
from tools.evidence.passages import Document, excerpt, read_sentences, split_passages, word_count
from tools.evidence.terms import language, names, terms
from tools.model.client import Model
from tools.web.addresses import link_to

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


def model():
    return Model("", load_settings(), private=True, off=True)


def pair(one, other, titles=("News", "Reports")):
    return read_sentences([Document(titles[0], one), Document(titles[1], other)])


@given(prose)
def test_passages_are_verbatim_bounded_and_lose_nothing(text):
    passages = split_passages(text)
    assert all(passage in text and len(passage) <= 600 for passage in passages)
    assert "".join("".join(passages).split()) == "".join(text.split())


@given(prose, prose)
def test_any_answer_is_short_and_quotes_verbatim(question, text):
    answer = answer_question(question, [Document(question[:20], text), Document("", question)], model())
    if answer:
        assert len(answer.text.split()) <= 60
        assert all(quote.text in (text, question)[quote.document] for quote in answer.quotes)


@given(prose, st.integers(1, 30))
def test_an_excerpt_is_a_slice_within_its_limit(text, limit):
    piece = excerpt(text, {"bridg": 1}, limit).strip("…")
    assert piece in text
    assert word_count(piece) <= limit


def test_an_excerpt_keeps_the_words_that_matter():
    assert "1932" in excerpt("word " * 50 + "opened in 1932 " + "word " * 50, {"1932": 1}, 10)


@given(st.text(min_size=1))
def test_a_quote_cannot_break_out_of_its_fragment(quote):
    address, _, fragment = link_to("https://example.org/a#top", quote).partition(":~:text=")
    assert address == "https://example.org/a#top"
    assert fragment.count(",") <= 1
    assert not set(fragment) & set("&-# ()")
    assert all(word in quote for edge in fragment.split(",") for word in unquote(edge).split())


def test_a_page_that_only_asks_or_has_no_figure_does_not_answer():
    page = Document("Senn", "Who won the Senn regatta? Orlan won the Senn regatta.\nThe Senn regatta costs money.")
    assert answer_question("Who won the Senn regatta?", [page], model()).quotes[0].text.startswith("Orlan won")
    assert answer_question("How much money does the Senn regatta cost?", [page], model()) is None


def test_names_and_languages():
    assert names("The Bank of Senn's chief met James K. Polk in Rome.") == ["Bank of Senn", "James K. Polk", "Rome"]
    texts = ["What is it?", "Wer war das?", "¿Qué es la peste?", "介绍 Senn", "Senn"]
    assert [language(text) for text in texts] == ["en", "de", "es", "zh", None]


@pytest.mark.parametrize(
    ("text", "broad"),
    [
        ("What happened at the Senn summit?", True),
        ("solid-state batteries", True),
        ("Who was Ada Lovelace?", True),
        ("Wer war Ada Lovelace?", True),
        ("¿Qué pasó con la peste negra?", True),
        ("峰会期间发生了什么？", True),
        ("How does a heat pump work?", True),
        ("What are the risks of fracking?", True),
        ("Who was Ada Lovelace's tutor?", False),
        ("Tell me when the bridge opened", False),
        ("What is the capital of Peru?", False),
        ("Is the bridge open?", False),
    ],
)
def test_broad_and_pointed_questions(text, broad):
    assert Question(text).is_broad == broad


def test_copies_are_found_but_a_quotation_is_not_one():
    story = " ".join(f"word{n}" for n in range(200))
    texts = [story, "Another story altogether.", f"By a wire service. {story[:-200]} Read more.", story[:100], ""]
    assert originals(texts) == [0, 1, 0, 3, 4]


@pytest.mark.parametrize(
    ("one", "other", "about"),
    [
        ("The Senn flood killed 12 people.", "The Senn flood killed 15 people, police said.", "12 against 15"),
        (
            "Orlan raised $2 billion in the share sale.",
            "In the share sale, Orlan raised $3 billion.",
            "2 billion against",
        ),
        ("The council approved the Senn dam.", "The council did not approve the Senn dam.", "One denies"),
        ("Orlan Works was founded in Tolvane.", "Orlan Works was founded in Brisk.", "Tolvane against Brisk"),
        ("The Senn flood killed 12 people.", "The Senn flood killed twelve people.", None),
        ("The Senn flood killed more than 10 people.", "The Senn flood killed 15 people.", None),
        ("The Senn flood displaced about 4,000 people.", "The Senn flood displaced 4,120 people.", None),
        ("The Senn flood killed 12 people in March.", "The Orla flood killed 15 people in March.", None),
        ("Orlan sold 12 turbines in 2019.", "Orlan sold 15 turbines in 2020.", None),
        ("Tolvane is a port town on the Senn.", "Brisk is a port town on the Senn.", None),
        ("The mean temperature in July is 18 degrees.", "The mean temperature in July is 31 degrees.", None),
        ("Orlan published Volume 3 of the atlas.", "Orlan published Volume 4 of the atlas.", None),
        ("The Senn flood killed 12 people.", "The Senn flood injured 40 people.", None),
    ],
)
def test_disagreement(one, other, about):
    found = disagreement(*pair(one, other))
    assert found.startswith(about) if about else found is None


def test_agreement_needs_the_same_figures():
    assert agree(*pair("The Senn flood killed 12 people.", "Twelve people were killed by the Senn flood."))
    assert not agree(*pair("The Senn flood killed 12 people.", "Many people were killed by the Senn flood."))


def test_reliability_follows_the_host_and_not_a_lookalike():
    def score(url):
        return reliability(url, "x" * 500, None, date(2026, 1, 1), read_in_full=True, agreeing=0, disputed=False).score

    assert score("https://www.nasa.gov/a") > score("https://en.wikipedia.org/a") > score("https://example.org/a")
    assert score("https://example.org/a") > score("https://www.reddit.com/a")
    assert (
        score("https://nasa.gov.example.org/reuters.com") == score("https://notreuters.com") == score("https://x.org")
    )


def test_the_forms_of_a_word_share_a_stem():
    for forms in ("play plays played playing", "survey surveys surveyed", "study studies studied"):
        assert len(set(terms(forms))) == 1


def test_a_quote_ends_before_its_footnote_marks():
    page = Document("Senn", "The bridge opened in 1932.[4][b] Its deck was widened twice.[5]")
    assert [s.text for s in read_sentences([page])] == ["The bridge opened in 1932.", "Its deck was widened twice."]
