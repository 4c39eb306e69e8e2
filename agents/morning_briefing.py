"""The morning briefing: what to focus on, the meetings with their prep, the day's tasks, and what changed."""

import sys
from dataclasses import replace
from datetime import timedelta
from functools import partial
from pathlib import Path
from typing import Annotated

if not __package__:  # Run as a script, it uses the packages beside it, whatever is installed.
    sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
    from agents.runner.script_guard import guard_script

    guard_script("briefing")

import typer

from agents.briefing.agenda import listed_events
from agents.briefing.changes import DAYS_WATCHED, Changes
from agents.briefing.declaration import DECLARATION
from agents.briefing.facts import Facts, find_notices
from agents.briefing.focus import focus_items, ranked_candidates, summarise
from agents.briefing.marking import drop_spent_marks
from agents.briefing.meeting_prep import mail_by_meeting, prep_by_meeting
from agents.briefing.parts import TopStory, Upcoming, WaitingDraft
from agents.briefing.report import BriefingReport, keep_copy
from agents.briefing.weather import todays_weather
from agents.draft.verdicts import waiting_drafts
from agents.inbox.marks import days_report, open_mail, unmarked
from agents.inbox.report import MAILS_SHOWN
from agents.runner.agent import Agent
from agents.runner.schedule.incidents import untold_problems
from memory.items import top_stories
from tools.days import WEEK
from tools.personal.day import read_calendars, read_notes, read_tasks, reader_for, with_days_judged
from tools.personal.tasks.task import Task
from tools.run import Run
from tools.settings import settings_path

TOP_STORIES = 3

Tasks = Annotated[
    list[str] | None,
    typer.Option("--tasks", metavar="PATH", help="A list, a folder of notes, todoist or CalDAV. Repeatable."),
]
Calendars = Annotated[
    list[str] | None,
    typer.Option("--calendar", metavar="PATH_OR_URL", help="An .ics file or address, or CalDAV. Repeatable."),
]


def briefing(run: Run, tasks: Tasks = None, calendars: Calendars = None) -> BriefingReport:
    """Write today's briefing from your tasks and calendars.

    \b
    Examples:
      daybreak briefing
      daybreak briefing --date 2027-01-04 --no-model
      daybreak briefing --tasks ~/todo.txt --tasks ~/notes --calendar work.ics
    """
    run.stage("Reading tasks and calendars")
    run.named_sources = [*(tasks or []), *(calendars or [])]
    lists = read_tasks(run, tasks)
    # `daybreak briefing` means the same in every folder; the script also serves a checkout with its own list.
    if not lists and __name__ == "__main__" and Path("tasks.json").is_file():
        lists = read_tasks(run, ["tasks.json"])
    if not lists:
        run.hint(f'To add your tasks, put tasks = ["~/todo.txt"] under [briefing] in {settings_path()}.')
    agendas = read_calendars(run, run.today + timedelta(DAYS_WATCHED), calendars)
    notes = [entry for source in lists for entry in source.entries] + read_notes(run)
    weather = todays_weather(run)

    changes = Changes(run.today, lists, agendas)  # before the model's days, so that a run without it changes nothing
    lists = with_days_judged(run, lists)
    facts, inbox, mail = Facts(run, lists, agendas, []), days_report(run.today), open_mail(run.today)
    run.stage("Choosing the focus")
    on_mail = replace(run, model=run.model.for_inputs_of("inbox"))
    if inbox and (notices := find_notices(facts, inbox, on_mail)):
        facts = Facts(run, lists, agendas, notices)
    promises = unmarked([item for item in inbox.promised if item.due], run.today) if inbox else []
    candidates = ranked_candidates(facts, mail + promises, run.model, on_mail.model)
    focus = focus_items(candidates, facts, inbox)
    tasks_alone = focus_items([candidate for candidate in candidates if isinstance(candidate.thing, Task)], facts, None)
    run.stage("Looking up the meetings' notes")
    prep, letters = prep_by_meeting(facts, notes, reader_for(run), run.model), mail_by_meeting(facts.events, run)
    events = listed_events(facts.events, run.today, facts.notices)
    for event, listed in zip(facts.events, events, strict=True):
        listed.prep, listed.mail = prep.get(event, []), letters.get(event, [])
    if run.model.is_out_of_time or on_mail.model.is_out_of_time:
        run.hint("The model has yet to read some of your tasks, mail or notes. The next run goes on with them.")
    remarks = {item.id: item.who for item in mail} | {item.id: f"promised to {item.who}" for item in promises}
    dated_mail = [
        Upcoming(day=item.due, title=item.subject, start=None, remark=remarks[item.id], id=item.id, key=item.done_box)
        for item in mail + promises
        if item.due and run.today < item.due <= run.today + WEEK
    ]

    stories = top_stories(run.today, TOP_STORIES)
    day, every_task = facts.tasks, [task for source in lists for task in source.tasks]
    report = BriefingReport(
        date=run.today,
        time=f"{run.now:%H:%M}",
        trouble=untold_problems(run),
        summary=summarise(facts, focus, facts.notices),
        summary_without_mail=summarise(facts, tasks_alone, []),
        focus=focus,
        notices=facts.notices,
        open=len(day.open),
        overdue=list(map(day.listed, day.overdue)),
        due_today=list(map(day.listed, day.due_today)),
        planned=list(map(day.listed, day.planned)),
        waiting=list(map(day.listed, day.waiting)),
        marked=[day.listed(task) for task in every_task if task.is_marked],
        top=day.listed(day.doable[0]) if day.doable else None,
        events=events,
        declined=listed_events(facts.declined, run.today, ()),
        free=facts.free,
        coming_week=sorted(facts.coming_week() + dated_mail, key=lambda item: item.day),
        changes=changes.found,
        changes_since=changes.since,
        weather=weather,
        left_out=facts.left_out,
        unreadable=facts.unreadable,
        tasks_are_whole=facts.tasks_are_whole,
        calendar_is_whole=facts.calendar_is_whole,
        mail_gaps=inbox.gaps if inbox else [],
        mail=mail[:MAILS_SHOWN],
        more_mail=len(mail[MAILS_SHOWN:]),
        stories=[TopStory(title=story.title, url=story.url, is_newsletter=story.has_newsletter) for story in stories],
        drafts=[WaitingDraft(title=title, file=file.name) for title, file in waiting_drafts(run.today)],
    )
    run.after_write(changes.remember)
    if lists and not tasks and facts.tasks_are_whole:
        run.after_write(partial(drop_spent_marks, every_task, run.today))
    keep_copy(run, report)
    return report


AGENT = Agent(DECLARATION, briefing)

if __name__ == "__main__":
    AGENT.main()
