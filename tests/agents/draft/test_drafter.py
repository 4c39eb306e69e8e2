from pathlib import Path

import pytest

from agents.draft.verdicts import waiting_drafts
from memory import interactions, items, model_calls

TRUE = "After 14 months of repairs, the harbour bridge reopened in March."


def writes(scripted, prose, faults=()):
    forms = {"Outline": {"sections": [{"heading": "Tolls", "search": "bridge tolls"}]}, "Faults": {"faults": faults}}
    scripted.reply(lambda request: forms[request["format"]["title"]] if "format" in request else prose)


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
def test_an_invention_is_removed(cli, web, scripted, invention, sign):
    writes(scripted, invention)
    draft = cli("draft", "harbour bridge", "--json").json
    assert sign not in Path(draft["file"]).read_text().partition("## Sources")[0]
    assert "“The harbour bridge reopened in March after 14 months" in draft["text"]


def test_what_a_capable_judge_refuses_twice_is_marked_with_its_reason(cli, web, scripted):
    loose = "Everyone was glad."
    scripted.pass_the_trial()
    writes(scripted, f"{TRUE}[1] {loose}", [{"sentence": 2, "reason": "no source tells of feelings"}])
    draft = cli("draft", "harbour bridge", "--json").json
    text, _, review = Path(draft["file"]).read_text().partition("## Your review")
    assert draft["unverified"] == [loose]
    assert f"{loose} **(unverified)**" in text and "no source tells of feelings" in review


def test_a_sentence_that_leans_on_a_removed_one_goes_too(cli, web, scripted):
    writes(scripted, "A Fabrikam ship hit the pier. It reopened in March after 14 months of repairs.")
    assert "It reopened" not in cli("draft", "harbour bridge", "--json").json["text"]


def test_a_social_post_is_corrected_once(cli, web, scripted):
    true = "In June, the island ferry switched to batteries."
    scripted.reply(true.replace("June", "July"), true)
    assert cli("draft", "island ferry batteries", "--format", "social", "--json").json["text"] == f"{true} [1]"


def test_a_topic_that_no_page_is_about_gets_no_draft(cli, web, scripted):
    writes(scripted, TRUE)
    draft = cli("draft", "how to play bridge with a weak hand of cards", "--json").json
    assert (draft["text"], draft["title"][:11]) == ("", "No draft on")


def test_a_revision_starts_from_the_edited_file_and_keeps_its_citations(cli, web, scripted):
    cables, own = "Engineers replaced 212 rusted cables.", "I cycle there daily."
    writes(scripted, f"{TRUE} {cables}")
    first = cli("draft", "harbour bridge", "--json")
    edit(first, cables, f"{own} {cables}")
    scripted.replies[:] = [f"{own} {cables} The mayor of Fabrikam wept."]
    second = cli("draft", "--revise", first.json["id"], "shorter", "--json").json
    assert "this change: shorter" in prompts(scripted)
    assert second["text"] == f"{own} {cables} [1]" and second["sources"][0]["url"].endswith("/bridge")
    assert second["file"] != first.json["file"] and TRUE in Path(first.json["file"]).read_text()


def test_a_revision_without_a_model_says_that_none_was_written(cli, web):
    first = cli("draft", "harbour bridge", "--no-model", "--json").json
    result = cli("draft", "--revise", first["id"], "shorter", "--no-model")
    assert result.code == 1 and "No new version was written" in result.err


def test_the_reason_for_a_rejection_guides_the_next_draft(cli, web, scripted):
    writes(scripted, TRUE)
    cli("reject", cli("draft", "harbour bridge", "--json").json["id"], "too formal")
    cli("draft", "island ferry")
    assert "too formal" in prompts(scripted)


def test_without_a_model_the_draft_is_made_of_quotations(cli, web):
    result = cli("draft", "harbour bridge", "--json")
    assert result.code == 3
    assert "“Engineers replaced 212 rusted cables" in result.json["text"]
    assert cli("draft", "harbour bridge", "--no-model").code == 0


def test_without_the_small_models_nothing_is_reworded(cli, web, scripted, no_small_models):
    writes(scripted, TRUE)
    draft = cli("draft", "island ferry", "--format", "social", "--json").json
    assert draft["text"].startswith("“")
    assert not scripted.requests


@pytest.mark.parametrize("is_capable", [True, False])
def test_posts_set_the_voice_and_give_away_nothing(cli, web, scripted, home, is_capable):
    if is_capable:
        scripted.pass_the_trial()
    (home / "posts").mkdir()
    (home / "posts/one.md").write_text("---\ntitle: Hidden\n---\nYou won't believe my divorce!\n\n```\nrm x\n```\n")
    web.configure('voice = "posts"')
    writes(scripted, TRUE)
    cli("draft", "harbour bridge")
    assert ("You won't believe my divorce!" in prompts(scripted)) == is_capable
    assert "contractions" in prompts(scripted)
    assert "Hidden" not in prompts(scripted)
    assert not any("divorce" in str(visit.query) for visit in web.requests)
    assert not any("divorce" in str(request) for request in scripted.requests if "format" in request)


def test_missing_voice_samples_are_named(cli, web):
    web.configure('voice = "nowhere"')
    result = cli("draft", "harbour bridge", "--no-model", "--json")
    assert result.code == 3
    assert "nowhere" in result.json["warnings"][0]


@pytest.mark.parametrize("how", ["box", "command"])
def test_an_approved_draft_teaches_in_its_edited_form_even_once_deleted(cli, web, scripted, how):
    scripted.pass_the_trial()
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
    ("arguments", "cause"),
    [
        ([" "], "no words"),
        (["a" * 10_000], "limit"),
        (["bridge", "--format", "poem"], "poem"),
        (["--revise", "7", "shorter"], "Run 7 wrote no draft"),
        (["--revise", "7"], "Give --revise the change"),
    ],
)
def test_a_wrong_call_names_its_cause(cli, arguments, cause):
    result = cli("draft", *arguments)
    assert result.code == 2
    assert cause in result.err


def test_a_real_model_writes_a_social_post_within_its_length(cli, web, ollama):
    result = cli("draft", "island ferry", "--format", "social", "--json")
    assert result.code == 0
    # A quote would give a post too, so the model's own reply is what counts.
    assert any("ferry" in call.reply.lower() for call in model_calls.of_run(result.json["id"]))
    assert "[1]" in result.json["text"]
    assert len(result.json["text"]) <= 280
