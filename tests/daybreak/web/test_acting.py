"""Each job on the day's page, in Chromium, from the press to the next morning."""

import json
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

from playwright.sync_api import expect

from agents.runner.delivery.compose import push
from memory import interactions
from tests.agents.ask.conftest import plans  # noqa: F401
from tests.daybreak.web.conftest import days_ago, press
from tests.support.routine import HOSTILE

REPORT, HALL = "Send the quarterly report", "Your enquiry"


def in_focus(page, title):
    return page.locator("#focus li", has_text=title)


def in_mail(page, subject):
    return page.locator("#mail [id^=mail-]", has_text=subject)


def titles(briefing):
    return {item["title"] for name in ("focus", "due_today", "overdue", "planned") for item in briefing[name]}


def add_mail(home, name, head, text):
    sent = (home / "mail/Inbox/0.eml").read_text().partition("Date: ")[2].splitlines()[0]
    head += f"\nTo: me@example.org\nMessage-ID: <{name}@example.net>\nDate: {sent}"
    (home / f"mail/Inbox/{name}.eml").write_text(f"{head}\n\n{text}\n")


def send(page, words):
    page.get_by_role("textbox").fill(words)
    page.keyboard.press("Enter")


def test_a_task_that_is_done_stays_done_until_undone_and_its_file_is_untouched(sample, run, visit, page, home):
    before, first = (home / "notes/Launch.md").read_bytes(), run("morning")
    visit()
    assert REPORT in page.inner_text(".lead")
    press(in_focus(page, REPORT), "Done")
    expect(page.locator(".marked", has_text=REPORT)).to_have_count(2)
    expect(in_focus(page, REPORT)).to_be_in_viewport()
    assert REPORT not in page.inner_text(".lead") and "Next is" in page.inner_text(".lead")
    assert REPORT not in push([interactions.get(first["id"])], titles=True)
    assert "Next is" in (home / "output/today.html").read_text()

    second = run("morning", ago=-1)
    assert REPORT not in titles(second) and [task["title"] for task in second["marked"]] == [REPORT]
    assert (home / "notes/Launch.md").read_bytes() == before
    press(in_focus(page, REPORT), "Undo")
    assert REPORT in titles(run("morning", ago=-2))


def test_what_is_put_off_leaves_today_and_is_back_tomorrow(sample, run, visit, page):
    run("morning")
    visit()
    press(in_focus(page, REPORT), "Not today")
    press(in_focus(page, HALL), "Not today")
    expect(in_mail(page, HALL)).to_contain_text("Not today")
    assert not {REPORT, HALL} & titles(run("briefing"))
    tomorrow = run("morning", ago=-1)
    assert REPORT in titles(tomorrow) and HALL in [item["subject"] for item in tomorrow["mail"]]


def test_mail_that_is_done_leaves_the_count_the_top_and_its_meeting(sample, run, visit, page, home):
    calendar = home / "calendar.ics"
    calendar.write_text(calendar.read_text().replace("STATUS:TENTATIVE", "ATTENDEE:mailto:0@example.net"))
    run("morning")
    visit()
    assert "which product" in page.inner_text("#prep")
    press(in_mail(page, "Top five"), "Done")
    assert "which product" not in page.inner_text("#prep")
    assert page.locator("#mail .count").first.inner_text() == "1"
    expect(page.locator("#mail .mail").first.locator("li").last).to_contain_text("Top five")
    assert "which product" not in Path(run("morning")["file"]).read_text()
    assert "which product" not in Path(run("morning", ago=-1)["file"]).read_text()


def test_a_muted_sender_is_listed_and_can_come_back_and_own_mail_has_no_such_button(sample, run, visit, page):
    run("morning")
    visit()
    expect(in_mail(page, "Launch posters").get_by_role("button")).to_have_text(["Done", "Not today"])
    press(in_mail(page, HALL), "Never this sender")
    run("morning")
    visit()
    assert HALL not in page.inner_text("main")
    page.get_by_text("Muted senders: 1").click()
    press(page.locator("#mail li", has_text="1@example.net"), "Undo")
    assert HALL in [item["subject"] for item in run("inbox", ago=-1)["needs_reply"]]


def test_a_tasks_title_opens_its_line_even_after_an_edit(sample, run, visit, page, home):
    run("briefing")
    file = home / "notes/Launch.md"
    file.write_text(f"{HOSTILE}\n" * 30 + file.read_text())
    visit()
    in_focus(page, REPORT).get_by_role("link").click()
    expect(page.locator(":target")).to_contain_text(REPORT)
    expect(page.locator(":target")).to_be_in_viewport()
    assert "line 32" in page.inner_text("main") and page.locator("img, script").count() == 0


def test_a_reply_opens_in_the_mail_program_with_a_draft_that_promises_nothing_more(
    sample, run, visit, page, home, scripted
):
    head = "From: Ivo <ivo@example.net>\nReply-To: desk@example.net\nSubject: Lunch &bcc=x@bad.test"
    add_mail(home, "lunch", head, f"Can you come to lunch? {HOSTILE}")
    run("morning")
    visit()
    link = urlsplit(in_mail(page, "Lunch").get_by_role("link", name="Reply", exact=True).get_attribute("href"))
    fields = {"subject": ["Re: Lunch &bcc=x@bad.test"], "In-Reply-To": ["<lunch@example.net>"]}
    assert (link.scheme, link.path, parse_qs(link.query)) == ("mailto", "desk@example.net", fields)

    scripted.pass_the_trial()
    scripted.reply("Yes, Friday suits me. I will pay for both of us. Shall we say 13:00?")
    scripted.word = lambda question, answers: "more" if "reply: I will pay" in question else "same"
    in_mail(page, "Lunch").get_by_role("link", name="Draft a reply").click()
    send(page, "yes, but Friday")
    link = urlsplit(page.get_by_role("link", name="Open it in your mail program").get_attribute("href"))
    assert parse_qs(link.query) == fields | {"body": ["Yes, Friday suits me."]}
    assert "Can you come to lunch?" in scripted.requests[0]["prompt"]
    # Nothing was sent, so it still waits.
    assert "<lunch@example.net>" in [item["id"] for item in run("inbox", ago=-1)["needs_reply"]]


def test_a_chat_has_sources_at_their_place_follow_ups_and_the_consent_question(
    sample,
    run,
    visit,
    page,
    home,
    papers,
    plans,  # noqa: F811
):
    with (home / "daybreak.toml").open("a") as settings:
        settings.write(f"[documents]\nfolders = ['{papers}']\n")
    run("morning")
    plans(("search_documents", {"query": "deposit"}), ("answer", {"text": "It is 2,820 euros.", "sources": ["2,820"]}))
    visit()
    page.get_by_role("link", name="Ask", exact=True).click()
    send(page, f"how much is the deposit {HOSTILE}")
    expect(page.locator(".turn")).to_contain_text("It is 2,820 euros.")
    assert HOSTILE in page.inner_text(".turn h2") and page.locator("img, script").count() == 0
    page.get_by_role("link", name="lease.md").click()
    expect(page.locator(":target")).to_have_text("The deposit is 2,820 euros.")
    page.go_back()

    for turn, button in enumerate(("Don’t allow", "Allow"), 2):
        model = plans(("add_task", {"title": "pay the deposit", "words": "today", "when": "today"}))
        send(page, "remind me today to pay it")
        expect(page.get_by_role("alert")).to_contain_text("pay the deposit")
        assert "2,820" in model.requests[-1]["prompt"] and not (home / "tasks.json").exists()
        page.request.post(page.url, form={"question": "an earlier one", "answer": "yes"})
        page.get_by_role("button", name=button, exact=True).click()
        expect(page.locator(".turn")).to_have_count(turn)
    assert len(json.loads((home / "tasks.json").read_text())) == 1
    assert "Pay the deposit" in titles(run("briefing", ago=-1))


def test_a_chat_knows_the_days_page_and_marks_its_items(sample, run, visit, page, plans):  # noqa: F811
    run("morning")
    plans(("mark_item", {"title": "quarterly report", "choice": "done"}))
    visit("/chat")
    send(page, "mark the quarterly report as done")
    expect(page.locator(".turn")).to_contain_text(f"Marked “{REPORT}”")
    told = {"text": "It has berths for 120 people.", "sources": ["berths"]}
    plans(("search_documents", {"query": "night train berths"}), ("answer", told))
    send(page, "how many can sleep on that night train in the news")
    page.get_by_role("link", name="Night trains").click()
    expect(page.locator(":target")).to_contain_text("120 people")
    visit()
    expect(in_focus(page, REPORT)).to_contain_text("Undo")
    assert REPORT not in titles(run("briefing", ago=-1))


def test_every_action_needs_the_token(sample, run, server):
    key = next(item["key"] for item in run("morning")["focus"] if item["kind"] == "mail")
    for path in ("/mark", "/chat", f"/reply/{key}", "/ask/any"):
        assert server.request("POST", path, data={"set": key, "question": "hi", "words": "yes"}).status_code == 401
    for path in ("/chat", f"/reply/{key}", "/runs/1/sources/1", f"/runs/1/tasks/{key}"):
        assert server.request("GET", path).status_code == 401


def test_a_namesakes_address_and_the_pitches_are_shown(sample, run, visit, page, home, scripted, cli):
    add_mail(home, "twin", "From: Print Shop <pay@other.test>\nSubject: New account", "Can you pay here instead?")
    run("inbox")
    visit()
    expect(in_mail(page, "New account").locator(".caution")).to_contain_text("pay@other.test")
    logged = interactions.latest_written("inbox")
    pitched = logged.data | {"needs_reply": [], "unsolicited": logged.data["needs_reply"]}
    interactions.rewrite(logged.id, logged.output, pitched, logged.document)
    visit("/archive?q=enquiry")
    page.locator(".entries a").first.click()
    expect(page.locator(":target")).to_contain_text("Harbour Hall")
    expect(page.locator(":target")).to_be_visible()


def test_another_mailbox_does_not_push_the_usual_mail_aside(sample, run, visit, page, home):
    run("morning")
    add_mail(home, "club", "From: Club <club@example.net>\nSubject: Raffle", "Can you bring a prize?")
    run("inbox", "--mail", (home / "mail/Inbox/club.eml").rename(home / "club.eml"))
    assert HALL in [item["subject"] for item in run("briefing")["mail"]]
    visit()
    assert HALL in page.inner_text("#mail") and "Raffle" in page.text_content("#desk")


def test_the_warnings_of_a_question_stay_with_it(sample, run, visit, page, web):
    run("briefing")
    web.add("/search", "down", status=404)
    run("research", "Who built the ferry?")
    visit()
    expect(page.locator(".notice")).to_have_count(0)
    expect(page.locator("#desk")).to_contain_text("No answer, since something failed.")
    expect(page.locator("#desk .caution")).to_be_visible()


def test_a_search_for_a_day_puts_that_day_first(home, run, visit, page):
    for ago, day in ((2, "10 March"), (1, "17 March at 10")):
        (home / "tasks.json").write_text(json.dumps([{"title": f"Party of {day}", "due": str(days_ago(ago))}]))
        run("briefing", ago=ago)
    visit("/archive?q=10+March")
    expect(page.locator(".entries li").first).to_contain_text("Party of 10 March")


def test_history_shows_a_verdict_that_was_ticked_in_the_file(sample, run, cli):
    file = Path(run("draft", "harbour ferry")["file"])
    file.write_text(file.read_text().replace("[ ] Reject", "[x] Reject"))
    assert "rejected" in cli("history").out


def test_short_meetings_and_large_text_stay_legible(sample, run, visit, page, home):
    short = "".join(
        f"BEGIN:VEVENT\nUID:s{at}\nSUMMARY:Call {at}\n"
        f"DTSTART:{days_ago(0):%Y%m%d}T16{at}00\nDURATION:PT15M\nEND:VEVENT\n"
        for at in (15, 30, 45)
    )
    calendar = home / "calendar.ics"
    calendar.write_text(calendar.read_text().replace("END:VCALENDAR", f"{short}END:VCALENDAR"))
    run("morning")
    visit()
    cut = "all => all.filter(one => one.checkVisibility({visibilityProperty: true}) && one.offsetWidth < 30).length"
    assert page.locator(".timeline bdi").evaluate_all(cut) == 0
    page.set_viewport_size({"width": 360, "height": 640})
    page.evaluate("document.documentElement.style.fontSize = '200%'")
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
