import os
from pathlib import Path

import pytest

from schemacheck import cache_files
from schemacheck.library.places import Location
from schemacheck.trees import cache
from schemacheck.trees.cache import Cache

PROJECT = Path("/project")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    return tmp_path / "schemacheck"


def run(key, value="fresh"):
    """What one run gets for the key, if its own work would give `value`."""
    kept = Cache(PROJECT)
    answer = kept.shelf("test").remember(key, lambda: value)
    kept.save()
    return answer


def test_a_later_run_finds_the_value_under_the_same_key_only():
    keys = [1, True, 1.0, "1", b"1", (1,), Location("a", 1), Location("a", 2)]
    for number, key in enumerate(keys):
        assert run(key, number) == number
    assert [run(key) for key in keys] == list(range(len(keys)))


def test_a_key_holds_a_value_for_each_state_of_its_dependencies():
    shelf = Cache().shelf("test")
    for state in range(6):
        shelf.keep("key", (state, f"result {state}"))
    assert shelf.find("key", lambda value: value[0] == 3) == (3, "result 3")
    assert shelf.find("key", lambda value: value[0] == 0) is None


def test_a_stamp_picks_among_the_values_of_a_key_and_does_not_replace_their_test():
    earlier = Cache(PROJECT)
    for state in range(6):
        earlier.shelf("test").keep("key", state, b"stamp %d" % state)
    earlier.save()
    shelf = Cache(PROJECT).shelf("test")
    assert [shelf.find("key", stamp=b"stamp %d" % state) for state in (1, 2, 5)] == [None, 2, 5]
    assert shelf.find("key", lambda state: state != 5, b"stamp 5") is None


def test_other_code_of_ours_finds_nothing(monkeypatch):
    run("key", "old")
    monkeypatch.setattr(cache, "_own_code", lambda: b"edited")
    assert run("key") == "fresh"


@pytest.mark.parametrize(
    "damage",
    [
        Path.unlink,
        lambda path: path.write_bytes(b""),
        lambda path: path.write_bytes(path.read_bytes()[:-9]),
        lambda path: path.write_bytes(path.read_bytes().replace(b"old", b"odd")),
        lambda path: path.chmod(0o666),
        lambda path: (path.unlink(), os.mkfifo(path)),
        lambda path: (path.unlink(), path.mkdir()),
    ],
)
def test_a_damaged_file_is_done_without(home, damage):
    run("key", "old")
    (path,) = home.glob("test-*")
    damage(path)
    assert run("key") == "fresh"


def test_it_can_be_switched_off(home, monkeypatch):
    monkeypatch.setenv("SCHEMACHECK_NO_CACHE", "1")
    assert (run("key", "old"), run("key"), home.exists()) == ("old", "fresh", False)


def test_a_full_shelf_drops_what_was_used_longest_ago(monkeypatch):
    monkeypatch.setattr(cache, "_MOST_SHELF_BYTES", 2500)
    for key in "abc":
        run(key, key * 1000)
    assert [run(key)[0] for key in "cba"] == ["c", "b", "f"]


def test_the_folder_stays_within_its_bounds(home, monkeypatch):
    monkeypatch.setattr(cache_files, "MOST_FOLDER_BYTES", 3500)
    for number in range(6):
        cache_files.store("test", b"%d" % number, bytes(1000))
    assert len(list(home.iterdir())) == 3


def test_a_value_that_is_in_use_outlasts_newer_ones():
    shelf = Cache().shelf("test")
    shelf.keep("key", "baseline")
    for edit in range(10):
        shelf.keep("key", edit)
        assert shelf.find("key", lambda value: value == "baseline") == "baseline"
