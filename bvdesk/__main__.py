"""`python -m bvdesk` is the `bvdesk` command."""

from bvdesk.cli import main

if __name__ == "__main__":
    main()
