"""The mail that needs the user, and what they are waiting on."""
