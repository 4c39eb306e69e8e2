"""The pages for research, chats and replies to mail. A job's progress page reloads itself, so none needs a script."""

import re
from datetime import datetime

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.responses import RedirectResponse

from agents.ask.conversation import Conversation, Turn
from agents.assistant import chat_turn, usable_request
from agents.inbox.marks import recently_listed
from agents.inbox.replying import draft_reply, usable_words
from agents.inbox.report import Item
from agents.research.declaration import ResearchSettings
from agents.research.plan import make_inquiry
from agents.runner.catalog import load_settings, open_home
from agents.runner.execution import Outcome
from agents.runner.page.papers import Paper
from daybreak.web.api import Job, ResearchRequest, jobs_of
from daybreak.web.reader import source_links
from daybreak.web.views import Form, view
from memory import chats, interactions
from memory.errors import UsageError

router = APIRouter(include_in_schema=False)
TURNS_SHOWN, CHATS_LISTED = 50, 10
# The page lists the sources itself, with links.
_SOURCES_AND_FOOTER = re.compile(r"(?s)<h2>Sources</h2>\s*<ul>(?:(?!</ul>).)*</ul>|<p><em>[^<]*</em></p>\s*$")


@router.get("/ask")
async def research_form(request: Request) -> Response:
    return _research_page(request)


@router.post("/ask")
async def submit_research(fields: Form, request: Request) -> Response:
    question = fields.get("question", "")
    if not re.search(r"\w", question):
        return _research_page(request, question, "Type a question first, such as “Why is the sky blue?”")
    try:
        make_inquiry(question, ["web"], depth=1)
    except UsageError as error:
        return _research_page(request, question, str(error))
    return ResearchRequest(question=question).submit(request).redirect_to_progress()


@router.get("/ask/{name}")
async def progress_page(name: str, request: Request) -> Response:
    """The page with a job's steps so far, or a redirect to its result once it is done."""
    job, unfinished = _job_by_id(name, request), jobs_of(request).unfinished()
    if job in unfinished:
        return view("progress", job=job, question=job.question, ahead=unfinished.index(job))
    return RedirectResponse(job.result_page(job.outcome.result()), 303)


@router.post("/ask/{name}")
async def answer_consent_question(name: str, fields: Form, request: Request) -> Response:
    job = _job_by_id(name, request)
    if (question := job.question) and fields.get("question") == question.id:
        job.question = None
        question.answer.put(fields.get("answer") == "yes")
    return job.redirect_to_progress()


def _job_by_id(name: str, request: Request) -> Job:
    if not (job := jobs_of(request).by_id.get(name)):
        advice = "Its answer may be in the archive or a chat."
        raise HTTPException(404, f"The server no longer knows that question. {advice}")
    return job


def _research_page(request: Request, typed: str = "", problem: str = "") -> Response:
    """The page with the research box and the jobs under way. A refused question stays in the box, to be mended."""
    users_jobs = [job for job in jobs_of(request).unfinished() if not job.by_guest]
    sources = load_settings().of(ResearchSettings).sources
    return view("ask", 422 if problem else 200, sources=sources, jobs=users_jobs, typed=typed, problem=problem)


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
    return jobs_of(request).submit(job).redirect_to_progress()


@router.get("/reply/{key}")
def reply_form(key: str) -> Response:
    return view("reply", mail=_recently_listed_mail_or_404(key), typed="", problem="")


@router.post("/reply/{key}")
async def submit_reply(key: str, fields: Form, request: Request) -> Response:
    mail, typed = _recently_listed_mail_or_404(key), fields.get("words", "")
    try:
        words = usable_words(typed)
    except UsageError as error:
        return view("reply", 422, mail=mail, typed=typed, problem=str(error))
    job = Job(f"Reply to {mail.who}", lambda job: draft_reply(key, words, on_stage=job.stages.append))
    return jobs_of(request).submit(job).redirect_to_progress()


def _run_ids_of_chat(chat: int) -> list[int]:
    """The ids of the runs that are a chat's turns: none for a new chat, which is 0. An unknown chat raises a 404."""
    open_home()
    runs = chats.runs_of(chat) if 0 < chat < 2**53 else []
    if chat and not runs:
        raise HTTPException(404, "There is no such chat. It may have been forgotten.")
    return runs


def _chat_page(chat: int, typed: str = "", problem: str = "") -> Response:
    runs = list(map(interactions.get, _run_ids_of_chat(chat)[-TURNS_SHOWN:]))
    turns = [(run, _SOURCES_AND_FOOTER.sub("", Paper.of(run).html(served=True)), source_links(run)) for run in runs]
    listed = [] if chat else chats.recent(CHATS_LISTED)
    earlier = [(past, Turn.model_validate_json(past.first_turn)) for past in listed]
    return view("chat", 422 if problem else 200, chat=chat, turns=turns, earlier=earlier, typed=typed, problem=problem)


def _recently_listed_mail_or_404(key: str) -> Item:
    listed = (item for item in recently_listed(datetime.now(open_home().zone).date()) if item.done_box == key)
    if not (mail := next(listed, None)):
        raise HTTPException(404, "That mail is in no recent edition.")
    return mail
