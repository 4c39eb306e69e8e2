"""Imports every name that the docs show. `.ci/installs` runs it with the Python of a wheel's install."""

from importlib import import_module
from importlib.util import find_spec

NAMES = {
    "tools": "DaybreakError Link ask_model calculate events fetch_page is_supported open_tasks print_markdown"
    " read_file recent_mail search_documents today web_search write_file",
    "memory": "load_memory log_interaction save_memory",
    "tools.evidence.claims": "is_supported support unsupported_details",
    "tools.web.http": "request",
}
SCRIPTS = "morning_briefing mail_triage research_digest research_report content_drafter market_report assistant"

assert not any(map(find_spec, ["agents", "tools", "memory"])), "the wheel claims a name that other projects own"
assert "site-packages" in import_module("daybreak").__file__
for module, names in NAMES.items():
    for name in names.split():
        assert callable(getattr(import_module(module), name)), name
for script in SCRIPTS.split():
    assert callable(import_module(f"agents.{script}").AGENT.main), script
