"""The `schemacheck` command, and its exit status."""

from __future__ import annotations

import os
import sys
from collections.abc import Sequence
from importlib import import_module

import click

from schemacheck.cli import streams
from schemacheck.errors import Error, nearest
from schemacheck.version import __version__

COULD_NOT_CHECK = 2
_COMMANDS = ("check", "lint", "supports", "history", "diff", "snapshot", "allow", "explain", "init")

_WRITING_REPORTS = ("check", "lint")


class _Commands(click.Group):
    """Each command is the module of its name, imported only when it runs."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        command: click.Command = getattr(import_module(f"schemacheck.cli.{cmd_name}"), cmd_name)
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] not in _COMMANDS and args[0].isalpha() and not ctx.resilient_parsing:
            ctx.fail(f"No such command '{args[0]}'.{nearest(args[0], _COMMANDS)}")
        return super().resolve_command(ctx, args)

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt:
            raise click.Abort from None  # left to itself, click would print a blank line first


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(__version__, message="schemacheck %(version)s")
def cli() -> None:
    """Check that changes to an operator library do not break its callers.

    \b
    Examples:
      schemacheck check --against git:origin/main...     check this branch, with no build
      schemacheck lint                                   find kernels and calls that do not fit
      schemacheck init                                   write a configuration
      schemacheck allow add --reason 'Never released.'   accept what broke

    \b
    Shell completion (also zsh_source and fish_source):
      eval "$(_SCHEMACHECK_COMPLETE=bash_source schemacheck)"
    """


def _usage_message(error: click.ClickException) -> str:
    message = error.format_message()
    if isinstance(error, click.exceptions.NoArgsIsHelpError):
        return message
    if isinstance(error, click.UsageError) and error.ctx is not None:
        return f"error: {message}\nTry '{error.ctx.command_path} --help'."
    return f"error: {message}"


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command line, and return its exit status."""
    if arguments is None:
        arguments = sys.argv[1:]
    status = _run(arguments)
    if status == COULD_NOT_CHECK and arguments and arguments[0] in _WRITING_REPORTS:
        from schemacheck.cli.stale_reports import remove_reports_named_in

        remove_reports_named_in(arguments)
    return status


def _run(arguments: Sequence[str]) -> int:
    try:
        # On Windows click would expand `--exclude 'tests/*'` into file names, as no shell has done so there.
        return int(cli.main(arguments, "schemacheck", standalone_mode=False, windows_expand_args=False) or 0)
    except click.ClickException as error:
        streams.complain(_usage_message(error))
    except Error as error:
        streams.complain(f"error: {error}")
    except click.Abort:
        raise KeyboardInterrupt from None
    except MemoryError:
        streams.complain("error: ran out of memory, so nothing was checked. Leave very large files out with --exclude")
    except OSError as error:
        streams.complain(f"error: {error.filename or 'the current folder or a stream'}: {error.strerror}")
    except Exception as error:
        # A crash must not look like a break, which is status 1.
        if os.environ.get("SCHEMACHECK_DEBUG"):
            sys.excepthook(*sys.exc_info())
        streams.complain(
            f"error: this is a bug in schemacheck, and nothing was checked: {type(error).__name__}: {error}\n"
            "Run again with SCHEMACHECK_DEBUG=1 to see where, and please report it."
        )
    return COULD_NOT_CHECK
