"""Makes an agent of a user's script: what it prints becomes its report."""
