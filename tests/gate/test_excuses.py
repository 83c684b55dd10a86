import pytest

from tests.support.project import CHECK, cpp, entry, ours

KEEP = "m::keep() -> ()\n"
ALLOW = f"{CHECK} --allowlist a.toml --today 2030-01-10"


def f(arguments):
    return KEEP if arguments is None else f"{KEEP}m::f({arguments}) -> ()"


@pytest.mark.parametrize(
    ("nightly", "base", "checked", "statuses"),
    [
        ("int a", None, None, ["inherited"]),
        ("int a", "int a", None, ["open"]),
        ("int a", "int b", None, ["open"]),
        ("int a=1", "int a=2", "int a=2", ["inherited"]),
        ("int a=1", "int a=2", "int a=3", ["open"]),
        ("int a", "str a", "str? a, int z=0", ["inherited"]),
        ("", "Tensor(p!) a", "Tensor a", ["open"]),
        ("str a", "SymInt a", "int a", ["open"]),
        ("int a", None, "int b", ["open"]),
        ("int a=1, int b=1", "int a=2, int b=1", "int a=2, int b=2", ["inherited", "open"]),
    ],
)
def test_blame(project, nightly, base, checked, statuses):
    report = project.sides(f(nightly), f(checked)).write({"base.txt": f(base)}).report(f"{CHECK} --base base.txt")
    assert [finding["status"] for finding in report["findings"] if finding["level"] == "error"] == statuses


def test_inherited_breaks_get_one_calm_line_and_a_failure_without_a_base_mentions_it(project):
    project.sides(f("int a"), KEEP)
    assert "--base" in project.run(CHECK).out
    assert project.run(f"{CHECK} --base new.txt").out == "Passed: 2 operators checked against old.txt (1 inherited).\n"
    project.write({"new.txt": "m::other() -> ()", "base.txt": KEEP})
    assert "Inherited from base.txt, and not this change's doing: m::f." in project.run(f"{CHECK} --base base.txt").out


def test_a_base_vouches_only_for_what_it_shows(project):
    project.sides(f("int a"), f("str b")).write({"base.txt": ours(f"{KEEP}# name-only: m::f")})
    assert project.broken(f"{CHECK} --base base.txt") == {"m::f"}
    project.sides(ours(f"{f('int a')}\n# tags: m::f core"), ours(f("int b"))).write({"base.txt": f("int b")})
    assert [x["status"] for x in project.report(f"{CHECK} --base base.txt")["findings"]] == ["inherited", "open"]


def test_a_new_unresolved_declaration_does_not_reopen_a_removal_that_the_base_has(project):
    project.commit({"a.cpp": cpp("keep() -> int", "gone() -> int")}).commit({"a.cpp": cpp("keep() -> int")})
    project.write({"b.cpp": "TORCH_LIBRARY_FRAGMENT(m, m) { m.def(computed()); }"})
    assert project.statuses("check --against git:HEAD~1 --base git:HEAD") == {"m::gone": "inherited"}


def test_a_base_must_be_read_as_the_checked_side_is(project):
    project.sides(KEEP, KEEP).write({"a.cpp": cpp("keep() -> ()")})
    assert "the same kind" in project.refusal(f"{CHECK} --base a.cpp")
    assert "the same kind" in project.refusal("check a.cpp --against old.txt --base new.txt")


def test_several_baselines(project):
    project.sides(f("int a") + "\nm::fresh() -> ()", KEEP).write({"release.txt": f("int  a")})
    command = f"{CHECK} --against release.txt"
    found = [(finding["op"], finding["baseline"]) for finding in project.report(command)["findings"]]
    assert found == [("m::f", "old.txt"), ("m::fresh", "old.txt"), ("m::f", "release.txt")]
    text = project.run(command).out
    assert text.count("error[operator-removed]") == 2
    assert text.count("It is only in old.txt, not in release.txt.") == 1


PIN = ["was = 'm::f(int a) -> ()'", "becomes = 'm::f(int b) -> ()'"]


@pytest.mark.parametrize(
    ("keys", "old", "new", "status"),
    [
        (PIN, "int  a", "int b", "allowed"),
        (PIN, "int a", "int? b, int c=0", "allowed"),
        (PIN, "int a", "int c", "open"),
        (PIN, "int a", "int b, int c", "open"),
        (PIN, "int a", None, "open"),
        (PIN, "Layout a", "int b", "open"),
        (PIN, "int z", "int b", "open"),
        ([PIN[0], "becomes = 'removed'"], "int a", "int b", "open"),
        (["expires = 2030-01-10"], "int a", None, "allowed"),
        (["expires = '2030-01-09'"], "int a", None, "open"),
        (["permanent = true", "rules = ['argument-renamed']"], "int a", "int b", "allowed"),
        (["permanent = true", "rules = ['argument-renamed']"], "int a", "", "open"),
    ],
)
def test_what_an_entry_covers(project, keys, old, new, status):
    project.sides(f(old), f(new)).write({"a.toml": entry("m::f", *keys)})
    assert project.statuses(ALLOW) == {"m::f": status}


@pytest.mark.parametrize(
    ("dates", "kinds"),
    [
        (["2030-01-18"], []),
        (["2030-01-17"], ["entry-expiring"]),
        (["2030-01-09"], ["entry-expired"]),
        (["2030-01-09", "2030-01-11", "2031-01-01"], []),
    ],
)
def test_dates_are_cited_when_they_matter(project, dates, kinds):
    entries = [entry(op, f"expires = {date}") for date in dates for op in ("m::f", "m::keep")]
    assert project.sides(f(""), KEEP).write({"a.toml": "".join(entries)}).notices(ALLOW) == kinds


@pytest.mark.parametrize(
    ("text", "says"),
    [
        (entry("m::f"), "a.toml:1: in entry 1, 'expires = YYYY-MM-DD' or 'permanent = true' is required"),
        (entry("m::f", "permanent = true", "expires = 2030-01-01"), "contradict"),
        (entry("m::f", "permanant = true"), "Did you mean 'permanent'?"),
        (entry("m::f", "expires = '2030-02-30'"), "a real date"),
        (entry("m::f", "expires = 1/2/2030"), "Write a date as YYYY-MM-DD"),
        (entry("m::.*", "permanent = true"), "no regular expressions"),
        (entry("m::f", "permanent = true", "rules = ['removed']"), "there is no rule 'removed'"),
        (entry("m::f", "permanent = true", "rules = []"), "'rules' is empty"),
        (entry("m::f", PIN[0], "becomes = 'gone'"), "'becomes' must be a schema or 'removed'"),
        (entry("m::g", *PIN), "a schema of m::f, which op = 'm::g' does not match"),
        (entry("m::f", *PIN).replace("[[allow]]", "[allow]"), "headed [[allow]]"),
        (entry("m::f", *PIN).replace("[[allow]]", ""), "must start with a line that reads [[allow]]"),
    ],
)
def test_a_wrong_entry_is_refused(project, text, says):
    assert says in project.sides(KEEP, KEEP).write({"a.toml": text}).refusal(ALLOW)


@pytest.mark.parametrize(
    ("old_tags", "new_tags", "flag"), [("core", "core", ""), ("", "core", ""), ("", "", "--protect m::f")]
)
def test_a_protected_operator_needs_an_entry_that_says_so(project, old_tags, new_tags, flag):
    upgrader = "# upgrader: m::f(int a) -> ()"
    project.sides(
        ours(f"{f('int a')}\n# tags: m::f {old_tags}"), ours(f"{f('int b')}\n# tags: m::f {new_tags}\n{upgrader}")
    )
    assert project.write({"a.toml": entry("m::f", *PIN)}).broken(f"{ALLOW} {flag}") == {"m::f"}
    assert project.notices(f"{ALLOW} {flag}") == ["upgrader-refused", "operator-protected"]
    assert project.write({"a.toml": entry("m::f", *PIN, "protected = true")}).broken(f"{ALLOW} {flag}") == set()


def test_a_pinned_change_does_not_cover_a_dropped_tag(project):
    project.sides(ours(f"{f('int a')}\n# tags: m::f core"), ours(f("int b")))
    findings = project.write({"a.toml": entry("m::f", *PIN, "protected = true")}).report(ALLOW)["findings"]
    assert {x["rule"]: x["status"] for x in findings} == {"argument-renamed": "allowed", "core-tag-dropped": "open"}
    assert project.run("allow add new.txt --against old.txt --reason r --protected").status == 0
    assert project.broken() == set()


def test_a_pattern_that_protects_nothing_is_pointed_out(project):
    assert project.sides(KEEP, KEEP).notices(f"{CHECK} --protect m::kep --protect m::keep") == ["protect-unused"]


@pytest.mark.parametrize(
    ("baseline", "default", "torch"),
    [
        (ours(f("int a")), "upgraded", "upgraded"),
        (ours(f"{f('int a')}\n# upgrader: m::f(int a) -> ()"), "open", "upgraded"),
        (f("int a"), "open", "upgraded"),
        (ours(f("Layout a")), "open", "upgraded"),
        (ours(f("int a=1")), "open", "open"),
    ],
)
def test_upgraders(project, baseline, default, torch):
    project.sides(baseline, ours(f"{f('int b')}\n# upgrader: m::f(int  a) -> ()"))
    assert (project.statuses()["m::f"], project.statuses(f"{CHECK} --profile torch")["m::f"]) == (default, torch)


def test_a_plain_dump_cannot_hide_that_a_removed_operator_was_core(project):
    keep = "aten::abs(Tensor self) -> Tensor\n"
    gone = "aten::randperm(SymInt n) -> Tensor\naten::qr(Tensor self) -> Tensor"
    project.sides(keep + gone, ours(keep)).write({"a.toml": entry("aten::*", "permanent = true")})
    (warning,) = project.notices(ALLOW, "core-untagged")
    assert warning.startswith("aten::randperm is a core operator")
    # A baseline with tags knows better than the releases do.
    assert project.sides(ours(keep + gone), ours(keep)).notices(ALLOW) == []
    project.sides(keep + gone, keep).write({"a.toml": ""})
    assert project.run(f"{ALLOW.replace('check', 'allow add')} --reason r --protected").status == 0
    assert (project.broken(ALLOW), project.notices(ALLOW)) == (set(), [])
