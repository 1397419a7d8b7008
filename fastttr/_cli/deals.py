"""What the commands that play a ticket draw out have in common."""

import argparse
from collections.abc import Iterator
from contextlib import contextmanager

from fastttr._cli import options
from fastttr._cli.output import notice
from fastttr._runtime.compiler import on_compile

_COMPILING = (
    "compiling the bots that play a draw out, which takes up to two minutes, once; "
    "with --deals 0, draw and advise do without them"
)


def add_deals(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--deals",
        type=options.whole_number(0),
        metavar="N",
        help="games to play out for each way to keep; with 0, advice on draws counts only cars",
    )


@contextmanager
def announcing_bots() -> Iterator[None]:
    """They take far longer to compile than the queries do, so that wait has its own notice."""
    is_playing = True

    def announce() -> None:
        if is_playing:
            notice(_COMPILING)

    on_compile(announce)
    try:
        yield
    finally:
        is_playing = False
