"""One module a system scheduler, each with install(schedule), installed(job) and remove(job)."""
