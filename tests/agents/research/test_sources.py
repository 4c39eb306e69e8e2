from datetime import date

from agents.research.sources import originals, reliability
from tools.evidence.passages import Document


def test_copies_are_found_but_a_quotation_is_not_one():
    story = " ".join(f"word{n}" for n in range(200))
    texts = [story, "Another story altogether.", f"By a wire service. {story[:-200]} Read more.", story[:100], ""]
    assert originals(texts) == [0, 1, 0, 3, 4]


def test_reliability_follows_the_host_and_not_a_lookalike():
    def score(url):
        return reliability(Document("", "x" * 500, url), date(2026, 1, 1)).score

    assert score("https://www.nasa.gov/a") > score("https://en.wikipedia.org/a") > score("https://example.org/a")
    assert score("https://example.org/a") > score("https://www.reddit.com/a")
    assert (
        score("https://nasa.gov.example.org/reuters.com") == score("https://notreuters.com") == score("https://x.org")
    )
