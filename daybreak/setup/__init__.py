"""The steps of the first run: the home's files, accounts, Ollama and the models."""
