"""The assistant's tools. A tool's docstring is a prompt: it completes "What does the user want?" for the model."""
