"""Decides when agents run, and keeps account of their slots."""
