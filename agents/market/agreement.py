"""Holds a model's sentence against the market table: right ticker, right direction, right number, and nothing else."""

import re

from agents.market.table import StockRow

UP = re.compile(r"up|rose|risen|rise|gain|gained|gaining|rising|climbed|climbing|advanced|increased?|higher|added")
DOWN = re.compile(r"down|fell|fallen|fall|falling|lost|loss|losing|drop|dropped|slipped|declined?|decreased?|lower")
FLAT = re.compile(r"flat|unchanged")
# A closed list: a cause, a forecast, a comparison or a negation needs a word that is not on it.
NEUTRAL = re.compile(
    r"a|an|the|and|while|whereas|but|meanwhile|also|both|by|to|at|of|in|over|with|its|it|s|was|were|is|are|has|have|had"
    r"|saw|last|past|same|period|trading|days?|sessions?|stocks?|shares?|price|value|close|closed|closing|ended|ending"
    r"|reaching"
)
BEFORE_A_PRICE = ("to", "at", "reaching")
NUMBER = r"[+\-−]?\d(?:[\d,]*\d)?(?:\.\d+)?%?"


def true_clauses(sentence: str, rows: list[StockRow], days: int) -> dict[str, str]:
    """What the sentence says of each ticker, if all of it is true and states their changes. Otherwise nothing."""
    by_ticker = {row.ticker: row for row in rows}
    names = "|".join(map(re.escape, sorted(by_ticker, key=len, reverse=True)))
    text = re.sub(rf"(?i)\b{days}[ -](?:trading[ -])?(?:days?|sessions?)\b", "", sentence)
    lead, *pieces = re.split(rf"(?<!\w)({names})(?!\w)", text)
    clauses = list(zip(pieces[::2], pieces[1::2], strict=True))
    true = all(_clause_agrees(_tokens(clause), by_ticker[ticker]) for ticker, clause in clauses)
    if not true or not all(NEUTRAL.fullmatch(word) for word in _tokens(lead)):
        return {}
    return {ticker: ticker + clause for ticker, clause in clauses}


def _tokens(text: str) -> list[str]:
    return re.findall(rf"{NUMBER}|\w+|[^\w\s.,;'’]", text.lower())


def _clause_agrees(tokens: list[str], row: StockRow) -> bool:
    change = row.change_percent or 0
    direction = UP if change > 0 else DOWN if change < 0 else FLAT
    percentages = {row.change_text(), row.change_text().lstrip("+-")}
    price, _, currency = row.price_text().lower().partition(" ")
    for before, token in zip(["", *tokens], tokens, strict=False):
        is_change = token in percentages and before not in BEFORE_A_PRICE
        is_price = token == price and before in BEFORE_A_PRICE
        if not (is_change or is_price or token == currency or direction.fullmatch(token) or NEUTRAL.fullmatch(token)):
            return False
    return any(map(direction.fullmatch, tokens)) and (not change or bool(percentages.intersection(tokens)))
