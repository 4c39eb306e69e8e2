"""Against a real Dovecot."""

import re
import socket
import threading
import time
from contextlib import contextmanager, suppress
from datetime import UTC, date, datetime, timedelta
from email.utils import format_datetime
from pathlib import Path
from types import SimpleNamespace

import pytest

from agents.runner.delivery.compose import push
from benchmarks.as_on import morning_of
from memory import database, interactions, mail
from tests.support.mail import PASSWORD, SENT, dovecot, dovecot_program, letter, my_letter
from tests.support.real_ollama import missing
from tools.personal.mail import folder, imap

ASKS = "Can you send me the plan?"


@pytest.fixture
def server(home, monkeypatch):
    if not dovecot_program():
        missing("Dovecot is not installed")
    for name in ("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE"):
        monkeypatch.setenv(name, "")
    with dovecot() as running:
        (home / ".env").write_text("".join(f"{name}={value}\n" for name, value in running.settings.items()))
        (home / "daybreak.toml").write_text(f'[mail]\naccounts = ["{running.url}"]\n')
        running.add(letter("plan", ASKS))
        yield running


@pytest.fixture
def fetched(monkeypatch):
    places, fetch = [], imap._Folder._bodies
    monkeypatch.setattr(
        imap._Folder, "_bodies", lambda self, wanted, most: places.extend(wanted) or fetch(self, wanted, most)
    )
    return places


def put(server, *letters, folder="INBOX", days=0):
    """Adds letters that arrived that many days ago, to a folder that is made if need be."""
    with server.client() as client:
        if not client.folder_exists(folder):
            client.create_folder(folder)
        for data in letters:
            client.append(folder, data, msg_time=datetime.now(UTC) - timedelta(days))


def use(home, *accounts):
    (home / "daybreak.toml").write_text(f"[mail]\naccounts = {list(accounts)}\n")


def inbox(cli, *options):
    result = cli("inbox", "--no-model", "--json", *options)
    return result.code, [item["subject"] for item in result.json["needs_reply"]], " ".join(result.json["warnings"])


def test_no_flag_changes_and_only_what_is_new_is_fetched(server, cli, fetched, home):
    def flags():
        with server.client() as client:
            client.select_folder("INBOX", readonly=True)
            return client.get_flags(client.search())

    server.add(letter("read", ASKS, days=1.01), flags=(r"\Seen", r"\Flagged"))
    server.add(letter("flagged-answered", ASKS), flags=(r"\Answered",))
    server.add(letter("deleted", ASKS), flags=(r"\Deleted",))
    put(server, letter("old", ASKS, days=100), days=100)
    before = flags()
    assert inbox(cli) == (0, ["plan", "read"], "")
    assert flags() == before and len(fetched) == 3
    server.add(my_letter("reply", "Here it is.", days=0, In_Reply_To="<plan@test>"), folder=SENT)
    assert inbox(cli) == (0, ["read"], "") and len(fetched) == 4
    database.close()
    assert not any(PASSWORD.encode() in file.read_bytes() for file in home.rglob("[!.]*") if file.is_file())


def test_an_answer_that_was_deleted_still_answered(server, cli):
    server.add(my_letter("quote", "What would it cost?", days=9), folder=SENT)
    server.add(letter("price", "About forty pounds.", In_Reply_To="<quote@test>"))
    inbox(cli)
    with server.client() as client:
        client.select_folder("INBOX")
        client.delete_messages(client.search())
        client.expunge()
    report = cli("inbox", "--no-model", "--json").json
    assert report["needs_reply"] == report["waiting"] == []
    assert not database.connection().execute("SELECT 1 FROM mail WHERE data LIKE '%forty%'").fetchall()


def test_a_new_uidvalidity(server, cli, scripted):
    server.add(my_letter("hello", "Thanks.", days=9), folder=SENT)
    cli("inbox")
    calls = len(scripted.opinions)
    for file in (server.folder / "mail").glob("dovecot*"):
        file.unlink()
    (server.folder / "mail/dovecot-uidlist").write_text("3 V7 N1\n")
    (server.folder / "mail/dovecot-uidlist").chmod(0o666)
    report = cli("inbox", "--json").json
    assert [item["subject"] for item in report["needs_reply"]] == ["plan"]
    assert "UIDVALIDITY" in " ".join(report["hints"]) and len(scripted.opinions) == calls > 0


@pytest.mark.parametrize(
    ("settings", "said"),
    [
        ("IMAP_PASSWORD=not-the-password\nSSL_CERT_FILE={cert}", "refused the password of ada@example.org"),
        ("SSL_CERT_FILE={cert}", "There is no password"),
        ("IMAP_PASSWORD_COMMAND=/no/such/program", "IMAP_PASSWORD_COMMAND can't be run"),
    ],
)
def test_a_fault_is_named_and_the_last_copy_used(server, cli, home, settings, said):
    inbox(cli)
    (home / ".env").write_text(settings.format(cert=server.folder / "cert.pem", password=PASSWORD))
    code, subjects, warnings = inbox(cli)
    assert (code, subjects) == (3, ["plan"]) and said in warnings and "Its copy of 20" in warnings
    assert said in cli("doctor").out


@contextmanager
def relay(port, allowed):
    """Passes connections on, and cuts each after `allowed[0]` bytes from the server."""

    def pump(source, sink, most):
        with suppress(OSError):
            while (data := source.recv(4096)) and (most := most - len(data)) > 0:
                sink.sendall(data)
        with suppress(OSError):
            sink.shutdown(socket.SHUT_RDWR)

    def serve():
        with suppress(OSError):
            while True:
                with listener.accept()[0] as near, socket.create_connection(("127.0.0.1", port)) as far:
                    threading.Thread(target=pump, args=(near, far, 10**9), daemon=True).start()
                    pump(far, near, allowed[0])

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=serve, daemon=True).start()
        yield listener.getsockname()[1]


def test_a_dropped_connection_keeps_what_came(server, cli, fetched, monkeypatch, home):
    monkeypatch.setattr(folder, "MESSAGES_A_BATCH", 2)
    server.add(*(letter(f"long-{n}", f"{ASKS}\n\n" + "Some words.\n" * 1000) for n in range(9)))
    allowed = [60_000]
    with relay(server.port, allowed) as port:
        use(home, server.url.replace(str(server.port), str(port)))
        code, subjects, warnings = inbox(cli)
        assert code == 3 and "dropped" in warnings and 0 < len(subjects) < 10
        allowed[0] = 10**9
        code, subjects, warnings = inbox(cli)
    assert (code, len(subjects)) == (0, 10) and len(fetched) == 12


def report_of(cli, *options):
    return cli("inbox", "--no-model", "--json", *options).json


def move(server, subject, source, target=None):
    with server.client() as client:
        client.select_folder(source)
        uids = client.search(["SUBJECT", subject])
        if target:
            client.copy(uids, target)
        client.delete_messages(uids)
        client.expunge()


def test_a_draft_in_gmails_all_mail_is_no_answer(server, cli):
    draft = my_letter("draft", "Hi Bo, I", days=0, In_Reply_To="<plan@test>")
    put(server, letter("plan", ASKS), draft, folder="[Gmail].All Mail")
    put(server, draft, folder="[Gmail].Drafts")
    assert inbox(cli) == (0, ["plan"], "")
    move(server, "draft", "[Gmail].Drafts")
    move(server, "draft", "[Gmail].All Mail")
    assert inbox(cli) == (0, ["plan"], "")
    put(server, draft, folder=SENT)
    assert inbox(cli) == (0, [], "")


def test_a_draft_is_known_without_its_folder(server, cli):
    put(server, my_letter("hello", "Thanks.", days=9), folder=SENT)
    for name in ("[Gmail].All Mail", "Trash"):
        put(server, my_letter(name[-4:], "Hi Bo, I", days=0, In_Reply_To="<plan@test>"), folder=name)
    assert inbox(cli) == (0, ["plan"], "")


def test_filed_mail_needs_you_and_any_answer_ends_a_wait(server, cli):
    for name in ("Work", "Work.Clients", "Archive", "Trash", "Junk", "Drafts"):
        put(server, letter(name, ASKS), folder=name)
    put(server, *(my_letter(f"asked-{name}", ASKS, days=9) for name in ("Work", "Trash", "nobody")), folder=SENT)
    for name in ("Work", "Trash"):
        put(server, letter(f"answer-{name}", "A zebra.", In_Reply_To=f"<asked-{name}@test>"), folder=name)
    move(server, "answer-Work", "Work", "Archive")
    report = report_of(cli)
    assert {item["subject"] for item in report["needs_reply"]} == {"plan", "Work", "Work.Clients"}
    assert [item["subject"] for item in report["waiting"]] == ["asked-nobody"]
    assert (
        not database.connection().execute("SELECT 1 FROM mail WHERE role = 'trash' AND data LIKE '%zebra%'").fetchall()
    )


def test_gmails_labels_repeat_a_message_and_outlast_its_archiving(server, cli, fetched):
    large = letter("large", f"{ASKS}\n\n" + "Some words.\n" * 10_000)
    for name in ("INBOX", "Work", "[Gmail].All Mail", "[Gmail].Starred"):
        put(server, large, folder=name)
    assert sorted(inbox(cli)[1]) == ["large", "plan"] and len(fetched) == 5  # The whole of it comes once.
    move(server, "large", "INBOX")
    assert inbox(cli) == (0, ["plan"], "")


def test_on_a_server_the_folder_counts_and_not_a_header_of_labels(server, cli):
    put(server, letter("imported", ASKS, X_Gmail_Labels="Inbox"), folder="Archive")
    put(server, letter("restored", ASKS, X_Gmail_Labels="Sent"))
    assert sorted(inbox(cli)[1]) == ["plan", "restored"]


def test_a_sent_folder_by_name_yields_to_the_flagged_one(server, cli):
    put(server, letter("invoice", ASKS), folder="Sent")
    assert sorted(inbox(cli)[1]) == ["invoice", "plan"]


def test_other_users_folders_are_not_read():
    folders = [((), b"/", name) for name in ("INBOX", "Work", "Kollegen/bob/Sent", "Kollegen/bob/INBOX", "Team/News")]
    spaces = ((("", "/"),), (("Kollegen/", "/"),), (("Team/", "/"),))
    client = SimpleNamespace(has_capability=bool, namespace=lambda: spaces, list_folders=lambda: folders)
    assert imap.folders_of(client, None) == {"INBOX": "inbox", "Work": "filed"}


def test_a_message_is_found_by_its_arrival(server, cli):
    undated = re.sub(rb"Date: .*\n", b"", letter("undated", ASKS))
    put(server, undated, letter("behind", ASKS, days=365), letter("ahead", ASKS, days=-5), days=2)
    long_ago = format_datetime(datetime.now(UTC) - timedelta(400))
    put(server, letter("moved", ASKS, days=400, Received=f"from a by b; {long_ago}"))
    since = {item["subject"]: item["since"] for item in report_of(cli)["needs_reply"]}
    assert since.pop("plan") and since == dict.fromkeys(
        ["undated", "behind", "ahead"], str(date.today() - timedelta(2))
    )


def test_old_mail_with_a_new_time_is_fetched_once(server, cli, fetched):
    put(server, letter("moved", ASKS, Received=f"by b; {format_datetime(datetime.now(UTC) - timedelta(400))}"))
    assert inbox(cli) == inbox(cli) == (0, ["plan"], "") and len(fetched) == 2


def test_a_folder_in_the_address_stands_for_the_inbox(server, cli, home):
    put(server, letter("work", ASKS), folder="Work.Café")
    use(home, f"{server.url}/Work/Caf%C3%A9")
    assert inbox(cli) == (0, ["work"], "")
    use(home, f"{server.url}/Wrok")
    code, _, warnings = inbox(cli)
    assert code == 3 and "has no folder 'Wrok'" in warnings


def test_an_unreadable_folder_does_not_stop_the_account(server, cli):
    put(server, my_letter("hello", "Thanks."), folder=SENT)
    (server.folder / "mail" / f".{SENT}").chmod(0)
    try:
        code, subjects, warnings = inbox(cli)
    finally:
        (server.folder / "mail" / f".{SENT}").chmod(0o700)
    assert (code, subjects) == (3, ["plan"]) and f"The folder {SENT} of" in warnings


def test_a_message_that_the_server_withholds_is_a_gap(server, cli, monkeypatch):
    def without_bodies(client, uids, parts):
        return {uid: found | {b"BODY[]<0>": None} for uid, found in fetch(client, uids, parts).items()}

    fetch = imap.IMAPClient.fetch
    with monkeypatch.context() as patched:
        patched.setattr(imap.IMAPClient, "fetch", without_bodies)
        assert "withheld" in report_of(cli)["gaps"][0]
    assert inbox(cli) == (0, ["plan"], "")


def test_a_half_read_account_never_looks_quiet(server, cli, home):
    move(server, "plan", "INBOX")
    put(server, my_letter("hello", "Thanks."), folder=SENT)
    put(server, letter("roof", "The roofers charge 900 euros.\n\n" + "Some words.\n" * 5000))
    allowed = [30_000]
    with relay(server.port, allowed) as port:
        use(home, server.url.replace(str(server.port), str(port)))
        report = report_of(cli)
        shown = [Path(report["file"]).read_text(), (home / "output/today.html").read_text()]
        assert all("Not all of your mail was read" in text and "none needs" not in text for text in shown)
        assert "Its copy" not in report["gaps"][0]
        assert push(interactions.recent(limit=1), titles=False) == "Inbox: not all mail was read (1 warning)"
        allowed[0] = 10**9
        assert "900 euros" in cli("ask", "what do the roofers charge", "--no-model").out


@pytest.mark.parametrize("stalls_at", [b"CAPABILITY", b"EXAMINE"])
def test_a_dribbling_server_is_left_at_the_deadline(home, cli, mailbox, stalls_at):
    def serve():
        with suppress(OSError), listener.accept()[0] as near:
            near.sendall(b"* OK\r\n")
            for line in near.makefile("rb"):
                while stalls_at in line:
                    near.sendall(b"* OK still here\r\n")
                    time.sleep(0.05)
                data = b'* LIST () "/" INBOX' if b"LIST" in line else b"* CAPABILITY IMAP4rev1"
                near.sendall(b"%s\r\n%s OK done\r\n" % (data, line.split()[0]))

    mailbox(letter("plan", ASKS))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=serve, daemon=True).start()
        accounts = ["mail/Inbox", f"imap://ada@127.0.0.1:{listener.getsockname()[1]}"]
        (home / "daybreak.toml").write_text(f"deadline_minutes = 0.1\n[mail]\naccounts = {accounts}\n")
        (home / ".env").write_text("IMAP_PASSWORD=anything-at-all\n")
        code, subjects, warnings = inbox(cli)
    assert (code, subjects) == (3, ["plan"]) and "not time to read all of ada at" in warnings


def test_a_held_request_is_followed_into_another_folder(server, cli):
    put(server, letter("other", "Thanks."), folder="Work")
    put(server, letter("other", "Thanks."), folder="Archive")
    inbox(cli)
    with morning_of(date.today() + timedelta(60)):
        inbox(cli)
    with morning_of(date.today() + timedelta(120)):
        move(server, "plan", "INBOX", "Work")
        assert inbox(cli) == (0, ["plan"], "")
        move(server, "plan", "Work", "Archive")
        assert inbox(cli) == (0, [], "") and not mail.held()


def test_an_account_on_the_command_line_gets_no_configured_password(server, cli):
    code, _, warnings = inbox(cli, "--mail", server.url.replace("ada%40", "club%40"))
    assert code == 3 and "There is no password for club" in warnings
    assert "club" not in (server.folder / "log").read_text()


def test_a_password_in_a_bare_address_is_kept_nowhere(cli, home):
    code, _, warnings = inbox(cli, "--mail", f"ada:{PASSWORD}@127.0.0.1")
    database.close()
    assert code == 3 and "Take the password out" in warnings
    assert not any(PASSWORD.encode() in file.read_bytes() for file in home.rglob("*") if file.is_file())
    assert push(interactions.recent(limit=1), titles=False).startswith("Inbox: no mail could be read")
