"""What makes a function an agent: lock, deadline, log row, atomic write, slots, delivery and the day's page."""
