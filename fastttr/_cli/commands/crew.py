"""The command `crew`, for one deal of The Crew, many random ones, or a file of them."""

from __future__ import annotations

import argparse
import json
import sys
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, TypeAlias

import fastttr as ttr
from fastttr._base.errors import FastTTRError, errors_in, quoted
from fastttr._base.text import counted
from fastttr._cli import options, output
from fastttr._cli.options import add_number, add_switch, add_value
from fastttr._cli.progress import progress_bar

_DEALING = ("players", "tasks", "tokens", "mission", "assigned", "seed")
_RANDOM = ("players", "tasks", "tokens", "assigned", "seed", "estimate")
_TYPED = ("hand", "task", "leader", "draft")
_ONE_DEAL = ("role", "play", "draw", "marks", "signal")
_LONGEST_NAME = 30
Draft: TypeAlias = "Sequence[ttr.crew.Task] | None"


def crew_arguments(parser: argparse.ArgumentParser) -> None:
    about = "deals as JSON Lines; - is standard input"
    add_value(parser, "file", "FILE", about, nargs="?")
    add_number(parser, "--mission", "sets tokens, draft and conditions", low=1, high=50)
    add_value(parser, "--names", "A,B,C", "of the players, clockwise", type=_names, default=())
    add_value(parser, "--role", "PLAYER", "who has the mission's role; 50 has two", action="append")
    about = "how many of mission 12's draws to sample (default: 200)"
    add_number(parser, "--draws", about, low=1, high=1_000_000, default=200)
    options.add_time_limit(parser, "after this, a deal is undecided")
    options.add_json(parser)

    group = parser.add_argument_group("a random deal")
    add_number(group, "--players", "default: one a name, or 4 for one deal", low=3, high=5)
    add_number(group, "--tasks", "how many to draw (default: 3)", low=1, high=36)
    add_value(group, "--tokens", "T,T", "for the first tasks: 1 to 5, last, and '>' to '>>>>'")
    add_switch(group, "--assigned", "share the tasks and roles at random")
    add_number(group, "--seed", "fixes the deal (default: 0)", high=2**63 - 1)
    about = "count the wins in this many deals"
    add_value(group, "--estimate", "DEALS", about, type=options.whole_number(1))

    about = "A player is a name, or a number from 0, clockwise."
    group = parser.add_argument_group("typed hands", about)
    add_value(group, "--hand", "CARDS", "such as B1,P8,R4; one for each player", action="append")
    about = "such as P8, P8:2, P8:2:last or P8::1; repeat for more"
    add_value(group, "--task", "CARD[:PLAYER[:TOKEN]]", about, action="append")
    add_value(group, "--leader", "PLAYER", "default: the holder of R4")
    add_value(group, "--draft", "KIND", "for open tasks: normal, decision or distribution")

    group = parser.add_argument_group("other questions")
    about = (
        "a trick as it was played, lead first; repeat for more. "
        "Finds the card that lost, or how to go on"
    )
    add_value(group, "--play", "CARDS", about, action="append")
    add_value(group, "--draw", "CARDS", "with --play, the card that each player lost in mission 12")
    add_switch(group, "--marks", "mark the next player's cards as winning or losing")
    add_switch(group, "--signal", "find a distress signal that rescues the deal")
    parser.set_defaults(assigned=None, marks=None, signal=None)  # As any flag that is not given.


def run_crew(args: argparse.Namespace) -> None:
    """Solve a deal of the card game The Crew, or find the card that lost it.

    It solves the deals in FILE, or the hands that you type, or else a random deal. A card is a suit
    and a rank, such as P8: B is blue, P is pink, G is green, Y is yellow, and R is a rocket.
    """
    from fastttr.crew._cards import with_names

    try:
        if args.file is not None:
            _refuse(args, ("mission", *_RANDOM, *_TYPED, *_ONE_DEAL), "a file of deals")
            _solve_file(args)
        elif args.task and args.seed is not None and not args.hand:
            _refuse(args, ("leader", "draft", "estimate", "assigned"), "a draft for a random deal")
            deal = ttr.crew.deal(**_dealing(args))
            _answer(deal, args, _typed_draft(deal, args))
        elif options.given(args, *_TYPED):
            _refuse(args, _RANDOM, "typed hands")
            _answer(_typed_deal(args), args)
        elif args.estimate is None:
            _answer(ttr.crew.deal(**_dealing(args)), args)
        else:
            _refuse(args, _ONE_DEAL, "--estimate")
            _estimate(args)
    except FastTTRError as error:
        raise FastTTRError(with_names(str(error), args.names)) from None


def _names(text: str) -> tuple[str, ...]:
    names = tuple(name.strip() for name in text.split(","))
    is_bad = any(not 0 < len(n) <= _LONGEST_NAME or n.isdecimal() or ":" in n for n in names)
    if is_bad or not 3 <= len({name.casefold() for name in names}) == len(names) <= 5:
        raise argparse.ArgumentTypeError(
            f"give 3 to 5 different names of up to {_LONGEST_NAME} characters, such as Ann,Bo,Cy; "
            "a name is not a number, and has no colon"
        )
    return names


def _refuse(args: argparse.Namespace, names: tuple[str, ...], source: str) -> None:
    if given := options.given(args, *names):
        raise FastTTRError(f"--{next(iter(given))} does not go with {source}")


def _dealing(args: argparse.Namespace) -> dict[str, Any]:
    dealing = ({"players": len(args.names)} if args.names else {}) | options.given(args, *_DEALING)
    _count_names(args, dealing.get("players", 0))
    return dealing


def _count_names(args: argparse.Namespace, players: int) -> None:
    if args.names and len(args.names) != players:
        raise FastTTRError(f"--names has {len(args.names)} names, for {players} players")


def _estimate(args: argparse.Namespace) -> None:
    if "players" not in _dealing(args):
        raise FastTTRError("--estimate needs --players, since the rate depends on it")
    with progress_bar("deals") as progress:
        estimate = ttr.crew.estimate(
            deals=args.estimate, time_limit=args.time_limit, progress=progress, **_dealing(args)
        )
    output.print_result(estimate, args.json)


def _answer(deal: ttr.crew.Deal, args: argparse.Namespace, draft: Draft = None) -> None:
    from fastttr.crew._cards import printed

    _count_names(args, deal.players)
    deal = _with_roles(deal, args)
    answer, deal = _ask(deal, draft, args), deal.with_draft(draft)
    if args.json:
        # A rescue has a deal of its own.
        fields = {"deal_after" if k == "deal" else k: v for k, v in answer.to_dict().items()}
        output.print_json({"deal": deal.to_dict(), **fields})
    else:
        output.say_lines(printed([*answer._lines(), "", *deal._lines()], args.names))


def _ask(deal: ttr.crew.Deal, draft: Draft, args: argparse.Namespace) -> Any:
    if args.signal:
        _refuse(args, ("play", "draw", "marks"), "--signal")
        return ttr.crew.distress_signal(deal.with_draft(draft), args.time_limit)
    if not args.play and not args.marks:
        if args.draw is not None:
            raise FastTTRError("--draw needs the first trick: give it with --play")
        return ttr.crew.solve(deal.with_draft(draft), args.time_limit, draws=args.draws)
    # Once play has begun, tasks that all have players can no longer change.
    if all(task.player is not None for task in deal.tasks):
        draft = deal.tasks
    play, limit = args.play or (), args.time_limit
    if args.marks:
        return ttr.crew.mark_cards(deal.with_draft(draft), play, limit, draw=args.draw)
    return ttr.crew.post_mortem(
        deal, play, draft, draw=args.draw, time_limit=limit, draws=args.draws
    )


def _typed_draft(deal: ttr.crew.Deal, args: argparse.Namespace) -> Draft:
    """Unless any token is typed, they stay where they were dealt."""
    tasks = [_typed_task(text, args.names) for text in args.task]
    if any(task.token for task in tasks):
        return tasks
    tokens = {task.card: task.token for task in deal.tasks}
    return [replace(task, token=tokens.get(task.card)) for task in tasks]


def _with_roles(deal: ttr.crew.Deal, args: argparse.Namespace) -> ttr.crew.Deal:
    if not args.role:
        return deal
    if len(args.role) != len(deal.roles):
        has = counted(len(deal.roles), "role")
        raise FastTTRError(f"this deal has {has}, but --role is given {len(args.role)}")
    seats = [_player(text, args.names, "--role") for text in args.role]
    roles = [replace(role, player=seat) for role, seat in zip(deal.roles, seats, strict=True)]
    return replace(deal, roles=tuple(roles))


def _typed_deal(args: argparse.Namespace) -> ttr.crew.Deal:
    if not args.hand or not (args.task or args.mission):
        raise FastTTRError("give a --hand for each player, and a --mission or at least one --task")
    tasks = [_typed_task(text, args.names) for text in args.task or ()]
    leader = None if args.leader is None else _player(args.leader, args.names, "--leader")
    if args.mission is None:
        return ttr.crew.Deal(args.hand, leader, tasks, **options.given(args, "draft"))
    _refuse(args, ("draft",), "--mission, which sets the draft")
    return ttr.crew.mission_deal(args.mission, args.hand, tasks, leader)


def _typed_task(text: str, names: tuple[str, ...]) -> ttr.crew.Task:
    card, _, rest = text.partition(":")
    player, _, token = rest.partition(":")
    with errors_in(f"--task {quoted(text)}"):
        seat = _player(player, names, "write CARD[:PLAYER[:TOKEN]]") if player else None
        return ttr.crew.Task(card, seat, token or None)


def _player(text: str, names: tuple[str, ...], place: str) -> int:
    folded = [name.casefold() for name in names]
    if text.strip().casefold() in folded:
        return folded.index(text.strip().casefold())
    try:
        return options.whole_number(0, 4)(text)
    except argparse.ArgumentTypeError:
        known = "".join(f"{name}, " for name in names) + "or " * bool(names)
        raise FastTTRError(
            f"{place}: a player is {known}a number from 0 to 4, not {quoted(text)}"
        ) from None


# `fastttr crew FILE`: a deal on each line.


def _solve_file(args: argparse.Namespace) -> None:
    from fastttr.crew._cards import LEGEND, printed

    name, text = options.read_input(args.file)
    lines = [(number, line) for number, line in enumerate(text.split("\n"), 1) if line.strip()]
    if not lines:
        raise FastTTRError(f"{name} holds no deals")
    _refuse_plain_json(text, name, len(lines))
    bad = 0
    for number, line in lines:
        try:
            solution = ttr.crew.solve(_parse(line), args.time_limit, draws=args.draws)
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


def _parse(line: str) -> ttr.crew.Deal:
    try:
        data = json.loads(line)
    except json.JSONDecodeError as error:
        raise FastTTRError(f"not JSON at column {error.colno}: {error.msg}") from None
    except (ValueError, RecursionError):
        raise FastTTRError("a number is too long, or the nesting is too deep") from None
    return ttr.crew.Deal.from_dict(data)
