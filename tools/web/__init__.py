"""Access to the web: HTTP requests, the caching fetcher, the text of pages and PDFs, and search."""
