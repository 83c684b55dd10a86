"""What `explain` prints, and the rule reference in the docs, both from each rule's own object."""

from __future__ import annotations

import textwrap

from schemacheck.reports.wrapping import DEFAULT_WIDTH, wrap, wrap_code
from schemacheck.rules.catalogue import RULES
from schemacheck.rules.changes.forward import FORWARD_ARGUMENT_CHANGED
from schemacheck.rules.demonstration import demonstrate
from schemacheck.rules.rule import Rule

_DOCS_WIDTH = 120


def rule_list() -> str:
    width = max(map(len, RULES))
    lines = [f"{'RULE':{width}}  DEFAULT  TORCH    WHEN"]
    lines += [f"{rule.id:{width}}  {rule.default:7}  {rule.torch:7}  {rule.summary}" for rule in RULES.values()]
    return "\n".join([*lines, "", "`schemacheck explain RULE` says more about one.", ""])


def explanation(rule: Rule, width: int = DEFAULT_WIDTH) -> str:
    lines = [*wrap(f"{rule.id}: ", rule.summary, width, indent=2), ""]
    levels = f"{rule.default} in the default profile, {rule.torch} in torch. {rule.departure}"
    lines += wrap("Level:  ", levels.strip(), width)
    if not rule.is_problem:
        lines += wrap("Breaks: ", _callers(rule), width)
    lines += [*wrap("Why:    ", rule.why, width), *wrap("Fix:    ", rule.fix, width), ""]
    if not rule.example:
        lines += ["Before and after:", *(f"  {line}" for line in _before_and_after(rule)), ""]
        call = _example_call(rule)
        lines += wrap_code("Call:   ", call, width) if call else ["No Python call shows it."]
    elif rule.example_language:
        lines += ["Example:", textwrap.indent(rule.example.rstrip(), "  ")]
    else:
        lines += wrap("Example: ", rule.example, width, indent=2)
    return "\n".join([*lines, ""])


def reference() -> str:
    """The generated part of `docs/rules.md`."""
    changes = [rule for rule in RULES.values() if not rule.is_problem]
    problems = [rule for rule in RULES.values() if rule.is_problem]
    paragraphs = ["## Where `default` differs from `torch`", _table_of_departures(changes)]
    paragraphs.append("The `torch` profile also turns off every [rule about problems](#rules-about-problems).")
    for title, rules in (("Rules about changes", changes), ("Rules about problems", problems)):
        paragraphs.append(f"## {title}")
        for rule in rules:
            paragraphs += _reference_paragraphs(rule)
    return "\n\n".join(paragraphs) + "\n"


def _table_of_departures(rules: list[Rule]) -> str:
    rows = [
        [_link(rule), rule.default, rule.torch, f"{rule.summary} {rule.departure}"]
        for rule in rules
        if rule.default != rule.torch
    ]
    rows.append(
        [
            _link(FORWARD_ARGUMENT_CHANGED),
            "off for renamed alias sets",
            "warning",
            "An old build cannot see a set's name either.",
        ]
    )
    rows.append(
        [
            "[Upgraders](allowlist.md#upgraders)",
            "excuse only if the baseline is known to lack them",
            "always excuse",
            "An upgrader for an earlier change would exempt its operator for ever.",
        ]
    )
    lines = ["| Rule | `default` | `torch` | Why |", "|---|---|---|---|"]
    return "\n".join(lines + [f"| {' | '.join(row)} |" for row in rows])


def _reference_paragraphs(rule: Rule) -> list[str]:
    facts = [f"- Level: {rule.default}."]
    if not rule.is_problem:
        if rule.default != rule.torch:
            facts = [f"- Level: {rule.default} in `default`, {rule.torch} in `torch`."]
        facts[0] += f" Breaks: {_callers(rule)}."
    if not rule.example:
        example = "\n".join(["```diff", *_before_and_after(rule), "```"])
        if call := _example_call(rule):
            facts.append(f"- Call: `{call}`")
    elif rule.example_language:
        example = f"```{rule.example_language}\n{rule.example.rstrip()}\n```"
    else:
        example = textwrap.fill(f"Example: {rule.example}", _DOCS_WIDTH)
    facts.append(f"- Fix: {rule.fix}")
    return [f"### {rule.id}", textwrap.fill(f"{rule.summary} {rule.why}", _DOCS_WIDTH), example, "\n".join(facts)]


def _link(rule: Rule) -> str:
    return f"[{rule.id}](#{rule.id})"


def _callers(rule: Rule) -> str:
    return ", ".join(rule.callers) or "none"


def _example_call(rule: Rule) -> str | None:
    return next(finding.example for finding in demonstrate(rule) if finding.rule == rule.id)


def _before_and_after(rule: Rule) -> list[str]:
    """The rule's example as the lines of a diff."""
    old, new = rule.old.split("\n"), rule.new.split("\n")
    lines = [f"  {line}" if line in new else f"- {line}" for line in old]
    return lines + [f"+ {line}" for line in new if line not in old]
