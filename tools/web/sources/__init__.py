"""Search sources, one file each. Each has `search(query: Query) -> list[Hit]` and raises FetchError."""
