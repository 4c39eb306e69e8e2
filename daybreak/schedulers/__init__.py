"""The system schedulers. cron, systemd, launchd and windows each have install, installed and remove."""
