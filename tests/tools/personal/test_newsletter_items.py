import pytest
from hypothesis import given
from hypothesis import strategies as st

from tools.personal.mail.parsing import MOST_ITEMS, items_in

OTTERS = ("Otters return to the Senn", "Wardens counted nine otters below the weir in spring.", "https://a.test/1")
BOOTS = ("Boots that never leak", "Get a fifth off your first pair with the code DRY.", "https://a.test/2")
LAYOUTS = {
    "headings": (True, "<h2>{0}</h2><p>{1}</p><p><a href='{2}'>Read more</a></p>"),
    "cells": (True, "<table><tr><td><a href='{2}' style='font-weight:700'>{0}</a><br>{1}</td></tr></table>"),
    "bold openings": (True, "<p><b><a href='{2}'>{0}.</a></b> {1}</p>"),
    "plain text": (False, "{0}\n{1}\n{2}\n\n"),
    "numbered text": (False, "1. {0} ({2})\r\n{1}\r\n\r\n"),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_layout_gives_the_same_items(layout):
    is_html, form = LAYOUTS[layout]
    found = items_in(form.format(*OTTERS) + form.format(*BOOTS), is_html=is_html)
    assert [(one.title, one.text, one.link) for one in found] == [OTTERS, BOOTS]


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize(
    "text", ["Can you tell an otter from a mink?", "What a year on the river!", "Nine of them have…"]
)
def test_a_text_without_a_full_stop_is_no_heading(layout, text):
    (is_html, form), teaser = LAYOUTS[layout], (OTTERS[0], text, OTTERS[2])
    found = items_in(form.format(*teaser) + form.format(*BOOTS), is_html=is_html)
    assert [(one.title, one.text, one.link) for one in found] == [teaser, BOOTS]


@pytest.mark.parametrize("text", ["Nine otters live below the weir", f"{OTTERS[1]}<p>Have you seen one?"])
def test_a_button_does_not_become_the_title_of_the_footer(text):
    page = LAYOUTS["headings"][1].format(OTTERS[0], text, OTTERS[2]) + "<hr>You get this mail because you signed up."
    assert [one.title for one in items_in(page, is_html=True)] == [OTTERS[0], "You get this mail because you signed up"]


@pytest.mark.parametrize(
    "form", ["QUIZ\n{0}\n{2}\n{1}", "QUIZ\n{0}\n\n{1}", "<p>QUIZ<td>{0}<td>{1}", "<p>QUIZ<p>{0}<p>{1}"]
)
def test_a_question_above_a_text_is_its_title(form):
    [item] = items_in(form.format("Are the otters back?", *OTTERS[1:]), is_html="<" in form)
    assert (item.title, item.text) == ("Are the otters back?", OTTERS[1])


def test_a_notice_that_ends_in_a_question_is_an_item():
    notice = "The market is back on Saturday. Can you help at the stall?"
    assert [one.text for one in items_in(notice, is_html=False)] == [notice]


def test_a_label_is_kept_and_hidden_text_and_script_links_are_not():
    page = "<div style='display:none'>Words that no reader of this letter ever gets to see.</div><p>SPONSORED</p>"
    [item] = items_in(page + LAYOUTS["headings"][1].format(*BOOTS[:2], "javascript:x()"), is_html=True)
    assert (item.label, item.title, item.link) == ("SPONSORED", BOOTS[0], "")


PIECES = [*OTTERS, "<p>", "</p>", "<b>", "</td>", "<h1>", "<a href='https://a.test/'>", "\n", "\n\n", "- ", "\0", " "]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=60).map("".join), st.booleans())
def test_any_body_gives_bounded_items_with_web_links(body, is_html):
    found = items_in(body, is_html=is_html)
    assert len(found) <= MOST_ITEMS
    assert all(len(one.title) <= 200 and one.link[:4] in ("", "http") for one in found)
