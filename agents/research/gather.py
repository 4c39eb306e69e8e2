"""Research without the report, for agents that write something else from the evidence."""

from agents.research.evidence import Evidence, weigh
from agents.research.library import collect
from agents.research.overview import key_sentences
from agents.research.plan import BUDGETS, make_request
from agents.research.state import Journal
from tools.evidence.question import Question
from tools.run import Run


def gather_evidence(run: Run, topic: str, sources: list[str], depth: int = 1) -> Evidence:
    """The key quotes on a topic, best first, with their numbered sources. No findings means that nothing was found."""
    request = make_request(topic, sources, depth)
    journal = Journal(run, request)
    library = collect(run, journal, request, Question(request.question, as_topic=True))
    run.stage("Weighing the evidence")
    chosen = key_sentences(library.relevance, library.dates, BUDGETS[depth].findings, run.model)
    return journal.stage("evidence", Evidence, lambda: weigh(library, chosen, run.today))
