"""The declarations of operators: those that were read, and those that could not be."""

from __future__ import annotations

from msgspec import Struct

from schemacheck.errors import SchemaError, placed
from schemacheck.library.conditions import ALWAYS, Condition
from schemacheck.library.places import Location, Origin
from schemacheck.schema.parser import parse
from schemacheck.schema.values import Signature


class Details(Struct, frozen=True):
    """What source code shows about a declaration beyond its schema. A snapshot shows none of it."""

    condition: Condition = ALWAYS
    # Names the C++ block or the Python library that holds the declaration. Empty where that is not certain.
    block: str = ""
    # For a schema that the compiler infers, the C++ name of each argument; an unnamed one is empty.
    parameter_names: tuple[str, ...] | None = None
    # False when the tags are given by an expression that could not be read.
    tags_known: bool = True
    # Why torch certainly refuses the declaration, where the schema's text cannot show that.
    refusal: str | None = None
    # The build macros that the operator's name was made from.
    name_macros: tuple[str, ...] = ()
    # It stands in one of the JIT's tables, whose schemas may have type variables.
    in_jit_table: bool = False


NO_DETAILS = Details()


class Declaration(Struct, frozen=True, eq=False):
    """One place that declares an operator. `text` is the schema as written, or None if only the name is known."""

    name: str
    text: str | None
    origin: Origin
    line: int | None
    tags: frozenset[str] = frozenset()
    details: Details = NO_DETAILS

    @property
    def location(self) -> Location:
        return Location(self.origin.path, self.line, self.origin.revision)

    @property
    def signature(self) -> Signature:
        try:
            return parse(self.text or self.name)
        except SchemaError as error:
            raise placed(error, str(self.location)) from None

    @property
    def known_signature(self) -> Signature | None:
        """None if only the name is known, or if the text does not parse."""
        try:
            return None if self.text is None else parse(self.text)
        except SchemaError:
            return None

    def parse_error(self) -> SchemaError | None:
        """Return the parse error, or None. Lines that two sides share are parsed lazily, so they may hold one."""
        if self.text is None:
            return None
        try:
            parse(self.text)
        except SchemaError as error:
            return placed(error, str(self.location))
        return None


class Unresolved(Struct, frozen=True):
    """A declaration whose schema cannot be known from the text."""

    location: Location
    reason: str
    # Changes whenever the declaration does.
    digest: str
    # The operator, if at least its name is known.
    name: str | None = None
    # For text that does not parse, the full error.
    failure: str | None = None
    # The names by which another side's copy of the file is found.
    file_keys: frozenset[str] = frozenset()
    # It stands for a whole Python file that the Python which runs us cannot parse.
    may_need_newer_python: bool = False
