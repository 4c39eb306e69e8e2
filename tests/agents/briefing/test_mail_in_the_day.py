"""Mail in the day's list, in the week, and beside the event or task that it changes."""

import re
from datetime import UTC, datetime

import pytest

from agents.inbox.reading import History
from agents.runner.delivery.compose import push
from memory import database, interactions
from tests.agents.inbox.conftest import model  # noqa: F401
from tests.support.mail import ME, letter, mbox, my_letter

YESTERDAY = datetime(2026, 3, 10, 18, tzinfo=UTC)


@pytest.fixture
def morning(day, cli, home, model):  # noqa: F811
    """Runs the inbox on these messages, and then the briefing."""

    def run(**texts):
        (home / "mail").mkdir(exist_ok=True)
        (home / "mail/Inbox").write_bytes(mbox(*(letter(name, text, sent=YESTERDAY) for name, text in texts.items())))
        (home / "mail/Sent").write_bytes(mbox(my_letter("hello", "Hello.", sent=YESTERDAY.replace(day=1))))
        cli("inbox", "--date", "2026-03-11", "--mail", home / "mail/Inbox")
        return day.brief()

    def word(question, answers):
        if "critical" in answers:
            return "critical" if "zebra" in question else "normal"
        return next((answer for answer in answers if "nothing" in answers and answer in question), None) or sort(
            question, answers
        )

    model.agreements = {"about this diary": 0.9}
    sort, model.word, run.model = model.word, word, model
    return run


def test_mail_and_tasks_are_one_list_and_dated_mail_is_in_the_week(day, morning):
    day.note("a.md", "- [ ] Water plants 📅 2026-03-11")
    report = morning(zebra="Please sign the claim. It is due on 11 March 2026.", gas="£31 is due on 13 March 2026.")
    assert [(item["kind"], item["title"], item["id"]) for item in report["focus"]] == [
        ("mail", "zebra", "<zebra@test>"),
        ("task", "Water plants", ""),
        ("mail", "gas", "<gas@test>"),
    ]
    assert (
        report["summary"]
        == "Start with an answer to Bo Lund on “zebra”, due today. Then comes “Water plants”, due today."
    )
    assert "Fri 13  due: gas (Bo Lund)" in day.text and "Please sign the claim." in day.page.partition('id="focus"')[2]
    assert "A mail that needs you\n• Water plants" in push(interactions.recent("briefing"), titles=True)


def test_a_new_request_that_is_due_tomorrow_comes_before_a_chore_of_today(day, morning):
    day.note("a.md", "- [ ] Water plants 📅 2026-03-11")
    morning(zebra="Please sign. It is due on 12 March 2026.", okapi="Please ring me.")
    assert day.titles("focus") == ["zebra", "Water plants", "okapi"]


@pytest.mark.parametrize(("chance", "focus"), [(0.6, []), (0.1, ["zebra"])])
def test_a_strangers_request_that_may_be_a_pitch_is_listed_but_not_in_the_focus(
    day, morning, monkeypatch, chance, focus
):
    monkeypatch.setattr(History, "has_written_to", lambda *_: False)
    monkeypatch.setattr(History, "is_namesake", lambda *_: False)
    morning.model.agreements = {"sell something": chance}
    report = morning(zebra="Please confirm your place.")
    assert (day.titles("focus"), len(report["mail"])) == (focus, 1)


def test_a_lukewarm_yes_ties_no_mail_about_another_day_to_an_event(day, morning):
    day.meeting("Reading group", "1300")
    morning.model.agreements = {"about this diary": 0.4}
    assert morning(group="A change: the reading room's bins are moved to Friday.")["notices"] == []


def test_no_word_of_mail_is_in_the_push_the_vault_or_a_log_that_forgot_the_inbox(day, morning, cli, home, tmp_path):
    day.note("a.md", "- [ ] Water plants 📅 2026-03-11")
    day.settings = f"markdown = '{tmp_path}/copy'"
    day.meeting("Reading group", "1300")
    morning(
        zebra="Please sign. It is due on 11 March 2026.",
        okapi="It is due on 13 March 2026.",
        group="A change: the reading group is cancelled, gnu.",
    )
    assert all(word in day.text for word in ("zebra", "okapi", "gnu"))
    elsewhere = (
        push(interactions.recent("briefing"), titles=True) + (tmp_path / "copy/briefing_20260311.md").read_text()
    )
    cli("forget", "--agent", "inbox")
    database.close()
    elsewhere += (home / "agent.db").read_bytes().decode("latin-1")
    assert [word for word in ("zebra", "okapi", "gnu", "Bo Lund") if word in elsewhere] == []


@pytest.mark.parametrize(
    ("text", "time", "free"),
    [
        ("A change: tomorrow's reading group has moved to 3pm.", "15:00", ["09:00–15:00", "16:00–18:00"]),
        ("A change: tomorrow's reading group has moved to 3:00.", "03:00", ["09:00–15:00", "16:00–18:00"]),
        ("A change: tomorrow's reading group has moved a little.", "15:00", []),
        ("A change: tomorrow's reading group is cancelled.", "", []),
    ],
)
def test_a_notice_stands_beside_its_event_and_free_time_allows_for_it(day, morning, text, time, free):
    day.meeting("Reading group", "1300")
    morning.model.reply({"time": time})
    report = morning(group=text)
    assert [(one["id"], one["about"], one["quote"]) for one in report["notices"]] == [
        ("<group@test>", "Reading group", text)
    ]
    assert [f"{stretch['start']}–{stretch['end']}" for stretch in report["free"]] == free
    assert "Your mail says that “Reading group” is" in report["summary"]
    assert "Bo Lund wrote, yesterday" in day.text and 'class="told"' in day.page


def test_an_invitation_is_declined_for_the_address_that_the_user_sends_from(day, cli, home):
    day.meeting("Lunch talk", "1200", "ORGANIZER:mailto:bo@example.com", f"ATTENDEE;PARTSTAT=DECLINED:mailto:{ME}")
    day.meeting("Review", "1400", f"ORGANIZER:mailto:{ME}", "ATTENDEE;PARTSTAT=DECLINED:mailto:bo@example.com")
    (home / "Inbox").write_bytes(mbox(letter("note", "Hello.")))
    (home / "Sent").write_bytes(mbox(my_letter("hello", "Hello.")))
    cli("inbox", "--no-model", "--mail", home / "Inbox")
    day.brief("--no-model")
    assert (day.titles("events"), day.titles("declined")) == (["Review"], ["Lunch talk"])


def test_a_moved_event_is_listed_at_its_new_time(day, morning):
    day.meeting("Reading group", "1300")
    morning.model.reply({"time": "15:00"})
    morning(group="A change: tomorrow's reading group has moved to 3pm.")
    assert re.search(r"15:00 +Reading group\s+Your calendar has it at 13:00", day.text)
    assert '<span class="when">15:00</span>' in day.page


def test_a_model_that_is_named_for_the_briefing_alone_reads_no_mail(day, morning):
    day.note("a.md", "- [ ] Water plants 📅 2026-03-11")
    day.settings = "[models]\nbriefing = 'other'"
    day.meeting("Reading group", "1300")
    report = morning(zebra="Please sign the claim.", group="A change: the reading group is cancelled, gnu.")
    prompts = [visit.json for visit in morning.model.site.requests if visit.path == "/api/generate"]
    seen = " ".join(body["prompt"] for body in prompts if body["model"] == "other")
    assert report["notices"] and "Water plants" in seen and "zebra" not in seen and "gnu" not in seen


def test_a_task_that_a_mail_has_put_off_does_not_lead(day, morning):
    day.note("a.md", "- [ ] Send the zebra chapter ⏫ 📅 2026-03-11\n- [ ] Water plants 📅 2026-03-11")
    morning(chapter="A change: the zebra chapter is moved. The 18th is fine.")
    assert day.titles("focus") == ["Water plants"] and len(day.titles("due_today")) == 2
    assert "The 18th is fine." in day.text.partition("DUE TODAY")[2]


def test_a_task_that_a_mail_cancels_is_not_wanted_sooner_for_a_day_in_that_mail(day, morning):
    day.note("a.md", "- [ ] Send the zebra chapter 📅 2026-03-16")
    report = morning(chapter="A change: the zebra chapter is cancelled. I will explain on the 12th.")
    assert [notice["change"] for notice in report["notices"]] == ["cancelled"]


def test_of_entries_that_fit_alike_the_models_likeliest_gets_the_notice(day, morning):
    for title, start in {"Hall tuning": "0900", "Hall lunch": "1200", "Hall choir": "1500"}.items():
        day.meeting(title, start)
    morning.model.agreements = {"Hall choir": 0.5, "about this diary": 0.3}
    report = morning(off="A change: no singing in the hall tomorrow, it is cancelled.")
    assert [notice["about"] for notice in report["notices"]] == ["Hall choir"]


@pytest.mark.parametrize(
    "text", ["A change: tomorrow's choir is cancelled.", "A change: today's reading group is cancelled."]
)
def test_a_mail_about_something_else_or_another_week_is_no_notice(day, morning, text):
    day.meeting("Reading group", "1300", "RRULE:FREQ=WEEKLY")
    morning.model.agreements = {"choir": 0.1, "about this diary": 0.9}
    assert morning(group=text)["notices"] == []


@pytest.mark.parametrize(("today", "is_in_focus"), [(11, True), (12, True), (17, True), (18, False)])
def test_an_unanswered_request_without_a_day_keeps_its_weight_for_a_week(day, morning, cli, home, today, is_in_focus):
    day.note("a.md", "".join(f"- [ ] Chore {number} 📅 2026-03-{today + 2}\n" for number in range(5)))
    morning(okapi="Please ring me.")
    cli("inbox", "--date", f"2026-03-{today}", "--mail", home / "mail/Inbox")
    day.brief(date=f"2026-03-{today}")
    assert ("okapi" in day.titles("focus")) == is_in_focus


def test_a_backlog_of_requests_does_not_keep_an_urgent_one_from_the_model(day, morning, cli, home):
    morning()
    backlog = [letter(f"old{n}", f"Please send form {n}.", sent=YESTERDAY.replace(day=6)) for n in range(12)]
    (home / "mail/Inbox").write_bytes(mbox(*backlog, letter("zebra", "Please ring me.", sent=YESTERDAY)))
    cli("inbox", "--date", "2026-03-12", "--mail", home / "mail/Inbox")
    assert day.brief(date="2026-03-12")["focus"][0]["title"] == "zebra"
