"""iCalendar files and subscriptions."""
