"""The open tasks of a Todoist account, through its API."""

import json
from typing import Any

from memory.errors import DaybreakError
from tools.env import base_url, env, env_path
from tools.personal.notes.markup import without_markup
from tools.web.http import FetchError, request
from tools.web.pacing import Pace

TOKEN = "TODOIST_API_TOKEN"
WHERE_TOKEN_IS = "Todoist's settings, under Integrations, Developer"
PER_PAGE, MOST_PAGES = 200, 50
_PACE = Pace(5, 1)


def as_json_list(token: str = "") -> str:
    """The account's open tasks as the JSON text of an export, without those assigned to someone else."""
    if not (token := token or env(TOKEN)):
        raise DaybreakError(f"There is no token. Copy it from {WHERE_TOKEN_IS}, into {env_path()} as {TOKEN}=…")
    try:
        tasks = _get_all_pages("tasks", token)
        projects = {project["id"]: project["name"] for project in _get_all_pages("projects", token)}
        user_id = str(_get("user", token)["id"]) if any(task.get("responsible_uid") for task in tasks) else ""
        exported = []
        for task in tasks:
            # A title that begins with "* " is a heading, which can't be completed.
            if str(task.get("responsible_uid") or user_id) == user_id and not task["content"].startswith("* "):
                due = min((day["date"] for day in (task.get("due"), task.get("deadline")) if day), default=None)
                project = {"project_id": task.get("project_id"), "project": projects.get(task.get("project_id"), "")}
                title = without_markup(task["content"])
                exported.append({"content": title, **project, "priority": task.get("priority"), "due": due})
        return json.dumps(exported)
    except (LookupError, TypeError, AttributeError):
        raise DaybreakError("Todoist sent a reply of an unknown shape. Its API may have changed.") from None


def _get_all_pages(what: str, token: str) -> list[Any]:
    found: list[Any] = []
    cursor: dict[str, str] = {}
    for _ in range(MOST_PAGES):
        page = _get(what, token, limit=str(PER_PAGE), **cursor)
        found += page["results"]
        if not page.get("next_cursor"):
            return found
        cursor = {"cursor": page["next_cursor"]}
    raise DaybreakError(f"Todoist has more than the limit of {PER_PAGE * MOST_PAGES:,} {what}. Archive some projects.")


def _get(what: str, token: str, **params: str) -> Any:
    url = f"{base_url('TODOIST_BASE_URL', 'https://api.todoist.com')}/api/v1/{what}"
    try:
        return request(url, params=params, headers={"Authorization": f"Bearer {token}"}, pace=_PACE).json()
    except FetchError as error:
        if error.http_status in (401, 403):
            raise DaybreakError(f"Todoist refused the token. Copy {TOKEN} anew from {WHERE_TOKEN_IS}.") from None
        raise
