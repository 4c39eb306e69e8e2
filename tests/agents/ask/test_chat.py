import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agents.ask.conversation import Conversation, Turn
from agents.ask.follow_ups import standing_alone
from agents.ask.routing import Route, route
from agents.ask.wording import as_question, parts
from agents.runner.catalog import load_settings
from memory import chats
from tools.model.client import Model
from tools.model.tokens import estimate_tokens


def off():
    return Model("chat", load_settings(), private=True, off=True)


def test_follow_ups_and_tool_calls_as_they_happen(chat, papers):
    lines = ["What is the area of the Kitchen?", "And of the Bedroom?", "Multiply that by 3"]
    out = chat(lines, "--documents", papers, "--no-model").out
    assert '→ search_documents(query="What is the area of the Bedroom?")\nBedroom – Area (m2): 18' in out
    assert out.endswith('→ calculator(expression="18 * 3")\n18 * 3 = 54\n\n')


@pytest.mark.parametrize(
    ("before", "now", "alone"),
    [
        ("What is the area of Finland?", "what about Czech Republic", "What is the area of Czech Republic?"),
        ("What is the area of Finland?", "And its capital?", "What is Finland's capital?"),
        ("What is the area of Finland?", "and the population?", "What is the population of Finland?"),
        ("What is the area of Finland?", "How many people live there?", "How many people live in Finland?"),
        ("Checks in Ohio in November 2015", "And Utah?", "Checks in Utah in November 2015"),
        ("Checks in Ohio in November 2015", "and in 2016?", "Checks in Ohio in November 2016"),
        ("Compare AAPL and TSLA over 5 days", "What about GOOG?", "Compare GOOG over 5 days"),
        ("Compare AAPL and TSLA over 5 days", "and over 30 days?", "Compare AAPL and TSLA over 30 days"),
        ("What is on my calendar today?", "And tomorrow?", "What is on my calendar tomorrow?"),
        ("What is the area of Finland?", "Now double it", "Now double it"),
        ("What is the area of Finland?", "Who founded Rome?", "Who founded Rome?"),
    ],
)
def test_a_follow_up_is_made_to_stand_alone(before, now, alone):
    assert standing_alone(now, Turn(request=before, question=before, reply=""), off()) == alone


@given(
    st.lists(
        st.sampled_from(
            [
                "and",
                "then",
                "what",
                "about",
                "it",
                "its",
                "Ohio",
                "\\1",
                "(",
                "'",
                '"',
                ",",
                "?",
                "3",
                "times",
                "save",
                "a.txt",
                "my",
                "find",
            ]
        ),
        min_size=1,
    )
)
def test_any_wording_can_be_read(words):
    request = " ".join(words)
    assert all(part in request for part in parts(request))
    assert as_question(request)
    assert standing_alone(request, Turn(request=request, question=request, reply=request), off())


def test_a_reply_streams_and_stops_before_a_made_up_detail(chat, scripted):
    pieces = ["Hello", " there. How", " can I help? You owe", " 5,000 euros. Bye."]
    scripted.reply(scripted.events(*({"response": piece} for piece in pieces), {"done": True}))
    assert chat(["Hello!"]).out == "Hello there. How can I help?\n\n"


def test_the_model_sees_the_latest_turns_that_fit(chat, scripted):
    scripted.reply("Fine.")
    chat(["6 * 7", "What did I just ask?"])
    assert "6 * 7 = 42" in scripted.requests[-1]["prompt"]
    turns = [Turn(request=f"turn {n} " + "word " * 400, question="", reply="yes") for n in range(50)]
    messages = Conversation(turns=turns).messages(900)
    assert sum(estimate_tokens(message.text) for message in messages) <= 900
    assert messages[-2].text.startswith("turn 49")


def test_resumes_lists_and_forgets_chats(chat, cli, home):
    first = chat(["6 * 7"], "--no-model", "--json").turns[0]["id"]
    chat(["123456 + 1"], "--no-model")
    assert "123457 * 2" in chat(["double it"], "--resume", "--no-model").out
    assert "42 / 2 = 21" in chat(["halve it"], "--chat", first, "--no-model").out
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


def test_a_fact_is_recalled_by_meaning_and_not_for_a_shared_word(chat):
    chat(["Remember that my wife is called Anna", "Remember that my locker number is 417"], "--no-model")
    wife, phone = chat(["What is my wife's name?", "What is my phone number?"], "--json").turns
    assert (wife["answer"], phone["answer"]) == ("You told me: “my wife is called Anna”", None)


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
