"""Mail as Thunderbird, Apple Mail, Google Takeout and delivery programs keep it on disk."""

import errno
import os
import plistlib
import sqlite3
import sys
from base64 import b64encode
from contextlib import closing
from datetime import UTC, datetime, timedelta
from email import message_from_bytes, policy
from email.utils import format_datetime
from urllib.parse import quote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memory.errors import DaybreakError
from tests.support.mail import letter, mbox, my_letter
from tools.personal.mail import apple
from tools.personal.mail.roles import role_of_folder
from tools.personal.mail.stored import Period
from tools.personal.mail.stores import folders_at
from tools.personal.mail.thunderbird import read_index

NOW = datetime.now(UTC)
ACCOUNT = "ImapMail/imap.example.org"
# Shortened from what Thunderbird 153 wrote.
INDEX = rb"""// <!-- <mdb:mork:z v="1.4"/> -->
< <(a=c)> // (f=iso-8859-1)
  (80=ns:msg:db:row:scope:msgs:all)(81=subject)(83=message-id)(86=date)
  (88=flags)(96=ns:msg:db:table:kind:msgs)(97=ns:msg:db:table:kind:thread)
  (9F=ns:msg:db:row:scope:dbfolderinfo:all)
  (A0=ns:msg:db:table:kind:dbfolderinfo)(A1=numMsgs)>
<(B6=9)(8B=6b37b915)>[9:m(^9B=9)(^91^8B)]

<(8A=open@test)(A6=answered@test)(B3
    =long (a\) \$ ] } > // )(B4
    =yyy\
yy\$1@test)>
{1:^80 {(k^96:c)(s=9)}
  [1(^88=80)(^83^8A)(^86^8B)]
  [6(^88=80)(^83^A6)(^86^8B)]
  [9(^88=80)(^81^B3)(^83^B4)
    (^86^8B)]}
{6:^80 {(k^97:c)(s=9)6:m } 6 }
{1:^9F {(k^A0:c)(s=9)}
  [1(^88=8083014)(^A1=3)]}

@$${D{@
[-6:^80(^88=82)(^83^A6)(^86^8B)]
@$$}D}@

@$${E{@
{1:^80 {(k^96:c)(s=9)} -
  [-1]}
[1:^9F(^A1=2)]
@$$}E}@
"""


def asks(name, **more):
    return letter(name, f"Could you send me the {name} plan?", sender=f"{name} <{name}@example.com>", **more)


def reply_to(name):
    return my_letter(f"re-{name}", "Hi, I", to=f"{name}@example.com", days=0, In_Reply_To=f"<{name}@test>")


def msf(**flags):
    rows = "".join(
        f"[{at:X}(^88={value:x})(^83={name}@test)(^86={int(NOW.timestamp()):x})]"
        for at, (name, value) in enumerate(flags.items(), start=1)
    )
    return INDEX.partition(b"<(B6")[0] + f"{{1:^80 {{(k^96:c)}} {rows}}}{{1:^9F [1(^A1={len(flags):x})]}}".encode()


def emlx(data, **notes):
    return b"%-10d\n%s%s" % (len(data), data, plistlib.dumps({key.replace("_", "-"): notes[key] for key in notes}))


class Store:
    def __init__(self, cli, root):
        self.cli, self.root = cli, root

    def write(self, files, under=""):
        for name, data in files.items():
            (self.root / under / name).parent.mkdir(parents=True, exist_ok=True)
            (self.root / under / name).write_bytes(data)

    def contents(self):
        return {file: file.read_bytes() for file in self.root.rglob("*") if file.is_file()}

    def listed(self, named="", *, warnings=0):
        before = self.contents()
        self.report = self.cli("inbox", "--no-model", "--json", "--mail", self.root / named).json
        assert len(self.report["warnings"]) == warnings, self.report["warnings"]
        assert self.contents() == before
        return sorted(item["subject"] for item in self.report["needs_reply"])


@pytest.fixture
def store(cli, tmp_path):
    return Store(cli, tmp_path / "mail")


@pytest.mark.parametrize(
    ("role", "names"),
    [
        (
            "sent",
            ["Sent", "INBOX.Sent", "INBOX/Sent Items", "[Gmail]/Sent Mail", "[Google Mail].Gesendet", "Sent/2025"],
        ),
        ("filed", ["Work", "INBOX.Work", "Invoices/Sent", "Work/Drafts", "Todos", "Shared/Family", "Important"]),
        ("archive", ["Archives/2026", "Work/Archive", "Archiviert"]),
        ("all", ["[Gmail]/All Mail", "[Gmail]/Todos", "[Gmail]/Semua Email", "Alle Nachrichten"]),
        ("trash", ["Gelöschte Elemente", "Éléments supprimés", "Trash/Work", "[Gmail]/ゴミ箱", "Удалённые"]),
        ("drafts", ["INBOX.Drafts", "[Gmail]/Entwürfe", "Черновики"]),
        (
            "unwanted",
            ["Junk Email", "Sync Issues/Conflicts", "Other Users/bob/Sent", "shared.bob.Sent", "[Gmail]/Starred"],
        ),
    ],
)
def test_roles_by_name(role, names):
    assert {name: role_of_folder(name) for name in names} == dict.fromkeys(names, role)


@pytest.mark.parametrize(
    "roles",
    [
        {
            f"p.default/{ACCOUNT}/INBOX-1": "inbox",
            f"p.default/{ACCOUNT}/INBOX.sbd/Sent-1": "sent",
            f"p.default/{ACCOUNT}/INBOX.sbd/Work": "filed",
            f"p.default/{ACCOUNT}/Drafts-1": "drafts",
            f"p.default/{ACCOUNT}/Gel&APY-schte Elemente": "trash",
            f"p.default/{ACCOUNT}/Invoices.sbd/Sent": "filed",
            f"p.default/{ACCOUNT}/Other Users.sbd/bob.sbd/INBOX": None,
            f"p.default/{ACCOUNT}/Other Users.sbd/bob.sbd/Sent": None,
            f"p.default/{ACCOUNT}/[Gmail]-1.sbd/Sent Mail": "sent",
            "p.default/Mail/Local Folders/Sent": "sent",
            "p.default/Mail/Local Folders/Archives.sbd/2026": "archive",
            "p.default/Mail/Local Folders/Bills.sbd/Sent": "filed",
        },
        {"cur/1": "inbox", ".Sent/cur/1": "sent", ".Invoices.Sent/cur/1": "filed", ".Archive.2026/cur/1": "archive"},
        {"cur/1": "inbox", "Sent/cur/1": "sent", "Invoices/Sent/cur/1": "filed"},
        {"a/INBOX/cur/1": "inbox", "a/Invoices/Sent/cur/1": "filed", "b/Inbox/cur/1": "inbox", "b/Sent/cur/1": "sent"},
        {"a/cur/1": "inbox", "a/.Sent/cur/1": "sent", "b/cur/1": "inbox", "b/.Work/cur/1": "filed"},
        {"Inbox": "inbox", "club/Inbox": "inbox", "club/Sent": "sent", "Other Users/bob/Sent": None},
        {"all.mbox": "inbox", "Sent.mbox": "sent", "Invoices/Sent": "inbox"},
        {"INBOX.mbox/mbox": "inbox", "Sent Messages.mbox/mbox": "sent", "Work.mbox/mbox": "filed"},
    ],
)
def test_a_folder_is_named_within_its_account(store, roles):
    store.write({name: asks("open") if "cur/" in name else mbox(asks("open")) for name in roles})
    expected = {store.root / name.removesuffix("cur/1"): role for name, role in roles.items() if role}
    assert folders_at(store.root) == expected


def test_only_the_accounts_own_sent_mail_lies_beside_its_inbox(store):
    names = ["INBOX", "[Gmail].sbd/Sent Mail", "Invoices.sbd/Sent", "INBOX.sbd/Work"]
    store.write(dict.fromkeys(names, mbox(asks("open"))))
    assert folders_at(store.root / "INBOX") == {store.root / "INBOX": "inbox", store.root / names[1]: "sent"}


class TestThunderbird:
    def test_its_index(self, tmp_path):
        (tmp_path / "a.msf").write_bytes(INDEX)
        assert read_index(tmp_path / "a.msf") == {b"answered@test": (True, 0), b"yyyyy$1@test": (False, 0)}

    @given(at=st.integers(0, len(INDEX)), damage=st.text("()[]{}<>\\-^:=@$ 1", max_size=4), cut=st.booleans())
    def test_a_damaged_index_is_whole_or_unused(self, tmp_path_factory, at, damage, cut):
        file = tmp_path_factory.getbasetemp() / "damaged.msf"
        file.write_bytes(INDEX[:at] + damage.encode() + (b"" if cut else INDEX[at:]))
        assert len(read_index(file) or ()) in (0, 2, 3)

    @pytest.mark.parametrize("named", ["", ACCOUNT, f"{ACCOUNT}/INBOX"])
    def test_gmail(self, store, named):
        names = ["open", "archived", "answered", "drafted", "replied"]
        files = {
            "INBOX": mbox(*map(asks, names)),
            "INBOX.msf": msf(open=0x81, answered=0x83, drafted=0x81, replied=0x81),
            "[Gmail].sbd/All Mail": mbox(*map(asks, names), reply_to("drafted"), reply_to("replied")),
            "[Gmail].sbd/Important": mbox(asks("open")),
            "[Gmail].sbd/Drafts": mbox(reply_to("drafted")),
            "[Gmail].sbd/Sent Mail": mbox(reply_to("replied")),
        }
        store.write(files, ACCOUNT)
        assert store.listed(named) == ["drafted", "open"]
        store.write({"INBOX.msf": msf(drafted=0x81, archived=0x81)}, ACCOUNT)
        assert store.listed(named) == ["archived", "drafted"]

    def test_mail_that_was_filed_still_counts(self, store):
        store.write({"INBOX": mbox(asks("filed")), "INBOX.msf": msf(), "Work": mbox(asks("filed"))}, ACCOUNT)
        assert store.listed() == ["filed"]

    @pytest.mark.parametrize("named", ["", f"{ACCOUNT}/INBOX-1"])
    def test_without_an_index_a_copy_elsewhere_shows_the_move(self, store, named):
        files = {
            "INBOX": b"",
            "INBOX-1": mbox(*map(asks, ["open", "archived", "binned", "junked", "back", "back"])),
            "INBOX-1.msf": b"// damaged",
            "Archives.sbd/2026": mbox(asks("archived")),
            "Éléments supprimés": mbox(asks("binned"), asks("back")),
            "Junk": mbox(asks("junked")),
            "Drafts-1": mbox(reply_to("open")),
            "[Gmail].sbd/All Mail": mbox(asks("open")),
            "[Gmail].sbd/Starred": mbox(asks("open")),
        }
        store.write(files, ACCOUNT)
        assert store.listed(named) == ["back", "open"]

    def test_mail_that_is_not_downloaded_is_named_on_each_run(self, store):
        store.write({"INBOX": mbox(asks("open")), "INBOX.msf": msf(open=0x80, unseen=0)}, ACCOUNT)
        assert store.listed(warnings=1) == store.listed(warnings=1) == ["open"]
        assert "not downloaded 1 recent message" in store.report["warnings"][0]

    @pytest.mark.parametrize("mark", [b"X-Mozilla-Status: 0009", b"X-Mozilla-Status2: 10a10000", b"X-Status: AD"])
    def test_marked_as_deleted(self, store, mark):
        kept = b"X-Mozilla-Status: 0001\nX-Mozilla-Status2: 10810000\n" + asks("open")
        store.write({"Inbox": mbox(kept, mark + b"\n" + asks("deleted"))})
        assert store.listed() == ["open"]


class TestAppleMail:
    ALL_MAIL = "V10/A1/[Gmail].mbox/Alle Nachrichten.mbox/B2/Data"
    INDEX = "V10/MailData/Envelope Index"

    @pytest.fixture
    def gmail(self, store):
        messages = [
            (asks("open"), ["INBOX", "[Gmail]/Wichtig", "Büro"], 1),
            (asks("archived"), ["[Gmail]/Wichtig"], 1),
            (asks("bare"), [], 1),
            (asks("filed"), ["Büro"], 0),
            (asks("flagged"), ["INBOX"], 5),
            (asks("replied"), ["INBOX"], 1),
            (reply_to("replied"), ["[Gmail]/Gesendet"], 1),
            (reply_to("open"), ["[Gmail]/Entwürfe"], 1),
            (reply_to("filed"), [], 65),
        ]
        store.write({"V10/A1/INBOX.mbox/Info.plist": b"", self.INDEX: b""})
        with closing(sqlite3.connect(store.root / self.INDEX)) as db, db:
            db.executescript(
                "PRAGMA journal_mode = WAL; CREATE TABLE mailboxes (ROWID INTEGER PRIMARY KEY, url TEXT);"
                "CREATE TABLE messages (ROWID INTEGER PRIMARY KEY, flags INTEGER, deleted INTEGER DEFAULT 0);"
                "CREATE TABLE labels (message_id, mailbox_id, PRIMARY KEY (message_id, mailbox_id)) WITHOUT ROWID"
            )
            for number, (data, labels, flags) in enumerate(messages, start=998):
                store.write({f"{'1/' * (number > 999)}Messages/{number}.emlx": emlx(data, flags=0)}, self.ALL_MAIL)
                db.execute("INSERT INTO messages (ROWID, flags) VALUES (?, ?)", [number, flags])
                for label in labels:
                    mailbox = db.execute("INSERT INTO mailboxes (url) VALUES (?)", [f"imap://A1/{quote(label)}"])
                    db.execute("INSERT INTO labels VALUES (?, ?)", [number, mailbox.lastrowid])
        return store

    @pytest.mark.parametrize("named", ["", "V10/A1", "V10/A1/INBOX.mbox"])
    def test_gmail(self, gmail, named):
        assert gmail.listed(named) == ["filed", "open"]

    def test_what_changes_while_mail_is_open(self, gmail):
        assert gmail.listed() == ["filed", "open"]
        with closing(sqlite3.connect(gmail.root / self.INDEX, isolation_level=None)) as db:
            db.execute("DELETE FROM labels WHERE message_id = 998 AND mailbox_id = 1")
            db.execute("UPDATE messages SET deleted = 1 WHERE ROWID = 1001")
            report = gmail.cli("inbox", "--no-model", "--json", "--mail", gmail.root).json
        assert (report["needs_reply"], report["warnings"]) == ([], [])

    @pytest.mark.parametrize("damage", [os.remove, lambda index: index.write_bytes(b"x" * 5000)])
    def test_gmail_without_its_index_is_not_quiet(self, gmail, damage):
        damage(gmail.root / self.INDEX)
        gmail.write({"V10/A2/INBOX.mbox/B2/Data/Messages/5.emlx": emlx(asks("other"))})
        assert gmail.listed(warnings=1) == ["other"]
        assert "Envelope Index" in gmail.report["warnings"][0]

    def test_another_account(self, store):
        arrived = int((NOW - timedelta(1)).timestamp())
        files = {
            "INBOX.mbox/B/Data/Messages/1.emlx": emlx(asks("late", days=400), date_received=arrived, flags=8589934593),
            "INBOX.mbox/B/Data/Messages/2.emlx": emlx(asks("answered"), flags=5),
            "INBOX.mbox/B/Data/Messages/3.emlx": emlx(asks("deleted"), flags=3),
            "INBOX.mbox/B/Data/Attachments/1/2/enclosed.eml": asks("enclosed"),
            "Invoices.mbox/Sent.mbox/B/Data/Messages/4.partial.emlx": emlx(asks("filed")),
            "Deleted Messages.mbox/B/Data/Messages/5.emlx": emlx(asks("binned")),
        }
        store.write(files, "V10/A")
        assert store.listed() == ["filed", "late"]

    def test_an_attachment_that_is_kept_apart(self, store):
        message = message_from_bytes(asks("bill"), policy=policy.default)
        message.add_attachment(b"", "application", "pdf", filename="bill.pdf", headers=["X-Apple-Content-Length: 8"])
        store.write({"Messages/7.partial.emlx": emlx(message.as_bytes()), "Attachments/7/2/bill.pdf": b"%PDF-1.4"})
        period = Period(NOW - timedelta(30), NOW)
        (found,) = apple.in_mailbox(store.root, "inbox", list(apple.files_in(store.root)), period)
        parts = message_from_bytes(found.read(10_000)).get_payload()
        assert [part.get_payload(decode=True)[:8] for part in parts] == [b"Could yo", b"%PDF-1.4"]

    @pytest.mark.parametrize(("platform", "advice"), [("darwin", "Full Disk Access"), ("linux", "permissions")])
    def test_the_system_refuses(self, store, monkeypatch, platform, advice):
        def refuse(path):
            raise PermissionError(errno.EPERM, "Operation not permitted", str(path))

        store.write({"a.eml": asks("open")})
        with monkeypatch.context() as patch, pytest.raises(DaybreakError, match=advice):
            patch.setattr(os, "scandir", refuse)
            patch.setattr(sys, "platform", platform)
            folders_at(store.root)


@pytest.mark.parametrize(
    "labels",
    [
        ("Inbox,Category Updates", "Archived,Important,Opened,Category Personal", "Sent", "Drafts", "Trash", "Spam"),
        (
            "Posteingang,Wichtig",
            "Archiviert,Geöffnet,Kategorie Persönlich",
            "Gesendet",
            "Entwürfe",
            "Papierkorb",
            "Spam",
        ),
        (
            "Recibidos",
            "Archivados,Abiertos,Categoría: Personal",
            "Archivados,Enviados",
            "Borradores",
            "Papelera",
            "Spam",
        ),
        ("Boîte de réception", "Archivés,Non lus", "Messages envoyés", "Brouillons", "Corbeille", "Spam"),
        ('Archived,"Work, 2026",Unread', "Opened,IMAP_NotJunk", "Sent,Work", "Draft", "Trash,Inbox", "Spam,Unread"),
    ],
)
def test_takeout(store, labels):
    messages = [asks("open"), asks("archived"), reply_to("replied"), reply_to("open"), asks("binned"), asks("spam")]
    labelled = [
        b"X-Gmail-Labels: =?UTF-8?B?%s?=\n%s" % (b64encode(label.encode()), data)
        for label, data in zip([*labels, labels[0]], [*messages, asks("replied")], strict=True)
    ]
    store.write({"Takeout/Mail/All mail Including Spam and Trash.mbox": mbox(*labelled)})
    assert store.listed() == ["open"]


@pytest.mark.parametrize("days", [400, -3, -400])
def test_a_message_is_found_by_its_arrival(store, days):
    arrived, long_ago = NOW - timedelta(1), NOW - timedelta(400)
    files = {
        "INBOX": mbox(asks("received", days=days, Received=f"from a (b; c) by d;{format_datetime(arrived)}"))
        + f"From bo@example.com {arrived:%a %b %d %H:%M:%S +0000 %Y}\n".encode()
        + asks("enveloped", days=days),
        f"Work/new/{arrived.timestamp():.0f}.M1P2.host": asks("delivered", days=days),
        # These are old, and were only just copied from a server.
        f"Work/cur/{NOW.timestamp():.0f}.1_2.host,U=5:2,S": asks("synced", days=400),
        "Bills": f"From - {NOW:%a %b %d %H:%M:%S %Y}\n".encode() + asks("downloaded", days=400),
        "Club/a.eml": asks("old", days=days, Received=f"by d; {format_datetime(long_ago)}"),
    }
    store.write(files)
    assert store.listed() == ["delivered", "enveloped", "received"]


@pytest.mark.parametrize(("name", "kept_as"), [("Inbox", mbox), ("cur/1:2,", bytes), ("1.emlx", emlx)])
def test_text_below_a_large_photo(store, name, kept_as):
    message = message_from_bytes(letter("photo", ""), policy=policy.default)
    message.add_attachment(bytes(2_000_000), "image", "jpeg", disposition="inline")
    message.add_attachment("Could you send me the plan?", disposition="inline")
    store.write({name: kept_as(message.as_bytes())})
    assert store.listed() == ["photo"]


@pytest.mark.parametrize("place", ["Trash/cur/2:2,S", "INBOX/cur/2:2,ST"])
def test_a_deleted_answer_ends_the_waiting(store, place):
    store.write({"INBOX/cur/0": asks("open"), "Sent/cur/1": my_letter("rota", "Could you send me the rota?", days=9)})
    store.listed()
    assert [item["subject"] for item in store.report["waiting"]] == ["rota"]
    store.write({place: letter("answer", "Here it is.", In_Reply_To="<rota@test>")})
    assert (store.listed(), store.report["waiting"]) == (["open"], [])


def test_one_unreadable_folder_is_named_and_the_rest_is_read(store, monkeypatch):
    def scandir(path, real=os.scandir):
        if str(path).endswith("Work"):
            raise PermissionError(errno.EACCES, "Permission denied", str(path))
        return real(path)

    store.write({"INBOX/cur/1": asks("open"), "Work/a.eml": asks("filed")})
    monkeypatch.setattr(os, "scandir", scandir)
    assert store.listed(warnings=1) == ["open"]
    assert "Work: Permission denied" in store.report["warnings"][0]
