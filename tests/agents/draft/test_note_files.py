import io
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agents.draft.from_notes import in_paragraphs
from agents.draft.note_files import read_lines
from agents.draft.notes import notes_of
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
    return notes_of(tmp_path / name)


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
    assert set(notes.asides) == {"https://a.test/x", "find photo", "a block of code"}


@given(st.text("ab1 \t\n#-*[]|>`:=_.é", max_size=60), st.sampled_from([".md", ".org", ".rtf", ".html"]))
def test_any_text_gives_lines_with_words(text, suffix):
    assert all(line.text.strip() or line.kind == "gap" for line in read_lines(text.encode(), suffix))


@given(st.lists(st.integers(1, 80), min_size=1, max_size=30))
def test_paragraphs_hold_every_point_in_order(sizes):
    points = [f"{n} " * size for n, size in enumerate(sizes)]
    paragraphs = in_paragraphs(points, Model("draft", load_settings(), private=True, off=True))
    assert [point for paragraph in paragraphs for point in paragraph] == points
    assert all(1 <= len(paragraph) <= 4 for paragraph in paragraphs)
