"""The one-paragraph outlook: where each ticker stands. It explains nothing and predicts nothing."""

from contextlib import suppress

from agents.market.agreement import move, period, truly_described
from agents.market.headlines import Headline
from agents.market.table import StockRow, StockTable
from tools.model.client import Model
from tools.model.errors import ModelError
from tools.model.prompts import prompt
from tools.text import sentences

MAX_DESCRIBED = 4
HEAVY_VOLUME = 1.5
AT_HIGH = "{} ended on the period's best close."
AT_LOW = "{} ended on the period's weakest close."
HEAVY = "On the last day, trading in {} was unusually heavy."
GOOD_NEWS = "Headlines on {} lean positive."
BAD_NEWS = "Headlines on {} lean negative."


def write_outlook(table: StockTable, headlines: list[Headline], model: Model) -> str:
    changed = [row for row in table.rows if row.change_percent is not None]
    current = sorted((row for row in changed if not row.stale), key=lambda row: -(row.change_percent or 0))
    described = current if len(current) <= MAX_DESCRIBED else current[:2] + current[-2:]
    parts = [
        *_overview(current, table.days),
        *_moves(described, table.days, model),
        *_signals(described, headlines),
        *(f"{move(row)[:-1]} in the period up to {row.as_of}, where its data ends." for row in changed if row.stale),
    ]
    if unknown := [row.ticker for row in table.rows if row.change_percent is None]:
        parts.append(f"No change can be given for {_listed(unknown)}.")
    return " ".join(parts)


def _overview(ranked: list[StockRow], days: int) -> list[str]:
    if len(ranked) < 2:
        return []
    changes = [row.change_percent or 0 for row in ranked]
    everything, best = ("both", "better") if len(ranked) == 2 else ("all", "best")
    leader, tied = ranked[0].ticker, changes[0] == changes[1]
    if changes[-1] > 0:
        trend = f"{everything} rose" + ("" if tied else f", led by {leader}")
    elif changes[0] < 0:
        trend = f"{everything} fell" + ("" if tied else f", and {leader} held up {best}")
    else:
        trend = "the picture is mixed" if any(changes) else "nothing moved"
    return [f"Over {period(days)} {trend}."]


def _moves(rows: list[StockRow], days: int, model: Model) -> list[str]:
    """The model's wording where it is true to the table, and the plain facts for the rest."""
    facts = {row.ticker: move(row) for row in rows}
    if len(rows) < 2:
        return [f"Over {period(days)} {fact}" for fact in facts.values()]
    kept = []
    with suppress(ModelError):
        request = prompt(__file__, "outlook", facts=" ".join(facts.values()))
        for sentence in sentences(model.ask(request, max_tokens=24 * len(rows) + 10, stop=["\n"]))[: len(rows)]:
            left = [row for row in rows if row.ticker in facts]
            described = truly_described(sentence, left, days, model) if left and sentence.endswith(".") else []
            model.count(kept=bool(described))
            if described:
                kept.append(sentence)
                facts = {ticker: fact for ticker, fact in facts.items() if ticker not in described}
    return [*kept, *facts.values()]


def _signals(rows: list[StockRow], headlines: list[Headline]) -> list[str]:
    """What a reader would look at next: the place in the period's range, the volume, and the news."""
    found: dict[str, list[str]] = {wording: [] for wording in (AT_HIGH, AT_LOW, HEAVY, GOOD_NEWS, BAD_NEWS)}
    for row in rows:
        *earlier, last = [bar.close for bar in row.window]
        if len(earlier) > 1 and not min(earlier) <= last <= max(earlier):
            found[AT_HIGH if last > max(earlier) else AT_LOW].append(row.ticker)
        if row.volume and row.usual_volume and row.volume >= HEAVY_VOLUME * row.usual_volume:
            found[HEAVY].append(row.ticker)
        tones = [item.tone for item in headlines if item.ticker == row.ticker]
        if abs(lean := tones.count("positive") - tones.count("negative")) >= 2:
            found[GOOD_NEWS if lean > 0 else BAD_NEWS].append(row.ticker)
    return [wording.format(_listed(tickers)) for wording, tickers in found.items() if tickers]


def _listed(names: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
