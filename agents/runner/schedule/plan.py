"""Reads the `[schedule]` table of the settings as each agent's times."""

from dataclasses import dataclass, field

from agents.runner.catalog import built_in, daily_agents, declaration, own_agents
from agents.runner.slots import cron_expression
from memory.errors import UsageError
from tools.settings import Settings
from tools.text import suggest

MORNING = "morning"


@dataclass
class Plan:
    """The schedule: its entries, each agent's cron times, and what is wrong with it."""

    entries: dict[str, str] = field(default_factory=dict)
    """The usable entries, as five cron fields."""
    times: dict[str, list[str]] = field(default_factory=dict)
    """Each agent's cron expressions, in running order: the briefing is last, as it reports on the others."""
    faults: list[str] = field(default_factory=list)
    """A sentence for each wrong entry, which must not stop the others."""


def schedulable_agents() -> list[str]:
    """The names of the agents that can have a schedule, in running order: the user's own come first."""
    return [*(name for name in own_agents() if name not in (MORNING, *built_in())), *daily_agents()]


def morning_agents(settings: Settings) -> list[str]:
    """The daily agents that these settings give something to do, in running order."""
    return [agent for agent in daily_agents() if (has_work := declaration(agent).in_morning) and has_work(settings)]


def agents_of(entry: str, settings: Settings) -> list[str]:
    """The agents that a [schedule] entry runs: those of the morning, or the one that it names."""
    return morning_agents(settings) if entry == MORNING else [entry]


def read_plan(settings: Settings) -> Plan:
    """The plan that [schedule] describes. A wrong entry is listed among its faults, and raises nothing."""
    plan = Plan()
    known = [MORNING, *schedulable_agents()]
    for name, text in settings.schedule.items():
        if declaration(name).on_request:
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
