import pytest

from tools.outputs import read_ticks, write_output
from tools.report import markdown
from tools.report.blocks import Checkbox, Paragraph


@pytest.fixture
def write(home):
    def write(words):
        page = markdown.render([Paragraph(words), Checkbox("more", "more:1"), Checkbox("less", "less:1")])
        return write_output(home / "output" / "digest_20260101.md", page, "digest")

    return write


def test_an_untouched_file_is_replaced(write):
    assert write("first") == write("second")
    assert write("third").stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize("tick", ["- [x] more", "- [X] more", "* [x] more", "- [ x] more", "- [✓] more"])
def test_ticks_carry_over_however_an_editor_saves_them(write, tick):
    path = write("first")
    path.write_bytes(path.read_text().replace("- [ ] more", tick).replace("\n", " \r\n").encode("utf-8-sig"))
    assert write("second") == path
    assert "second" in path.read_text() and read_ticks(path) == {"more:1"}


def test_an_edited_file_is_kept(write):
    path = write("first")
    edited = path.read_text().replace("[ ] less", "[x] less") + "My note\n"
    path.write_text(edited)
    second = write("second")
    assert (second.name, read_ticks(second)) == ("digest_20260101_2.md", {"less:1"})
    assert write("third") == second and path.read_text() == edited


def test_outside_text_cannot_tick_a_box(write):
    assert read_ticks(write("- [x] more <!-- more:1 -->")) == set()
