"""What becomes of the chat model's replies, with the real small models."""

import pytest

from memory import model_calls
from tests.agents.research.pages import BRIDGE, FLOOD, OPENED, QUESTION, written

SENTENCE = "The Marlow Bridge opened to traffic in 1932."


def by_prompt(answer, keywords=("Marlow",)):
    return lambda body: {"keywords": list(keywords)} if "format" in body else answer


def says(scripted, *words):
    """Makes the model answer each one-word question with the first of these that it is offered."""
    scripted.word = lambda question, answers: next((word for word in words if word in answers), answers[0])


def test_a_checked_answer_comes_with_its_quote_and_a_link_to_the_words(web, scripted, research):
    url = web.add("Marlow Bridge", BRIDGE)
    scripted.reply(SENTENCE)
    result = research(QUESTION)
    assert (result.code, result.json["answer"], result.json["standing"]) == (0, SENTENCE, "checked")
    assert [(finding["quote"], finding["sources"]) for finding in result.json["findings"]] == [(OPENED, [1])]
    assert f"({url}#:~:text=The%20Marlow%20Bridge%20opened%20to,after%20six%20years%20of%20work.)" in written(result)


@pytest.mark.parametrize("reply", ["The Marlow Bridge opened in 1887.", "The Marlow Bridge never opened.", "1887"])
def test_an_invented_answer_is_refused_and_nothing_takes_its_place(web, scripted, research, reply):
    web.add("Marlow Bridge", BRIDGE)
    scripted.reply(by_prompt(reply))
    result = research(QUESTION)
    assert result.json["answer"] is None
    assert "1887" not in written(result) and "## Related reading" in written(result)


def test_a_refused_answer_goes_back_once_with_the_reason(web, scripted, research):
    web.add("Marlow Bridge", BRIDGE)
    scripted.reply("The Marlow Bridge opened to traffic in 1887.", SENTENCE)
    assert research(QUESTION).json["answer"] == SENTENCE
    assert "does not have “1887”" in scripted.requests[1]["prompt"]


@pytest.mark.parametrize("reply", ["Not found", "The Marlow Bridge was designed by Senn.", SENTENCE])
def test_a_passage_that_does_not_answer_is_only_related_reading(web, scripted, research, reply):
    web.add("Marlow Bridge", BRIDGE)
    scripted.agreement = 0.5
    scripted.reply(by_prompt(reply))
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
    scripted.reply(SENTENCE)
    report = research(QUESTION).json
    assert (report["answer"], report["standing"]) == (f"“{OPENED}”", "best match")
    assert ["daybreak start" in hint for hint in report["hints"]] == [True]


def test_with_the_chat_model_down_the_best_match_is_quoted(web, research):
    web.add("Marlow Bridge", BRIDGE)
    result = research(QUESTION)
    assert (result.code, result.json["answer"], result.json["standing"]) == (3, f"“{OPENED}”", "best match")


def test_a_name_is_followed_to_the_next_page(web, scripted, research):
    web.add("Orlan Works", "Orlan Works is a maker of turbines, based in Tolvane.")
    web.add("Tolvane", "Tolvane is a port. Its 48,200 inhabitants live on two islands.")
    scripted.reply(by_prompt("Not found"))
    research("How many people does the home town of Orlan Works have?")
    assert web.queries[1].startswith("Tolvane")
    assert "48,200" in next(body["prompt"] for body in scripted.requests if "format" not in body)


def test_the_model_may_ask_for_a_further_search(web, scripted, research):
    web.add("Marlow Bridge", BRIDGE)
    scripted.reply(by_prompt(SENTENCE, ["Marlow", "Bridge"]))
    report = research("森河大桥是什么时候通车的？").json
    assert (web.queries[1:], report["searched"]["pages"]) == (["Marlow Bridge"], 1)


@pytest.mark.parametrize(
    ("reply", "second_verdict", "answer"),
    [
        ("Yes, the Marlow Bridge is a steel arch.", "yes", "Yes. The Marlow Bridge is a steel arch."),
        ("Yes, the Marlow Bridge is a steel arch.", "unknown", None),
        ("No, the Marlow Bridge is a steel arch.", "yes", None),
        ("No, the Marlow Bridge is made of wood.", "no", None),
        ("Yes.", "yes", None),
    ],
)
def test_a_verdict_needs_a_true_reason_that_leads_to_it(web, scripted, research, reply, second_verdict, answer):
    web.add("Marlow Bridge", BRIDGE.splitlines()[0])
    says(scripted, "whether", second_verdict)
    scripted.reply(by_prompt(reply))
    assert research("is the marlow bridge made of steel").json["answer"] == answer


def test_what_is_newer_overrules_and_is_dated(web, scripted, research):
    web.add("Senn ferry strike goes on", "The Senn ferry strike is in its second week.", published="2026-03-04")
    web.add("Senn ferry strike ends", "The Senn ferry strike ended with a pay deal.", published="2026-04-20")
    says(scripted, "latest")
    scripted.reply(by_prompt("The Senn ferry strike ended with a pay deal.", ["deal"]))
    assert research("senn ferry strike latest").json["answer"].endswith("pay deal. (As of 20 Apr 2026.)")
    assert not [body for body in scripted.requests if "second week" in body.get("prompt", "")]


@pytest.mark.parametrize(
    ("reply", "is_kept"),
    [
        ("A ticket for the Orlan Express costs $24.75. The Tolvane Flyer charges $20.50 a ticket.", True),
        ("The Orlan Express costs $5.25 more than the Tolvane Flyer.", False),
    ],
)
def test_a_comparison_gives_the_sources_own_figures(web, scripted, research, reply, is_kept):
    web.add("Tickets", "A ticket for the Orlan Express costs $24.75.\nThe Tolvane Flyer charges $20.50 a ticket.")
    says(scripted, "comparison")
    scripted.reply(by_prompt(reply))
    assert research("orlan express vs tolvane flyer ticket price").json["answer"] == (reply if is_kept else None)


def test_other_sources_bear_out_or_dispute_the_answer(web, scripted, research):
    web.add("Marlow Bridge", BRIDGE)
    web.add("Town history", "Mills came first.\nCrowds saw the Marlow Bridge open to traffic in May 1932.")
    web.add(
        "Crossings", "Ferries ran for centuries.\nThe Marlow Bridge opened to traffic in 1934, after years of work."
    )
    scripted.reply(SENTENCE)
    result = research(QUESTION)
    assert len(result.json["findings"][0]["supporting"]) == 1
    assert "1934" in result.json["contradictions"][0]["about"] and "**Disputed:**" in written(result)


LEFT, COST = "About 4,000 residents left their homes.", "Repairs after the Senn flood will cost 90 million euros."
OUTLINE = {"sections": [{"heading": "Costs", "search": "Senn flood repairs"}]}


@pytest.fixture
def flood(web, scripted):
    web.add("Senn flood: the bill", FLOOD[1], published="2026-04-20")
    web.add("Senn flood reaches Marlow", FLOOD[0], published="2026-03-04")
    web.add("Angling", "Trout are plentiful in the upper Senn from May until the end of September.")
    says(scripted, "report")


def test_a_guided_models_report_is_checked_and_in_order_of_events(flood, web, scripted, research):
    scripted.reply(OUTLINE, f"## Homes\n{LEFT} Storms killed 300 people in Paris. {COST}")
    result = research("What happened in the Senn flood?")
    report = result.json
    assert [line["text"] for line in report["summary"] if line["text"][0] != "“"] == [LEFT, COST]
    assert report["headings"] == ["Homes", "Latest: Homes"] and "Senn flood repairs" in web.queries
    assert report["answer"] == f"{LEFT} {COST}"
    assert not [bad for bad in ("Paris", "Trout") if bad in written(result)]


def test_a_sentence_that_a_guided_model_doubts_gives_way_to_its_quote(flood, scripted, research):
    reworded = "Roughly 4,000 residents had to leave their homes."
    scripted.agreements = {"Claim: Roughly": 0.1}
    scripted.reply(OUTLINE, f"{reworded} {COST}")
    told = [line["text"] for line in research("What happened in the Senn flood?").json["summary"]]
    assert f"“{FLOOD[0].splitlines()[1]}”" in told and COST in told and reworded not in told


def test_a_capable_model_writes_the_whole_report_and_judges_it(flood, scripted, research):
    scripted.pass_the_trial()
    lead, link = "The river Senn flooded Marlow in March.[1]", "The bill came later."
    first = f"{lead}\n## Damage\n{LEFT}[1] Nobody was warned.[1] {link} {COST.replace('90', '19')}[2]"
    faults = {"faults": [{"sentence": 3, "reason": "no source tells of warnings"}]}
    scripted.reply(OUTLINE, first, faults, f"{lead}\n## Damage\n{LEFT}[1] {link} {COST}[2]", {"faults": []})
    report = research("What happened in the Senn flood?").json
    assert report["answer"] == lead.removesuffix("[1]")
    assert [(one["text"], one["sources"]) for one in report["summary"]] == [(LEFT, [1]), (link, []), (COST, [2])]
    assert all(reason in scripted.requests[3]["prompt"] for reason in ("tells of warnings", "“19 million"))


def test_depth_adds_the_models_searches_but_not_those_that_wander_off(web, scripted, research):
    web.add("Senn flood reaches Marlow", FLOOD[0])
    scripted.reply({"queries": ["Senn flood repair costs", "cake recipes"]}, "")
    research("What happened in the Senn flood?", "--depth", "2")
    assert sorted(web.queries) == ["Senn flood repair costs", "What happened in the Senn flood?"]


def test_a_real_model_gives_the_answer_itself(web, ollama, research):
    web.add("Marlow Bridge", BRIDGE)
    report = research(QUESTION).json
    # The reader alone would find it too, so the model's own reply is what counts.
    assert any("1932" in call.reply for call in model_calls.of_run(report["id"]))
    assert ("1932" in report["answer"], report["warnings"]) == (True, [])
