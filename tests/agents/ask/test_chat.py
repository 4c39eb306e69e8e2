import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agents.ask.commands import Route, route, told_to_forget, told_to_remember, told_to_search
from agents.ask.conversation import Conversation, Turn
from memory import chats
from tools.model.tokens import estimate_tokens


def test_follow_ups_and_tool_calls_as_they_happen(chat, papers, says):
    says(
        picks="a fact",
        Standalone={"question": "What is the deposit?"},
        Answer=[{"answer": "The monthly rent is 940 euros."}, {"answer": "The deposit is 2,820 euros."}],
        calculator={"expression": "2820 * 3"},
    )
    out = chat(["What is the monthly rent?", "And the deposit?", "Multiply that by 3"], "--documents", papers).out
    assert out.index("940 euros") < out.index('→ search_documents(query="What is the deposit?")') < out.index("2,820")
    assert out.endswith('→ calculator(expression="2820 * 3")\n2820 * 3 = 8460\n\n')


@given(st.lists(st.sampled_from(["search the web", "for", "then", "remember", "forget", "that", "?", ",", "(", "x"])))
def test_a_command_covers_only_words_of_its_request(words):
    request = " ".join(words)
    assert told_to_search(request) in request and told_to_remember(request) in request
    assert told_to_forget(request, ["my locker is 417"]) in (None, [])


def test_talk_streams_and_is_marked_as_the_models_own(chat, cli, scripted):
    pieces = ["A p-value", " below 0.05 is", " called significant."]
    scripted.reply(scripted.events(*({"response": piece} for piece in pieces), {"done": True}))
    out = chat(["explain what a p-value is"]).out
    assert out.startswith("".join(pieces) + "\n") and out.count("significant") == 1 and "not from your files" in out
    data = cli("ask", "explain what a p-value is", "--json").json
    assert (data["answer"], data["unsourced"], data["sources"]) == ("".join(pieces), True, [])


def test_the_model_sees_the_latest_turns_that_fit(chat, says):
    model = says(picks="small talk", text="Fine.")
    chat(["6 * 7", "What did I just ask?"])
    assert "6 * 7 = 42" in model.requests[-1]["prompt"]
    turns = [Turn(request=f"turn {n} " + "word " * 400, question="", reply="yes") for n in range(50)]
    messages = Conversation(turns=turns).messages(900)
    assert sum(estimate_tokens(message.text) for message in messages) <= 900
    assert messages[-2].text.startswith("turn 49")


def test_resumes_lists_and_forgets_chats(chat, cli, home, says):
    says(calculator=[{"expression": "123457 * 2"}, {"expression": "42 / 2"}])
    first = chat(["6 * 7"], "--no-model", "--json").turns[0]["id"]
    chat(["123456 + 1"], "--no-model")
    assert "123457 * 2" in chat(["double it"], "--resume").out
    assert "42 / 2 = 21" in chat(["divide it by 2"], "--chat", first).out
    assert [line.split()[2] for line in cli("chat", "--list").out.splitlines()[1:]] == ["2", "2"]
    assert cli("forget", "--agent", "chat").out == "Forgot 4 runs.\n"
    assert cli("chat", "--resume").code == 2
    assert not any(b"123456" in file.read_bytes() for file in home.rglob("*") if file.is_file())


def test_keeps_and_drops_facts(chat):
    chat(["Remember that my locker number is 417", "The gate sticks. Remember that."], "--no-model")
    assert "my locker number is 417" in chat(["What is my locker number?"], "--no-model").out
    chat(["Remember that this is a rehearsal"], "--no-model", "--date", "2026-01-01")
    chat(["Forget my locker number"], "--no-model")
    assert chats.facts() == ["The gate sticks"]


def test_the_model_tells_a_fact_from_a_thing_to_do_and_only_the_users_words_are_kept(chat, says):
    says().agreement = 0.1
    chat(["remember my locker is 417", "forget the locker, what is it?"])
    assert chats.facts() == ["my locker is 417"]


def test_a_fact_is_recalled_by_meaning_and_not_for_a_shared_word(chat, says):
    says(picks="a fact", Answer=[{"answer": "Your wife is called Anna."}, {"answer": "Not found"}])
    chat(["Remember that my wife is called Anna", "Remember that my locker number is 417"], "--no-model")
    wife, phone = chat(["What is my wife's name?", "What is my phone number?"], "--json").turns
    assert (wife["answer"], phone["answer"]) == ("Your wife is called Anna.", None)
    assert wife["sources"] == [{"n": 1, "title": "What you told me"}]


@pytest.mark.parametrize(
    ("request_", "expected"),
    [
        ("Brief me!", Route("briefing", {})),
        ("please give me my morning briefing", Route("briefing", {})),
        ("Research tidal power", Route("research", {"question": "tidal power"})),
        ("Can you draft a post on bees?", Route("draft", {"topic": "bees", "format": None})),
        ("write a tweet about bees", Route("draft", {"topic": "bees", "format": "social"})),
        ("What does the research say about bees?", None),
        ("write a note to bees.txt", None),
    ],
)
def test_plain_requests_find_their_agent(request_, expected):
    assert route(request_) == expected


def test_brief_me_writes_the_briefing(chat, home):
    result = chat(["brief me"], "--no-model")
    assert str(next(home.glob("output/briefing_*.txt"))) in result.out


def test_a_failed_turn_does_not_end_the_chat(chat):
    result = chat(["x" * 3000, "/help", "2 + 2"], "--no-model")
    assert (result.code, "/facts" in result.out, "2 + 2 = 4" in result.out) == (2, True, True)


@pytest.mark.parametrize("arguments", [["2 + 2"], ["ask", "2 + 2"], ["chat"]])
def test_the_script_asks_and_chats(arguments, tmp_path):
    command = [sys.executable, Path(__file__).parents[3] / "agents/assistant.py", *arguments, "--no-model"]
    assert "2 + 2 = 4" in subprocess.run(command, input="2 + 2", capture_output=True, text=True, cwd=tmp_path).stdout
