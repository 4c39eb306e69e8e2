import pytest
from hypothesis import given
from hypothesis import strategies as st

from tools.writer.piece import Paragraph, Sentence, read_reply, repeats, sentences_of, without_faults


@pytest.mark.parametrize("heading", ["## Costs", "**Costs**", "**Costs:**", "# **Costs** [1]"])
def test_a_reply_is_read_into_headings_sentences_and_citations(heading):
    [paragraph] = read_reply(f"{heading}\n\n- It *cost* 9 euros [1, 2]. Nobody paid.[3] The rest was cu")
    assert paragraph.heading == "Costs"
    assert [(one.text, one.cited) for one in paragraph.sentences] == [
        ("It cost 9 euros.", (1, 2)),
        ("Nobody paid.", (3,)),
    ]


@given(st.lists(st.sampled_from(["Ada", " left", ". ", "[1]", "[2, 3]", "\n", "## ", "**", "- ", "”"])).map("".join))
def test_any_reply_gives_sentences_with_words_and_without_markup(reply):
    for sentence in sentences_of(read_reply(reply)):
        assert any(map(str.isalnum, sentence.text)) and not set(sentence.text) & set("[*\n")


def test_a_cut_takes_the_sentences_that_point_to_it_and_hands_its_heading_on():
    refused = Sentence("Ada resigned.", fault="the text does not say this")
    first, second = Paragraph([refused, Sentence("She was 60.")], "Staff"), Paragraph([Sentence("Bo stayed.")])
    assert without_faults([first, second]) == [Paragraph(second.sentences, "Staff")]


def test_a_sentence_with_a_new_figure_is_no_repeat():
    first = "The Northwind plant in Tolvane built 41,000 electric cars for export in 2021."
    assert repeats("In 2021 the Tolvane plant built 41,000 electric cars.", [first])
    assert not repeats(first.replace("41,000", "56,000").replace("2021", "2022"), [first])
