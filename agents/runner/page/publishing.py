"""Writes today.html and editions.atom."""

from agents.runner.page.feed import atom_feed
from agents.runner.page.rendering import render
from agents.runner.page.sealed_files import FEED, PAGE, place_for, write_sealed
from memory import outputs
from tools.settings import Settings


def refresh(settings: Settings) -> None:
    outputs.follow(settings.output_dir)
    page, feed = (place_for(settings.output_dir / name) for name in (PAGE, FEED))
    write_sealed(page, render(settings, feed_name=feed.name))
    write_sealed(feed, atom_feed(settings, page.name))
