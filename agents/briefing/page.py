"""The briefing on the day's page."""

from datetime import date

from agents.briefing.report import BriefingReport
from agents.briefing.timeline import lay_out
from agents.runner.page.contents import PagePart
from agents.runner.page.papers import Paper
from agents.runner.reruns import standing_reports
from memory.interactions import Interaction
from tools.personal.notes.obsidian import address_of
from tools.report.blocks import Link


def part(runs: list[Interaction], today: date | None) -> PagePart:
    if not runs:
        return PagePart()
    # One that was given other sources on the command line does not push the usual one aside.
    *others, shown = sorted(standing_reports(runs), key=lambda run: (run.input == "{}", run.id))
    briefing = BriefingReport.model_validate(shown.data)
    dateline, credits = [], []
    if weather := briefing.weather:
        dateline = [f"{weather.place}: {weather.outlook}"]
        dateline += [f"Daylight {weather.sunrise}–{weather.sunset}"] if weather.sunrise and weather.sunset else []
        credits = [("Weather by", Link("Open-Meteo.com", "https://open-meteo.com/"))]
    timeline = lay_out(briefing.events, [notice for notice in briefing.notices if notice.day == briefing.date])
    values: dict[str, object] = {"briefing": briefing, "timeline": timeline, "address": address_of}
    values["prepared"] = [event for event in briefing.events if event.prep or event.mail]
    return PagePart(values, dateline, credits, briefing.trouble, on_desk=list(map(Paper.of, others)))
