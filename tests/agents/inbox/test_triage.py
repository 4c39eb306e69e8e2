from datetime import UTC, date, datetime, timedelta
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agents.runner.delivery.compose import push
from memory import database, interactions
from tests.support.mail import ME, letter, my_letter
from tools.days import days_in, working_days

ASKS = "Can you send me the plan?"
CY = "Cy Moss <cy@example.com>"
KNOWN = [my_letter("hello", "Thanks for coming.", to=f"Bo Lund <bo@example.com>, {CY}", days=20)]


def test_headers_and_names_decide_first(mailbox, listed):
    mailbox(
        letter("direct", ASKS),
        letter("list", ASKS, List_Id="<news.example.com>"),
        letter("robot", ASKS, Auto_Submitted="auto-generated"),
        letter("unattended", ASKS, sender="no-reply@example.com"),
        letter("copied", ASKS, to=CY, Cc=ME),
        letter("copied-and-called", f"Cy, well done.\n\nAda, {ASKS.lower()}", to=CY, Cc=f"Ada Berg <{ME}>"),
        letter("another-called", f"Hi Cy,\n\n{ASKS}", to=f"{CY}, Ada Berg <{ME}>"),
        letter("another-by-title", f"Dear Dr. Moss,\n\n{ASKS}", to=f"{CY}, Ada Berg <{ME}>"),
        letter("called-by-title", f"Ms Berg, {ASKS.lower()}", to=CY, Cc=f"Ada Berg <{ME}>"),
        letter("in-subject", "Sent from my phone", Subject=ASKS),
        letter("in-old-subject", "Here it is.", Subject="Re: Is there a plan?"),
        letter("quoted", f"Fine.\n\nOn 3 Jan 2027 at 10:00, Cy <cy@example.com> wrote:\n> {ASKS}"),
        letter("answered", ASKS),
        letter("answered-by-subject", ASKS),
        letter("forwarded", ASKS),
        letter("own-report", ASKS, Subject="Daybreak 2027-01-04: inbox"),
        sent=[
            my_letter("r1", "Here.", days=0, In_Reply_To="<answered@test>"),
            my_letter("r2", "Here.", days=0, Subject="AW: answered-by-subject"),
            my_letter("r3", "See below.", to=CY, days=0, References="<forwarded@test>"),
        ],
    )
    assert sorted(listed("--no-model")) == ["called-by-title", "copied-and-called", "direct", "forwarded", "in-subject"]


def test_waiting_takes_three_working_days_and_a_real_answer(mailbox, listed):
    def on(day):
        return datetime(2027, 3, day, 12, tzinfo=UTC)

    mailbox(
        letter("away", "I am away.", sent=on(11), In_Reply_To="<thursday@test>", Auto_Submitted="auto-replied"),
        letter("answer", "Attached.", sent=on(12), In_Reply_To="<answered@test>"),
        sent=[
            my_letter(name, ASKS, sent=on(day)) for name, day in {"thursday": 11, "friday": 12, "answered": 9}.items()
        ],
    )
    assert listed("--no-model", "--date", "2027-03-16", part="waiting") == ["thursday"]


def test_each_message_is_judged_once_and_its_request_quoted(mailbox, model, cli):
    asks = "Can you send me the plan of the kitchen that they drew?"
    mailbox(letter("plan", f"Hi Ada,\n\nThe builders were here. {asks} It is cold.\n\nBo"), sent=KNOWN)
    first = cli("inbox", "--json").json
    assert [(item["who"], item["quote"]) for item in first["needs_reply"]] == [("Bo Lund", asks)]
    again = cli("inbox", "--json").json
    assert first["model"]["calls"] and not again["model"]["calls"] and again["needs_reply"] == first["needs_reply"]


def test_a_short_request_is_quoted_with_what_it_is_about(mailbox, model, cli):
    text = "The builders have left their ladder in the yard. Can you move it?"
    mailbox(letter("ladder", f"Hi Ada,\n\n{text} It is cold."), sent=KNOWN)
    assert [item["quote"] for item in cli("inbox", "--json").json["needs_reply"]] == [text]


def test_without_the_chat_model_the_file_arrives_and_a_later_run_judges(mailbox, cli, request):
    mailbox(letter("plan", ASKS), letter("thanks", "Thank you very much."), sent=KNOWN)
    result = cli("inbox", "--json")
    assert result.code == 3 and [item["subject"] for item in result.json["needs_reply"]] == ["plan"]
    request.getfixturevalue("model")
    assert cli("inbox", "--json").json["model"]["calls"] and not cli("inbox", "--json").json["model"]["calls"]


def test_a_strangers_pitch_is_left_out_and_named(mailbox, model, listed):
    model.agreements = {"sell something": 0.99}
    mailbox(letter("pitch", ASKS, sender="sales@example.net"), letter("plan", ASKS), sent=KNOWN)
    assert listed() == ["plan"] and sum("sell something" in prompt for prompt in model.opinions) == 1
    assert listed(part="unsolicited") == ["pitch"]


def test_a_follow_up_is_judged_by_the_pitch(mailbox, model, listed):
    model.agreements = {"sell something": 0.99}
    seller = {"sender": "sales@example.net", "Subject": "Widgets"}
    mailbox(
        letter("pitch", f"Our widgets are best. {ASKS}", days=5, **seller),
        letter("again", ASKS, sender=seller["sender"]),
    )
    assert listed() == []
    assert ["widgets are best" in prompt for prompt in model.opinions if "sell something" in prompt] == [True]


@pytest.mark.parametrize(("agreement", "left"), [(0.9, []), (0.5, ["plan", "keys"])])
def test_a_later_message_can_settle_a_request(mailbox, model, listed, agreement, left):
    model.agreements = {"dealt with": agreement}
    mailbox(
        letter("plan", ASKS, days=3),
        letter("found", "Never mind, I have found it.", In_Reply_To="<plan@test>"),
        letter("unrelated", "The weather was lovely.", sender="di@example.net", Subject="plan"),
        letter("door", "The keys are under the mat.", sender=CY),
        sent=[*KNOWN, my_letter("keys", "Can you send me the keys?", to=CY, days=9)],
    )
    assert listed() + listed(part="waiting") == left
    assert not any("weather" in prompt for prompt in model.opinions if "Later email" in prompt)


def test_a_known_name_at_another_address_is_marked_and_last(mailbox, cli):
    mailbox(letter("odd", ASKS, sender="Bo Lund <bo@example.net>", days=5), letter("plan", ASKS), sent=KNOWN)
    report = cli("inbox", "--no-model", "--json").json
    assert [(item["subject"], item["namesake"]) for item in report["needs_reply"]] == [("plan", False), ("odd", True)]
    assert Path(report["file"]).read_text().count("not the address that you write to") == 1


def test_what_falls_due_this_week(mailbox, model, cli):
    def notice(name, text, days):
        day = date.today() + timedelta(days)
        return letter(name, text.format(f"{day.day} {day:%B %Y}"), sender=f"noreply@{name}.example")

    mailbox(
        notice("water", "Your water bill of £31 is due on {}.", 5),
        notice("later", "Your water bill of £31 is due on {}.", 12),
        notice("parcel", "Your parcel should arrive on {}.", 2),
    )
    (item,) = cli("inbox", "--json").json["dated"]
    assert (item["subject"], item["due"]) == ("water", str(date.today() + timedelta(5)))


@pytest.mark.parametrize("text", ["The tuning is off.", "The tuning on {} is off."])
def test_a_day_in_the_subject_is_judged_once_and_with_the_text(mailbox, model, listed, text):
    day = date.today() + timedelta(2)
    written = f"{day.day} {day:%B %Y}"
    mailbox(letter("off", f"{text.format(written)} A pipe has burst.", Subject=written), sent=KNOWN)
    assert listed(part="dated") == []
    assert ["The tuning" in question for question in model.opinions if "in this sentence?" in question] == [True]


@pytest.mark.parametrize(
    ("sentence", "day"),
    [
        ("Payment is due 22 March.", "03-22"),
        ("due by March 22nd, 2027", "03-22"),
        ("Fällig am 22.03.2027.", "03-22"),
        ("by Friday lunchtime", "03-12"),
        ("by Friday 26 March", "03-26"),
        ("by Friday (19th)", "03-19"),
        ("before the 2nd", "04-02"),
        ("by tomorrow", "03-11"),
        ("by 3/22.", "03-22"),
        ("Pay online 24/7", None),
        ("by Wednesday", None),
        ("next Friday", None),
        ("due 03/04/2027", None),
        ("It costs 12.50 for 3 months", None),
    ],
)
def test_days_are_read_by_code(sentence, day):
    assert list(days_in(sentence, date(2027, 3, 10), None).values()) == (
        [date.fromisoformat(f"2027-{day}")] if day else []
    )


@pytest.mark.parametrize(
    ("sentence", "days"),
    [
        ("Can I have May 24th and 25th off?", "05-24 05-25"),
        ("on 24 May, 25th or 26th", "05-24 05-25 05-26"),
        ("the 24th and 25th of May", "05-24 05-25"),
        ("moved from May 24th to the 25th", "05-24 05-25"),
        ("from the 30th to 2 April", "03-30 04-02"),
        ("The bill of 3 February is due on the 25th", "02-03 03-25"),
        ("Can I have the 25th off?", "03-25"),
    ],
)
def test_a_day_listed_with_a_date_is_of_its_month(sentence, days):
    assert [f"{day:%m-%d}" for day in sorted(days_in(sentence, date(2027, 3, 10), None).values())] == days.split()


@given(st.lists(st.sampled_from([*"0139./-, ", "th", "March", "friday", "2027", "31"])).map("".join))
def test_any_text_gives_days_or_none(text):
    assert all(isinstance(day, date) for day in days_in(text, date(2027, 3, 10), "dmy").values())


@given(st.dates(date(2020, 1, 1), date(2030, 1, 1)))
def test_a_week_has_five_working_days(day):
    assert working_days(day, day + timedelta(7)) == 5


def test_the_boxes(mailbox, cli, listed):
    mailbox(letter("plan", ASKS, days=2), letter("keys", ASKS, sender=CY))
    file = Path(cli("inbox", "--no-model", "--json").json["file"])
    first, second = file.read_text().split("### Cy")
    file.write_text(first.replace("[ ] done", "[x] done") + "### Cy" + second.replace("[ ] never", "[x] never"))
    mailbox(letter("plan", ASKS, days=2), letter("more", ASKS, sender=CY), letter("new", ASKS))
    assert listed("--no-model") == listed("--no-model") == ["new"]
    assert sorted(listed("--no-model", "--unmute", "CY@example.com")) == ["more", "new"]
    assert cli("inbox", "--unmute", "cy@example.com").code == 2


def test_the_morning_shows_five_and_pushes_counts(mailbox, cli, home):
    hostile = '<img src="http://127.0.0.1:9/x"> ![a](http://127.0.0.1:9/y)'
    mailbox(*(letter(f"secret{n}", f"Is {hostile} yours?") for n in range(7)))
    morning = cli("morning", "--no-model", "--json").json
    assert len(morning["mail"]) == 5 and len(morning["reports"]["inbox"]["needs_reply"]) == 7
    assert "MAIL" in Path(morning["file"]).read_text()
    page, report = (home / "output/today.html").read_text(), Path(morning["reports"]["inbox"]["file"]).read_text()
    assert "secret0" in page and "<img src=" not in page and "![a](" not in report and " <img" not in report
    pushed = push(interactions.recent(limit=5), titles=True)
    assert "7 for you" in pushed and "secret" not in pushed and "Bo" not in pushed


def test_a_meeting_shows_what_its_people_wrote(mailbox, cli, home):
    mailbox(letter("roof", "Hi Ada,\n\nThe roofers have sent a lower quote."), letter("other", ASKS, sender=CY))
    event = f"SUMMARY:Roof\nDTSTART:{date.today():%Y%m%d}T120000Z\nATTENDEE;CN=Bo Lund:mailto:bo@example.com"
    (home / "a.ics").write_text(f"BEGIN:VCALENDAR\nBEGIN:VEVENT\n{event}\nEND:VEVENT\nEND:VCALENDAR\n")
    (meeting,) = cli("briefing", "--no-model", "--json", "--calendar", home / "a.ics").json["events"]
    assert [one["quote"] for one in meeting["mail"]] == ["The roofers have sent a lower quote."]


def test_ask_quotes_mail_but_not_with_documents(mailbox, cli, papers):
    mailbox(letter("roof", "The roofers charge 900 euros."))
    found = cli("ask", "what do the roofers charge", "--no-model", "--json").json
    assert "900 euros" in found["answer"] and found["sources"][0]["title"].startswith("Mail from Bo Lund: roof (")
    assert "900" not in cli("ask", "what do the roofers charge", "--no-model", "--documents", papers).out


def test_a_question_about_someone_gets_their_mail(mailbox, cli):
    mailbox(letter("roof", "I need the ladder back, I need it badly."), letter("keys", "Bring the keys.", sender=CY))
    assert "badly" in cli("ask", "need the ladder back badly, says Bo", "--no-model").out


def test_forget_leaves_no_mail(mailbox, model, cli, home, listed):
    mailbox(letter("plan", "Can you send me the zebra?"), sent=KNOWN)
    cli("inbox")
    cli("forget", "--agent", "inbox")
    database.close()
    assert b"zebra" not in (home / "agent.db").read_bytes() and listed() == ["plan"]


def test_a_genuine_stranger_is_judged_once(mailbox, model, listed):
    mailbox(*(letter(name, ASKS, sender="di@example.net") for name in ("plan", "keys")))
    assert len(listed()) == 2 and sum("sell something" in prompt for prompt in model.opinions) == 1
