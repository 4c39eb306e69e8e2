"""Stories that touch a task, a meeting or a ticker. These texts stay in this process."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache

from agents.digest.items import Item
from agents.digest.judging import SmallJudge
from agents.market.declaration import MarketSettings
from memory import interactions
from tools.evidence.figures import CALENDAR
from tools.evidence.terms import names, terms
from tools.personal.day import open_tasks, todays_events
from tools.run import Run
from tools.text import shorten

TASKS_JUDGED = 3  # of those that share most with one item
SHARED_WORDS_OF_A_PLAIN_MATCH = 3
_DATES = frozenset(terms(" ".join(CALENDAR.values())))


@dataclass(frozen=True)
class _Match:
    reason: str
    task: str = ""  # empty for a ticker, which needs no judge
    is_plain: bool = True  # whether the words alone show it, for when there is no judge
    shared_words: int = 0


class Concerns:
    """Shared words find the items that may touch a task, meeting or ticker, and the small models say which do."""

    def __init__(self, items: list[Item], subjects: list[tuple[str, str]], tickers: list[str]) -> None:
        """Takes each subject as its kind, such as "your task", and its title."""
        self._items = items
        self.matches: dict[int, list[_Match]] = {}  # by the item's position
        for place, match in _matches_by_words(subjects, items) if subjects else []:
            found = [*self.matches.get(place, []), match]
            self.matches[place] = sorted(found, key=lambda kept: (not kept.is_plain, -kept.shared_words))[:TASKS_JUDGED]
        for ticker, pattern in _ticker_patterns(tickers) if tickers else []:
            for place, item in enumerate(items):
                if pattern.search(item.gist):
                    self.matches.setdefault(place, []).append(_Match(f"touches your ticker {ticker}"))

    def confirmed(self, place: int, judge: SmallJudge) -> str:
        """What the item at that position touches, as a reason for the reader. Empty if nothing."""
        for match in self.matches.get(place, []):
            verdict = judge.touches_task(match.task, self._items[place]) if match.task else None
            if verdict or (verdict is None and match.is_plain):
                return match.reason
        return ""


def concerns_of(run: Run, items: list[Item]) -> Concerns:
    quiet_run = replace(run, warnings=[], hints=[])  # the briefing is where their faults are spelt out
    subjects = [("today's meeting", event.title) for event in todays_events(quiet_run)]
    subjects += [("your task", task.title) for task in open_tasks(quiet_run)]
    if quiet_run.warnings:
        run.hint("Some tasks or events could not be read, so no story is matched with them. The briefing says why.")
    return Concerns(items, subjects, run.settings.of(MarketSettings).tickers)


def _matches_by_words(subjects: list[tuple[str, str]], items: list[Item]) -> Iterator[tuple[int, _Match]]:
    """The position and match of each item whose headline has two of a subject's words, or a whole name."""
    headlines = defaultdict(list)
    for place, item in enumerate(items):
        for term in set(terms(item.title)):
            headlines[term].append(place)
    for kind, title in dict.fromkeys(subjects):
        wanted = {term for term in terms(title) if term not in _DATES and not term.isdigit()}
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
                yield place, _Match(f"touches {kind} “{shorten(title, 60)}”", title, is_plain, shared)


def _wanted_terms_of_each_name(text: str, wanted: set[str]) -> set[frozenset[str]]:
    return {name for written in names(text) if (name := frozenset(terms(written)) & wanted)}


@lru_cache(maxsize=4096)
def _whole_names(item: Item) -> set[frozenset[str]]:
    return {frozenset(terms(name)) for text in (item.title, item.summary) for name in names(text)}


def _ticker_patterns(tickers: list[str]) -> Iterator[tuple[str, re.Pattern[str]]]:
    """Each ticker, with a pattern that finds its symbol or its company's name in a text."""
    from agents.market.headlines import company_name

    market = interactions.latest_written("market")
    companies = {row["ticker"]: row.get("name") or "" for row in (market.data.get("rows", []) if market else [])}
    for ticker in (ticker.strip().upper() for ticker in tickers):
        symbol = re.escape(ticker.partition(".")[0])
        # A ticker such as A or ON is also a word.
        spellings = [symbol] if len(symbol) > 2 else [rf"\${symbol}", rf"\((?:\w+: ?)?{symbol}\)"]
        if company := company_name(companies.get(ticker, "")):
            spellings.append(f"{re.escape(company)}|{re.escape(company.title())}")
        yield ticker, re.compile(rf"(?<!\w)(?:{'|'.join(spellings)})(?!\w)")
