"""No request or bill is hidden by its age, its subject, its folder, a weaker run or a lack of time."""

from datetime import UTC, date, datetime, timedelta
from email import message_from_bytes, policy
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agents.inbox import triage
from agents.inbox.marks import open_mail
from agents.inbox.reading import History, enclosures_of
from agents.inbox.report import Item, box_key
from benchmarks.as_on import morning_of
from memory import database, mail
from memory.marks import set_mark
from memory.message import Address, Attachment, Mail
from tests.support.mail import ME, letter, mbox, my_letter
from tools.model.client import Model
from tools.personal.mail import folder
from tools.personal.mail.accounts import Mailbox

ASKS = "Can you send me the plan?"
CY = "Cy Moss <cy@example.com>"
KNOWN = [my_letter("hello", "Thanks for coming.", to=f"Bo Lund <bo@example.com>, {CY}", days=20)]


def later(days):
    return morning_of(date.today() + timedelta(days))


def written(days):
    day = date.today() + timedelta(days)
    return f"{day.day} {day:%B %Y}"


def bill(name, *, due_in, days=1):
    return letter(name, f"Your bill is due on {written(due_in)}.", sender=f"noreply@{name}.example", days=days)


def is_stored(word):
    query = "SELECT data FROM mail WHERE data LIKE ?1 UNION SELECT verdict FROM verdicts WHERE verdict LIKE ?1"
    return bool(database.connection().execute(query, [f"%{word}%"]).fetchall())


def attached(data, name, text):
    message = message_from_bytes(data, policy=policy.default)
    message.add_attachment(text.encode(), maintype="application", subtype="octet-stream", filename=name)
    return message.as_bytes()


def test_a_first_run_lists_older_mail_after_the_recent(mailbox, model, listed):
    received = [letter("old", ASKS, days=45), letter("new", ASKS, days=3), letter("ancient", ASKS, days=100)]
    sent = [*KNOWN, my_letter("long", ASKS, to="di@example.net", days=50), my_letter("short", ASKS, to=CY, days=9)]
    mailbox(*received, bill("water", due_in=3, days=35), sent=sent)
    assert (listed(), listed(part="waiting"), listed(part="dated")) == (["new", "old"], ["short", "long"], ["water"])


def test_what_is_open_is_held_and_watched_however_old(mailbox, model, listed):
    received = [letter("plan", ASKS), letter("keys", ASKS), bill("domain", due_in=203)]
    sent = [*KNOWN, my_letter("mine", ASKS, to=CY, days=9)]
    mailbox(*received, sent=sent)
    listed()
    mail.prune(datetime.now(UTC) + timedelta(200))
    assert not is_stored("send me")
    with later(200):
        assert (sorted(listed()), listed(part="waiting"), listed(part="dated")) == (
            ["keys", "plan"],
            ["mine"],
            ["domain"],
        )
        mailbox(*received[1:], letter("answer", "Here.", sender=CY, days=-199, In_Reply_To="<mine@test>"), sent=sent)
        assert (listed(), listed(part="waiting")) == (["keys"], [])
    assert set(mail.held()) == {"<keys@test>", "<domain@test>"}


def test_a_held_request_stays_when_its_sender_is_no_longer_known(mailbox, model, listed):
    mailbox(letter("plan", ASKS), sent=KNOWN)
    assert listed() == ["plan"]
    model.agreements = {"sell something": 0.99}
    with later(80):
        assert listed() == ["plan"]


def test_two_bills_of_one_day_are_two_items_and_a_reminder_is_none(mailbox, model, listed):
    texts = {"gas": "£31.20 is due", "water": "£8 is due", "reminder": "Remember that £31.20 is due"}
    mailbox(
        *(
            letter(name, f"{text} on {written(3)}.", sender="noreply@city.example", days=5 - age)
            for age, (name, text) in enumerate(texts.items())
        )
    )
    assert listed(part="dated") == ["reminder", "water"]


def billed(name, sums, file=""):
    quote, day = " ".join(f"£{amount}" for amount in sums), date(2027, 3, 10)
    return Item(
        id=str(name), who="", address="a@city.example", subject="", quote=quote, since=day, due=day, attachment=file
    )


@given(st.lists(st.tuples(st.sets(st.integers(1, 4)), st.sampled_from(["", "a.pdf", "b.pdf"]))))
def test_a_bill_is_kept_if_its_sums_or_its_file_tell_it_from_each_kept_one(bills):
    kept = {}
    for at, (sums, file) in enumerate(bills):
        if all(
            (sums and others and not sums & others) or (file and other and file != other)
            for others, other in kept.values()
        ):
            kept[str(at)] = sums, file
    items = [billed(at, *details) for at, details in enumerate(bills)]
    assert [item.id for item in triage.without_reminders(items)] == list(kept)


def test_each_of_many_bills_of_one_day_is_read_once(monkeypatch):
    read, sums_in = [], triage.sums_in
    monkeypatch.setattr(triage, "sums_in", lambda text: read.append(text) or sums_in(text))
    bills = [billed(number, [number]) for number in range(300)]
    assert triage.without_reminders(bills) == bills and len(read) == 300


def test_an_answer_during_a_long_pause_counts(mailbox, model, listed):
    mailbox(letter("plan", ASKS), sent=KNOWN)
    assert listed() == ["plan"]
    mailbox(letter("plan", ASKS), sent=[*KNOWN, my_letter("reply", "Here.", days=-5, In_Reply_To="<plan@test>")])
    with later(200):
        assert listed() == []


def test_old_text_leaves_unless_it_is_held_and_is_not_fetched_again(mailbox, model, listed, monkeypatch):
    mailbox(
        letter("chat", "The zebra was lovely.", days=40), letter("plan", "Is the okapi yours?", days=40), sent=KNOWN
    )
    assert listed() == ["plan"] and is_stored("okapi") and not is_stored("zebra")
    mail.prune(datetime.now(UTC))
    monkeypatch.setattr(folder, "read_mail", None)
    assert listed() == listed("--no-model") == ["plan"]
    set_mark(box_key("done", "<plan@test>"), holds=True)
    assert listed() == []
    mail.prune(datetime.now(UTC))
    assert not is_stored("okapi")


def test_a_weak_run_lets_go_of_nothing(mailbox, model, listed):
    mailbox(letter("sign", "Please sign the form and post it.", days=40), bill("water", due_in=3, days=40), sent=KNOWN)
    for _ in range(2):
        assert listed("--no-model") == []
        assert (listed(), listed(part="dated")) == (["sign"], ["water"])


def test_unmuting_brings_old_mail_back(mailbox, model, listed):
    mailbox(letter("plan", ASKS, days=40), sent=KNOWN)
    set_mark(box_key("mute", "bo@example.com"), holds=True)
    assert listed() == [] and listed("--unmute", "bo@example.com") == ["plan"]


def test_a_weaker_run_keeps_the_days_report(mailbox, model, cli, home):
    mailbox(letter("sign", "Please sign the form and post it."), bill("water", due_in=3), sent=KNOWN)
    first, second = cli("inbox", "--json").json, cli("inbox", "--no-model", "--json").json
    assert second["file"].endswith("_2.md") and "Please sign" in Path(first["file"]).read_text()
    assert "Mail · Needs you" in (home / "output/today.html").read_text()
    assert [item.subject for item in open_mail(date.today())] == ["sign", "water"]


def test_with_the_server_down_the_kept_verdicts_stand(mailbox, model, listed, monkeypatch):
    mailbox(letter("sign", "Please sign the form."), bill("water", due_in=3), sent=KNOWN)
    assert listed() == ["sign"]
    model.site.add("/api/show", "", status=500)
    assert (listed(), listed(part="dated")) == (["sign"], ["water"])


def test_another_model_judges_again(mailbox, model, listed):
    mailbox(letter("plan", ASKS, sender="di@example.net"), sent=KNOWN)
    assert listed() == ["plan"]
    model.agreement = 0.99  # It is a pitch.
    assert listed() == ["plan"]
    model.site.add("/api/show", {"capabilities": ["completion"], "modified_at": "later"})
    assert listed() == []


def test_at_the_deadline_the_newest_are_reported_and_the_rest_named(mailbox, model, cli, monkeypatch):
    def last_verdict(self, *arguments):
        self.verdicts_until = 0
        return chances(self, *arguments)

    mailbox(*(letter(f"day{days}", ASKS, days=days) for days in (1, 2, 40)), sent=[my_letter("hello", "Hi.", days=99)])
    chances = Model.chances
    with monkeypatch.context() as patched:
        patched.setattr(History, "has_written_to", lambda *_: True)
        patched.setattr(Model, "chances", last_verdict)
        result = cli("inbox", "--json")
    assert result.code == 3 and [item["subject"] for item in result.json["needs_reply"]] == ["day1"]
    assert f"2 messages of {date.today() - timedelta(2)} and before" in result.json["gaps"][0]
    assert len(cli("inbox", "--json").json["needs_reply"]) == 3


@pytest.mark.parametrize("form", ["Site <forms@site.example>", "noreply@site.example", ME])
def test_a_forms_enquiries_are_their_askers(mailbox, cli, form):
    enquiries = [
        letter(
            name,
            f"Can you bake for {name}?",
            sender=form,
            Subject="New enquiry",
            Reply_To=f"{name} <{name}@example.net>",
        )
        for name in ("di", "ed", "flo")
    ]
    mailbox(*enquiries, sent=[my_letter("reply", "Yes.", to="ed@example.net", days=0, Subject="Re: New enquiry")])
    items = cli("inbox", "--no-model", "--json").json["needs_reply"]
    assert sorted((item["who"], item["address"]) for item in items) == [
        ("di", "di@example.net"),
        ("flo", "flo@example.net"),
    ]


def test_requests_with_one_subject_are_settled_one_by_one(mailbox, listed):
    questions = [letter(f"q{n}", f"Can you lend me tool {n}?", days=9 - n, Subject="Question") for n in range(4)]
    mailbox(*questions)
    assert listed("--no-model") == ["q0", "q1", "q2", "q3"]
    set_mark(box_key("done", "<q3@test>"), holds=True)
    mailbox(*questions, sent=[my_letter("reply", "Yes.", days=0, Subject="Re: Question", In_Reply_To="<q1@test>")])
    assert listed("--no-model") == ["q0", "q2"]


@pytest.mark.parametrize(
    ("text", "headers"),
    [("Any news?", {"In_Reply_To": "<plan@test>"}), ("Any news?", {"Subject": "AW: plan"}), (ASKS, {})],
)
def test_a_reminder_joins_its_request(mailbox, cli, text, headers):
    mailbox(letter("plan", ASKS, days=5), letter("again", text, **{"Subject": "plan"} | headers))
    (item,) = cli("inbox", "--no-model", "--json").json["needs_reply"]
    assert (item["id"], item["since"]) == ("<again@test>", str(date.today() - timedelta(5)))


@pytest.mark.parametrize("me", ["", f'me = ["{ME}"]\n'])
@pytest.mark.parametrize(
    "stray", [letter("plan", ASKS), letter("other", ASKS, days=9, to=CY), letter("note", "Hello.")]
)
def test_someone_elses_message_among_the_sent_mail(mailbox, listed, home, me, stray):
    (home / "daybreak.toml").write_text(me + (home / "daybreak.toml").read_text())
    mailbox(letter("plan", ASKS), letter("keys", ASKS), sent=[stray])
    assert sorted(listed("--no-model")) == ["keys", "plan"] and listed("--no-model", part="waiting") == []


def test_a_request_is_listed_however_much_of_its_senders_mail_lies_among_the_sent(mailbox, listed, home):
    (home / "daybreak.toml").write_text(f'me = ["{ME}"]\n' + (home / "daybreak.toml").read_text())
    mailbox(letter("plan", ASKS), sent=[letter(f"note{n}", "Hello.", to=CY) for n in range(9)])
    assert listed("--no-model") == ["plan"]


def test_a_reply_from_an_alias_counts(mailbox, listed, home):
    (home / "daybreak.toml").write_text(f'me = ["{ME}"]\n' + (home / "daybreak.toml").read_text())
    reply = letter("reply", "Here.", sender="ada@work.example", to="bo@example.com", days=0, In_Reply_To="<plan@test>")
    mailbox(letter("plan", ASKS), sent=[reply])
    assert listed("--no-model") == []


def test_gmail_on_disk(cli, tmp_path):
    draft = my_letter("draft", "Hi Bo, I", days=0, In_Reply_To="<plan@test>")
    (tmp_path / "mail/[Gmail].sbd").mkdir(parents=True)
    (tmp_path / "mail/[Gmail].sbd/All Mail").write_bytes(mbox(letter("plan", ASKS), draft))
    (tmp_path / "mail/[Gmail].sbd/Drafts").write_bytes(mbox(draft))
    (tmp_path / "mail/INBOX").write_bytes(b"")
    result = cli("inbox", "--no-model", "--json", "--mail", tmp_path / "mail")
    assert result.code == 3 and "none in an inbox" in result.json["gaps"][0]
    (tmp_path / "mail/INBOX").write_bytes(mbox(letter("plan", ASKS)))
    result = cli("inbox", "--no-model", "--json", "--mail", tmp_path / "mail")
    assert result.code == 0 and len(result.json["needs_reply"]) == 1


def test_takeouts_labels(mailbox, listed):
    mailbox(
        letter("plan", ASKS, X_Gmail_Labels="Inbox,Unread"),
        letter("filed", ASKS, X_Gmail_Labels="Work"),
        letter("binned", ASKS, X_Gmail_Labels="Trash", In_Reply_To="<mine@test>"),
        my_letter("draft", "Hi Bo, I", days=0, In_Reply_To="<plan@test>", X_Gmail_Labels="Drafts"),
        my_letter("mine", ASKS, days=9, X_Gmail_Labels="Sent"),
    )
    assert sorted(listed("--no-model")) == ["filed", "plan"] and listed("--no-model", part="waiting") == []


def test_a_large_folder_with_one_subject_is_listed_whole(mailbox, listed):
    first = letter("NAME", "Can you look at NAME?", Subject="Question")
    mailbox(*(first.replace(b"NAME", b"n%d" % n) for n in range(3_050)))
    assert len(listed("--no-model")) == 3_050


def test_a_bill_and_a_form_in_attachments(mailbox, model, cli):
    invoice = attached(
        letter("invoice", "", sender="noreply@lab.example"), "inv.txt", f"Total 40\nDue date:\n{written(4)}"
    )
    form = attached(letter("trip", "Here is the form for the trip."), "trip.txt", "Please sign this and return it.")
    mailbox(invoice, form, sent=KNOWN)
    report = cli("inbox", "--json").json
    assert [(item["subject"], item["attachment"]) for item in report["needs_reply"]] == [("trip", "trip.txt")]
    assert [(item["quote"], item["attachment"]) for item in report["dated"]] == [(f"Due date: {written(4)}", "inv.txt")]
    assert "see inv.txt" in Path(report["file"]).read_text()


def test_a_message_that_could_not_be_read_is_named(mailbox, cli, home):
    mailbox(attached(letter("lease", "Here is the new lease for you."), "lease.pdf", "%PDF-1.4 damaged"))
    report = cli("inbox", "--no-model", "--json").json
    for text in (Path(report["file"]).read_text(), (home / "output/today.html").read_text()):
        assert "lease.pdf: " in text and "none needs you" not in text


@pytest.mark.parametrize(("typed", "quotes"), [("Yes. Which day suits you?", ["Yes. Which day suits you?"]), ("", [])])
def test_answers_typed_below_outlooks_header_lines(mailbox, cli, typed, quotes):
    asked = "Hi Bo,\n\nCan you fix the roof? {}\nIs the gutter on our site{} yours too?\n\nThanks,\nAda"
    block = f"From: Ada Berg <{ME}>\nSent: 6 March 2026 14:02\nTo: Bo Lund <bo@example.com>\nSubject: roof"
    quoted = asked.format(typed, "<https://example.org/?a=b>")
    text = f"My comments are in red below.\n\n{block}\n\nDo you trust this sender?\n\n{quoted}\n\nNeed a vet?"
    reply = letter("reply", text, Subject="RE: roof", In_Reply_To="<roof@test>")
    mailbox(reply, sent=[my_letter("roof", asked.format("", ""), days=2)])
    assert [item["quote"] for item in cli("inbox", "--no-model", "--json").json["needs_reply"]] == quotes


def test_a_deeply_nested_message_is_named_and_costs_no_other(mailbox, cli):
    levels = b"".join(b"Content-Type: multipart/mixed; boundary=b%d\n\n--b%d\n" % (n, n) for n in range(300))
    head = letter("nested", "").partition(b"Content-Type")[0]
    mailbox(head + levels + b"\n" + b"x\n" * 300_000, letter("plan", ASKS))
    report = cli("inbox", "--no-model", "--json").json
    assert [item["subject"] for item in (*report["needs_reply"], *report["unreadable"])] == ["plan", "nested"]


def message(n, *, outgoing=False, parents=(), subject="Question", **more):
    bo, ada = Address("", "bo@example.com"), Address("", ME)
    sender, to = (ada, bo) if outgoing else (bo, ada)
    sent = datetime(2027, 1, 1, tzinfo=UTC) + timedelta(hours=n)
    return Mail(
        f"<{n}>", sent, sender, (to,), (), "", subject, f"Text {n}", parents, "personal", outgoing, False, **more
    )


@given(st.lists(st.tuples(st.booleans(), st.integers(0, 12)), max_size=12))
def test_a_reply_by_reference_settles_only_its_own_thread(replies):
    messages = [message(0), message(1)]
    for outgoing, parent in replies:
        messages.append(message(len(messages), outgoing=outgoing, parents=(f"<{parent % len(messages)}>",)))
    roots = {}
    for each in messages:
        roots[each.id] = roots[each.parents[0]] if each.parents else each.id
    history = History(Mailbox(messages, frozenset([ME]), was_read=True))
    for first in messages[:2]:
        assert bool(history.answer_to(first)) == any(one.outgoing and roots[one.id] == first.id for one in messages)


@given(st.text("ab 19:.\n"))
def test_joining_labels_loses_no_word(text):
    found = enclosures_of(message(0, attachments=(Attachment("a.pdf", text),)))
    assert "".join("".join(sentence.split()) for _, sentences in found for sentence in sentences) == "".join(
        text.split()
    )
