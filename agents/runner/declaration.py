"""The facts that each agent declares to the runner."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from memory.interactions import Interaction
from tools.settings import Settings, SettingsTable

MOST_PUSH_LINES = 5


@dataclass(frozen=True)
class Push:
    counts: str
    private: Sequence[str] = ()  # lines that are sent only with `titles = true`


def says_all_of(later: Interaction, earlier: Interaction) -> bool:
    """Whether the later report has every line of the earlier one, but for its footer."""
    return set(earlier.output.splitlines()[:-1]) <= set(later.output.splitlines())


@dataclass(frozen=True)
class Declaration:
    """What the runner must know of an agent without loading it. The defaults fit a user's own agent."""

    command: str
    script: str = ""  # the module in agents/ whose AGENT this is
    settings: type[SettingsTable] | None = None  # its table in daybreak.toml, which is named after the command
    private: bool = True
    """Whether its prompts can hold tasks, calendars, documents, voice samples or chats."""
    in_morning: Callable[[Settings], bool] | None = None
    """For a daily agent: whether these settings give it something to do in `daybreak morning`."""
    on_request: bool = False
    """Whether it answers a question that someone just asked, and so has no slots and is never delivered."""
    writes_file: bool = True
    leads: bool = False
    """Whether it is the leading agent, which reports on the others, and so runs last and is read first."""
    is_awaited: bool = False
    """Whether the leading agent builds on its report, and so waits longer for it."""
    push: Callable[[Interaction], Push] = lambda run: Push("ready")
    replaces: Callable[[Interaction, Interaction], bool] = says_all_of
    """Whether a later report may take the place of an earlier one of its day. If not, it gets a file of its own."""
    without_small_models: str = "passages are ranked by words and only quoted"
    """What its report lacks without the small models, as the end of a sentence."""
    has_page: bool = False
    """Whether its folder has a page.py, whose `part` gives its part of the day's page."""
    also_runs_as: Sequence[str] = ()  # further names that it has in the log and under [models]

    @property
    def is_own(self) -> bool:
        return not self.script  # The user wrote it.
