"""What the day's page adds to the user's own files, as passages: the day's list, the stories and the markets."""

from collections.abc import Iterator
from datetime import date

from agents.briefing.marking import days_briefing
from agents.digest.page import stories_in
from agents.inbox.marks import current_marks
from agents.runner.page.contents import runs_of
from tools.evidence.passages import Document, Passage


def page_passages(today: date) -> Iterator[Passage]:
    if briefing := days_briefing(today):
        marks = current_marks()
        left = [f"{one.title}. {one.why}" for one in briefing.focus if not one.state(marks, today)]
        if left:
            yield _passage("Today's page, the list of what to do first", "\n".join(left), today)
        if weather := briefing.weather:
            yield _passage("Today's page, the weather", f"{weather.place}: {weather.outlook}.", today)
    runs = runs_of(today)
    for story in stories_in([run for run in runs if run.agent == "digest"]):
        yield _passage(f"Today's page, the news: {story.title}", story.summary or story.title, today)
    for market in [run for run in runs if run.agent == "market" and run.data["outlook"]][-1:]:
        yield _passage("Today's page, the markets", market.data["outlook"], today)


def _passage(title: str, text: str, today: date) -> Passage:
    return Passage(text, Document(title, text, published=today))
