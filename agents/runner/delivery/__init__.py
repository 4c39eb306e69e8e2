"""Mail and push notifications, through apprise."""
