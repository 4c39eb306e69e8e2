"""The pages for chats with the assistant, and for drafting replies to mail."""

import re
from datetime import datetime

from fastapi import APIRouter, HTTPException, Request, Response

from agents.ask.conversation import Conversation, Turn
from agents.assistant import chat_turn, usable_request
from agents.inbox.marks import recently_listed
from agents.inbox.replying import draft_reply, usable_words
from agents.inbox.report import Item
from agents.runner.catalog import open_home
from agents.runner.execution import Outcome
from agents.runner.page.papers import Paper
from daybreak.web.jobs import Job
from daybreak.web.sources import source_links
from daybreak.web.views import Form, view
from memory import chats, interactions
from memory.errors import UsageError

TURNS_SHOWN, CHATS_LISTED = 50, 10
# The page lists the sources itself, with links.
_SOURCES_AND_FOOTER = re.compile(r"(?s)<h2>Sources</h2>\s*<ul>(?:(?!</ul>).)*</ul>|<p><em>[^<]*</em></p>\s*$")

router = APIRouter(include_in_schema=False)


@router.get("/chat")
@router.get("/chat/{chat}")
def show_chat(chat: int = 0) -> Response:
    return _chat_page(chat)


@router.post("/chat")
@router.post("/chat/{chat}")
async def take_turn(fields: Form, request: Request, chat: int = 0) -> Response:
    """Queue the typed question as the chat's next turn. Chat 0 is a new one."""
    typed = fields.get("question", "")
    _run_ids_of_chat(chat)
    try:
        line = usable_request(typed)
    except UsageError as error:
        return _chat_page(chat, typed, str(error) if typed.strip() else "Type a question first.")

    def work(job: Job) -> Outcome:
        job.stages.append("Reading your question")
        # Read only now: a turn that waited behind another must know what has entered the chat.
        so_far = Conversation.resumed(chat) if chat else Conversation()
        return chat_turn(line, so_far, on_call=job.stages.append, asks_consent=job.ask_consent)

    job = Job(line, work, lambda outcome: f"/chat/{chat or outcome.id}#turn-{outcome.id}")
    return _queue_and_show_progress(request, job)


@router.get("/reply/{key}")
def reply_form(key: str) -> Response:
    return view("reply", mail=_listed_mail(key), typed="", problem="")


@router.post("/reply/{key}")
async def submit_reply(key: str, fields: Form, request: Request) -> Response:
    """Queue the drafting of a reply to the mail, from the words that were typed."""
    mail, typed = _listed_mail(key), fields.get("words", "")
    try:
        words = usable_words(typed)
    except UsageError as error:
        return view("reply", 422, mail=mail, typed=typed, problem=str(error))
    job = Job(f"Reply to {mail.who}", lambda job: draft_reply(key, words, on_stage=job.stages.append))
    return _queue_and_show_progress(request, job)


def _queue_and_show_progress(request: Request, job: Job) -> Response:
    request.app.state.jobs.submit(job)
    return job.redirect_to_progress()


def _run_ids_of_chat(chat: int) -> list[int]:
    """The ids of the runs that are a chat's turns: none for a new chat, which is 0. An unknown chat raises a 404."""
    open_home()
    runs = chats.runs_of(chat) if 0 < chat < 2**53 else []
    if chat and not runs:
        raise HTTPException(404, "There is no such chat. It may have been forgotten.")
    return runs


def _chat_page(chat: int, typed: str = "", problem: str = "") -> Response:
    """The page with a chat's last turns and the box for a question. A new chat lists the earlier ones."""
    runs = list(map(interactions.get, _run_ids_of_chat(chat)[-TURNS_SHOWN:]))
    turns = [(run, _SOURCES_AND_FOOTER.sub("", Paper.of(run).html(served=True)), source_links(run)) for run in runs]
    listed = [] if chat else chats.recent(CHATS_LISTED)
    earlier = [(past, Turn.model_validate_json(past.first_turn)) for past in listed]
    return view("chat", 422 if problem else 200, chat=chat, turns=turns, earlier=earlier, typed=typed, problem=problem)


def _listed_mail(key: str) -> Item:
    """The mail of a recent edition whose Done box has this key. Raises a 404 if there is none."""
    listed = (item for item in recently_listed(datetime.now(open_home().zone).date()) if item.done_box == key)
    if not (mail := next(listed, None)):
        raise HTTPException(404, "That mail is in no recent edition.")
    return mail
