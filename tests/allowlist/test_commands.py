import json
import shlex
import subprocess
import tomllib

import pytest

from schemacheck import limits
from tests.support.project import CHECK, COMMAND, entry

OLD = "m::a(int k) -> ()\nm::a.x(int k) -> ()\nm::b() -> ()\nm::keep() -> ()\n"
NEW = "m::a(int n) -> ()\nm::a.x(int k) -> ()\nm::keep() -> ()\n"
CONFIG = "sources = ['new.txt']\nagainst = ['old.txt']\nallowlist = '{}'\n"
FOREVER = "permanent = true"


@pytest.fixture
def gate(project):
    return project.sides(OLD, NEW).write({"schemacheck.toml": CONFIG.format("a.toml")})


def ops(gate):
    return [table["op"] for table in tomllib.loads(gate.read("a.toml")).get("allow", [])]


def test_the_command_that_ends_a_failing_report_makes_it_pass(project):
    command = f"{CHECK} --protect 'm::*' --level default-changed=note --report json=r.json"
    accept = shlex.split(project.sides(OLD, NEW).run(command).out.splitlines()[-1])
    assert accept[:3] == ["schemacheck", "allow", "add"]
    assert "only a placeholder" in project.refusal(accept[1:])
    accept[accept.index("--reason") + 1] = "Nobody calls them."
    assert project.run(accept[1:]).status == 0
    assert project.statuses(command) == {"m::a": "allowed", "m::b": "allowed"}


def test_add_pins_each_break_and_is_safe_to_run_twice(gate):
    reason = "Quotes \" ' \\e, an escape \x1b,\n[[allow]] and \u00e9"
    assert gate.run(["allow", "add", "--only", "m::b", "--reason", reason]).status == 0
    pinned = {"op": "m::b.default", "reason": reason, "was": "m::b() -> ()", "becomes": "removed"}
    assert tomllib.loads(gate.read("a.toml")) == {"allow": [pinned]}
    assert [gate.run("allow add --reason r").out[:7] for _ in range(2)] == ["Added 1", "There i"]
    assert ops(gate) == ["m::b.default", "m::a.default"]


@pytest.mark.parametrize(
    ("flags", "says"),
    [
        ("--reason ' '", "--reason"),
        ("--reason r --expires 2020-01-01", "in the past"),
        ("--reason r --expires soon", "YYYY-MM-DD"),
        ("--reason r --protect m::b", "--protected"),
        ("--reason r --only m::typo", "in scope"),
    ],
)
def test_a_refused_add_writes_nothing(gate, flags, says):
    assert says in gate.refusal(f"allow add {flags}")
    assert not (gate.folder / "a.toml").exists()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_edits_keep_comments_order_encoding_and_line_ends(gate, encoding):
    stale = '[[allow]] # gone\nop = "m::z"\npermanent = true\nreason = """\n[[allow]]\n# not a comment"""\n'
    head, tail = "# Owners only.\n\n", f"# About b.\n{entry('m::b', 'permanent = true  # for good')}# The end.\n"
    gate.write({"a.toml": f"{head}{stale}\n{tail}".replace("\n", "\r\n").encode(encoding)})
    assert gate.run("allow prune").status == 0
    kept = (head + tail).replace("\n", "\r\n").encode(encoding)
    assert (gate.folder / "a.toml").read_bytes() == kept
    assert gate.run("allow add --reason r").status == 0
    assert (gate.folder / "a.toml").read_bytes().startswith(kept)
    assert gate.broken("check") == set()


def test_an_inline_list_can_be_edited_too(gate):
    gate.write({"a.toml": "# Kept.\nallow = [\n  {op = 'm::z', reason = 'r', permanent = true},\n]\n"})
    assert gate.run("allow add --reason r").status == gate.run("allow prune").status == 0
    assert ops(gate) == ["m::a.default", "m::b.default"]
    assert gate.read("a.toml").startswith("# Kept.")


def test_adds_that_run_at_once_lose_nothing(gate):
    names = [f"m::op{number}" for number in range(8)]
    gate.sides(NEW + "".join(f"{name}() -> ()\n" for name in names), NEW)
    runs = [subprocess.Popen([*COMMAND, "allow", "add", "--only", name, "--reason", "r"]) for name in names * 2]
    assert [run.wait() for run in runs] == [0] * 16
    assert sorted(ops(gate)) == [f"{name}.default" for name in names]


def test_two_branches_that_each_add_to_a_folder_merge(gate):
    gate.commit({"schemacheck.toml": CONFIG.format("allowlist")})
    for branch in "ab":
        gate.git(f"checkout -b {branch} main")
        gate.run(f"allow add --only m::{branch} --reason r")
        gate.commit({})
    gate.git("merge a")
    assert gate.broken("check") == set()
    assert gate.write({"old.txt": NEW}).run("allow prune").out.startswith("Removed 2 entries")
    assert list((gate.folder / "allowlist").iterdir()) == []


ENTRIES = {
    "m::a": ("expires = 2030-01-12", "expiring", False),
    "m::b": (FOREVER, "active", False),
    "m::b.default": ("expires = 2030-01-09", "expired", True),
    "m::keep": ("expires = 2031-01-01", "unused", True),
    "m::keep.default": (FOREVER, "unused", False),
    "other::*": (FOREVER, "unused", True),
}


def test_list_and_prune_agree_on_what_is_stale(gate):
    gate.write({"a.toml": "\n".join(entry(op, key) for op, (key, _, _) in ENTRIES.items())})
    listed = json.loads(gate.run("allow list --today 2030-01-10 --format json").out)["entries"]
    assert {e["op"]: (e["state"], e["stale"]) for e in listed} == {op: row[1:] for op, row in ENTRIES.items()}
    assert (listed[0]["excuses"], listed[0]["could_excuse"]) == (["m::a"], 2)
    assert gate.run("allow list --today 2030-01-10 --fail-on-stale").status == 1
    assert "Would remove 3" in gate.run("allow prune --today 2030-01-10 --dry-run").out
    assert ops(gate) == list(ENTRIES)
    gate.run("allow prune --today 2030-01-10")
    assert ops(gate) == ["m::a", "m::b", "m::keep.default"]
    assert gate.run("allow list --today 2030-01-10 --fail-on-stale").status == 0


@pytest.mark.parametrize(
    "flags",
    [
        "--only m::keep",
        "--ignore m::a --ignore m::b",
        "--base new.txt",
        "--against new.txt",
        "old.txt",
        "--level operator-removed=off",
        "--protect m::b",
    ],
)
def test_prune_never_drops_an_entry_that_the_gate_needs(gate, flags):
    gate.run("allow add --reason r")
    assert gate.run(f"allow prune {flags}").out == "No entry is stale.\n"


def test_list_flags_a_pattern_that_covers_far_more_than_it_excuses(gate):
    many = "".join(f"m::op{number}() -> ()\n" for number in range(20))
    gate.sides(OLD + many, NEW + many).write({"a.toml": entry("m::*", FOREVER) + entry("m::b", FOREVER)})
    table = gate.run("allow list").out
    assert "excuses m::a, m::b" in table
    assert table.count("too broad: it could excuse 24 operators, and is needed for 2") == table.count("too broad") == 1


SCRIPT = """
raise SystemExit("this must not run")
LATER = date(2040, 5, 6)
ALLOW_LIST = [
    # Internal,
    # and unstable.
    ("lab::.*", datetime.date(9999, 1, 1)),
    ("m::sort", LATER, None, True),  # Not core.
    ("m::pad", LATER, "float"),
    ("m::pad", LATER),
    ("m::late.x", datetime.date(2001, 1, 1)),
    ("m::(", LATER),
    (compute(), LATER),
]
if sys.platform == "linux":
    ALLOW_LIST += [("m::late.x", datetime.date(year=2041, month=1, day=1))]
dont_parse_list = [("_Testing", datetime.date(2099, 1, 1))]
"""
DUMP = """
lab::a() -> ()
run(__torch__.torch.classes.lab.Job _0) -> ()
collab::a() -> ()
m::sort() -> ()
m::sort.out() -> ()
m::sorted() -> ()
m::pad(int k) -> ()
m::pad.real(float k) -> ()
m::late() -> ()
m::late.x() -> ()
get(__torch__.torch.classes._Testing.Box _0) -> ()
"""


def test_import(gate):
    gate.write({"script.py": SCRIPT, "old.txt": DUMP})
    said = gate.run("allow import script.py --today 2030-01-01").out
    entries = {table.pop("op"): table for table in tomllib.loads(gate.read("a.toml"))["allow"]}
    assert list(entries) == [
        *("_Testing::*", "collab::a.default", "lab::*", "m::sort", "m::sorted.default", "m::pad.real", "m::late.x")
    ]
    assert entries["lab::*"] == {"reason": "Internal, and unstable.", "permanent": True}
    assert entries["m::sort"].pop("reason") == 'Not core. Listed in ALLOW_LIST under "Internal, and unstable.".'
    assert [str(value) for value in entries["m::sort"].values()] == ["2040-05-06", "True"]
    assert entries["m::pad.real"]["was"] == "m::pad.real(float k) -> ()"
    assert 'only if sys.platform == "linux"' in entries["m::late.x"]["reason"]
    notes = [
        "line 7: collab::a, by 'lab::.*'",
        "line 8: m::sorted, by",
        "line 11: 'm::late.x' expired",
        "line 12: 'm::('",
        "line 13: ",
    ]
    assert [note for note in notes if note not in said] == []
    assert "added 0 entries" in gate.run("allow import script.py --today 2030-01-01").out


@pytest.mark.parametrize(
    ("script", "says"), [("x = 1", "no ALLOW_LIST"), ("ALLOW_LIST = [", "does not parse as Python")]
)
def test_import_of_something_else(gate, script, says):
    assert says in gate.write({"script.py": script}).refusal("allow import script.py")


def test_import_stops_a_pattern_that_runs_away(gate, monkeypatch):
    monkeypatch.setattr(limits, "PATTERN_SECONDS", 1)
    gate.write({"script.py": "ALLOW_LIST = [('(.*)*X', date(9999, 1, 1))]", "old.txt": f"m::{'a' * 60}() -> ()"})
    assert "limit of 1 seconds" in gate.refusal("allow import script.py")


GROUPS = """
ALLOW_LIST = [
    # Never released.
    ("m::a", date(9999, 1, 1)),
    ("m::b", date(9999, 1, 1)),

    ("m::keep", date(9999, 1, 1)),
    ("fsdp::.*", date(9999, 1, 1)),
]
"""


def test_import_gives_a_groups_comment_to_each_item_and_keeps_a_namespace_that_the_dump_lacks(gate):
    gate.write({"script.py": GROUPS}).run("allow import script.py")
    reasons = {table["op"]: table["reason"] for table in tomllib.loads(gate.read("a.toml"))["allow"]}
    no_reason = "Imported from ALLOW_LIST in script.py, which gave no reason."
    assert reasons == {"m::a": "Never released.", "m::b": "Never released.", "m::keep": no_reason, "fsdp::*": no_reason}


def test_a_stored_entry_with_the_placeholder_reason_still_excuses(gate):
    gate.write({"a.toml": entry("m::*", FOREVER).replace("Because.", "Why this break is acceptable")})
    assert gate.broken("check") == set()


@pytest.mark.parametrize("command", ["add --reason r", "list", "prune"])
def test_flags_for_output_are_not_ignored_in_silence(gate, command):
    gate.write({"a.toml": ""})
    said = gate.run(f"allow {command} --format sarif --report json=r.json").err
    assert "ignores --format sarif" in said and "ignores --report" in said
    assert gate.run(f"allow {command} --format text").err == ""


def test_the_default_allowlist_is_found_from_a_subfolder_but_not_outside_the_repository(project, monkeypatch):
    project.write({"schemacheck-allowlist/a.toml": entry("m::*", FOREVER), "ci/old.txt": OLD, "ci/new.txt": NEW})
    project.commit({})
    monkeypatch.chdir("ci")
    assert project.broken() == set()
    project.git("init", project.folder / "ci")
    assert project.broken() == {"m::a", "m::b"}
