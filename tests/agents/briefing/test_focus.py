from datetime import UTC, date, datetime

import pytest

from agents.briefing.facts import Facts
from agents.briefing.focus import focus_items, ranked_candidates, summarise
from agents.runner.catalog import all_settings
from tools.model.client import Model
from tools.model.tokens import estimate_tokens
from tools.personal.calendars.event import Event
from tools.personal.day import CalendarSource
from tools.personal.tasks.files import TaskSource
from tools.personal.tasks.task import Task
from tools.run import Run

CHORES = (
    "- [ ] Descale the kettle 📅 2026-02-01\n- [ ] Call the bank 📅 2026-03-09\n- [ ] Sweep the yard 📅 2026-03-01\n"
)
SLIDES = "Finish the workshop slides"


@pytest.fixture
def busy(day):
    day.note("a.md", f"{CHORES}- [ ] {SLIDES}\n- [ ] Mend the gate 📅 2026-02-20\n- [ ] Hidden 🛫 2026-04-01 🔺")
    day.meeting("Onboarding workshop", "1000")
    day.meeting("Sales call", "1100")
    return day


def test_with_the_model_down_the_days_decide_and_no_task_is_tied_to_a_meeting(busy):
    report = busy.brief()
    assert "The model failed" in report["warnings"][0]
    assert [(task["title"], task["why"]) for task in report["focus"]][:2] == [
        ("Call the bank", "2 days late. You are free 09:00–10:00."),
        ("Sweep the yard", "10 days late. You are free 12:00–13:00."),
    ]
    assert report["focus"] == busy.brief("--no-model")["focus"]


def test_the_model_says_what_is_serious_and_what_a_meeting_needs_once(busy, scripted):
    scripted.agreement, scripted.agreements = 0.1, {SLIDES: 0.9}
    scripted.word = lambda question, answers: "critical" if "gate" in question else "normal"
    report = busy.brief()
    assert busy.titles("focus")[:3] == [SLIDES, "Mend the gate", "Call the bank"]
    assert report["focus"][0]["why"] == "Still open. You are free 09:00–10:00, before “Onboarding workshop” at 10:00."
    assert [bool(task["before"]) for task in report["focus"]] == [True, False, False, False, False]
    assert "Hidden" not in str(scripted.opinions) and busy.brief()["model"]["calls"] == 0


def test_a_useless_reply_leaves_the_order_to_the_days(busy, scripted):
    scripted.agreement, scripted.word = 0.1, lambda question, answers: "Perhaps"
    assert busy.brief()["focus"] == busy.brief("--no-model")["focus"]


def test_a_deadline_marked_as_important_leads_whatever_the_model_says(day, scripted):
    day.note("a.md", f"{CHORES}- [ ] Pay the tax ⏫ 📅 2026-03-11")
    scripted.word = lambda question, answers: "trivial" if "tax" in question else "critical"
    assert day.brief()["summary"].startswith("Start with “Pay the tax”, due today.")


def test_a_task_due_tomorrow_leads_a_marked_one_that_has_three_days(day):
    day.note("a.md", "- [ ] Pay the rent 🔼 📅 2026-03-14\n- [ ] Send the quote 📅 2026-03-12")
    assert [task["title"] for task in day.brief("--no-model")["focus"]] == ["Send the quote", "Pay the rent"]


def test_a_real_model_is_asked(busy, ollama):
    report = busy.brief()
    assert report["model"]["calls"] > 1 and len(report["focus"]) >= 4


def test_one_task_needs_no_model(day):
    day.note("a.md", "- [ ] Rent")
    assert (day.brief()["warnings"], day.titles("focus")) == ([], ["Rent"])


def test_the_questions_are_few_and_short_whatever_the_lists_hold(day, scripted):
    title = "語 9 word " * 80
    day.note("a.md", "".join(f"- [ ] Do {n} {title} ⏳ 2026-03-01 📅 2026-03-13\n" for n in range(500)))
    for hour in range(10, 22):
        day.meeting(f"{title} {hour}", f"{hour}00")
    day.brief()
    assert len(scripted.opinions) <= 16 and max(map(estimate_tokens, scripted.opinions)) <= 400


@pytest.mark.parametrize(("minutes", "overfull"), [(480, True), (420, False)])
def test_an_overfull_day_is_called_so(day, minutes, overfull):
    day.note("2026-03-11.md", "- [ ] One\n- [ ] Two\n- [ ] Three")
    day.meeting("Course", "0900", minutes=minutes)
    said = "The day is overfull: 1 h free between meetings, for 3 tasks due or planned."
    assert (said in day.brief("--no-model")["summary"]) == overfull


@pytest.mark.parametrize(("hour", "why"), [(14, "Due today. You are free 14:05–15:05."), (20, "Due today.")])
def test_a_late_run_suggests_no_time_that_has_passed(tmp_path, hour, why):
    today, settings = date(2026, 3, 11), all_settings()()
    tasks = TaskSource(tmp_path, [Task(SLIDES, today)], files_read=1)
    meeting = Event("Workshop", *(datetime(2026, 3, 11, at, tzinfo=UTC) for at in (10, 11)))
    now = datetime(2026, 3, 11, hour, 2, tzinfo=UTC)
    model = Model("briefing", settings, private=True, off=True)
    facts = Facts(Run("briefing", 1, settings, now, model), [tasks], [CalendarSource("a", events=[meeting])], [])
    (first,) = focus_items(ranked_candidates(facts, [], model, model), facts, None)
    assert first.why == why and "overfull" not in summarise(facts, [first], [])


def test_an_events_description_is_shown_without_a_call_services_instructions(day, scripted):
    day.note("a.md", "- [ ] Book a meeting room with a computer\n- [ ] Print the floor plan sketches")
    instructions = f"{'_' * 40}\\nMicrosoft Teams meeting\\nJoin on your computer or room device"
    day.meeting("Office move", "1000", f"DESCRIPTION:Bring the sketches of the floor plan.\\n{instructions}")
    assert [task["before"] for task in day.brief()["focus"]] == ["“Office move” at 10:00", ""]
    assert all("Bring the sketches" in text and "Teams" not in text for text in (day.text, day.page))


def test_tomorrows_clash_and_invitation_are_raised_today(day):
    day.note("a.md", "- [ ] Rent")
    day.meeting("Dentist", "1000", day=12)
    day.meeting(
        "Review",
        "1030",
        "ORGANIZER:mailto:bo@example.org",
        "ATTENDEE;PARTSTAT=NEEDS-ACTION:mailto:me@example.org",
        day=12,
    )
    assert day.brief("--no-model")["summary"] == (
        "Start with “Rent”. Tomorrow, “Dentist” at 10:00 clashes with “Review”. "
        "The invitation to “Review” tomorrow still needs your answer."
    )
