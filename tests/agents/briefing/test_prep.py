from pathlib import Path

import pytest

from agents.briefing.note_search import NoteSearch
from benchmarks.briefing_prep import DAY, VAULTS, VERDICTS, verdicts, wanted_in, write_vault
from tests.support.routine import HOSTILE

BO = "ATTENDEE;CN=Bo Lund:mailto:bo@example.org"
CY = "ATTENDEE;CN=Cy Dahl:mailto:cy@example.org"


def quotes(report):
    return [line["quote"] for line in report["events"][0]["prep"]]


@pytest.mark.parametrize("name", VAULTS)
def test_a_model_that_knows_the_right_note_is_offered_it(cli, scripted, tmp_path, name, monkeypatch):
    wanted = wanted_in(name)
    monkeypatch.setattr(
        NoteSearch, "_belongs", lambda self, entry, event: (wanted[event.title] or "\0") in self._text(entry)
    )
    report = cli("briefing", "--json", "--date", DAY, *write_vault(tmp_path, name)).json
    assert {title: found for title, found in verdicts(report, wanted).items() if found in VERDICTS[2:]} == {}
    for line in (line for event in report["events"] for line in event["prep"]):
        assert line["quote"] in " ".join(Path(line["file"]).read_text("utf-8").split())


@pytest.mark.parametrize("name", VAULTS)
def test_without_a_model_no_meeting_gets_a_wrong_note(cli, tmp_path, name):
    report = cli("briefing", "--json", "--no-model", "--date", DAY, *write_vault(tmp_path, name)).json
    assert "wrong note" not in verdicts(report, wanted_in(name)).values()


@pytest.mark.parametrize(("chance", "quoted"), [(0.9, ["Out to Windy Ridge. The colt is knock-kneed."]), (0.1, [])])
def test_the_model_decides_on_a_paragraph_of_a_diary(day, scripted, chance, quoted):
    scripted.agreement = chance
    day.note("Diary/2026-02-25.md", "Kids at school.\n\nOut to Windy Ridge. The colt is knock-kneed.\n\nFish for tea.")
    day.meeting("Windy Ridge foal check", "1500")
    assert quotes(day.brief()) == quoted
    assert "Fish" not in str(scripted.opinions)


def test_only_what_still_stands_is_quoted_and_it_stays_text(day):
    day.note(
        "2026-03-04 Acme review.md",
        f"---\ntags: [a]\n---\nBo, me\n%% private %%\n```\ncode\n```\n## Decided\n- {HOSTILE}\n## Next\n"
        "- [x] Done\n  - its detail\n- [ ] Too early 🛫 2026-04-01\n- [ ] Send terms 📅 2026-03-13",
    )
    day.meeting("Acme review", "1000", BO)
    assert quotes(day.brief("--no-model")) == [HOSTILE, "[ ] Send terms 📅 2026-03-13"]
    assert "Next: Send terms (due Friday)" in day.text
    assert "<script" not in day.page and "Acme%20review.md" in day.page


def test_of_a_long_note_the_decisions_and_actions_are_quoted(day):
    def chatter(subject):
        return "".join(f"- Bo talked about {subject}, part {n}\n" for n in range(6))

    sections = f"## Background\n{chatter('history')}## Agreed\n- Launch in May\n## To do next\n- Bo books the hall\n"
    day.note("2026-03-04 Acme review.md", f"{sections}## Small talk\n{chatter('football')}- [ ] Send terms")
    day.meeting("Acme review", "1000", BO)
    assert quotes(day.brief()) == ["Launch in May", "Bo books the hall", "[ ] Send terms"]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("2026-03-04 Bolt review.md", "Bo Lund, Ed Moe, me\n- Bolt wants a discount"),
        ("2026-03-04 Acme review.md", "Ed Moe, Flo Hart\n- Another team's meeting"),
        ("2026-03-04 Acme review.md", "Ed, me\n- With somebody else"),
        ("2026-03-04 Chat.md", "Bo Berg, Cy Ness\n- Other people of those first names"),
        ("2026-03-12 Acme review.md", "Bo, Cy\n- Still to come"),
        ("2024-03-04 Acme review.md", "Bo, Cy\n- Two years ago"),
        ("Archive/2026-03-04 Acme review.md", "Bo, Cy\n- Put away"),
        ("Daily/2026-03-04.md", "Saw Bo and Cy about the Acme review, and then went swimming."),
        ("People.md", "Bo Lund, Cy Dahl\n- Both of Acme"),
    ],
)
def test_without_a_model_a_note_that_only_looks_related_is_not_cited(day, name, text):
    day.note("todo.md", "- [ ] Rent")
    day.note(name, text)
    day.meeting("Acme review", "1000", BO, CY)
    assert quotes(day.brief()) == []


@pytest.mark.parametrize(("rule", "quoted"), [("DAILY", []), ("WEEKLY;BYDAY=MO,WE,FR", []), ("WEEKLY", ["Ship it"])])
def test_a_daily_meeting_gets_none(day, rule, quoted):
    day.note("2026-03-04 Team sync.md", "Bo, Cy\n- Ship it\n- [x] Done")
    day.meeting("Team sync", "1000", BO, CY, f"RRULE:FREQ={rule}")
    assert quotes(day.brief("--no-model")) == quoted


def test_notes_apart_from_the_tasks(day, tmp_path):
    day.note("todo.md", "- [ ] Rent")
    (tmp_path / "2026-03-04 Review.md").write_text("- Ship it\n- [ ] Not counted 📅 2026-03-11")
    day.meeting("Review", "1000")
    day.meeting("Review", "1400")
    day.settings = f"notes = ['{tmp_path}/2026-03-04 Review.md', 'gone']"
    report = day.brief("--no-model")
    assert (quotes(report)[0], report["open"], day.text.count("Ship it")) == ("Ship it", 1, 1)
    assert "gone holds no Markdown or Org notes" in report["warnings"][0]
