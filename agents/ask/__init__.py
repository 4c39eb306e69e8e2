"""The assistant: its tools, the loop that calls them, and the rules that bind them."""
