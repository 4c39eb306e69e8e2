"""When agents run: the plan, and the account of its slots."""
