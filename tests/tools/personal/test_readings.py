"""A folder is read again only where it changed."""

import os
from datetime import UTC, date

import pytest

from memory import readings
from tests.tools.personal.test_task_files import ONE_OF_EACH
from tools.personal.tasks import formats
from tools.personal.tasks.files import read_sources
from tools.personal.tasks.readings import READERS_VERSION
from tools.personal.tasks.task import Reader
from tools.text import sha256_of


@pytest.fixture
def vault(tmp_path):
    (tmp_path / "vault/.obsidian").mkdir(parents=True)
    return tmp_path / "vault"


@pytest.fixture
def opened(monkeypatch):
    names, read = [], formats.read_limited
    monkeypatch.setattr(formats, "read_limited", lambda path, limit: names.append(path.name) or read(path, limit))
    return names


def save(path, text, when=1_700_000_000):
    path.write_text(text, encoding="utf-8")
    os.utime(path, (when, when))


def read(vault, day=date(2026, 3, 11), order=None):
    return read_sources([vault], Reader(day, UTC, order))[0]


def test_an_unchanged_folder_gives_the_same_unread(vault, opened):
    save(
        vault / "2026-03-04 Review.md",
        "Bo, Cy\n- [ ] A ⏫ 📅 2026-03-02 🛫 2026-01-01 ⛔ b\n- [ ] B 🆔 b\n- [x] C",
    )
    save(vault / "a.org", "* NEXT D")
    save(vault / "todo.json", '[{"title": "D", "status": "parked?"}]')
    save(vault / os.fsdecode(b"caf\xe9.md"), "- [ ] E")
    first = read(vault)
    opened.clear()
    assert read(vault, date(2026, 3, 12)) == first and opened == []
    assert first.problems and first.notes and first.entries and first.tasks[0].hold


def test_changes_are_seen(vault, opened):
    for name in "abc":
        save(vault / f"{name}.md", f"- [ ] {name}")
    read(vault)
    save(vault / "a.md", "- [x] a", when=1_700_000_001)
    (vault / "b.md").unlink()
    opened.clear()
    assert [task.title for task in read(vault).tasks if not task.closed] == ["c"]
    assert opened == ["a.md"] and len(readings.under(str(vault))) == 2


def test_what_depends_on_the_day_or_the_settings_is_read_anew(vault):
    save(vault / "a.md", "- [ ] Bins 🔁 every week on Wednesday #task")
    save(vault / "b.md", "- [ ] Rent 📅 03/04/2026")
    assert [read(vault, date(2026, 3, day)).tasks[0].scheduled for day in (11, 12)] == [date(2026, 3, 11), None]
    assert [read(vault, order=order).tasks[1].due.month for order in ("dmy", "mdy")] == [4, 3]
    (plugin := vault / ".obsidian/plugins/obsidian-tasks-plugin").mkdir(parents=True)
    (plugin / "data.json").write_text('{"globalFilter": "#task"}')
    assert [task.title for task in read(vault, order="mdy").tasks] == ["Bins"]


@pytest.mark.parametrize("options", [["--older-than", 0], ["--agent", "briefing"]])
def test_forget_drops_them(vault, cli, options):
    save(vault / "a.md", "- [ ] Rent")
    assert read(vault).tasks and readings.under(str(vault))
    cli("forget", *options)
    assert readings.under(str(vault)) == {}


def test_a_damaged_reading_is_made_again(vault):
    save(vault / "a.md", "- [ ] Rent")
    first = read(vault)
    readings.update({path: (stamp, "[1,") for path, (stamp, _) in readings.under(str(vault)).items()}, gone=[])
    assert read(vault) == first


def test_a_reading_by_another_version_of_the_readers_is_made_again(vault, opened, monkeypatch):
    save(vault / "a.md", "- [ ] Rent")
    read(vault)
    monkeypatch.setattr("tools.personal.tasks.readings.READERS_VERSION", READERS_VERSION + 1)
    assert read(vault).tasks and opened == ["a.md", "a.md"]


def test_the_version_rises_when_the_sample_files_are_read_otherwise(vault):
    for name, content in ONE_OF_EACH.items():
        if isinstance(content, str):
            save(vault / name, content)
    source = read(vault, order="dmy")
    stored = repr((source.tasks, source.entries)).replace(str(vault), "")
    assert (READERS_VERSION, sha256_of(stored)[:12]) == (1, "28e5eddeda19")
