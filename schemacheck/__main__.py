"""Starts the command, for both `schemacheck` and `python -m schemacheck`."""

import gc
import os
import sys

INTERRUPTED = 130
_SLOTS_FOR_FRAMES = 2**15


def run() -> None:
    # CPython keeps frames in small blocks, and hands a block back to the system whenever the stack drops out of it.
    # The readers recurse across such an edge thousands of times. A frame that claims to be large gets a block of twice
    # its size, and all later frames fit in the other half.
    _run_and_exit.__code__ = _run_and_exit.__code__.replace(co_stacksize=_SLOTS_FOR_FRAMES)
    _run_and_exit()


def _run_and_exit() -> None:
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
