"""When agents run: slots, catch-up, and the system schedulers that drive them."""
