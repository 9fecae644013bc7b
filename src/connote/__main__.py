"""`python -m connote`."""

from connote.cli import main

main()
