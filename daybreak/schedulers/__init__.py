"""One module a system scheduler, each with install(schedule), installed() and remove()."""
