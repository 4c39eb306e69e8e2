"""The model's answer from the sources that it was shown, once checked."""

import math
from dataclasses import replace
from datetime import date

from agents.ask.look import look, translated
from agents.ask.result import NOT_IN_FILES, ToolResult, result_of
from agents.ask.session import Session
from tools.evidence.answering import NOT_FOUND
from tools.evidence.answers import Answer, extracted, quoted
from tools.evidence.claims import agreement, backing_quotes, log_odds, unsupported_details
from tools.evidence.language import language_of
from tools.evidence.passages import ANSWER_WORDS, Passage, by_source, first_words, with_labels, word_count
from tools.evidence.questions import Wanted
from tools.evidence.ranking import closest_sentences, rank
from tools.evidence.replies import SHORTEST_SENTENCE, holding
from tools.evidence.terms import terms
from tools.model.client import Model
from tools.model.prompts import prompt
from tools.personal.mail.passages import MAIL
from tools.text import one_line, sentences, short_date

# In the chat model's log odds that a quote states what was asked. It is slow to say yes to a note's few words.
ANSWERS, CLEARLY_BETTER = -3.5, 2.0


def answer(session: Session, answer: str, source: int) -> ToolResult:
    """a fact from the user's documents, notes or tables, or general knowledge

    The texts are the user's own papers. "answer": one short, complete sentence to the user that restates the request
    with its answer, from the texts alone, or "Not found" if they do not say. Where notes differ, follow the latest.
    "source": the number of that text.
    """
    model, question, found = session.run.model, session.question, look(session)
    sources = by_source(found.passages)
    shown = list(dict.fromkeys([*(sources[source - 1] if 0 < source <= len(sources) else []), *found.passages]))
    reply = None
    if any(map(str.isalnum, answer)) and NOT_FOUND not in answer.lower():
        reply = _checked(session, sentences(one_line(answer))[0], shown)
        model.count(kept=bool(reply and reply.standing == "checked"))
    if not (reply := reply or extracted(question, Wanted.FACT, shown, model)):
        return NOT_IN_FILES
    return _with_rival(reply, shown, model) or _dated(result_of(reply))


def _checked(session: Session, reply: str, shown: list[Passage]) -> Answer | None:
    """The sentences behind the reply must answer the question, and the reply must follow from them or give way.

    The ranker's own best sentence is a second opinion: a small model often takes the one beside the right one.
    """
    model, question = session.run.model, session.question
    behind = closest_sentences(reply, shown, 2, fewest_new=2)
    # A small model may cite the wrong number, so the reply's own words say first where it comes from.
    news = set(terms(reply)) - set(terms(question))
    is_traced = bool(behind) and len(news.intersection(behind[0].terms)) > max(len(news) / 2, 1)
    is_foreign = language_of((holding(behind[:1], shown) if is_traced else shown)[0].text) != language_of(question)
    query = (is_foreign and look(session).translation) or session.library.respelt(question)
    best = list(rank(query, [one for passage in shown for one in passage.sentences()], model))[:1]
    quotes = best if is_foreign else behind
    odds = _odds_of_answering(session, quotes)
    if best and best[0] not in quotes and not (quotes and date.min < best[0].day < quotes[0].day):
        others = _odds_of_answering(session, best)
        if others >= max(ANSWERS, odds + CLEARLY_BETTER):
            return quoted(best, None)
        if (
            min(odds, others) >= ANSWERS
            and abs(others - odds) < CLEARLY_BETTER / 2
            and holding(best, shown) == holding(quotes, shown)
        ):
            return _side_by_side(sorted([quotes[0], *best], key=lambda one: one.document.text.find(one.text)))
    if odds < ANSWERS:
        return None
    if is_foreign:
        return _with_translation(quotes[0], session)
    if word_count(reply) >= SHORTEST_SENTENCE and (backing := backing_quotes(reply, holding(quotes, shown), model)):
        return Answer(first_words(reply), backing, "checked", first_words(reply))
    return quoted(quotes, None)


def _odds_of_answering(session: Session, quotes: list[Passage]) -> float:
    if not quotes:
        return -math.inf
    asked = prompt(__file__, "answers", quotes=with_labels(quotes), question=session.question)
    return log_odds(session.run.model.chance_of_yes(asked))


def _side_by_side(quotes: list[Passage]) -> Answer:
    return Answer(" ".join(f"“{first_words(one.text, ANSWER_WORDS // 2 - 4)}”" for one in quotes), quotes, "quoted")


def _with_translation(quote: Passage, session: Session) -> Answer:
    """No model here can check a sentence against one in another language, but code can its figures and dates."""
    text = translated(quote.text, language_of(session.question), session.run.model)
    if unsupported_details(text, quote.titled) or word_count(text) > ANSWER_WORDS // 2:
        return quoted([quote], None)
    return Answer(f"“{first_words(quote.text, ANSWER_WORDS // 2 - 4)}” Translated: {text}", [quote], "quoted")


def _dated(result: ToolResult) -> ToolResult:
    """A note may have been overtaken, so the answer says which it follows."""
    file = next(iter(result.quotes)).document
    if not (day := file.published):
        return result
    kind = "the mail" if file.site == MAIL or file.url.lower().endswith(".eml") else "your note"
    return replace(
        result, answer=f"{first_words(result.answer or '', ANSWER_WORDS - 7)} (From {kind} of {short_date(day)}.)"
    )


def _with_rival(found: Answer, shown: list[Passage], model: Model) -> ToolResult | None:
    """An old and a new contract say the same but for one figure. Without their dates, neither is put first."""
    quote = found.quotes[0]
    claim = found.short if found.standing == "checked" else None
    if not (rivals := agreement(claim or quote.text, quote, shown, model)[1]):
        return None
    both = [quote, *rivals]
    if len({one.document.published for one in both} - {None}) > 1:
        earlier, later = sorted(both, key=lambda one: one.day)
        overruled = f"Your note of {short_date(later.day)} overrules that of {short_date(earlier.day)}."
        text = f"“{first_words(later.text, ANSWER_WORDS - 16)}” {overruled}"
        return ToolResult(text, dict.fromkeys([later, earlier], ""))
    return ToolResult(f"Your documents differ: {_side_by_side(both).text}", dict.fromkeys(both, ""))
