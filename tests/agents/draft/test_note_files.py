import io
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agents.draft.note_files import read_lines
from agents.draft.notes import notes_in_file
from agents.draft.writing import in_paragraphs
from agents.runner.catalog import load_settings
from tools.model.client import Model

POINTS = ["waited 3 yrs for the plot", "rent £62 a year", "no way does it save money"]


def listed(line):
    return "".join(line.format(point, n=n) for n, point in enumerate(POINTS, 1))


def odt():
    space = 'xmlns:text="urn:text" xmlns:office="urn:office"'
    items = listed("<text:list-item><text:p>{}</text:p></text:list-item>")
    body = f"<office:body><text:h>My plot</text:h><text:list>{items}</text:list></office:body>"
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        archive.writestr("content.xml", f"<office:document {space}>{body}</office:document>")
    return data.getvalue()


SAVED = {
    "plain.txt": "My plot\n\n" + listed("{}\n"),
    "bullets.txt": "My plot\r\n" + listed("•\t{}\r\n"),
    "numbered.md": "# My plot\n" + listed("{n}) {}\n\n"),
    "obsidian.md": "---\ntitle: My plot\ntags: [a]\n---\n#idea\n%%hidden%%\n![[a.png]]\n" + listed("* **{}** #plot\n"),
    "logseq.md": "type:: post\n\n- My plot\n" + listed("\t- {}\n\t  id:: 6{n}\n"),
    "checklist.md": "My plot\n=======\n" + listed("- [ ] {}\n"),
    "emacs.org": "#+TITLE: My plot\n#+STARTUP: overview\n" + listed("- {}\n"),
    "headlines.org": "* My plot\n" + listed("** {}\n"),
    "export.html": "<title>My plot</title><h1>My plot</h1><ul>" + listed("<li>{}</li>") + "</ul>",
    "outline.opml": '<opml><outline text="My plot">' + listed('<outline text="{}"/>') + "</outline></opml>",
    "textedit.rtf": r"{\rtf1\ansi\ansicpg1252 My plot\par " + listed(r"- {}\par ").replace("£", r"\'a3") + "}",
    "notepad.txt": ("My plot\n" + listed("- {}\n")).encode("utf-16"),
    "writer.odt": odt(),
    "My_plot.txt": listed("{}\n"),
}


def read(tmp_path, content, name="notes.md"):
    (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return notes_in_file(tmp_path / name)


@pytest.mark.parametrize("name", SAVED)
def test_notes_read_the_same_however_they_were_saved(tmp_path, name):
    notes = read(tmp_path, SAVED[name], name)
    assert (notes.title, notes.points) == ("My plot", POINTS)


def test_headings_part_the_notes_and_a_label_goes_with_its_items(tmp_path):
    notes = read(tmp_path, "# Pump\n## Before\n- gas boiler\n## After\n- cons\n  - noisy\n  - big\n- bills fell\n")
    assert [(part.heading, part.points) for part in notes.parts] == [
        ("Before", ["gas boiler"]),
        ("After", ["cons: noisy", "cons: big", "bills fell"]),
    ]


def test_wrapped_prose_is_read_by_sentence_and_long_lines_stay_apart(tmp_path):
    long = "the pump was fitted in the spring by two men who came from"
    assert read(tmp_path, f"{long}\nLeeds. It hums.\n").points == [f"{long} Leeds.", "It hums."]
    assert read(tmp_path, f"{long} York\n{long} Hull\n").points == [f"{long} York", f"{long} Hull"]


def test_to_dos_links_and_code_are_set_aside_and_a_table_is_read_by_row(tmp_path):
    text = "- it hums https://a.test/x\n- [ ] find photo\n```\nrm -r\n```\n| fuel | cost |\n|---|---|\n| gas | 90 |\n"
    notes = read(tmp_path, text)
    assert notes.points == ["it hums", "fuel: gas; cost: 90"]
    assert set(notes.asides) == {"https://a.test/x", "find photo", "a block of code: rm -r"}


@given(st.text("ab1 \t\n#-*[]|>`:=_.é", max_size=60), st.sampled_from([".md", ".org", ".rtf", ".html"]))
def test_any_text_gives_lines_with_words(text, suffix):
    assert all(line.text.strip() or line.kind == "gap" for line in read_lines(text.encode(), suffix))


@given(st.lists(st.integers(1, 80), min_size=1, max_size=30))
def test_paragraphs_hold_every_point_in_order(sizes):
    points = [f"{n} " * size for n, size in enumerate(sizes)]
    paragraphs = in_paragraphs(points, set(), Model("draft", load_settings(), private=True, off=True))
    assert [point for paragraph in paragraphs for point in paragraph] == points
    assert all(len(paragraph) == 1 or len("".join(paragraph).split()) <= 110 for paragraph in paragraphs)


@pytest.mark.parametrize(
    ("line", "point", "asides"),
    [
        ("- ![me](a.png) we paid 40 euros (cash)", "we paid 40 euros (cash)", ["an image: me"]),
        ("- ![[a.png]] we paid [cash]", "we paid [cash]", ["a.png"]),
        ("- 3. March we left", "3. March we left", []),
        ("3. March we left", "3. March we left", []),
        ("- best tag was #travel", "best tag was #travel", []),
        ("- We left. #travel", "We left.", ["#travel"]),
        ("- :smile: it went well :tada:", ":smile: it went well :tada:", []),
        ("- [1] is the source", "[1] is the source", []),
        ("- ```ls``` lists it", "``ls`` lists it", []),
        ("- it cost ~~40~~ 50", "it cost 50", ["40"]),
        ("- it was 2*3*4 or 2 ^10", "it was 2*3*4 or 2 ^10", []),
        ("- see [the map](https://a.test/x_(y)) first", "see the map first", ["https://a.test/x_(y)"]),
        ("- -5 degrees at night", "-5 degrees at night", []),
        ("- it hums\n  cost:: 40 euros", "it hums", ["cost:: 40 euros"]),
        ("- it hums\n## Never again", "it hums", ["Never again"]),
    ],
)
def test_a_word_is_in_its_point_or_is_listed(tmp_path, line, point, asides):
    notes = read(tmp_path, f"# Learning C#\n- it began in the spring\n{line}\n")
    assert (notes.title, notes.points[1:], notes.asides) == ("Learning C#", [point], asides)


def test_every_heading_and_label_over_a_point_goes_with_it(tmp_path):
    notes = read(tmp_path, "# Shoes\n## Brooks\n### Good\n- light\n## Others\n- Asics\n  - pros\n    - cheap\n")
    assert [(part.heading, part.points) for part in notes.parts] == [
        ("Brooks: Good", ["light"]),
        ("Others", ["Asics: pros: cheap"]),
    ]


def test_points_between_two_rules_are_no_front_matter(tmp_path):
    assert read(tmp_path, "---\n- it hums\n---\n- it leaks\n").points == ["it hums", "it leaks"]


STARTS = ["", "- ", "  - ", "    - ", "# ", "## ", "> ", "- [ ] ", "| ", "|---|\n| "]
SHAPES = ["{}", "#{}", "![{}](a)", "[{}](a)", "({})", "**{}**", "[[{}]]", "~~{}~~", ":{}:", "{}::", "{}:", "`{}`"]


@given(st.lists(st.tuples(st.sampled_from(STARTS), st.lists(st.sampled_from(SHAPES), max_size=4)), max_size=7))
def test_no_word_of_any_notes_is_lost_unlisted(tmp_path_factory, rows):
    written = [[f"w{row}x{at}" for at in range(len(shapes))] for row, (_, shapes) in enumerate(rows)]
    lines = (
        start + " ".join(map(str.format, shapes, names)) for (start, shapes), names in zip(rows, written, strict=True)
    )
    notes = read(tmp_path_factory.mktemp("notes"), "\n".join(lines))
    assert [word for names in written for word in names if word not in f"{notes.text} {notes.asides}"] == []
