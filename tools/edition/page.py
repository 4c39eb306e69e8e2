"""today.html: the whole edition as one page that loads nothing."""

from datetime import date, datetime
from pathlib import Path
from urllib.parse import quote

from memory import outputs, ratings
from tools.briefing.wording import long_date
from tools.edition.contents import Edition, edition_of, latest_day, waiting_runs
from tools.edition.feed import FEED_NAME, PAGE_NAME, atom_feed
from tools.edition.templating import environment
from tools.edition.timeline import lay_out
from tools.runtime.files import write_atomic
from tools.runtime.settings import Settings
from tools.schedule.overview import AgentStatus, overview
from tools.text import printable
from tools.web.links import plain_link


def refresh(settings: Settings) -> None:
    """Write the page and the feed anew."""
    for name, text in ((PAGE_NAME, render(settings)), (FEED_NAME, atom_feed(settings))):
        path = settings.output_dir / name
        outputs.record(path.resolve(), "always replaced", "edition")  # so that scans of a vault pass it by
        write_atomic(path, text)


def render(settings: Settings, day: date | None = None, controls: bool = False) -> str:
    """The edition of `day`, or the latest. With `controls`, it has the links and forms of `daybreak serve`."""
    now = datetime.now(settings.zone)
    edition = edition_of(day or latest_day(now.date()))
    is_front_page = day is None or day == now.date()
    status = overview(settings, now) if is_front_page else []
    waiting = waiting_runs(now.date()) if is_front_page else []
    rated = {(rating.subject, rating.kind) for rating in ratings.load()} if controls else set()
    template = environment().get_template("page.html")
    page = template.render(
        edition=edition,
        briefing=edition.briefing,
        timeline=lay_out(edition.briefing.events) if edition.briefing else None,
        now=now,
        notices=_notices(edition, status, is_late=is_front_page and edition.day != now.date()),
        status=status,
        desk=[*waiting, *(run for run in edition.others if run not in waiting)],
        waiting=waiting,
        controls=controls,
        is_rated=lambda url, kind: (plain_link(url), kind) in rated,
        file_link=lambda file: ("/files/" if controls else "") + quote(Path(file).name),
    )
    return printable(page)


def _notices(edition: Edition, status: list[AgentStatus], *, is_late: bool) -> list[str]:
    """Everything that went wrong, each said once."""
    told = edition.briefing.trouble if edition.briefing else []
    late = [f"This is the edition of {long_date(edition.day)}. Today’s has not been written yet."] if is_late else []
    # A report that was written names its own warnings.
    failed = [row for row in status if row.problem and not row.told and "with warnings" not in row.result]
    warnings = [warning for warning in edition.warnings if not any(warning[:100] in line for line in told)]
    return [*late, *(f"{row.agent.capitalize()}: {row.problem}" for row in failed), *told, *warnings]
