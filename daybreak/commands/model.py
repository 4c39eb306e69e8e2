"""`daybreak model`: add and list Ollama's models."""

from typing import Annotated

import typer

from agents.runner.console import new_app
from daybreak.setup import models
from tools.env import env
from tools.model.ollama import DEFAULT_EMBED_MODEL, DEFAULT_MODEL, ollama_server
from tools.report import text
from tools.report.blocks import Table

app = new_app(
    name="model",
    help="Add and list Ollama's models.\n\n\b\nExamples:\n  daybreak model list\n  daybreak model add llama3.2 --use",
    add_completion=False,
    no_args_is_help=True,
)


@app.command()
def add(
    source: Annotated[str, typer.Argument(help="An Ollama tag, a Hugging Face repo or a folder of weights.")],
    use: Annotated[bool, typer.Option("--use", help="Also make it the model that the agents use.")] = False,
) -> None:
    """Add a chat or embedding model to Ollama.

    \b
    Examples:
      daybreak model add llama3.2 --use
      daybreak model add HuggingFaceTB/SmolLM2-360M-Instruct
      daybreak model add ~/weights/my-model
    """
    server = ollama_server()
    name = models.add(server, source)
    if use:
        models.use(server, name)
    else:
        print(f"Ollama has {name}. To have the agents use it: daybreak model add {name} --use")


@app.command("list")
def list_models() -> None:
    """List the models that Ollama has, and mark those in use."""
    in_use = {
        env("OLLAMA_MODEL", DEFAULT_MODEL).removesuffix(":latest"): "chat",
        env("OLLAMA_EMBED_MODEL", DEFAULT_EMBED_MODEL).removesuffix(":latest"): "embeddings",
    }
    rows = [
        [model.name, "cloud" if model.cloud else f"{model.size / 1e6:,.0f} MB", in_use.get(model.name, "")]
        for model in models.installed_models(ollama_server())
    ]
    print(text.render([Table(["model", "size", "used for"], rows)]), end="")
