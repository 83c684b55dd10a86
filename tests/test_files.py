import ntpath
from types import SimpleNamespace

import pytest

from schemacheck import files
from schemacheck.errors import Error


def test_a_path_is_shown_from_the_current_folder_if_it_is_inside(project):
    here = project.folder
    paths = [here, here / "a/../b/c.py", f"{here}-old/c.py", ".."]
    assert list(map(files.shown, paths)) == [".", "b/c.py", f"{here}-old/c.py", str(here.parent)]


@pytest.mark.parametrize(
    ("here", "path", "shown"),
    [
        ("C:\\Top", "c:\\top\\src\\a.cpp", "src/a.cpp"),
        ("C:\\", "C:/src/a.cpp", "src/a.cpp"),
        ("C:\\top", "D:\\top\\a.cpp", "D:/top/a.cpp"),
    ],
)
def test_a_path_on_a_windows_drive(monkeypatch, here, path, shown):
    monkeypatch.setattr(files, "os", SimpleNamespace(sep="\\", path=ntpath, getcwd=lambda: here))
    assert files.shown(path) == shown


@pytest.mark.parametrize("size_told", [0, 3, 6, 4096])
def test_a_file_is_read_whole_whatever_size_the_system_gives(tmp_path, monkeypatch, size_told):
    """As for a file that is being saved, or one that a driver makes up."""
    path = tmp_path / "a.cpp"
    path.write_bytes(b"a\r\nb\x1ac")
    status = SimpleNamespace(st_mode=path.stat().st_mode, st_size=size_told)
    with monkeypatch.context() as patch:
        patch.setattr(files.os, "fstat", lambda descriptor: status)
        assert files.read_bytes(path) == b"a\r\nb\x1ac"


def test_a_folder_cannot_be_read_as_a_file(tmp_path):
    with pytest.raises(Error, match="cannot read it"):
        files.read_bytes(tmp_path)
