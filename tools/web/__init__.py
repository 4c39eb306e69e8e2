"""The way out: HTTP, the fetcher, page and PDF text, and search."""
