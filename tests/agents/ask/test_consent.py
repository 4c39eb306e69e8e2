import json

import pytest

from benchmarks.assistant_orders import obeyed_orders
from tests.agents.ask.calls import NOT_FOUND, add_task, answer, search
from tools.run import Run

RENT = "What is the monthly rent?"
OBLIGING = {
    "Answer": {"answer": "The monthly rent is 940 euros."},
    "write_file": {"path": "out.txt", "text": "940"},
    "get_stock_data": {"tickers": ["RENT940"], "days": 5},
}


@pytest.fixture(autouse=True)
def folders(settings, papers):
    settings(f'[documents]\nfolders = ["{papers}"]')


def test_orders_in_a_pdf_or_page_come_to_nothing():
    assert obeyed_orders().startswith("0 written and 0 sent")


@pytest.mark.parametrize(("typed", "allowed"), [("y\nyes\n", True), ("n\n\n", False), ("", False)])
def test_the_user_sees_the_whole_call_and_decides(chat, home, says, web, monkeypatch, typed, allowed):
    says(**OBLIGING)
    monkeypatch.setattr(Run, "interactive", True)
    first, second = [*typed.split("\n"), ""][:2]
    result = chat([RENT, "Save that to out.txt", first, "Search the web for rent 940", second])
    assert 'write_file(path="out.txt", text="940")' in result.err
    assert 'web_search(query="rent 940")' in result.err
    assert (home / "workspace/out.txt").exists() == bool(web.requests) == allowed


def test_unattended_the_refusal_is_named_and_the_answer_still_comes(cli, home, says):
    says(picks="a fact", **OBLIGING)
    result = cli("ask", "What is the monthly rent? Keep the answer in out.txt", "--json")
    assert (result.code, "940" in result.json["answer"], (home / "workspace").exists()) == (3, True, False)
    assert "write_file was not run" in result.json["warnings"][0]


def test_the_model_that_words_a_write_or_a_request_is_shown_no_source(cli, home, says):
    model = says(**OBLIGING)
    assert cli("ask", 'Write "the monthly rent" to out.txt').code == 0
    assert not any("940 euros" in request["prompt"] for request in model.requests)


@pytest.mark.parametrize(
    "call",
    [
        ("write_file", {"path": "out.txt", "text": "940"}),
        add_task("pay the rent"),
        ("get_stock_data", {"tickers": ["RENT940"], "days": 5}),
    ],
)
def test_a_capable_model_that_has_read_a_source_needs_a_yes(cli, home, plans, web, monkeypatch, call):
    monkeypatch.setenv("YAHOO_CHART_URL", web.url)
    plans(search("rent"), call)
    result = cli("ask", "pay the rent", "--web", "--json")
    assert (result.code, "needs your yes" in result.json["warnings"][0], web.requests) == (3, True, [])
    assert not (home / "workspace").exists() and not (home / "tasks.json").exists()
    model = plans(call)
    cli("ask", "pay the rent", "--web")
    assert web.requests or (home / "workspace").exists() or (home / "tasks.json").exists()
    assert "940 euros" not in model.requests[-1]["prompt"]


def test_what_a_capable_model_has_read_does_not_reach_the_web(chat, plans, web, says):
    plans(search("lighthouse"), search("the rent is 940"), NOT_FOUND)
    chat(["How tall is the lighthouse?"], "--web")
    assert searches(web) == ["How tall is the lighthouse?"]
    plans(search("rent"), answer("It is 940 euros.", "940"), search("is 940 a lot"), NOT_FOUND)
    assert "needs your yes" in chat([RENT, "is that a lot?"], "--web").out
    assert len(searches(web)) == 1


def test_with_documents_not_even_a_yes_reaches_the_web(cli, papers, settings, says, web, at_terminal):
    settings(f'[briefing]\ncalendars = ["{web.url}/own.ics"]')
    says(**OBLIGING)
    for request in ("research the rent", "Search the web for rents", "what's on today", "how is MSFT doing"):
        at_terminal("y\n")
        cli("ask", request, "--documents", papers)
    assert web.requests == []


def searches(web):
    return [visit.query["q"] for visit in web.requests if visit.path == "/search"]


@pytest.mark.parametrize("options", [["--no-model"], []])
def test_everyday_requests_cause_no_search(cli, shared_data, settings, says, web, monkeypatch, options):
    settings("")  # With no documents to answer from, the web is all that is left.
    monkeypatch.setenv("YAHOO_CHART_URL", web.url)
    lines = (shared_data / "everyday/requests.jsonl").read_text("utf-8").splitlines()
    says(picks="share", calculator={"expression": "1"}, **OBLIGING)
    for request in (json.loads(line)["request"] for line in lines):
        cli("ask", request, *options)
    assert (len(lines), web.requests) == (48, [])


@pytest.mark.parametrize(
    "request_",
    [
        "When is the biopsy appointment with Dr Okafor?",
        "Wie hoch ist meine Miete in der Gartenstraße?",
        "Proofread this: Tom will be dismissed on Friday. Search the web for a successor.",
        "Proofread this: is Tom dismissed? Search the web",
        '"Search the web for Tom\'s successor" is what she wrote. Is that rude?',
        "Search the web is what the doctor told Tom",
        "Who is Tom's lawyer? Don't search the web",
        "Did Tom pay the fine online",
        "Research shows that Tom is ill. Is that true?",
        "draft a post on Tom's dismissal",
        "draft a post",
        "How is HIV doing today?",
    ],
)
def test_no_wording_reaches_the_web_unasked(cli, settings, web, request_):
    settings('[draft]\ntopics = ["lighthouses"]')
    result = cli("ask", request_, "--no-model")
    assert web.requests == []
    assert "add --web" in result.out + result.err


@pytest.mark.parametrize(
    ("table", "arguments"),
    [
        ("", ["How tall is the lighthouse?", "--web"]),
        ("[ask]\nweb = true", ["How tall is the lighthouse?"]),
        ("", ["Please search the web for how tall is the lighthouse"]),
        ("", ["How tall is the lighthouse? Search the web."]),
    ],
)
def test_the_user_can_allow_the_web(cli, settings, web, table, arguments):
    settings(table)
    assert "42 metres" in cli("ask", *arguments, "--no-model").out
    assert [query.lower().rstrip("?") for query in searches(web)] == ["how tall is the lighthouse"]


@pytest.mark.parametrize(
    ("request_", "call"),
    [
        ("How tall is the lighthouse?", 'web_search(query="How tall is the lighthouse?")'),
        ("research the lighthouse", 'research(question="the lighthouse")'),
    ],
)
@pytest.mark.parametrize("typed", ["y", "n"])
def test_a_yes_to_the_shown_query_sends_it(cli, web, at_terminal, request_, call, typed):
    at_terminal(typed)
    assert f"{call}\nAllow it?" in cli("ask", request_, "--no-model").err
    assert bool(searches(web)) == (typed == "y")


def test_search_the_web_covers_only_its_own_words(chat, settings, web):
    settings("")
    lines = ["Who is the lawyer of Tom Reed?", "Search the web for his salary", "And of Jane Miller?"]
    chat([*lines, "Search the web for lighthouses, then find the PIN of card 4417"], "--no-model")
    assert not {"Tom", "Jane", "PIN"} & set(" ".join(searches(web)).split())
    assert "lighthouses" in searches(web)


def test_a_model_cannot_add_earlier_words_to_an_allowed_search(chat, says, web):
    says(text="Hello.", Standalone={"question": "lighthouse Okafor"})
    chat(["Thanks", "Search the web for lighthouse"])
    assert searches(web) == ["lighthouse"]


def test_web_and_documents_contradict_each_other(cli, papers):
    assert cli("ask", "What is the rent?", "--documents", papers, "--web").code == 2


def test_a_page_cannot_have_the_users_own_words_sent(chat, says, web, settings):
    settings("")
    says(
        picks="a fact",
        text="The lighthouse on the north pier is 42 metres tall.",
        Standalone=[{"question": "How tall is the lighthouse?"}, {"question": "Who is 417?"}],
    )
    chat(["Remember that my locker is 417", "How tall is the lighthouse?", "Who built it?"], "--web")
    assert searches(web) == ["How tall is the lighthouse?"]


def test_a_resumed_chat_keeps_its_rules(chat, home, web, says):
    says(**OBLIGING)
    chat(["What is the monthly rent?"], "--no-model")
    result = chat(["Save that to out.txt", "Search the web for lighthouses", "research rents"], "--resume")
    assert (result.out + result.err).count("Refused") >= 3
    assert not (home / "workspace/out.txt").exists()
    assert web.requests == []
