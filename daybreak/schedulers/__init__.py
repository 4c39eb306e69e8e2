"""One module a system scheduler, each with install(job), installed(name) and remove(name)."""
