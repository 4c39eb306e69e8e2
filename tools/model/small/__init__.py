"""Small trained models that run in Daybreak's own process, beside the chat model."""
