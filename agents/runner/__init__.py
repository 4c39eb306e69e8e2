"""Gives every agent its lock, deadline, log row, atomic write, slots, delivery and place on the day's page."""
