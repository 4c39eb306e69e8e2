from datetime import UTC, date, datetime

import pytest

from agents.briefing.facts import compute_facts
from agents.briefing.summary import summarise
from agents.runner.catalog import all_settings
from tools.model.client import Model
from tools.model.tokens import TEMPLATE_TOKENS, estimate_tokens
from tools.personal.calendars.event import Event
from tools.personal.day import CalendarSource
from tools.personal.tasks.files import TaskSource
from tools.personal.tasks.task import Task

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


def test_with_the_model_down_code_puts_what_a_meeting_needs_first(busy):
    report = busy.brief()
    assert "The model failed" in report["warnings"][0]
    assert [(task["title"], task["why"]) for task in report["focus"]] == [
        (SLIDES, "Still open. You are free 09:00–10:00, before “Onboarding workshop” at 10:00."),
        ("Call the bank", "2 days late. You are free 12:00–13:00."),
        ("Sweep the yard", "10 days late. You are free 13:00–14:00."),
    ]


def test_the_model_chooses_in_one_call_and_changes_nothing_else(busy, scripted):
    by_code = busy.brief("--no-model")
    scripted.reply({"needed_for_meeting": 1, "most_serious": 5, "next": 5})
    report = busy.brief()
    assert busy.titles("focus") == [SLIDES, "Descale the kettle", "Call the bank"]
    (request,) = scripted.requests
    assert "10:00 Onboarding workshop" in request["prompt"] and "Hidden" not in request["prompt"]
    assert {key for key in report if report[key] != by_code[key]} <= {"focus", "id", "model", "time"}


@pytest.mark.parametrize("reply", ["Do the slides!", {"needed_for_meeting": 0, "most_serious": 99, "next": -1}])
def test_a_useless_reply_gives_way_to_codes_choice(busy, scripted, reply):
    scripted.reply(reply)
    assert busy.brief()["focus"] == busy.brief("--no-model")["focus"]


def test_a_guess_for_the_meetings_does_not_lead_over_an_important_deadline(day, scripted):
    day.note("a.md", f"{CHORES}- [ ] Pay the tax ⏫ 📅 2026-03-11")
    day.meeting("Coffee", "1000")
    scripted.reply({"needed_for_meeting": 2, "most_serious": 1, "next": 3})
    assert day.brief()["summary"].startswith("Start with “Pay the tax”, due today.")


def test_a_real_model_chooses(busy, ollama):
    report = busy.brief()
    assert (report["warnings"], report["model"]["calls"], len(report["focus"])) == ([], 1, 3)


def test_one_task_needs_no_model(day):
    day.note("a.md", "- [ ] Rent")
    assert (day.brief()["warnings"], day.titles("focus")) == ([], ["Rent"])


def test_the_prompt_is_bounded(day, scripted):
    title = "語 9 word " * 80
    day.note(
        "a.md",
        "".join(f"- [ ] Do {n} {title} [priority:: {title[:20]}] ⏳ 2026-03-01 📅 2026-03-13\n" for n in range(500)),
    )
    for hour in range(10, 22):
        day.meeting(f"{title} {hour}", f"{hour}00")
    scripted.reply({"needed_for_meeting": 1, "most_serious": 2, "next": 3})
    day.brief()
    (request,) = scripted.requests
    assert estimate_tokens(request["prompt"]) + TEMPLATE_TOKENS + request["options"]["num_predict"] <= 700


@pytest.mark.parametrize(("minutes", "overfull"), [(480, True), (420, False)])
def test_an_overfull_day_is_called_so(day, minutes, overfull):
    day.note("2026-03-11.md", "- [ ] One\n- [ ] Two\n- [ ] Three")
    day.meeting("Course", "0900", minutes=minutes)
    said = "The day is overfull: 1 h free between meetings, for 3 tasks due or planned."
    assert day.brief("--no-model")["summary"].endswith(said) == overfull


@pytest.mark.parametrize(("hour", "why"), [(14, "Due today. You are free 14:05–15:05."), (20, "Due today.")])
def test_a_late_run_suggests_no_time_that_has_passed(tmp_path, hour, why):
    today, settings = date(2026, 3, 11), all_settings()()
    tasks = TaskSource(tmp_path, [Task(SLIDES, today)], files_read=1)
    meeting = Event("Workshop", *(datetime(2026, 3, 11, at, tzinfo=UTC) for at in (10, 11)))
    now = datetime(2026, 3, 11, hour, 2, tzinfo=UTC)
    facts = compute_facts([tasks], [CalendarSource("a", events=[meeting])], today, settings, now)
    text, (first,) = summarise(facts, Model("briefing", settings, private=True, off=True))
    assert first.why == why and "overfull" not in text


def test_a_call_services_instructions_tie_no_task_to_a_meeting(day):
    day.note("a.md", "- [ ] Book a meeting room with a computer\n- [ ] Print the floor plan sketches")
    instructions = f"{'_' * 40}\\nMicrosoft Teams meeting\\nJoin on your computer or room device"
    day.meeting("Office move", "1000", f"DESCRIPTION:Bring the sketches of the floor plan.\\n{instructions}")
    assert [task["before"] for task in day.brief("--no-model")["focus"]] == ["“Office move” at 10:00", ""]
