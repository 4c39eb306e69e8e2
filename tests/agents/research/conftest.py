from html import escape

import pytest

from tools.evidence.terms import terms


class Web:
    """A search engine and its pages, on loopback."""

    def __init__(self, site):
        self.site, self.pages = site, []
        site.add("/search", self._search)

    def add(self, title, text, *, markup="", published=""):
        body = "".join(f"<p>{escape(line)}</p>" for line in text.splitlines())
        head = f'<title>{escape(title)}</title><meta property="article:published_time" content="{published}">'
        head += f'<meta property="og:site_name" content="Publisher {len(self.pages)}">'
        page = f"<html><head>{head}</head><body><article>{body}{markup}</article></body></html>"
        url = self.site.add(f"/page/{len(self.pages)}", page, headers={"Content-Type": "text/html; charset=utf-8"})
        self.pages.append({"url": url, "title": title, "content": text})
        return url

    @property
    def queries(self):
        return [visit.query["q"] for visit in self.site.requests if visit.path == "/search"]

    def _search(self, visit):
        wanted = set(terms(visit.query["q"]))
        shared = [(len(wanted & set(terms(f"{page['title']} {page['content']}"))), page) for page in self.pages]
        return {"results": [page for count, page in sorted(shared, key=lambda row: -row[0]) if count]}


@pytest.fixture
def web(site, monkeypatch):
    monkeypatch.setenv("SEARXNG_URL", site.url)
    return Web(site)


@pytest.fixture
def research(cli, web):
    return lambda question, *options: cli("research", question, "--source", "web", "--json", *options)
