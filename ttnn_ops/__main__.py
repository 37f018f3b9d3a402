"""``python -m ttnn_ops``."""

import sys

from ttnn_ops.cli.main import main

if __name__ == "__main__":
    sys.exit(main())
