"""Ranking passages, and holding sentences against them."""
