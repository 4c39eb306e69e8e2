"""The research report: searches, reads, and answers a question with a quote and a source for every line."""

from typing import Annotated

import typer

from agents.research.declaration import DECLARATION, ResearchSettings
from agents.research.library import collect
from agents.research.limitations import limitations
from agents.research.plan import make_request
from agents.research.report import ResearchReport, Searched
from agents.research.state import Journal
from agents.research.synthesis import Conclusion, conclude
from agents.runner.agent import Agent
from tools.evidence.question import Question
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
    request = make_request(
        question, source or defaults.sources, defaults.depth if depth is None else depth, max_results
    )
    journal = Journal(run, request)

    library = collect(run, journal, request, Question(request.question))

    conclusion = journal.stage("evidence", Conclusion, lambda: conclude(run, library, request.depth))

    copies = sum(map(len, library.copies.values()))
    return ResearchReport(
        **dict(conclusion),
        question=request.question,
        limitations=limitations(library, conclusion, run.today),
        searched=Searched(queries=library.queries, sources=library.states, pages=len(library.pages), copies=copies),
    )


AGENT = Agent(DECLARATION, research)

if __name__ == "__main__":
    AGENT.main()
