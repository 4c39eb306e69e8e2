"""Stories that touch a task, a meeting or a ticker. Matched by code alone: these texts reach no model or search."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace

from agents.digest.items import Item
from agents.market.declaration import MarketSettings
from memory import interactions
from tools.evidence.terms import names, terms
from tools.personal.day import open_tasks, todays_events
from tools.run import Run
from tools.text import shorten

# Words that say what to do, or when, and nothing of the subject.
_CHORES = frozenset(
    terms("""add ask book buy call cancel catch check chat daily draft email finish fix follow get look lunch make meet
    meeting new next notes order pay plan prep prepare read renew reply report review schedule send set sync talk team
    today tomorrow update week weekly write monday tuesday wednesday thursday friday saturday sunday january february
    march april june july august september october november december""")
)


def personal_matches(run: Run, leads: list[Item]) -> dict[int, str]:
    """For the position of each item that touches something of the user's, what that is."""
    aside = replace(run, warnings=[], hints=[])  # the briefing is where their faults are spelt out
    subjects = [("today's meeting", event.title) for event in todays_events(aside)]
    subjects += [("your task", task.title) for task in open_tasks(aside)]
    if aside.warnings:
        run.hint("Some tasks or events could not be read, so no story is matched with them. The briefing says why.")
    touched = match_subjects(subjects, leads) if subjects else {}
    for ticker, pattern in _ticker_patterns(run.settings.of(MarketSettings).tickers):
        for place, item in enumerate(leads):
            if pattern.search(item.gist):
                touched.setdefault(place, f"touches your ticker {ticker}")
    return touched


def match_subjects(subjects: list[tuple[str, str]], leads: list[Item]) -> dict[int, str]:
    headlines = defaultdict(list)
    for place, item in enumerate(leads):
        for term in set(terms(item.title)):
            headlines[term].append(place)
    touched: dict[int, str] = {}
    for kind, title in subjects:
        wanted = {term for term in terms(title) if term not in _CHORES and not term.isdigit()}
        named = _names_in(title, wanted)
        name_terms = set().union(*named)
        for place, shared in Counter(place for term in wanted for place in headlines.get(term, [])).items():
            if place not in touched and (shared > 1 or name_terms) and _touches(leads[place], wanted, named, shared):
                touched[place] = f"touches {kind} “{shorten(title, 60)}”"
    return touched


def _touches(item: Item, wanted: set[str], named: list[frozenset[str]], in_headline: int) -> bool:
    if in_headline >= 3 or (in_headline == 2 and len(wanted) <= 3):
        return True
    headline = set(terms(item.title))
    mentioned = [name for name in named if name <= headline]
    if not mentioned:
        return False
    # A first name alone is not the person in the news who shares it.
    whole = {frozenset(terms(name)) for text in (item.title, item.summary) for name in names(text)}
    return any(name in whole for name in mentioned) or len(wanted.intersection(terms(item.gist))) > 1


def _names_in(title: str, wanted: set[str]) -> list[frozenset[str]]:
    """A first word is capitalised anyway, so it counts as a name only where it is the whole subject."""
    found = names(title if len(wanted) == 1 else title.partition(" ")[2])
    return [name for text in found if (name := frozenset(terms(text)) & wanted)]


def _ticker_patterns(tickers: list[str]) -> Iterator[tuple[str, re.Pattern[str]]]:
    if not tickers:
        return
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
