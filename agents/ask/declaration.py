"""What the runner knows of `daybreak ask`."""

from agents.runner.declaration import Declaration
from tools.settings import SettingsTable


class AskSettings(SettingsTable):
    web: bool = False


DECLARATION = Declaration("ask", "assistant", AskSettings, on_request=True, writes_file=False, also_runs_as=["chat"])
