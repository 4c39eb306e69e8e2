from datetime import UTC, datetime
from email.utils import format_datetime

import pytest

from memory import documents
from tools.personal.documents import index, indexing

QUESTION = ("ask", "what about the passport renewal", "--no-model", "--json")


@pytest.fixture
def copy(day):
    """A briefing's copy that names a task which has been deleted since, after the setting has changed."""
    day.note("Tasks.md", "- [ ] Passport renewal 📅 2026-03-04")
    day.settings = f"markdown = '{day.vault}/Briefings'"
    day.brief("--no-model")
    day.note("Tasks.md", "- [ ] Buy tea")
    day.settings = ""
    day.brief("--no-model", date="2026-03-12")
    return day.vault / "Briefings/briefing_20260311.md"


def indexed_text():
    return " ".join(passage.text for path in documents.known() for passage in documents.of_file(path))


def test_a_copy_is_not_searched_under_any_name_nor_inside_a_note(cli, day, copy):
    day.note("Renamed.md", copy.read_text("utf-8"))
    day.note("Kept.txt", (day.home / "output/briefing_20260311.txt").read_text("utf-8"))
    diary = day.note("Diary.md", f"- the boiler hums\n{copy.read_text('utf-8')}\n- the roof leaks\n")
    assert "Passport" not in str(cli(*QUESTION).json["answer"])
    assert "Passport" not in indexed_text() and "roof leaks" in indexed_text()
    assert cli("draft", "--notes", diary, "--no-model", "--json").json["text"] == "The boiler hums. The roof leaks."


def test_a_copy_that_the_user_names_is_read(cli, copy):
    assert "Passport" in cli(*QUESTION, "--documents", copy).json["answer"]


def test_a_copy_that_an_older_reader_indexed_leaves_the_index(cli, copy, monkeypatch):
    with monkeypatch.context() as older:
        older.setattr(indexing, "READER", "4")
        older.setattr(index, "is_own_output", lambda _: False)
        cli(*QUESTION)
    assert "Passport" in indexed_text()
    cli(*QUESTION)
    assert "Passport" not in indexed_text()


def test_the_copy_has_no_words_from_mail(cli, day, home, scripted):
    head = f"From: Bo <bo@example.org>\nTo: me@example.org\nDate: {format_datetime(datetime.now(UTC))}\n"
    (home / "mail").mkdir()
    (home / "mail/a.eml").write_text(f"{head}Subject: Zebra deal\n\nCould you sign the contract?\n")
    day.note("Tasks.md", "- [ ] Buy tea")
    day.settings = f"markdown = '{day.vault}/Briefings'\n[mail]\naccounts = ['mail']"
    day.brief("--no-model", date=None)
    cli("inbox", "--no-model")
    day.brief("--no-model", date=None)
    copies = " ".join(file.read_text("utf-8") for file in (day.vault / "Briefings").iterdir())
    assert "sign the contract" in day.text
    assert "sign the contract" not in copies and "Zebra" not in copies and "Mail is left out" in copies
