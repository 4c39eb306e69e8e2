"""The questions that the model is asked about mail, and the chance of a yes that each needs."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import accumulate, groupby

from memory.message import Mail
from tools.judge.verdicts import EVEN_CHANCE, LIKELY_CHANCE, SURE_CHANCE, chance_of_yes, chances, likeliest, point_at
from tools.model.client import Model
from tools.model.errors import ModelError, NoTimeLeft
from tools.text import shorten

KINDS = {
    "request": "a person wants an answer or a decision",
    "bill": "something to pay or renew",
    "change": "a time or deadline is moved or cancelled",
    "news": "something has happened or will happen",
    "thanks": "",
    "automated": "",
    "advert": "",
}
DAY_ROLES = {"deadline": "to pay, renew, hand in or reply", "appointment": "", "offer": "", "other": ""}
POSSIBLE_REQUEST_CHANCE, REQUEST_CHANCE, PITCH_CHANCE = 0.2, 0.4, 0.75
LONGEST_POSTPONEMENT_CHARACTERS = 200  # A longer reply says more than "later".
MOST_SENTENCES, SENTENCE_CHARACTERS = 60, 300
PART_CHARACTERS, MOST_PARTS = 900, 3
EXCERPT_CHARACTERS = 330
GREETING_WORDS = 3
SHORT_QUOTE_CHARACTERS, WHOLE_QUOTE_CHARACTERS = 50, 160


class Judge:
    """Asks the model about messages. Raises NoTimeLeft where it has no verdict and no time for one."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self.unsure: set[str] = set()  # the ids of the messages without a verdict, as the model was off or down

    def requests_in(self, mail: Mail, said: Sequence[str], earlier: Mail | None = None) -> list[str]:
        """A quote for each thing that these sentences of a message ask. Without the model, one for each question.

        `earlier` is the message that it replies to.
        """
        with self._unsure_on_failure(mail):
            asking = [part for part in _in_parts(said) if self._asks(mail, part, earlier)]
            wanted = "ask the reader a question or ask for something"
            return [quote for part in asking for quote in self._quotes_that(mail, part, wanted)]
        telling = without_greeting(said[:MOST_SENTENCES])
        return _quotes_at(telling, [at for at, sentence in enumerate(telling) if sentence.endswith(("?", "？"))])

    def promises_in(self, mail: Mail, said: Sequence[str]) -> list[str]:
        """A quote for each thing that the sender says, in these sentences, that they will do."""
        question = "Does the sender promise to do or send something later?"
        with self._unsure_on_failure(mail):
            parts = [run for run in _in_parts(said) if self._chance(_email_text(mail, run), question) >= SURE_CHANCE]
            return [quote for part in parts for quote in self._quotes_that(mail, part, "say what the sender will do")]
        return []

    def kind_of(self, mail: Mail, said: Sequence[str]) -> str:
        """The likeliest of `KINDS` for a message with these sentences. Empty without the model."""
        with self._unsure_on_failure(mail):
            return likeliest(self._model, _kind_question(mail, _in_parts(said)[0]), KINDS)
        return ""

    def chance_of_a_pitch(self, mail: Mail, said: Sequence[str]) -> float:
        """The model's chance that a message with these sentences is a sales pitch or a scam."""
        question = "Is the sender trying to sell something to the reader, or to trick them?"
        return self._chance_or_zero(mail, _email_text(mail, _in_parts(said)[0]), question)

    def is_deadline(self, mail: Mail, sentence: str, day: str) -> bool:
        """Whether the words `day` name a deadline in that sentence of the message. A subject is shown with the text."""
        sentence += f": {_excerpt(mail)}" if sentence == mail.subject else ""
        shown = f'Subject: {shorten(mail.subject, 100)}\nFrom the email: "{shorten(sentence, SENTENCE_CHARACTERS)}"'
        with self._unsure_on_failure(mail):
            roles = chances(self._model, f"{shown}\n\nWhat is “{day}” in this sentence?", DAY_ROLES)
            return roles["deadline"] >= SURE_CHANCE
        return False

    def settles(self, later: Mail, earlier: Mail) -> bool:
        """Whether the later message withdraws the earlier one, or shows that someone has seen to it."""
        question = "Does the later email show that the first has been dealt with or is no longer needed?"
        return self._chance_or_zero(earlier, _both_texts(earlier, later), question) >= LIKELY_CHANCE

    def keeps(self, later: Mail, promise: Mail) -> bool:
        question = "Does the later email deliver what the first one promised?"
        return self._chance_or_zero(promise, _both_texts(promise, later), question) > EVEN_CHANCE

    def postpones(self, reply: Mail, request: Mail) -> bool:
        """Whether the reply only says "later"."""
        shown = f"Message: {_excerpt(request)}\nReply: {_excerpt(reply)}"
        question = "Does the reply only say that the answer will come later?"
        is_short = 0 < len(reply.text) <= LONGEST_POSTPONEMENT_CHARACTERS
        return is_short and self._chance_or_zero(request, shown, question) >= LIKELY_CHANCE

    def _asks(self, mail: Mail, part: list[str], earlier: Mail | None) -> bool:
        """Whether this part of a message asks for something. In a reply to `earlier`, it must be something new."""
        chance = chances(self._model, _kind_question(mail, part), KINDS)["request"]
        if chance < (EVEN_CHANCE if mail.outgoing else POSSIBLE_REQUEST_CHANCE):
            return False
        if earlier:  # Alone, an answer such as "put me down" reads as a request.
            pair = f"First email: {_excerpt(earlier)}\nReply: {' '.join(part)}"
            return self._chance(pair, "Does the reply ask a new question, or ask for something?") >= LIKELY_CHANCE
        # A request that is only implied gets a low chance, but its sender is waiting.
        question = "Is the sender waiting for a reply?"
        return chance >= REQUEST_CHANCE or self._chance(_email_text(mail, part), question) >= SURE_CHANCE

    def _chance(self, shown: str, question: str) -> float:
        return chance_of_yes(self._model, f"{shown}\n\n{question}")

    def _quotes_that(self, mail: Mail, part: list[str], wanted: str) -> list[str]:
        """The part's sentences that do what is `wanted`, as the model points them out. A short part is quoted whole."""
        telling = without_greeting(part)
        if len(whole := " ".join(telling)) <= WHOLE_QUOTE_CHARACTERS and "?" not in whole[:-1]:
            return [whole]
        return _quotes_at(telling, point_at(self._model, _email_text(mail, part), telling, wanted))

    def _chance_or_zero(self, mail: Mail, shown: str, question: str) -> float:
        with self._unsure_on_failure(mail):
            return self._chance(shown, question)
        return 0.0

    @contextmanager
    def _unsure_on_failure(self, mail: Mail) -> Iterator[None]:
        """Leave the block if the model fails, and add the message to `unsure`. NoTimeLeft is raised further."""
        try:
            yield
        except NoTimeLeft:
            raise
        except ModelError:  # The run's warning tells of it.
            self.unsure.add(mail.id)


def without_greeting(said: Sequence[str]) -> list[str]:
    has_greeting = said[1:] and len(said[0].split()) <= GREETING_WORDS and not said[0].endswith(("?", "？", "."))
    return list(said[1:] if has_greeting else said)


def _quotes_at(said: Sequence[str], places: list[int]) -> list[str]:
    """The sentences at those places, with neighbours joined up to a question. A short one gets the one before it."""
    runs: list[list[int]] = []
    for at in places:
        if runs and runs[-1][-1] == at - 1 and not said[at - 1].endswith(("?", "？")):
            runs[-1].append(at)
        else:
            needs_context = at and len(said[at]) < SHORT_QUOTE_CHARACTERS and at - 1 not in places
            runs.append([at - 1, at] if needs_context else [at])
    return [" ".join(said[at] for at in run) for run in runs]


def _in_parts(said: Sequence[str]) -> list[list[str]]:
    """The sentences in runs that a small model can judge at once."""
    cut = [shorten(sentence, SENTENCE_CHARACTERS) for sentence in said[:MOST_SENTENCES]]
    starts = accumulate(map(len, cut), initial=0)
    runs = groupby(zip(cut, starts, strict=False), lambda pair: pair[1] // PART_CHARACTERS)
    return [[sentence for sentence, _ in run] for _, run in runs][:MOST_PARTS] or [[]]


def _email_text(mail: Mail, part: Sequence[str]) -> str:
    text = " ".join(part[1:] if part[1:] and part[0] == mail.subject else part)
    return f"Email from {shorten(str(mail.sender), 60)}\nSubject: {shorten(mail.subject, 100)}\n{text}"


def _kind_question(mail: Mail, part: Sequence[str]) -> str:
    return f"{_email_text(mail, part)}\n\nWhat kind of email is this?"


def _both_texts(earlier: Mail, later: Mail) -> str:
    return f"First email: {_excerpt(earlier)}\nLater email: {_excerpt(later)}"


def _excerpt(mail: Mail) -> str:
    return shorten(mail.text.strip() or mail.subject, EXCERPT_CHARACTERS)
