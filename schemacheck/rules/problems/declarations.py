"""The problems that declarations in source can have by themselves, with no use."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import combinations

import attrs

from schemacheck.library.declarations import Declaration
from schemacheck.rules.problems.faults import Fault
from schemacheck.rules.problems.registration import Flaw, argument_flaws, type_flaws
from schemacheck.rules.rule import WARNING, problem_rule
from schemacheck.schema.names import is_method, split_name
from schemacheck.schema.printer import show_argument
from schemacheck.schema.values import Alias, Argument, Signature, Type, map_types, operator_name
from schemacheck.wording import format_count

SCHEMA_INVALID = problem_rule(
    id="schema-invalid",
    summary="Torch refuses a schema when it is registered.",
    why="The library then fails as it loads. Common causes are a C++ type such as `double`, `false` for `False`, a "
    "required argument after a default, and an annotation that `infer_schema` does not take. A capitalised type "
    "that resembles no known one only warns, since a later release of torch may have it.",
    fix="Write the schema in torch's schema language. The report says how.",
    example='torch.library.define("m::f", "(Tensor x, double scale) -> Tensor")',
    example_language="python",
)
OPERATOR_REDEFINED = problem_rule(
    id="operator-redefined",
    summary="One block or library defines an overload twice.",
    why="Torch refuses the second definition, so the library fails as it loads.",
    fix="Delete one of the two, or give the second an overload name of its own.",
    example='lib = torch.library.Library("m", "DEF")\nlib.define("f(Tensor x) -> Tensor")\n'
    'lib.define("f(Tensor x, int k) -> Tensor")',
    example_language="python",
)
DECLARATIONS_DIFFER = problem_rule(
    id="declarations-differ",
    summary="Two files declare one overload in different ways.",
    why="Which schema holds depends on which file is built or imported, so a call or a model that works with one can "
    "fail with the other. Usually one copy was changed and the other forgotten.",
    fix="Make the two the same, or declare the operator in one place.",
    example='# cpu.py\ntorch.library.define("m::f", "(Tensor x, int k=0) -> Tensor")\n\n'
    '# gpu.py\ntorch.library.define("m::f", "(Tensor x) -> Tensor")',
    example_language="python",
    default=WARNING,
)
WRITE_MARK_MISSING = problem_rule(
    id="write-mark-missing",
    summary="An operator takes tensors, returns nothing, and marks nothing as written.",
    why="By its schema such an operator has no effect, so `torch.compile` drops the call. The compiled program then "
    "gives wrong results with no error.",
    fix="Mark each tensor that it writes, as in `Tensor(a!) out`. For a `custom_op`, list them in `mutates_args`.",
    example='torch.library.define("m::fill", "(Tensor out, float value) -> ()")',
    example_language="python",
    default=WARNING,
)

# Registration lets a schema in these namespaces have type variables, such as `t[]`.
_NAMESPACES_WITH_VARIABLES = ("aten::", "prim::")
# These are types to the code generator that reads `native_functions.yaml`.
_GENERATOR_TYPES = ("DimVector", "GraphModule")


def is_judged(declaration: Declaration) -> bool:
    """A snapshot or the registry shows what torch has accepted, and the JIT's tables have rules of their own."""
    return declaration.origin.is_source and not declaration.details.in_jit_table


def declaration_faults(declarations: Sequence[Declaration]) -> Iterator[Fault]:
    """The faults of the declarations of one overload."""
    whole = []
    unmarked = None
    for declaration in declarations:
        signature = declaration.known_signature
        if flaws := _flaws(declaration, signature):
            yield _invalid(declaration, flaws)
        if signature is not None:
            whole.append(declaration)
            if unmarked is None and _lacks_write_mark(signature):
                unmarked = declaration
    if unmarked is not None:
        yield _write_mark_missing(unmarked)
    if len(declarations) > 1:
        yield from _redefined(declarations)
        yield from _differing(whole)


def _invalid(declaration: Declaration, flaws: Sequence[Flaw]) -> Fault:
    certain = [flaw for flaw in flaws if flaw.certain]
    shown = certain or flaws
    opening = "Torch refuses this schema" if certain else "Unless it is newer than we know, torch refuses this schema"
    return Fault(
        rule=SCHEMA_INVALID,
        op=declaration.name,
        message=f"{opening}: {'; '.join(flaw.reason for flaw in shown)}.",
        fix=" ".join(dict.fromkeys(flaw.fix for flaw in shown)),
        location=declaration.location,
        cause=frozenset(flaw.key for flaw in shown),
        declaration=declaration,
        certain=bool(certain),
    )


def _flaws(declaration: Declaration, signature: Signature | None) -> Sequence[Flaw]:
    refusal = declaration.details.refusal
    if refusal is not None:
        fix = "Change the declaration so that torch takes it."
        return [Flaw(refusal, refusal.rstrip("."), fix)]
    if signature is None:
        return []
    if declaration.details.parameter_names is not None:
        # Torch builds an inferred schema from types and values. Its parser, which refuses more, never sees it.
        return []
    is_yaml = declaration.origin.path.lower().endswith((".yaml", ".yml"))
    return _flaws_of_schema(signature, is_yaml=is_yaml)


def _flaws_of_schema(signature: Signature, *, is_yaml: bool) -> Sequence[Flaw]:
    types = type_flaws(signature)
    if not signature.name.startswith(_NAMESPACES_WITH_VARIABLES):
        return (*types, *argument_flaws(signature))
    if is_yaml:
        # The generator rewrites these schemas before torch sees them, and takes any text for a default.
        return [flaw for flaw in types if flaw.key not in _GENERATOR_TYPES]
    return (*(flaw for flaw in types if not flaw.key[0].islower()), *argument_flaws(signature))


def _lacks_write_mark(signature: Signature) -> bool:
    for result in signature.returns:
        if result.type.name != "NoneType":
            return False
    if signature.more_returns or is_method(operator_name(signature)):
        return False
    parts = [part for argument in signature.arguments for part in argument.type.walk()]
    is_marked = any(part.alias is not None and part.alias.write for part in parts)
    return not is_marked and any(part.name == "Tensor" for part in parts)


def _write_mark_missing(declaration: Declaration) -> Fault:
    fix = WRITE_MARK_MISSING.fix
    if declaration.details.parameter_names is not None:
        fix = "Write the schema out, and mark each tensor that it writes, as in `Tensor(a!) out`."
    return Fault(
        rule=WRITE_MARK_MISSING,
        op=declaration.name,
        message="It returns nothing and marks no tensor as written, so `torch.compile` drops each call to it.",
        fix=fix,
        location=declaration.location,
        declaration=declaration,
    )


def _redefined(declarations: Sequence[Declaration]) -> Iterator[Fault]:
    seen: dict[str, list[Declaration]] = {}
    for declaration in declarations:
        if not declaration.details.block:
            continue
        in_block = seen.setdefault(declaration.details.block, [])
        first = next((earlier for earlier in in_block if _always_together(earlier, declaration)), None)
        if first is None:
            in_block.append(declaration)
            continue
        name = split_name(declaration.name).base
        yield Fault(
            rule=OPERATOR_REDEFINED,
            op=declaration.name,
            message="The same block or library has already defined this overload, so torch refuses to load it.",
            fix=f"Delete one of the two, or give this one an overload name of its own, as in `{name}.other`.",
            location=declaration.location,
            declaration=first,
            use_text=declaration.text,
        )


def _always_together(one: Declaration, other: Declaration) -> bool:
    first, second = one.details.condition, other.details.condition
    return first.implies(second) and second.implies(first)


def _differing(declarations: Sequence[Declaration]) -> Iterator[Fault]:
    """One fault at most. An inferred schema has no names or defaults to compare."""
    written = [one for one in declarations if one.details.parameter_names is None]
    if len({one.text for one in written}) < 2:
        return
    for first, second in combinations(written, 2):
        if first.origin.path == second.origin.path or first.details.condition.excludes(second.details.condition):
            continue
        difference = first_difference(second.signature, first.signature)
        if difference is not None:
            yield Fault(
                rule=DECLARATIONS_DIFFER,
                op=second.name,
                message=f"Another file declares this overload in another way: {difference}.",
                fix=DECLARATIONS_DIFFER.fix,
                location=second.location,
                declaration=first,
                use_text=second.text,
            )
            return


def first_difference(here: Signature, there: Signature) -> str | None:
    """None if the two mean the same."""
    plain_here, plain_there = _with_numbered_sets(here), _with_numbered_sets(there)
    if plain_here == plain_there:
        return None
    for index, (one, other) in enumerate(zip(plain_here.arguments, plain_there.arguments, strict=False)):
        if one != other:
            return f"this one has {_shown(here.arguments[index])} where that has {_shown(there.arguments[index])}"
    if len(here.arguments) != len(there.arguments):
        return f"this one has {format_count(len(here.arguments), 'argument')}, and that has {len(there.arguments)}"
    return "their returns differ"


def _shown(argument: Argument) -> str:
    text = f"`{show_argument(argument)}`"
    return f"keyword-only {text}" if argument.keyword_only else text


def _with_numbered_sets(signature: Signature) -> Signature:
    """`Tensor(a!)`, `Tensor(b!)` and `Tensor!` say the same, so the sets are named by their order."""
    numbers: dict[str, str] = {}

    def numbered(type_: Type) -> Type:
        if type_.alias is None:
            return type_
        sets = frozenset(numbers.setdefault(name, str(len(numbers))) for name in sorted(type_.alias.before))
        return attrs.evolve(type_, alias=Alias(sets, sets, type_.alias.write))

    return map_types(signature, numbered)
