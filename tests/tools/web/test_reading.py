from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tools.html_text import plain_text
from tools.pdf import PdfError, read_pdf, reflow
from tools.web.http import FetchError
from tools.web.pages import article, fetch_page
from tools.web.timestamps import timestamp

URL = "https://www.example.org/a"


def page(body, head=""):
    return (
        f"<html><head><title>Title</title>{head}</head><body><nav><a href='/'>Home</a></nav>"
        f"<article><h1>Title</h1>{body}</article><footer>We use cookies.</footer></body></html>"
    )


@pytest.mark.parametrize("repeats", [1, 12, 60])
@pytest.mark.parametrize(
    "sentence", ["The bridge opened in 1932.", "Die Brücke wurde 1932 eröffnet.", "这座桥于1932年开通。"]
)
def test_pages_of_any_length_and_language_keep_just_their_text(sentence, repeats):
    text = " ".join([sentence] * repeats)
    assert article(page(f"<p>{text}</p><script>run()</script>").encode(), URL).text == text


def test_a_short_page_keeps_lines_rows_and_words_apart():
    body = "<p>One\nli<b>ne</b>.</p><!-- no --><p>T<!-- no -->wo.&#1;</p>"
    body += "<table><tr><td>a</td><td>1</td></tr><tr><td>b</td></tr></table>"
    assert article(page(body).encode(), URL).text == "One line.\nTwo.\na 1\nb"


@pytest.mark.parametrize(
    "head",
    [
        '<meta property="article:published_time" content="2026-03-04T06:00:00+01:00">',
        '<script type="application/ld+json">{"datePublished": "2026-03-04T05:00:00Z"}</script>',
    ],
)
def test_title_site_and_date(head):
    found = article(page("<p>Text.</p>", head).encode(), URL)
    assert (found.title, found.site, found.published) == ("Title", "example.org", datetime(2026, 3, 4, 5, tzinfo=UTC))


@pytest.mark.parametrize(
    ("charset", "text"), [("windows-1251", "Мост открыт."), ("gbk", "大桥开通。"), ("iso-8859-1", "Brücke")]
)
def test_the_charset_comes_from_the_header_or_the_page(site, charset, text):
    by_header = site.add("/a", page(text).encode(charset), headers={"Content-Type": f"text/html; charset={charset}"})
    by_meta = site.add("/b", page(text, f'<meta charset="{charset}">').encode(charset))
    assert [fetch_page(url, origin=site.url).text for url in (by_header, by_meta)] == [text, text]


@pytest.mark.parametrize(
    "body",
    ["Just a line.", "<p>Just a line.</p>", "<body>Just a line.<aside><article>A teaser</article></aside></body>"],
)
def test_a_bare_page_is_read(body):
    assert article(body.encode(), URL).text == "Just a line."


@given(
    st.binary() | st.lists(st.sampled_from(["<p>", "</html>", "<td>", "<nav>", "x", "&#1;", "\x0b", "<?a?>", "<!--"]))
)
def test_any_bytes_give_a_page(data):
    assert article(data if isinstance(data, bytes) else "".join(data).encode(), URL).site == "example.org"


def test_what_cannot_be_read_is_named(site):
    for url, cause in [
        (site.add("/app", "<html><body><script>run()</script></body></html>"), "no readable text"),
        (site.add("/photo", b"\x89PNG", headers={"Content-Type": "image/png"}), "neither a page nor a PDF"),
        (site.add("/broken.pdf", b"%PDF-1.4 and no more"), "damaged"),
    ]:
        with pytest.raises(FetchError, match=cause):
            fetch_page(url, origin=site.url)


def test_a_linked_pdf_keeps_its_table_rows(site, shared_data):
    url = site.add("/download", (shared_data / "documents/table_latex.pdf").read_bytes())
    lines = fetch_page(url, origin=site.url).text.splitlines()
    assert "Belgium 11.5 30,689 Brussels Dutch, French, German" in lines
    assert "Country Population (millions) Area (km2) Capital Official Language" in lines


def test_a_paper_reads_as_whole_sentences(shared_data):
    pages = read_pdf((shared_data / "documents/paper_two_column.pdf").read_bytes()).pages
    assert len(pages) == 20
    assert (
        "We conduct human annotation studies to empirically motivate LONGEVAL. Our experiments are on two" in pages[3]
    )


@pytest.mark.parametrize(("name", "cause"), [("scanned_no_text", "scanned"), ("password_protected", "locked")])
def test_scanned_and_locked_pdfs_are_named(shared_data, name, cause):
    with pytest.raises(PdfError, match=cause):
        read_pdf((shared_data / f"documents/{name}.pdf").read_bytes())


def test_reflow_joins_sentences_but_not_rows_or_headings():
    printed = "Stock\nThe shop on the corner sells fruit from\nSpain and keeps these amounts\nin store:"
    printed += "\napples 3 4\npears 5 6"
    assert reflow(printed).splitlines() == [
        "Stock",
        "The shop on the corner sells fruit from Spain and keeps these amounts in store:",
        "apples 3 4",
        "pears 5 6",
    ]


@given(st.text("ab A1.,)桥\n\r"))
def test_reflow_changes_only_white_space(text):
    assert "".join(reflow(text).split()) == "".join(text.split())


def test_snippets_and_timestamps():
    assert plain_text("a <b>bo</b>ld<p>left&#x2F;right") == "a bold left/right"
    assert timestamp("Fri, 07 May 2021 12:00:00 GMT") == datetime(2021, 5, 7, 12, tzinfo=UTC)
    assert plain_text("half an emoji \ud83d") == "half an emoji"
    assert timestamp("Fri, 07 May 2021 08:00:00 EDT") == datetime(2021, 5, 7, 12, tzinfo=UTC)
    assert timestamp("2021-05-07") == datetime(2021, 5, 7, tzinfo=UTC)
    assert [timestamp(text) for text in (None, "2 days ago", "May 7")] == [None] * 3


def test_by_default_a_private_page_is_read_only_on_the_users_searxng(site, monkeypatch):
    url = site.add("/page", page("<p>Text.</p>"))
    with pytest.raises(FetchError, match="not a public address"):
        fetch_page(url)
    monkeypatch.setenv("SEARXNG_URL", site.url)
    assert fetch_page(url).text == "Text."
