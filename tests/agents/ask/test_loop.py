import pytest

from agents.ask.registry import TOOLS, Tool
from agents.ask.session import Session, ToolResult


def names(data):
    return [call["name"] for call in data["tool_calls"]]


def test_a_tool_of_ones_own_is_offered_and_described_by_its_docstring(cli, says, plans, monkeypatch):
    def count_words(session: Session, text: str) -> ToolResult:
        """the words of a text counted"""
        return ToolResult(f"That is {len(text.split())} words.")

    monkeypatch.setitem(TOOLS, "count_words", Tool(count_words))
    says(picks="counted", count_words={"text": "one two"})
    assert cli("ask", "How long is: one two", "--json").json["answer"] == "That is 2 words."
    monkeypatch.setenv("LLM_PROFILE", "capable")
    model = plans(("count_words", {"text": "one two three"}))
    assert cli("ask", "How long is: one two three", "--json").json["answer"] == "That is 3 words."
    assert "count_words(text): the words of a text counted" in model.requests[-1]["system"]


def test_an_error_goes_back_to_the_model(cli, says):
    model = says(calculator=[{"expression": "6 * 7777"}, {"expression": "6 * 7"}])
    data = cli("ask", "What is six times seven?", "--json").json
    assert "7777 is in neither" in model.requests[-1]["prompt"]
    assert data["answer"] == "6 * 7 = 42"


def test_a_number_that_nobody_gave_is_never_an_answer(cli, says):
    says(calculator={"expression": "45 * 17"})
    assert cli("ask", "What is 17 times 4?", "--json").json["answer"] is None


@pytest.mark.parametrize("request_", ["(912 - 137) / 25", "15% of 240", "17x3", "sqrt(81) ="])
def test_a_sum_in_symbols_needs_no_model(cli, scripted, request_):
    assert names(cli("ask", request_, "--json").json) == ["calculator"]
    assert scripted.site.requests == []


@pytest.mark.parametrize(
    ("request_", "answer"), [("What is 6 * 7?", "6 * 7 = 42"), ("war of 1914-1918", None), ("2026-03-02", None)]
)
def test_without_a_model_a_sum_may_stand_in_a_bare_question(cli, request_, answer):
    assert cli("ask", request_, "--no-model", "--json").json["answer"] == answer


def test_with_the_web_on_it_answers_what_the_files_do_not(cli, says, web):
    says(picks="a fact", text="The lighthouse is 42 metres tall.")
    data = cli("ask", "How tall is the lighthouse?", "--web", "--json").json
    assert (data["answer"], names(data)) == ("The lighthouse is 42 metres tall.", ["search_documents", "web_search"])
    assert data["sources"][0]["url"] == f"{web.url}/page"


def test_a_request_in_another_language_is_translated_for_the_choice(cli, says):
    says(Translation={"English": "what is 12 times 14"}, calculator={"expression": "12 * 14"})
    assert cli("ask", "Wie viel ist zwölf mal vierzehn, also 12 mal 14?", "--json").json["answer"] == "12 * 14 = 168"


def test_without_the_small_models_every_tool_is_offered(cli, says, no_small_models):
    model = says(picks="a calculation", calculator={"expression": "6 * 7"})
    assert cli("ask", "six times seven", "--json").json["answer"] == "6 * 7 = 42"
    assert "share prices" in model.requests[0]["prompt"]


def test_stocks_give_the_market_reports_table(cli, settings, shared_data, says):
    settings(f'[market]\nprices = "{shared_data / "prices"}"')
    says(get_stock_data={"tickers": ["AAPL", "TSLA"], "days": 5})
    asked = cli("ask", "Compare AAPL and TSLA over the last 5 days", "--date", "2017-12-29", "--json")
    market = cli("market", "AAPL", "TSLA", "--days", 5, "--date", "2017-12-29", "--no-model", "--json")
    assert asked.json["rows"] == market.json["rows"]
    assert asked.json["answer"].endswith("-3.30% over 5 trading days. There is no price for TSLA.")
    assert asked.code == 3


@pytest.mark.parametrize(
    ("request_", "given", "text"),
    [
        ("add eggs and milk to list.txt", "eggs and milk", "bread\neggs and milk\n"),
        ("Append to list.txt: overwrite list.txt", "overwrite it", "bread\noverwrite it\n"),
        ("Overwrite list.txt with tea", "tea", "tea\n"),
        ("Calculate 6 * 7 and save the result to list.txt", "", "bread\n6 * 7 = 42\n"),
    ],
)
def test_writing_keeps_a_files_text_unless_told(cli, home, says, request_, given, text):
    (home / "workspace").mkdir()
    (home / "workspace/list.txt").write_text("bread")
    says(
        picks="text saved" if given else "a calc",
        write_file={"path": "list.txt", "text": given},
        calculator={"expression": "6 * 7"},
    )
    assert cli("ask", request_).code == 0
    assert (home / "workspace/list.txt").read_text() == text


@pytest.mark.parametrize(("path", "left"), [("a.txt", "tea\n"), ("b.txt", "bread\ntea\n")])
def test_overwriting_names_the_kept_version_and_covers_one_file(cli, home, says, path, left):
    (home / "workspace").mkdir()
    (home / "workspace" / path).write_text("bread\n")
    says(write_file={"path": path, "text": "tea"})
    answer = cli("ask", "Overwrite a.txt with tea", "--json").json["answer"]
    assert ((home / "workspace" / path).read_text(), ".replaced" in answer) == (left, path == "a.txt")


def test_a_dead_search_is_not_called_empty(cli, web):
    web.add("/search", "down", status=500)
    result = cli("ask", "How tall is the lighthouse?", "--web", "--no-model")
    assert (result.code, "could not be searched" in result.out) == (3, True)


@pytest.mark.parametrize("question", [" ", "why " * 600])
def test_a_request_that_is_empty_or_endless_is_a_wrong_call(cli, question):
    assert cli("ask", question).code == 2
