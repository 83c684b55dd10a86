"""What `explain` prints, and the rule reference in the docs, both from the rules' one description."""

from __future__ import annotations

import textwrap

from schemacheck.rules.catalogue import RULES
from schemacheck.rules.demonstration import demonstrate
from schemacheck.rules.rule import Rule


def _callers(rule: Rule) -> str:
    return ", ".join(rule.callers) or "none"


def _call(rule: Rule) -> str | None:
    return next(finding.example for finding in demonstrate(rule) if finding.rule == rule.id)


def _example(rule: Rule) -> list[str]:
    old, new = rule.old.split("\n"), rule.new.split("\n")
    gone = [f"{' ' if line in new else '-'} {line}" for line in old]
    return gone + [f"+ {line}" for line in new if line not in old]


def rule_list() -> str:
    width = max(map(len, RULES))
    rows = [("RULE", "DEFAULT", "TORCH", "WHEN"), *((r.id, r.default, r.torch, r.summary) for r in RULES.values())]
    lines = [f"{name:{width}}  {default:7}  {torch:7}  {summary}" for name, default, torch, summary in rows]
    return "\n".join([*lines, "", "`schemacheck explain RULE` says more about one.", ""])


def explanation(rule: Rule) -> str:
    levels = f"{rule.default} in the default profile, {rule.torch} in torch. {rule.departure}"
    fields = {"Level": levels, "Breaks": _callers(rule), "Why": rule.why, "Fix": rule.fix}
    lines = [f"{rule.id}: {rule.summary}", ""]
    for name, text in fields.items():
        lines += textwrap.wrap(text, 100, initial_indent=f"{name + ':':8}", subsequent_indent=" " * 8)
    lines += ["", "Before and after:", *(f"  {line}" for line in _example(rule))]
    call = _call(rule)
    return "\n".join([*lines, "", f"Call:   {call}" if call else "No Python call shows it.", ""])


def reference() -> str:
    """The generated part of `docs/rules.md`."""
    lines = ["## Where `default` differs from `torch`", "", "| Rule | `default` | `torch` | Why |", "|---|---|---|---|"]
    for rule in RULES.values():
        if rule.default != rule.torch:
            lines.append(
                f"| [{rule.id}](#{rule.id}) | {rule.default} | {rule.torch} | {rule.summary} {rule.departure} |"
            )
    lines += [
        "| [forward-argument-changed](#forward-argument-changed) | off for renamed alias sets | warning | "
        "An old build cannot see a set's name either. |",
        "| [Upgraders](allowlist.md#upgraders) | excuse only if the baseline is known to lack them | always excuse | "
        "An upgrader for an earlier change would exempt its operator for ever. |",
        "",
        "## Reference",
    ]
    for rule in RULES.values():
        lines += ["", f"### {rule.id}", "", textwrap.fill(f"{rule.summary} {rule.why}", 120), ""]
        lines += ["```diff", *_example(rule), "```", ""]
        levels = rule.default if rule.default == rule.torch else f"{rule.default} in `default`, {rule.torch} in `torch`"
        lines += [f"- Level: {levels}. Breaks: {_callers(rule)}."]
        lines += [f"- Call: `{call}`"] if (call := _call(rule)) else []
        lines += [f"- Fix: {rule.fix}"]
    return "\n".join([*lines, ""])
