"""The help that a guided model needs: smaller questions, asked one at a time. A capable model gets none of it."""
