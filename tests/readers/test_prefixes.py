"""What strings and paths have in common."""

import pytest

from schemacheck.readers.prefixes import shared_folders, shared_start


@pytest.mark.parametrize(
    ("texts", "expected"),
    [([], ""), (["m::f"], "m::f"), (["m::f(", "m::f"], "m::f"), (["m::ab", "m::b", "m::ac"], "m::"), (["a", ""], "")],
)
def test_the_start_that_all_strings_share(texts, expected):
    assert shared_start(texts) == expected


@pytest.mark.parametrize(("other", "count"), [("a/b/d.py", 2), ("a/bb/c.py", 1), ("a/b.py", 1), ("c.py", 0)])
def test_only_whole_folders_count(other, count):
    assert shared_folders("a/b/c.py", other) == count
