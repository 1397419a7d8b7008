"""The entry `picture [mine] FILE`."""

import argparse

from fastttr._advisor.advisor import Advisor
from fastttr._base.errors import FastTTRError
from fastttr._cli import destinations
from fastttr._cli.prompt import terminal
from fastttr._cli.prompt.saving import Keeper


def write_picture(advisor: Advisor, line: str, keeper: Keeper, args: argparse.Namespace) -> None:
    first, rest = terminal.first_word(line)
    only_mine = first.lower() == "mine"
    name = (rest if only_mine else line) or terminal.ask("File (.svg, .png or .dot): ")
    if keeper.holds(name):
        raise FastTTRError(f"{name} holds this game; name another file")
    destinations.check(args, name)
    advisor.picture(plan=not only_mine, only_mine=only_mine).save(name)
    terminal.tell(f"Wrote {name}.")
