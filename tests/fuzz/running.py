"""Runs a fuzzer from the command line, whose one argument is a number of seconds."""

import sys
import time


def fuzz_until_deadline(fuzz, batch_size):
    deadline, seed = time.monotonic() + float(sys.argv[1] if sys.argv[1:] else 180), time.time_ns()
    print(f"Seeds from {seed}")
    batches = 0
    while time.monotonic() < deadline:
        fuzz(seed + batches, batch_size)
        batches += 1
    print(f"{batch_size * batches:,} mutants, no failure")
