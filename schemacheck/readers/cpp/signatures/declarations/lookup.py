"""Looks a name up, and follows aliases and templates until a type is in plain terms.

A name may be declared in each arm of an `#if`. Where the arms give different answers, the lookup raises
`UndecidedError`, and `builds` asks again with the condition taken as true and as false.
"""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterable, Iterator, Sequence

from msgspec import Struct
from msgspec.structs import replace

from schemacheck.library.conditions import ALWAYS, Condition, any_of
from schemacheck.readers.cpp.language.logic import both
from schemacheck.readers.cpp.signatures.declarations import outline as kinds
from schemacheck.readers.cpp.signatures.declarations import syntax, types
from schemacheck.readers.cpp.signatures.declarations.namespaces import Namespaces, Path
from schemacheck.readers.cpp.signatures.declarations.parsing import parse_statement
from schemacheck.readers.cpp.signatures.declarations.scopes import (
    Block,
    Level,
    Scope,
    TemplateArguments,
    scope_at,
    scope_of_site,
)
from schemacheck.readers.cpp.signatures.declarations.syntax import (
    Compound,
    Declared,
    FunctionSyntax,
    Literal,
    Name,
    NamePart,
    Syntax,
    plain_name,
)
from schemacheck.readers.cpp.signatures.declarations.translation import Inclusion, Site, Translation
from schemacheck.readers.cpp.signatures.declarations.types import (
    CppType,
    UnknownError,
    unknown_type,
    with_arguments,
)

_FUNDAMENTAL = re.compile(r"(?:(?:void|bool|char|short|int|long|signed|unsigned|float|double)\b ?)+")
_QUALIFIED_FUNCTION = re.compile(r"\b((?>\w++\s*+::\s*+)++)~?\w++\s*+\(")
_TYPE_KINDS = (syntax.ALIAS, syntax.CLASS, syntax.SPECIALIZATION, syntax.IMPORT)
# Far above real code. It ends a lookup in aliases or templates that go round in a circle.
_MOST_STEPS = 5000


class UndeclaredError(UnknownError):
    """No declaration of a name is in the tree."""


class UndecidedError(Exception):
    def __init__(self, condition: Condition) -> None:
        super().__init__(condition)
        self.condition = condition


class Candidate(Struct, frozen=True):
    """A declaration that a name may mean."""

    declared: Declared
    site: Site
    # Where the names in the declaration are looked up from.
    scope: Scope
    condition: Condition
    # The class that it is a member of.
    owner: CppType | None = None

    @property
    def full_name(self) -> Path:
        if self.owner is not None:
            return (*self.owner.name.split("::"), self.declared.name)
        return (*self.scope.namespace, self.declared.name)


class Given(Struct, frozen=True):
    """A name that needs no declaration read: a namespace, a template's parameter, or one from outside the tree."""

    meaning: Path | CppType
    condition: Condition = ALWAYS


Found = Candidate | Given


class Unit:
    """A translation unit with what has been worked out about it."""

    def __init__(self, translation: Translation) -> None:
        self.translation = translation
        self.namespaces = Namespaces(translation)
        # By what is written, its scope's `key_for_types`, and the condition that is assumed.
        self.types: dict[tuple[Syntax, Hashable, Condition], CppType] = {}
        # What a statement declares, by its site, the word, whether a type is wanted, and the condition that is assumed.
        self.candidates: dict[tuple[Site, str, bool, Condition], list[Candidate]] = {}
        # One declaration of each class that has been met, from which its definitions are found.
        self.classes: dict[tuple[str, str], Candidate] = {}


class Lookup:
    """Answers questions about one unit, for the builds in which `assumed` holds."""

    def __init__(self, unit: Unit, assumed: Condition) -> None:
        self._unit, self._assumed = unit, assumed
        self._steps = 0

    def scope_at(self, path: str, offset: int) -> Scope:
        inclusion = self._unit.translation.inclusion_at(path)
        if inclusion is None:
            raise UnknownError(f"{path} is not among the files that are included")
        _require_balanced(inclusion)
        scope = scope_at(inclusion, offset)
        # The body of `void Box::bind(Library& m) {` also sees the names in `Box`.
        outermost = scope.levels[-1] if scope.levels else None
        if isinstance(outermost, Block) and (
            match := _QUALIFIED_FUNCTION.search(outermost.heading.partition("(")[0] + "(")
        ):
            owner = self._qualifier(plain_name(match[1].rstrip(": \n")).parts, replace(scope, levels=()))
            if isinstance(owner, CppType):
                return replace(scope, levels=(*scope.levels, owner))
            return replace(scope, namespace=owner)
        return scope

    def count_step(self) -> None:
        self._steps += 1
        if self._steps > _MOST_STEPS:
            raise UnknownError("its declarations refer to one another too often")

    def values_named(self, name: Name, scope: Scope) -> list[Candidate]:
        """The functions or variables that a name may mean. There is at least one."""
        found = self._find(name.parts, scope, wants_type=False)
        candidates = [each for each in found if isinstance(each, Candidate)]
        if not candidates:
            raise UndeclaredError(f"no declaration of {name} is found")
        if len(candidates) < len(found):
            self.decide(found)
            raise UnknownError(f"{name} may also be declared outside the tree")
        return candidates

    def members_named(self, owner: CppType, word: str) -> list[Candidate]:
        """The same for a member of a class."""
        found = self._nearest(self._members(owner, word, wants_type=False), wants_type=False)
        candidates = [each for each in found if isinstance(each, Candidate)]
        if not candidates or len(candidates) < len(found):
            raise UndeclaredError(f"no declaration of {owner.name}::{word} is found")
        return candidates

    def is_in_namespace(self, name: Name, scope: Scope) -> bool:
        """Whether the name is certainly not that of a class's member."""
        return len(name.parts) == 1 or isinstance(self._qualifier(name.parts[:-1], scope), tuple)

    def decide(self, found: Iterable[Found]) -> None:
        """Has the question asked again for each build, if some of these are declared only in some builds."""
        for each in found:
            if not self._one_holds([each.condition]):
                raise UndecidedError(each.condition)

    def type_of(self, written: Syntax, scope: Scope) -> CppType:
        """A type that cannot be known has a `doubt`."""
        key = (written, scope.key_for_types, self._assumed)
        type_ = self._unit.types.get(key)
        if type_ is None:
            self.count_step()
            try:
                type_ = self._resolve(written, scope)
            except UnknownError as error:
                type_ = unknown_type(str(error))
            self._unit.types[key] = type_
        return type_

    def instantiated(self, candidate: Candidate, arguments: Sequence[CppType]) -> Scope:
        """The scope inside a declaration, in which the parameters of its template stand for `arguments`."""
        if candidate.declared.template is None:
            return candidate.scope
        scope = candidate.scope
        for index, parameter in enumerate(candidate.declared.template):
            if index < len(arguments) and not parameter.is_pack:
                type_ = arguments[index]
            elif parameter.default is not None:
                type_ = self.type_of(parameter.default, scope)
            else:
                type_ = unknown_type(f"the template parameter {parameter.name} has no known value")
            scope = scope.within(TemplateArguments(((parameter.name, type_),)))
        return scope

    def _resolve(self, written: Syntax, scope: Scope) -> CppType:
        if isinstance(written, Name):
            if _FUNDAMENTAL.fullmatch(written.parts[0].word):
                return CppType(written.parts[0].word)
            meaning = self._qualifier(written.parts, scope)
            if isinstance(meaning, CppType):
                return meaning
        elif isinstance(written, Literal):
            return CppType(written.text)
        elif isinstance(written, FunctionSyntax) and written.parameters is not None:
            parts = (written.result, *(parameter.type for parameter in written.parameters))
            return with_arguments(CppType(types.FUNCTION), tuple(self.type_of(part, scope) for part in parts))
        elif isinstance(written, Compound) and written.operator in (types.POINTER, types.REFERENCE):
            target = self.type_of(written.operands[0], scope).referred
            return with_arguments(CppType(written.operator), (target,))
        raise UnknownError("a type is computed")

    def _qualifier(self, parts: Sequence[NamePart], scope: Scope) -> Path | CppType:
        """The namespace or the type that a name means."""
        if len(parts) == 1 and not parts[0].word:
            return ()
        found = self._find(parts, scope, wants_type=True)
        written = Name(tuple(parts))
        arguments = tuple([self.type_of(argument, scope) for argument in parts[-1].arguments or ()])
        if not found:
            return with_arguments(unknown_type(f"the type {written} is not known", str(written)), arguments)
        if parts[-1].arguments is None and any(map(_is_template, found)):
            raise UnknownError(f"the arguments of the template {written} are not written")
        meaning, *others = [self._meaning(each, arguments) for each in found]
        if any(other != meaning for other in others):
            self.decide(found)
            raise UnknownError(f"{written} has several meanings")
        return meaning

    def _meaning(self, found: Found, arguments: tuple[CppType, ...]) -> Path | CppType:
        if isinstance(found, Given):
            if isinstance(found.meaning, CppType) and arguments:
                return with_arguments(found.meaning, arguments)
            return found.meaning
        if found.declared.kind == syntax.ALIAS:
            return self.type_of(found.declared.type, self.instantiated(found, arguments))

        private_to = found.owner.private_to if found.owner else ""
        if kinds.UNNAMED in found.scope.namespace or any(isinstance(level, Block) for level in found.scope.levels):
            private_to = found.site.inclusion.file.path
        type_ = CppType("::".join(found.full_name), private_to=private_to)
        if found.owner is not None and found.owner.arguments:
            raise UnknownError(f"{type_.name} is a class inside a template")
        self._unit.classes.setdefault((type_.name, private_to), found)
        return with_arguments(type_, arguments)

    def _find(self, parts: Sequence[NamePart], scope: Scope, *, wants_type: bool) -> list[Found]:
        self.count_step()
        word = parts[-1].word
        holder = self._qualifier(parts[:-1], scope) if len(parts) > 1 else None
        if isinstance(holder, CppType):
            return self._nearest(self._members(holder, word, wants_type=wants_type), wants_type=wants_type)

        def groups(sites: list[Site]) -> Iterator[list[Found]]:
            if holder is None:
                yield from self._in_levels(word, scope, wants_type=wants_type)
                site_groups = self._unit.namespaces.outward(sites, scope)
            else:
                site_groups = self._unit.namespaces.inside(sites, holder, scope.position)
            for group in site_groups:
                yield self._in_namespace(group, word, wants_type=wants_type)

        translation = self._unit.translation
        found = self._nearest(groups(translation.sites_named(word)), wants_type=wants_type)
        if not found and (generated := translation.generated_sites_named(word)):
            found = self._nearest(groups(generated), wants_type=wants_type)
        return found

    def _nearest(self, groups: Iterable[list[Found]], *, wants_type: bool) -> list[Found]:
        """The nearest declarations, and farther ones as long as the nearer are missing from some build."""
        found: list[Found] = []
        for group in groups:
            for each in group:
                if self._may_hold(each.condition):
                    found += self._imported(each, wants_type=wants_type)
            if found and self._one_holds([each.condition for each in found]):
                break
        return found

    def _may_hold(self, condition: Condition) -> bool:
        return condition is ALWAYS or not self._assumed.excludes(condition)

    def _one_holds(self, conditions: list[Condition]) -> bool:
        return conditions[0] is ALWAYS or self._assumed.implies(any_of(conditions))

    def _imported(self, found: Found, *, wants_type: bool) -> list[Found]:
        """Follows `using a::b;` to what it names."""
        if isinstance(found, Given) or found.declared.kind != syntax.IMPORT:
            return [found]
        name = found.declared.type
        assert isinstance(name, Name)
        targets = self._find(name.parts, found.scope, wants_type=wants_type)
        if not targets:
            return [Given(unknown_type(f"the type {name} is not known", str(name)), found.condition)]
        return [replace(target, condition=both(target.condition, found.condition)) for target in targets]

    def _in_namespace(self, sites: list[Site], word: str, *, wants_type: bool) -> list[Found]:
        # In torch's own tree the real declarations are there too, behind more macros than can be followed.
        sites = [site for site in sites if site.is_built_in] or sites
        found: list[Found] = []
        for site in sites:
            if site.statement.kind != kinds.NAMESPACE:
                found += self._declared_in_namespace(site, word, wants_type=wants_type)
            elif wants_type and (namespace := Given((*site.namespace, word))) not in found:
                found.append(namespace)
        return found

    def _in_levels(self, word: str, scope: Scope, *, wants_type: bool) -> Iterator[list[Found]]:
        for index, level in enumerate(scope.levels):
            if isinstance(level, TemplateArguments):
                yield [Given(type_) for name, type_ in level.types if name == word]
            elif isinstance(level, Block):
                yield self._in_block(level, word, scope, scope.levels[index:], wants_type=wants_type)
            elif level.name.rpartition("::")[2] == word:
                yield [Given(level)]
            else:
                yield from self._members(level, word, wants_type=wants_type)

    def _in_block(
        self, block: Block, word: str, scope: Scope, levels: tuple[Level, ...], *, wants_type: bool
    ) -> list[Found]:
        found: list[Found] = []
        for site in block.sites_named(word, scope.position):
            inner = Scope(scope.namespace, levels, site.position, site.position)
            found += self._declared_at(site, word, inner, wants_type=wants_type)
        if not found and block.has_parameter(word):
            raise UnknownError(f"{word} is a parameter of the code around the binding")
        return found

    def _members(self, owner: CppType, word: str, *, wants_type: bool) -> Iterator[list[Found]]:
        """A class's own members of that name, and then those of its bases."""
        self.count_step()
        own: list[Found] = []
        bases = []
        for definition in self._definitions(owner):
            outside = self.instantiated(definition, owner.arguments)
            bases += [(base, outside) for base in definition.declared.bases]
            inclusion = definition.site.inclusion
            for statement in inclusion.file.inside(definition.site.statement.body).by_name.get(word, ()):
                site = Site(inclusion, statement, in_class=True)
                members = self._declared_at(site, word, outside.within(owner), wants_type=wants_type)
                own += [replace(member, owner=owner) for member in members]
        yield own

        inherited: list[Found] = []
        for base, outside in bases:
            groups = self._members(self.type_of(base, outside), word, wants_type=wants_type)
            inherited += self._nearest(groups, wants_type=wants_type)
        yield inherited

    def _definitions(self, type_: CppType) -> list[Candidate]:
        """Where a class has its body. There may be one in each arm of an `#if`."""
        known = self._unit.classes.get((type_.name, type_.private_to))
        if known is None or type_.doubt:
            return []
        declarations = [known]
        if not known.scope.levels:
            word = known.declared.name
            sites = [
                site for site in self._unit.translation.sites_named(word) if site.namespace == known.scope.namespace
            ]
            for site in sites:
                if site != known.site:
                    declarations += self._declared_in_namespace(site, word, wants_type=True)
        if any(each.declared.kind == syntax.SPECIALIZATION for each in declarations):
            raise UnknownError(f"the template {type_.name} has specializations")
        return [each for each in declarations if each.declared.kind == syntax.CLASS and each.site.has_body]

    def _declared_in_namespace(self, site: Site, word: str, *, wants_type: bool) -> list[Candidate]:
        """A file's kernels name the same few types again and again, each time from another scope."""
        key = (site, word, wants_type, self._assumed)
        candidates = self._unit.candidates.get(key)
        if candidates is None:
            candidates = self._declared_at(site, word, scope_of_site(site), wants_type=wants_type)
            self._unit.candidates[key] = candidates
        return candidates

    def _declared_at(self, site: Site, word: str, scope: Scope, *, wants_type: bool) -> list[Candidate]:
        """Parses one statement. A definition such as `void a::f() {}` declares nothing, and is left out."""
        kind = site.statement.kind
        if kind != kinds.IMPORT and wants_type == (kind == kinds.VALUE):
            return []
        condition = site.condition
        if not self._may_hold(condition):
            return []
        _require_balanced(site.inclusion)
        if macro := self._unit.translation.macro_from_includer(site):
            raise UnknownError(f"a declaration of {word} depends on {macro}, which is set outside its header")
        candidates = []
        snippets = site.snippets()
        parsed = [parse_statement(snippet.text, site.in_class) for snippet in snippets]
        if not snippets or None in parsed:
            raise UnknownError(f"a declaration of {word} is not understood")
        for snippet, declarations in zip(snippets, parsed, strict=True):
            for declared in declarations or ():
                is_wanted = declared.kind == syntax.IMPORT or wants_type == (declared.kind in _TYPE_KINDS)
                if declared.name == word and is_wanted and not declared.qualifier:
                    candidates.append(Candidate(declared, site, scope, both(condition, snippet.condition)))
        return candidates


def _require_balanced(inclusion: Inclusion) -> None:
    if not inclusion.file.is_balanced:
        raise UnknownError(f"the braces of {inclusion.file.path.rpartition('/')[2]} do not match")


def _is_template(found: Found) -> bool:
    return isinstance(found, Candidate) and found.declared.template is not None
