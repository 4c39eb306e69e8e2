"""daybreak.toml, checked before anything runs."""

import tomllib
from datetime import time
from functools import cached_property
from pathlib import Path
from typing import Annotated, Literal
from zoneinfo import ZoneInfo

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, field_validator
from pydantic_core import ErrorDetails

from memory.errors import DaybreakError, UsageError
from memory.home import home
from memory.secrets import keep_secret
from tools.runtime.env import LARGEST_FILE, check_env_file, hide_secrets
from tools.runtime.files import read_limited, typed_path
from tools.text import decode, suggest

BUILT_IN_AGENTS = ("briefing", "digest", "research", "draft", "market", "ask")

# One value needs no brackets.
Texts = Annotated[list[str], BeforeValidator(lambda value: [value] if isinstance(value, str) else value)]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", defer_build=True)


class Briefing(Section):
    tasks: Texts = []
    calendars: Texts = []
    weather: str = ""
    units: Literal["metric", "imperial"] = "metric"
    day_start: time = time(9)
    day_end: time = time(18)


class Digest(Section):
    feeds: Texts = []
    topics: Texts = []
    stories: int = Field(default=10, ge=1, le=100)
    sources: Texts | None = None


class Research(Section):
    sources: Texts = ["web", "news", "wikipedia", "hackernews", "arxiv"]
    depth: int = Field(default=1, ge=1, le=3)


class Draft(Section):
    topics: Texts = []
    voice: str = ""
    format: Literal["blog", "newsletter", "social"] = "blog"


class Market(Section):
    tickers: Texts = []
    days: int = Field(default=5, ge=1)
    prices: str = ""


class Documents(Section):
    folders: Texts = []


class Delivery(Section):
    titles: bool = False


class Settings(Section):
    timezone: str = ""
    output: str = "output"
    date_order: Literal["dmy", "mdy"] | None = None
    deadline_minutes: float = Field(default=30, gt=0, le=1440)
    briefing: Briefing = Field(default_factory=Briefing)
    digest: Digest = Field(default_factory=Digest)
    research: Research = Field(default_factory=Research)
    draft: Draft = Field(default_factory=Draft)
    market: Market = Field(default_factory=Market)
    documents: Documents = Field(default_factory=Documents)
    delivery: Delivery = Field(default_factory=Delivery)
    models: dict[str, str] = {}
    schedule: dict[str, str] = {}

    @field_validator("timezone")
    @classmethod
    def _known_zone(cls, name: str) -> str:
        try:
            return name and ZoneInfo(name).key
        except (KeyError, ValueError, OSError):
            from zoneinfo import available_timezones

            raise ValueError(f"{name!r} is not a time zone.{suggest(name, available_timezones())}") from None

    @field_validator("models")
    @classmethod
    def _known_agents(cls, models: dict[str, str]) -> dict[str, str]:
        known = {*BUILT_IN_AGENTS, "chat", *own_agents()}
        for name in sorted(models.keys() - known):
            raise ValueError(f"there is no agent {name!r}.{suggest(name, known)}")
        return models

    @cached_property
    def zone(self) -> ZoneInfo:
        if self.timezone:
            return ZoneInfo(self.timezone)
        import tzlocal

        try:
            return tzlocal.reload_localzone()
        except (LookupError, ValueError):
            raise UsageError(
                f'This machine\'s time zone has no known name. Set timezone = "Region/City" in {settings_path()}.'
            ) from None

    @property
    def output_dir(self) -> Path:
        return self.path(self.output)

    def path(self, text: str) -> Path:
        """A path from the settings: `~` is the user's folder, and a relative path starts from the home."""
        return home() / typed_path(text)


def settings_path() -> Path:
    return home() / "daybreak.toml"


def own_agents() -> dict[str, Path]:
    """The user's own agents, by name."""
    return {script.stem: script for script in sorted((home() / "agents").glob("[!_.]*.py"))}


def load_settings() -> Settings:
    hide_secrets()
    check_env_file()
    path = settings_path()
    try:
        settings = Settings.model_validate(
            tomllib.loads(decode(read_limited(path, LARGEST_FILE))) if path.exists() else {}
        )
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise UsageError(
            f"{path} is not valid TOML: {error}. Text needs quotes, and a path with backslashes 'single' ones."
        ) from None
    except ValidationError as error:
        raise UsageError(f"{path}: " + " ".join(map(_explain, error.errors()))) from None
    except DaybreakError as error:
        raise UsageError(str(error)) from None
    for calendar in settings.briefing.calendars:
        if "://" in calendar:
            keep_secret(calendar)
    return settings


def _explain(error: ErrorDetails) -> str:
    key = ".".join(map(str, error["loc"]))
    if error["type"] != "extra_forbidden":
        return f"{key}: {error['msg'].removeprefix('Value error, ').rstrip('.')}.".replace("?.", "?")
    keys = list(Settings.model_fields)
    for name, field in Settings.model_fields.items():
        keys += [f"{name}.{inner}" for inner in getattr(field.annotation, "model_fields", ())]
    misplaced = [known for known in keys if known.rpartition(".")[2] == error["loc"][-1]]
    advice = suggest(key, keys) if not misplaced else f" It belongs at {' or '.join(misplaced)}."
    if misplaced == [error["loc"][-1]]:
        advice = " It belongs above the first [section]."
    return f"unknown key {key!r}.{advice or ' docs/settings.md lists the keys.'}"
