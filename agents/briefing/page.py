"""The briefing on the day's page."""

from datetime import date

from agents.briefing.report import BriefingReport
from agents.briefing.timeline import lay_out
from agents.runner.page.contents import PagePart
from memory.interactions import Interaction
from tools.report.blocks import Link


def part(runs: list[Interaction], today: date | None) -> PagePart:
    if not runs:
        return PagePart()
    briefing = BriefingReport.model_validate(runs[-1].data)
    dateline, credits = [], []
    if weather := briefing.weather:
        dateline = [f"{weather.place}: {weather.outlook}"]
        dateline += [f"Daylight {weather.sunrise}–{weather.sunset}"] if weather.sunrise and weather.sunset else []
        credits = [("Weather by", Link("Open-Meteo.com", "https://open-meteo.com/"))]
    return PagePart({"briefing": briefing, "timeline": lay_out(briefing.events)}, dateline, credits, briefing.trouble)
