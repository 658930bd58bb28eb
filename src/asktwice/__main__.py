"""`python -m asktwice`."""

import sys

from asktwice.cli import main

sys.exit(main())
