"""The first run: the home's files, Ollama, and the models."""
