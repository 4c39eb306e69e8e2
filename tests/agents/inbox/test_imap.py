"""Against a real Dovecot."""

import socket
import threading
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta

import pytest

from memory import database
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

    server.add(letter("read", ASKS), flags=(r"\Seen", r"\Flagged"))
    server.add(letter("flagged-answered", ASKS), flags=(r"\Answered",))
    server.add(letter("deleted", ASKS), flags=(r"\Deleted",))
    put(server, letter("old", ASKS, days=100), days=100)
    before = flags()
    assert inbox(cli) == (0, ["read", "plan"], "")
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
    monkeypatch.setattr(folder, "BATCH", 2)
    server.add(*(letter(f"long-{n}", f"{ASKS}\n\n" + "Some words.\n" * 1000) for n in range(9)))
    allowed = [60_000]
    with relay(server.port, allowed) as port:
        use(home, server.url.replace(str(server.port), str(port)))
        code, subjects, warnings = inbox(cli)
        assert code == 3 and "dropped" in warnings and 0 < len(subjects) < 10
        allowed[0] = 10**9
        code, subjects, warnings = inbox(cli)
    assert (code, len(subjects)) == (0, 10) and len(fetched) == 12
