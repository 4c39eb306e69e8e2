import pytest

from tests.support.mail import mbox


@pytest.fixture
def mailbox(home):
    """Writes the inbox and the sent mail that the settings name."""
    (home / "mail").mkdir()
    (home / "daybreak.toml").write_text('[mail]\naccounts = ["mail/Inbox"]\n')

    def write(*received, sent=()):
        (home / "mail/Inbox").write_bytes(mbox(*received))
        (home / "mail/Sent").write_bytes(mbox(*sent))

    return write


@pytest.fixture
def model(scripted):
    """A model for which a question or a "please" asks, "due" is a deadline, and a kind's own name tells the rest."""

    def asks(text):
        return "?" in text or "please" in text.lower()

    def word(question, answers):
        text = question.rpartition("\n\n")[0]
        if "deadline" in answers:
            return "deadline" if "due" in text.lower() else "other"
        named = next((answer for answer in answers if answer in text), answers[-2])
        return "request" if "request" in answers and asks(text) else named

    scripted.agreement, scripted.word, scripted.points_at = 0.01, word, asks
    return scripted


@pytest.fixture
def listed(cli):
    """The names of the letters in one of the report's lists."""

    def run(*options, part="needs_reply"):
        return [item["id"][1:].removesuffix("@test>") for item in cli("inbox", "--json", *options).json[part]]

    return run
