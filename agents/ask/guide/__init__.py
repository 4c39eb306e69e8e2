"""The assistant for a guided model: a shortlist of tools, and then one small question at a time."""
