import threading

from playwright.sync_api import expect

from memory import interactions, ratings
from tests.support.routine import HOSTILE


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
    page.get_by_role("button", name="Approve").click()
    expect(page.get_by_role("button", name="Approve", pressed=True)).to_have_count(1)
    assert interactions.get(edition["id"]).approved == 1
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
    form = f'<form method=post action="{server.url}/review"><input name=id value=1><button name=verdict value=approve>'
    page.goto(site.add("/", form, headers={"Content-Type": "text/html"}))
    read = "url => fetch(url, {credentials: 'include'}).then(reply => reply.text(), () => 'refused')"
    assert page.evaluate(read, server.url) == "refused"
    page.get_by_role("button").click()
    assert "Other web pages may not" in page.content()
    assert interactions.get(1).approved == 0
