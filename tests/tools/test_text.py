import pytest
from hypothesis import given
from hypothesis import strategies as st

from tools.html_text import html_lines, plain_text
from tools.text import decode, printable, unwrapped


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp1252", "Datum;Eröffnung;Schluss\n1.1.2026;1,0 €;2,0 €"),
        ("cp1252", "The deposit is £1,200."),
        ("cp1252", "Tâche,Échéance\nRéunion,2026-01-01"),
        ("cp1252", "Attività;Scadenza;Priorità\nPagare l'affitto;1/1/2026;alta"),
        ("cp1252", "Task;Due\nA — B;1"),
        ("cp1252", "Straße"),
        ("cp1250", "Zadanie;Termin\nZapłacić czynsz, wysłać książkę;2026-01-01"),
        ("cp1251", "Задача;Срок\nОплатить аренду;02.03.2026"),
        ("cp1253", "Το ενοίκιο είναι 500 ευρώ το μήνα."),
        ("cp1254", "Aylık kira beş bin liradır. Depozito çıkışta ödenir."),
        ("cp932", "家賃は毎月八万円です。敷金は退去後に返金されます。"),
        ("cp949", "월세는 매달 오십만 원입니다."),
        ("gbk", "任务,截止日期\n交房租,2026-03-02"),
        ("big5", "每月租金是三千二百元。"),
        ("koi8-r", '<?xml version="1.0" encoding="koi8-r"?>да'),
    ],
)
def test_text_in_a_legacy_encoding(encoding, text):
    assert decode(text.encode(encoding)) == text


@given(st.text(st.characters(codec="utf-8", exclude_characters="\0\ufeff"), min_size=1), st.sampled_from(["8", "16"]))
def test_unicode_is_never_guessed_at(text, bits):
    assert decode(text.encode(f"utf-{bits}"), "gbk") == text


@pytest.mark.parametrize(
    ("characters", "following", "is_joined"),
    [(70, "goes on", True), (54, "extraordinarily so", False), (60, "a word", False), (82, "goes on", False)]
    + [(70, following, False) for following in ("", "- an item", " 2. an item")],
)
def test_a_line_is_joined_to_the_next_only_if_it_was_full(characters, following, is_joined):
    line = "x" * characters
    assert unwrapped(f"{line} \n{following}") == line + (" " if is_joined else "\n") + following


def test_a_format_can_join_lines_by_its_own_rule():
    assert unwrapped("a-\n  b\n  c", lambda line, _: "" if line.endswith("-") else "\n") == "a-b\n  c"


def test_html_gives_what_a_reader_sees():
    page = "<h1>A</h1>b<i>c</i><br>d<style>e</style><p hidden>f<b>g</b></p><table><tr><td>h<td>i<tr><td>j</table>&lt;k"
    assert html_lines(page) == ["A", "bc", "d", "h i", "j", "<k"]
    assert html_lines("<nav>a</nav>b", ["nav"]) == ["b"]
    assert plain_text("1 < 2 & 3") == "1 < 2 & 3"


def test_html_of_any_depth_is_read_whole():
    assert len(html_lines("<div>x" * 20_000)) == 20_000


@given(st.lists(st.sampled_from(["<p>", "</p>", "<table>", "</table>", "<tr>", "<td>", "</td>", "<h1>", "<li>", "x"])))
def test_html_loses_no_text_however_its_tags_are_nested(pieces):
    assert plain_text("".join(pieces)).count("x") == pieces.count("x")


@pytest.mark.parametrize(
    ("text", "shown"),
    [("\x1b[1;31mred\x1b[0m", "red"), ("a\x00[1m", "a[1m"), ("\x1b\x1b[m\x1b[1", "[1"), ("a\u202eb\tc\n", "ab\tc\n")],
)
def test_printable_drops_a_whole_escape_and_nothing_after_another_control_character(text, shown):
    assert printable(text) == shown
