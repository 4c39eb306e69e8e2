"""Draws the day's reports as one page, called an edition, and writes the Atom feed of recent editions."""
