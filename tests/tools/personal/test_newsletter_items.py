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
