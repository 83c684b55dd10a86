"""Mutates the C++ samples of the tests, and feeds them to the reader. Usage: python -m tests.fuzz.cpp [SECONDS]"""

import random
import sys
import time

from tests.readers.cpp.test_robustness import PIECES, SAMPLES, check_answer, mutated

if __name__ == "__main__":
    deadline, seed = time.monotonic() + float(sys.argv[1] if sys.argv[1:] else 180), time.time_ns()
    print(f"Seed {seed}")
    chance, mutants = random.Random(seed), 0
    while time.monotonic() < deadline:
        edits = [
            (chance.randrange(1000), chance.randint(0, 3), chance.choices(PIECES, k=chance.randint(0, 3)))
            for _ in range(chance.randint(1, 6))
        ]
        check_answer(mutated(chance.choice(SAMPLES), edits))
        mutants += 1
    print(f"{mutants:,} mutants, no failure")
