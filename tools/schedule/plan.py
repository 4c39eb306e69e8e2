"""`[schedule]`, read as each agent's times."""

from dataclasses import dataclass, field

from memory.errors import UsageError
from tools.runtime.settings import Settings, own_agents
from tools.schedule.slots import cron_expression
from tools.text import suggest

MORNING = "morning"
DAILY_AGENTS = ("digest", "market", "draft", "briefing")
# These answer a question that someone just asked: they have no slots, and nothing to deliver or to report later.
ON_REQUEST = ("research", "ask", "chat")


@dataclass
class Plan:
    entries: dict[str, str] = field(default_factory=dict)
    """The usable entries, as five cron fields."""
    times: dict[str, list[str]] = field(default_factory=dict)
    """By agent, in running order: the briefing is last, as it reports on the others."""
    faults: list[str] = field(default_factory=list)
    """One wrong entry must not stop the others."""


def schedulable_agents() -> list[str]:
    return [*(name for name in own_agents() if name not in (MORNING, *DAILY_AGENTS, *ON_REQUEST)), *DAILY_AGENTS]


def morning_agents(settings: Settings) -> list[str]:
    configured = {
        "digest": bool(settings.digest.feeds or settings.digest.topics),
        "market": bool(settings.market.tickers),
        "draft": bool(settings.draft.topics) and "draft" not in settings.schedule,
        "briefing": True,
    }
    return [agent for agent in DAILY_AGENTS if configured[agent]]


def agents_of(entry: str, settings: Settings) -> list[str]:
    return morning_agents(settings) if entry == MORNING else [entry]


def read_plan(settings: Settings) -> Plan:
    plan = Plan()
    known = [MORNING, *schedulable_agents()]
    for name, text in settings.schedule.items():
        if name in ON_REQUEST:
            plan.faults.append(f"[schedule] {name} needs a question. For a standing one, add it to [digest] topics.")
        elif name not in known:
            advice = suggest(name, known) or f" Choose from {', '.join(known)}."
            plan.faults.append(f"[schedule] has {name!r}, and there is no such agent.{advice}")
        else:
            try:
                plan.entries[name] = cron_expression(text, name)
            except UsageError as error:
                plan.faults.append(str(error))
    for agent in schedulable_agents():
        if times := [when for name, when in plan.entries.items() if agent in agents_of(name, settings)]:
            plan.times[agent] = times
    return plan
