"""`fastttr crew FILE`: a deal on each line."""

import argparse
import json
import sys

from fastttr import crew
from fastttr._base.errors import FastTTRError
from fastttr._base.storage import file_path
from fastttr._base.text import counted
from fastttr._cli import output
from fastttr.crew._text import LEGEND, printed


def solve_file(args: argparse.Namespace) -> None:
    name = "standard input" if args.file == "-" else args.file
    text = _read(args.file)
    lines = [(number, line) for number, line in enumerate(text.split("\n"), 1) if line.strip()]
    if not lines:
        raise FastTTRError(f"{name} holds no deals")
    _refuse_plain_json(text, name, len(lines))
    bad = 0
    for number, line in lines:
        try:
            solution = crew.solve(_parse(line), args.time_limit, draws=args.draws)
        except FastTTRError as error:
            bad += 1
            output.notice(f"{name}, line {number}: {error}")
            if args.json:
                output.print_json({"line": number, "error": str(error)})
        else:
            if args.json:
                output.print_json({"line": number, **solution.to_dict()})
            else:
                verdict, *details = solution._lines()
                output.say_lines(printed([f"Line {number}: {verdict}", *details], args.names))
        sys.stdout.flush()  # Ctrl-C ends the process at once, and must not lose answers.
    if bad < len(lines) and not args.json:
        output.say(LEGEND)
    if bad:
        raise FastTTRError(f"{name}: {counted(bad, 'bad line')} of {len(lines):,}")


def _refuse_plain_json(text: str, name: str, lines: int) -> None:
    """One message, where otherwise every line would be reported as bad."""
    try:
        data = json.loads(text)
    except (ValueError, RecursionError):
        return
    if isinstance(data, list) or lines > 1:
        found = "a JSON array" if isinstance(data, list) else "one JSON value over several lines"
        raise FastTTRError(
            f"{name} is {found}, not JSON Lines: write each deal as an object on a line of its own"
        )


def _parse(line: str) -> crew.Deal:
    try:
        data = json.loads(line)
    except json.JSONDecodeError as error:
        raise FastTTRError(f"not JSON at column {error.colno}: {error.msg}") from None
    except (ValueError, RecursionError):
        raise FastTTRError("a number is too long, or the nesting is too deep") from None
    return crew.Deal.from_dict(data)


def _read(file: str) -> str:
    from fastttr._files.reading.text import MAX_FILE_BYTES, decode, read_text

    if file != "-":
        return read_text(file_path(file))[0]
    try:
        if sys.stdin is None:
            raise FastTTRError("it is closed; name a file")
        return decode(sys.stdin.buffer.read(MAX_FILE_BYTES + 1))[0]
    except FastTTRError as error:
        raise FastTTRError(f"standard input: {error}") from None
