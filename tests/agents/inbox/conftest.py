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
def listed(cli):
    """The names of the letters in one of the report's lists."""

    def run(*options, part="needs_reply"):
        return [item["id"][1:].removesuffix("@test>") for item in cli("inbox", "--json", *options).json[part]]

    return run
