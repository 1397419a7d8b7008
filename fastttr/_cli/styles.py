"""`--styles`, for the commands that give hints."""

import argparse

from fastttr._base.errors import FastTTRError


def add_styles(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--styles",
        type=_styles,
        metavar="NAME,NAME",
        help="how hints take the opponents to play: expert, planner, hoarder or long-haul "
        "(default: all four, for which the chances are calibrated)",
    )


def _styles(text: str) -> tuple[str, ...]:
    """Refuses at the start what the first hint would refuse in mid-game."""
    from fastttr._bots.catalog import checked_styles

    try:
        return checked_styles([name.strip().lower() for name in text.split(",")])
    except FastTTRError as error:
        raise argparse.ArgumentTypeError(str(error)) from None
