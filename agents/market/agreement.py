"""Holds a model's sentence against the table: code ties each figure to its ticker, and the check reads the rest."""

import re

from agents.market.table import StockRow
from tools.evidence.claims import entailment, is_supported
from tools.model.client import Model
from tools.text import plural

_NUMBER = re.compile(r"[+\-−]?\d(?:[\d,]*\d)?(?:\.\d+)?%?")
# Any other joint may claim a cause, as "since" does, and the entailment model lets that through.
_PLAIN_JOINT = re.compile(r"(?: ?[A-Z][A-Za-z]{2})?[,;]? (?:(?:and|but|while|whereas) )?")


def period(days: int) -> str:
    return "the last trading day" if days == 1 else f"the last {plural(days, 'trading day')}"


def move(row: StockRow) -> str:
    if not row.change_percent:
        return f"{row.ticker} was unchanged at {row.price_text()}."
    verb = "rose" if row.change_percent > 0 else "fell"
    return f"{row.ticker} {verb} {abs(row.change_percent):.2f}% to {row.price_text()}."


def truly_described(sentence: str, rows: list[StockRow], days: int, model: Model) -> list[str]:
    """The tickers whose changes the sentence states, if all of it is true. Otherwise none."""
    by_ticker = {row.ticker: row for row in rows}
    names = "|".join(map(re.escape, sorted(by_ticker, key=len, reverse=True)))
    text = re.sub(rf"(?i)\b{days}[ -](?=(?:trading[ -])?(?:days?|sessions?)\b)", "", sentence)
    lead, *pieces = re.split(rf"(?<!\w)({names})(?!\w)", text)
    clauses = [(by_ticker[ticker], clause) for ticker, clause in zip(pieces[::2], pieces[1::2], strict=True)]
    if not clauses or _NUMBER.search(lead) or not all(_has_own_figures(row, clause) for row, clause in clauses):
        return []
    if not all(_PLAIN_JOINT.fullmatch(clause[len(_to_last_figure(clause)) - 1 :] or " ") for _, clause in clauses[:-1]):
        return []
    # Clause by clause first: beside all the facts, one ticker's rise could vouch for another's.
    claims = [(f"Over {period(days)}, {move(row)}", row.ticker + _to_last_figure(clause)) for row, clause in clauses]
    odds = entailment(claims, model)
    facts = f"Over {period(days)}, {' '.join(move(row) for row, _ in clauses)}"
    is_true = odds and all(follows > 0 for follows, _ in odds) and is_supported(sentence, facts, model)
    return [row.ticker for row, _ in clauses] if is_true else []


def _to_last_figure(clause: str) -> str:
    """Without the words that join it to the next."""
    return clause[: max((found.end() for found in _NUMBER.finditer(clause)), default=None)] + "."


def _has_own_figures(row: StockRow, clause: str) -> bool:
    """Its change, then perhaps its price, and no other number."""
    price, change = row.price_text().partition(" ")[0], row.change_text()
    changes = [[change], [change.lstrip("+-")]] + ([] if row.change_percent else [[]])
    return any(_NUMBER.findall(clause) in (figures, [*figures, price]) for figures in changes)
