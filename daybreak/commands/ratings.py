"""`daybreak rate` and `daybreak taste`: teach the digest, and see what it has learnt."""

import json
from typing import Annotated

import typer

from agents.digest import ratings
from agents.runner.console import print_json
from memory.errors import UsageError
from memory.ratings import Kind
from tools.report import text
from tools.report.blocks import Block, Bullets, Heading, Paragraph
from tools.text import one_line, plural

_RATING_LABELS: dict[Kind, str] = {"more": "More like", "less": "Less like", "follow": "Following"}


def rate(
    url: Annotated[str, typer.Argument(help="The link of a story, or of any page.")],
    rating: Annotated[Kind | None, typer.Argument(case_sensitive=False, help="What you want from now on.")] = None,
    undo: Annotated[bool, typer.Option("--undo", help="Take that rating back, or every rating of the link.")] = False,
) -> None:
    """Ask for more or less like a story, or follow it. The same as ticking its box in the digest.

    \b
    Examples:
      daybreak rate https://example.com/story more
      daybreak rate https://example.com/story --undo
    """
    if undo:
        if not (removed := ratings.take_back(url, rating)):
            raise UsageError("That link has no such rating. `daybreak taste --json` lists the rated links.")
        print(f"Took back {' and '.join(taken.kind for taken in removed)} for “{one_line(removed[0].title)}”.")
    elif rating:
        print(f"{_RATING_LABELS[rating]} “{one_line(ratings.rate(url, rating).title)}”.")
    else:
        raise UsageError("Say how to rate it: more, less or follow. --undo takes a rating back.")


def taste(
    reset: Annotated[bool, typer.Option("--reset", help="Forget every rating.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
) -> None:
    """Show the ratings that rank your digest, and how much each still counts.

    \b
    Examples:
      daybreak taste
      daybreak taste --reset
    """
    if reset:
        count = ratings.reset()
        print(json.dumps({"forgotten": count}) if as_json else f"Forgot {plural(count, 'rating')}.")
        return
    today = ratings.today_at_home()
    rows = [
        {
            "rating": ratings.kind_now(rating, today),
            "title": rating.title,
            "url": rating.url,
            "date": rating.day.isoformat(),
            "weight": round(ratings.weight(rating, today), 2),
        }
        for rating in reversed(ratings.current_ratings(today))
    ]
    if as_json:
        print_json({"ratings": rows})
        return
    blocks: list[Block] = []
    for kind, heading in _RATING_LABELS.items():
        of_kind = [row for row in rows if row["rating"] == kind]
        if lines := [f"{row['title']} ({row['date']}, counts {row['weight']:.0%})" for row in of_kind]:
            blocks += [Heading(heading), Bullets(lines)]
    advice = f"A rating's weight halves every {ratings.HALF_LIFE_DAYS} days. `daybreak taste --reset` forgets them all."
    if not rows:
        advice = "Nothing is learnt yet. Tick a box in a digest, or run `daybreak rate URL more`."
    print(text.render([*blocks, Paragraph(advice)]), end="")
