"""Arguments that several commands share, and what they turn into."""

import argparse
from collections.abc import Callable

import fastttr as ttr
from fastttr._base.errors import FastTTRError, quoted
from fastttr._cli.notation import parse_routes

MY_SEAT = 0


def add_board(parser: argparse.ArgumentParser, default: str | None = None) -> None:
    about = "a built-in board, a board folder or a routes file"
    if default is None:
        parser.add_argument("board", metavar="BOARD", help=about)
    else:
        about += f" (default: {default})"
        parser.add_argument("board", nargs="?", default=default, metavar="BOARD", help=about)
    parser.add_argument(
        "--tickets", metavar="DECK_OR_FILE", help="another of the board's decks, or a tickets file"
    )
    add_board_extras(parser)


def add_board_extras(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--cities", metavar="FILE", help="a file of the cities' coordinates")
    parser.add_argument(
        "--rules", metavar="BOARD", help="play by the rules of this built-in board or folder"
    )


def add_position(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group(
        "position", "Write a route as A-B, or as A-B:COLOUR where parallel routes differ."
    )
    for flag, whose in (("--mine", "my"), ("--taken", "an opponent's")):
        group.add_argument(
            flag, action="append", default=[], metavar="A-B", help=f"{whose} route; repeat for more"
        )
    group.add_argument(
        "--players",
        type=whole_number(1),
        metavar="N",
        help="with too few players, a claimed route closes its twin (default: none is closed)",
    )


def add_json(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON, for programs")


def add_time_limit(parser: argparse.ArgumentParser, then: str) -> None:
    parser.add_argument(
        "--time-limit", type=seconds, default=60, metavar="SECONDS", help=f"{then} (default: 60)"
    )


def add_picture(parser: argparse.ArgumentParser, what: str) -> None:
    parser.add_argument(
        "--picture", type=_picture_file, metavar="FILE", help=f"draw {what}: .svg, .dot or .gv"
    )


def _picture_file(text: str) -> str:
    """Refuses before a long run what saving would refuse after it."""
    from fastttr._rendering.picture import picture_suffix

    try:
        picture_suffix(text)
    except FastTTRError as error:
        raise argparse.ArgumentTypeError(str(error)) from None
    return text


def whole_number(low: int, high: int = 2**31 - 1) -> Callable[[str], int]:
    """An argparse type for the integers from `low` to `high`."""

    def convert(text: str) -> int:
        try:
            if low <= int(text) <= high:
                return int(text)
        except ValueError:
            pass
        raise argparse.ArgumentTypeError(
            f"expected a whole number from {low:,} to {high:,}, not {quoted(text)}"
        )

    return convert


def seconds(text: str) -> float:
    """An argparse type for time limits."""
    try:
        if float(text) >= 0:
            return float(text)
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"expected a number of seconds, not {quoted(text)}")


def board_files(args: argparse.Namespace) -> dict[str, str | None]:
    return {"tickets": args.tickets, "cities": args.cities, "rules": args.rules}


def read_board(args: argparse.Namespace) -> "ttr.Board":
    return ttr.load_board(args.board, **board_files(args))


def read_owners(board: "ttr.Board", args: argparse.Namespace) -> list[int]:
    """The position that `--mine` and `--taken` describe, with me in `MY_SEAT`."""
    owners: list[int] = [ttr.FREE] * len(board.routes)
    for flag, texts, owner in (("--mine", args.mine, MY_SEAT), ("--taken", args.taken, ttr.OTHER)):
        for text in texts:
            try:
                free = [i for i in parse_routes(board, text) if owners[i] == ttr.FREE]
                if not free:
                    raise FastTTRError("that route is already claimed")
            except FastTTRError as error:
                raise FastTTRError(f"{flag} {quoted(text)}: {error}") from None
            owners[free[0]] = owner
    return owners
