"""The small built-in set on which `daybreak compare` tries a model."""
