"""The entry point: choose a command, run it, and turn failures into one line."""

import argparse
import contextlib
import os
import sys
import warnings
from collections.abc import Sequence
from typing import NoReturn

import fastttr as ttr
from fastttr._base.errors import FastTTRError
from fastttr._cli.commands import COMMANDS
from fastttr._cli.options import with_skips_attached
from fastttr._cli.output import notice, suit_the_console
from fastttr._cli.progress import showing_compiles
from fastttr._cli.signals import ctrl_c_ends_at_once

BAD_INPUT = 2
BROKEN_PIPE = 141  # What a shell reports for a program that SIGPIPE ended.


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command and return its exit status."""
    with ctrl_c_ends_at_once(), warnings.catch_warnings():
        warnings.showwarning = _show_warning
        suit_the_console()
        try:
            try:
                _run(argv)
            finally:
                sys.stdout.flush()
        except BrokenPipeError:
            _discard_output()
            return BROKEN_PIPE
        except FastTTRError as error:
            notice(f"error: {error}")
            return BAD_INPUT
        except OSError as error:
            place = f"{error.filename}: " if error.filename else ""
            notice(f"error: {place}{error.strerror or error}")
            if not error.filename:
                _discard_output()
            return BAD_INPUT
        except MemoryError:
            notice("error: there is not enough memory for this")
            return BAD_INPUT
    return 0


def _run(argv: Sequence[str] | None) -> None:
    parser, commands = _parsers()
    words = list(sys.argv[1:] if argv is None else argv)
    if words and words[0] in commands:
        # Subparsers alone would refuse a positional argument that follows an option.
        args = commands[words[0]].parse_intermixed_args(with_skips_attached(words[1:]))
        with showing_compiles(announces=words[0] != "warm-up"):
            args.run(args)
    else:
        parser.parse_args(words)
        parser.print_help()


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise FastTTRError(f"{message} (see '{self.prog} --help')")


def _parsers() -> tuple[_Parser, dict[str, _Parser]]:
    parser = _Parser(prog="fastttr", description="Exact, very fast Ticket to Ride computation.")
    parser.add_argument("--version", action="version", version=f"fastttr {ttr.__version__}")
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND")
    commands = {}
    for name, (add_arguments, run) in COMMANDS.items():
        about = run.__doc__ or ""
        command = subparsers.add_parser(
            name, help=about.partition("\n")[0], description=about, allow_abbrev=False
        )
        add_arguments(command)
        command.set_defaults(run=run)
        commands[name] = command
    return parser, commands


def _show_warning(message: Warning | str, *_: object, **__: object) -> None:
    notice(f"warning: {message}")


def _discard_output() -> None:
    """Python flushes standard output again at exit, and would complain that it cannot."""
    with contextlib.suppress(OSError), open(os.devnull, "w") as nowhere:
        os.dup2(nowhere.fileno(), sys.stdout.fileno())
