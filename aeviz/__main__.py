"""`python -m aeviz`."""

from aeviz.cli import main

if __name__ == "__main__":
    main()
