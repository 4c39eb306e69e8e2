"""The writer: the model writes from sources, each sentence is checked, and failures go back once."""
