"""Readers that turn the bytes of a document into its prose and table rows. They know nothing of the user's folders."""
