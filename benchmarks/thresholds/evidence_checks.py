"""The checks of claims and answers, and the comparisons of one text with another."""

import tomllib
from functools import cache
from itertools import pairwise
from pathlib import Path

from agents.research.sources import originals
from benchmarks.common import read_rows
from benchmarks.research import DATA, Row, is_right
from benchmarks.thresholds.evidence_pages import found_pages, model_in_empty_home, open_questions, pages_of
from benchmarks.thresholds.sweep import Measure, people
from tools.evidence.claims import agreement, is_supported
from tools.evidence.language import ENGLISH, language_of
from tools.evidence.passages import Document, Passage, passages_of
from tools.evidence.ranking import closest_sentences, rank
from tools.evidence.selection import Wanted
from tools.guide.writing import is_borne_out
from tools.model.client import Model
from tools.writer.answering import answer_from
from tools.writer.piece import Sentence, repeats
from tools.writer.writing import Writer

ROWS = tomllib.loads(Path(__file__).with_name("evidence_rows.toml").read_text("utf-8"))
SQUAD_QUESTIONS = 44
LANGUAGES = {"en": ENGLISH, "de": "German", "es": "Spanish", "zh": "Chinese"}


def worth(is_given: bool, is_true: bool) -> int:
    """1 for a right result, -2 for a wrong one, and 0 for none."""
    return is_given * (1 if is_true else -2)


def english_claims() -> float:
    """True claims that pass the check, less two for each false one."""
    public = read_rows(DATA / "faithfulness/claims.jsonl")
    rows = [row for row in public if (row["split"], row["origin"]) == ("dev", "ragtruth-summary")]
    rows += read_rows(DATA / "everyday/claims.jsonl")
    with model_in_empty_home() as model:
        return sum(worth(is_supported(row["claim"], row["source"], model), row["supported"]) for row in rows)


def foreign_sentences() -> float:
    """True sentences in other languages that pass the writer's check, less two for each false one."""
    score = 0
    with model_in_empty_home() as model:
        for source, true, false in ROWS["foreign_claims"]:
            for claim in (true, false):
                score += worth(is_borne_out(model, claim, passages_of(Document("", source)), ""), claim == true)
    return score


@cache
def _questions_with_passages() -> list[tuple[Row, Wanted, list[Passage]]]:
    squad = read_rows(DATA / "qa/wiki/passage_questions.jsonl")[::2][:SQUAD_QUESTIONS]
    rows = [(row, Wanted.FACT, passages_of(Document("", row["context"]))) for row in squad]
    kinds = {"latest": Wanted.LATEST, "compare": Wanted.COMPARISON}
    with model_in_empty_home() as model:
        for row in read_rows(DATA / "everyday/questions.jsonl"):
            if row["kind"] != "yes-no":
                question, gold = row["request"], [pages_of("news")[name] for name in row["gold_ids"]]
                pages = gold if row["right"] else found_pages("news", question)[:8]
                best = list(rank(question, [passage for page in pages for passage in passages_of(page)], model, 20))
                rows.append((row | {"question": question}, kinds.get(row["kind"], Wanted.FACT), best[:3]))
    return rows


def _worth_of_answer(row: Row, wanted: Wanted, shown: list[Passage], model: Model) -> int:
    answer = answer_from(row["question"], wanted, shown, model)
    return worth(True, is_right(answer.text, row)) if answer else 0


def checked_answers() -> float:
    """Right answers from given passages, less two for each wrong one."""
    questions = _questions_with_passages()
    with model_in_empty_home() as model:
        return sum(_worth_of_answer(*question, model) for question in questions)


def quotations_in_place() -> float:
    """Refused sentences that give way to a quote of their own source, less two for each that takes another's."""
    rows, score = [row for row in read_rows(DATA / "everyday/claims.jsonl") if not row["supported"]], 0
    with model_in_empty_home() as model:
        for row, other in pairwise(rows):
            for source in (row["source"], other["source"]):
                quotes = closest_sentences(row["claim"], passages_of(Document("", source)), fewest_new=2)
                quoted = Writer(model).quotation_for(Sentence(row["claim"], tuple(quotes)))
                score += worth(quoted.is_copied, source == row["source"])
    return score


def other_sources() -> float:
    """Sentences rightly shown as agreeing with an answer or as denying it, less two for each wrongly shown."""
    score = 0
    with model_in_empty_home() as model:
        for row in ROWS["answers"]:
            quote = Passage(row["text"], Document("", ""))
            for stance in ("agree", "deny", "neither"):
                for text in row[stance]:
                    agreeing, denying = agreement(quote.text, quote, [Passage(text, Document("", text))], model)
                    score += worth(bool(agreeing), stance == "agree") + worth(bool(denying), stance == "deny")
    return score


def repeated_sentences() -> float:
    """Repeats that are cut, less two for each new sentence that is."""
    return sum(worth(repeats(later, [first]), is_repeat) for first, later, is_repeat in ROWS["repeats"])


def copied_articles() -> float:
    """Reprints found, whole or cut, less two for each article that is taken for one though it only quotes or resembles.

    Code makes the reprints and the quoting articles from the news corpus.
    """
    score = 0
    for row in open_questions():
        first, second = (pages_of("news")[name].text[:6000] for name in row["gold_ids"][:2])
        reprints = [f"{first[: len(first) * tenths // 10]} {second[:400]}" for tenths in (10, 7, 4)]
        others = [second, first[:300], f"{second[:2500]} {first[:1500]}"]
        score += sum(worth(originals([first, text]) == [0, 0], text in reprints) for text in [*reprints, *others])
    return score


def languages_named() -> float:
    """Questions and requests whose language is named, less two for each that gets another one than English."""
    rows = [(row["question"], LANGUAGES[row["lang"]]) for row in read_rows(DATA / "qa/multilingual/questions.jsonl")]
    files = [DATA / "everyday/questions.jsonl", *(person / "requests.jsonl" for person in people())]
    rows += [(row["request"], ENGLISH) for file in files if file.exists() for row in read_rows(file)]
    language_of.cache_clear()
    named = [(language_of(text), true) for text, true in rows]
    return sum(worth(found == true or found != ENGLISH, found == true) for found, true in named)


CLAIMS, SOURCES = "tools.evidence.claims", "agents.research.sources"
MEASURES = [
    Measure(english_claims, {f"{CLAIMS}.LEAST_TOTAL_LOG_ODDS": (2, 3, 4, 5, 6, 7)}, noise=2),
    Measure(foreign_sentences, {f"{CLAIMS}.EVEN_ODDS": (0.1, 0.8)}, noise=2),
    Measure(checked_answers, {"tools.guide.writing.SURE_READER_LOG_ODDS": (0, 8, 20)}, noise=2),
    Measure(quotations_in_place, {"tools.writer.writing.LEAST_SHARE_OF_TERMS_IN_A_QUOTATION": (0, 0.4, 0.6)}, noise=2),
    Measure(
        other_sources,
        {f"{CLAIMS}.LEAST_SHARE_IN_COMMON": (0, 0.4, 0.8, 1), f"{CLAIMS}.SURE_ENTAILMENT_LOG_ODDS": (-3, 0, 5)},
        noise=2,
    ),
    Measure(
        repeated_sentences,
        {
            "tools.writer.piece.LEAST_SHARE_OF_TERMS_SAID": (0.5, 0.65, 0.85, 1),
            "tools.writer.piece.FEWEST_WORDS_OF_A_REPEAT": (0, 3, 12),
        },
        noise=2,
    ),
    Measure(
        copied_articles,
        {
            f"{SOURCES}.LEAST_SHARE_OF_THE_SHORTER_COPY": (0, 0.4, 0.8, 0.95),
            f"{SOURCES}.LEAST_SHARE_OF_THE_LONGER_COPY": (0, 0.1, 0.4, 0.6),
        },
    ),
    Measure(languages_named, {"tools.evidence.language.LEAST_CHANCE_OF_A_LANGUAGE": (0, 0.3, 0.6, 0.8)}, noise=2),
]
