"""The tools. Their docstrings are what the model reads."""
