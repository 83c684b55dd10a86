import gzip
import shutil
import subprocess

import pytest

from tests.support.project import CHECK, COMMAND, ROOT, cpp

OLD = "m::a(int k) -> ()\n\n# a remark\nm::b(str s='\u00e9') -> ()\n"


@pytest.mark.parametrize(
    "saved",
    [
        OLD.encode("utf-8-sig"),
        OLD.replace("\n", "\r\n").encode("utf-16"),
        OLD.encode("utf-16-be"),
        OLD.encode("utf-32"),
        OLD.replace("\n", " \t\r").encode(),
        gzip.compress(OLD[:18].encode()) + gzip.compress(OLD[18:].encode()),
    ],
)
def test_a_snapshot_reads_the_same_however_it_was_saved(project, saved):
    (finding,) = project.sides(saved, "m::a(int k) -> ()").report()["findings"]
    assert (finding["old"], finding["location"]["line"]) == ("m::b(str s='\u00e9') -> ()", 4)


@pytest.mark.parametrize(
    ("saved", "says"),
    [
        (OLD.encode("cp1252"), "old.txt:4: the file is not valid UTF-8"),
        (gzip.compress(OLD.encode())[:-9], "cut short"),
        (b"\x1f\x8bnot gzip at all", "damaged"),
        (b"PK\3\4", "the archive is damaged"),
        (b"BZh9", "bzip2 archive"),
        ("version https://git-lfs.github.com/spec/v1\noid sha256:0\n", "Git LFS pointer"),
        ("x.py:2: UserWarning: no NumPy\n  warn(text)\n\nm::a() -> ()", "Delete the lines above line 4"),
        ("m::a() -> ()\n[W1225 14:00:00 x.cpp:1] no GPU", "old.txt:2: this is a line of a log"),
        ("m::b(int k -> ()\nm::a() -> ()", "old.txt:1: expected"),
        ("\x1b[32mm::b() -> ()\x1b[0m\nm::a() -> ()", "colour codes"),
        ("<!DOCTYPE html>\n", "web page"),
        ("<<<<<<< HEAD\nm::a() -> ()\n", "old.txt:1: this is a merge conflict marker"),
        ("# schemacheck snapshot 1\nm::a() -> ()\n", "cut short"),
        ("# schemacheck snapshot 1\n# schemacheck snapshot 1\nm::a() -> ()\n# end", "cut short"),
        ("# schemacheck snapshot 2\nm::a() -> ()\n# end", "Upgrade schemacheck"),
        ("# schemacheck snapshot 1\n# name-only: ?\n# end", "old.txt:2: expected an operator's name"),
        ("# schemacheck snapshot 1\n# name-only: m::a() -> ()\n# end", "old.txt:2: expected an operator's name"),
        ("# only this\n", "the baseline has no operators"),
    ],
)
def test_a_bad_snapshot_is_refused_with_its_cause(project, saved, says):
    assert says in project.sides(saved, "m::a(int k) -> ()").refusal(CHECK)


def test_a_file_in_another_language_is_not_blamed_for_its_schemas(project):
    project.write({"a.pyx": "import torch\ncdef int k = 1", "a.schemas": "m::a(int k -> ()"})
    assert "a.pyx:1: this is not a snapshot, and .pyx files are not read as source" in project.refusal("lint a.pyx")
    assert "a.schemas:1: expected" in project.refusal("lint a.schemas")


def test_every_bad_line_is_named_in_one_run(project):
    said = project.sides("m::a(int) -> ()\nm::b() -> ()", "m::b() -> ()\nm::c(,) -> ()\nm::d(int k=) -> ()").refusal(
        CHECK
    )
    assert all(place in said for place in ("old.txt:1:", "new.txt:2:", "new.txt:3:"))
    flood = project.write({"new.txt": "\n".join(f"nonsense {n}" for n in range(999))}).refusal(CHECK)
    assert flood.count("^") == 20 and "and more" in flood


def test_a_line_that_both_sides_have_or_that_is_ignored_need_not_parse(project):
    odd = "m::a(Next<Year> x) -> ()\n"
    assert project.sides(odd, odd).broken() == set()
    assert project.sides(odd, f"{odd}n::b(@) -> ()").broken(f"{CHECK} --ignore n::*") == set()


def test_stdin_can_be_one_side(project):
    project.write({"old.txt": OLD})
    done = subprocess.run([*COMMAND, "check", "-", "--against", "old.txt"], input=b"m::b() -> ()", capture_output=True)
    assert done.returncode == 1 and b"m::b  stdin:1" in done.stdout
    done = subprocess.run([*COMMAND, "check", "-", "--against", "-"], input=OLD.encode(), capture_output=True)
    assert done.returncode == 2 and b"read once" in done.stderr


def test_a_snapshot_of_source_keeps_what_the_source_knew(project):
    project.write(
        {
            "src/a.cpp": cpp("b(Dict(str, Tensor(a!)) d) -> ()", 'a", &a, "'),
            "src/f.yaml": "- func: c() -> ()\n  tags: core",
        }
    )
    assert project.run("snapshot src -o one.txt.gz").status == project.run("snapshot src -o two.txt.gz").status == 0
    assert (project.folder / "one.txt.gz").read_bytes() == (project.folder / "two.txt.gz").read_bytes()
    assert project.report("check src --against one.txt.gz --strict")["findings"] == []
    project.write({"src/a.cpp": cpp("b(Dict(str, Tensor) d) -> ()"), "src/f.yaml": "- func: c() -> ()"})
    rules = [finding["rule"] for finding in project.report("check src --against one.txt.gz")["findings"]]
    assert rules == ["core-tag-dropped", "operator-removed", "nested-mutation-changed"]


@pytest.mark.parametrize("name", ["123invalid", "gr\u00f6\u00dfe", "a-b", "a b", "f.1", ""])
def test_a_snapshot_opens_whole_whatever_names_its_source_had(project, name):
    """A library's tests declare such names, to see torch refuse them."""
    project.write({"ops.cpp": cpp("a() -> ()") + f'TORCH_LIBRARY_FRAGMENT(m, m) {{ m.def("{name}", wrap(&f)); }}'})
    project.run("snapshot ops.cpp -o old.txt")
    assert f"# name-only: m::{name}\n" in project.read("old.txt")
    assert project.run("snapshot old.txt").out == project.read("old.txt")
    assert project.run("check ops.cpp --against old.txt --strict").status == 0
    assert project.write({"ops.cpp": cpp("a() -> ()")}).broken("check ops.cpp --against old.txt") == {f"m::{name}"}


FORMATS = ROOT / "tests/formats"


@pytest.mark.parametrize(
    "path", [ROOT / "schemas/torch-2.13.0.txt", ROOT / "schemas/torch-2.14.1.txt", *FORMATS.glob("snapshot-*.txt")]
)
def test_a_stored_snapshot_opens_whole(project, path):
    assert project.run(["snapshot", str(path)]).out == path.read_text()


@pytest.mark.parametrize(
    ("name", "notices"), [("snapshot-1-unresolved.txt", ["snapshot-outdated"]), ("snapshot-1-reading-2.txt", [])]
)
def test_a_stored_snapshot_passes_against_its_source_until_that_changes(project, name, notices):
    shutil.copytree(FORMATS / "unresolved", "src")
    command = f"check src --against {FORMATS / name} --strict"
    assert (project.broken(command), project.notices(command)) == (set(), notices)
    for path, old, new in [("src/ops.cpp", '"crop", 2', '"crop", 3'), ("src/ops.py", '"pad", 1', '"pad", 2')]:
        source = project.read(path)
        assert "was added or changed" in project.write({path: source.replace(old, new)}).refusal(command)
        project.write({path: source})


def test_unresolved_declarations_that_are_spelt_alike_are_counted(project):
    computed = "TORCH_LIBRARY_FRAGMENT(m, m) { m.def(make()); }"
    project.write({"src/a.cpp": cpp("a() -> ()") + computed, "src/b.cpp": computed}).run("snapshot src -o new.txt")
    lines = dict.fromkeys(line for line in project.read("new.txt").splitlines() if not line.startswith("# reading"))
    project.write({"older.txt": "\n".join(lines)})
    assert project.notices("check src --against new.txt") == project.notices("check src --against older.txt") == []
    assert project.write({"src/c.cpp": computed}).notices("check src --against new.txt") == ["unresolved-changed"]


def test_a_stored_allowlist_and_configuration_open_whole(project):
    report = project.report(f"check --config {ROOT}/tests/formats/config-1.toml --today 2030-01-01")
    assert {f["op"]: f["status"] for f in report["findings"]} == {
        **dict.fromkeys(["demo.Queue::push", "demo::blur", "demo::crop", "demo::legacy"], "allowed")
    }
    assert (report["summary"]["operators"], report["unresolved"]) == (5, [])


def test_plain_lines_are_sorted_and_respelt_for_pytorch(project):
    project.write({"dump.txt": "m::b(Tensor($0! -> ) x) -> ()\nm::a(float e=1.) -> ()\nm::c(PyObject o) -> ()"})
    run = project.run("snapshot dump.txt --plain")
    assert run.out == "m::a(float e=1.) -> ()\nm::b(Tensor! x) -> ()\n"
    assert "`m::c`" in run.err


def test_a_failed_snapshot_leaves_the_old_file(project):
    project.write({"saved.txt": "precious", "bad.txt": "m::a(int) -> ()", "a.cpp": cpp("a() -> ()")})
    assert "bad.txt:1" in project.refusal("snapshot bad.txt -o saved.txt")
    assert "not be read as a snapshot" in project.refusal("snapshot a.cpp -o a.cpp")
    assert project.read("saved.txt") == "precious"
    assert sorted(path.name for path in project.folder.iterdir()) == ["a.cpp", "bad.txt", "saved.txt"]
