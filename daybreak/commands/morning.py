"""`daybreak morning`: runs the day's agents, and delivers their reports together."""

import typer

from agents.runner.after_run import deliver
from agents.runner.agent import DateOption, JsonOption, NoModelOption, parse_day
from agents.runner.catalog import daily_agents, load_settings
from agents.runner.console import print_json
from agents.runner.schedule.ledger import ROUND_LOCK, Trigger
from agents.runner.schedule.plan import MORNING, morning_agents
from agents.runner.schedule.scheduled_run import record_bad_settings
from daybreak.rounds import Round
from memory.errors import DaybreakError
from tools.locks import held
from tools.progress import at_terminal


def morning(day: DateOption = None, no_model: NoModelOption = False, as_json: JsonOption = False) -> None:
    """Run the configured agents, then the briefing.

    The inbox runs if it has mail accounts, the digest if it has feeds or topics, the market report if it has tickers,
    and the drafter if it has notes or topics and no time of its own under [schedule]. One agent's failure does not stop
    the others.

    \b
    Examples:
      daybreak morning
      daybreak morning --no-model --json
    """
    trigger = Trigger("request" if as_json or at_terminal() else "line", batch=True)
    rehearsed = parse_day(day)
    try:
        settings = load_settings()
    except DaybreakError as error:
        record_bad_settings(MORNING, {}, error)
        raise
    done = Round()
    patience = len(daily_agents()) * settings.deadline_minutes * 60
    with held(ROUND_LOCK, patience, DaybreakError("Another morning or catch-up is still going. Try again later.")):
        done.run(morning_agents(settings), trigger, rehearsed, no_model=no_model, quiet=as_json)
        deliver(settings)
    if as_json:
        print_json(done.as_json())
    raise typer.Exit(done.status)
