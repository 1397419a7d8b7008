"""Find the highest score of a puzzle in CodinGame's format."""

import argparse
import sys

import fastttr as ttr
from fastttr._base.errors import FastTTRError
from fastttr._base.storage import file_path
from fastttr._cli import options, output


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file", nargs="?", default="-", metavar="FILE", help="the puzzle (default: standard input)"
    )
    parser.add_argument("--plan", action="store_true", help="show what to claim and how to pay")
    options.add_time_limit(parser, "then give the best play found")
    options.add_json(parser)


def run(args: argparse.Namespace) -> None:
    play = _read_puzzle(args.file).solve(args.time_limit)
    if args.json:
        output.print_json(play.to_dict())
    elif args.plan:
        output.say_lines(play)
    else:
        output.say(play.score)
        if not play.proven:
            output.notice(f"this is not proven best; no play scores over {play.upper_bound}")


def _read_puzzle(file: str) -> "ttr.Puzzle":
    from fastttr._files.reading.text import read_text

    path = None if file == "-" else file_path(file)
    text = read_text(path)[0] if path else None
    try:
        return ttr.Puzzle.from_text(_standard_input() if text is None else text)
    except FastTTRError as error:
        raise FastTTRError(f"{path or 'standard input'}: {error}") from None


def _standard_input() -> str:
    from fastttr._files.reading.text import MAX_FILE_BYTES, decode

    if sys.stdin is None:
        raise FastTTRError("it is closed; name a file")
    if sys.stdin.isatty():
        keys = "Ctrl-Z and Enter" if sys.platform == "win32" else "Ctrl-D"
        output.notice(f"type or paste a puzzle, then press {keys}")
    return decode(sys.stdin.buffer.read(MAX_FILE_BYTES + 1))[0]
