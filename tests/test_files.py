import ntpath
from types import SimpleNamespace

import pytest

from schemacheck import files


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
