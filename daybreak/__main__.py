"""`python -m daybreak`, which needs no PATH."""

from daybreak.cli import main

main()
