"""The functions of PyTorch that declare operators, and what each does with its arguments."""

from __future__ import annotations

from collections.abc import Collection, Sequence

from schemacheck.library.wrappers import Wrapper
from schemacheck.readers.python.interpreter.operations.alternatives import for_each_option
from schemacheck.readers.python.interpreter.values import (
    MISSING,
    Arguments,
    Function,
    Imported,
    Instance,
    Partial,
    Value,
    options,
    unknown,
)
from schemacheck.readers.python.knowledge import Sighting
from schemacheck.readers.python.torch_api import configured, names
from schemacheck.readers.python.torch_api.declarations import inference, recording, refusals, suspects
from schemacheck.readers.python.torch_api.declarations.recording import DeclarationSighting

# A file that declares an operator without a project's wrapper has one of these words.
_SIGNS = ("define", "custom_op", "triton_op", "mutates_args", "direct_register_custom_op")


class DeclarationSearch(recording.Declarations):
    @property
    def signs(self) -> Collection[str]:
        return (*_SIGNS, *(wrapper.last_name for wrapper in self.wrappers))

    def is_api(self, value: Value) -> bool:
        return names.is_declaring(value)

    def shows_declaring(self, evidence: Sequence[Sighting], result: Value) -> bool:
        if self.reads_as_earlier or any(isinstance(sighting, DeclarationSighting) for sighting in evidence):
            return True
        return suspects.can_declare(self, result)

    def must_follow(self, callee: Value, arguments: Arguments) -> bool:
        # The word that makes such a call relevant may stand on another line than its callee.
        if "mutates_args" in arguments.keywords or (suspects.runs_code(callee) and not self.reads_as_earlier):
            return True
        return super().must_follow(callee, arguments)

    def note_unknown_call(self, callee: Value, arguments: Arguments) -> None:
        suspects.examine(self, callee, arguments)

    def note_abandoned_call(self, function: Function, arguments: Arguments) -> None:
        if self.is_declaring_wrapper(function):
            parts = [function, *arguments.values_and_keywords()]
            recording.record_lost_trail(self, "the calls that lead to it are too deep to follow", parts)

    def note_wrapper_call(self, wrapper: Wrapper, call: configured.WrapperCall) -> None:
        self.may_replace = True
        tags = call.arguments.get_or_unknown(None, "tags")
        mutates = call.arguments.get_or_unknown(2, wrapper.mutates)
        schema = inference.infer(self.machine, call.function, mutates, tags)
        recording.declare_named(self, call.namespace, call.name, schema, tags)

    def call_api(self, callee: Value, arguments: Arguments) -> Value:
        name = names.dotted_name(callee)
        self.may_replace = name not in (names.LIBRARY_DEFINE.dotted, names.DEFINE)
        if name == names.LIBRARY_DEFINE.dotted:
            return self._library_define(arguments)
        if name == names.DEFINE:
            return self._define(arguments)
        if name in names.CUSTOM_OPS:
            return self._custom_op(Imported(name), arguments)
        if name in names.OLD_CUSTOM_OPS:
            return self._old_custom_op(Imported(name), arguments)
        if name in names.INFER_SCHEMA:
            schema = inference.call_infer_schema(self.machine, arguments)
            mutates = arguments.get_or_unknown(1, "mutates_args", MISSING)
            self._note_refusal(schema, inference.refusal(self.machine, arguments.get(0), mutates))
            return schema
        return MISSING

    def _note_refusal(self, schema: Value, reason: str | None) -> None:
        for option in options(self.machine.force(schema)):
            key = option[option.find("(") :] if isinstance(option, str) else option
            self.refusals.pop(key, None)
            if reason is not None:
                self.refusals[key] = reason

    def _library_define(self, arguments: Arguments) -> Value:
        library = arguments.get_or_unknown(0, "self")
        namespace = self.machine.attribute(library, "ns")
        schema = arguments.get_or_unknown(1, "schema")
        if reason := refusals.refusal_by_library(library, self.machine.force(schema)):
            self._note_refusal(schema, reason)
        recording.declare(self, namespace, schema, arguments.get_or_unknown(None, "tags"))
        return for_each_option(self.machine, names.name_in_schema, schema)

    def _define(self, arguments: Arguments) -> Value:
        """`define("ns::f", "(...) -> ...")`, or the older decorator `define(library, "f(...) -> ...")`."""
        machine = self.machine
        schema = arguments.get_or_unknown(1, "schema")
        for first in machine.each_option(arguments.get_or_unknown(0, "qualname")):
            text = machine.force(schema)
            starts_with_name = isinstance(text, str) and not text.lstrip().startswith("(")
            if isinstance(first, Instance) or (starts_with_name and not isinstance(first, str)):
                recording.declare(self, machine.attribute(first, "ns"), schema, tags=None)
            else:
                recording.declare_named(self, None, first, schema, arguments.get_or_unknown(None, "tags"))
        return unknown("define")

    def _custom_op(self, itself: Imported, arguments: Arguments) -> Value:
        name = arguments.get_or_unknown(0, "name")
        function = arguments.get(1, "fn", None)
        if function is None:
            if not arguments.positional and arguments.rest is not None:
                recording.record_unresolved(self, "its arguments are not known", [arguments.rest])
            keywords = {key: value for key, value in arguments.keywords.items() if key not in ("name", "fn")}
            return Partial(itself, Arguments([name], keywords, arguments.rest))
        tags = arguments.get_or_unknown(None, "tags")
        mutates = arguments.get_or_unknown(None, "mutates_args", MISSING)
        for schema in self.machine.each_option(arguments.get_or_unknown(None, "schema")):
            if schema is None:
                schema = inference.infer(self.machine, function, mutates, tags)
                self._note_refusal(schema, inference.refusal(self.machine, function, mutates))
            known_tags = inference.read_tags(self.machine, tags)
            may_be_out = not known_tags.are_known or "out" in known_tags.names
            if not may_be_out and refusals.has_keyword_only_tensor(schema):
                self._note_refusal(schema, "a `custom_op` takes no keyword-only tensor, unless it has the tag `out`")
            recording.declare_named(self, None, name, schema, tags)
        return function

    def _old_custom_op(self, itself: Imported, arguments: Arguments) -> Value:
        """Its second argument is a schema or a function, and nothing is mutated."""
        name = arguments.get_or_unknown(0, "qualname")
        keyword = "manual_schema" if "manual_schema" in arguments.keywords else "func_or_schema"
        second = self.machine.force(arguments.get(1, keyword, None))
        if second is None:
            return Partial(itself, Arguments([name]))
        if isinstance(second, str):
            recording.declare_named(self, None, name, second, tags=None)
            return unknown("custom_op")
        schema = inference.infer(self.machine, second, mutates=MISSING, tags=None)
        recording.declare_named(self, None, name, schema, tags=None)
        return second


class EarlierDeclarationSearch(DeclarationSearch):
    """Reads as the release did whose snapshots have no `reading` record, so that those can still be compared."""

    reads_as_earlier = True
