"""The reader's everyday jobs in Chromium. The tests share one browser and one server."""

import base64
import re
import subprocess
import sys
import threading
from contextlib import contextmanager
from pathlib import Path
from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect

from memory import interactions, ratings
from tests.agents.briefing.conftest import day  # noqa: F401
from tests.agents.briefing.test_mail_in_the_day import model, morning  # noqa: F401
from tests.daybreak.web.conftest import days_ago, press
from tests.support import sample_day
from tests.support.routine import HOSTILE
from tools.pdf import read_pdf

QUESTION = "When was the harbour ferry built?"
PHONE = {"width": 320, "height": 640}


def shows_lit(place, *labels):
    expect(place.get_by_role("button", pressed=True)).to_have_text(list(labels))


def story(page, title):
    return page.locator("[id^=story-]", has_text=title)


def tick(file, box):
    text = Path(file).read_text()
    assert f"<!-- {box} -->" in text
    Path(file).write_text(re.sub(rf"- \[ \](.*<!-- {box} -->)", r"- [x]\1", text))


def search(page, words):
    page.get_by_role("searchbox").fill(words)
    with page.expect_navigation():
        page.get_by_role("button", name="Search").click()
    return page.locator(".entries a")


@contextmanager
def serving(*options):
    command = [sys.executable, "-m", "daybreak", "serve", *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process.stdout.readline().split()[-1]
        finally:
            process.terminate()


def test_reading_rating_and_searching(server, edition, page):
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(server.guard.link)
    assert HOSTILE in page.inner_text("#tasks")

    page.get_by_role("button", name="Follow").click()
    expect(page.get_by_role("button", name="Follow", pressed=True)).to_have_count(1)
    assert [(rating.kind, rating.url) for rating in ratings.load()] == [("follow", "https://example.org/ferry")]

    page.get_by_role("link", name="Archive").click()
    page.get_by_role("searchbox").fill(f"dentist {HOSTILE}")
    page.get_by_role("button", name="Search").click()
    assert HOSTILE in page.inner_text(".entries")
    assert page.locator("img, script").count() == 0
    page.locator(".entries a").first.click()
    expect(page.locator(":target")).to_contain_text(HOSTILE)
    assert all(url.startswith((server.url, "data:")) for url in requests)


def test_the_research_box_shows_progress_and_then_the_report(server, web, page):
    release, results = threading.Event(), web.pages["/search"][2]
    web.add("/search", lambda visit: release.wait(60) and results)
    page.goto(server.guard.link)
    page.get_by_role("link", name="Research").click()
    page.get_by_role("textbox").fill(f"When was the harbour ferry built? {HOSTILE}")
    page.get_by_role("button", name="Research").click()
    page.locator(".stages li", has_text="Search").first.wait_for()
    assert HOSTILE in page.inner_text("h1")
    release.set()
    page.wait_for_url("**/runs/*")
    assert HOSTILE in page.inner_text(".report")
    assert interactions.latest_written("research").data["searched"]["pages"] == 1
    assert page.locator("img, script").count() == 0


def test_a_page_on_another_port_can_neither_read_nor_drive_it(server, edition, site, page):
    page.goto(server.guard.link)
    form = f'<form method=post action="{server.url}/review"><input name=id value=1><button name=set value=approve>'
    page.goto(site.add("/", form, headers={"Content-Type": "text/html"}))
    read = "url => fetch(url, {credentials: 'include'}).then(reply => reply.text(), () => 'refused')"
    assert page.evaluate(read, server.url) == "refused"
    page.get_by_role("button").click()
    assert "Other web pages may not" in page.content()
    assert interactions.get(1).approved == 0


def test_a_bookmark_and_an_open_tab_outlast_a_restart(edition, page, home):
    with serving("--port", "0") as bookmark:
        page.goto(bookmark)
    port = re.search(r":(\d+)/", bookmark)[1]
    with serving("--port", port):
        press(page.locator("#stories"), "More")
        shows_lit(page, "More")
        assert page.context.cookies()[0]["expires"] > 0  # It outlasts the browser too.
        page.context.clear_cookies()
        assert page.goto(bookmark).ok
    assert (home / ".reader-token").stat().st_mode & 0o077 == 0
    with serving("--port", port, "--new-token"):
        assert page.goto(bookmark).status == 401


def test_a_stranger_gets_a_readable_page(server, edition, page):
    assert page.goto(server.url).status == 401
    assert page.inner_text("h1") == "This reader is private"
    assert page.inner_text("code") == "daybreak serve"
    assert "dentist" not in page.content()


def test_a_second_press_takes_a_rating_back(sample, run, visit, page, cli):
    run("digest", "--all")
    visit()
    for place in (page.locator("#stories article").first, page.locator(".headline").first):
        for label in ("More", "Less", "Follow"):
            press(place, label)
            shows_lit(page, label)
            expect(place).to_be_in_viewport()
            assert [one["rating"] for one in cli("taste", "--json").json["ratings"]] == [label.lower()]
            press(place, label)
            shows_lit(page)
            assert ratings.load() == []


def test_buttons_show_ratings_however_they_were_given(sample, run, visit, page, cli):
    digest = run("digest")
    first, second = digest["stories"][:2]
    tick(digest["file"], f"more:{first['key']}")
    cli("rate", second["links"][-1], "less")
    visit()
    shows_lit(story(page, first["title"]), "More")
    shows_lit(story(page, second["title"]), "Less")

    press(story(page, first["title"]), "More")
    assert cli("rate", second["links"][-1], "--undo").code == 0
    run("digest")  # The box is still ticked, and does not count again.
    visit()
    shows_lit(page)
    assert cli("rate", second["links"][-1], "--undo").code == 2


def test_the_update_of_a_followed_story_is_lit_and_ends_the_follow(home, run, visit, page, cli):
    def digest(number, title, text, ago):
        feed = sample_day.write_feed(home, [(title, text), *sample_day.STORIES[1:]], days_ago(ago), first=number)
        return next(one for one in run("digest", "--feed", feed, ago=ago)["stories"] if one["title"] == title)

    title, text = sample_day.STORIES[0]
    cli("rate", digest(0, title, text, ago=1)["links"][0], "follow")
    update = digest(100, f"{title} on 14 May", f"{text} Mayor Lindqvist said that 4,000 tickets are sold.", ago=0)
    visit()
    shows_lit(story(page, update["title"]), "Follow")
    press(story(page, update["title"]), "Follow")
    shows_lit(page)
    assert ratings.load() == []


def test_print_has_the_whole_edition(sample, run, page, home):
    digest, draft = run("digest"), run("draft", "harbour ferry")
    run("research", QUESTION)
    page.goto((home / "output/today.html").as_uri())
    printed = re.sub(r"\W", "", "".join(read_pdf(page.pdf()).pages))
    page.evaluate("document.querySelectorAll('details').forEach(part => part.open = true)")
    folded = page.locator(".document :is(p, li), #stories blockquote, .sources li").all_inner_texts()
    assert len(folded) > len(digest["stories"]) and "1987" in draft["text"] and "Limitations" in printed
    for text in folded:
        assert re.sub(r"\W", "", text)[:40] in printed, text


def test_a_question_that_is_too_long_or_empty_stays_in_the_box_with_the_reason(visit, page):
    visit("/ask")
    for typed, reason in [("why " * 375, "1,499 characters, and the limit is 1,000"), ("   ", "Type a question")]:
        page.get_by_role("textbox").fill("")
        page.keyboard.insert_text(typed)
        page.get_by_role("button", name="Research").click()
        expect(page.get_by_role("alert")).to_contain_text(reason)
        expect(page.get_by_role("textbox")).to_have_value(typed)
    assert interactions.recent() == []


def test_a_phones_first_screen_has_the_list_and_a_notice_keeps_to_its_width(day, morning, page, home):  # noqa: F811
    day.note("a.md", "".join(f"- [ ] Send form {n} to the council 📅 2026-03-11\n" for n in range(6)))
    day.meeting("Reading group", "1300", day=12)
    morning(
        zebra="Please sign the claim.", group=f"A change: Thursday's reading group is cancelled. {'So sorry. ' * 20}"
    )
    page.set_viewport_size(PHONE)
    page.goto((home / "output/today.html").as_uri())
    page.evaluate("document.querySelectorAll('.notice').forEach(one => one.remove())")  # that it is a rehearsal
    box = page.locator("#focus").bounding_box()
    assert (page.locator("#focus li").count(), page.locator(".told").count()) == (5, 1)
    assert box["y"] + box["height"] <= PHONE["height"]
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]


def test_a_long_question_does_not_fill_a_phone(web, run, visit, page):
    page.set_viewport_size(PHONE)
    visit(f"/runs/{run('research', (QUESTION + ' ') * 29)['id']}")
    assert page.locator("h1").bounding_box()["height"] < PHONE["height"] / 2


@pytest.mark.parametrize("command", [("research", QUESTION), ("draft", "harbour ferry")])
def test_a_question_before_the_morning_keeps_the_last_edition(sample, run, visit, page, home, command):
    run("briefing", ago=1)
    run(*command)
    for show in (visit, lambda: page.goto((home / "output/today.html").as_uri())):
        show()
        assert "Today’s has not been written yet" in page.inner_text(".notice")
        assert "Renew passport" in page.inner_text("#tasks")
        expect(page.locator(".paper")).to_have_count(1)
        assert "harbour ferry" in page.inner_text("#since").lower()
    run("briefing")
    visit()
    assert (page.locator(".notice, #since").count(), page.locator("#desk .paper").count()) == (0, 1)


def test_search_finds_a_story_and_opens_it_at_its_place(sample, run, visit, page):
    run("digest", "--all", ago=3)
    run("briefing")
    page.set_viewport_size(PHONE)
    visit("/archive")
    title = "Michigan’s café owners welcome the night market"
    for words in (title, "Michigan's", "michigan cafe", '"owners welcome"', "“night market”"):
        expect(search(page, words)).to_have_text([title])
    for words in ('"welcome owners"', "follow", "noopener", "Michigan comet", "?!"):
        expect(search(page, words)).to_have_count(0)
    for title, _ in sample_day.STORIES[-2:]:
        visit("/archive")
        search(page, title).first.click()
        expect(page.locator(":target")).to_contain_text(title)
        expect(page.locator(":target")).to_be_in_viewport()
    visit("/archive")
    search(page, "service bike").first.click()
    expect(page.locator(":target")).to_contain_text("Service the bike")
    expect(page.locator(":target")).to_be_in_viewport()


def test_an_earlier_draft_that_is_rejected_says_so_and_can_come_back(sample, run, visit, page):
    draft = run("draft", "harbour ferry", ago=2)
    run("briefing")
    visit()
    paper = page.locator(f"#run-{draft['id']}")
    press(paper, "Reject")
    expect(paper).to_be_in_viewport()
    expect(paper).to_contain_text("You rejected this")
    press(paper, "Reject")
    expect(paper).to_contain_text("waiting for your review")
    assert interactions.get(draft["id"]).approved == 0


def test_a_draft_shows_its_true_verdict_and_text(sample, run, visit, page, cli, home):
    draft, static = run("draft", "harbour ferry"), home / "output/today.html"
    cli("approve", draft["id"])
    assert "· approved" in static.read_text()
    cli("approve", draft["id"], "--undo")
    assert "· waiting for your review" in static.read_text()

    tick(draft["file"], "draft:approve")
    file = Path(draft["file"])
    body = file.read_text().partition("\n")[2]
    file.write_text(f"# My crossing\n\nI took it **every** day. {HOSTILE} ![](https://example.org/a.png)\n{body}")
    for path in (f"/runs/{draft['id']}", "/"):
        visit(path)
        shows_lit(page, "Approve")
        assert "My crossing" in page.inner_text("main")
        assert f"I took it every day. {HOSTILE}" in page.text_content("main")
        assert page.locator("img, script").count() == 0
    press(page.locator("#desk"), "Reject")  # Over a tick that no run has read.
    shows_lit(page, "Reject")


def test_mail_that_is_ticked_in_the_file_is_struck_out_and_can_be_taken_back(sample, run, visit, page):
    inbox = run("inbox")
    tick(inbox["file"], re.search(r"done:\w+", Path(inbox["file"]).read_text())[0])
    visit()
    press(page.locator(".mail .marked", has_text="Done"), "Undo")
    expect(page.locator(".marked")).to_have_count(0)
    assert run("inbox")["needs_reply"] == inbox["needs_reply"]


SMALLEST_TEXT = """() => Math.min(...[...document.querySelectorAll('body *')]
    .filter(one => one.checkVisibility() && one.innerText?.trim())
    .map(one => parseFloat(getComputedStyle(one).fontSize)))"""
SCROLLS_SIDEWAYS = """() => [document.documentElement, ...document.querySelectorAll('.report, .document')]
    .some(one => one.scrollWidth > one.clientWidth)"""


def test_every_page_is_legible_at_every_width(sample, run, visit, page):
    run("morning")
    run("draft", "harbour ferry")
    run("research", QUESTION)
    for path in ["/archive", "/ask", "/docs", *(f"/runs/{one.id}" for one in interactions.recent()), "/"]:
        visit(path)
        page.evaluate("document.querySelectorAll('details').forEach(part => part.open = true)")
        for width in (1280, 390, 320):
            page.set_viewport_size({"width": width, "height": 640})
            assert not page.evaluate(SCROLLS_SIDEWAYS), (path, width)
            assert page.evaluate(SMALLEST_TEXT) >= 11, (path, width)

    visit()
    chart = page.locator("figure img")
    svg = ElementTree.fromstring(base64.b64decode(chart.evaluate("image => image.currentSrc").partition(",")[2]))
    assert float(svg.get("font-size")) * chart.bounding_box()["width"] / float(svg.get("width")) >= 11
    labels = page.locator(".timeline bdi")
    expect(labels).to_have_text(["Stand-up", "Onboarding review", "Budget call"])
    assert labels.evaluate_all("all => all.every(one => one.offsetWidth > 40 && one.scrollHeight <= one.clientHeight)")
    expect(page.get_by_role("link", name="Join")).to_have_attribute("href", sample_day.JOIN)
    page.get_by_role("link", name="Prep").first.click()
    expect(page.locator(":target")).to_contain_text("cut the sign-up to two steps")


@pytest.mark.parametrize("path", ["/editions/yesterday", "/editions/1999-01-01", "/runs/999", "/runs/last", "/nowhere"])
def test_a_wrong_address_gets_a_message_in_the_pages_terms(visit, page, path):
    assert visit(path).status == 404
    assert re.match(r"There is no (edition|such report|page)", page.inner_text("main p"))
    assert "daybreak" not in page.inner_text("main")


def test_a_reports_own_page(sample, run, visit, page, web):
    reports = {name: run(name) for name in ("digest", "market")} | {"research": run("research", QUESTION)}
    for name, report in reports.items():
        visit(f"/runs/{report['id']}")
        assert page.get_by_role("button", name="Approve").count() == 0
        assert page.locator("figure img").count() == (name == "market")
    visit(f"/runs/{reports['digest']['id']}")
    headline = page.get_by_role("heading", name=reports["digest"]["stories"][1]["title"])
    expect(headline).to_have_css("text-transform", "none")
    press(story(page, reports["digest"]["stories"][1]["title"]), "More")
    shows_lit(page, "More")
    assert "/runs/" in page.url

    visit(f"/runs/{run('draft', 'harbour ferry')['id']}")
    expect(page.get_by_role("link", name="[1]").first).to_have_attribute("href", re.compile(f"{web.url}/ferry"))
    assert "teaches the drafter your voice" in page.inner_text("form")


def test_a_rehearsal_says_so_at_the_top(sample, run, visit, page):
    rehearsal = run("briefing", "--date", days_ago(0))
    for path in ("/", f"/runs/{rehearsal['id']}"):
        visit(path)
        expect(page.get_by_text("Rehearsal.")).to_be_in_viewport()
    run("briefing")
    visit()
    assert "Rehearsal" not in page.inner_text("body")
