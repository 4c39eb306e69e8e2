"""A task that is carried from one daily note to the next is one task."""

import json
from datetime import UTC, date, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memory.state import load_memory, save_memory
from tools.personal.tasks.files import read_sources, without_old_copies
from tools.personal.tasks.task import Reader, Task

TODAY = date(2026, 3, 10)
TAX = "Tax 📅 2026-03-05"


def write(vault, files):
    for name, text in files.items():
        (vault / name).parent.mkdir(parents=True, exist_ok=True)
        (vault / name).write_text(text, encoding="utf-8")


@pytest.fixture
def still_open(tmp_path):
    """Each open task as "title", or "title DAY" where it is due. A number as a file's name is a day in March."""

    def still_open(files):
        named = {f"Daily/2026-03-{name:02}.md" if isinstance(name, int) else name: text for name, text in files.items()}
        write(tmp_path / "vault", named)
        (source,) = read_sources([tmp_path / "vault"], Reader(TODAY, UTC))
        assert source.problems == []
        return sorted(
            f"{task.title} {task.due.day}" if task.due else task.title for task in source.tasks if not task.closed
        )

    return still_open


@pytest.mark.parametrize("left", " ></→")
@pytest.mark.parametrize(("last", "expected"), [("x", []), ("-", []), (" ", ["Tax 5"]), (">", ["Tax 5"])])
def test_the_latest_copy_decides(still_open, left, last, expected):
    assert still_open({4: f"- [{left}] {TAX}", 5: f"- [{left}] {TAX}", 9: f"- [{last}] {TAX}"}) == expected


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({9: "- [x] Water plants", 10: "- [ ] Water plants"}, ["Water plants"]),
        ({8: "- [ ] Water plants", 9: "- [x] Water plants", 10: "- [ ] Water plants"}, ["Water plants"]),
        ({10: "- [ ] Run", 11: "- [x] Run"}, ["Run"]),
        ({9: "- [ ] Call\n- [ ] Call", 10: "- [x] Call"}, ["Call"]),
        ({10: "- [ ] Call\n- [x] Call"}, ["Call"]),
        ({4: f"- [ ] {TAX}", 9: "- [ ] tax."}, ["tax. 5"]),
        ({4: f"- [ ] {TAX}", 9: "- [x] Tax ✅ 2026-03-09"}, []),
        ({4: f"- [>] {TAX}", 9: "- [ ] Tax 📅 2026-03-12"}, ["Tax 12"]),
        ({4: f"- [ ] {TAX}", 5: f"- [ ] {TAX}", 9: "- [ ] Tax 📅 2026-03-12"}, ["Tax 12"]),
        ({1: "- [ ] Rent 📅 2026-03-02", 9: "- [x] Rent 📅 2026-04-02"}, ["Rent 2"]),
        ({1: "- [ ] Rent 📅 2026-03-20", 10: "- [x] Rent"}, ["Rent 20"]),
        ({4: "- [>] Tax → [[2026-03-09]]", 9: "- [x] Tax (from [[2026-03-04]])"}, []),
        ({4: "* [>] Tax >2026-03-09", 9: "* [x] Tax <2026-03-04"}, []),
        ({4: f"- [>] {TAX}", 12: f"- [ ] {TAX}"}, ["Tax 5"]),
        ({4: f"- [<] {TAX}", "Projects/Money.md": f"- [x] {TAX}"}, []),
        ({"2026-W09.md": f"- [>] {TAX}", "2026-W10.md": f"- [ ] {TAX}"}, ["Tax 5"]),
        ({"W09.md": "- [>] Tax", "W10.md": "- [>] Tax", "W11.md": "- [x] Tax"}, []),
        ({3: f"- [x] {TAX}", 4: f"- [>] {TAX}"}, ["Tax 5"]),
        ({4: "## Work\n- [ ] Tax", 9: "## Rolled over\n- [x] Tax"}, []),
        ({4: "## A\n- [ ] Bill\n## B\n- [ ] Bill ⏫", 9: "## A\n- [x] Bill"}, ["Bill"]),
        ({4: "- [>] Trip\n\t- [ ] Book\n\t- [ ] Pack", 9: "- [ ] Trip\n\t- [x] Book\n\t- [ ] Pack"}, ["Pack", "Trip"]),
        ({4: "- [ ] Oslo\n  - [ ] Book", 9: "- [x] Rome\n  - [x] Book"}, ["Book", "Oslo"]),
        ({"A.md": "- [ ] Bill", "B.md": "- [ ] Bill", 9: "- [x] Bill"}, ["Bill", "Bill"]),
        ({"Acme/2026-03-04.md": "- [ ] Bill", "Brio/2026-03-09.md": "- [x] Bill"}, ["Bill"]),
        ({"2026-03-04 Acme.md": "- [ ] Bill", "2026-03-09 Brio.md": "- [x] Bill"}, ["Bill"]),
        ({"log.md": "# 2026-03-09\n- [x] Tax\n# 2026-03-04\n- [ ] Tax"}, []),
        ({"a.md": "# 2026-03-09\n- [x] Bill", "b.md": "# 2026-03-04\n- [ ] Bill"}, ["Bill"]),
        (
            {
                "journals/2026_03_04.md": "- TODO Tax\n  DEADLINE: <2026-03-05 Thu>",
                "journals/2026_03_09.md": "- DONE Tax",
            },
            [],
        ),
        ({"daily/2026-03-04.org": "* TODO Tax", "daily/2026-03-09.org": "* DONE Tax"}, []),
    ],
)
def test_which_are_one_task(still_open, files, expected):
    assert still_open(files) == expected


@pytest.mark.parametrize(
    ("moment", "earlier", "later"),
    [
        ("", "20260227", "20260304"),
        ("", "2026/02/27", "2026/03/04"),
        ("", "2026/02-February/2026-02-27-Friday", "2026/03-March/2026-03-04-Wednesday"),
        ("", "Feb 27th, 2026", "Mar 4th, 2026"),
        ("", "Daily 2026-02-27", "Daily 2026-03-04"),
        ("DD-MM-YYYY", "11-02-2026", "04-03-2026"),
        ("MM.DD.YY", "02.11.26", "03.04.26"),
        ("YYMMDD", "260227", "260304"),
        ("YYYY/MMMM/Do dddd", "2026/February/27th Friday", "2026/March/4th Wednesday"),
        ("[Tag] dd, D. MMMM YYYY", "Tag Fr, 27. Februar 2026", "Tag Mi, 4. März 2026"),
        ("YYYY/[W]ww/YYYY-MM-DD", "2026/W09/2026-02-27", "2026/W10/2026-03-04"),
    ],
)
def test_names_of_daily_notes(still_open, moment, earlier, later):
    notes = {f"Daily/{earlier}.md": "- [ ] Tax\n- [x] Run", f"Daily/{later}.md": "- [x] Tax\n- [ ] Run"}
    assert still_open(notes | {".obsidian/daily-notes.json": json.dumps({"format": moment})}) == ["Run"]


@given(st.lists(st.sampled_from([" ", ">", "x", None]), max_size=9))
def test_one_copy_a_day_leaves_the_last_alone(marks):
    days = {TODAY - timedelta(len(marks) - at): mark for at, mark in enumerate(marks) if mark}
    tasks = [
        Task("Tax", closed=mark == "x", moved=mark == ">", noted=day, file=f"/{day}.md") for day, mark in days.items()
    ]
    counted, _ = without_old_copies(tasks[::-1], TODAY)
    assert [task for task in counted if not task.closed] == [task for task in tasks[-1:] if not task.closed]


@pytest.mark.parametrize("name", ["forwarded_tasks", "rolled_over"])
def test_sample_vaults(cli, shared_data, name):
    vault = shared_data / f"misread/{name}.vault"
    report = cli("briefing", "--no-model", "--json", "--tasks", vault, "--date", TODAY).json
    assert (report["open"], report["overdue"]) == (1, [])


def changes(cli, vault, *, tomorrow=True):
    """Today's run is remembered, and tomorrow's is a rehearsal."""
    rehearsal = ["--date", datetime.now(UTC).date() + timedelta(1)] if tomorrow else []
    report = cli("briefing", "--no-model", "--json", "--tasks", vault, *rehearsal).json
    return sorted((change["kind"], change["title"]) for change in report["changes"])


def test_carrying_a_task_is_no_change(cli, tmp_path):
    vault = tmp_path / "vault"
    write(vault, {"2026-03-08.md": f"- [ ] {TAX}", "todo.md": "- [ ] Run", "Templates/day.md": "- [ ] Run"})
    changes(cli, vault, tomorrow=False)
    write(vault, {"2026-03-09.md": f"- [ ] {TAX}"})
    assert changes(cli, vault) == []
    write(vault, {"2026-03-10.md": f"- [x] {TAX}", "todo.md": ""})
    assert changes(cli, vault) == [("done", "Tax"), ("removed", "Run")]


def test_what_an_earlier_release_counted_was_not_removed(cli, tmp_path):
    vault = tmp_path / "vault"
    files = {
        "2026-03-05.md": "- [>] Tax\n- [ ] Vet",
        "2026-03-06.md": "- [x] Tax\n- [ ] Vet",
        "Archive/old.md": "- [ ] Archived",
        "pages/forms.md": "- Day\n  template:: day\n  - TODO Template",
        "board.md": "---\nkanban-plugin: basic\n---\n## Open\n\n***\n\n## Archive\n- [ ] Card",
        "todo.md": "- [ ] Rent",
        "todo (conflicted copy).md": "- [ ] Rent",
    }
    write(vault, files)
    changes(cli, vault, tomorrow=False)
    counts = {"Tax": 1, "Vet": 2, "Archived": 1, "Template": 1, "Card": 1, "Rent": 2, "Gone": 1}
    old = {
        "open": {title: [None] * n for title, n in counts.items()},
        "done": {"Tax": 1},
        "cancelled": {},
        "whole": True,
    }
    save_memory("briefing", {key: dict.fromkeys(days, old) for key, days in load_memory("briefing").items()})
    assert changes(cli, vault) == [("removed", "Gone")]
