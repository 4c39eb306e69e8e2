"""The digest as JSON and as a file."""

import datetime

from pydantic import BaseModel, Field

from memory.ratings import Kind
from tools.report.blocks import Block, Bullets, Checkbox, Emphasis, Heading, Link, Paragraph, Quote, Report, Span
from tools.report.wording import long_date
from tools.text import plural, short_date

BOXES: dict[Kind, str] = {"more": "more like this", "less": "less like this", "follow": "follow this story"}
OUTLETS_NAMED, LINKS_SHOWN, OTHER_HEADLINES_SHOWN = 6, 15, 2


class Article(BaseModel):
    outlet: str
    title: str
    url: str
    is_newsletter: bool = False


class Quotation(BaseModel):
    text: str
    url: str


class Story(BaseModel):
    """One event and the articles that tell it, as the file, the page and `--json` show it."""

    key: str  # its checkboxes are more:KEY, less:KEY and follow:KEY
    title: str
    summary: str = ""
    quote: str = ""  # the article's own words, which the summary was checked against
    quote_url: str = ""
    further_quotes: list[Quotation] = []
    section: str = ""  # its heading; empty where the digest has none, and outside the top stories
    why: str
    links: list[str]
    articles: list[Article]  # the one that gave the title comes first
    published: datetime.date | None = None
    continues: datetime.date | None = None  # the day of the digest that last had this story
    follows: list[str] = []  # the links of the followed stories that this one carries on

    @property
    def url(self) -> str:
        return self.articles[0].url

    @property
    def dated(self) -> str:
        """The story's date as " · 4 Mar 2026", to follow the name of its outlet. Empty if it has none."""
        return f" · {short_date(self.published)}" if self.published else ""

    @property
    def has_newsletter(self) -> bool:
        return any(article.is_newsletter for article in self.articles)


class Part(BaseModel):
    """What one run put into the day's file."""

    time: str
    stories: list[Story] = []
    headlines: list[Story] = []


class DigestReport(Report):
    date: datetime.date
    time: str
    items_read: int
    items_new: int
    newsletter_items: int = 0  # of the new ones
    stories_found: int = 0
    stories: list[Story] = Field(default_factory=list)
    headlines: list[Story] = Field(default_factory=list)
    earlier: list[Part] = Field(default=[], exclude=True)

    def file_name(self, day: datetime.date) -> str:
        return f"{file_stem(day)}.md"

    def blocks(self) -> list[Block]:
        title = f"Digest for {long_date(self.date)}"
        blocks: list[Block] = [Heading(title, 1), Paragraph(self._opening_line())]
        latest = Part(time=self.time, stories=self.stories, headlines=self.headlines)
        for number, part in enumerate([*self.earlier, latest]):
            if number and (part.stories or part.headlines):
                blocks.append(Heading(f"Added at {part.time}", 1))
            for heading, stories in by_section(part.stories).items():
                blocks += [Heading(heading)] if heading else []
                for story in stories:
                    blocks += _story_blocks(story, 3 if heading else 2)
            if part.headlines:
                blocks += [Heading("Further headlines"), Bullets([_headline_spans(story) for story in part.headlines])]
        return blocks

    def _opening_line(self) -> str:
        new_items, at_time = plural(self.items_new, "new item"), f" at {self.time}" if self.earlier else ""
        if self.stories:
            chosen = f"{len(self.stories):,} of " if len(self.stories) < self.stories_found else ""
            found = f"{chosen}{plural(self.stories_found, 'story', 'stories')} from {new_items}."
            return f"Added below{at_time}: {found}" if self.earlier else found
        if self.stories_found:
            nearest = " The nearest headlines are below." if self.headlines else ""
            return f"No story for you among {new_items}{at_time}.{nearest}"
        if self.items_new:
            return f"Nothing new{at_time}. {plural(self.items_new, 'item')} only repeated earlier stories."
        read = f"{plural(self.items_read, 'item')} read, all seen before." if self.items_read else "No items were read."
        return f"Nothing new{at_time}. {read}"


def file_stem(day: datetime.date) -> str:
    return f"digest_{day:%Y%m%d}"


def by_section(stories: list[Story]) -> dict[str, list[Story]]:
    """The stories by heading, in the order of each heading's best story. Without headings, all are under ""."""
    otherwise = "Other stories" if any(story.section for story in stories) else ""
    sections: dict[str, list[Story]] = {}
    for story in stories:
        sections.setdefault(story.section[:1].upper() + story.section[1:] or otherwise, []).append(story)
    return sections


def _story_blocks(story: Story, heading_level: int) -> list[Block]:
    lead, *others = story.articles
    blocks: list[Block] = [Heading(story.title, heading_level)]
    if story.summary:
        blocks.append(Quote(story.summary) if story.summary in story.quote else Paragraph(story.summary))
    # Other headlines add angles, and show up an item that does not belong.
    by_title = {article.title: article for article in others if article.title != lead.title}
    angles = list(by_title.values())[:OTHER_HEADLINES_SHOWN]
    rest = [article for article in others if article not in angles]
    blocks.append(Paragraph(Emphasis(story.why), " — ", *_link_spans([lead, *rest]), story.dated))
    for angle in angles:
        blocks.append(Paragraph("Also: ", Link(angle.title, angle.url), f" — {angle.outlet}"))
    return blocks + [Checkbox(label, f"{kind}:{story.key}") for kind, label in BOXES.items()]


def _headline_spans(story: Story) -> list[Span]:
    lead, *others = story.articles
    update = " (update)" if story.continues else ""
    also = ["; also ", *_link_spans(others)] if others else []
    return [Link(story.title, lead.url), f"{update} — {lead.outlet}{story.dated}", *also]


def _link_spans(articles: list[Article]) -> list[Span]:
    """Links to the articles, with commas: the first few outlets by name, then further articles by number."""
    named: set[str] = set()
    spans: list[Span] = []
    for number, article in enumerate(articles[:LINKS_SHOWN], 1):
        if article.outlet not in named and len(named) < OUTLETS_NAMED:
            named.add(article.outlet)
            spans += [", ", Link(article.outlet, article.url)]
        elif article.url:
            spans += [", ", Link(str(number), article.url)]
    return spans[1:] + ([f" and {len(articles) - LINKS_SHOWN:,} more"] if len(articles) > LINKS_SHOWN else [])
