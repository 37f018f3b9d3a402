"""``python -m sweeps``."""

import sys

from sweeps.forking import start_server, stop_server

if __name__ == "__main__":
    try:
        # The server and this process each take a second to import torch, so they do it at once.
        if sys.argv[1:2] in (["run"], ["shrink"]):
            start_server()
        from sweeps.cli.main import main

        sys.exit(main())
    finally:
        stop_server()
