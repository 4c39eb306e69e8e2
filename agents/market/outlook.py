"""The one-paragraph outlook: where each ticker stands. It explains nothing and predicts nothing."""

from agents.market.headlines import Headline
from agents.market.table import StockRow, StockTable
from tools.text import plural

MOST_DESCRIBED_TICKERS = 4
HEAVY_VOLUME_FACTOR = 1.5
AT_HIGH = "{} ended on the period's best close."
AT_LOW = "{} ended on the period's weakest close."
HEAVY_TRADING = "On the last day, trading in {} was unusually heavy."
GOOD_NEWS = "Headlines on {} lean positive."
BAD_NEWS = "Headlines on {} lean negative."


def write_outlook(table: StockTable, headlines: list[Headline]) -> str:
    """A paragraph on the overall trend, the tickers' moves, highs and lows, heavy trading and the news' tone."""
    changed = [row for row in table.rows if row.change_percent is not None]
    current = sorted((row for row in changed if not row.stale), key=lambda row: -(row.change_percent or 0))
    described = current if len(current) <= MOST_DESCRIBED_TICKERS else current[:2] + current[-2:]
    moves = list(map(_move_sentence, described))
    parts = [_trend_sentence(current, table.days), *moves] if current[1:] else []
    if len(current) == 1:
        parts = [f"Over {_period_phrase(table.days)} {moves[0]}"]
    parts += _signal_sentences(described, headlines)
    for row in changed:
        if row.stale:
            parts.append(f"{_move_sentence(row)[:-1]} in the period up to {row.as_of}, where its data ends.")
    if unknown := [row.ticker for row in table.rows if row.change_percent is None]:
        parts.append(f"No change can be given for {_joined_with_and(unknown)}.")
    return " ".join(parts)


def _trend_sentence(ranked: list[StockRow], days: int) -> str:
    """A sentence on the overall trend of two or more rows, which come best first."""
    changes = [row.change_percent or 0 for row in ranked]
    everything, best = ("both", "better") if len(ranked) == 2 else ("all", "best")
    leader, tied = ranked[0].ticker, changes[0] == changes[1]
    if changes[-1] > 0:
        trend = f"{everything} rose" + ("" if tied else f", led by {leader}")
    elif changes[0] < 0:
        trend = f"{everything} fell" + ("" if tied else f", and {leader} held up {best}")
    else:
        trend = "the picture is mixed" if any(changes) else "nothing moved"
    return f"Over {_period_phrase(days)} {trend}."


def _period_phrase(days: int) -> str:
    return "the last trading day" if days == 1 else f"the last {plural(days, 'trading day')}"


def _move_sentence(row: StockRow) -> str:
    if not row.change_percent:
        return f"{row.ticker} was unchanged at {row.price_text()}."
    verb = "rose" if row.change_percent > 0 else "fell"
    return f"{row.ticker} {verb} {abs(row.change_percent):.2f}% to {row.price_text()}."


def _signal_sentences(rows: list[StockRow], headlines: list[Headline]) -> list[str]:
    """Sentences on the tickers that closed at the period's high or low, traded heavily, or had one-sided news."""
    found: dict[str, list[str]] = {wording: [] for wording in (AT_HIGH, AT_LOW, HEAVY_TRADING, GOOD_NEWS, BAD_NEWS)}
    for row in rows:
        *earlier, last = [bar.close for bar in row.window]
        if len(earlier) > 1 and not min(earlier) <= last <= max(earlier):
            found[AT_HIGH if last > max(earlier) else AT_LOW].append(row.ticker)
        if row.volume and row.usual_volume and row.volume >= HEAVY_VOLUME_FACTOR * row.usual_volume:
            found[HEAVY_TRADING].append(row.ticker)
        tones = [item.tone for item in headlines if item.ticker == row.ticker]
        if abs(lean := tones.count("positive") - tones.count("negative")) >= 2:
            found[GOOD_NEWS if lean > 0 else BAD_NEWS].append(row.ticker)
    return [wording.format(_joined_with_and(tickers)) for wording, tickers in found.items() if tickers]


def _joined_with_and(names: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
