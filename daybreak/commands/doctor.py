"""`daybreak doctor`: checks settings, inputs, server and models, and says how to mend each."""

import os
from dataclasses import replace
from functools import partial
from typing import Literal

import typer
from pydantic import BaseModel

from agents import BUILT_IN
from agents.digest.declaration import DigestSettings
from agents.draft.declaration import DraftSettings
from agents.market.declaration import MarketSettings
from agents.market.table import stock_table
from agents.research.declaration import ResearchSettings
from agents.runner import catalog, execution
from agents.runner.delivery.targets import targets
from agents.runner.schedule.ledger import read_plan
from daybreak.checks import Check, describe_calendars, describe_feeds, describe_tasks, plain_run, run_check
from daybreak.setup.models import ollama_version
from daybreak.setup.small_models import works
from memory import database
from memory.errors import DaybreakError, UsageError
from memory.home import database_path, ensure_folder, home
from memory.secrets import redact
from tools.guide.reading import can_decline
from tools.judge.profile import profile_of
from tools.model.client import QUESTION_WITH_NO, QUESTION_WITH_YES, Model
from tools.model.ollama import ollama_server
from tools.model.small.catalog import SMALL_MODELS, SmallModel
from tools.personal.mail.accounts import check_account
from tools.run import Run
from tools.settings import Settings, settings_path
from tools.text import one_line, plural
from tools.web.search import check_sources


class Greeting(BaseModel):
    word: Literal["hello"]


def doctor() -> None:
    """Check the settings, inputs, server and models, and say how to mend each.

    It reads your calendars, feeds and prices, logs in to your accounts, and asks each model a few short questions.
    The status is 0 when all is well, 2 for wrong settings, and 3 for any other fault.

    \b
    Example:
      daybreak doctor
    """
    try:
        settings = catalog.load_settings()
        run = replace(plain_run(settings), rehearsal=True)
        models = _checks_of_models_in_use(settings)
    except UsageError as error:
        _print_line("FAIL", "settings", str(error))
        raise typer.Exit(error.status) from None
    checks: list[tuple[str, Check]] = [
        ("settings", _check_settings),
        ("home", _check_home),
        ("tasks", describe_tasks),
        ("calendars", describe_calendars),
        *(("mail", partial(check_account, account)) for account in settings.mail.accounts),
        ("feeds", describe_feeds),
        ("tickers", _check_tickers),
        ("folders", _check_folders),
        ("delivery", _check_delivery),
        ("Ollama", _check_ollama),
        *models,
        *((model.job, partial(_check_small_model, model)) for model in SMALL_MODELS),
    ]
    passed = [_run_and_print_check(name, check, replace(run, warnings=[], hints=[])) for name, check in checks]
    raise typer.Exit(0 if all(passed) else execution.DEGRADED)


def _run_and_print_check(name: str, check: Check, run: Run) -> bool:
    if found := run_check(check, run):
        _print_line("ok", name, found)
    for mark, notes in (("FAIL", run.warnings), ("note", run.hints)):
        for note in notes:
            _print_line(mark, name, note)
    return not run.warnings


def _print_line(mark: str, name: str, text: str) -> None:
    print(f"{mark:<5} {name:<11} {redact(one_line(text))}", flush=True)


def _check_settings(run: Run) -> str:
    for fault in read_plan(run.settings).faults:
        run.warn(fault)
    check_sources([*run.settings.of(ResearchSettings).sources, *(run.settings.of(DigestSettings).sources or ())])
    if not settings_path().exists():
        run.hint("There is no daybreak.toml yet. `daybreak start` writes one.")
    return f"time zone {run.settings.zone}"


def _check_home(run: Run) -> str:
    database.check()
    if not os.access(ensure_folder(run.settings.output_dir), os.W_OK):
        run.warn(f"{run.settings.output_dir} is read-only. Mend its permissions, or set `output` in daybreak.toml.")
    if os.name == "posix" and home().stat().st_mode & 0o077:
        run.hint(f"Other users can look into {home()}. `chmod 700` on it stops that.")
    return f"{home()}, with a database of {database_path().stat().st_size / 1e6:.1f} MB"


def _check_tickers(run: Run) -> str | None:
    if not (tickers := run.settings.of(MarketSettings).tickers):
        return None
    for row in stock_table(tickers, run.settings.of(MarketSettings).days, run.today, run.settings).rows:
        for note in row.notes:
            (run.warn if row.price is None else run.hint)(note)
    return ", ".join(tickers)


def _check_folders(run: Run) -> str | None:
    named = [("[documents] folders", folder) for folder in run.settings.documents.folders]
    draft = run.settings.of(DraftSettings)
    named += [(f"[draft] {key}", folder) for key, folder in (("notes", draft.notes), ("voice", draft.voice)) if folder]
    for key, folder in named:
        if not os.access(run.settings.path(folder), os.R_OK):
            run.warn(f"{run.settings.path(folder)} is missing or unreadable. Mend {key} in daybreak.toml.")
    return ", ".join(folder for _, folder in named)


def _check_delivery(run: Run) -> str | None:
    addresses = targets()
    for target in addresses:
        if target.service is None:
            run.warn(f"Address {target.place} in NOTIFY_URLS is not one that apprise knows. See docs/delivery.md.")
    return f"{plural(len(addresses), 'address', 'addresses')}; nothing was sent" if addresses else None


def _check_ollama(run: Run) -> str:
    server = ollama_server()
    return f"version {ollama_version(server)} at {server.url}"


def _checks_of_models_in_use(settings: Settings) -> list[tuple[str, Check]]:
    chat: dict[str, Check] = {}
    embedders: dict[str, Check] = {}
    for agent in dict.fromkeys([*BUILT_IN, *settings.models]):
        model = Model(agent, settings, private=catalog.declaration(agent).private)
        chat.setdefault(model.name, partial(_check_chat_model, model))
        embedders.setdefault(model.embed_name, partial(_check_embedder, model))
    return [*(("model", check) for check in chat.values()), *(("embeddings", check) for check in embedders.values())]


def _check_small_model(model: SmallModel, run: Run) -> str:
    if not works(model):
        raise DaybreakError(f"{model.repo} is missing or damaged, so reports only quote. `daybreak start` fetches it.")
    return model.repo


def _check_chat_model(model: Model, run: Run) -> str:
    # Nothing but the schema asks for JSON, so a server that ignores schemas shows.
    model.ask("Hello", Greeting, max_tokens=30)
    if model.needs_schema_in_words:
        run.hint(
            f"The server does not hold {model.name} to a JSON schema, so it is asked in words and fails more often. "
            "The Ollama from https://ollama.com/download does; Homebrew's own build does not."
        )
    if model.chance_of_yes(QUESTION_WITH_YES) <= model.chance_of_yes(QUESTION_WITH_NO):
        run.warn(f"{model.name} can't tell a plain yes from a plain no. Choose another model: see docs/models.md.")
    if model.thinks:
        run.hint(f"{model.name} thinks before each answer, which is slow. Its instruct build, if it has one, does not.")
    odds = "with odds for yes and no" if model.gave_odds else "without odds, so yes counts as 0.9 and no as 0.1"
    profile = profile_of(model)
    if not (profile.is_capable or can_decline(model)):
        run.hint(f"{model.name} finds an answer in any text, so the assistant takes none from it. Choose a larger one.")
    return f"{model.name} answers {odds}, and has a context of {model.budget.context:,} tokens. It is {profile}"


def _check_embedder(model: Model, run: Run) -> str:
    return f"{model.embed_name} gives {model.embed(['Hello'], cache=False).shape[1]} numbers a text"
