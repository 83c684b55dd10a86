import ntpath
from pathlib import Path, PureWindowsPath
from types import SimpleNamespace

import pytest

from schemacheck.trees import selection
from schemacheck.trees.folders import Folder
from schemacheck.trees.selection import Glob


@pytest.mark.parametrize(
    ("pattern", "matched", "missed"),
    [
        ("build*/", ["build/a.cpp", "src/build_x/y/a.cpp"], ["build_ops.cpp", "src/build_ops.cpp"]),
        ("tests/*", ["tests/a.py", "tests/deep/a.py"], ["src/tests/a.py"]),
        ("!odd", ["!odd/a.py"], ["odd/a.py"]),
        ("#odd", ["#odd/a.py"], ["odd/a.py"]),
        ("a b ", ["a b /c.py"], ["a b/c.py"]),
        ("a[b", ["a[b/c.py"], ["ab/c.py"]),
        ("a\\b", ["a\\b/c.py"], ["ab/c.py"]),
        ("[!a]?.py", ["bc.py"], ["ac.py"]),
        ("a[!x]b.py", ["a_b.py"], ["a/b.py"]),
        ("[z-a].py", [], ["a.py"]),
        ("src//./gen", ["src/gen/a.py"], ["gen/a.py"]),
        (".", ["a.py", "src/a.py"], []),
    ],
)
def test_globs(pattern, matched, missed):
    glob = Glob(Path("/top"), pattern)
    assert [path for path in matched + missed if glob.matches(f"/top/{path}", path)] == matched


def test_a_file_outside_the_base_is_matched_by_its_path_in_the_source():
    assert Glob(Path("/top"), "tests/").matches("/elsewhere/lib/tests/a.py", "tests/a.py")
    assert not Glob(Path("/top"), "lib/").matches("/elsewhere/lib/tests/a.py", "tests/a.py")


@pytest.mark.parametrize("pattern", ["tests/", "lib\\tests", "lib/tests/*.py", "C:\\top\\lib\\tests"])
def test_a_glob_on_a_windows_drive(monkeypatch, pattern):
    monkeypatch.setattr(selection, "os", SimpleNamespace(sep="\\", path=ntpath))
    monkeypatch.setattr(selection, "Path", PureWindowsPath)
    top = PureWindowsPath("C:\\top")
    glob = Glob(top, pattern)
    assert glob.matches(Folder(top).absolute("lib/tests/a.py"), "a.py")
    assert not glob.matches(Folder(top).absolute("lib/a.py"), "a.py")
    assert not glob.matches(Folder(PureWindowsPath("D:\\")).absolute("top/lib/tests/a.py"), "a.py")
