"""The research digest: feeds in, the stories that matter out."""
