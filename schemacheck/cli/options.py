"""The options that commands share, and turning them into settings."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import click

from schemacheck.cli import streams
from schemacheck.config import file as config
from schemacheck.config.settings import DEFAULT_ALLOWLIST, FORMATS, Settings
from schemacheck.errors import Error
from schemacheck.gate.loading import make_loader
from schemacheck.readers.loader import TORCH, Loader
from schemacheck.rules.catalogue import RULES
from schemacheck.rules.levels import FORWARD_LEVELS
from schemacheck.rules.rule import LEVELS, PROFILES
from schemacheck.toml_input import as_date

Command = Callable[..., Any]
# A path as far as shell completion goes. Whether it exists is for the loader to say.
PATH = click.Path(readable=False)


def _complete_level(context: click.Context, parameter: click.Parameter, typed: str) -> list[str]:
    return [choice for rule in RULES for level in LEVELS if (choice := f"{rule}={level}").startswith(typed)]


def _many(metavar: str, text: str, **more: Any) -> dict[str, Any]:
    return {"multiple": True, "metavar": metavar, "help": text, **more}


def _switch(text: str) -> dict[str, Any]:
    return {"is_flag": True, "help": text}


_OPTIONS: dict[str, dict[str, Any]] = {
    "against": _many("SOURCE", "A baseline. May be repeated.", type=PATH),
    "base": {"metavar": "SOURCE", "type": PATH, "help": "Where this change started. Its breaks are inherited."},
    "profile": {"type": click.Choice(PROFILES), "help": "'torch' gives exactly PyTorch's verdicts."},
    "level": _many("RULE=LEVEL", "One rule's level: error, warning, note or off.", shell_complete=_complete_level),
    "forward": {"type": click.Choice(FORWARD_LEVELS), "help": "The level of forward findings. [default: warning]"},
    "allowlist": {"type": PATH, "help": f"A TOML file, or a folder of them. [default: {DEFAULT_ALLOWLIST}/]"},
    "today": {"metavar": "DATE", "help": "The date for expiry. [default: today in UTC]"},
    "only": _many("PATTERN", "Check only these operators, such as 'aten::*'."),
    "ignore": _many("PATTERN", "Leave these operators out."),
    "protect": _many("PATTERN", "Operators that an ordinary entry cannot excuse."),
    "exclude": _many("GLOB", "Source files to leave out."),
    "define": _many("NAME=VALUE", "A build macro, such as TORCH_EXTENSION_NAME=_C."),
    "allow-empty": _switch("Let a side have no operators."),
    "strict": _switch("Exit 2 if a declaration that cannot be resolved was added, changed or removed."),
    "config": {"metavar": "FILE", "type": PATH, "help": "The configuration to read. [default: the nearest]"},
    "no-config": _switch("Read no configuration."),
    "python": {"type": PATH, "help": "For torch:, the interpreter that has torch."},
    "import": _many("MODULE", "For torch:, a module to import first."),
    "load-library": _many("FILE", "For torch:, a shared library to load first.", type=PATH),
    "format": {"type": click.Choice(FORMATS), "help": "The format of stdout. [default: text]"},
    "report": _many("FORMAT=FILE", "Also write this report. May be repeated."),
    "verbose": _switch("Unfold everything, and show excused findings."),
    "existing-schemas": {
        "metavar": "FILE",
        "type": PATH,
        "help": "Short for: torch: --against FILE --profile torch --format pytorch.",
    },
}
READING = (
    "only",
    "ignore",
    "exclude",
    "define",
    "allow-empty",
    "config",
    "no-config",
    "python",
    "import",
    "load-library",
)
CHECKING = tuple(_OPTIONS)


def options(names: Sequence[str]) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for name in reversed(names):
            command = click.option(f"--{name}", **_OPTIONS[name])(command)
        return command

    return decorate


sources_argument = click.argument("sources", nargs=-1, metavar="[SOURCE]...", type=PATH)


def settings_from(given: dict[str, Any]) -> Settings:
    flags: dict[str, Any] = {
        name.replace("_", "-"): list(value) if isinstance(value, tuple) else value
        for name, value in given.items()
        if value not in (None, False, ())
    }
    if "config" in flags and "no-config" in flags:
        raise Error("--config and --no-config contradict each other")
    named = flags.pop("config", None)
    if named is not None and Path(named).is_dir():
        raise Error(f"{named}: --config takes a file, and this is a folder")
    place = None if flags.pop("no-config", False) else Path(named or ".").absolute()
    today = as_date("--today", flags.pop("today")) if "today" in flags else streams.today()
    flags_only = {
        "allow_empty": flags.pop("allow-empty", False),
        "python": flags.pop("python", None),
        "modules": tuple(flags.pop("import", ())),
        "libraries": tuple(flags.pop("load-library", ())),
    }
    settings = config.make_settings(flags, place, today, **flags_only)
    if (settings.modules or settings.libraries) and TORCH not in (*settings.sources, *settings.against, settings.base):
        raise Error("--import and --load-library are for the source 'torch:', which this run does not name")
    return config.with_default_allowlist(settings)


@contextmanager
def loading(settings: Settings) -> Iterator[Loader]:
    with (
        closing(streams.Progress()) as progress,
        closing(make_loader(settings, streams.read_stdin, progress)) as loader,
    ):
        yield loader
