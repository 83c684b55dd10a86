"""Reads snapshots: PyTorch's dumps, and ours, which carry more in comments."""

from __future__ import annotations

import re
from collections import defaultdict
from itertools import pairwise

from schemacheck import limits
from schemacheck.errors import Error, SchemaError, placed, raise_all
from schemacheck.library.declarations import Declaration, Unresolved
from schemacheck.library.places import Location, Origin
from schemacheck.library.side import BUILT, Side
from schemacheck.schema.names import is_name, outline
from schemacheck.schema.parser import parse
from schemacheck.schema.spelling import Spelling
from schemacheck.schema.values import ENUMS, operator_name

HEADER = "# schemacheck snapshot"
FORMAT = 1
END = "# end"

_STRAYS = {
    "<<<<<<<": "this is a merge conflict marker. Resolve the conflict, or write the snapshot again",
    "version https://git-lfs": "this is a Git LFS pointer, not the snapshot. Run `git lfs pull`",
    "<!doctype": "this is a web page, not a snapshot. The download may have failed",
    "<html": "this is a web page, not a snapshot. The download may have failed",
}
Lines = list[tuple[int, str]]


def read_snapshot(text: str, path: str, revision: str | None, side: Side) -> None:
    lines: Lines = []
    comments: Lines = []
    for number, line in enumerate(text.split("\n"), 1):
        if line := line.strip():
            (comments if line[0] == "#" else lines).append((number, line))
    records = _records(comments, path, revision)
    known = {word for _, words in records["records"] for word in words.split()}
    origin = Origin(
        path, revision, _spelling(records, text, path), has_tags="tags" in known, in_order=_is_raw_dump(lines)
    )
    tagged = [value.partition(" ") for _, value in records["tags"]]
    sets = {words: frozenset(words.split()) for words in {words for _, _, words in tagged}}
    tags = {name: sets[words] for name, _, words in tagged}
    side.kinds.add(BUILT)
    side.add(declare(lines, origin, tags))
    for number, name in records["name-only"]:
        if not is_name(name):
            raise Error(f"{Location(path, number, revision)}: expected an operator's name after 'name-only:'")
        side.add([Declaration(name, None, origin, number, tags.get(name, frozenset()))])
    side.credits += [credit for _, credit in records["credit"]]
    if "upgraders" in known:
        side.upgraders = (side.upgraders or set()) | {schema for _, schema in records["upgrader"]}
    if "unresolved" in known:
        gaps = [_unresolved(value, Location(path, number, revision)) for number, value in records["unresolved"]]
        side.unresolved = (side.unresolved or []) + gaps


def declare(lines: Lines, origin: Origin, tags: dict[str, frozenset[str]]) -> list[Declaration]:
    """A line is parsed here only if its outline is unusual. The rest wait until they turn out to differ."""
    declarations = []
    errors: list[Error] = []
    untagged: frozenset[str] = frozenset()
    for number, line in lines:
        try:
            name = (len(line) <= limits.SCHEMA_CHARACTERS and outline(line)) or operator_name(parse(line))
        except SchemaError as error:
            place = str(Location(origin.path, number or None, origin.revision))
            stray = next((why for start, why in _STRAYS.items() if line.lower().startswith(start)), None)
            errors.append(Error(f"{place}: {stray}") if stray else placed(error, place))
            if stray or len(errors) > limits.PROBLEMS_SHOWN:
                break
        else:
            declarations.append(Declaration(name, line, origin, number or None, tags.get(name, untagged)))
    if errors:
        raise_all(errors + _other_errors(declarations, len(errors)))
    return declarations


def _is_raw_dump(lines: Lines) -> bool:
    """PyTorch dumps names in the order of a hash table, and each name's overloads in the order of registration.

    A file that was sorted, in any locale, or written by hand says nothing about that order.
    """
    namespaces = [line.partition("::")[0] for _, line in lines[:2000] if "::" in line]
    return sum(one != other for one, other in pairwise(namespaces)) > 2 * len(set(namespaces)) + 20


def _other_errors(declarations: list[Declaration], found: int) -> list[Error]:
    """The run fails in any case, so the lines that would have waited are parsed too, to name all at once."""
    errors: list[Error] = []
    for declaration in declarations:
        if found + len(errors) > limits.PROBLEMS_SHOWN:
            break
        if error := declaration.parse_error():
            errors.append(error)
    return errors


def _records(comments: Lines, path: str, revision: str | None) -> defaultdict[str, Lines]:
    """The `# key: value` comments between our header and its end. Any other comment means nothing."""
    records: defaultdict[str, Lines] = defaultdict(list)
    opened = False
    for number, written in comments:
        comment = written if written.isascii() else re.sub(r"\s", " ", written)
        if header := comment.startswith(HEADER) and re.fullmatch(r" +([0-9]+)", comment[len(HEADER) :]):
            if header[1] != str(FORMAT):
                raise Error(
                    f"{Location(path, number, revision)}: the snapshot has format {header[1]}, "
                    f"and this schemacheck reads format {FORMAT}. Upgrade schemacheck"
                )
            if opened:
                break
            opened = True
        elif comment == END:
            opened = False
        elif opened:
            key, _, value = comment[2:].partition(": ")
            records[key].append((number, value))
    if opened:
        place = Location(path, None, revision)
        raise Error(f"{place}: the snapshot is cut short: it has no '{END}' line. Fetch or write it again")
    return records


def _spelling(records: defaultdict[str, Lines], text: str, path: str) -> Spelling:
    stated = []
    for number, word in records["spelling"]:
        if word.upper() not in Spelling.__members__:
            raise Error(f"{path}:{number}: expected the spelling 'legacy', 'printed' or 'declared'")
        stated.append(Spelling[word.upper()])
    return min(stated) if stated else printed_spelling(text)


def printed_spelling(text: str) -> Spelling:
    """Before 1.13, PyTorch put brackets round every return, and printed its enums as `int`."""
    if any(name in text for name in ENUMS) or ") -> Tensor" in text:
        return Spelling.PRINTED
    return Spelling.LEGACY if ") -> (Tensor)" in text else Spelling.PRINTED


def _unresolved(record: str, location: Location) -> Unresolved:
    digest, _, rest = record.partition(" ")
    name, _, reason = rest.partition(" ")
    return Unresolved(location, reason, digest, name if name != "-" else None)
