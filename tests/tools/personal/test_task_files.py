import csv
import io
import json
import os
import zipfile
from datetime import date, datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tools.personal.tasks.files import read_sources
from tools.personal.tasks.task import Reader

TODAY = date(2026, 3, 11)  # a Wednesday


@pytest.fixture
def read(tmp_path):
    def read(name, content, zone="Europe/Berlin", order=None):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        os.utime(path, (0, datetime(2026, 3, 9, 12).timestamp()))
        return read_sources([path], Reader(TODAY, ZoneInfo(zone), order))[0]

    return read


def still_open(source):
    return [(task.title, task.due and str(task.due)) for task in source.tasks if not task.closed]


def workbook(rows, more="", merged=""):
    main = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
    links = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    package = '<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">{}</Relationships>'
    cell = {str: '<c t="inlineStr"><is><t>{}</t></is></c>', int: "<c><v>{}</v></c>", bool: '<c t="b"><v>{:d}</v></c>'}
    body = "".join("<row>" + "".join(cell[type(value)].format(value) for value in row) + "</row>" for row in rows)
    parts = {
        "_rels/.rels": package.format(f'<Relationship Id="a" Type="{links}/officeDocument" Target="xl/workbook.xml"/>'),
        "xl/_rels/workbook.xml.rels": package.format(f'<Relationship Id="a" Type="{links}/worksheet" Target="s.xml"/>'),
        "xl/workbook.xml": f'<workbook xmlns="{main}" xmlns:r="{links}">'
        '<sheets><sheet name="S" r:id="a"/></sheets></workbook>',
        "xl/s.xml": f'<worksheet xmlns="{main}"><sheetData>{body}{more}</sheetData>{merged}</worksheet>',
    }
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name, text in parts.items():
            archive.writestr(name, text)
    return data.getvalue()


def vtodo(*todos):
    return "BEGIN:VCALENDAR\n" + "".join(f"BEGIN:VTODO\n{todo}\nEND:VTODO\n" for todo in todos) + "END:VCALENDAR\n"


# Each holds one open task, "Café rent", due on 2 March, and one that is finished.
ONE_OF_EACH = {
    "bom.txt": "\ufeff(A) Café rent +home due:2026-03-02\r\nx 2026-03-01 Old due:2026-01-01\r\n",
    "todo.txt": "Café rent due:02.03.2026 rec:1m\nx Old\n",
    "selector.md": "- [ ] Café rent 🗓️ 2026-03-02 ⏫ ^a1\n- [X] Old\n```\n- [ ] code\n```\n<!--\n- [ ] hidden\n-->\n",
    "typed.md": "> 1. [ ] **Café** [[Bills|rent]] (due: Mar 2, 2026)\n* [-] Old\n- [a](https://example.org)\n",
    "kanban.md": "- [ ] Café rent @{2026-03-02} #home\n- [x] Old\n",
    "logseq.md": "- TODO [#A] Café rent\n  DEADLINE: <2026-03-02 Mon>\n- DONE Old\n",
    "table.md": "# Tasks\n\n| Task | Due | Done |\n|---|---|---|\n| Café rent | 2026-03-02 | |\n| Old | | ✅ |\n",
    "spaces.md": "--- \nkanban-plugin: board \n--- \n-\xa0[ ] Café rent @{2026-03-02} \n- [x] Old\n*** \n## Archive \n"
    "- [ ] Older",
    "remarks.csv": "Task,Due,Remarks,Stage\nCafé rent,2026-03-02,checked,new\nOld,,checked,done\n",
    "boxes.txt": "[ ] Café rent due 2026-03-02\n[x] Old\n",
    "keywords.org": "#+TODO: NEXT(n) | KILL(k@)\n"
    "* NEXT [#B] Café rent [1/2] :home:\nDEADLINE: <2026-03-02 Mon>\n* KILL Old\n"
    "* COMMENT Drafts\n** TODO Hidden\n",
    "emacs.org": "* WAITING Café rent\n  SCHEDULED: <2026-01-01 Thu> DEADLINE: <2026-03-02 Mon -2d>\n* DONE Old\n",
    "windows.csv": "Meine Liste;;\r\n;;\r\nAufgabe;Fällig am;Erledigt\r\nCafé rent;02.03.2026;\r\nOld;;x\r\n".encode(
        "cp1252"
    ),
    "utf16.csv": "Tâche\tÉchéance\tStatut\nCafé rent\t2 mars 2026\tÀ faire\nOld\t\tTerminé\n".encode("utf-16"),
    "outlook.csv": '"Subject","Start Date","Due Date","Date Completed","% Complete","Priority","Status"\n'
    '"Café rent","2/25/2026","3/2/2026",,"0.000","High","Waiting on someone else"\n'
    '"Old",,,"1/5/2026","1.000",,"Completed"\n',
    "notion.csv": 'Name,Date,Status\nCafé rent,"February 27, 2026 → March 2, 2026",🚧 In progress\nOld,,Done ✅\n',
    "stage.csv": "What,Due (dd/mm/yyyy),Stage\nCafé rent,02/03/2026,to do\nOld,,done\n",
    "pasted.csv": "```csv\nTask,Due,Done,Hours\nCafé rent,2026-03-02,,1\nOld,,x,2\nTotal,,,3\n```\n",
    "pasted.json": '```json\n[{"title": "Café rent", "due": "2026-03-02"}, {"title": "Old", "done": 1}]\n```',
    "margin.csv": ",Task,Due\n,Café rent,2026-03-02\nx,Old,2026-01-01\n",
    "ticktick.csv": "List Name,Title,Due Date,Status,Timezone,Is All Day\n"
    "Inbox,Café rent,2026-03-01T15:00:00+0000,0,Asia/Tokyo,true\nInbox,Old,,2.0,,\n",
    "sheet.xlsx": workbook([["My tasks"], ["Task", "Due", "Done"], ["Café rent", 46083, False], ["Old", "", True]]),
    "typed.json": '{"tasks": [ // mine\n{"Title": "Café rent", "due_date": "2026-03-02",},\n'
    '{"name": "Old", "done": true},\n]}',
    "grouped.json": '{"todo": [{"title": "Café rent", "due": "2026-03-02T00:00:00Z"}], "done": ["Old"]}',
    "warrior.json": '{"uuid":"a","description":"Café rent","status":"waiting","due":"20260301T230000Z"}\n'
    '{"uuid":"b","description":"Old","status":"deleted"}\n',
    "graph.json": '{"value": [{"title": "Café rent", "status": "notStarted", "dueDateTime": {"dateTime": '
    '"2026-03-01T23:00:00.0000000", "timeZone": "UTC"}}, {"title": "Old", "status": "completed"}]}',
    "sync.json": '{"projects": [{"name": "Home"}], "items": [{"content": "Café rent", "project_id": "1", '
    '"due": {"date": "2026-03-02"}}, {"content": "Old", "project_id": "1", "checked": true, "due": null}]}',
    "repeats.ics": vtodo(
        "UID:a\nSUMMARY:Café rent\nDTSTART:20260202T090000\nDUE:20260202T100000\nRRULE:FREQ=MONTHLY",
        "UID:a\nRECURRENCE-ID:20260202T090000\nDTSTART:20260202T090000\nDUE:20260202T100000\nSTATUS:COMPLETED",
        "UID:b\nSUMMARY:Old\nSTATUS:CANCELLED",
    ),
}


@pytest.mark.parametrize("name", ONE_OF_EACH)
def test_files_as_people_have_them(read, name):
    source = read(name, ONE_OF_EACH[name])
    assert source.problems == []
    assert still_open(source) == [("Café rent", "2026-03-02")]
    assert [task.title for task in source.tasks if task.closed] == ["Old"]


def test_public_task_files(shared_data):
    for case in json.loads((shared_data / "tasks/expected.json").read_bytes()):
        today = date.fromisoformat(case["today"])
        [source] = read_sources([shared_data / "tasks" / case["file"]], Reader(today, ZoneInfo(case["tz"])))
        tasks = still_open(source)
        assert (source.problems, len(tasks)) == ([], case["open"]), case
        for key, says_yes in (("overdue", str.__lt__), ("due_today", str.__eq__)):
            titles = [title for title, due in tasks if due and says_yes(due, case["today"])]
            assert all(part in title for part, title in zip(case[key], titles, strict=True)), case


@pytest.mark.parametrize("status", ["Done", "completed", "TRUE", "x", "✔️", "erledigt", "100%", "Won't do"])
def test_words_for_finished(read, status):
    assert still_open(read("a.csv", f"Task,Status\nOld,{status}\nNew,\n")) == [("New", None)]


@pytest.mark.parametrize(
    ("phrase", "due"),
    [
        *(("2026-03-02", "2026-03-02"), ("Mar 20 at 9am", "2026-03-20"), ("tomorrow", "2026-03-10")),
        *(("in 3 days", "2026-03-12"), ("every day at 10:00", "2026-03-11"), ("every! mon, fri", "2026-03-13")),
        *(("every 1st", "2026-04-01"), ("every last day", "2026-03-31"), ("every 2nd tuesday", "2026-04-14")),
        *(("jeden Montag", "2026-03-16"), ("every 5 June", "2026-06-05"), ("elke 12e", "2026-03-12")),
        *(("every 2 weeks starting 2026-02-26", "2026-03-12"), ("every day until 2026-03-01", None)),
    ],
)
def test_todoist_phrases(read, phrase, due):
    source = read("t.csv", f'TYPE,CONTENT,PRIORITY,INDENT,DATE\nsection,Home,,,\ntask,Rent @home,1,1,"{phrase}"\n')
    assert (still_open(source), source.problems, source.tasks[0].priority) == ([("Rent", due)], [], "high")


@pytest.mark.parametrize(
    ("name", "content", "line", "cause"),
    [
        ("a.csv", "Task,Due,Status\nGood,2026-03-02,\nBad,2026-03-02,parked?!\n", 3, "“parked?!” is unknown"),
        ("a.csv", "Task,Due,Done\nGood,2026-03-02,\nBad,2026-03-02,partly\n", 3, "“partly” is unknown"),
        ("a.csv", 'Task,Due,Note\nGood,2026-03-02,"a\nb"\nBad,03/04/2026,\n', 4, "ambiguous"),
        ("a.csv", "Task,Due\nGood,2026-03-02\nBad, worse,2026-03-02\n", 3, "more cells"),
        ("a.csv", 'Task,Due\nGood,2026-03-02\n"Bad,2026-03-02\nLost,2026-03-02\n', 3, "never closed"),
        ("a.txt", "Good due:2026-03-02\n\nBad due:2026-02-30\n", 3, "not a date"),
        ("a.md", "- [ ] Good 📅 2026-03-02\n- [ ] Bad 📅 next week\n", 2, "not a date"),
        ("a.org", "* TODO Good\nDEADLINE: <2026-03-02>\n* TODO Bad\nDEADLINE: <soon>\n", 3, "not a date"),
        ("a.json", '[\n{"title": "Good", "due": "2026-03-02"},\n\n{"due": "2026-03-02"}]', 4, "title"),
        ("a.json", '{"title": "Good", "due": "2026-03-02"}\n{"title": "Bad\n{"title": "Fine"}', 2, "not valid JSON"),
        ("a.ics", vtodo("SUMMARY:Good\nDUE:20260302", "SUMMARY:Bad\nDUE:2026"), 6, "not a valid time"),
    ],
)
def test_a_bad_task_is_named_with_its_line_and_the_rest_is_used(read, name, content, line, cause):
    source = read(name, content)
    assert [task for task in still_open(source) if task[1]] == [("Good", "2026-03-02")]
    [problem] = source.problems
    assert f"{name}, line {line}" in str(problem)
    assert cause in problem.cause


@pytest.mark.parametrize(
    ("name", "content"),
    [
        *(("a.json", ""), ("a.json", '[{"title": "Cut'), ("a.json", "[" * 100_000), ("a.json", "42")),
        *(
            ("a.json", '{"colour": "red", "tags": []}'),
            ("a.csv", "a,b\n1,2\n"),
            ("a.csv", "Task,Whenabouts\nA,2026-03-02\n"),
        ),
        *(("a.xlsx", "not a workbook"), ("a.ics", "<html>Sign in</html>"), ("a.txt", b"PK\x03\x04\0\0")),
        *(("a.md", "Rent is due on the 2nd"), ("a.org", "Rent is due on the 2nd")),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_broken_file_is_never_an_empty_list(read, name, content):
    assert read(name, content).problems


def test_words_that_only_look_like_fields_stay_in_the_title(read):
    assert still_open(read("a.txt", "+home Ask @landlord about +heating @phone")) == [
        ("Ask @landlord about +heating", None)
    ]
    source = read("a.md", "- [ ] Print the 📅 planner\n- [ ] Check what is due: rent, gas\n- [ ] Tax due Mar 20 #money")
    assert still_open(source) == [
        ("Print the 📅 planner", None),
        ("Check what is due: rent, gas", None),
        ("Tax", "2026-03-20"),
    ]
    assert source.problems == []


def test_priorities_of_all_formats_share_one_scale(read):
    marks = ["urgent", "A", "Medium", "P3", "", "low"]
    tasks = read("a.csv", "Task,Priority\n" + "".join(f"Task {at},{mark}\n" for at, mark in enumerate(marks))).tasks
    assert [task.rank for task in tasks] == sorted({task.rank for task in tasks})


def test_a_folder_gives_its_task_lists_and_nothing_else(tmp_path):
    files = {
        "notes/today.md": "- [ ] In a note",
        "todo.txt": "In a list",
        "work.csv": "Name,Deadline\nIn a table,2026-03-02",
        "readme.txt": "Not a task",
        "bank.csv": "Date,Description,Status\n2026-03-02,Not a task,pending",
        "package.json": '{"name": "Not a task"}',
        ".trash/old.md": "- [ ] Not a task",
    }
    for name, text in files.items():
        (tmp_path / "vault" / name).parent.mkdir(exist_ok=True, parents=True)
        (tmp_path / "vault" / name).write_text(text)
    sources = read_sources([tmp_path / "vault", tmp_path / "vault/todo.txt"], Reader(TODAY, ZoneInfo("UTC")))
    assert sorted(task.title for source in sources for task in source.tasks) == ["In a list", "In a note", "In a table"]
    assert not any(source.problems for source in sources)


@given(
    st.lists(st.tuples(st.text('ab é,;"|\t', max_size=9), st.dates(date(2000, 1, 1), date(2060, 1, 1))), max_size=5),
    st.sampled_from(",;\t"),
)
def test_a_table_reads_back_as_written(read, rows, separator):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows([("Task", "Due"), *((f"Do{title}", due) for title, due in rows)])
    assert still_open(read("a.csv", text.getvalue())) == [(" ".join(f"Do{t}".split()), str(due)) for t, due in rows]


@given(st.sampled_from(sorted(ONE_OF_EACH)), st.data())
def test_a_damaged_file_raises_nothing(read, name, data):
    content = ONE_OF_EACH[name] if isinstance(ONE_OF_EACH[name], bytes) else ONE_OF_EACH[name].encode()
    at = data.draw(st.integers(0, len(content)))
    source = read(name, content[:at] + data.draw(st.binary(max_size=3)) + content[at + data.draw(st.integers(0, 9)) :])
    assert all(task.title for task in source.tasks)


def in_folder(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(exist_ok=True, parents=True)
        (folder / name).write_text(text, encoding="utf-8")
    return read_sources([folder], Reader(TODAY, ZoneInfo("UTC")))[0]


@pytest.mark.parametrize(
    "card",
    [
        *("Rent @[[2026-03-02]]", "Rent @[[Daily/2026-03-02|2026-03-02]]", "Rent @[2026-03-02](2026-03-02.md)"),
        *("Rent @@{10:00} @{2026-03-02}", "Rent\n\tand a note\n\t@{2026-03-02}"),
    ],
)
def test_a_kanban_board_shows_neither_its_archive_nor_its_complete_lane(read, card):
    lanes = f"## Now\n\n- [ ] {card}\n\n## Done\n\n**Complete**\n- [ ] Old\n\n## Later\n- [ ] Ask @[[Bo]]\n"
    source = read("a.md", f"---\n\nkanban-plugin: board\n\n---\n\n{lanes}\n***\n\n## Archiv\n\n- [ ] Older\n")
    assert (still_open(source), source.problems) == ([("Rent", "2026-03-02"), ("Ask @Bo", None)], [])


def test_an_archive_heading_hides_nothing_in_an_ordinary_note(read):
    assert still_open(read("a.md", "***\n\n## Archive\n- [ ] Scan letters")) == [("Scan letters", None)]


def test_a_logseq_deadline_belongs_to_its_own_block(read):
    text = (
        "- WAIT Rent\n  id:: 1\n  :LOGBOOK:\n  :END:\n  SCHEDULED: <2026-03-01 Sun>\n  DEADLINE: <2026-03-02 Mon>\n"
        "- LATER Trip\n\t- ## TODO Visa\n\t  DEADLINE: <2026-04-01 Wed>\n"
    )
    assert still_open(read("a.md", text)) == [("Rent", "2026-03-02"), ("Trip", None), ("Visa", "2026-04-01")]


@pytest.mark.parametrize(
    "block",
    [
        *("- ```sh\n  - [ ] code\n  ```", "1. ~~~\n   - [ ] code\n   ~~~", "> ```\n> - [ ] code\n> ```", "> ```\n> ls"),
        *("````\n```\n- [ ] code\n````", "```\n%%time\n```", "Write `<!--` first.", "- a\n\t- ```\n\t  ls\n\t  ```"),
    ],
)
def test_code_hides_its_own_checkboxes_and_no_others(read, block):
    source = read("a.md", f"- [ ] A\n\n{block}\n\n- [ ] B\n\n%% a --> b %%")
    assert (still_open(source), source.problems) == ([("A", None), ("B", None)], [])


def test_an_unclosed_code_block_is_named_and_loses_no_task(read):
    source = read("a.md", "- [ ] A\n```\nls\n- [ ] B")
    assert still_open(source) == [("A", None), ("B", None)]
    assert "line 2: a code block is never closed" in str(source.problems[0])


@pytest.mark.parametrize(
    "copy",
    [
        *("todo (Ada's conflicted copy 2026-03-01).md", "todo (In Konflikt stehende Kopie von Ada).md", "todo (1).md"),
        *("todo.sync-conflict-20260301-090000-ABCDEFG.md", "todo_conflict-20260301-090000.md", "todo - Copy.md"),
        "todo-DESKTOP-4F7K2LM.md",
    ],
)
def test_a_copy_brings_back_no_task_and_is_named(tmp_path, copy):
    source = in_folder(tmp_path / "v", {"todo.md": "- [x] Old", copy: "- [ ] Old", "todo conflicts.md": "- [ ] New"})
    assert still_open(source) == [("New", None)]
    assert [copy in note for note in source.notes] == [True]


def test_backups_are_passed_over_but_not_files_that_only_sound_so(tmp_path):
    old = dict.fromkeys(["logseq/bak/pages/a/1.md", "logseq/version-files/local/a.md"], "- TODO Old")
    source = in_folder(tmp_path / "v", old | {"bak/a.md": "- TODO A", "Peace (conflict studies).md": "- [ ] B"})
    assert sorted(still_open(source)) == [("A", None), ("B", None)]


def test_obsidians_global_filter_and_dependencies(tmp_path):
    files = {
        ".obsidian/plugins/obsidian-tasks-plugin/data.json": '{"globalFilter": "#task"}',
        "Home/a.md": "- [ ] Milk\n- [ ] Pay #task rent ⛔ abc, def 📅 2026-03-02",
    }
    assert still_open(in_folder(tmp_path / "v", files)) == [("Pay rent", "2026-03-02")]


@pytest.mark.parametrize(
    ("column", "shares"),
    [("% Complete", "1,50,100"), ("Progress", "1,0,100"), ("Done %", "0.01,0.5,1"), ("% Done", "1%,,100%")],
)
def test_a_column_of_percentages_shows_its_own_scale(read, column, shares):
    rows = "".join(f"{title},{share}\n" for title, share in zip("ABC", shares.split(","), strict=True))
    source = read("a.csv", f"Task,{column}\n{rows}")
    assert (still_open(source), source.problems) == ([("A", None), ("B", None)], [])


@pytest.mark.parametrize("phrase", ["every 3 months", "every other Friday", "weekly", "elke 2 weken"])
def test_a_repeat_without_known_days_is_named(read, phrase):
    source = read("t.csv", f"TYPE,CONTENT,INDENT,DATE\ntask,Rent,1,{phrase}\n")
    assert (still_open(source), source.problems) == ([("Rent", None)], [])
    assert f"“Rent” ({phrase})" in source.notes[0]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.org", "* TODO [#C] Last\n* TODO Middle\n* TODO [#A] First"),
        ("a.org", "#+PRIORITIES: A E D\n* TODO [#E] Last\n* TODO Middle\n* TODO [#C] First"),
        (
            "a.json",
            '[{"uuid":"a","description":"Last"},{"uuid":"b","description":"Middle","priority":"L"},'
            '{"uuid":"c","description":"First","priority":"M"}]',
        ),
    ],
)
def test_priorities_rank_as_in_their_app(read, name, content):
    tasks = sorted(read(name, content).tasks, key=lambda task: task.rank)
    assert [task.title for task in tasks] == ["First", "Middle", "Last"]


def test_an_undeclared_org_keyword_is_named(read):
    assert ["NEXT Call Bo" in note for note in read("a.org", "* NEXT Call Bo\n* NEW YORK").notes] == [True]


def test_todotxt_marks_are_case_sensitive(read):
    tasks = read("todo.txt", "X 2012-01-01 Make plans\n(b) Call Bo").tasks
    assert [(task.closed, task.priority) for task in tasks] == [(False, None)] * 2


@pytest.mark.parametrize("place", ["Z1048576", "XFD1048576", "XFD9"])
def test_a_stray_cell_in_a_workbook_changes_nothing(read, place):
    stray = f'<row r="{place.lstrip("XFDZ")}"><c r="{place}"><v>1</v></c></row>'
    source = read("a.xlsx", workbook([["Task", "Due"], ["Rent", "2026-03-02"]], stray))
    assert (still_open(source), source.problems) == ([("Rent", "2026-03-02")], [])


def test_a_merged_cell_counts_for_each_of_its_rows_and_a_merged_title_once(read):
    rows = [["Task", "Due", "Status"], ["A", "2026-03-02", ""], ["B", "", ""], ["", "", ""]]
    rows += [["C", "", "done"], ["D", "", ""]]
    merged = "".join(f'<mergeCell ref="{cells}"/>' for cells in ("B2:B4", "A3:A4", "C5:C6"))
    source = read("a.xlsx", workbook(rows, merged=f"<mergeCells>{merged}</mergeCells>"))
    assert (still_open(source), source.problems) == ([("A", "2026-03-02"), ("B", "2026-03-02")], [])
