"""The user's documents: read, indexed, searched and quoted."""
