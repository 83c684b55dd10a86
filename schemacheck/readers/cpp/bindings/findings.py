"""Collects what the walks find."""

from __future__ import annotations

from msgspec import Struct, field
from msgspec.structs import replace

from schemacheck.library.conditions import ALWAYS, Condition
from schemacheck.library.places import Location
from schemacheck.readers.cpp.language.definitions import Definitions
from schemacheck.readers.cpp.language.tokens import Token
from schemacheck.readers.cpp.signatures.bindings import Bindings
from schemacheck.readers.reading import Found, Gap


class Doubt(Struct, frozen=True):
    """A gap, with what is needed to tell when it changes."""

    gap: Gap
    condition: Condition = ALWAYS
    # The names that it depends on, and the file that is compiled to give them a meaning.
    names: frozenset[str] = frozenset()
    compiled_path: str = ""
    # A macro that it uses, and whose definition the file was not seen to include.
    unknown_macro: str = ""


class _Place(Struct, frozen=True):
    """Tells a token from all others, whichever file it was read through."""

    path: str
    offset: int
    text: str


class _Stray(Struct, frozen=True):
    doubt: Doubt
    # The token that excuses it by being claimed, if any does.
    place: _Place | None


class Findings(Struct):
    # By the place of the call as well, since one line may declare one schema twice.
    schemas: dict[tuple[Found, _Place], Found] = field(default_factory=dict)
    stand_ins: list[Found] = field(default_factory=list)
    bindings: Bindings = field(default_factory=Bindings)
    # Where kernels may be registered by code that cannot be followed.
    unread_kernels: list[Location] = field(default_factory=list)
    # The files that were read where they are included, so that what they lack on their own is no gap.
    fragments: set[str] = field(default_factory=set)
    _doubts: list[Doubt] = field(default_factory=list)
    _strays: list[_Stray] = field(default_factory=list)
    _claimed: set[_Place] = field(default_factory=set)
    _unresolved_calls: set[_Place] = field(default_factory=set)

    def add_schema(self, found: Found, call: Token) -> None:
        self.schemas[found, _place_of(call)] = found

    def add_unresolved_call(self, call: Token) -> None:
        self._unresolved_calls.add(_place_of(call))

    def misread_in(self, earlier: Findings) -> frozenset[str]:
        """Its schemas from calls that are unresolved only here. Any other that we lack may have been switched off."""
        calls = self._unresolved_calls - earlier._unresolved_calls
        texts = {found.text for found, call in earlier.schemas if call in calls}
        return frozenset(texts - {found.text for found in self.schemas.values()})

    def add_doubt(self, doubt: Doubt) -> None:
        self._doubts.append(doubt)

    def add_stray(self, doubt: Doubt, unless_claimed: Token | None = None) -> None:
        """A doubt that is dropped if that token, or its whole file, turns out to be read as part of something else."""
        self._strays.append(_Stray(doubt, _place_of(unless_claimed) if unless_claimed else None))

    def claim(self, token: Token) -> None:
        self._claimed.add(_place_of(token))

    def absorb(self, other: Findings) -> None:
        self.schemas |= other.schemas
        self.stand_ins += other.stand_ins
        self.bindings.named += other.bindings.named
        self.bindings.classes += other.bindings.classes
        self.bindings.kernels += other.bindings.kernels
        self.unread_kernels += other.unread_kernels
        self.fragments |= other.fragments
        self._doubts += other._doubts
        self._strays += other._strays
        self._claimed |= other._claimed
        self._unresolved_calls |= other._unresolved_calls

    def watch_doubts(self, definitions: Definitions) -> None:
        self._doubts = [_watched(doubt, definitions) for doubt in self._doubts]
        self._strays = [replace(stray, doubt=_watched(stray.doubt, definitions)) for stray in self._strays]

    def settle_strays(self) -> None:
        """Once all files have been walked."""
        for stray in self._strays:
            if stray.doubt.gap.path not in self.fragments and stray.place not in self._claimed:
                self._doubts.append(stray.doubt)
        self._strays = []

    def gaps(self) -> list[Gap]:
        """Those that some build compiles."""
        return [doubt.gap for doubt in self._doubts if doubt.condition.can_hold()]


def _watched(doubt: Doubt, definitions: Definitions) -> Doubt:
    """Gives the gap a spelling that changes when its condition does, or anything that it names."""
    parts = [doubt.gap.spelling]
    if doubt.condition != ALWAYS:
        parts.append(f"if {doubt.condition.sorted()}")
    if doubt.names:
        parts += definitions.behind(doubt.names, doubt.compiled_path)
    if doubt.unknown_macro:
        parts += definitions.macro_spellings(doubt.unknown_macro)
    return Doubt(replace(doubt.gap, spelling=" ".join(parts)), doubt.condition)


def _place_of(token: Token) -> _Place:
    return _Place(token.path, token.offset, token.text)
