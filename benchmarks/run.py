"""Measures speed, memory and growth, as ratios within one run. docs/performance.md has the method."""

import argparse
import re
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import checkouts
import models
import python_trees
import trees
from timing import ROOT, Command, print_heading, print_row, race

OLD, NEW = (ROOT / "schemas" / f"torch-{version}.txt" for version in ("2.13.0", "2.14.1"))
PARTS = ("speed", "growth", "models")
USUAL_TREES = (ROOT.parent / "executorch", ROOT.parent / "FBGEMM")
# Growth is measured from this many files to ten times as many.
FILES = 200


class Row(NamedTuple):
    title: str
    one: Command
    other: Command


def schemacheck(*words: object, folder: Path = ROOT, cache: Path | None = None) -> Command:
    return Command([sys.executable, "-m", "schemacheck", *map(str, words), "--no-config"], folder, cache)


def peer(old: Path = OLD, new: Path = NEW) -> Command:
    return Command([sys.executable, str(ROOT / "benchmarks" / "peer.py"), str(old), str(new)])


def tree_rows(checkout: Path, scratch: Path) -> Iterator[Row]:
    copy = checkouts.copy(checkout, scratch)
    cold = schemacheck("check", "--against", "git:HEAD~1", folder=copy)
    yield Row(f"{checkout.name} against its parent, no cache", cold, peer())
    declaring = checkouts.declaring_files(copy)
    if not declaring:
        return
    edited = {"The same, again after one edit": declaring[len(declaring) // 2]}
    edited["The same, with the edit in the file that declares most"] = declaring[-1]
    for title, path in edited.items():
        yield Row(title, cold._replace(cache=scratch / "cache", prepare=checkouts.editor_of(path)), peer())


def file_rows(data: Path, scratch: Path) -> Iterator[Row]:
    # The readings of source files are cached, so those runs get a folder that holds only the parser's tables.
    usual = schemacheck("check", NEW, "--against", OLD, cache=scratch / "tables")
    yield Row("Two snapshots, the usual change", usual, peer())
    yield Row("The same, on the first run after installing", usual._replace(cache=None), peer())
    old, new = (data / "snapshots" / f"torch-{version}.txt" for version in ("1.12.1", "1.13.1"))
    if are_there(old, new):
        command = schemacheck("check", new, "--against", old, cache=usual.cache)
        yield Row("Two snapshots in which nearly every line differs", command, peer(old, new))
    old, new = (data / "native" / f"torch-{version}.yaml" for version in ("2.13.0", "2.14.1"))
    if are_there(old, new):
        command = schemacheck("check", new, "--against", old, cache=usual.cache)
        yield Row("Two `native_functions.yaml`", command._replace(prepare=lambda: forget_readings(scratch)), peer())


def forget_readings(scratch: Path) -> None:
    for path in scratch.glob("tables/schemacheck/*"):
        if not path.name.startswith("tables-"):
            path.unlink()


def are_there(*paths: Path) -> bool:
    missing = [path for path in paths if not path.exists()]
    if missing:
        print(f"Skipping the rows that need {missing[0]}. See --help.", file=sys.stderr)
    return not missing


def speed_rows(options: argparse.Namespace, scratch: Path) -> Iterator[Row]:
    for checkout in options.tree or USUAL_TREES:
        if are_there(checkout):
            yield from tree_rows(checkout.resolve(), scratch)
    yield from file_rows(options.data.resolve(), scratch)


def scaled_snapshots(folder: Path, times: int) -> Command:
    """The two snapshots and an allowlist of some 500 entries, `times` over, under other namespaces."""
    old, new = (re.findall(r"(?m)^\w+::.*", path.read_text()) for path in (OLD, NEW))
    names = sorted({line.partition("(")[0] for line in old})[::9]
    patterns = [name + "*" * (index % 2) for index, name in enumerate(names)]
    texts = {"old.txt": "", "new.txt": "", "allow.toml": ""}
    for copy in range(times):
        texts["old.txt"] += "".join(f"n{copy}_{line}\n" for line in old)
        texts["new.txt"] += "".join(f"n{copy}_{line}\n" for line in new)
        texts["allow.toml"] += "".join(
            f'[[allow]]\nop = "n{copy}_{pattern}"\nreason = "Internal."\npermanent = true\n' for pattern in patterns
        )
    trees.write_tree(folder, texts)
    return schemacheck("check", "new.txt", "--against", "old.txt", "--allowlist", "allow.toml", folder=folder)


def growth_rows(scratch: Path) -> Iterator[Row]:
    yield Row("Snapshots and an allowlist", scaled_snapshots(scratch / "1", 1), scaled_snapshots(scratch / "10", 10))
    for title, generate in (trees.SHAPES | python_trees.SHAPES).items():
        commands = []
        for count in (FILES, 10 * FILES):
            folder = scratch / f"{generate.__name__}-{count}"
            trees.write_tree(folder, generate(count))
            commands.append(schemacheck("lint", folder=folder))
        yield Row(title, *commands)


def model_rows(scratch: Path) -> Iterator[Row]:
    for contests in (models.against_loading, models.against_tiny_weights):
        for contest in contests(scratch):
            cache = scratch / "tables"
            yield Row(contest.title, Command(contest.one, cache=cache), Command(contest.other, cache=cache))


def print_races(rows: Iterator[Row], rounds: int) -> None:
    for row in rows:
        one, other = race(row.one, row.other, rounds)
        ratios = (other.seconds / one.seconds, other.mebibytes / one.mebibytes)
        print_row(row.title, one, other, *(f"{ratio:.2f}" for ratio in ratios))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    data_help = "a folder with snapshots/torch-VERSION.txt and native/torch-VERSION.yaml"
    tree_help = "a git checkout to check against its parent commit; by default ../executorch and ../FBGEMM"
    parser.add_argument("--data", type=Path, default=ROOT.parent / "shared" / "data", help=data_help)
    parser.add_argument("--tree", type=Path, action="append", help=tree_help)
    parser.add_argument("--only", choices=PARTS, action="append", help="run only this table")
    parser.add_argument("--rounds", type=int, default=7)
    options = parser.parse_args()
    parts = options.only or PARTS
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        if "speed" in parts:
            print_heading("Speed", "Work", "schemacheck", "The peer", "Times faster", "Times smaller")
            print_races(speed_rows(options, scratch), options.rounds)
        if "growth" in parts:
            print_heading("Growth", "Input", "Once", "Ten times", "Times the time", "Times the memory")
            print_races(growth_rows(scratch), min(options.rounds, 3))
        if "models" in parts:
            print_heading("Saved models", "Work", "schemacheck", "Compared with", "Times faster", "Times smaller")
            print_races(model_rows(scratch), options.rounds)


if __name__ == "__main__":
    main()
