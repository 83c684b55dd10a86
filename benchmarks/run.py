"""Times whole processes side by side, in turn, and prints ratios. docs/performance.md has the method."""

import argparse
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parent.parent
OLD, NEW = (ROOT / "schemas" / f"torch-{version}.txt" for version in ("2.13.0", "2.14.1"))


class Command(NamedTuple):
    words: list[str]
    folder: Path = ROOT
    cold: bool = False


class Cost(NamedTuple):
    seconds: float
    mebibytes: float


def ours(*words: object, folder: Path = ROOT) -> Command:
    return Command([sys.executable, "-m", "schemacheck", "check", "--no-config", *map(str, words)], folder)


def peer(old: Path, new: Path) -> Command:
    return Command([sys.executable, str(ROOT / "benchmarks" / "peer.py"), str(old), str(new)])


def run_once(command: Command) -> Cost:
    # An installed package has its bytecode, so the warm-up run must be let write it.
    env = {key: value for key, value in os.environ.items() if key != "PYTHONDONTWRITEBYTECODE"}
    with tempfile.TemporaryDirectory() as empty, tempfile.TemporaryFile() as errors:
        env |= {"XDG_CACHE_HOME": empty} if command.cold else {}
        start = time.perf_counter()
        process = subprocess.Popen(command.words, cwd=command.folder, env=env, stdout=subprocess.DEVNULL, stderr=errors)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        errors.seek(0)
        if process.returncode not in (0, 1) or b"Traceback" in errors.read():
            sys.exit(f"This did not give a verdict: {' '.join(command.words)}")
    return Cost(seconds, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10))


def race(title: str, one: Command, other: Command, rounds: int) -> None:
    """One round to warm up, and then the medians."""
    costs = [(run_once(one), run_once(other)) for _ in range(rounds + 1)][1:]
    first, second = (Cost(*map(statistics.median, zip(*side, strict=True))) for side in zip(*costs, strict=True))
    cells = [f"{cost.seconds:.2f} s, {cost.mebibytes:.0f} MiB" for cost in (first, second)]
    ratios = f"{second.seconds / first.seconds:.1f} | {second.mebibytes / first.mebibytes:.1f}"
    print(f"| {title} | {cells[0]} | {cells[1]} | {ratios} |", flush=True)


def scaled(folder: Path, times: int) -> Command:
    """The two snapshots and an allowlist of some 500 entries, `times` over, under other namespaces."""
    texts = [re.findall(r"(?m)^\w+::.*", path.read_text()) for path in (OLD, NEW)]
    names = sorted({line.partition("(")[0] for line in texts[0]})[::9]
    patterns = [name + "*" * (index % 2) for index, name in enumerate(names)]
    entries = [f'[[allow]]\nop = "PREFIX{op}"\nreason = "Internal."\npermanent = true' for op in patterns]
    files = {"old.txt": texts[0], "new.txt": texts[1], "allow.toml": entries}
    for name, lines in files.items():
        marked = [line if "PREFIX" in line else f"PREFIX{line}" for line in lines]
        copies = (line.replace("PREFIX", f"n{copy}_") for copy in range(times) for line in marked)
        (folder / f"{times}-{name}").write_text("\n".join(copies))
    words = f"{times}-new.txt --against {times}-old.txt --allowlist {times}-allow.toml"
    return ours(*words.split(), folder=folder)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    data_help = "a folder with snapshots/torch-VERSION.txt and native/torch-VERSION.yaml"
    parser.add_argument("--data", type=Path, default=ROOT.parent / "shared" / "data", help=data_help)
    parser.add_argument("--tree", type=Path, help="a git checkout, such as FBGEMM, to check against its parent commit")
    parser.add_argument("--rounds", type=int, default=7)
    options = parser.parse_args()
    usual, yardstick = ours(NEW, "--against", OLD), peer(OLD, NEW)
    dumps = [options.data.resolve() / "snapshots" / f"torch-{version}.txt" for version in ("1.12.1", "1.13.1")]
    yamls = [options.data.resolve() / "native" / f"torch-{version}.yaml" for version in ("2.13.0", "2.14.1")]
    rows = [
        ("2.13.0 to 2.14.1", usual, yardstick, True),
        ("The same, on a first run with no cache", usual._replace(cold=True), yardstick, True),
        ("1.12.1 to 1.13.1", ours(dumps[1], "--against", dumps[0]), peer(*dumps), all(map(Path.exists, dumps))),
        ("`native_functions.yaml`", ours(yamls[1], "--against", yamls[0]), yardstick, all(map(Path.exists, yamls))),
        (
            "A whole tree against its parent",
            ours("--against", "git:HEAD~1", folder=options.tree),
            yardstick,
            options.tree,
        ),
    ]
    print("| Work | schemacheck | Compared with | Time ratio | Memory ratio |\n|---|---|---|---|---|")
    for title, one, other, available in rows:
        if available:
            race(title, one, other, options.rounds)
        else:
            print(f"| {title} | not run: see --help for its input | | | |")
    with tempfile.TemporaryDirectory() as folder:
        race("Ten times the schemas and allowlist", scaled(Path(folder), 1), scaled(Path(folder), 10), options.rounds)


if __name__ == "__main__":
    main()
