"""Gives a user's own scripts their data, and a way to print Markdown."""
