import gzip

import pytest

from schemacheck import limits
from tests.support.project import CHECK, cpp

FINE = "m::f() -> ()"
ENTRY = "- func: f() -> ()\n"
BOMB = "".join(f"  k{n}: &k{n} [*k{n - 1}, *k{n - 1}, *k{n - 1}]\n" for n in range(1, 40))
PAST = {
    "unpacked": ("x.txt", lambda: gzip.compress(bytes(limits.UNPACKED_BYTES + 1), 1), "64 MiB"),
    "file": ("x.txt", lambda: bytes(limits.FILE_BYTES + 1), "64 MiB"),
    "line": ("x.txt", lambda: f"m::f(int {'k' * limits.SCHEMA_CHARACTERS}) -> ()", "262144 characters"),
    "tuples": ("x.txt", lambda: f"m::f({'(' * 5000}int{')' * 5000} k) -> ()", "32"),
    "lists in source": ("x.cpp", lambda: cpp(f"f(int{'[]' * 5000} k) -> ()"), "32"),
    "union": ("x.txt", lambda: f"m::f(Union({', '.join(f'T{n}' for n in range(99))}) k) -> ()", "64"),
    "default": ("x.txt", lambda: "m::f(int[999999999] k=1) -> ()", "1024 times"),
    "digits": ("x.txt", lambda: f"m::f(int k={'9' * 5000}) -> ()", "400 characters"),
    "one name": ("x.txt", lambda: "".join(f"m::f(int k{n}) -> ()\n" for n in range(999)), "128"),
    "yaml depth": ("x.yaml", lambda: f"{ENTRY}  k: {'[' * 100}{']' * 100}", "64"),
    "yaml brackets": ("x.yaml", lambda: f"{ENTRY}  k: {'[' * 9999}", "64"),
    "yaml aliases": ("x.yaml", lambda: f"{ENTRY}  k0: &k0 [a]\n{BOMB}", "1,000,000"),
    "toml depth": ("schemacheck.toml", lambda: f"only = {'[' * 9999}", "64"),
    "toml keys": ("schemacheck.toml", lambda: f"{'a.' * 99999}a = 1", "64"),
}


@pytest.mark.parametrize(("name", "content", "limit"), PAST.values(), ids=PAST)
def test_past_a_limit_the_answer_names_it(project, name, content, limit):
    said = project.write({"old.txt": FINE, name: content()}).refusal(f"check {name} --against old.txt")
    assert name in said and f"the limit of {limit}" in said


def test_thousands_of_overloads_and_of_renames(project):
    old, new = ("".join(f"m::f.{prefix}{n}(int k{n}) -> ()\n" for n in range(5000)) for prefix in "ab")
    findings = project.sides(old, new).report()["findings"]
    assert len(findings) == 5000 and "`m::f.b0` is new" in findings[0]["message"]


def test_thousands_of_arguments_give_a_bounded_report_that_hides_none(project):
    def schema(last):
        return f"m::f({''.join(f'int k{n}={last and 2}, ' for n in range(1999))}int z={last}) -> ()"

    findings = project.sides(schema(0), schema(3)).write({"base.txt": schema(4)}).report()["findings"]
    assert len(findings) == 20 and findings[-1]["message"].endswith("and 1,974 more.")
    assert project.broken(f"{CHECK} --base base.txt") == {"m::f"}
