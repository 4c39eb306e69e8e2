"""Questions that the chat model decides, and the trial that finds how much help it needs."""
