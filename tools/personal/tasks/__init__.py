"""Task lists in the formats that people and their apps keep them in."""
