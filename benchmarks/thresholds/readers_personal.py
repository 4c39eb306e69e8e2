"""Scores how mail, a calendar's owner, misspelt settings and a model's one-word answers are read."""

import json
import random
import re
import string
import tomllib
from contextlib import suppress
from datetime import UTC, datetime
from email import message_from_bytes, policy
from email.message import EmailMessage
from functools import cache
from itertools import pairwise
from pathlib import Path
from unittest import mock

from agents.runner.catalog import load_settings
from benchmarks.common import SHARED, read_rows, scratch_home
from memory.errors import UsageError
from tools import env
from tools.formats.mime import read_contents
from tools.model.client import Model
from tools.model.errors import ModelError
from tools.personal.calendars.events import _owner_addresses
from tools.personal.calendars.ical import CalendarText
from tools.personal.mail.parsing import read_mail
from tools.personal.mail.quoting import answers_typed_into
from tools.text import sentences, words

MAIL = SHARED / "data/mail"
ROWS = tomllib.loads(Path(__file__).with_name("readers_rows.toml").read_text("utf-8"))
FRAME = ["Can't see the pictures? View it online", "Share with a friend", "Manage your settings", "Get our app"]


@cache
def _mails_with_two_versions() -> list[tuple[bytes, set[str], bool]]:
    """Messages, the words of their true text, and whether that is their own text or the whole."""
    expected = json.loads((MAIL / "samples/expected.json").read_text("utf-8"))
    chance, mails = random.Random(0), []
    for file in sorted(MAIL.glob("samples/*.eml")):
        message = message_from_bytes(file.read_bytes(), policy=policy.default)
        if not (message.get_body(["plain"]) and message.get_body(["html"])):
            continue
        if own := expected[file.name].get("new_text"):
            mails.append((file.read_bytes(), set(words(own)), True))
    for row in [row for row in read_rows(MAIL / "asks.jsonl") if 200 < len(row["text"]) < 1500][:60]:
        text, paragraph = row["text"], f"<p>{row['text'].replace('<', ' ')}</p>"
        opening = text[: int(len(text) * chance.choice([0, chance.uniform(0.1, 0.9)]))]
        # A plain part may hold only a notice, or the text's opening. Or it is whole, and the HTML adds a frame.
        stand_in = f"{opening}\nTo read this message, open it in your browser."
        frame = "".join(f"<p>{line}</p>" for line in chance.sample(FRAME, chance.randint(1, len(FRAME))))
        for plain, rich in ((stand_in, paragraph), (text, paragraph + frame)):
            message = EmailMessage()
            message["From"] = "a@example.org"
            message.set_content(plain)
            message.add_alternative(rich, subtype="html")
            mails.append((message.as_bytes(), set(words(text)), False))
    return mails


def mail_versions() -> float:
    """The sum of each message's likeness to its true text, as the share of their words that both have."""
    score = 0.0
    for data, true, is_own in _mails_with_two_versions():
        read = set(words(read_mail(data, datetime.now(UTC)).text if is_own else read_contents(data).text))
        score += len(read & true) / len(read | true)
    return score


@cache
def _quotes() -> list[tuple[str, str, str]]:
    """A quote, the message that it is said to quote, and the answer that was typed into it, if any."""
    texts = [row["text"] for row in read_rows(MAIL / "asks.jsonl") if len(sentences(row["text"])) > 3]
    chance, rows = random.Random(0), []
    for original, other in pairwise(texts):
        parts, answer = sentences(original), chance.choice(["Yes, that suits me.", "No, ask Priya.", "About forty."])
        kept = parts[: chance.choice([len(parts), len(parts), chance.randint(2, len(parts))])]  # The rest is deleted.
        at = chance.randrange(1, len(kept))
        rows.append((" ".join([*kept[:at], answer, *kept[at:]]), original, answer))
        rows.append((f"{other} {parts[-1]}", original, ""))  # another message with the same closing
    return rows


def typed_answers() -> float:
    """Answers found between the lines of a quote, less 2 for each quote whose old words are taken for an answer."""
    found = ((set(words(" ".join(answers_typed_into(quote, original)))), true) for quote, original, true in _quotes())
    return sum(1 if read <= set(words(true)) else -2 for read, true in found if read)


@cache
def _calendars() -> list[tuple[str, str]]:
    """Calendars that name no owner, each with its owner's address. Empty where the owner is on no invitation."""
    chance, calendars = random.Random(0), []
    for _ in range(300):
        owner = chance.choice(["owner@example.org", "owner@example.org", ""])
        # Some invitations reach the owner through a list. A close colleague, or a team's lead, is on many.
        shares = {owner: chance.choice([1, 1, 0.9, 0.7]), "close@example.org": chance.uniform(0.2, 0.9)}
        shares |= {f"other{number}@example.org": 0.2 for number in range(6)}
        has_hosts = bool(owner) or chance.random() < 0.5  # Some programs list only the guests whom the user adds.
        lines = ["BEGIN:VCALENDAR"]
        for number in range(chance.choice([1, 2, 3, 5, 8, 15, 30])):
            lines += ["BEGIN:VEVENT", f"UID:{number}", f"DTSTART:2020{number % 9 + 1:02}01T100000Z"]
            lines += [f"ATTENDEE:mailto:{at}" for at, share in shares.items() if at and chance.random() < share]
            lines += [f"ORGANIZER:mailto:host{number}@example.org"] * has_hosts + ["END:VEVENT"]
        calendars.append(("\n".join([*lines, "END:VCALENDAR"]), owner))
    return calendars


def calendar_owners() -> float:
    """Calendars whose owner is found, less 2 for each where another's answers would be taken for the user's."""
    found = ((_owner_addresses(CalendarText(text, "", UTC)), owner) for text, owner in _calendars())
    return sum(1 if addresses == {owner} else -2 for addresses, owner in found if addresses)


def _slips(name: str, chance: random.Random) -> list[str]:
    """The name with a letter dropped, doubled, changed or swapped with the next."""
    at = chance.randrange(len(name) - 1)
    pieces = (name[at + 1], name[at] * 2 + name[at + 1], chance.choice(string.ascii_uppercase) + name[at + 1])
    return [name[:at] + piece + name[at + 2 :] for piece in (*pieces, name[at + 1] + name[at])]


def misspelt_settings() -> float:
    """Misspelt names in .env that are caught, less 2 for each name of another program that stops the run."""
    chance, known = random.Random(0), re.findall(r"(?m)^# (\w+)=", env.ENV_EXAMPLE.read_text("utf-8"))
    worth = {slip: 1 for name in known for slip in _slips(name, chance)} | dict.fromkeys(
        ROWS["other_names"].split(), -2
    )
    score = 0
    for name, points in worth.items():
        with mock.patch.object(env, "env_file", return_value={name: ""}):
            try:
                env.check_env_file()
            except UsageError:
                score += points
    return score


def loose_questions() -> float:
    """Right answers to yes-or-no questions that are worded as a user's own agent might, less 2 for each wrong one."""
    score = 0
    with scratch_home():
        model = Model("", load_settings(), private=True)
        for label in ("yes", "no"):
            for question in ROWS[label]:
                with suppress(ModelError):
                    score += 1 if (model.chance_of_yes(question) > 0.5) == (label == "yes") else -2
    return score
