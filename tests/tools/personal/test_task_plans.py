"""What each app means by its other dates and states."""

import json
from datetime import UTC, date
from pathlib import PurePath

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.tools.personal.test_task_files import TODAY, in_folder, vtodo
from tools.personal.notes.dated import EntryFinder, day_of_daily_note, listed_names, split_day
from tools.personal.notes.outline import Note
from tools.personal.tasks.files import read_sources
from tools.personal.tasks.task import Reader


def warrior(**fields):
    return json.dumps([{"uuid": "a", "description": "Rent", "status": "pending", **fields}])


@pytest.fixture
def first(tmp_path):
    def first(name, text):
        (tmp_path / name).write_text(text, encoding="utf-8")
        (source,) = read_sources([tmp_path / name], Reader(TODAY, UTC))
        assert (source.problems, source.notes, source.tasks[0].title) == ([], [], "Rent")
        return source.tasks[0]

    return first


@pytest.mark.parametrize(
    ("name", "text"),
    [
        *(
            ("a.md", f"- [ ] Rent {mark}")
            for mark in ("⏳ 2026-03-11", "[scheduled:: 2026-03-11]", "⌛️ [[2026-03-11]]")
        ),
        *(
            ("a.md", f"- [ ] Rent 🔁 every {rule}")
            for rule in ("day when done", "week on Monday, Wednesday", "weekday")
        ),
        ("a.md", "- [ ] Rent 🔁 every month 🛫 2026-03-11"),
        ("a.md", "- LATER Rent\n  SCHEDULED: <2026-03-11 Wed .+1w>"),
        ("a.md", "- TODO Rent SCHEDULED: <2026-03-11 Wed>"),
        ("a.org", "* NEXT Rent\n  SCHEDULED: <2026-03-11 Wed 10:00>"),
        ("a.org", "* TODO Rent\n<2026-03-11 Wed>"),
        ("todo.txt", "Rent rec:1w t:2026-03-11"),
        ("todo.txt", "Rent rec:+1b"),
        ("a.json", warrior(scheduled="20260311T080000Z")),
        ("a.json", '[{"title": "Rent", "repeat": "Wednesdays"}]'),
        ("a.csv", "Task,Status,Do date\nRent,open,11.03.2026"),
        (
            "a.csv",
            "List Name,Title,Start Date,Status,Timezone,Is All Day\nA,Rent,2026-03-10T15:00:00+0000,0,Asia/Tokyo,true",
        ),
        ("a.ics", vtodo("SUMMARY:Rent\nDTSTART:20260311T090000\nRRULE:FREQ=WEEKLY")),
    ],
)
def test_planned_for_today(first, name, text):
    task = first(name, text)
    assert (task.scheduled, task.due, task.can_start(TODAY)) == (TODAY, None, True)


@pytest.mark.parametrize(
    "mark", ["🔁 every week on Friday", "🔁 every 2 weeks", "🔁 every day 📅 2026-03-12", "➕ 2026-03-11"]
)
def test_not_planned(first, mark):
    assert first("a.md", f"- [ ] Rent {mark}").scheduled is None


@pytest.mark.parametrize(
    ("name", "text", "can_start"),
    [
        ("a.md", "- [ ] Rent 🛫 2026-03-12", False),
        ("a.md", "- [ ] Rent [start:: 2026-03-11]", True),
        ("a.md", "- [ ] Rent ⛔ a1\n- [ ] Earn 🆔 a1", False),
        ("a.md", "- [ ] Rent ⛔ a1\n- [x] Earn 🆔 a1", True),
        ("a.md", "- WAITING Rent", False),
        ("a.md", "## Waiting for\n- [ ] Rent", False),
        ("a.md", "## Waiting for\n## Now\n- [ ] Rent", True),
        ("a.org", "#+TODO: TODO HOLD | DONE\n* HOLD Rent", False),
        ("a.org", "* TODO Rent :someday:", False),
        ("todo.txt", "Rent t:2026-03-12", False),
        ("todo.txt", "Rent h:1", False),
        ("someday.org", "* TODO Rent", False),
        ("a.csv", "Task,Start,Done\nRent,09:30,", True),
        ("todo.txt", "Rent @waiting", False),
        ("a.json", warrior(wait="20260312T080000Z"), False),
        ("a.json", warrior(status="waiting", wait="20260310T080000Z"), True),
        ("a.json", warrior(depends=["b"])[:-1] + ', {"uuid": "b", "description": "Earn", "status": "pending"}]', False),
        ("a.csv", "Subject,Start Date,Status\nRent,3/25/2026,Not Started", False),
        ("a.csv", "Subject,Start Date,Status\nRent,None,Waiting on someone else", False),
    ],
)
def test_what_can_be_begun(first, name, text, can_start):
    assert first(name, text).can_start(TODAY) == can_start


@pytest.mark.parametrize(
    ("name", "text"),
    [
        *(("Flat.md", "## Soon\n- [ ] Rent"), ("todo.md", "# To do\n## Flat\n### Next actions\n- [ ] Rent")),
        *(("a.md", "- [ ] Rent [project:: [[Flat]]]"), ("todo.txt", "Rent +Flat @home")),
        *(("inbox.org", "* Flat :home:\n** TODO Rent"), ("a.org", "#+CATEGORY: Flat\n* TODO Rent")),
        ("a.json", '{"kind": "tasks#taskList", "title": "Flat", "items": [{"kind": "tasks#task", "title": "Rent"}]}'),
        *(("a.json", warrior(project="Flat")), ("a.csv", "Task,Project,Done\nRent,Flat (https://notion.so/1),")),
    ],
)
def test_projects(first, name, text):
    assert first(name, text).project == "Flat"


def test_an_org_timestamp_that_has_passed_plans_nothing(first):
    assert first("a.org", "* TODO Rent\n<2026-03-10 Tue>").scheduled is None


def test_a_start_that_is_no_date_is_a_note(tmp_path):
    source = in_folder(tmp_path / "v", {"todo.txt": "Rent t:2026-02-30"})
    assert (source.problems, len(source.tasks)) == ([], 1) and "line 1: “Rent”: its start" in source.notes[0]


def test_templates_by_the_apps_own_marks(tmp_path):
    files = {
        ".obsidian/templates.json": '{"folder": "Meta/Forms"}',
        "Meta/Forms/a.md": "- [ ] Blank",
        "page.md": "- Weekly\n  template:: weekly\n\t- TODO Blank\n- TODO Rent",
    }
    assert [task.title for task in in_folder(tmp_path / "v", files).tasks] == ["Rent"]


def test_a_heading_that_is_a_date_makes_a_daily_note(first):
    assert first("log.org", "* 2026\n** 2026-03-11 Wednesday\n*** TODO Rent").noted == TODAY
    assert first("log.md", "## 2026-03-11\n## Ideas\n- [ ] Rent").noted is None


@pytest.mark.parametrize(
    ("name", "day"),
    [
        *((name, TODAY) for name in ("2026_03_11", "20260311", "2026-03-11 Wed", "2026/03/11", "11.03.2026")),
        *((name, TODAY) for name in ("March 11th, 2026", "Wednesday, 11 March 2026")),
        *((name, None) for name in ("2026-03-11 Review", "2026-W11", "202603111015", "11-03-2026", "46092", "2026-03")),
    ],
)
def test_names_of_daily_notes(name, day):
    assert day_of_daily_note(PurePath(f"{name}.md"), None) == day


@pytest.mark.parametrize(
    ("line", "names"),
    [
        ("Ada, Bo van Lund and me. At their office.", ["Ada", "Bo van Lund"]),
        ("\t- attendees:: [[Ada]], [[People/Bo|Bo]] (by phone)", ["Ada", "Bo"]),
        ("**Those in the room**: Ada & bo@example.org", ["Ada", "bo@example.org"]),
        *((line, []) for line in ("Ada books the hall", "Freeze travel until May", "Ada: send the logs")),
    ],
)
def test_lists_of_names(line, names):
    assert listed_names(line) == names


@given(
    st.dates(date(1990, 1, 1), date(2090, 1, 1)),
    st.sampled_from(["%Y-%m-%d", "%Y%m%d", "%d %B %Y", "%d.%m.%Y"]),
    st.booleans(),
)
def test_a_date_is_split_off_either_end_of_a_title(day, spelling, in_front):
    title = f"{day:{spelling}} - Acme call" if in_front else f"Acme call, {day:{spelling}}"
    assert split_day(title, None) == ("Acme call", day)


LINES = [
    "# A",
    "## 2026-03-04",
    "* B",
    "** C",
    "- d",
    "\t- Ed, Flo",
    "    - g",
    "h",
    "",
    "```",
    "---",
    "<2026-03-04>",
    "-",
]


@given(st.lists(st.sampled_from(LINES), max_size=14), st.sampled_from(["a.md", "a.org", "2026-03-04.md"]))
def test_parts_nest_and_entries_lie_within_their_note(lines, name):
    waiting = [(note := Note("\n".join(lines), is_org=name.endswith(".org"))).parts[-1]]
    for whole in waiting:
        edges = [whole.start + 1, *(edge for part in whole.parts for edge in (part.start, part.end)), whole.end]
        assert edges == sorted(edges)
        waiting += whole.parts
    for entry in EntryFinder(note, PurePath(name), None, TODAY).entries():
        assert 0 <= entry.start <= entry.end <= max(len(lines), 1)
