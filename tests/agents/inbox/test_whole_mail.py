"""Every request of a message, without its footer; promises; news; and replies that only say "later"."""

from dataclasses import replace
from datetime import date, timedelta
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agents.inbox.reading import sums_in, without_footers
from benchmarks.as_on import morning_of
from tests.agents.inbox.test_nothing_lost import ASKS, CY, KNOWN, message, written
from tests.support.mail import letter, my_letter
from tools.numbers import CURRENCY_SIGNS

FOOTER = "Have you had a change of bank details? Please call us on a known number before you pay."


def quotes(cli, *options):
    return {item["subject"]: item["quotes"] for item in cli("inbox", "--json", *options).json["needs_reply"]}


@pytest.mark.parametrize("options", [[], ["--no-model"]])
def test_each_request_has_its_quote(mailbox, model, cli, options):
    first, second = (
        "Could you bring the new numbers to our meeting?",
        "And do you want to go to the winter school too, or not?",
    )
    mailbox(letter("two", f"Hi Ada,\n\n{first} {second}\n\nIt is cold here.\n\nBo"), sent=KNOWN)
    assert quotes(cli, *options) == {"two": [first, second]}


def test_a_request_at_the_end_of_a_long_message_is_found(mailbox, model, cli):
    chatter = " ".join(f"On day {n} of the trip we walked along the coast and ate well." for n in range(25))
    mailbox(letter("trip", f"{chatter} Could you lend me your tent for the next one in August?"), sent=KNOWN)
    assert quotes(cli) == {"trip": ["Could you lend me your tent for the next one in August?"]}


@pytest.mark.parametrize("options", [[], ["--no-model"]])
def test_a_signature_or_a_footer_asks_nothing_and_a_postscript_may(mailbox, model, cli, options):
    signed = "The papers went out this morning.\n\nKind regards,\nBo Lund | Lund & Co\nThinking of selling?"
    notes = [letter(f"note{n}", f"Parcel {n} has left. {FOOTER}", sender="shop@example.net") for n in range(3)]
    mailbox(letter("signed", signed), letter("ps", f"{signed}\n\nPS {ASKS}", days=9), *notes, sent=KNOWN)
    assert [(subject, found[0].endswith(ASKS)) for subject, found in quotes(cli, *options).items()] == [("ps", True)]


def test_a_short_request_that_ends_several_messages_is_no_footer(mailbox, listed):
    mailbox(*(letter(f"sheet{n}", f"Here is timesheet {n}.\n\nCan you approve it?") for n in range(4)))
    assert len(listed("--no-model")) == 4


@given(st.lists(st.lists(st.sampled_from([FOOTER, ASKS, "Bo", "Thanks,", "PS Hi.", "\n", " "])).map("".join)))
def test_cutting_footers_leaves_each_message_its_opening(texts):
    messages = [replace(message(n), text=text.strip()) for n, text in enumerate(texts)]
    for whole, cut in zip(messages, without_footers(messages), strict=True):
        assert cut.text[:2] == whole.text[:2] and len(cut.text) <= len(whole.text)


def test_people_whom_the_user_knows_come_before_a_strangers_deadline(mailbox, model, listed):
    stranger = letter("journal", f"Please submit. It is due on {written(1)}.", sender="ed@example.net")
    mailbox(stranger, letter("plan", ASKS), sent=KNOWN)
    assert listed() == ["plan", "journal"]


@pytest.mark.parametrize(("chance", "left"), [(0.9, ["plan", "keys"]), (0.1, [])])
def test_a_reply_that_says_later_settles_nothing(mailbox, model, listed, chance, left):
    model.agreements = {"will come later": chance}
    mailbox(
        letter("plan", ASKS, days=3),
        letter("soon", "Will dig them out next week.", sender=CY, In_Reply_To="<keys@test>"),
        sent=[
            my_letter("keys", "Can you send me the keys?", to=CY, days=9),
            my_letter("reply", "I'll think about it.", days=2, In_Reply_To="<plan@test>"),
        ],
    )
    assert listed() + listed(part="waiting") == left


def test_a_promise_stays_until_a_later_message_keeps_it(mailbox, model, cli):
    model.agreements = {"will send the form": 0.9, "deliver what": 0.9}
    promise = my_letter("form", f"I will send the form by {written(2)}.", days=3)
    mailbox(sent=[promise, my_letter("other", "Nice weather.", to=CY, days=1)])
    report = cli("inbox", "--json").json
    assert [(item["subject"], item["due"]) for item in report["promised"]] == [
        ("form", str(date.today() + timedelta(2)))
    ]
    assert "You promised" in Path(report["file"]).read_text()
    mailbox(sent=[promise, my_letter("here", "Here it is.", days=1)])
    assert cli("inbox", "--json").json["promised"] == []


@pytest.mark.parametrize(
    ("billed", "paid", "other"),
    [
        ("£31.20", "£31.20", "£8.50"),
        ("₩45,000", "₩45000", "₩9,000"),
        ("AUD$40", "$40.00", "AUD$45"),
        ("Rs.500", "Rs 500", "Rs.700"),
        ("120 €", "EUR 120.00", "85 €"),
        ("12 000 Ft", "12000 Ft", "15 000 Ft"),
        ("1.200,50 zł", "1200,50 zł", "200,50 zł"),
    ],
)
def test_a_receipt_takes_its_bill_off_the_list(mailbox, model, listed, billed, paid, other):
    model.agreements = {"dealt with": 0.9}
    shop = {"sender": "noreply@shop.example"}
    bills = [
        letter(name, f"{sum} is due on {written(3)}.", days=9 - at, **shop)
        for at, (name, sum) in enumerate({"a": billed, "b": other}.items())
    ]
    mailbox(*bills, letter("receipt", f"We have had {paid}.", **shop))
    assert listed(part="dated") == ["b"]


@pytest.mark.parametrize("sign", CURRENCY_SIGNS)
def test_a_sum_may_have_any_currencys_sign_and_other_numbers_are_none(sign):
    assert sums_in(f"Invoice 77 of 12.03.2027: 3 boxes, {sign}1,200 or 40{sign}, by 14 May.") == {1200, 40}


def test_a_moved_deadline_counts_at_its_new_day_alone(mailbox, model, cli):
    text = f"A change: it is no longer due on {written(1)}. It is now due on {written(4)}."
    mailbox(letter("fee", text, sender="noreply@club.example"))
    assert [item["due"] for item in cli("inbox", "--json").json["dated"]] == [str(date.today() + timedelta(4))]


def test_news_are_told_once_and_the_rest_is_counted(mailbox, model, cli, home):
    mailbox(
        letter("paper", "Hi Ada,\n\nGood news: your paper is accepted.", days=0),
        letter("old", "Some news of last week.", days=7),
        letter("backup", "The backup has run.", sender="noreply@example.net", days=0),
        sent=KNOWN,
    )
    report = cli("inbox", "--json").json
    assert ([item["quote"] for item in report["updates"]], report["others"]) == (
        ["Good news: your paper is accepted."],
        1,
    )
    for text in (Path(report["file"]).read_text(), (home / "output/today.html").read_text()):
        assert "your paper is accepted" in text and "1 other new message is not listed." in text
    with morning_of(date.today() + timedelta(1)):
        assert cli("inbox", "--json").json["updates"] == []


def test_a_sentence_with_quotation_marks_is_quoted_as_written(mailbox, model, cli):
    text = 'Is the "blue" folder in C:\\plans the one that you want me to print?'
    mailbox(letter("folder", f"{'I am at the office all day. ' * 5}{text}"), sent=KNOWN)
    assert quotes(cli) == {"folder": [text]}
