"""`python -m a3d`."""

import sys

from a3d.cli.main import main

sys.exit(main())
