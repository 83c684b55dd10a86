"""Which statements a name can mean in a namespace, with `using namespace` taken into account as C++ does."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterator, Sequence

from msgspec import Struct
from msgspec.structs import replace

from schemacheck.readers.cpp.signatures.declarations import outline as kinds
from schemacheck.readers.cpp.signatures.declarations.parsing import parse_statement
from schemacheck.readers.cpp.signatures.declarations.scopes import Block, Scope, scope_of_site
from schemacheck.readers.cpp.signatures.declarations.translation import Position, Site, Translation

Path = tuple[str, ...]


class _Directive(Struct, frozen=True):
    """`using namespace target;`, written in the namespace `holder`."""

    holder: Path
    target: Path
    position: Position


class _Viewpoint(Struct, frozen=True):
    """All that decides which namespaces a place can see."""

    namespace: Path
    directives_before: int
    # What the directives in the blocks around it name.
    local_targets: tuple[Path, ...]


class Namespaces:
    def __init__(self, translation: Translation) -> None:
        self._translation = translation
        self._directives: dict[Path, list[_Directive]] = {}
        # In ascending order.
        self._directive_positions: list[Position] = []
        self._depths: dict[_Viewpoint, dict[Path, int]] = {}
        # Each is looked up with only the earlier ones in force, so this cannot go round in a circle.
        for site in translation.using_namespaces():
            target = self._target(site, scope_of_site(site))
            known = self._directives.setdefault(site.namespace, [])
            if all(directive.target != target for directive in known):
                known.append(_Directive(site.namespace, target, site.position))
                self._directive_positions.append(site.position)

    def outward(self, sites: Sequence[Site], scope: Scope) -> Iterator[list[Site]]:
        """Of the statements that declare one name, those that an unqualified use sees. The nearest come first."""
        sites = [site for site in sites if site.position < scope.position]
        if not sites:
            return
        directives_before = bisect_left(self._directive_positions, scope.position)
        viewpoint = _Viewpoint(scope.namespace, directives_before, self._local_targets(scope))
        if viewpoint not in self._depths:
            self._depths[viewpoint] = self._visible_namespaces(scope, viewpoint.local_targets)
        depths = self._depths[viewpoint]
        by_depth: dict[int, list[Site]] = {}
        for site in sites:
            if site.namespace in depths:
                by_depth.setdefault(depths[site.namespace], []).append(site)
        for depth in sorted(by_depth, reverse=True):
            yield by_depth[depth]

    def _visible_namespaces(self, scope: Scope, local_targets: Sequence[Path]) -> dict[Path, int]:
        """Each with the depth at which its names count as declared.

        For a nominated namespace, that is the depth of the nearest one that holds both it and the directive.
        """
        depths: dict[Path, int] = {}
        for depth in range(len(scope.namespace) + 1):
            holder = scope.namespace[:depth]
            depths[holder] = depth
            targets = self._targets(holder, scope.position)
            if holder == scope.namespace:
                targets += local_targets
            for target in self._with_their_own(targets, scope.position):
                depths[target] = max(depths.get(target, 0), _shared_length(holder, target))
        return depths

    def inside(self, sites: Sequence[Site], namespace: Path, position: Position) -> Iterator[list[Site]]:
        """The same for a use that is qualified: first the namespace's own, then those that it nominates."""
        sites = [site for site in sites if site.position < position]
        seen = {namespace}
        searched = [namespace]
        while searched and sites:
            if found := [site for site in sites if site.namespace in searched]:
                yield found
            searched = [target for path in searched for target in self._targets(path, position) if target not in seen]
            seen.update(searched)

    def _targets(self, holder: Path, position: Position) -> list[Path]:
        return [directive.target for directive in self._directives.get(holder, ()) if directive.position < position]

    def _with_their_own(self, targets: list[Path], position: Position) -> list[Path]:
        """These namespaces, and those that they nominate in turn."""
        found = list(targets)
        for target in found:
            found += [further for further in self._targets(target, position) if further not in found]
        return found

    def _local_targets(self, scope: Scope) -> tuple[Path, ...]:
        targets = []
        for level in scope.levels:
            if isinstance(level, Block) and level.outline.using_namespaces:
                sites = [Site(level.inclusion, statement) for statement in level.outline.using_namespaces]
                outside = replace(scope, levels=())
                targets += [self._target(site, outside) for site in sites if site.position < scope.position]
        return tuple(targets)

    def _target(self, directive: Site, scope: Scope) -> Path:
        """The namespace that a `using namespace` names."""
        statement = directive.statement
        written = statement.names[0]
        if directive.inclusion.file.code.startswith("using", statement.start):
            snippets = directive.snippets()
            if len(snippets) == 1:
                written = snippets[0].text.partition("namespace")[2].rstrip("; \n")
            return self._named([word.strip() for word in written.split("::")], scope)
        # An unnamed or inline namespace nominates itself.
        return (*directive.namespace, written)

    def _named(self, words: Sequence[str], scope: Scope) -> Path:
        """One that the tree does not declare is taken to be global."""
        path: Path | None = None
        for word in words:
            if not word:
                path = ()
                continue
            sites = [site for site in self._translation.sites_named(word) if site.statement.kind != kinds.VALUE]
            groups = self.outward(sites, scope) if path is None else self.inside(sites, path, scope.position)
            nearest = next(groups, None)
            path = (*(path or ()), word) if nearest is None else self._path_of(nearest[0], word)
        return path or ()

    def _path_of(self, site: Site, word: str) -> Path:
        """Follows `namespace short = a::long_name;`."""
        if site.statement.kind == kinds.ALIAS:
            for snippet in site.snippets():
                for declared in parse_statement(snippet.text) or ():
                    return self._named(str(declared.type).split("::"), scope_of_site(site))
        return (*site.namespace, word)


def _shared_length(first: Path, second: Path) -> int:
    length = 0
    while length < min(len(first), len(second)) and first[length] == second[length]:
        length += 1
    return length
