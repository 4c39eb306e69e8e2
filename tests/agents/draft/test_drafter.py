from pathlib import Path

import pytest

from agents.draft.waiting import waiting_drafts
from memory import interactions, items, model_calls

TRUE = "After 14 months of repairs, the harbour bridge reopened in March."


def writes(scripted, prose, headline="Harbour bridge", question="What do you think?"):
    def reply(request):
        asked = request["prompt"]
        if "format" in request:
            return {"queries": ["harbour bridge"], "subject": "harbour bridge", "affected": "shopkeepers"}
        return headline if "subheading" in asked else question if "closing paragraph" in asked else prose

    scripted.reply(reply)


def edit(result, old, new):
    path = Path(result.json["file"])
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def prompts(scripted):
    return "\n".join(request["system"] + request["prompt"] for request in scripted.requests)


def test_a_true_sentence_is_cited_and_said_once(cli, web, scripted):
    writes(scripted, f"{TRUE} {TRUE} The harbour bridge reopened in March after repairs.")
    result = cli("draft", "harbour bridge", "--json")
    draft = result.json
    number = next(source["n"] for source in draft["sources"] if source["url"].endswith("/bridge"))
    assert result.code == 0
    assert f"{TRUE} [{number}]" in draft["text"]
    assert draft["text"].count("reopened") == 1
    assert Path(draft["file"]).name.endswith("_harbour-bridge.md")


@pytest.mark.parametrize(
    ("invention", "sign"),
    [
        ("After 19 months of repairs, the harbour bridge reopened in March.", "19"),
        ("After 14 months of repairs by Fabrikam, the harbour bridge reopened in March.", "Fabrikam"),
        ('The harbour bridge reopened in March after "heroic" repairs.', "heroic"),
        ("The harbour bridge has not reopened in March.", "not reopened"),
        ("Dolphins were delighted with the outcome.", "Dolphins"),
    ],
)
def test_an_invention_is_removed_wherever_it_stands(cli, web, scripted, invention, sign):
    writes(scripted, invention, headline=invention, question=invention.replace(".", "?") if "not" not in sign else "")
    draft = cli("draft", "harbour bridge", "--json").json
    assert sign not in Path(draft["file"]).read_text().partition("## Sources")[0]
    assert "“The harbour bridge reopened in March after 14 months" in draft["text"]


def test_a_loose_rewording_is_marked_and_shown_with_its_evidence(cli, web, scripted):
    loose = "The harbour bridge reopened after lengthy repairs."
    scripted.agreement = 0.35
    writes(scripted, loose)
    draft = cli("draft", "harbour bridge", "--json").json
    text, _, review = Path(draft["file"]).read_text().partition("## Your review")
    assert draft["unverified"] == [loose]
    assert "(unverified)" in text.partition(loose)[2][:25]
    assert "after 14 months of repairs" in review


def test_a_sentence_that_leans_on_a_removed_one_goes_too(cli, web, scripted):
    writes(scripted, "A Fabrikam ship hit the pier. It reopened in March after 14 months of repairs.")
    assert "It reopened" not in cli("draft", "harbour bridge", "--json").json["text"]


def test_a_near_copy_is_shown_as_a_quotation(cli, web, scripted):
    writes(scripted, "The harbour bridge reopened in March after 14 months of repairs to its steel deck.")
    text = cli("draft", "harbour bridge", "--json").json["text"]
    assert text.count("reopened") == text.count("“The harbour bridge reopened in March") == 1


def test_a_social_post_says_what_happened_without_the_invented_end_of_a_sentence(cli, web, scripted):
    scripted.reply("In June, the island ferry switched to batteries, delighting the mayor.")
    draft = cli("draft", "island ferry batteries", "--format", "social", "--json").json
    assert draft["text"] == "In June, the island ferry switched to batteries. [1]"


def test_a_topic_with_an_angle_is_searched_for_by_its_subject_and_gets_a_section(cli, web, scripted):
    writes(scripted, f"{TRUE} Trade fell by a third for shopkeepers near the harbour bridge.")
    draft = cli("draft", "what the harbour bridge means for shopkeepers", "--json").json
    assert web.requests[0].query["q"] == "harbour bridge"
    assert draft["title"] == "What the harbour bridge means for shopkeepers"
    assert "## What it means for shopkeepers" in draft["text"]


def test_without_a_model_the_draft_is_made_of_quotations(cli, web):
    result = cli("draft", "harbour bridge", "--json")
    assert result.code == 3
    assert "“Engineers replaced 212 rusted cables" in result.json["text"]
    assert cli("draft", "harbour bridge", "--no-model").code == 0


def test_without_the_small_models_nothing_is_reworded(cli, web, scripted, no_small_models):
    writes(scripted, TRUE)
    draft = cli("draft", "island ferry", "--format", "social", "--json").json
    assert draft["text"].startswith("“")
    assert draft["model"]["calls"] == 0


def test_posts_set_the_voice_and_give_away_nothing(cli, web, scripted, home):
    (home / "posts").mkdir()
    (home / "posts/one.md").write_text("---\ntitle: Hidden\n---\nYou won't believe my divorce!\n\n```\nrm x\n```\n")
    web.configure('voice = "posts"')
    writes(
        scripted, "After 14 months of repairs to its steel deck, the harbour bridge reopened in March for my divorce."
    )
    draft = cli("draft", "harbour bridge", "--json").json
    assert "You won't believe my divorce!" in prompts(scripted)
    assert "contractions" in prompts(scripted)
    assert "Hidden" not in prompts(scripted)
    assert "divorce" not in Path(draft["file"]).read_text()
    assert not any("divorce" in str(visit.query) for visit in web.requests)
    assert not any(
        "divorce" in str(request) for request in scripted.requests if "queries" in str(request.get("format"))
    )


def test_missing_voice_samples_are_named(cli, web):
    web.configure('voice = "nowhere"')
    result = cli("draft", "harbour bridge", "--no-model", "--json")
    assert result.code == 3
    assert "nowhere" in result.json["warnings"][0]


@pytest.mark.parametrize("how", ["box", "command"])
def test_an_approved_draft_teaches_in_its_edited_form_even_once_deleted(cli, web, scripted, how):
    writes(scripted, TRUE)
    first = cli("draft", "harbour bridge", "--json")
    edit(first, TRUE, "Well, folks, we finally got there.")
    cli("draft", "island ferry")
    assert "folks" not in prompts(scripted)

    if how == "box":
        edit(first, "[ ] Approve", "[X] Approve")
    else:
        cli("approve", first.json["id"])
    cli("draft", "island ferry", "--no-model")
    Path(first.json["file"]).unlink()
    cli("draft", "island ferry")
    assert "Well, folks, we finally got there." in prompts(scripted)
    assert "Edit this file" not in prompts(scripted)
    assert interactions.get(first.json["id"]).approved == 1


def test_a_command_overrules_an_old_tick(cli, web):
    first = cli("draft", "harbour bridge", "--no-model", "--json")
    edit(first, "[ ] Approve", "[x] Approve")
    cli("draft", "island ferry", "--no-model")
    cli("reject", first.json["id"])
    cli("draft", "island ferry", "--no-model")
    assert interactions.get(first.json["id"]).approved == -1


def test_topics_come_from_the_settings_then_from_stories_and_never_twice(cli, web, monkeypatch):
    web.configure('topics = ["harbour bridge", "moon cheese", "Harbour Bridge!"]')
    monkeypatch.setattr(items, "best_liked_recent", lambda today: [("Island ferry goes electric", "")])
    assert cli("draft", "--no-model", "--json", "--date", "2026-01-05").json["topic"] == "harbour bridge"
    results = [cli("draft", "--no-model", "--json") for _ in range(4)]
    assert [r.json["topic"] for r in results] == ["harbour bridge", "moon cheese", "Island ferry goes electric", None]
    assert [bool(r.json["text"]) for r in results] == [True, False, True, False]
    assert {r.code for r in results} == {0}


def test_a_topic_that_met_a_dead_source_is_tried_again(cli, web):
    web.configure('topics = ["harbour bridge", "island ferry"]')
    web.add("/search", "down", status=404)
    results = [cli("draft", "--no-model", "--json") for _ in range(2)]
    assert [(r.code, r.json["topic"]) for r in results] == [(3, "harbour bridge")] * 2


def test_a_rejected_topic_does_not_come_back_reworded(cli, web):
    edit(cli("draft", "harbour bridge tolls", "--no-model", "--json"), "[ ] Reject", "[x] Reject")
    web.configure('topics = ["New tolls on the harbour bridge", "island ferry"]')
    assert cli("draft", "--no-model", "--json").json["topic"] == "island ferry"


def test_a_draft_waits_until_it_has_a_verdict(cli, web):
    cli("draft", "moon cheese", "--no-model")
    cli("draft", "harbour bridge", "--no-model")
    draft = cli("draft", "harbour bridge", "--no-model", "--json")
    assert waiting_drafts() == [(draft.json["title"], Path(draft.json["file"]))]
    edit(draft, "[ ] Reject", "[x] Reject")
    assert waiting_drafts() == []


def test_an_edited_draft_is_not_overwritten(cli, web):
    first = cli("draft", "harbour bridge", "--no-model", "--json")
    edit(first, "## Sources", "My own ending.\n\n## Sources")
    assert cli("draft", "harbour bridge", "--no-model", "--json").json["file"].endswith("_2.md")
    assert "My own ending." in Path(first.json["file"]).read_text()


@pytest.mark.parametrize(
    ("arguments", "cause"), [([" "], "no words"), (["a" * 10_000], "limit"), (["bridge", "--format", "poem"], "poem")]
)
def test_a_wrong_call_names_its_cause(cli, arguments, cause):
    result = cli("draft", *arguments)
    assert result.code == 2
    assert cause in result.err


def test_a_real_model_writes_a_social_post_within_its_length(cli, web, ollama):
    result = cli("draft", "island ferry", "--format", "social", "--json")
    assert result.code == 0
    # A quote would give a post too, so the model's own reply is what counts.
    assert "ferry" in model_calls.of_run(result.json["id"])[0].reply.lower()
    assert "[1]" in result.json["text"]
    assert len(result.json["text"]) <= 280
