from bs4 import BeautifulSoup
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from tools.report import html, markdown, text
from tools.report.blocks import Bullets, Heading, Link, Paragraph, Quote, Table
from tools.text import one_line, sentences, shorten, slug, words

PIECES = [*"\\`*_[]()<>#!|~&:-+=. \n1a$", "www.", "[1]", "<b>", "&amp;", "http://x", "---", "1. ", "\x1b"]
hostile = st.lists(st.sampled_from(PIECES), min_size=1, max_size=10).map("".join).filter(one_line)
PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])


def shape(page):
    soup = BeautifulSoup(page, "html.parser")
    return [tag.name for tag in soup.find_all() if tag.name not in ("thead", "tbody")], one_line(soup.get_text(" "))


@settings(max_examples=400)
@given(hostile, hostile)
def test_text_stays_text_in_markdown_and_html(first, second):
    for block, tags in [
        (Paragraph(first, second), ["p"]),
        (Heading(first + second), ["h2"]),
        (Bullets([[first, second]]), ["ul", "li"]),
        (Table([first + second], []), ["table", "tr", "th"]),
    ]:
        expected = (tags, one_line(first + second))
        assert shape(PARSER.render(markdown.render([block]))) == expected
        assert shape(html.render([block])) == expected
    linked = PARSER.render(markdown.render([Quote(first, Link(second, "https://a.example/" + first))]))
    assert shape(linked)[0] == ["blockquote", "p", "a"]


def test_only_web_addresses_and_neighbouring_files_become_links():
    for url in ["javascript:alert(1)", " JaVa\nScript:x", "data:text/html,x", "//evil.example", "file:///etc/passwd"]:
        assert markdown.render([Paragraph(Link("x", url))]) == "x\n"
    assert markdown.render([Paragraph(Link("x", "https://a.example/a (b)"))]) == "[x](https://a.example/a%20%28b%29)\n"


def test_ordinary_prose_needs_no_backslashes():
    prose = "Q&A: snake_case costs $5 (up 3%), in C# [1][2]."
    assert markdown.render([Paragraph(prose)]) == prose + "\n"


def test_bare_addresses_and_prices_become_neither_links_nor_formulas():
    line = Paragraph(
        "See https://a.example or WWW.a.example: $5 at ", Link("www.b.example", "https://b.example"), " $10"
    )
    expected = r"See https\://a.example or WWW\.a.example: \$5 at [www.b.example](https://b.example) \$10"
    assert markdown.render([line]) == expected + "\n"


def test_terminal_escapes_are_dropped():
    assert text.render([Bullets(["a\x1b[2Jb\nc"])]) == "  - ab c\n"


def test_sentences_survive_abbreviations_and_other_scripts():
    assert sentences(
        'Dr. Watson paid $3.50 in the U.S. on Jan. 5. "Why?" he asked. Am 3. Mai kam er.\n你好。再见！'
    ) == [
        "Dr. Watson paid $3.50 in the U.S. on Jan. 5.",
        '"Why?" he asked.',
        "Am 3. Mai kam er.",
        "你好。",
        "再见！",
    ]
    assert words("Größe 北京大学") == ["grösse", "北京", "京大", "大学"]


def test_sentences_end_behind_footnote_marks_and_not_behind_quoted_initials():
    first, second = 'Alan James "A. J." Moor built it.[4][b]', "It fell in 1932.[citation needed]"
    assert sentences(f"{first} {second} Nothing is left.") == [first, second, "Nothing is left."]


@given(st.text())
def test_sentences_are_verbatim_and_lose_nothing(passage):
    found = sentences(passage)
    assert all(sentence in passage for sentence in found)
    assert "".join("".join(found).split()) == "".join(passage.split())


@given(st.text(), st.integers(2, 40))
def test_slugs_and_short_lines_keep_their_limits(title, length):
    assert 0 < len(slug(title).encode()) < 220 and not set(slug(title)) & set("/\\. ")
    assert len(shorten(title, length)) <= length


def test_different_questions_get_different_slugs():
    assert slug("Why is the sky blue?") == "why-is-the-sky-blue"
    assert len({slug("Learn C++"), slug("Learn C#"), slug("x " * 40 + "a"), slug("x " * 40 + "b")}) == 4
