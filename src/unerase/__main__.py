"""`python -m unerase`."""

from unerase.cli import main

if __name__ == "__main__":
    main()
