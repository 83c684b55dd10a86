"""The options that commands share, and turning them into settings."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import click

from schemacheck.cli import streams
from schemacheck.config.file import make_settings, with_default_allowlist
from schemacheck.config.settings import DEFAULT_ALLOWLIST, FORMATS, Settings
from schemacheck.errors import Error
from schemacheck.gate.loading import make_loader
from schemacheck.readers.loader import Loader
from schemacheck.readers.specs import TORCH
from schemacheck.rules.levels import FORWARD_LEVELS
from schemacheck.rules.rule import LEVELS, PROFILES
from schemacheck.toml_input import as_date

Command = Callable[..., Any]
# A path as far as shell completion goes. Whether it exists is for the loader to say.
PATH = click.Path(readable=False)


def _complete_level(context: click.Context, parameter: click.Parameter, typed: str) -> list[str]:
    from schemacheck.rules.catalogue import RULES

    choices = (f"{rule}={level}" for rule in RULES for level in LEVELS)
    return [choice for choice in choices if choice.startswith(typed)]


def _single(help_text: str, **more: Any) -> dict[str, Any]:
    return {"help": help_text, **more}


def _repeatable(metavar: str, help_text: str, **more: Any) -> dict[str, Any]:
    return {"multiple": True, "metavar": metavar, "help": help_text, **more}


def _switch(help_text: str) -> dict[str, Any]:
    return {"is_flag": True, "help": help_text}


# Each flag, and what `click.option` is told about it.
_OPTIONS = {
    "against": _repeatable("SOURCE", "A baseline. May be repeated.", type=PATH),
    "base": _single("Where this change started. Its breaks are inherited.", metavar="SOURCE", type=PATH),
    "used-by": _repeatable("PATH", "More code, or a saved model, whose uses are checked.", type=PATH),
    "with": _repeatable("SOURCE", "A library that the uses depend on, such as torch:2.13.", type=PATH),
    "profile": _single("'torch' gives exactly PyTorch's verdicts.", type=click.Choice(PROFILES)),
    "level": _repeatable(
        "RULE=LEVEL", "One rule's level: error, warning, note or off.", shell_complete=_complete_level
    ),
    "forward": _single("The level of forward findings. [default: warning]", type=click.Choice(FORWARD_LEVELS)),
    "allowlist": _single(f"A TOML file, or a folder of them. [default: {DEFAULT_ALLOWLIST}/]", type=PATH),
    "today": _single("The date for expiry. [default: today in UTC]", metavar="DATE"),
    "only": _repeatable("PATTERN", "Check only these operators, such as 'aten::*'."),
    "ignore": _repeatable("PATTERN", "Leave these operators out."),
    "protect": _repeatable("PATTERN", "Operators that an ordinary entry cannot excuse."),
    "exclude": _repeatable("GLOB", "Source files to leave out."),
    "define": _repeatable("NAME=VALUE", "A build macro, such as TORCH_EXTENSION_NAME=_C."),
    "allow-empty": _switch("Let a side have no operators."),
    "strict": _switch("Exit 2 if a declaration, a file or a model could not be checked."),
    "config": _single("The configuration to read. [default: the nearest]", metavar="FILE", type=PATH),
    "no-config": _switch("Read no configuration."),
    "python": _single("For torch:, the interpreter that has torch.", type=PATH),
    "import": _repeatable("MODULE", "For torch:, a module to import first."),
    "load-library": _repeatable("FILE", "For torch:, a shared library to load first.", type=PATH),
    "format": _single("The format of stdout. [default: text]", type=click.Choice(FORMATS)),
    "report": _repeatable("FORMAT=FILE", "Also write this report. May be repeated."),
    "verbose": _switch("Unfold everything, and show excused findings."),
    "existing-schemas": _single(
        "Short for: torch: --against FILE --profile torch --format pytorch.", metavar="FILE", type=PATH
    ),
}
# The options of every command that reads sources.
READING = (
    *("only", "ignore", "exclude", "define", "allow-empty"),
    *("config", "no-config", "python", "import", "load-library"),
)
CHECKING = tuple(_OPTIONS)
# `lint` has no baseline, so it lacks the options that are about one.
LINTING = tuple(name for name in _OPTIONS if name not in ("against", "base", "forward", "existing-schemas"))

sources_argument = click.argument("sources", nargs=-1, metavar="[SOURCE]...", type=PATH)


def options(names: Sequence[str]) -> Callable[[Command], Command]:
    """A decorator that gives a command these options."""

    def decorate(command: Command) -> Command:
        for name in reversed(names):
            command = click.option(f"--{name}", **_OPTIONS[name])(command)
        return command

    return decorate


def settings_from(given: dict[str, Any]) -> Settings:
    """`given` is what click passed to the command."""
    flags = _flags_that_were_set(given)
    place = _take_config_place(flags)
    today = streams.today()
    if "today" in flags:
        today = as_date("--today", flags.pop("today"))
    flags_only = {
        "allow_empty": flags.pop("allow-empty", False),
        "python": flags.pop("python", None),
        "modules": tuple(flags.pop("import", ())),
        "libraries": tuple(flags.pop("load-library", ())),
    }
    settings = make_settings(flags, place, today, **flags_only)
    every_source = (*settings.sources, *settings.against, settings.base, *settings.dependencies)
    if (settings.modules or settings.libraries) and TORCH not in every_source:
        raise Error("--import and --load-library are for the source 'torch:', which this run does not name")
    return with_default_allowlist(settings)


def _flags_that_were_set(given: dict[str, Any]) -> dict[str, Any]:
    """Spelt and typed as the keys of a configuration are."""
    flags = {}
    for name, value in given.items():
        if value not in (None, False, ()):
            flags[name.replace("_", "-")] = list(value) if isinstance(value, tuple) else value
    return flags


def _take_config_place(flags: dict[str, Any]) -> Path | None:
    """The file to read or the folder to search from, or None. The two flags that say so are taken out of `flags`."""
    named = flags.pop("config", None)
    if flags.pop("no-config", False):
        if named is not None:
            raise Error("--config and --no-config contradict each other")
        return None
    if named is not None and Path(named).is_dir():
        raise Error(f"{named}: --config takes a file, and this is a folder")
    return Path(named or ".").absolute()


@contextmanager
def loading(settings: Settings) -> Iterator[Loader]:
    """A loader that reads standard input, and shows progress on a terminal."""
    with (
        closing(streams.Progress()) as progress,
        closing(
            make_loader(settings, streams.read_stdin, progress if progress.is_enabled else None, may_fork=True)
        ) as loader,
    ):
        yield loader
