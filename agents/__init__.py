"""The built-in agents. Each has a standalone script here, and a folder with its `declaration.py`."""

# Each agent's command, which also names its folder, with its line in `daybreak --help`. The day's page has this order.
BUILT_IN = {
    "briefing": "Today's tasks and calendar.",
    "inbox": "The mail that needs you, and what you are waiting on.",
    "digest": "The new stories that matter, from your feeds and topics.",
    "market": "Prices, a chart and an outlook for your tickers.",
    "draft": "A sourced draft in your voice.",
    "research": "A report in which every line can be checked.",
    "ask": "One question to the assistant, with tools and your documents.",
}
