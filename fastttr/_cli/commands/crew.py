"""Solve a deal of the card game The Crew, or estimate how often a mission can be won.

It solves the deals in FILE, or the hands that you type, or else a random deal.
"""

import argparse
import json
import sys
from typing import Any

import fastttr as ttr
from fastttr._base.errors import FastTTRError, quoted
from fastttr._base.storage import file_path
from fastttr._base.text import counted
from fastttr._cli import options, output
from fastttr._cli.progress import progress_bar

_DEALING = ("players", "tasks", "tokens", "mission", "assigned", "seed")
_RANDOM = (*_DEALING, "estimate")
_TYPED = ("hand", "task", "leader", "draft")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    number = options.whole_number
    parser.add_argument(
        "file", nargs="?", metavar="FILE", help="deals as JSON Lines; - is standard input"
    )
    options.add_time_limit(parser, "after this, a deal is undecided")
    options.add_json(parser)
    add = parser.add_argument_group("a random deal").add_argument
    add("--players", type=number(3, 5), metavar="N", help="default: 4")
    add("--mission", type=number(1, 50), metavar="N", help="sets the tasks, tokens and draft")
    add("--tasks", type=number(1, 36), metavar="N", help="how many to draw (default: 3)")
    add("--tokens", metavar="T,T", help="for the first tasks: 1 to 5, last, and '>' to '>>>>'")
    add("--assigned", action="store_const", const=True, help="share the tasks at random")
    add("--seed", type=number(0, 2**63 - 1), metavar="N", help="fixes the deal (default: 0)")
    add("--estimate", type=number(1), metavar="DEALS", help="count the wins in this many deals")
    add = parser.add_argument_group("typed hands", "Players count from 0, clockwise.").add_argument
    add("--hand", action="append", metavar="CARDS", help="such as B1,P8,R4; one for each player")
    add(
        "--task",
        action="append",
        metavar="CARD[:PLAYER[:TOKEN]]",
        help="such as P8, P8:2, P8:2:last or P8::1; repeat for more",
    )
    add("--leader", type=number(0, 4), metavar="PLAYER", help="default: the holder of R4")
    add("--draft", metavar="KIND", help="for open tasks: normal, decision or distribution")


def run(args: argparse.Namespace) -> None:
    if args.file is not None:
        _refuse(args, (*_RANDOM, *_TYPED), "a file of deals")
        _solve_file(args)
    elif _given(args, _TYPED):
        _refuse(args, _RANDOM, "typed hands")
        _solve(_typed_deal(args), args)
    elif args.estimate is None:
        _solve(ttr.crew.deal(**_given(args, _DEALING)), args)
    else:
        with progress_bar("deals") as progress:
            estimate = ttr.crew.estimate(
                deals=args.estimate,
                time_limit=args.time_limit,
                progress=progress,
                **_given(args, _DEALING),
            )
        if args.json:
            output.print_json(estimate.to_dict())
        else:
            output.say_lines(estimate)


def _given(args: argparse.Namespace, names: tuple[str, ...]) -> dict[str, Any]:
    return {name: getattr(args, name) for name in names if getattr(args, name) is not None}


def _refuse(args: argparse.Namespace, names: tuple[str, ...], source: str) -> None:
    if given := _given(args, names):
        raise FastTTRError(f"--{next(iter(given))} does not go with {source}")


def _solve(deal: "ttr.crew.Deal", args: argparse.Namespace) -> None:
    solution = ttr.crew.solve(deal, args.time_limit)
    if args.json:
        output.print_json({"deal": deal.to_dict(), **solution.to_dict()})
    else:
        output.say_lines(f"{solution}\n\n{deal}")


def _typed_deal(args: argparse.Namespace) -> "ttr.crew.Deal":
    if not args.hand or not args.task:
        raise FastTTRError("give a --hand for each player, and at least one --task")
    tasks = [_typed_task(text) for text in args.task]
    return ttr.crew.Deal(args.hand, args.leader, tasks, **_given(args, ("draft",)))


def _typed_task(text: str) -> "ttr.crew.Task":
    card, _, rest = text.partition(":")
    player, _, token = rest.partition(":")
    try:
        if player not in ("", *"01234"):
            raise FastTTRError("write CARD[:PLAYER[:TOKEN]], with a player from 0 to 4")
        return ttr.crew.Task(card, int(player) if player else None, token or None)
    except FastTTRError as error:
        raise FastTTRError(f"--task {quoted(text)}: {error}") from None


def _solve_file(args: argparse.Namespace) -> None:
    name = "standard input" if args.file == "-" else args.file
    text = _read(args.file)
    lines = [(number, line) for number, line in enumerate(text.split("\n"), 1) if line.strip()]
    if not lines:
        raise FastTTRError(f"{name} holds no deals")
    _refuse_plain_json(text, name, len(lines))
    bad = 0
    for number, line in lines:
        try:
            solution = ttr.crew.solve(_parse(line), args.time_limit)
        except FastTTRError as error:
            bad += 1
            output.notice(f"{name}, line {number}: {error}")
            if args.json:
                output.print_json({"line": number, "error": str(error)})
        else:
            if args.json:
                output.print_json({"line": number, **solution.to_dict()})
            else:
                verdict, *tricks = solution._lines()
                output.say_wrapped(f"Line {number}: {verdict}")
                for trick in tricks:
                    output.say_lines(trick)
        sys.stdout.flush()  # Ctrl-C ends the process at once, and must not lose answers.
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


def _parse(line: str) -> "ttr.crew.Deal":
    try:
        data = json.loads(line)
    except json.JSONDecodeError as error:
        raise FastTTRError(f"not JSON at column {error.colno}: {error.msg}") from None
    except (ValueError, RecursionError):
        raise FastTTRError("a number is too long, or the nesting is too deep") from None
    return ttr.crew.Deal.from_dict(data)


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
