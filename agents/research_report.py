"""The research report: searches, reads, and answers a question with a quote and a source for every line."""

import sys
from pathlib import Path
from typing import Annotated

if not __package__:  # Run as a script, it uses the packages beside it, whatever is installed.
    sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
    from agents.runner.script_guard import guard_script

    guard_script("research")

import typer

from agents.research.conclusion import Conclusion, conclude
from agents.research.declaration import DECLARATION, ResearchSettings
from agents.research.library import Library
from agents.research.plan import make_inquiry
from agents.research.report import ResearchReport, research_report
from agents.runner.agent import Agent
from tools.run import Run


def research(
    run: Run,
    question: Annotated[str, typer.Argument(help="A question, or a topic for an overview.", show_default=False)],
    source: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="web, news, wikipedia, hackernews, arxiv or reddit. Repeat it for several."),
    ] = None,
    depth: Annotated[int | None, typer.Option(metavar="1-3", help="More searches, pages and findings.")] = None,
    max_results: Annotated[int | None, typer.Option(metavar="N", help="Hits to ask of each source, up to 20.")] = None,
) -> ResearchReport:
    """Answer a question with a report in which every line can be checked.

    \b
    Examples:
      daybreak research "When did the Scottish Parliament first meet?"
      daybreak research "solid-state batteries" --source news --source arxiv --depth 2
    """
    defaults = run.settings.of(ResearchSettings)
    depth = defaults.depth if depth is None else depth
    library = Library(run, make_inquiry(question, source or defaults.sources, depth, max_results))
    library.collect()
    conclusion = library.stage("evidence", Conclusion, lambda: conclude(library))
    return research_report(library, conclusion)


AGENT = Agent(DECLARATION, research)

if __name__ == "__main__":
    AGENT.main()
