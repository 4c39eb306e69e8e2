"""The research workflow: plan, search, read, weigh and write."""
