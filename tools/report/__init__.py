"""A report's blocks, and their renderings as text, Markdown and HTML."""
