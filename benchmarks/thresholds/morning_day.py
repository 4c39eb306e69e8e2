"""Scores of the briefing's focus, its meeting prep and the days in tasks' titles."""

import re
import tomllib
from copy import copy
from datetime import date
from functools import cache
from pathlib import Path

from agents.briefing.facts import Facts, find_notices
from agents.briefing.focus import focus_items, ranked_candidates
from agents.briefing.meeting_prep import prep_by_meeting
from agents.inbox.report import Item
from benchmarks import briefing_focus, briefing_prep
from benchmarks.briefing_lists import TODAY
from benchmarks.thresholds.morning_mail import WRONG_COST, people_with, person, rehearsal, report_of
from tools.personal.day import read_calendars, read_tasks, reader_for
from tools.personal.tasks.phrases import judged_deadlines
from tools.personal.tasks.task import Task
from tools.run import Run

TITLES = tomllib.loads((Path(__file__).parents[1] / "briefing_titles.toml").read_text("utf-8"))["titles"]


def days_in_titles() -> float:
    """Tasks that get the due date that their title names, less 1.5 for each that gets another."""
    score = 0.0
    with rehearsal(TODAY) as run:
        for title, day in TITLES:
            for task in judged_deadlines([Task(title)], reader_for(run), run.model)[0].values():
                score += 1 if day and task.due == TODAY.replace(day=day) else -WRONG_COST
    return score


def meeting_notes() -> float:
    """Meetings that get their own note, less 1.5 for each that gets another."""
    score = 0.0
    with rehearsal(date.fromisoformat(briefing_prep.DAY)) as run:
        for name in briefing_prep.VAULTS:
            _, vault, _, calendar = briefing_prep.write_vault(run.settings.path("."), name)
            lists, wanted = read_tasks(run, [vault]), briefing_prep.wanted_in(name)
            facts = Facts(run, lists, read_calendars(run, run.today, [calendar]), [])
            for event, prep in prep_by_meeting(facts, lists[0].entries, reader_for(run), run.model).items():
                if quoted := " ".join(line.quote for line in prep):
                    score += 1 if (wanted[event.title] or "\0") in quoted else -WRONG_COST
    return score + sum(map(_notes_of_a_person, people_with("prep")))


def _notes_of_a_person(folder: Path) -> float:
    who = person(folder)
    with rehearsal(who.day, who.settings) as run:
        found = prep_by_meeting(who.facts, who.notes, reader_for(run), run.model)
    files = [(prep[0].file, who.labels["prep"].get(event.title, "")) for event, prep in found.items() if prep]
    return sum(1 if Path(file) == folder / wanted else -WRONG_COST for file, wanted in files)


@cache
def _sample_day(number: int) -> Facts:
    with rehearsal(TODAY, '[briefing]\ncalendars = "day.ics"') as run:
        briefing_focus.write_day(run.settings.path("."), number)
        return Facts(run, read_tasks(run), read_calendars(run, TODAY), [])


def _focus_titles(facts: Facts, mail: list[Item], run: Run) -> list[str]:
    return [item.title for item in focus_items(ranked_candidates(facts, mail, run.model, run.model), facts, None)]


def _focus_of_sample_days() -> float:
    days = {title: _sample_day(number) for number, ((title, *_), _) in enumerate(briefing_focus.CASES["days"])}
    score = 0.0
    with rehearsal(TODAY) as run:
        for wanted, facts in days.items():
            titles = _focus_titles(facts, [], run)
            score += 1 / (titles.index(wanted) + 1) if wanted in titles else 0
    return score


@cache
def _mail_and_facts(folder: Path) -> tuple[list[Item], Facts]:
    who = person(folder)
    with rehearsal(who.day, who.settings) as run:
        inbox, facts = report_of(who, run), copy(who.facts)
        facts.notices = find_notices(facts, inbox, run)
    lists = inbox.sections()
    return [*lists["Needs you"], *lists["Dated"], *(item for item in inbox.promised if item.due)], facts


def _focus_of_a_person(folder: Path) -> float:
    who, (mail, facts) = person(folder), _mail_and_facts(folder)
    with rehearsal(who.day, who.settings) as run:
        titles = _focus_titles(facts, mail, run)
    wanted, unwanted = (re.compile("|".join(who.labels[key]), re.IGNORECASE) for key in ("must_lead", "never_lead"))
    return len(list(filter(wanted.search, titles))) - WRONG_COST * len(list(filter(unwanted.search, titles[:3])))


def focus() -> float:
    """A person's things that must lead and are in the focus, and 1 over the place of a sample day's chief task."""
    return _focus_of_sample_days() + sum(map(_focus_of_a_person, people_with("must_lead")))
