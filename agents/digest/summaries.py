"""Two or three checked sentences for each top story, from its articles."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from agents.digest.passages import unbroken_stretches
from agents.digest.pool import Candidate
from agents.digest.reading import Articles, Excerpt
from agents.digest.report import Quotation
from tools.evidence.language import language_of
from tools.evidence.passages import Document, passages_of, word_count
from tools.model.client import Model
from tools.model.errors import ModelError
from tools.model.prompts import prompt
from tools.run import Run
from tools.writer.piece import leans_back, repeats, sentences_of
from tools.writer.writing import Writer

FEWEST_WORDS, ENOUGH_WORDS, MOST_WORDS = 20, 45, 80


def summarise(run: Run, candidates: list[Candidate]) -> None:
    """Gives each story its summary and quotes. Later articles are fetched while the model works on the first."""
    articles, unread = Articles(run.model), []
    with ThreadPoolExecutor(8) as pool:
        readings = run.track(pool.map(articles.read, candidates), "Summarising", len(candidates))
        for (excerpts, failed_outlet), candidate in zip(readings, candidates, strict=True):
            for excerpt in excerpts:
                texts = unbroken_stretches(excerpt.sentences)
                candidate.quotes += [Quotation(text=text, url=excerpt.item.link) for text in texts]
            if excerpts:
                candidate.summary = summary_of(run.model.local if candidate.has_newsletter else run.model, excerpts)
            unread += [failed_outlet] if failed_outlet else []
    if unread:
        run.hint(f"Articles from {', '.join(dict.fromkeys(unread))} could not be read, so the feed's words stand in.")


def summary_of(model: Model, excerpts: list[Excerpt]) -> str:
    """The model's checked summary. A short passage is its own, and the passage's opening stands in for a failed one."""
    source = " ".join(excerpt.text for excerpt in excerpts)
    if word_count(source) <= ENOUGH_WORDS:
        return excerpts[0].text
    documents = [Document(excerpt.item.title, excerpt.text) for excerpt in excerpts]
    passages = [passage for document in documents for passage in passages_of(document)]
    writer, task, written = Writer(model, language_of(source)), prompt(__file__, "summary"), list[str]()
    with suppress(ModelError):
        draft = writer.draft(task, passages, MOST_WORDS) if writer.can_write else []
        written = [sentence.text for sentence in sentences_of(writer.mended(draft, task, passages, MOST_WORDS))]
        # Without its first sentence it would not say what happened, so the article's own takes that place.
        if written and written[0] in [sentence.text for sentence in sentences_of(draft)[1:]]:
            first = excerpts[0].sentences[0].text
            written = [first, *(text for text in written if not repeats(text, [first]))]
    text = _first_sentences(written, MOST_WORDS)
    if word_count(text) >= FEWEST_WORDS and not leans_back(text):
        return text
    first_stretch = unbroken_stretches(excerpts[0].sentences)[0]
    opening = [sentence.text for sentence in excerpts[0].sentences if sentence.text in first_stretch]
    return _first_sentences(opening, ENOUGH_WORDS)


def _first_sentences(sentences: list[str], enough_words: int) -> str:
    """The first sentences as one text, until it has enough words or would have too many."""
    kept = sentences[:1]
    for sentence in sentences[1:]:
        if word_count(" ".join(kept)) >= enough_words or word_count(" ".join([*kept, sentence])) > MOST_WORDS:
            break
        kept.append(sentence)
    return " ".join(kept)
