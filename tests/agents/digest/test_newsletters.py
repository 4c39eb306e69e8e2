"""Newsletters in the user's mail, as stories of the digest."""

from datetime import UTC, datetime
from itertools import starmap
from pathlib import Path

import pytest

from tests.support.mail import ME, letter, mbox
from tests.support.stored import everything_kept

NEWS = "Telescope spots the most distant galaxy yet"
ADVERT = "The telescope every stargazer needs"


@pytest.fixture
def newsletter(desk, site, home, scripted, monkeypatch):
    monkeypatch.delenv("OLLAMA_EMBED_MODEL")
    text = (
        f"{NEWS}\nAstronomers say its light left it 300 million years after the Big Bang.\n{site.url}/galaxy\n\n"
        f"SPONSORED\n{ADVERT}\nSee the rings of Saturn from your garden, at half price.\n{site.url}/shop\n\n"
        "You get this letter because you signed up for it on our site.\n"
    )
    sent, sender = datetime(2024, 3, 3, tzinfo=UTC), "Sky Weekly <news@sky.example>"
    mail = letter("Issue 12", text, sender=sender, sent=sent, List_Unsubscribe="<https://sky.example/off>")
    (home / "mail.mbox").write_bytes(mbox(mail))

    def word(question, answers):
        if "news" in answers and "SPONSORED" in question:
            return "advertisement"
        return answers[-1] if "signed up" in question else answers[0]

    def configure(**digest):
        desk.settings(digest={"topics": ["astronomy"], "sources": [], **digest}, mail={"accounts": ["mail.mbox"]})
        (home / "daybreak.toml").write_text(f"me = ['{ME}']\n{(home / 'daybreak.toml').read_text()}")

    scripted.word = word
    configure()
    return configure


def test_an_item_is_a_dated_story_once_without_its_sponsor_and_no_link_is_fetched(newsletter, desk, site):
    data = desk.run(model=True)
    assert [(story["title"], story["links"]) for story in data["stories"]] == [(NEWS, [f"{site.url}/galaxy"])]
    assert (data["headlines"], site.requests) == ([], [])
    assert all(words in desk.file.read_text() for words in ("Sky Weekly", "3 Mar"))
    assert desk.titles(day=1, model=True) == []


def test_a_date_is_no_headline_and_joins_no_greetings(newsletter, desk, home):
    def issue(name, greeting):
        sent, sender = datetime(2024, 3, 4, tzinfo=UTC), f"{name} <news@{name}.example>"
        text = f"Monday 4 March 2024\n{greeting}\n"
        return letter(name, text, sender=sender, sent=sent, List_Unsubscribe=f"<https://{name}.example/off>")

    greetings = {
        "Dawn": "Hello again, and here is everything in five minutes, before the kettle boils.",
        "Herald": "Good evening. This is what happened around our hills and valleys.",
        "Post": "Six things that we think are worth a little of your lunch break.",
    }
    (home / "mail.mbox").write_bytes(mbox(*starmap(issue, greetings.items())))
    assert sorted(desk.titles("--all", model=True)) == sorted(greetings.values())


def test_items_wait_for_a_run_with_the_model(newsletter, desk):
    assert desk.titles() == []
    assert desk.titles(day=1, model=True) == [NEWS]


def test_the_setting_keeps_mail_out(newsletter, desk, scripted):
    newsletter(newsletters=False)
    assert (desk.titles(model=True), scripted.opinions) == ([], [])


def test_a_hosted_model_reads_no_newsletter(newsletter, desk, site, monkeypatch):
    for name, value in {"LLM_PROVIDER": "openai", "OPENAI_MODEL": "big", "OPENAI_BASE_URL": site.url}.items():
        monkeypatch.setenv(name, value)
    assert desk.titles(model=True) == [NEWS]
    assert not [visit for visit in site.requests if b"galaxy" in visit.body or b"Saturn" in visit.body]


def test_forgetting_mail_forgets_its_stories(newsletter, desk, cli, home):
    assert desk.titles(model=True) == [NEWS]
    cli("briefing", "--no-model", "--date", "2024-03-04")
    (home / "mail.mbox").unlink()
    for left in cli("forget", "--agent", "inbox").err.split("wish:")[1].split():
        Path(left).unlink()
    assert "distant galaxy" not in everything_kept(home)
