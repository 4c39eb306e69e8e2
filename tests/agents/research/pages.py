"""Made-up pages, so that no model knows their facts already."""

from pathlib import Path

QUESTION = "When did the Marlow Bridge open to traffic?"
OPENED = "The Marlow Bridge opened to traffic in 1932, after six years of work."
BRIDGE = f"The Marlow Bridge is a steel arch across the river Senn.\n{OPENED}\nIts deck was widened twice."
FLOOD = [
    "The Senn flood began on 3 March, when the river broke its banks at Marlow after a week of rain.\n"
    "About 4,000 residents left their homes during the Senn flood, most of them for the schools on the hill.",
    "Repairs after the Senn flood will cost 90 million euros, the regional council said in its first estimate.\n"
    "The railway to the coast reopened in April, five weeks after the Senn flood washed away its embankment.",
]


def written(result):
    return Path(result.json["file"]).read_text(encoding="utf-8")
