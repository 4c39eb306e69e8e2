"""Reads and checks daybreak.toml, and defines the settings that agents share."""

import io
import os
import tomllib
from datetime import time
from functools import cached_property, lru_cache
from pathlib import Path
from time import monotonic
from typing import Annotated, Literal, TypeVar
from zoneinfo import ZoneInfo, available_timezones

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, field_validator
from pydantic_core import ErrorDetails

from memory.errors import DaybreakError, UsageError
from memory.home import home
from memory.secrets import is_address, keep_secret
from tools.env import LARGEST_FILE, check_env_file, hide_secrets
from tools.files import read_limited, typed_path
from tools.text import decode, suggest


def _keep_addresses_out_of_logs(places: list[str]) -> list[str]:
    for address in filter(is_address, places):
        keep_secret(address)
    return places


# One value needs no brackets.
Texts = Annotated[list[str], BeforeValidator(lambda value: [value] if isinstance(value, str) else value)]
# A private address is its own password.
Addresses = Annotated[Texts, AfterValidator(_keep_addresses_out_of_logs)]


class SettingsTable(BaseModel):
    model_config = ConfigDict(extra="forbid", defer_build=True)


class PersonalSources(SettingsTable):
    """The sources of the user's day: tasks, notes, calendars and weather. An agent gives the table its name."""

    tasks: Addresses = []
    exclude: Texts | None = None
    notes: Texts = []
    calendars: Addresses = []
    markdown: str = ""
    weather: str = ""
    units: Literal["metric", "imperial"] = "metric"
    day_start: time = time(9)
    day_end: time = time(18)


class DocumentSettings(SettingsTable):
    folders: Texts = []


class MailSettings(SettingsTable):
    accounts: Addresses = []


class DeliverySettings(SettingsTable):
    titles: bool = False


_Table = TypeVar("_Table", bound=SettingsTable)


class Settings(SettingsTable, extra="ignore"):
    """The settings that all agents share. The runner adds each agent's own table, and then refuses unknown keys."""

    timezone: str = ""
    me: Texts = []
    output: str = "output"
    date_order: Literal["dmy", "mdy"] | None = None
    deadline_minutes: float = Field(default=30, gt=0, le=1440)
    documents: DocumentSettings = Field(default_factory=DocumentSettings)
    mail: MailSettings = Field(default_factory=MailSettings)
    delivery: DeliverySettings = Field(default_factory=DeliverySettings)
    models: dict[str, str] = {}
    schedule: dict[str, str] = {}

    @field_validator("timezone")
    @classmethod
    def _check_zone_name(cls, name: str) -> str:
        try:
            return name and ZoneInfo(name).key
        except (KeyError, ValueError, OSError):
            raise ValueError(f"{name!r} is not a time zone.{suggest(name, available_timezones())}") from None

    @cached_property
    def zone(self) -> ZoneInfo:
        """The user's time zone: the one in the settings, else this machine's."""
        return ZoneInfo(self.timezone) if self.timezone else _machine_zone(os.environ.get("TZ"), monotonic() // 60)

    @property
    def output_dir(self) -> Path:
        return self.path(self.output)

    def of(self, kind: type[_Table]) -> _Table:
        (table,) = (value for value in vars(self).values() if isinstance(value, kind))
        return table

    def path(self, text: str) -> Path:
        """The path that a setting names: `~` is the user's folder, and a relative path starts from the home."""
        return home() / typed_path(text)


@lru_cache(maxsize=1)
def _machine_zone(*cache_key: object) -> ZoneInfo:
    """The machine's zone. Finding it is slow, so a server does that once a minute and not for every page."""
    import tzlocal

    try:
        return tzlocal.reload_localzone()
    except (LookupError, ValueError):
        advice = f'Set timezone = "Region/City" in {settings_path()}.'
        raise UsageError(f"This machine's time zone has no known name. {advice}") from None


def settings_path() -> Path:
    return home() / "daybreak.toml"


def read_settings(kind: type[Settings] = Settings) -> Settings:
    """Read daybreak.toml as that class of settings, and check .env. Raises UsageError for a mistake in either."""
    hide_secrets()
    check_env_file()
    path = settings_path()
    try:
        text = decode(read_limited(path, LARGEST_FILE)) if path.exists() else ""
        return kind.model_validate(tomllib.loads(io.StringIO(text, newline=None).read()))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise UsageError(
            f"{path} is not valid TOML: {error}. Text needs quotes, and a path with backslashes 'single' ones."
        ) from None
    except ValidationError as error:
        raise UsageError(f"{path}: " + " ".join(_explain_mistake(fault, kind) for fault in error.errors())) from None
    except DaybreakError as error:
        raise UsageError(str(error)) from None


def _explain_mistake(error: ErrorDetails, kind: type[Settings]) -> str:
    key = ".".join(map(str, error["loc"]))
    if error["type"] != "extra_forbidden":
        return f"{key}: {error['msg'].removeprefix('Value error, ').rstrip('.')}.".replace("?.", "?")
    keys = list(kind.model_fields)
    for name, field in kind.model_fields.items():
        keys += [f"{name}.{inner}" for inner in getattr(field.annotation, "model_fields", ())]
    misplaced = [known for known in keys if known.rpartition(".")[2] == error["loc"][-1]]
    advice = suggest(key, keys) if not misplaced else f" It belongs at {' or '.join(misplaced)}."
    if misplaced == [error["loc"][-1]]:
        advice = " It belongs above the first [section]."
    return f"unknown key {key!r}.{advice or ' docs/settings.md lists the keys.'}"
