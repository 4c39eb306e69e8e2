"""One standalone script an agent."""
