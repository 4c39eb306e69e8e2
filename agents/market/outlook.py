"""The one-paragraph outlook: where each ticker stands. It explains nothing and predicts nothing."""

from agents.market.headlines import Headline
from agents.market.table import StockRow, StockTable
from tools.text import plural

MAX_DESCRIBED = 4
HEAVY_VOLUME = 1.5
AT_HIGH = "{} ended on the period's best close."
AT_LOW = "{} ended on the period's weakest close."
HEAVY = "On the last day, trading in {} was unusually heavy."
GOOD_NEWS = "Headlines on {} lean positive."
BAD_NEWS = "Headlines on {} lean negative."


def write_outlook(table: StockTable, headlines: list[Headline]) -> str:
    changed = [row for row in table.rows if row.change_percent is not None]
    current = sorted((row for row in changed if not row.stale), key=lambda row: -(row.change_percent or 0))
    described = current if len(current) <= MAX_DESCRIBED else current[:2] + current[-2:]
    parts = [
        *_overview(current, table.days),
        *(map(_move, described) if current[1:] else (f"Over {_period(table.days)} {_move(row)}" for row in current)),
        *_signals(described, headlines),
        *(f"{_move(row)[:-1]} in the period up to {row.as_of}, where its data ends." for row in changed if row.stale),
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
    return [f"Over {_period(days)} {trend}."]


def _period(days: int) -> str:
    return "the last trading day" if days == 1 else f"the last {plural(days, 'trading day')}"


def _move(row: StockRow) -> str:
    if not row.change_percent:
        return f"{row.ticker} was unchanged at {row.price_text()}."
    verb = "rose" if row.change_percent > 0 else "fell"
    return f"{row.ticker} {verb} {abs(row.change_percent):.2f}% to {row.price_text()}."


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
