"""Meeting prep: the last note that belongs to a meeting, and what to quote from it."""
