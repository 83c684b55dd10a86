"""A file's findings are kept for as long as all that they depend on is the same, and no longer."""

import pytest

from schemacheck.library.wrappers import Wrapper
from schemacheck.readers.python.file_reading import FileReading
from schemacheck.readers.python.interpreter.interpreter import Interpreter
from schemacheck.trees.cache import Cache
from tests.readers.python.reading import HEAD, read_code, read_files, texts
from tests.support.cores import needs_forks, share_eagerly

FILES = {
    "pkg/__init__.py": "",
    "pkg/consts.py": "K = 1",
    "pkg/util.py": HEAD + "def add(schema):\n  lib.define(schema)",
    "pkg/a.py": "from pkg.util import add\nfrom pkg.consts import K\nadd(f'a(int k={K}) -> ()')",
    "pkg/b.py": HEAD + "from shared import J\nlib.define(f'b(int j={J}) -> ()')",
    "pkg/c.py": "from outside import wrap\nwrap('c', len)",
    "shared.py": "J = 1",
}
EDITS = {
    "an imported constant": {"pkg/consts.py": "K = 2"},
    "the wrapper": {"pkg/util.py": FILES["pkg/util.py"].replace("'m'", "'n'")},
    "the wrapper stops being one": {"pkg/util.py": "def add(schema): ..."},
    "a new file shadows a module": {"pkg/consts/__init__.py": "K = 3"},
    "a new file supplies an import": {"outside.py": HEAD + "def wrap(name, f):\n  lib.define(name + '() -> ()')"},
    "a file is deleted": {"shared.py": None},
    "a file stops parsing": {"shared.py": "J = ("},
}


@pytest.mark.parametrize("edit", EDITS.values(), ids=EDITS)
def test_a_kept_reading_is_never_stale(edit):
    edited = {path: text for path, text in (FILES | edit).items() if text is not None}
    cache = Cache()
    before = read_files(FILES, cache=cache)
    assert read_files(edited, cache=cache) == read_files(edited) != before
    assert read_files(FILES, cache=cache) == before


def test_a_configured_wrapper_is_part_of_the_key():
    cache = Cache()
    before = read_files(FILES, cache=cache)
    wrappers = [Wrapper("wrap", namespace="m")]
    assert read_files(FILES, wrappers=wrappers, cache=cache) == read_files(FILES, wrappers=wrappers) != before


# Its name is a sign already, so finding it makes no further line relevant.
WRAPPER_NAMED_AS_A_SIGN = "def define(name):\n  lib.define(name + '() -> ()')\n"


def test_a_file_is_run_once_if_its_new_wrapper_changes_nothing(monkeypatch):
    runs = []
    run = Interpreter.run_top_level
    monkeypatch.setattr(Interpreter, "run_top_level", lambda *arguments: runs.append(1) or run(*arguments))
    assert texts(read_code(WRAPPER_NAMED_AS_A_SIGN + "define('f')")) == ["m::f() -> ()"]
    assert len(runs) == 1


@pytest.mark.parametrize(
    ("code", "reason"),
    [
        ("define('f')\nimport outside\noutside.run(define)", "is handed to code that is not followed"),
        ("define('f')\n{'a': define}[os.getenv('A')]('g')", "is chosen when the code runs"),
    ],
)
def test_a_file_is_run_again_if_it_met_a_wrapper_before_that_was_known(code, reason):
    (gap,) = read_code(WRAPPER_NAMED_AS_A_SIGN + code).gaps
    assert reason in gap.reason


def paths_read(monkeypatch):
    paths = []
    read = FileReading.read
    monkeypatch.setattr(FileReading, "read", lambda self, path, words: paths.append(path) or read(self, path, words))
    return paths


def test_an_edit_costs_only_the_files_that_depend_on_it(monkeypatch):
    cache = Cache()
    read_files(FILES, cache=cache)
    paths = paths_read(monkeypatch)
    read_files(FILES | {"pkg/consts.py": "K = 2", "pkg/new.py": ""}, cache=cache)
    assert paths == ["pkg/a.py"]


@pytest.mark.parametrize("changer", ["a.py", "z.py"])
def test_what_one_file_does_to_a_module_is_not_seen_by_the_next(changer):
    others = {"c.py": "T = {'k': 1}", changer: HEAD + "from c import T\nT['k'] = 2\nlib.define('b() -> ()')"}
    reading = read_code("from c import T\nlib.define('a(int k=%d) -> ()' % T['k'])", others)
    assert texts(reading) == ["m::a(int k=1) -> ()", "m::b() -> ()"]


def test_what_earlier_snapshots_hold_can_still_be_told():
    code = "if typing.TYPE_CHECKING:\n  lib.define('a() -> ()')\nlib.define(outside(lambda: 1))"
    reading = read_code(code, wants_earlier_gaps=True)
    assert reading.misread_earlier == {"m::a() -> ()"}
    # This is the text that release 0.1.0 made its digest of.
    assert [gap.spelling for gap in reading.earlier_gaps] == ["('m', call(outside, def() -> ))"]


@pytest.mark.parametrize(
    ("code", "spelling"),
    [
        ("S = ['a() -> ()']\ndef f():\n  pass  # S.append(s)\nfor s in S: lib.define(s)", "('m', added to S)"),
        ("ON = 1\ndef f():\n  pass  # global ON\nlib.define('a() -> ()' if ON else text)", "('m', text)"),
    ],
)
def test_an_earlier_snapshot_holds_what_a_comment_left_unresolved(code, spelling):
    reading = read_code(code, wants_earlier_gaps=True)
    assert (texts(reading), reading.gaps) == (["m::a() -> ()"], [])
    assert [gap.spelling for gap in reading.earlier_gaps] == [spelling]


@needs_forks
def test_a_round_that_is_shared_with_a_second_process_gives_the_same(monkeypatch):
    forks = share_eagerly(monkeypatch, idle_cores=1)
    files = FILES | {f"pkg/op{n}.py": f"from pkg.util import add\nadd('op{n}() -> ()')" for n in range(30)}
    reading = read_files(files, cache=Cache(may_fork=True))
    assert len(reading.schemas) == 32 and forks
    assert reading == read_files(files)


def test_each_of_many_modules_of_one_name_is_found_by_its_neighbour():
    files = {}
    for n in range(120):
        files[f"d{n}/utils.py"] = f"N = {n}"
        files[f"d{n}/ops.py"] = HEAD + "from utils import N\nlib.define(f'a{N}() -> ()')"
    assert texts(read_files(files)) == sorted(f"m::a{n}() -> ()" for n in range(120))


@pytest.mark.parametrize(
    "code",
    [
        "def go():\n  add = lib.define\n  add('a() -> ()')",
        "def go():\n  def inner():\n    lib.define(s)\n  s = 'a() -> ()'\n  return inner",
        "def add(s):\n  lib.define(s)\ndef get():\n  return add\ndef go():\n  get()('a() -> ()')",
        "def make():\n  add = lib.define\n  return add\nmake()('a() -> ()')",
        "def go():\n  op = torch.library.custom_op('m::a', mutates_args=())\n  @op\n  def a() -> None: ...",
    ],
)
def test_what_follows_a_functions_last_relevant_line_is_run_where_it_matters(code):
    assert texts(read_code(code)) == ["m::a() -> ()"]


STARRED = {
    "pkg/__init__.py": "",
    "pkg/util.py": FILES["pkg/util.py"],
    "pkg/models.py": "class Model: ...",
    "pkg/everything.py": "from pkg.util import *",
    "pkg/chosen.py": "from pkg.util import add",
}


@pytest.mark.parametrize(
    "imports",
    [
        "from pkg.util import *",
        "from .util import *",
        "from .everything import *",
        "from .chosen import *",
        "from .models import *\nfrom .util import *",
        "from .models import *\nfrom .util import add",
        "from .models import *\nfrom .util \\\n  import *",
        "from .models import *\nfrom  .util  import*",
    ],
)
def test_a_wrapper_is_followed_through_a_star_import(imports):
    reading = read_files(STARRED | {"pkg/a.py": f"{imports}\nadd('a() -> ()')"})
    assert texts(reading) == ["m::a() -> ()"]


@pytest.mark.parametrize("callee", ["util.add", "getattr(util, 'add')", "(util\n  .add)", "(util.\n  add)"])
def test_a_wrapper_is_followed_through_a_module_that_a_star_import_brings(callee):
    files = {"pkg/models.py": "from . import util", "pkg/a.py": f"from .models import *\n{callee}('a() -> ()')"}
    assert texts(read_files(STARRED | files)) == ["m::a() -> ()"]


def test_a_star_import_hides_the_builtin_of_a_wrapper_s_name():
    files = {"util.py": STARRED["pkg/util.py"].replace("add", "compile")}
    files["a.py"] = "from util import *\ncompile('a() -> ()')"
    assert texts(read_files(files)) == ["m::a() -> ()"]


def test_a_star_import_that_cannot_bring_a_wrapper_costs_no_reading(monkeypatch):
    paths = paths_read(monkeypatch)
    cache = Cache()
    files = STARRED | {"pkg/a.py": "from .models import *\nadd('a() -> ()')"}
    assert texts(read_files(files, cache=cache)) == []
    assert "pkg/a.py" not in paths
    assert texts(read_files(files | {"pkg/models.py": "from .util import add"}, cache=cache)) == ["m::a() -> ()"]


def test_a_namesake_from_a_star_import_outside_the_project_is_a_gap():
    reading = read_files(STARRED | {"pkg/a.py": "from outside import *\nadd('a() -> ()')"})
    assert "pkg/a.py" in [gap.path for gap in reading.gaps]
