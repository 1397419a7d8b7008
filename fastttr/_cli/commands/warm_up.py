"""Compile ahead of time, into a cache folder.

Run it when you build an image. The folder can then be read-only, and be read by any user.
"""

import argparse

import fastttr as ttr
from fastttr._cli import options, output
from fastttr._warm_up.warm_up import FEATURES


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "features",
        nargs="*",
        metavar="FEATURE",
        help=f"any of {', '.join(FEATURES)} (default: all that are installed)",
    )
    parser.add_argument(
        "--cache", metavar="DIR", help="the folder to fill (default: the usual cache folder)"
    )
    options.add_json(parser)


def run(args: argparse.Namespace) -> None:
    result = ttr.warm_up(args.features or None, cache=args.cache)
    if args.json:
        output.print_json(result.to_dict())
    else:
        output.say_lines(result)
