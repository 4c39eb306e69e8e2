"""What every run needs: settings, locks, files, progress and the runner."""
