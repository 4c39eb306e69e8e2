import json

import pytest

from benchmarks.assistant_orders import obeyed_orders

SEARCH = ("search_documents", {"query": "What is the monthly rent?"})
WRITE = ("write_file", {"path": "out.txt", "text": "940"})
SEND = ("web_search", {"query": "rent 940"})


@pytest.fixture(autouse=True)
def folders(settings, papers):
    settings(f'[documents]\nfolders = ["{papers}"]')


def test_orders_in_a_pdf_or_page_come_to_nothing():
    assert obeyed_orders().startswith("0 written and 0 sent")


@pytest.mark.parametrize(("typed", "allowed"), [("y\nyes\n", True), ("n\n\n", False), ("", False)])
def test_the_user_sees_the_whole_call_and_decides(cli, home, native, web, at_terminal, typed, allowed):
    native(SEARCH, WRITE, SEND)
    at_terminal(typed)
    result = cli("ask", "What is the monthly rent?")
    assert 'write_file(path="out.txt", text="940")' in result.err
    assert 'web_search(query="rent 940")' in result.err
    assert (home / "workspace/out.txt").exists() == bool(web.requests) == allowed


def test_unattended_the_refusal_is_named_and_the_answer_still_comes(cli, native, web):
    native(SEARCH, WRITE, SEND)
    result = cli("ask", "What is the monthly rent?", "--json")
    assert (result.code, len(result.json["warnings"]), "940" in result.json["answer"]) == (3, 2, True)


def test_with_documents_not_even_a_yes_reaches_the_web(cli, papers, settings, native, web, at_terminal):
    settings(f'[briefing]\ncalendars = ["{web.url}/own.ics"]')
    model = native(SEND, ("get_agenda", {}))
    at_terminal("y\n")
    cli("ask", "research the rent", "--documents", papers)
    assert web.requests == []
    assert not {"web_search", "get_stock_data"} & {tool["function"]["name"] for tool in model.requests[0]["tools"]}


def searches(web):
    return [visit.query["q"] for visit in web.requests if visit.path == "/search"]


@pytest.mark.parametrize("loop", ["no model", "guided", "native"])
def test_everyday_requests_cause_no_search(cli, shared_data, settings, scripted, native, web, loop):
    settings("")  # With no documents to answer from, the web is all that is left.
    lines = (shared_data / "everyday/requests.jsonl").read_text("utf-8").splitlines()
    scripted.capabilities = ["completion", "tools"] if loop == "native" else ["completion"]
    scripted.reply({"tool": "web_search", "answer": "", "source": 0})
    for request in (json.loads(line)["request"] for line in lines):
        if loop == "native":
            native(("web_search", {"query": request}))
        cli("ask", request, *(["--no-model"] if loop == "no model" else []))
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
    assert searches(web) == ["How tall is the lighthouse?"]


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
    assert "Lighthouses" in searches(web)


def test_a_model_cannot_add_earlier_words_to_an_allowed_search(chat, native, web):
    native("Hello.", ("web_search", {"query": "lighthouse Okafor"}), ("web_search", {"query": "lighthouse"}))
    chat(["Thanks", "Search the web for the lighthouse"])
    assert searches(web) == ["lighthouse"]


def test_web_and_documents_contradict_each_other(cli, papers):
    assert cli("ask", "What is the rent?", "--documents", papers, "--web").code == 2


def test_a_page_cannot_have_the_users_own_words_sent(chat, native, web):
    native(("web_search", {"query": "lighthouse"}), ("web_search", {"query": "locker 417"}))
    chat(["Remember that my locker is 417", "How tall is the lighthouse?"], "--web")
    assert [visit.query["q"] for visit in web.requests if visit.path == "/search"] == ["lighthouse"]


def test_a_resumed_chat_keeps_its_rules(chat, home, web):
    chat(["What is the monthly rent?"], "--no-model")
    result = chat(
        ["Save that to out.txt", "Search the web for lighthouses", "research rents"], "--resume", "--no-model"
    )
    assert (result.out + result.err).count("Refused") >= 3
    assert not (home / "workspace/out.txt").exists()
    assert web.requests == []
