"""What a reader should know before relying on a report, worked out from how it was made."""

from datetime import date

from agents.research.library import Library
from agents.research.synthesis import Conclusion
from tools.text import plural
from tools.web.http import host_of

STALE_DAYS = 365


def limitations(library: Library, conclusion: Conclusion, today: date) -> list[str]:
    notes = []
    if conclusion.answer is None:
        notes.append("Not finding an answer does not show that there is none. Try other words, sources or --depth 2.")
    elif not conclusion.summary:
        if conclusion.short_answer is None:
            notes.append("No short answer passed the check, so the answer is the closest passage, in its own words.")
        if not conclusion.findings[0].supporting:
            notes.append("No second source was found that says the same as the first finding.")
    if conclusion.contradictions:
        notes.append("Where sources disagree, both are shown. The report does not settle which is right.")
    dates = [source.published for source in conclusion.sources]
    if dates and all(dates) and (today - (newest := max(filter(None, dates)))).days > STALE_DAYS:
        notes.append(f"The newest source is from {newest:%B %Y}, so later events are missing.")
    if library.unread:
        hosts = ", ".join(list(dict.fromkeys(map(host_of, library.unread)))[:5])
        notes.append(f"{plural(len(library.unread), 'page')} could not be read ({hosts}).")
    if conclusion.findings:
        notes.append("Quotes are checked against their pages. Whether a page is right is not checked.")
    return notes
