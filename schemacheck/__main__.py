"""Starts the command, for both `schemacheck` and `python -m schemacheck`."""

import gc
import os
import sys

INTERRUPTED = 130


def run() -> None:
    # A run is short and keeps nearly all that it makes, so freeing memory, on the way or at the end, only costs time.
    gc.disable()
    try:
        from schemacheck.cli.main import main

        status = main()
    except KeyboardInterrupt:
        status = INTERRUPTED
    except ImportError as error:
        # Python's own status for this is 1, which would read as a break.
        print(f"error: schemacheck is not completely installed: {error.name} is missing", file=sys.stderr, flush=True)
        status = 2
    os._exit(status)


if __name__ == "__main__":
    run()
