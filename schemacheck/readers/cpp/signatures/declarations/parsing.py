"""Turns a snippet of C++, whose macros are expanded, into the records of `syntax`. Only this module uses tree-sitter.

Results are kept by the snippet's text, so the second side of a comparison parses only what has changed.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache, lru_cache

import tree_sitter_cpp
from msgspec.structs import replace
from tree_sitter import Language, Node, Parser

from schemacheck.readers.cpp.language.masking import mask
from schemacheck.readers.cpp.signatures.declarations import syntax
from schemacheck.readers.cpp.signatures.declarations.syntax import (
    AUTO,
    UNREAD,
    Compound,
    Declared,
    FunctionSyntax,
    Literal,
    Name,
    NamePart,
    ParameterSyntax,
    Syntax,
    TemplateParameter,
    plain_name,
)

_SNIPPETS_KEPT = 16384
_PLAIN_NAME = re.compile(r"(&?)((?:::)?[A-Za-z_]\w*+(?>::\w++)*+)")
_TEMPLATE_NAME = re.compile(r"(&?)\s*+([\w\s:]++<.*[\w>])", re.DOTALL)
_VISIBILITY = r'__attribute__\(\(visibility\("\w++"\)\)\)'
_PLAIN_HEADING = re.compile(rf"((?:{_VISIBILITY})?[^(){{}};=]*[\s&*])(\w++)\s*+\(([^(){{}};\"']*+)\)([\w\s]*+);")
# Where template arguments that have commas nest more deeply than this, the pieces do not parse.
_PARAMETER_PIECE = re.compile(r"\s*+((?>[^,<]++|<(?>[^<>]++|<[^<>]*+>)*+>|<)++)")
_TYPE_WORD = r"(?:const|volatile|int|long|short|char|double)\b"
_PLAIN_PARAMETER = re.compile(rf"(([^=]*[\s&*>])(?!{_TYPE_WORD})(\w++))\s*+(?:=[^<]*+)?")
# The grammar lacks the unnamed pointer to a member, as in `int (Box::*)(int)`.
_MEMBER_POINTER = re.compile(r"\(\s*+[\w:][\w\s:<>,]{0,200}::\s*+\*")
# A macro from outside the tree, such as TORCH_API, where only an attribute can stand: before a type and a name, or
# between the two. Among parameters a macro could add more of them, so there it must be called UNUSED.
_MACRO = r"\b(?:[A-Z][A-Z0-9_]++|__\w+__)\b"
_ATTRIBUTE_MACRO = re.compile(rf"{_MACRO}\s++(?!const\b\s*+[&*])(?=[\w:]++(?:\s*+<|[\s&*]++[\w:]))")
_CONVENTION_MACRO = re.compile(rf"(?<=[\w>&*]\s){_MACRO}\s++(?=[\w:]++\s*+$)")
_UNUSED_MACRO = re.compile(r"\b[A-Z0-9_]*UNUSED\b(?!\s*\()")
_BRACED_DEFAULT = re.compile(r"=\s*+\{[^{}]*+\}(?=\s*+[,)])")
_CLASS_MACROS = re.compile(rf"\b(struct|class|union)\s++(?>{_MACRO}\s++(?!final\b)(?=\w))++")

_WORDS = frozenset({"identifier", "type_identifier", "field_identifier", "namespace_identifier", "operator_name"})
_TEMPLATES = frozenset({"template_type", "template_function", "template_method"})
_NAMES = _WORDS | _TEMPLATES | {"qualified_identifier"}
_CLASSES = frozenset({"struct_specifier", "class_specifier", "union_specifier"})
_LITERALS = frozenset({"number_literal", "string_literal", "raw_string_literal", "true", "false"})
_OPERATIONS = frozenset({"unary_expression", "pointer_expression", "binary_expression", "assignment_expression"})
_PARAMETERS = frozenset({"parameter_declaration", "optional_parameter_declaration"})
_CASTS = frozenset({"static_cast", "reinterpret_cast"})


@lru_cache(maxsize=_SNIPPETS_KEPT)
def parse_statement(text: str, in_class: bool = False) -> tuple[Declared, ...] | None:
    """What a statement declares, or None if it does not parse."""
    if function := _parse_by_pieces(text, in_class):
        return (function,)
    return _parse_whole(text, in_class)


def _parse_by_pieces(text: str, in_class: bool) -> Declared | None:
    """A plain function's heading. Hundreds of them share a few dozen types, and each of those is parsed once."""
    heading = _PLAIN_HEADING.fullmatch(text)
    if heading is None:
        return None
    before, name, listed, after = heading.groups()
    parameters = [_plain_parameter(piece) for piece in _PARAMETER_PIECE.findall(listed)]
    match _parse_whole(f"{' '.join(before.split())} f(){after};", in_class):
        case [Declared(kind=syntax.FUNCTION, name="f", type=FunctionSyntax(result=result)) as declared]:
            known = tuple(parameter for parameter in parameters if parameter is not None)
            if len(known) == len(parameters):
                return replace(declared, name=name, type=FunctionSyntax(known, result))
    return None


@lru_cache(maxsize=_SNIPPETS_KEPT)
def _plain_parameter(text: str) -> ParameterSyntax | None:
    """None unless it is a type and then a name, perhaps with a default."""
    words = _PLAIN_PARAMETER.fullmatch(text)
    if words is None:
        return None
    written, type_text, name = words.groups()
    match _parse_whole(f"void f({type_text}name);", False):
        case [Declared(type=FunctionSyntax([ParameterSyntax(type_, "name")]))]:
            return ParameterSyntax(type_, name, " ".join(written.split()))
    return None


@lru_cache(maxsize=_SNIPPETS_KEPT)
def _parse_whole(text: str, in_class: bool) -> tuple[Declared, ...] | None:
    template = "struct Owner { %s };" if in_class else "%s"
    text = _CLASS_MACROS.sub(r"\1 ", text)
    root = _parse(template % text) or _parse(template % _simplified(text))
    if root is None:
        return None
    if in_class:
        root = _field(root.named_children[0], "body")
    return tuple(declared for node in root.named_children for declared in _declarations(node))


@lru_cache(maxsize=_SNIPPETS_KEPT)
def parse_expression(text: str) -> Syntax:
    """An expression, or `UNREAD`."""
    # Out of context `f<T>` could be a comparison, so a name with template arguments is parsed as a type.
    if match := _PLAIN_NAME.fullmatch(text):
        name = _literal_or_name(match[2])
    elif match := _TEMPLATE_NAME.fullmatch(text):
        name = parse_type(match[2])
    if match and name != UNREAD:
        return Compound("&", (name,)) if match[1] else name

    declared = parse_statement(f"auto value = {text};")
    if declared is None and text.startswith("[") and "{" in text:
        # A lambda's body may hold what the grammar lacks, such as a CUDA launch. Its heading is still of use.
        declared = parse_statement(f"auto value = {text.partition('{')[0]} {{ return nullptr; }};")
    if declared is None or len(declared) != 1:
        return UNREAD
    return declared[0].value or UNREAD


def parse_type(text: str) -> Syntax:
    """A type, or `UNREAD`."""
    declared = parse_statement(f"using Type = {text};")
    return declared[0].type if declared else UNREAD


def _literal_or_name(text: str) -> Syntax:
    if text in ("true", "false"):
        return Literal(text)
    return plain_name(text)


@cache
def _parser() -> Parser:
    return Parser(Language(tree_sitter_cpp.language()))


def _parse(text: str) -> Node | None:
    # A template's tags never parse, and the parser is slow to give up on them.
    if "{%" in text and mask(text).template_tags:
        return None
    if "*" in text:
        text = _MEMBER_POINTER.sub("(*", text)
    root = _parser().parse(text.encode(errors="replace")).root_node
    return None if root.has_error else root


def _simplified(text: str) -> str:
    """The text less what the grammar lacks and no signature depends on."""
    if re.fullmatch(r"using [\w\s:,]+;", text):
        return text.replace(",", "; using ")
    before, bracket, after = text.partition("(")
    before = _CONVENTION_MACRO.sub("", _ATTRIBUTE_MACRO.sub("", before))
    return before + bracket + _BRACED_DEFAULT.sub("= nullptr", _UNUSED_MACRO.sub("", after))


def _text(node: Node) -> str:
    return (node.text or b"").decode(errors="replace")


def _field(node: Node, name: str) -> Node:
    """A child that the grammar requires."""
    child = node.child_by_field_name(name)
    assert child is not None, f"{node.type} has no {name}"
    return child


def _declarations(node: Node) -> Iterator[Declared]:
    kind = node.type
    if kind in ("declaration", "field_declaration", "function_definition", "type_definition"):
        yield from _declarators(node)
    elif kind == "template_declaration":
        template = tuple(map(_template_parameter, _field(node, "parameters").named_children))
        for declared in _declarations(node.named_children[-1]):
            yield replace(declared, template=template)
    elif kind == "linkage_specification":
        yield from _declarations(_field(node, "body"))
    elif kind == "alias_declaration":
        yield Declared(kind=syntax.ALIAS, name=_text(_field(node, "name")), type=_type(_field(node, "type")))
    elif kind == "using_declaration" and isinstance(name := _name(node.named_children[-1]), Name):
        yield Declared(kind=syntax.IMPORT, name=name.parts[-1].word, type=name)
    elif kind == "namespace_alias_definition":
        target = plain_name(_text(node.named_children[-1]))
        yield Declared(kind=syntax.IMPORT, name=_text(_field(node, "name")), type=target)
    elif kind in _CLASSES or kind == "enum_specifier":
        yield from _class(node)


def _class(node: Node) -> Iterator[Declared]:
    name_node = node.child_by_field_name("name")
    if name_node is None or not isinstance(name := _name(name_node), Name):
        return
    *qualifier, own = name.parts
    clauses = [child for child in node.named_children if child.type == "base_class_clause"]
    yield Declared(
        kind=syntax.CLASS if own.arguments is None else syntax.SPECIALIZATION,
        name=own.word,
        qualifier=tuple(part.word for part in qualifier),
        bases=tuple(_type(base) for clause in clauses for base in clause.named_children if base.type in _NAMES),
    )


def _declarators(node: Node) -> Iterator[Declared]:
    """The functions, variables or typedefs of one statement. A constructor has no type, and is left out."""
    type_node = node.child_by_field_name("type")
    if type_node is None:
        return
    declarators = node.children_by_field_name("declarator")
    if not declarators:
        yield from _declarations(type_node)
    before_name = [child for child in node.children if declarators and child.end_byte <= declarators[0].start_byte]
    specifiers = {_text(child) for child in before_name}

    for declarator in declarators:
        type_, name_node = _declared_type(_type(type_node), declarator)
        if name_node is None or not isinstance(name := _name(name_node), Name):
            continue
        *qualifier, own = name.parts
        # `template <> void f<int>(int)` has the signature that its template gives it.
        if own.arguments is not None:
            continue
        kind = syntax.VARIABLE
        if node.type == "type_definition":
            kind = syntax.ALIAS
        elif isinstance(type_, FunctionSyntax):
            kind = syntax.FUNCTION
            type_ = _with_body(type_, node.child_by_field_name("body"))
        yield Declared(
            kind=kind,
            name=own.word,
            qualifier=tuple(part.word for part in qualifier),
            type=type_,
            value=_initializer(node, declarator),
            is_static="static" in specifiers,
            is_constant=not specifiers.isdisjoint(("const", "constexpr")),
        )


def _initializer(statement: Node, declarator: Node) -> Syntax | None:
    value = declarator.child_by_field_name("value")
    if value is None and len(members := statement.children_by_field_name("default_value")) == 1:
        value = members[0]
    return None if value is None else _expression(value)


def _template_parameter(node: Node) -> TemplateParameter:
    is_pack = node.type.startswith("variadic")
    default = node.child_by_field_name("default_type")
    if "type_parameter" in node.type:
        names = [_text(child) for child in node.named_children if child.type == "type_identifier" and child != default]
        return TemplateParameter("".join(names), None if default is None else _type(default), is_pack)
    _, name = _declared_type(UNREAD, node.child_by_field_name("declarator"))
    return TemplateParameter("" if name is None else _text(name), is_pack=is_pack)


def _declared_type(type_: Syntax, declarator: Node | None) -> tuple[Syntax, Node | None]:
    """Applies a declarator to the type before it, from the outside in. Also returns the name that it ends in."""
    while declarator is not None and declarator.type not in _NAMES:
        kind = declarator.type.removeprefix("abstract_")
        inner = declarator.child_by_field_name("declarator")
        if kind == "function_declarator":
            type_ = _function(type_, declarator)
        elif kind in ("pointer_declarator", "array_declarator"):
            type_ = Compound("*", (type_,))
        elif kind != "init_declarator":
            if kind == "reference_declarator":
                type_ = Compound("&", (type_,))
            inner = next(iter(declarator.named_children), None)
        declarator = inner
    return type_, declarator


def _function(result: Syntax, declarator: Node) -> FunctionSyntax:
    for child in declarator.named_children:
        if child.type == "trailing_return_type":
            result = _type(child.named_children[0])
    listed = _field(declarator, "parameters")
    nodes = listed.named_children
    if any(node.type not in _PARAMETERS for node in nodes) or listed.children[-2].type == "...":
        return FunctionSyntax(None, result)
    parameters = tuple(map(_parameter, nodes))
    if [parameter.text for parameter in parameters] == ["void"]:
        parameters = ()
    return FunctionSyntax(parameters, result)


def _parameter(node: Node) -> ParameterSyntax:
    type_, name = _declared_type(_type(_field(node, "type")), node.child_by_field_name("declarator"))
    text = " ".join(_text(node).partition("=")[0].split())
    return ParameterSyntax(type_, "" if name is None else _text(name), text)


def _with_body(function: FunctionSyntax, body: Node | None) -> FunctionSyntax:
    """Adds what is needed to deduce the result, if it is not written."""
    if body is None or function.result not in (AUTO, Compound("&", (AUTO,))):
        return function
    returned: list[Syntax] = []
    local_names = set()
    pending = [body]
    while pending:
        node = pending.pop()
        if node.type == "return_statement":
            returned += map(_expression, node.named_children)
        elif node.type == "expression_statement" and _may_hide_return(_text(node)):
            returned.append(UNREAD)
        elif node.type in ("using_declaration", "alias_declaration", "type_definition", *_CLASSES):
            # Types of the body's own would change what the names in a `return` mean.
            return replace(function, returned=(UNREAD,))
        elif node.type != "lambda_expression":
            for declarator in node.children_by_field_name("declarator"):
                local_names.update(re.findall(r"\w+", _text(declarator).partition("=")[0].partition("(")[0]))
            pending += reversed(node.named_children)
    return replace(function, returned=tuple(returned), local_names=frozenset(local_names))


def _may_hide_return(statement: str) -> bool:
    """Whether it is a macro from outside the tree, other than one that is named as a check or a log."""
    macro = re.match(_MACRO, statement)
    return macro is not None and not re.search("CHECK|ASSERT|WARN|LOG|DISPATCH", macro[0])


def _name(node: Node) -> Syntax:
    parts = []
    while node.type == "qualified_identifier":
        scope = node.child_by_field_name("scope")
        parts.append(NamePart("") if scope is None else _name_part(scope))
        node = node.children_by_field_name("name")[-1]
    parts.append(_name_part(node))
    known = tuple(part for part in parts if part is not None)
    return Name(known) if len(known) == len(parts) else UNREAD


def _name_part(node: Node) -> NamePart | None:
    if node.type == "dependent_name":
        node = node.named_children[0]
    if node.type in _TEMPLATES:
        return NamePart(_text(_field(node, "name")), tuple(map(_type, _field(node, "arguments").named_children)))
    if node.type in _WORDS or node.type == "primitive_type":
        return NamePart("".join(_text(node).split()))
    return None


def _type(node: Node) -> Syntax:
    kind = node.type
    if kind == "type_descriptor":
        return _declared_type(_type(_field(node, "type")), node.child_by_field_name("declarator"))[0]
    if kind == "sized_type_specifier":
        return plain_name(_integer_type(_text(node).split()))
    if kind == "placeholder_type_specifier":
        return AUTO
    if kind == "decltype":
        return Compound(syntax.DECLTYPE, (_expression(node.named_children[0]),))
    if kind == "dependent_type":
        return _type(node.named_children[0])
    if (kind in _CLASSES or kind == "enum_specifier") and (name := node.child_by_field_name("name")):
        return _name(name)
    return _expression(node)


def _integer_type(words: list[str]) -> str:
    """One spelling for each type, so that `long int` and `signed long` are both `long`."""
    kept = [word for word in words if word not in ("int", "const", "volatile")]
    if "char" not in kept and "signed" in kept:
        kept.remove("signed")
    return " ".join(kept) or "int"


def _expression(node: Node) -> Syntax:
    kind = node.type
    if kind in _NAMES or kind == "primitive_type":
        return _name(node)
    if kind in _LITERALS:
        return Literal(_text(node))
    if kind in _OPERATIONS:
        return Compound(_text(_field(node, "operator")), _expressions(node))
    if kind == "parenthesized_expression":
        return _expression(node.named_children[0])
    if kind == "concatenated_string":
        return Compound(syntax.CONCATENATION, _expressions(node))
    if kind in ("initializer_list", "argument_list"):
        return Compound(syntax.LIST, _expressions(node))
    if kind == "field_expression":
        return Compound(_text(_field(node, "operator")), _expressions(node))
    if kind == "cast_expression":
        return Compound(syntax.CAST, (_type(_field(node, "type")), _expression(_field(node, "value"))))
    if kind == "compound_literal_expression":
        return Compound(syntax.BRACES, (_type(_field(node, "type")), *_expressions(_field(node, "value"))))
    if kind == "call_expression":
        return _call(_expression(_field(node, "function")), _expressions(_field(node, "arguments")))
    if kind == "lambda_expression":
        return _lambda(node)
    return UNREAD


def _expressions(node: Node) -> tuple[Syntax, ...]:
    return tuple(map(_expression, node.named_children))


def _call(callee: Syntax, arguments: tuple[Syntax, ...]) -> Syntax:
    if isinstance(callee, Name) and str(callee) in _CASTS and callee.parts[0].arguments and len(arguments) == 1:
        return Compound(syntax.CAST, (callee.parts[0].arguments[0], arguments[0]))
    return Compound(syntax.CALL, (callee, *arguments))


def _lambda(node: Node) -> Syntax:
    if node.child_by_field_name("template_parameters") is not None:
        return UNREAD
    declarator = node.child_by_field_name("declarator")
    function = FunctionSyntax((), AUTO)
    if declarator is not None and declarator.child_by_field_name("parameters") is not None:
        function = _function(AUTO, declarator)
    elif declarator is not None:
        return UNREAD
    return _with_body(function, _field(node, "body"))
