import re

import pytest

ARTICLES = {
    "bridge": (
        "Harbour bridge reopens",
        "The harbour bridge reopened in March after 14 months of repairs to its steel deck.",
        "Engineers replaced 212 rusted cables on the harbour bridge during the winter closure.",
        "The harbour bridge now carries about 40,000 vehicles on an ordinary weekday.",
    ),
    "tolls": (
        "Harbour bridge tolls rise",
        "Tolls on the harbour bridge will rise from 3 euros to 4 euros in the autumn.",
        "Shopkeepers near the harbour bridge lost a third of their trade while traffic was diverted.",
        "Cyclists get a separate lane on the eastern side of the harbour bridge.",
    ),
    "ferry": (
        "Island ferry goes electric",
        "The island ferry switched to batteries in June, ending decades of diesel crossings.",
        "Charging the island ferry takes 9 minutes at the northern pier between trips.",
    ),
}


@pytest.fixture
def web(site, home, monkeypatch):
    """A search engine and three articles, with the settings pointed at them."""
    hits = []
    for name, (title, *paragraphs) in ARTICLES.items():
        body = "".join(f"<p>{paragraph}</p>" for paragraph in paragraphs)
        page = f"<html><head><title>{title}</title></head><body><article><h1>{title}</h1>{body}</article></body></html>"
        url = site.add(f"/{name}", page, headers={"Content-Type": "text/html"})
        hits.append({"url": url, "title": title, "content": paragraphs[0]})

    def search(visit):
        asked = set(re.findall(r"\w+", visit.query["q"].lower()))
        return {"results": [hit for hit in hits if asked & set(hit["title"].lower().split())]}

    site.add("/search", search)
    monkeypatch.setenv("SEARXNG_URL", site.url)
    site.configure = lambda draft="": (home / "daybreak.toml").write_text(
        f'[research]\nsources = ["web"]\n[draft]\n{draft}'
    )
    site.configure()
    return site
