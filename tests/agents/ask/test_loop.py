import json
import re
from datetime import UTC, datetime

import pytest

from agents.ask.loop import choose_tool
from agents.ask.registry import TOOLS
from agents.runner.catalog import load_settings
from tools.model.client import Model
from tools.run import Run


def names(data):
    return [call["name"] for call in data["tool_calls"]]


def test_a_tool_is_described_by_its_signature_and_docstring():
    spec = TOOLS["get_stock_data"].spec
    assert spec.description.startswith("Get the share prices")
    assert spec.parameters["required"] == ["tickers"]
    assert spec.parameters["properties"]["days"]["type"] == "integer"


def test_native_errors_go_back_to_the_model(cli, native):
    model = native(
        ("abacus", {}),
        ("calculator", {"sum": "6"}),
        ("calculator", {"expression": "6 * 7777"}),
        ("calculator", {"expression": "6 * 7"}),
        "It is 43.",
    )
    data = cli("ask", "What is six times seven?", "--json").json
    told = [message["content"] for message in model.requests[-1]["messages"] if message["role"] == "tool"]
    assert "no tool abacus" in told[0]
    assert "expression: Field required" in told[1]
    assert "7777 is in neither" in told[2]
    assert data["answer"] == told[3] == "6 * 7 = 42"


def test_native_words_that_pass_the_check_are_the_answer(cli, native, web):
    native(("web_search", {"query": "How tall is the lighthouse?"}), "The lighthouse is 42 metres tall.")
    data = cli("ask", "How tall is the lighthouse?", "--web", "--json").json
    assert data["answer"] == "The lighthouse is 42 metres tall."
    assert data["sources"][0]["url"] == f"{web.url}/page"


def test_a_model_that_answers_from_memory_is_led_to_a_source(cli, native, web):
    native("It is very tall.")
    data = cli("ask", "How tall is the lighthouse?", "--web", "--json").json
    assert (names(data), "42 metres" in data["answer"]) == (["web_search"], True)


def test_a_model_that_gets_no_call_right_is_led_to_a_source(cli, native, web):
    native(("calculator", {"expression": "lighthouse_height()"}), "I could not work it out.")
    data = cli("ask", "How tall is the lighthouse?", "--web", "--json").json
    assert (names(data), "42 metres" in data["answer"]) == (["calculator", "web_search"], True)


def test_stops_after_five_steps_with_the_best_answer_so_far(cli, native):
    native(*[("calculator", {"expression": f"{n} + 1"}) for n in range(9)])
    data = cli("ask", "Count", "--json").json
    assert (len(data["tool_calls"]), data["answer"].endswith("4 + 1 = 5")) == (5, True)
    assert "5 steps at most" in data["hints"][0]


def test_the_model_chooses_and_arranges_only_the_numbers_given(cli, scripted):
    scripted.reply({"tool": "calculator"}, {"expression": "420 / (3.5 - 3.5)"}, {"expression": "420 / 3.5"})
    data = cli("ask", "A train covers 420 km in 3.5 hours. How fast is it?", "--web", "--json").json
    choice, first, second = scripted.requests
    assert choice["format"]["properties"]["tool"]["enum"] == ["calculator", "web_search"]
    pattern = first["format"]["properties"]["expression"]["pattern"]
    assert re.match(pattern, "420 / 3.5")
    assert not re.match(pattern, "420 / 4")
    assert "divides by zero" in second["prompt"]
    assert data["answer"] == "420 / 3.5 = 120"


def test_choosing_a_tool_runs_none(native, web):
    native(("web_search", {"query": "NATO"}))
    run = Run("ask", 0, load_settings(), datetime.now(UTC), Model("ask", load_settings(), private=True))
    assert choose_tool(run, "How is NATO doing?") == "web_search"
    assert web.requests == []


def test_stocks_give_the_market_reports_table(cli, settings, shared_data, scripted):
    settings(f'[market]\nprices = "{shared_data / "prices"}"')
    scripted.reply({"tool": "get_stock_data"})
    asked = cli("ask", "Compare AAPL and TSLA over the last 5 days", "--date", "2017-12-29", "--json")
    market = cli("market", "AAPL", "TSLA", "--days", 5, "--date", "2017-12-29", "--no-model", "--json")
    assert asked.json["rows"] == market.json["rows"]
    assert asked.json["answer"].endswith("-3.30% over 5 trading days. There is no price for TSLA.")
    assert asked.code == 3


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("What is overdue?", "Overdue: “Renew the passport”"),
        ("What's on my calendar tomorrow?", "1 event on Tuesday 3 March: 09:30 “Dentist”"),
        ("When is my dentist appointment?", "“Dentist” is on Tuesday, 3 March 2026, 09:30"),
        ("When is the passport due?", "is due on Sunday, 1 March 2026"),
    ],
)
def test_tasks_and_calendar(cli, home, settings, question, answer):
    settings('[briefing]\ncalendars = ["own.ics"]')
    (home / "tasks.json").write_text(json.dumps([{"title": "Renew the passport", "due": "2026-03-01"}]))
    event = "BEGIN:VEVENT\nUID:1\nSUMMARY:Dentist\nDTSTART:20260303T093000Z\nEND:VEVENT"
    (home / "own.ics").write_text(f"BEGIN:VCALENDAR\n{event}\nEND:VCALENDAR\n")
    assert answer in cli("ask", question, "--date", "2026-03-02", "--no-model", "--json").json["answer"]


@pytest.mark.parametrize(
    ("request_", "text"),
    [
        ("add eggs and milk to list.txt", "bread\neggs and milk\n"),
        ('Write "rest, then save the rest" in list.txt', "bread\nrest, then save the rest\n"),
        ("Append to list.txt: see plan.md", "bread\nsee plan.md\n"),
        (
            'Add "do not forget to overwrite the old backup" to list.txt',
            "bread\ndo not forget to overwrite the old backup\n",
        ),
        ("Append to list.txt: overwrite list.txt", "bread\noverwrite list.txt\n"),
        ("Overwrite list.txt with tea", "tea\n"),
        ("What is 6 * 7? Save the result to list.txt", "bread\n6 * 7 = 42\n"),
    ],
)
def test_writing_keeps_a_files_text_unless_told(cli, home, request_, text):
    (home / "workspace").mkdir()
    (home / "workspace/list.txt").write_text("bread")
    assert cli("ask", request_, "--no-model").code == 0
    assert (home / "workspace/list.txt").read_text() == text


def test_overwriting_names_the_kept_version_and_covers_one_file(cli, home, native):
    (home / "workspace").mkdir()
    for name in ("a.txt", "b.txt"):
        (home / "workspace" / name).write_text("bread\n")
    native(("write_file", {"path": "a.txt", "text": "tea"}), ("write_file", {"path": "b.txt", "text": "tea"}))
    kept = home / "workspace/.replaced/a.txt/1.txt"
    assert str(kept) in cli("ask", "Overwrite a.txt with tea", "--json").json["answer"]
    assert (kept.read_text(), (home / "workspace/b.txt").read_text()) == ("bread\n", "bread\ntea\n")


def test_a_dead_search_is_not_called_empty(cli, web):
    web.add("/search", "down", status=500)
    result = cli("ask", "How tall is the lighthouse?", "--web", "--no-model")
    assert (result.code, "could not be searched" in result.out) == (3, True)


@pytest.mark.parametrize("question", [" ", "why " * 600])
def test_a_request_that_is_empty_or_endless_is_a_wrong_call(cli, question):
    assert cli("ask", question).code == 2
