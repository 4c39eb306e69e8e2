"""Markdown and Org notes: their days, their outline, and what each part is about."""
