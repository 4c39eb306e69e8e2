"""Scores of the inbox, of the notices that its mail gives, and of drafted replies."""

import json
import re
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC, date, datetime, time
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple
from unittest import mock

from agents.briefing.facts import Facts, find_notices
from agents.inbox import judging, replying
from agents.inbox.judging import Judge, without_greeting
from agents.inbox.reading import sentences_of, without_footers
from agents.inbox.report import InboxReport
from agents.mail_triage import inbox
from agents.runner.catalog import load_settings
from benchmarks.common import scratch_home
from benchmarks.day_of_a_person import Score, inbox_scores
from benchmarks.inbox import DAY, MAILBOXES, write_sample_mailbox
from benchmarks.requests_of_a_person import settings_of
from benchmarks.thresholds.sweep import people
from memory.message import Mail
from tests.support.mail import letter
from tools.days import WEEK
from tools.model.client import Model
from tools.personal.day import read_calendars, read_tasks
from tools.personal.mail.accounts import Mailbox, read_mailbox
from tools.personal.mail.parsing import read_mail
from tools.personal.notes.dated import Entry
from tools.run import Run

WRONG_COST = 1.5
EXCHANGES = tomllib.loads((MAILBOXES / "exchanges.toml").read_text("utf-8"))


@contextmanager
def rehearsal(day: date = DAY, settings: str = "") -> Iterator[Run]:
    """A run on that day's morning, in an empty home with these settings."""
    with scratch_home(settings):
        loaded = load_settings()
        now, model = datetime.combine(day, time(8), loaded.zone), Model("inbox", loaded, private=True)
        yield Run("inbox", 1, loaded, now, model, rehearsal=True, on_stage=lambda _: None)
        assert not model.failures, model.failures


def points(scores: list[Score]) -> float:
    return sum(len(found) - WRONG_COST * len(false) for _, _, found, false in scores)


class Person(NamedTuple):
    labels: dict[str, Any]
    mailbox: Mailbox
    facts: Facts
    notes: list[Entry]
    settings: str

    @property
    def day(self) -> date:
        return self.facts.today


@cache
def person(source: Path | str) -> Person:
    """The labels, mail, tasks and events in a person's folder, or in the sample mailbox of that name."""
    if isinstance(source, Path):
        labels, settings = json.loads((source / "expected.json").read_bytes()), settings_of(source)
    else:
        labels = {"day": str(DAY)}
        settings = 'timezone = "UTC"\n[briefing]\ncalendars = "week.ics"\n[mail]\naccounts = ["mail"]'
    with rehearsal(date.fromisoformat(labels["day"]), settings) as run:
        if isinstance(source, str):
            labels |= write_sample_mailbox(source, run.settings.path("."))
        lists = read_tasks(run)
        notes = [entry for found in lists for entry in found.entries]
        facts = Facts(run, lists, read_calendars(run, run.today + WEEK), [])
        return Person(labels, read_mailbox(run, looks_back=True), facts, notes, settings)


def people_with(label: str) -> list[Path]:
    return [folder for folder in people() if label in json.loads((folder / "expected.json").read_bytes())]


def report_of(who: Person, run: Run) -> InboxReport:
    with mock.patch("agents.mail_triage.read_mailbox", return_value=who.mailbox):
        return inbox(run)


def unquoted_report_of(who: Person, run: Run) -> InboxReport:
    """The report with every sentence as a quote. Picking them changes no list, and takes most of the model's time."""
    with mock.patch.object(judging, "point_at", lambda model, text, sentences, wanted: list(range(len(sentences)))):
        return report_of(who, run)


def list_scores(source: Path | str) -> list[Score]:
    who = person(source)
    with rehearsal(who.day, who.settings) as run:
        report = unquoted_report_of(who, run).model_dump()
    return list(inbox_scores(report, who.labels | {"second_requests": []}))


def inbox_lists() -> float:
    """Messages in their right list, less 1.5 for each in a wrong one, and the score of the exchanges."""
    return _exchanges() + sum(map(points, [*map(list_scores, people_with("dated")), list_scores("baker")]))


def notice_score(source: Path | str) -> Score:
    who = person(source)
    about = {row["id"]: row["about"] for row in who.labels["changes"]}
    with rehearsal(who.day, who.settings) as run:
        found = find_notices(who.facts, unquoted_report_of(who, run), run)
    right = [told.id for told in found if re.search(about.get(told.id, "^$"), told.about, re.IGNORECASE)]
    return "changes", list(about), right, [f"{told.id} {told.about}" for told in found if told.id not in right]


def notices() -> float:
    """Mails beside the event or task that they change, less 1.5 for each beside another."""
    return points([*map(notice_score, people_with("changes")), notice_score("florist")])


def mail_with(text: str) -> Mail:
    return replace(read_mail(letter("A question", ""), datetime.now(UTC)), text=text)


def own_words() -> float:
    """Messages that keep what they say, less 0.5 for each that also keeps a greeting, footer or outdated subject."""
    rows = tomllib.loads((MAILBOXES / "signed.toml").read_text("utf-8"))["mail"]
    messages = without_footers([replace(mail_with(text), subject=subject) for subject, text, _, _ in rows])
    score = 0.0
    for mail, (_, _, wanted, unwanted) in zip(messages, rows, strict=True):
        said = " ".join(without_greeting(sentences_of(mail)))
        score += (wanted in said) - 0.5 * bool(unwanted and unwanted in said)
    return score


def _exchanges() -> float:
    """Later messages that are rightly taken to postpone, settle or deliver, or not to. Hiding an open one costs 1.5."""
    score = 0.0
    with rehearsal() as run:
        judge = Judge(run.model)
        for kind, verdict in {"postponed": judge.postpones, "settled": judge.settles, "kept": judge.keeps}.items():
            for first, later, label in EXCHANGES[kind]:
                is_open = label == (kind == "postponed")
                score += 1 if verdict(mail_with(later), mail_with(first)) == label else -WRONG_COST * is_open
    return score


def replies() -> float:
    """Drafts that have all the user's points and no others, less 1.5 for each other. Their own words count nothing."""
    score = 0.0
    with rehearsal() as run:
        for text, note, wanted, unwanted in EXCHANGES["replies"]:
            if draft := replying._checked_draft(mail_with(text), None, note, run.model).lower():
                is_right = all(re.search(point, draft) for point in wanted) and not re.search(unwanted, draft)
                score += 1 if is_right else -WRONG_COST
    return score
