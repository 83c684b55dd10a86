"""Reads snapshots: PyTorch's dumps, and ours, which carry more in comments."""

from __future__ import annotations

import os
import re
from collections import defaultdict
from collections.abc import Mapping
from itertools import pairwise

from schemacheck import files, limits
from schemacheck.errors import Error, SchemaError, placed, raise_all
from schemacheck.library.declarations import Declaration, Unresolved
from schemacheck.library.places import Location, Origin
from schemacheck.library.side import BUILT, Side
from schemacheck.readers.reading import Reading, Request
from schemacheck.schema.names import is_name, outline
from schemacheck.schema.parser import parse
from schemacheck.schema.spelling import Spelling
from schemacheck.schema.values import ENUMS, operator_name

HEADER = "# schemacheck snapshot"
FORMAT = 1
END = "# end"
# The record `reading` names the way in which the digests of unresolved declarations were made. The first had none.
READING = 2

_HEADER_LINE = re.compile(f"{HEADER} +([0-9]+)")
# How some lines start that people find where they expected a snapshot, and what to tell them.
_STRAY_LINES = {
    "<<<<<<<": "this is a merge conflict marker. Resolve the conflict, or write the snapshot again",
    "version https://git-lfs": "this is a Git LFS pointer, not the snapshot. Run `git lfs pull`",
    "<!doctype": "this is a web page, not a snapshot. The download may have failed",
    "<html": "this is a web page, not a snapshot. The download may have failed",
}
_START_OF_A_SCHEMA = re.compile(r"\W?\w+\s*(?:::|(?:\.\w+)?\(.*->)")
_LOG_LINE = re.compile(r"Warning:|WARNING|^INFO\b|^Traceback |^\[?[IWE][0-9]{3,4} ")
_NO_TAGS: frozenset[str] = frozenset()

# Each line with its number.
Lines = list[tuple[int, str]]
# The values of the `# key: value` comments, by key.
Records = defaultdict[str, Lines]


class SnapshotReader:
    def read(self, request: Request) -> Reading:
        side = Side("snapshot")
        for path in request.selected:
            place = request.tree.locate(path)
            with request.tree.open(path) as stream:
                data = files.read_stream(stream, str(place))
            read_snapshot(files.decode(data, str(place)), place.path, place.revision, side)
        return Reading(recorded=side)


def read_snapshot(text: str, path: str, revision: str | None, side: Side) -> None:
    """Add the operators of a snapshot to `side`, with all that its records say."""
    lines, comments = _split_off_comments(text)
    records = _read_records(comments, path, revision)
    recorded = {word for _, words in records["records"] for word in words.split()}
    spelling = _stated_spelling(records, path)
    if spelling is None:
        spelling = printed_spelling(text)
    origin = Origin(path, revision, spelling, has_tags="tags" in recorded, in_order=_is_raw_dump(lines))
    tags = _read_tags(records)

    side.kinds.add(BUILT)
    side.add(declare(lines, origin, tags))
    for number, name in records["name-only"]:
        if not _may_be_declared_name(name):
            raise Error(f"{Location(path, number, revision)}: expected an operator's name after 'name-only:'")
        side.add([Declaration(name, None, origin, number, tags.get(name, _NO_TAGS))])
    side.credits += [credit for _, credit in records["credit"]]
    if "upgraders" in recorded:
        side.upgraders = (side.upgraders or set()) | {schema for _, schema in records["upgrader"]}
    if "unresolved" in recorded:
        gaps = [_read_unresolved(value, Location(path, number, revision)) for number, value in records["unresolved"]]
        side.unresolved = (side.unresolved or []) + gaps
        side.has_earlier_digests |= not records["reading"]


def declare(lines: Lines, origin: Origin, tags: Mapping[str, frozenset[str]]) -> list[Declaration]:
    """A declaration for each line. A line numbered 0 stands in no file.

    A line is parsed here only if its outline is unusual. The rest wait until they turn out to differ.
    """
    declarations = []
    errors: list[Error] = []
    for number, line in lines:
        try:
            name = _operator_of(line)
        except SchemaError as error:
            place = str(Location(origin.path, number or None, origin.revision))
            explanation = _explain_stray(line) or _explain_log(number, line, lines)
            if explanation := explanation or _explain_other_kind(origin.path, lines):
                errors.append(Error(f"{place}: {explanation}"))
                break
            errors.append(placed(error, place))
            if len(errors) > limits.PROBLEMS_SHOWN:
                break
        else:
            declarations.append(Declaration(name, line, origin, number or None, tags.get(name, _NO_TAGS)))
    if errors:
        _raise_with_the_rest(errors, declarations)
    return declarations


def printed_spelling(text: str) -> Spelling:
    """The spelling of a dump. Before 1.13, PyTorch put brackets round every return, and printed its enums as `int`."""
    if any(name in text for name in ENUMS) or ") -> Tensor" in text:
        return Spelling.PRINTED
    if ") -> (Tensor)" in text:
        return Spelling.LEGACY
    return Spelling.PRINTED


def _split_off_comments(text: str) -> tuple[Lines, Lines]:
    lines: Lines = []
    comments: Lines = []
    for number, line in enumerate(map(str.strip, text.split("\n")), 1):
        if line.startswith("#"):
            comments.append((number, line))
        elif line:
            lines.append((number, line))
    return lines, comments


def _operator_of(line: str) -> str:
    if len(line) <= limits.SCHEMA_CHARACTERS and (name := outline(line)):
        return name
    return operator_name(parse(line))


def _may_be_declared_name(text: str) -> bool:
    """Source may declare a name that torch would refuse, such as `ns::3d`, and its snapshot holds that name."""
    return is_name(text) or ("::" in text and "(" not in text)


def _explain_stray(line: str) -> str | None:
    if "\x1b[" in line:
        return "this line has a terminal's colour codes in it. Write the dump straight to a file"
    for start, explanation in _STRAY_LINES.items():
        if line.lower().startswith(start):
            return explanation
    return None


def _explain_log(number: int, line: str, lines: Lines) -> str | None:
    """Such lines are not skipped: one of them could be a damaged schema, whose operator would go unchecked."""
    if _START_OF_A_SCHEMA.match(line):
        return None
    advice = "When you write a dump, keep stderr out of the file, or use `schemacheck snapshot torch: -o FILE`"
    first_schema = next((number for number, line in lines if outline(line)), 0)
    if number == lines[0][0] and first_schema:
        return f"this is a log or a title, not a schema. Delete the lines above line {first_schema}. {advice}"
    if _LOG_LINE.search(line):
        return f"this is a line of a log, not a schema. {advice}"
    return None


def _explain_other_kind(path: str, lines: Lines) -> str | None:
    """Every file that is named and that no other reader takes comes here, such as Cython or Rust."""
    suffix = os.path.splitext(path)[1]
    if suffix.lower() in ("", ".txt", ".gz") or any(_START_OF_A_SCHEMA.match(line) for _, line in lines):
        return None
    return f"this is not a snapshot, and {suffix} files are not read as source. schemacheck reads C++, Python and YAML"


def _raise_with_the_rest(errors: list[Error], declarations: list[Declaration]) -> None:
    """The run fails in any case, so the lines that would have waited are parsed too, to name all at once."""
    for declaration in declarations:
        if len(errors) > limits.PROBLEMS_SHOWN:
            break
        if error := declaration.parse_error():
            errors.append(error)
    raise_all(errors)


def _is_raw_dump(lines: Lines) -> bool:
    """PyTorch dumps names in the order of a hash table, and each name's overloads in the order of registration.

    A file that was sorted, in any locale, or written by hand says nothing about that order. In a raw dump the
    namespace changes from line to line far more often than there are namespaces.
    """
    namespaces = [line.partition("::")[0] for _, line in lines[:2000] if "::" in line]
    changes = sum(one != other for one, other in pairwise(namespaces))
    return changes > 2 * len(set(namespaces)) + 20


def _read_records(comments: Lines, path: str, revision: str | None) -> Records:
    """The `# key: value` comments between our header and its end. Any other comment means nothing."""
    records: Records = defaultdict(list)
    is_open = False
    for number, comment in comments:
        if not comment.isascii():
            # A web page or an editor may have turned blanks into no-break spaces.
            comment = re.sub(r"\s", " ", comment)
        if HEADER in comment and (header := _HEADER_LINE.fullmatch(comment)):
            if header[1] != str(FORMAT):
                raise Error(
                    f"{Location(path, number, revision)}: the snapshot has format {header[1]}, "
                    f"and this schemacheck reads format {FORMAT}. Upgrade schemacheck"
                )
            if is_open:
                break
            is_open = True
        elif comment == END:
            is_open = False
        elif is_open:
            key, _, value = comment[2:].partition(": ")
            records[key].append((number, value))
    if is_open:
        place = Location(path, None, revision)
        raise Error(f"{place}: the snapshot is cut short: it has no '{END}' line. Fetch or write it again")
    return records


def _stated_spelling(records: Records, path: str) -> Spelling | None:
    """Where several snapshots were joined into one file, the spelling that shows least."""
    stated = []
    for number, word in records["spelling"]:
        if word.upper() not in Spelling.__members__:
            raise Error(f"{path}:{number}: expected the spelling 'legacy', 'printed' or 'declared'")
        stated.append(Spelling[word.upper()])
    return min(stated, default=None)


def _read_tags(records: Records) -> dict[str, frozenset[str]]:
    tags = {}
    # Thousands of operators share a few dozen sets of tags.
    shared: dict[str, frozenset[str]] = {}
    for _, value in records["tags"]:
        name, _, words = value.partition(" ")
        if words not in shared:
            shared[words] = frozenset(words.split())
        tags[name] = shared[words]
    return tags


def _read_unresolved(record: str, location: Location) -> Unresolved:
    digest, _, rest = record.partition(" ")
    name, _, reason = rest.partition(" ")
    return Unresolved(location, reason, digest, None if name == "-" else name)
