"""Facts that the user asked to have remembered. Only their own words keep or drop one; a model can only look."""

import re
from contextlib import suppress

from agents.ask.lookups import bearing_on
from agents.ask.result import ToolResult
from agents.ask.session import Session
from agents.ask.wording import is_remark
from memory import chats
from memory.errors import DaybreakError
from tools.evidence.passages import Document, Passage
from tools.evidence.terms import terms
from tools.model.errors import ModelError
from tools.report.blocks import Bullets
from tools.text import one_line, plural

LONGEST_FACT = 500
ALIKE = 0.5
MOST_RECALLED = 3
_POLITE = r"(?:(?:please|also|and|now|oh|ok|can you|could you|I want you to)[ ,]+)*"
_KEEP = re.compile(
    rf"(?is){_POLITE}(?:remember|memori[sz]e|(?:keep|bear) in mind|do(?:n.?t| not) forget|note(?= that|:))"
    r"(?: this| that| for later)?[:, ]+(?!wh(?:at|en|ere|o)\b|how\b|(?:that|this)\W*$)(.+)"
    r"|(.+?)[.,;] (?:please )?remember (?:that|this|it)\W*"
)
_DROP = re.compile(rf"(?is){_POLITE}forget(?: that| about| what I (?:said|told you) about)? (?!it\W*$)(.+)")
_EVERYTHING = re.compile(r"(?i)\b(?:about me\b|who am I|you remember\W*$|(?:told|asked) you to remember|my facts)")
_ASKING = re.compile(r"(?i)\?|\b(?:what|when|where|who|which|how|remind|tell)\b")


def recall_facts(session: Session, query: str) -> ToolResult:
    """Recall what the user told you earlier about themselves."""
    found = _relevant(session, query)
    if len(found) < 2:
        return ToolResult(f"You told me: “{found[0]}”" if found else None)
    quoted = " ".join(f"“{fact}”" for fact in found)
    return ToolResult(f"You told me: {quoted}", blocks=[Bullets(found)], brief="You told me:")


def any_kept(session: Session) -> bool:
    return bool(_told(session))


def applies(session: Session) -> bool:
    return bool(_ASKING.search(session.task) and _relevant(session, session.task))


def confided(session: Session) -> bool:
    """Whether the user has told of themselves in this chat."""
    return any(is_remark(turn.request) or _KEEP.fullmatch(turn.request) for turn in session.conversation.turns)


def keep_or_drop(session: Session) -> ToolResult | None:
    """Carry out "remember that…" or "forget…"; None for any other request."""
    run, request = session.run, session.request
    if keep := _KEEP.fullmatch(request):
        fact = one_line(keep[1] or keep[2]).rstrip("?")
        if len(fact) > LONGEST_FACT:
            raise DaybreakError(f"A fact may have {LONGEST_FACT} characters. Put longer text among your documents.")
        run.after_write(lambda: chats.add_fact(fact))
        return ToolResult("A rehearsal remembers nothing." if run.rehearsal else f"I will remember: “{fact}”")
    if drop := _DROP.fullmatch(request):
        wanted = set(terms(drop[1]))
        every = re.match(r"(?i)(?:everything|all)(?: facts| about me| you know(?: about me)?)?\W*$", drop[1])
        gone = [fact for fact in chats.facts() if every or (wanted and wanted <= set(terms(fact)))]
        if run.rehearsal or not gone:
            return ToolResult("A rehearsal forgets nothing." if gone else "I have kept no such fact.")
        run.after_write(lambda: chats.remove_facts(gone))
        return ToolResult(f"I forgot {plural(len(gone), 'fact')}.", blocks=[Bullets(gone)])
    return None


def _told(session: Session) -> list[str]:
    """The kept facts, and what the user said of themselves in this chat. Newest first."""
    said = [turn.request for turn in reversed(session.conversation.turns)]
    return [text for text in said if is_remark(text) and not _KEEP.fullmatch(text)] + chats.facts()


def _relevant(session: Session, query: str) -> list[str]:
    told = _told(session)
    if _EVERYTHING.search(query):
        return told
    facts = [Passage(fact, Document("", fact)) for fact in told]
    if found := bearing_on(query, facts, session.run.model)[:MOST_RECALLED]:
        return [fact.text for fact in found]
    # A fact is a few words that may share none with the question, and there embeddings see more than the ranker.
    with suppress(ModelError):
        vectors = session.run.model.embed([query, *told], cache=False) if told else None
        if vectors is not None and (likeness := vectors[1:] @ vectors[0]).max() >= ALIKE:
            return [told[int(likeness.argmax())]]
    return []
