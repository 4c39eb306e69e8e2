"""Runs in local-deep-research's own environment: QUESTION OUTPUT.json. Its settings come from the environment."""

import json
import re
import sys
from pathlib import Path

from local_deep_research.api import quick_summary  # type: ignore[import-not-found]

if __name__ == "__main__":
    result = quick_summary(sys.argv[1])
    links = {str(source.get("index")): source.get("link") for source in result["sources"]}
    numbers = re.findall(r"\d+", " ".join(re.findall(r"\[[\d, ]+\]", result["summary"])))
    cited = [links.get(number) or f"[{number}]" for number in numbers]
    Path(sys.argv[2]).write_text(json.dumps({"report": result["summary"], "cited": cited}), encoding="utf-8")
