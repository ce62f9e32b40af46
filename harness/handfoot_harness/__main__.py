"""`python -m handfoot_harness` is the `handfoot` command."""

from handfoot_harness.cli import main

if __name__ == "__main__":
    main()
