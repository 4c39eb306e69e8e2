"""The tasks that a new home's tasks.json begins with."""

# (title, days until it is due, priority)
GETTING_STARTED = [
    ("Add your own task list to daybreak.toml", 0, "high"),
    ("Add your calendar to daybreak.toml", 0, "medium"),
    ("Install the morning schedule", 1, "medium"),
    ("Pick feeds and topics for the digest", 2, "low"),
    ("Try a research question", 3, "low"),
]
