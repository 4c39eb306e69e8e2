"""The one model client, its providers, and the local Ollama."""
