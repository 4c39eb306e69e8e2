"""The day’s reports as one page, and the feed of those pages."""
