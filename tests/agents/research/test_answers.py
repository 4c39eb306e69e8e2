"""What becomes of the chat model's replies, with the real small models."""

import pytest

from memory import model_calls
from tests.agents.research.pages import BRIDGE, FLOOD, OPENED, QUESTION, said, written
from tools.evidence.passages import word_count

SENTENCE = "The Marlow Bridge opened to traffic in 1932."


def by_prompt(answer, keywords=("Marlow",)):
    return lambda body: {"keywords": list(keywords)} if "keywords" in body["format"]["properties"] else answer


def test_a_checked_answer_comes_with_its_quote_and_a_link_to_the_words(web, scripted, research):
    url = web.add("Marlow Bridge", BRIDGE)
    scripted.reply(said(SENTENCE))
    result = research(QUESTION)
    assert (result.code, result.json["answer"], result.json["standing"]) == (0, SENTENCE, "checked")
    assert [(finding["quote"], finding["sources"]) for finding in result.json["findings"]] == [(OPENED, [1])]
    assert f"({url}#:~:text=The%20Marlow%20Bridge%20opened%20to,after%20six%20years%20of%20work.)" in written(result)


@pytest.mark.parametrize("reply", ["The Marlow Bridge opened in 1887.", "The Marlow Bridge never opened.", "1887"])
def test_an_invented_answer_gives_way_to_the_source(web, scripted, research, reply):
    web.add("Marlow Bridge", BRIDGE)
    scripted.reply(said(reply))
    result = research(QUESTION)
    assert (result.json["answer"], result.json["standing"]) == (f"1932. “{OPENED}”", "quoted")
    assert "1887" not in written(result)


@pytest.mark.parametrize("reply", ["Not found", "The Marlow Bridge was designed by Senn.", SENTENCE])
def test_a_passage_that_does_not_answer_is_only_related_reading(web, scripted, research, reply):
    web.add("Marlow Bridge", BRIDGE)
    scripted.agreement = 0.5
    scripted.reply(by_prompt(said(reply)))
    result = research("Who designed the Marlow Bridge?")
    assert (result.code, result.json["answer"], result.json["findings"]) == (0, None, [])
    assert "**Not found.**" in written(result) and "## Related reading" in written(result)


def test_without_any_model_the_best_match_is_labelled(web, research):
    web.add("Marlow Bridge", BRIDGE)
    result = research(QUESTION, "--no-model")
    assert (result.code, result.json["answer"], result.json["hints"]) == (0, f"“{OPENED}”", [])
    assert "*The best match, which may not answer:*" in written(result)


def test_without_any_model_there_is_a_quoted_overview(web, research):
    for number, text in enumerate(FLOOD):
        web.add(f"Senn flood, part {number}", text)
    report = research("What happened in the Senn flood?", "--no-model").json
    assert len(report["summary"]) >= 3 and len(report["sources"]) == 2
    assert all(finding["quote"] in "\n".join(FLOOD) for finding in report["summary"] + report["findings"])


@pytest.mark.parametrize(
    ("between", "answer"),
    [("", "{0} It opened to traffic in 1932."), (f"It is {'very ' * 60}long. ", "{0}")],
)
def test_a_best_match_does_not_lean_on_a_missing_sentence(web, research, between, answer):
    opening = "Marlow has one steel arch across the river Senn."
    web.add("Marlow Bridge", f"{opening} {between}It opened to traffic in 1932.")
    assert research(QUESTION, "--no-model").json["answer"] == f"“{answer.format(opening)}”"


def test_without_the_small_models_it_quotes_and_says_how_to_get_them(web, scripted, research, no_small_models):
    web.add("Marlow Bridge", BRIDGE)
    scripted.reply(said(SENTENCE))
    report = research(QUESTION).json
    assert (report["answer"], report["standing"]) == (f"“{OPENED}”", "best match")
    assert ["daybreak start" in hint for hint in report["hints"]] == [True]


def test_with_the_chat_model_down_the_reader_answers(web, research):
    web.add("Marlow Bridge", BRIDGE)
    result = research(QUESTION)
    assert (result.code, result.json["answer"]) == (3, f"1932. “{OPENED}”")


def test_a_name_is_followed_to_the_next_page(web, scripted, research):
    web.add("Orlan Works", "Orlan Works is a maker of turbines, based in Tolvane.")
    web.add("Tolvane", "Tolvane is a port. Its 48,200 inhabitants live on two islands.")
    scripted.reply(by_prompt(said("Not found")))
    research("How many people does the home town of Orlan Works have?")
    assert web.queries[1].startswith("Tolvane")
    assert "48,200" in next(body["prompt"] for body in scripted.requests if "[1]" in body.get("prompt", ""))


def test_the_model_may_ask_for_a_further_search(web, scripted, research):
    web.add("Marlow Bridge", BRIDGE)
    scripted.reply(by_prompt(said(SENTENCE), ["Marlow", "Bridge"]))
    report = research("森河大桥是什么时候通车的？").json
    assert (web.queries[1:], report["searched"]["pages"]) == (["Marlow Bridge"], 1)


@pytest.mark.parametrize(
    ("reply", "agreement", "opening"),
    [
        ("Yes, the Marlow Bridge is made of steel.", 0.9, "Yes. "),
        ("Yes, the Marlow Bridge is made of steel.", 0.1, None),
        ("No, the Marlow Bridge is made of wood.", 0.1, None),
    ],
)
def test_a_verdict_needs_a_deciding_quote_and_must_not_change(web, scripted, research, reply, agreement, opening):
    web.add("Marlow Bridge", BRIDGE.splitlines()[0])
    scripted.agreement = agreement
    scripted.reply(by_prompt(said(reply)))
    report = research("is the marlow bridge made of steel").json
    assert (report["answer"] and report["answer"][:5]) == opening
    assert [finding["quote"][:32] for finding in report["findings"]] == ["The Marlow Bridge is a steel arc"] * bool(
        opening
    )


def test_what_is_newer_overrules_and_is_dated(web, scripted, research):
    web.add("Senn ferry strike goes on", "The Senn ferry strike is in its second week.", published="2026-03-04")
    web.add("Senn ferry strike ends", "The Senn ferry strike ended with a pay deal.", published="2026-04-20")
    scripted.reply(by_prompt(said("The Senn ferry strike ended with a pay deal."), ["deal"]))
    assert research("senn ferry strike latest").json["answer"].endswith("pay deal. (As of 20 Apr 2026.)")
    assert not [body for body in scripted.requests if "second week" in body.get("prompt", "")]


@pytest.mark.parametrize(("gap", "found"), [("4.25", True), ("5.25", False)])
def test_a_difference_is_worked_out_by_code(web, scripted, research, gap, found):
    web.add("Tickets", "A ticket for the Orlan Express costs $24.75.\nThe Tolvane Flyer charges $20.50 a ticket.")
    scripted.reply(by_prompt(said(f"The Orlan Express costs ${gap} more than the Tolvane Flyer.")))
    answer = research("orlan express vs tolvane flyer ticket price").json["answer"] or ""
    assert (gap in answer, answer.endswith("a ticket.” The difference is 4.25.")) == (found, found)


def test_other_sources_bear_out_or_dispute_the_answer(web, scripted, research):
    web.add("Marlow Bridge", BRIDGE)
    web.add("Town history", "Mills came first.\nCrowds saw the Marlow Bridge open to traffic in May 1932.")
    web.add(
        "Crossings", "Ferries ran for centuries.\nThe Marlow Bridge opened to traffic in 1934, after years of work."
    )
    scripted.reply(said(SENTENCE))
    result = research(QUESTION)
    assert len(result.json["findings"][0]["supporting"]) == 1
    assert "1934" in result.json["contradictions"][0]["about"] and "**Disputed:**" in written(result)


def test_an_overview_is_checked_and_in_order_of_events(web, scripted, research):
    web.add("Senn flood: the bill", FLOOD[1], published="2026-04-20")
    web.add("Senn flood reaches Marlow", FLOOD[0], published="2026-03-04")
    web.add("Angling", "Trout are plentiful in the upper Senn from May until the end of September.")
    true = ["About 4,000 residents left their homes.", "Repairs after the Senn flood will cost 90 million euros."]
    scripted.reply(f"{true[0]} The flood killed 300 residents of Paris. {true[1]}")
    result = research("What happened in the Senn flood?")
    report = result.json
    assert [line["text"] for line in report["summary"] if not line["text"].startswith("“")] == true
    days = [report["sources"][line["sources"][0] - 1]["published"] for line in report["summary"]]
    assert days == sorted(days) and word_count(report["answer"]) <= 60
    assert not [bad for bad in ("Paris", "Trout") if bad in written(result)]


def test_depth_adds_the_models_searches_but_not_those_that_wander_off(web, scripted, research):
    web.add("Senn flood reaches Marlow", FLOOD[0])
    scripted.reply({"queries": ["Senn flood repair costs", "cake recipes"]}, "")
    research("What happened in the Senn flood?", "--depth", "2")
    assert sorted(web.queries) == ["Senn flood repair costs", "What happened in the Senn flood?"]


def test_a_real_model_gives_the_answer_itself(web, ollama, research):
    web.add("Marlow Bridge", BRIDGE)
    report = research(QUESTION).json
    # The reader alone would find it too, so the model's own reply is what counts.
    assert "1932" in model_calls.of_run(report["id"])[0].reply
    assert ("1932" in report["answer"], report["warnings"]) == (True, [])
