"""`python -m hiddencause`."""

import sys

from hiddencause.cli import main

if __name__ == "__main__":
    sys.exit(main())
