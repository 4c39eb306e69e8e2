"""The daily digest: many items in, the few new stories that matter out."""

import sys
from pathlib import Path
from typing import Annotated

if not __package__:  # Run as a script, it uses the packages beside it, whatever is installed.
    sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
    from agents.runner.script_guard import guard_script

    guard_script("digest")

import typer

from agents.digest.declaration import DECLARATION, DigestSettings
from agents.digest.edition import parts_of, record_of
from agents.digest.feeds import kept_secret, locate
from agents.digest.gather import gather
from agents.digest.journal import commit_after_write, new_items
from agents.digest.personal_matches import concerns_of
from agents.digest.pool import StoryPool
from agents.digest.ratings import current_ratings
from agents.digest.report import DigestReport
from agents.digest.selection import select
from agents.digest.summaries import summarise
from agents.runner.agent import Agent
from memory.home import home
from memory.items import delivered_on
from tools.run import Run
from tools.text import one_line


def digest(
    run: Run,
    feed: Annotated[
        list[str] | None,
        typer.Option(metavar="PATH_OR_URL", help="A feed, an OPML list or a site. Repeatable.", callback=kept_secret),
    ] = None,
    topic: Annotated[
        list[str] | None, typer.Option(metavar="TEXT", help="A topic to search for and rank by. Repeatable.")
    ] = None,
    list_all: Annotated[
        bool, typer.Option("--all", help="List every new story, not only those that earned a place.")
    ] = False,
) -> DigestReport:
    """Write the new stories that matter, from your feeds, newsletters and topics. Tick its boxes to teach it.

    \b
    Examples:
      daybreak digest
      daybreak digest --feed subscriptions.opml --feed https://example.com/blog
      daybreak digest --topic "local language models" --all
    """
    settings = run.settings.of(DigestSettings)
    feeds = [locate(name, Path.cwd() if feed else home()) for name in feed or settings.feeds]
    topics = _distinct_lines(topic or settings.topics)
    if not feeds and not topics:
        run.hint("No feeds or topics are set up. Add them under [digest] in daybreak.toml, or pass --feed or --topic.")

    # Gather
    items = gather(run, feeds, topics)
    new = new_items(run, items)
    ratings = current_ratings(run.today, remember=not run.rehearsal)
    report = DigestReport(
        date=run.today,
        time=f"{run.now:%H:%M}",
        items_read=len(items),
        items_new=len(new),
        newsletter_items=sum(marked.item.is_newsletter for marked in new),
        earlier=parts_of(delivered_on(run.today)),
    )
    if not new:
        return report

    # Think
    pool = StoryPool(run, [marked.item for marked in new], ratings, topics, _distinct_lines(settings.mute))
    chosen = select(pool, concerns_of(run, pool.items), run.now, settings.stories, list_all=list_all)

    # Write
    summarise(run, [candidate for candidate in chosen if candidate.place == "top"])
    record = record_of(run, pool, chosen)
    commit_after_write(run, new, record)
    for part in parts_of(story for story in record.stories if story.place != "passed"):
        report.stories, report.headlines = part.stories, part.headlines
    report.stories_found = len(chosen)
    return report


def _distinct_lines(subjects: list[str]) -> list[str]:
    return list(dict.fromkeys(filter(None, map(one_line, subjects))))


AGENT = Agent(DECLARATION, digest)

if __name__ == "__main__":
    AGENT.main()
