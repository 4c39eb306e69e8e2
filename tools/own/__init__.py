"""What `tools` gives the user’s own scripts: their data, and a way to write Markdown."""
