"""`daybreak serve`: the reader and the research API."""
