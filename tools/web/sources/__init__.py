"""The search sources. Each is a function from a `Query` to a list of `Hit`s, and raises FetchError."""
