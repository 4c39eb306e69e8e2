"""Sets each tuned threshold: scores labelled rows at the value in use, and at others.

Each area's module has `MEASURES`, and `FIXED` for the constants that no data can set, with the reason for each.
"""

AREAS = ("morning", "digest", "assistant", "evidence", "readers")
