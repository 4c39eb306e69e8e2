"""The chat model, writing in the user's voice. What it writes is yet to be checked."""

import re

from agents.draft.formats import Format
from agents.draft.voice import Voice
from tools.model.client import Model
from tools.model.errors import ModelError
from tools.model.prompts import prompt
from tools.model.small.catalog import ENTAILMENT
from tools.text import one_line, sentences

_MARKUP = re.compile(r"^[ \t]*(?:[-*•>#]+|\d{1,2}[.)]) |\*+|`|\[[^\]]{0,20}\]", re.MULTILINE)
_TAG = re.compile(r"(?<!\S)#[^\W\d]\w*")
_LABEL = re.compile(r"^(?:heading|title|post|note): *", re.IGNORECASE | re.MULTILINE)
_IN_QUOTES = re.compile(r'^["“]([^"“”\n]+)["”]?$', re.MULTILINE)
_SENTENCE = re.compile(r"^Sentence: *(.+)", re.MULTILINE)
_WHOLE = re.compile(r".*[.!?。！？][\"”’)]?")


class Pen:
    """Every prompt begins with the same instructions and voice, which Ollama then reads only once."""

    def __init__(self, model: Model, form: Format, voice: Voice, language: str, *, is_own: bool) -> None:
        self._model, self._language = model, language
        self._system = prompt(__file__, "author", piece=form.called, voice=voice, language=language, is_own=is_own)

    def sentences(self, template: str, tokens: int, **values: object) -> list[str]:
        return _whole(self._ask(template, tokens, self._system, values))

    def labelled(self, template: str, tokens: int, **values: object) -> list[str]:
        """Without the voice. Where lines start with "Sentence:", only they count."""
        reply = self._ask(template, tokens, "", values)
        return _whole("\n".join(_SENTENCE.findall(reply)) or reply)

    def line(self, template: str, tokens: int, **values: object) -> str:
        return one_line(self._ask(template, tokens, "", values).partition("\n")[0]).strip('"“” ')

    def _ask(self, template: str, tokens: int, system: str, values: dict[str, object]) -> str:
        if not self._model.small(ENTAILMENT):  # Nothing that it wrote could pass the check.
            return ""
        asked = prompt(__file__, template, language=self._language, **values)
        try:
            reply = self._model.ask(asked, system=system, max_tokens=tokens)
        except ModelError:
            return ""
        reply = _TAG.sub(
            lambda tag: tag[0] if tag[0] in asked else "", reply
        )  # One from the notes is a word of theirs.
        return _IN_QUOTES.sub(r"\1", _LABEL.sub("", _MARKUP.sub("", reply)))


def _whole(reply: str) -> list[str]:
    """Its sentences, without one that the limit on tokens cut short."""
    return list(filter(_WHOLE.fullmatch, map(one_line, sentences(reply))))
