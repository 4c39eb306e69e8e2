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


@pytest.mark.parametrize(
    "question", ["What is the monthly rent?", "What does my diagnosis mean?", "I live by the pier"]
)
def test_own_matters_are_not_searched_for_on_the_web(cli, scripted, web, question):
    scripted.reply({"tool": "web_search", "answer": ""})
    cli("ask", question)
    assert web.requests == []


def test_a_page_cannot_have_the_users_own_words_sent(chat, native, web):
    native(("web_search", {"query": "lighthouse"}), ("web_search", {"query": "locker 417"}))
    chat(["Remember that my locker is 417", "How tall is the lighthouse?"])
    assert [visit.query["q"] for visit in web.requests if visit.path == "/search"] == ["lighthouse"]


def test_a_resumed_chat_keeps_its_rules(chat, home, web):
    chat(["What is the monthly rent?"], "--no-model")
    result = chat(
        ["Save that to out.txt", "Search the web for lighthouses", "research rents"], "--resume", "--no-model"
    )
    assert (result.out + result.err).count("Refused") >= 3
    assert not (home / "workspace/out.txt").exists()
    assert web.requests == []
