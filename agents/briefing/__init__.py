"""The morning briefing: the day's facts, its focus, meeting prep and the report."""
