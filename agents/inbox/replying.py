"""Drafts a reply from a mail and a few words of the user's. It promises nothing more, and nothing is sent."""

from collections.abc import Callable
from contextlib import suppress
from datetime import date, timedelta

from agents.inbox.reading import History
from agents.inbox.report import Item, box_key
from agents.runner.agent import Agent
from agents.runner.catalog import declaration
from agents.runner.execution import Outcome
from memory.errors import UsageError
from memory.message import Mail
from tools import progress
from tools.evidence.details import figures_in, unsupported_details
from tools.evidence.terms import share_in, terms
from tools.judge.profile import profile_of
from tools.judge.verdicts import likeliest
from tools.model.client import Model
from tools.model.errors import ModelError
from tools.model.prompts import prompt
from tools.model.tokens import clip
from tools.personal.mail.accounts import read_mailbox
from tools.report.blocks import Block, Emphasis, FileLink, Heading, Paragraph, Report
from tools.run import Run
from tools.text import one_line
from tools.text import words as words_in
from tools.writer.piece import read_reply, sentences_of

LONGEST_WORDS_CHARACTERS = 1000
FRESH_FOR = timedelta(hours=12)
REPLY_TOKENS = 100  # besides the user's words
# A guided model can't tell a promise from a rewording. It makes one by saying the mail's request back.
MOST_TERMS_FROM_THE_MAIL, LEAST_SHARE_OF_TERMS_KEPT = 1, 0.7
ROLES = {
    "same": "it says what my note says",
    "courtesy": "it only thanks, greets or regrets",
    "more": "it adds a promise, an offer, a reason or an answer that my note does not have",
}


class ReplyReport(Report):
    title: str
    to: str
    text: str
    link: str
    is_as_typed: bool  # the user's own words stand in, since no draft passed the check

    def file_name(self, day: date) -> None:
        return None

    def blocks(self) -> list[Block]:
        note = "No draft passed the check, so these are your own words. " if self.is_as_typed else ""
        return [
            Heading(self.title, 1),
            *map(Paragraph, filter(None, self.text.splitlines())),
            Paragraph(FileLink("Open it in your mail program", self.link)),
            Paragraph(Emphasis(f"{note}It is addressed to {self.to}. Read it before you send it.")),
        ]


def draft_reply(
    key: str, words: str, *, no_model: bool = False, on_stage: Callable[[str], None] = progress.say
) -> Outcome:
    """Draft a reply from the user's words to the mail whose `done_box` is `key`, logged as a run of `ask`."""

    def work(run: Run, question: str) -> ReplyReport:
        run.stage("Reading the thread")
        mailbox = read_mailbox(run, fresh_for=FRESH_FOR, looks_back=True)
        if not (mail := next((message for message in mailbox.messages if box_key("done", message.id) == key), None)):
            raise UsageError("That mail is no longer among your recent mail. Run `daybreak inbox` for today's.")
        item = Item.of(mail, mail.to[0] if mail.outgoing and mail.to else mail.sender, [], run)
        run.stage("Writing the reply")
        written = _checked_draft(mail, History(mailbox).parent_of(mail), question, run.model.for_inputs_of("inbox"))
        text = written or question[0].upper() + question[1:]
        title, to = f"Reply to {item.who}: {item.subject}", item.reply_to or item.address
        return ReplyReport(title=title, to=to, text=text, link=item.reply_link(text), is_as_typed=not written)

    return Agent(declaration("ask"), work).run(None, no_model, on_stage, question=usable_words(words))


def usable_words(words: str) -> str:
    """The user's words for a reply on one line. Raises UsageError if there are none, or too many."""
    if not any(map(str.isalnum, words := one_line(words))):
        raise UsageError("Say what you want to answer, such as “yes, but Friday”.")
    if len(words) > LONGEST_WORDS_CHARACTERS:
        raise UsageError(f"That is over {LONGEST_WORDS_CHARACTERS:,} characters. Write it in your mail program.")
    return words


def _checked_draft(mail: Mail, earlier: Mail | None, words: str, model: Model) -> str:
    """The model's draft without sentences that add to the user's words, at two tries. Empty if their point is lost."""
    with suppress(ModelError):
        share = model.budget.evidence // 3
        texts = [(earlier, clip(earlier.text, share))] if earlier else []
        thread = prompt(__file__, "thread", texts=[*texts, (mail, clip(mail.text or mail.forwarded, 2 * share))])
        refused, is_capable = list[str](), profile_of(model).is_capable
        for _ in range(2):
            asked = prompt(__file__, "reply", thread=thread, words=words, refused=refused)
            reply = read_reply(model.ask(asked, max_tokens=REPLY_TOKENS + len(words), temperature=0))
            roles = {
                text: _role_by_model(text, thread, words, model) if is_capable else _role_by_words(text, mail, words)
                for text in (sentence.text for sentence in sentences_of(reply))
            }
            refused = [sentence for sentence, role in roles.items() if role == "more"]
            kept = " ".join(sentence for sentence in roles if sentence not in refused)
            is_whole = share_in(words, kept) >= LEAST_SHARE_OF_TERMS_KEPT and not unsupported_details(words, kept)
            if (is_capable or is_whole) and "same" in roles.values() and figures_in(words) <= figures_in(kept):
                return kept
    return ""


def _role_by_model(sentence: str, thread: str, words: str, model: Model) -> str:
    """Which of `ROLES` the model gives a draft's sentence. A figure, date or name from nowhere makes it "more"."""
    if unsupported_details(sentence, f"{thread}\n{words}"):
        return "more"
    asked = f"{thread}\n\nMy note for the reply: {words}\n\nA sentence of the reply: {sentence}\n\nWhat does it do?"
    return likeliest(model, asked, ROLES)


def _role_by_words(sentence: str, mail: Mail, words: str) -> str:
    """The role of a guided model's sentence: "same" if it has a word of the user's and little of the mail's."""
    allowed = f"{words} {mail.sender}"
    from_the_mail = set(terms(sentence)) & set(terms(mail.text)) - set(terms(allowed))
    is_theirs = not set(terms(words)).isdisjoint(terms(sentence)) or words_in(sentence)[:1] == words_in(words)[:1]
    new_details = unsupported_details(sentence[0].lower() + sentence[1:], allowed)  # Its first capital makes no name.
    adds = new_details or len(from_the_mail) > MOST_TERMS_FROM_THE_MAIL
    return "same" if is_theirs and not adds else "more"
