"""The yardstick: the least that a checker built on torch has to do. Usage: peer.py OLD NEW"""

import sys
from collections import defaultdict
from typing import Any

import torch


def parsed(path: str) -> list[Any]:
    schemas = []
    with open(path) as file:
        for line in file:
            try:
                if not line.startswith("#"):
                    schemas.append(torch._C.parse_schema(line.strip()))
            except RuntimeError:
                continue  # a class that this build does not have
    return schemas


def main() -> None:
    candidates = defaultdict(list)
    for schema in parsed(sys.argv[2]):
        candidates[schema.name, schema.overload_name].append(schema)
    backward = forward = 0
    for old in parsed(sys.argv[1]):
        news = candidates[old.name, old.overload_name]
        try:
            backward += not any(new.is_backward_compatible_with(old) for new in news)
            forward += not any(new.check_forward_compatible_with(old)[0] for new in news)
        except IndexError:
            backward += 1
    print(f"{backward} not backward compatible, {forward} not forward compatible")


if __name__ == "__main__":
    main()
