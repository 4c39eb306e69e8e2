"""Replies that need no tool. They come a sentence at a time, each checked before it is shown."""

import re

from agents.ask.session import Session
from agents.ask.wording import is_remark
from tools.evidence.claims import unsupported_details
from tools.model.prompts import prompt
from tools.text import sentences

HISTORY_TOKENS = 900
REPLY_TOKENS = 200
_SMALL_TALK = re.compile(
    r"(?i)^(?:hi|hello|hey|good (?:morning|afternoon|evening|night)|thanks?|cheers|ok(?:ay)?|great|nice|bye"
    r"|sorry|help)\b"
    r"(?:\W+(?:there|you|daybreak|that|this|helps|helped|a lot|so much|very much"
    r"|again|thanks?|for|the|help|good|great|me))*\W*$"
    r"|\b(?:who|how|what) are you\b|\bwhat (?:can|do) you do\b|\byour name\b"
)
_ABOUT_THE_TALK = re.compile(
    r"(?i)\b(?:(?:did|have) (?:I|you|we) (?:just )?(?:say|said|ask|asked|talk\w*|discuss\w*)|(?:last|first|previous) "
    r"(?:question|answer|message)|(?:rephrase|reword|translate|shorten) (?:that|it|this)"
    r"|(?:explain|summari[sz]e|repeat) (?:that|it)\W*$)"
    r"|^(?:please )?(?:write|compose|suggest|tell me|give me) (?:me )?(?:an?|some) (?:\w+ )?"
    r"(?:poem|haiku|joke|story|e?mail|name|idea|limerick|message)"
)


def applies(session: Session) -> bool:
    return is_only_talk(session.task) or is_remark(session.task)


def is_only_talk(task: str) -> bool:
    return bool(_SMALL_TALK.search(task) or _ABOUT_THE_TALK.search(task))


def system_prompt(session: Session) -> str:
    return prompt(__file__, "system", today=f"{session.run.today:%A, %d %B %Y}")


class Speaker:
    """Takes a reply as it streams in. It stops at a figure, date or name that nobody has mentioned."""

    def __init__(self, session: Session) -> None:
        self._session, self._waiting, self.stopped = session, "", False
        earlier = [message.text for message in session.conversation.messages(HISTORY_TOKENS)]
        self._known = "\n".join([system_prompt(session), *earlier, session.request])
        self.said: list[str] = []

    def hear(self, piece: str) -> None:
        self._waiting += piece
        *whole, last = sentences(self._waiting) or [""]
        if whole:
            self._waiting = self._waiting[self._waiting.rindex(last) :]
            for sentence in whole:
                self._say(sentence)

    def finish(self) -> str:
        for sentence in sentences(self._waiting):
            self._say(sentence)
        return " ".join(self.said)

    def _say(self, sentence: str) -> None:
        if self.stopped:
            return
        self.stopped = bool(unsupported_details(sentence, self._known))
        self._session.run.model.count(kept=not self.stopped)
        if not self.stopped:
            self.said.append(sentence)
            if self._session.on_sentence:
                self._session.on_sentence(sentence)


def reply(session: Session) -> str:
    speaker = Speaker(session)
    text = prompt(__file__, "reply", messages=session.conversation.messages(HISTORY_TOKENS), request=session.task)
    session.run.model.ask(
        text, system=system_prompt(session), max_tokens=REPLY_TOKENS, stop=["\nUser:"], on_text=speaker.hear
    )
    return speaker.finish()
