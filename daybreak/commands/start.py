"""`daybreak start`: sets up the home and the models, and writes the first edition."""

import shlex
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated

import typer

from agents import morning_briefing
from agents.runner import catalog, console
from agents.runner.page.sealed_files import PAGE, place_for
from agents.runner.schedule.ledger import Trigger, morning_agents
from daybreak.commands import schedule
from daybreak.commands.morning import Round
from daybreak.setup import home_files, models, questions, small_models
from daybreak.setup.install import OFFICIAL_STEP, install, install_command
from memory import interactions
from memory.errors import DaybreakError
from memory.home import home
from tools.env import env, env_file, local_only, set_env
from tools.model.ollama import ollama_server, ollama_url
from tools.model.ollama_process import NotInstalled, find_ollama, own_prefix, wait_for
from tools.model.transport import Server
from tools.outbound import CERTIFICATES, PROXIES, from_shell
from tools.report import text


def start(
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Ask nothing, and install Ollama if it is missing.")] = False,
    model: Annotated[
        str | None, typer.Option(help="An Ollama tag, a Hugging Face repo or a folder of weights.")
    ] = None,
) -> None:
    """Create the home, get a model, and write the first edition. Running it again loses nothing.

    \b
    Examples:
      daybreak start
      daybreak start --yes --model llama3.2
    """
    asking = not yes and sys.stdin.isatty() and sys.stdout.isatty()
    home_files.create_home()
    print(f"Daybreak's home is {home()}", flush=True)
    settings = catalog.load_settings()
    shell, recorded = from_shell(), env_file()
    if new := {name: shell[name] for name in (*PROXIES, *CERTIFICATES) if name in shell and name not in recorded}:
        set_env(**new)
        print(f"Recorded {', '.join(new)} in .env, for scheduled runs.", flush=True)
    if asking:
        questions.ask_for_inputs(settings)

    server = None
    with _printing_any_error():
        server = _get_ollama(may_install=yes, asking=asking)
    if server and model:
        models.use(server, models.add(server, model))
    elif server:
        with _printing_any_error():
            models.ensure_chat_model(server)
    with _printing_any_error():
        small_models.ensure_small_models()
    if server:
        with _printing_any_error():
            models.ensure_embedder(server)

    status = _write_first_edition()
    if asking and typer.confirm("Install the schedule, so that tomorrow's edition arrives?", default=True):
        with _printing_any_error():
            schedule.install()
    else:
        print("For an edition every morning, run `daybreak schedule install`.")
    raise typer.Exit(status)


def _write_first_edition() -> int:
    """Run the morning, with the briefing also first, to be read meanwhile. Returns the exit status."""
    outcome = morning_briefing.AGENT.run()
    print(f"\n{text.render(outcome.blocks)}\nWritten to {outcome.file}", flush=True)
    settings, rest, status = catalog.load_settings(), Round(), outcome.status
    *others, lead = morning_agents(settings)
    if others:
        print(f"\nThe rest of the edition follows: {', '.join(others)}. The first time, that takes some minutes.")
        for agent in [*others, lead]:
            status = rest.run([agent], Trigger(batch=True), no_model=False, quiet=True)
            if agent != lead and (done := rest.outcomes.get(agent)):
                counts = catalog.declaration(agent).push(interactions.get(done.id)).counts
                print(f"  {agent.capitalize()}: {counts}", flush=True)
                for warning in done.warnings:
                    console.complain(f"Warning: {warning}")
        if whole := rest.outcomes.get(lead):
            print(f"\n{whole.data['summary']}")
    print(f"\nYour page is {place_for(settings.output_dir / PAGE)}. `daybreak serve` shows it with buttons.")
    return status


@contextmanager
def _printing_any_error() -> Iterator[None]:
    """Print a DaybreakError of the block and go on, so that the briefing is written whatever became of a step."""
    try:
        yield
    except DaybreakError as error:
        console.complain(error)


def _get_ollama(*, may_install: bool, asking: bool) -> Server:
    """Find or start Ollama, installing it if the user allows, and record its place in .env."""
    try:
        server = ollama_server()
    except NotInstalled:
        command = None if local_only() else install_command(own_prefix())
        if command is None:
            raise DaybreakError(f"Ollama is not installed. {OFFICIAL_STEP}") from None
        question = f"Install Ollama with `{shlex.join(command)}`?"
        if not (may_install or (asking and typer.confirm(question, default=True))):
            advice = f"`daybreak start --yes` installs it. Or: {OFFICIAL_STEP}"
            raise DaybreakError(f"Ollama is not installed; {advice}") from None
        print(f"Installing Ollama: {shlex.join(command)}", flush=True)
        install(command)
        if "Ollama.Ollama" in command:  # This installer starts the app, which would end a server of ours.
            wait_for(ollama_url(), lambda: True)
        server = ollama_server()
    print(f"Using Ollama {models.ollama_version(server)} at {server.url.rpartition('@')[2]}", flush=True)
    # Cron has neither this shell's variables nor its PATH.
    found = {"OLLAMA_BASE_URL": server.url, "OLLAMA_BINARY": find_ollama(), "OLLAMA_MODELS": env("OLLAMA_MODELS")}
    set_env(**{name: value for name, value in found.items() if value})
    return server
