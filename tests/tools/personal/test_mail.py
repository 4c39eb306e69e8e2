import json
from contextlib import suppress
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memory.errors import DaybreakError
from tests.support.mail import letter, mbox, my_letter, new_text
from tools.formats.mime import read_contents
from tools.personal.mail.parsing import read_mail
from tools.personal.mail.quoting import text_of_html
from tools.text import one_line, unwrapped

ASKS = "Can you send me the plan?"
OPEN, ANSWERED = letter("open", ASKS), letter("answered", ASKS)
REPLY = my_letter("reply", "Here.", days=0, In_Reply_To="<answered@test>")
BINNED = letter("binned", ASKS)


def emlx(data):
    return b"%d\n%s<?xml version='1.0'?><plist/>" % (len(data), data)


@pytest.mark.parametrize(
    ("named", "files"),
    [
        ("inbox.mbox", {"inbox.mbox": mbox(OPEN, ANSWERED), "sent.mbox": mbox(REPLY)}),
        ("", {"Inbox": mbox(OPEN, ANSWERED), "Inbox.msf": b"// x", "Sent": mbox(REPLY), "Trash": mbox(BINNED)}),
        ("Inbox", {"Inbox": mbox(OPEN, b"X-Mozilla-Status: 0009\n" + BINNED, b"X-Mozilla-Status: 0003\n" + ANSWERED)}),
        ("a.mbox", {"a.mbox": b"\xef\xbb\xbf" + mbox(OPEN, ANSWERED, REPLY).replace(b"\n", b"\r\n")}),
        ("all.mbox", {"all.mbox": mbox(OPEN, b"X-Gmail-Labels: Spam,Unread\n" + BINNED)}),
        ("", {"new/1": OPEN, "cur/2:2,S": ANSWERED, "cur/3:2,ST": BINNED, ".Sent/cur/4:2,S": REPLY}),
        ("", {"cur/1:2,": OPEN, "cur/2:2,RS": ANSWERED, ".Junk/cur/3": BINNED, ".Archive/cur/4": BINNED}),
        ("INBOX", {"INBOX/cur/1": OPEN, "INBOX/cur/2": ANSWERED, "Gesendet/cur/3": REPLY}),
        ("", {"a.eml": OPEN, "b.EML": ANSWERED, "Sent Items/c.eml": REPLY, "notes.txt": b"From me"}),
        ("a.eml", {"a.eml": OPEN}),
        ("", {"INBOX.mbox/A/Data/Messages/1.emlx": emlx(OPEN), "Junk.mbox/A/Data/Messages/2.emlx": emlx(BINNED)}),
    ],
)
def test_stores_as_programs_keep_them(cli, tmp_path, named, files):
    for name, data in files.items():
        (tmp_path / "mail" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "mail" / name).write_bytes(data)
    report = cli("inbox", "--no-model", "--json", "--mail", tmp_path / "mail" / named).json
    assert [(item["subject"], item["quote"]) for item in report["needs_reply"]] == [("open", ASKS)]
    assert report["warnings"] == []
    assert {name: (tmp_path / "mail" / name).read_bytes() for name in files} == files


@pytest.mark.parametrize(
    ("name", "said"), [("gone", "does not exist"), ("a.pst", "holds no mail"), ("a.eml", "no mail headers")]
)
def test_what_is_no_mail_is_named(cli, tmp_path, name, said):
    for file in ("a.pst", "a.eml"):
        (tmp_path / file).write_bytes(b"!BDN\0\0")
    result = cli("inbox", "--no-model", "--json", "--mail", tmp_path / name)
    assert result.code == 3 and said in result.json["warnings"][0]


def test_public_samples(shared_data):
    for name, expected in json.loads((shared_data / "mail/samples/expected.json").read_bytes()).items():
        data = (shared_data / "mail/samples" / name).read_bytes()
        mail = read_contents(data)
        own = new_text(text_of_html(mail.body) if mail.is_html else mail.body)
        text = " ".join(message.text for message in (mail, *mail.enclosed))
        found = {"subject": mail.subject, "sender": mail.sender.address, "text": text, "new_text": own}
        for field in found.keys() & expected.keys():
            assert one_line(found[field]).lower() == one_line(expected[field]).lower(), (name, field)
        assert own.startswith(expected.get("new_text_starts", ""))
        assert expected.get("text_contains", "") in one_line(text)


def test_answers_between_quotes_are_kept():
    text = "On 3 Jan 2027, Bo <bo@example.com>\nwrote:\n> Tea?\n\nYes.\n\n> Cake?\n\nWhich kind?\n"
    assert new_text(text).split() == ["Yes.", "Which", "kind?"]


def test_a_wrapped_sentence_is_one_line():
    first, second = "Could you send the drawings that we spoke about on the site last", "week to the architect?"
    assert unwrapped(f"Hi,\n{first}\n{second}\nBo") == f"Hi,\n{first} {second}\nBo"


@given(
    st.integers(0, len(OPEN)),
    st.binary(max_size=20) | st.sampled_from([b"=?x?b?=?=", b"\n\n", b'"(<', b"; charset=a\0"]),
)
def test_a_damaged_message_is_read_or_refused(at, damage):
    with suppress(DaybreakError):
        mail = read_mail(OPEN[:at] + damage + OPEN[at:], datetime.now(UTC))
        assert f"{mail.id}{mail.subject}{mail.sender}{mail.text}".encode()
