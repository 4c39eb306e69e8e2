"""Each tool, with what helps a small model to call it."""
