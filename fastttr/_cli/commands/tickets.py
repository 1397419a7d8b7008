"""Show the cars that each ticket still needs."""

import argparse

import fastttr as ttr
from fastttr._base.errors import FastTTRError
from fastttr._cli import options, output
from fastttr._cli.position import read_position


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_board(parser)
    options.add_position(parser)
    options.add_json(parser)


def run(args: argparse.Namespace) -> None:
    board = options.read_board(args)
    if not board.tickets:
        raise FastTTRError("this board has no tickets; name a file of them with --tickets")
    costs = ttr.ticket_costs(board, read_position(board, args), options.MY_SEAT, args.players)
    rows = list(zip(board.tickets, map(output.cars_or_none, costs), strict=True))
    if args.json:
        tickets = [{"id": i, **t.to_dict(), "cars": cars} for i, (t, cars) in enumerate(rows)]
        output.print_json({"board": board.name, "tickets": tickets})
        return
    output.print_table(
        ("Ticket", ">Points", ">Cars"),
        (
            (
                output.between(ticket),
                output.points_text(ticket),
                "done" if cars == 0 else output.cars_text(cars),
            )
            for ticket, cars in rows
        ),
    )
