"""What the runner knows of `daybreak ask`."""

from agents.runner.declaration import Declaration

DECLARATION = Declaration("ask", "assistant", on_request=True, writes_file=False, also_runs_as=["chat"])
