"""Sends reports as mail and push notifications, through apprise."""
