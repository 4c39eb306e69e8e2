"""Stories that touch a task, a meeting or a ticker. These texts stay in this process."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache

from agents.digest.items import Item, subject_terms
from agents.digest.judging import relevance_log_odds
from agents.market.declaration import MarketSettings
from memory import interactions
from tools.evidence.terms import names, terms
from tools.model.client import Model
from tools.personal.day import open_tasks, todays_events
from tools.run import Run
from tools.text import shorten

MATCHES_JUDGED = 200  # the plainest
LEAST_LOG_ODDS_OF_A_MATCH = -3.5  # the ranker's
SHARED_WORDS_OF_A_PLAIN_MATCH = 3


@dataclass(frozen=True)
class _Match:
    place: int  # the item's
    kind: str  # such as "your task"
    title: str
    is_plain: bool  # whether the words alone show it, for when the ranker can't tell
    shared_words: int


def concerns_of(run: Run, items: list[Item]) -> dict[int, str]:
    """The task, meeting or ticker that an item touches, as a reason for the reader, by the item's position."""
    quiet_run = replace(run, warnings=[], hints=[])  # the briefing is where their faults are spelt out
    subjects = [("today's meeting", event.title) for event in todays_events(quiet_run)]
    subjects += [("your task", task.title) for task in open_tasks(quiet_run)]
    if quiet_run.warnings:
        run.hint("Some tasks or events could not be read, so no story is matched with them. The briefing says why.")
    return _ticker_concerns(run.settings.of(MarketSettings).tickers, items) | task_concerns(subjects, items, run.model)


def task_concerns(subjects: list[tuple[str, str]], items: list[Item], model: Model) -> dict[int, str]:
    """The reasons of the items that touch a subject, given as kind and title. The ranker confirms shared words."""
    matches = _matches_by_words(subjects, items) if subjects else []
    found: dict[int, str] = {}
    for match in sorted(matches, key=lambda match: (not match.is_plain, -match.shared_words))[:MATCHES_JUDGED]:
        odds = relevance_log_odds(model, match.title, items[match.place].title)
        if match.is_plain if odds is None else odds >= LEAST_LOG_ODDS_OF_A_MATCH:
            found.setdefault(match.place, f"touches {match.kind} “{shorten(match.title, 60)}”")
    return found


def _matches_by_words(subjects: list[tuple[str, str]], items: list[Item]) -> Iterator[_Match]:
    """A match for each item whose headline has two of a subject's words, or a whole name."""
    headlines = defaultdict(list)
    for place, item in enumerate(items):
        for term in set(terms(item.title)):
            headlines[term].append(place)
    for kind, title in dict.fromkeys(subjects):
        wanted = subject_terms(title)
        # A first word has its capital anyway, so only the judge can tell whether it is a name.
        named = _wanted_terms_of_each_name(title if len(wanted) == 1 else title.partition(" ")[2], wanted)
        maybe_named = named | _wanted_terms_of_each_name(title, wanted)
        name_terms = set().union(*maybe_named)
        with_a_name = {place for term in name_terms for place in headlines.get(term, [])}
        for place, shared in Counter(place for term in wanted for place in headlines.get(term, [])).items():
            # A first name alone is not the person in the news who shares it.
            whole = _whole_names(items[place]) if place in with_a_name else set()
            if shared > 1 or whole & maybe_named:
                is_plain = shared >= SHARED_WORDS_OF_A_PLAIN_MATCH or bool(whole & named)
                yield _Match(place, kind, title, is_plain, shared)


def _wanted_terms_of_each_name(text: str, wanted: set[str]) -> set[frozenset[str]]:
    return {name for written in names(text) if (name := frozenset(terms(written)) & wanted)}


@lru_cache(maxsize=4096)
def _whole_names(item: Item) -> set[frozenset[str]]:
    return {frozenset(terms(name)) for text in (item.title, item.summary) for name in names(text)}


def _ticker_concerns(tickers: list[str], items: list[Item]) -> dict[int, str]:
    """The reasons of the items that have a ticker's symbol or its company's name."""
    if not tickers:
        return {}
    from agents.market.headlines import company_name

    market = interactions.latest_written("market")
    companies = {row["ticker"]: row.get("name") or "" for row in (market.data.get("rows", []) if market else [])}
    found: dict[int, str] = {}
    for ticker in (ticker.strip().upper() for ticker in tickers):
        symbol = re.escape(ticker.partition(".")[0])
        # A ticker such as A or ON is also a word.
        spellings = [symbol] if len(symbol) > 2 else [rf"\${symbol}", rf"\((?:\w+: ?)?{symbol}\)"]
        if company := company_name(companies.get(ticker, "")):
            spellings.append(f"{re.escape(company)}|{re.escape(company.title())}")
        pattern = re.compile(rf"(?<!\w)(?:{'|'.join(spellings)})(?!\w)")
        for place, item in enumerate(items):
            if pattern.search(item.gist):
                found.setdefault(place, f"touches your ticker {ticker}")
    return found
