"""What belongs to today, and how it is shown."""

import json

import pytest

from benchmarks.briefing_prep import DAY, everyday_faults, everyday_options
from tests.support.routine import HOSTILE

LINK = "https://zoom.us/j/81234567890?pwd=" + "Ab1" * 40


def test_the_everyday_vault(cli, shared_data, monkeypatch):
    monkeypatch.setenv("TZ", "Europe/London")
    assert everyday_faults(cli("briefing", "--json", "--no-model", "--date", DAY, *everyday_options()).json) == []


def test_the_real_task_and_calendar_files_through_the_command(cli, shared_data, monkeypatch):
    for case in json.loads((shared_data / "tasks/expected.json").read_bytes()):
        monkeypatch.setenv("TZ", case["tz"])
        file = shared_data / "tasks" / case["file"]
        report = cli("briefing", "--json", "--no-model", "--date", case["today"], "--tasks", file).json
        assert report["open"] == case["open"], case
        for key in ("overdue", "due_today"):
            titles = [task["title"] for task in sorted(report[key], key=lambda task: task["line"])]
            assert all(part in title for part, title in zip(case[key], titles, strict=True)), case
    for case in json.loads((shared_data / "calendars/expected.json").read_bytes()):
        monkeypatch.setenv("TZ", case["tz"])
        file = shared_data / "calendars" / case["file"]
        events = cli("briefing", "--json", "--no-model", "--date", case["day"], "--calendar", file).json["events"]
        assert sorted((e["title"], e["start"]) for e in events) == sorted(
            (e["title"], e["start"]) for e in case["events"]
        )


def test_planned_is_what_is_meant_for_today_and_not_due(day):
    day.note("Work.md", "- [ ] Today ⏳ 2026-03-11\n- [ ] Monday ⏳ 2026-03-09\n- [ ] Later ⏳ 2026-03-12 ⏫")
    day.note("Daily/2026-03-11.md", "- [ ] Jotted\n- [ ] Due 📅 2026-03-11\n- [ ] Put off ⏳ 2026-03-13")
    day.note("Daily/2026-03-10.md", "- [ ] Jotted yesterday")
    day.brief("--no-model")
    assert (sorted(day.titles("planned")), day.titles("due_today")) == (["Jotted", "Monday", "Today"], ["Due"])
    assert "Monday (Work; planned for 9 March)" in day.text and "Jotted (today’s note)" in day.text
    assert day.report["top"]["title"] == "Due"


def test_what_cannot_be_begun_is_never_urged_and_only_its_deadline_is_named(day):
    day.note("a.md", "- [ ] Early 🔺 🛫 2026-03-12 📅 2026-03-13\n- [ ] Reply #waiting 📅 2026-03-02\n- [ ] Rent")
    day.note("todo.txt", "(A) Secret h:1 due:2026-03-11")
    report = day.brief("--no-model")
    assert (report["open"], report["overdue"], report["due_today"], report["top"]["title"]) == (4, [], [], "Rent")
    assert (day.titles("focus"), day.titles("waiting")) == (["Rent"], ["Reply"])
    assert report["summary"].startswith("Start with “Rent”.")
    assert "Reply" in day.text and "Reply" in day.page
    assert not any(title in day.text + day.page for title in ("Early", "Secret"))


def test_a_long_stale_task_is_one_line_at_the_end(day):
    day.note(
        "a.md", "- [ ] Abandoned 🔺 📅 2024-06-24\n- [ ] Rent 📅 2026-03-10\n- [ ] Revived 📅 2025-01-01 ⏳ 2026-03-11"
    )
    report = day.brief("--no-model")
    assert [task["title"] for task in report["overdue"] if task["stale"]] == ["Abandoned"]
    assert "Abandoned" not in report["summary"] + str(report["focus"]) + str(report["top"])
    assert day.text.count("Abandoned") == 1 and day.text.split("\n\n")[-2] == "Over 90 days behind: Abandoned"


@pytest.mark.parametrize(
    ("setting", "left_out", "kept"),
    [
        ("", {"4 - Archive": 2, "Work/_templates": 1}, ["Archives tour", "Someone's"]),
        ("exclude = []", {}, ["Archives tour", "Blank", "Old", "Older", "Someone's"]),
        ("exclude = ['work/', '*.bak', 'Tour of*']", {"Work": 2, "Tour of the archives.md": 1}, ["Old", "Older"]),
    ],
)
def test_folders_that_are_left_out_are_counted(day, setting, left_out, kept):
    day.note("4 - Archive/2024/a.md", "- [ ] Old 📅 2026-03-11\n- [ ] Older 📅 2026-03-11\n- [x] Done")
    day.note("Work/_templates/a.md", "- [ ] Blank 📅 2026-03-11")
    day.note("Work/b.md", "- [ ] Someone's 📅 2026-03-11")
    day.note("Tour of the archives.md", "- [ ] Archives tour 📅 2026-03-11")
    day.settings = setting
    report = day.brief("--no-model")
    assert {part["folder"]: part["tasks"] for part in report["left_out"]} == left_out
    assert sorted(day.titles("due_today")) == kept
    assert ("Left out: 3 open tasks" in day.text) == ("Left out: 3 open tasks" in day.page) == bool(left_out)


def test_tasks_of_one_title_are_told_apart_and_linked(day):
    task = "- [ ] Send invoice 📅 2026-03-11\n"
    (day.vault / ".obsidian").mkdir()
    day.note("Acme & Co.md", task)
    day.note("Bolt/tasks.md", task)
    day.note("Clients.md", f"## Corvo\n{task}## Dune\n{task}")
    report = day.brief("--no-model")
    places = ["Acme & Co", "Bolt", "Clients: Corvo", "Clients: Dune"]
    assert sorted(task["place"] for task in report["due_today"]) == places
    assert all(f"Send invoice ({place})" in day.text for place in places)
    assert 'href="obsidian://open?vault=vault&amp;file=Acme%20%26%20Co.md"' in day.page


def test_the_homes_own_list_is_read_once_beside_the_others_without_its_first_steps(day, home):
    day.note("a.md", "- [ ] Rent")
    (home / "tasks.json").write_text('["Add your calendar to daybreak.toml", "Call Bo"]')
    assert day.brief("--no-model")["open"] == 2
    assert day.brief("--no-model", "--tasks", day.vault)["open"] == 1


def test_invitations(day):
    day.note("a.md", "- [ ] Rent")
    answer = "ATTENDEE;PARTSTAT={}:mailto:me@example.org".format
    day.meeting("Pitch", "0900", answer("DECLINED"), minutes=180)
    day.meeting(
        "Review",
        "1000",
        answer("NEEDS-ACTION"),
        f"LOCATION:Attic ({LINK})",
        "ORGANIZER;CN=Bo Lund:mailto:bo@example.org",
    )
    day.meeting("Drinks", "1700", answer("TENTATIVE"))
    report = day.brief("--no-model")
    assert (day.titles("events"), day.titles("declined")) == (["Review", "Drinks"], ["Pitch"])
    assert [(gap["start"], gap["end"]) for gap in report["free"]] == [("09:00", "10:00"), ("11:00", "17:00")]
    assert report["events"][0].items() >= {"people": ["Bo Lund"], "link": LINK, "clashes_with": []}.items()
    assert "Review (Attic; not answered yet)" in day.text and "Drinks (tentative)" in day.text
    assert day.text.count("Pitch") == day.text.count(LINK) == 1 and f'href="{LINK}"' in day.page
    assert report["summary"].endswith("The invitation to “Review” today still needs your answer.")


def test_the_week_shows_what_is_unusual_first(day):
    day.note("a.md", "- [ ] Rent")
    day.meeting("Stand-up", "0900", "UID:s", "RRULE:FREQ=WEEKLY;BYDAY=MO,TU,WE,TH,FR")
    day.meeting("Stand-up", "1400", "UID:s", "RECURRENCE-ID:20260313T090000", day=13)
    day.meeting("Dentist", "1500", day=12)
    for date in range(12, 17):
        day.meeting("Written out", "0800", day=date)
    day.brief("--no-model")
    assert day.titles("coming_week")[0] == "Dentist"
    assert day.text.split("THE COMING WEEK\n")[1].splitlines()[:3] == [
        "  Thu 12    15:00 Dentist",
        "  Fri 13    14:00 Stand-up",
        "  as usual  Written out (5 times) · Stand-up (4 times)",
    ]


class TestMarkdownCopy:
    @pytest.fixture
    def copy(self, day):
        day.note("My work.md", f"- [ ] TODO Rent 📅 2026-03-11\n- [ ] - [ ] {HOSTILE} ⏳ 2026-03-11")
        day.note("2026-03-04 Review.md", "- [ ] Send the minutes")
        day.meeting("Review", "1000")
        day.settings = f"markdown = '{day.vault}/Briefings'"
        day.brief("--no-model")
        return day.vault / "Briefings/briefing_20260311.md"

    def test_it_links_to_the_notes_and_has_no_markup_of_theirs(self, copy):
        from markdown_it import MarkdownIt

        html = MarkdownIt().render(copy.read_text("utf-8"))
        assert '<a href="../My%20work.md">TODO Rent</a>' in html and 'href="../2026-03-04%20Review.md"' in html
        assert "<script" not in html and "<img" not in html and "<li>[ ]" not in html

    def test_it_is_never_read_back_nor_written_over_once_edited(self, day, copy, cli):
        edited = copy.read_text("utf-8").replace("- [", "- [ ] [")
        copy.write_text(edited, "utf-8")
        day.note("2026-03-10 Review.md", edited)
        day.note("Diary.md", f"- [ ] Mine above\n{edited}- [ ] Mine below")
        cli("forget", "--older-than", 0)
        report = day.brief("--no-model")
        assert report["open"] == 5 and report["events"][0]["prep"][0]["file"].endswith("03-04 Review.md")
        assert copy.read_text("utf-8") == edited

    def test_a_rerun_replaces_it(self, day, copy):
        day.note("More.md", "- [ ] Tax 📅 2026-03-11")
        day.brief("--no-model")
        assert list(copy.parent.iterdir()) == [copy] and "Tax" in copy.read_text("utf-8")

    def test_a_folder_that_cannot_be_made_is_named(self, day):
        day.settings = f"markdown = '{day.note('a.md', '- [ ] Rent')}'"
        assert day.brief("--no-model")["open"] == 1 and "No Markdown copy" in day.text
