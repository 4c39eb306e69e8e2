"""The briefing on the day's page."""

from datetime import date

from agents.briefing.focus import summary_after_marks
from agents.briefing.marking import by_standing
from agents.briefing.report import MARKED, BriefingReport
from agents.briefing.timeline import lay_out
from agents.inbox.marks import current_marks
from agents.runner.page.contents import PagePart
from agents.runner.page.papers import Paper
from memory.interactions import Interaction
from memory.marks import state_of
from tools.personal.notes.obsidian import address_of
from tools.report.blocks import Link


def part(runs: list[Interaction], today: date | None) -> PagePart:
    if not runs:
        return PagePart()
    *others, shown = by_standing(runs)
    briefing = BriefingReport.model_validate(shown.data)
    dateline, credits = [], []
    if weather := briefing.weather:
        dateline = [f"{weather.place}: {weather.outlook}"]
        dateline += [f"Daylight {weather.sunrise}–{weather.sunset}"] if weather.sunrise and weather.sunset else []
        credits = [("Weather by", Link("Open-Meteo.com", "https://open-meteo.com/"))]
    timeline = lay_out(briefing.events, [notice for notice in briefing.notices if notice.day == briefing.date])
    values: dict[str, object] = {"briefing": briefing, "timeline": timeline, "address": address_of}
    marks, day = current_marks(), today or briefing.date
    for event in briefing.events:
        event.mail = [letter for letter in event.mail if not letter.state(marks, day)]
    briefing.coming_week = [item for item in briefing.coming_week if item.key not in marks]
    left = [item for item in briefing.focus if not item.state(marks, day)]
    briefing.summary = summary_after_marks(briefing.summary, briefing.focus, left, briefing.date)
    values |= {"marks": marks, "today": day, "run": shown.id, "marked_heading": MARKED}
    values["state"] = lambda task: state_of(task.key, marks, day)
    values["by_state"] = lambda tasks: [
        [task for task in tasks if bool(state_of(task.key, marks, day)) == is_marked] for is_marked in (False, True)
    ]
    values["prepared"] = [event for event in briefing.events if event.prep or event.mail]
    return PagePart(values, dateline, credits, briefing.trouble, on_desk=list(map(Paper.of, others)))
