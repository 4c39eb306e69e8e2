"""The typed report and its renderings."""
