"""Copies a library's checkout, and edits the copy as a contributor would between two runs."""

import itertools
import re
import shutil
import subprocess
from collections.abc import Callable
from pathlib import Path

# The end of a schema's arguments, inside a string.
_END_OF_ARGUMENTS = re.compile(r'(?m)^([^\n#/]*"[^"\n]*\w)(\) -> )')
_DECLARATION = r"[a-z]\.(def|define)\("
_edits = itertools.count()


def copy(checkout: Path, folder: Path) -> Path:
    copied = Path(shutil.copytree(checkout, folder / checkout.name, symlinks=True))
    # Until git has looked at the copies once, it takes each of them for modified.
    subprocess.run(["git", "update-index", "-q", "--refresh"], cwd=copied, check=False)
    return copied


def declaring_files(checkout: Path) -> list[Path]:
    """The C++ and Python files that declare operators, from the one with the fewest to the one with the most."""
    command = ["git", "grep", "-lE", _DECLARATION, "--", "*.py", "*.cpp", "*.cu"]
    names = subprocess.run(command, cwd=checkout, check=True, capture_output=True, text=True).stdout.splitlines()
    counts = {name: len(_END_OF_ARGUMENTS.findall((checkout / name).read_text())) for name in names}
    return [checkout / name for name in sorted(counts, key=counts.__getitem__) if counts[name]]


def editor_of(path: Path) -> Callable[[], None]:
    """Each call gives the file's first schema one more argument, with a name that no earlier run has seen."""
    original = path.read_text()

    def edit() -> None:
        path.write_text(_END_OF_ARGUMENTS.sub(rf"\1, int added_{next(_edits)}=0\2", original, count=1))

    return edit
