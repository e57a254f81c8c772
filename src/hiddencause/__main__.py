"""`python -m hiddencause`."""

import sys

from hiddencause.cli import run_process

if __name__ == "__main__":
    sys.exit(run_process())
