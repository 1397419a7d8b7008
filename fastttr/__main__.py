"""`python -m fastttr`."""

import sys

from fastttr._cli.main import main

if __name__ == "__main__":
    sys.exit(main())
