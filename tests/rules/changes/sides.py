"""Sides that are built from declarations, so that a test of the rules depends on no reader."""

from schemacheck import parse
from schemacheck.library.conditions import ALWAYS
from schemacheck.library.declarations import Declaration, Details, Unresolved
from schemacheck.library.places import Location, Origin
from schemacheck.library.side import BUILT, SOURCE, Side
from schemacheck.rules.changes.sides import compare_sides
from schemacheck.rules.levels import make_levels
from schemacheck.schema.spelling import Spelling
from schemacheck.schema.values import operator_name


def declared(text, under=ALWAYS, path="ops.cpp", tags=(), **details):
    """A declaration in source code. A text with no arguments gives a name-only one."""
    origin = Origin(path, is_source=True, has_tags=True, in_order=True)
    if "(" not in text:
        return Declaration(text, None, origin, 1, frozenset(tags), Details(under, **details))
    return Declaration(operator_name(parse(text)), text, origin, 1, frozenset(tags), Details(under, **details))


def gap(digest, path="ops.cpp", name=None):
    return Unresolved(Location(path, 7), "the schema is computed", digest, name)


def source(*declarations, unresolved=()):
    side = Side("source", kinds={SOURCE}, unresolved=list(unresolved))
    side.add(declared(one) if isinstance(one, str) else one for one in declarations)
    return side


def dump(*texts):
    side = Side("dump", kinds={BUILT})
    origin = Origin("dump.txt", spelling=Spelling.PRINTED)
    side.add(Declaration(operator_name(parse(text)), text, origin, 1) for text in texts)
    return side


def findings(old, new, profile="default", **levels):
    levels = make_levels(profile, {name.replace("_", "-"): level for name, level in levels.items()})
    return [verdict.finding for verdict in compare_sides(old, new, levels) if verdict.finding.direction == "backward"]


def fired(old, new, profile="default", **levels):
    """The rules that fire, in one line. A `?` follows each that only warns."""
    marks = {"error": "", "warning": "?"}
    return " ".join(finding.rule + marks[finding.level] for finding in findings(old, new, profile, **levels))
