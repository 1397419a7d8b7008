"""Commands that find routes to claim: `path`, `tickets`, `draw`, `network` and `solve`."""

import argparse
import sys
from collections.abc import Sequence
from itertools import compress
from typing import TYPE_CHECKING, Any

import fastttr as ttr
from fastttr._base.errors import FastTTRError, errors_in
from fastttr._base.text import wrapped_lines
from fastttr._base.values import whole_number
from fastttr._cli import destinations, grammar, options, output
from fastttr._cli.options import add_number, add_repeated, add_switch, add_value
from fastttr._cli.progress import status_line

if TYPE_CHECKING:
    from fastttr._advice.offers import Offer
    from fastttr._advice.plan import Plan


def path_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_board(parser)
    add_value(parser, "start", "A", "the city or country to start from")
    add_value(parser, "end", "B", "the city or country to reach")
    parser.add_argument(
        "--by",
        choices=("cars", "routes"),
        default="cars",
        help="need the fewest cars (the default) or the fewest routes",
    )
    about = 'my cards, as in "3 red 1 loco": need the fewest cards beyond these'
    add_value(parser, "--cards", "CARDS", about)
    options.add_position(parser)
    options.add_json(parser)


def run_path(args: argparse.Namespace) -> None:
    """Find the shortest path between two cities or countries.

    With --cards, it finds the one that needs the fewest further cards.
    """
    board = options.read_board(args)
    start, end = grammar.place(board, args.start), grammar.place(board, args.end)
    if args.cards is not None:
        _print_card_path(board, start, end, args)
        return
    path = ttr.shortest_path(board, start, end, options.read_position(board, args), by=args.by)
    if args.json:
        output.print_json(path.to_dict())
    elif not path.reachable:
        output.say(f"{start} is cut off from {end}.")
    else:
        output.say_lines(wrapped_lines(path))
        if path.routes:
            output.say()
            output.print_routes(board, path.routes, mine=set(path.routes) - set(path.to_claim))


def _print_card_path(
    board: "ttr.Board", start: str | int, end: str | int, args: argparse.Namespace
) -> None:
    if args.by == "routes":
        raise FastTTRError(
            "--cards finds the fewest further cards, so it cannot go with --by routes"
        )
    advisor = options.read_advisor(board, args)
    with errors_in("--cards"):
        advisor.set_cards(grammar.cards(args.cards))
    output.print_result(advisor.card_path(start, end), args.json)


def tickets_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_board(parser)
    options.add_position(parser)
    options.add_json(parser)


def run_tickets(args: argparse.Namespace) -> None:
    """Show the cars that each ticket still needs."""
    board = options.read_board(args)
    if not board.tickets:
        raise FastTTRError("this board has no tickets; name a file of them with --tickets")
    costs = list(map(_cars, ttr.ticket_costs(board, options.read_position(board, args))))
    if args.json:
        tickets = [_numbered(board.tickets, i) | {"cars": cars} for i, cars in enumerate(costs)]
        output.print_json({"board": board.name, "tickets": tickets})
        return
    output.print_table(
        {
            "Ticket": map(output.between, board.tickets),
            ">Points": ["/".join(str(points) for *_, points in t.choices) for t in board.tickets],
            ">Cars": ["cut off" if cars is None else cars or "done" for cars in costs],
        }
    )


def _cars(cost: Any) -> int | None:
    """A cost as JSON holds it: None if it is cut off."""
    return None if cost >= ttr.UNREACHABLE else int(cost)


def _numbered(pieces: "Sequence[ttr.Route | ttr.Ticket]", i: int) -> dict[str, Any]:
    return {"id": i, **pieces[i].to_dict()}


def draw_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_board(parser)
    add_value(parser, "drawn", "TICKET", "a drawn ticket, as A-B or A:B", nargs="*")
    add_repeated(parser, "--held", "a ticket that I already hold; repeat for more")
    about = "the trains that I have left (default: the board's, less those on --mine routes)"
    add_number(parser, "--trains", about)
    about = "the most trains that an opponent has left (default: by --taken, or as --trains)"
    add_number(parser, "--their-trains", about)
    about = "the fewest tickets to keep (default: the board's rule for a draw in mid-game)"
    add_number(parser, "--keep-at-least", about)
    add_switch(parser, "--allow-bound", "accept upper bounds for a hand too big to solve exactly")
    options.add_deals(parser)
    options.add_styles(parser)
    options.add_position(parser)
    options.add_json(parser)


def run_draw(args: argparse.Namespace) -> None:
    """Evaluate a ticket draw and say what to keep.

    Shows the choice with the highest expected score. Then, for each way to keep, the exact cars
    that it needs together with the held tickets, and estimates of the chance of finishing it and of
    the final score; and the plan for the kept tickets. With no TICKET, says whether to draw tickets
    now.
    """
    if (args.keep_at_least or 0) > len(args.drawn):
        raise FastTTRError(
            f"--keep-at-least is {args.keep_at_least}, but the draw has only {len(args.drawn)}"
        )
    board, tickets = options.read_tickets(options.read_board(args), [*args.drawn, *args.held])
    drawn, held = tickets[: len(args.drawn)], tickets[len(args.drawn) :]
    if args.players is None and (args.deals or args.styles or not drawn):
        raise options.players_needed("how the game goes on")
    advisor = options.read_advisor(board, args)
    advisor.deals = 0 if args.players is None else args.deals
    advisor.styles = args.styles
    advisor.set_trains(args.trains, theirs=args.their_trains)
    for ticket in held:
        advisor.hold(ticket)
    if drawn:
        _advise_on_draw(advisor, drawn, held, args)
    else:
        output.print_result(advisor.should_draw(), args.json)


def _advise_on_draw(
    advisor: "ttr.Advisor", drawn: list[int], held: list[int], args: argparse.Namespace
) -> None:
    from fastttr._advice.forecasts import no_forecast

    board, rules = advisor.board, advisor.board.rules
    fewest = rules.later_keep if args.keep_at_least is None else args.keep_at_least
    too_long = max(0, sum(board.tickets[i].long for i in drawn) - rules.most_long_kept)
    offer = advisor.offer(drawn, min(fewest, len(drawn) - too_long))
    if not (offer.exact or args.allow_bound):
        raise FastTTRError(
            "these tickets have too many separate endpoints to solve exactly on this board; "
            "add --allow-bound for upper bounds"
        )
    result = _draw_dict(advisor, offer, drawn, held)
    plan = None
    if offer.forecast:
        advisor.keep(offer.best.keep)
        plan = advisor.plan()
        result |= _plan_dict(board, plan, result["keep"], held)
    lacks_players = args.players is None and args.deals is None
    if lacks_players:
        result["why_no_forecast"] = "a forecast needs --players"
    if args.json:
        output.print_json(result)
        return
    output.say_lines(offer)
    if plan:
        output.say()
        output.say_lines(plan)
        return
    if lacks_players:
        output.say_wrapped(no_forecast(result["why_no_forecast"]))
    lost = [i for i in result["keep"] if i not in result["build"]] + result["held_cut_off"]
    if lost:
        names = ", ".join(output.between(board.tickets[i]) for i in lost)
        output.say_wrapped(f"Left out of the routes, and lost: {names}.")
    if result["routes"]:
        output.say()
        output.print_routes(board, [route["id"] for route in result["routes"]])
    advisor.keep(offer.best.keep)
    if board.rules.stations and (rescues := advisor.rescues()):
        output.say()
        output.say_lines(rescues)


def _plan_dict(
    board: "ttr.Board", plan: "Plan", keep: list[int], held: list[int]
) -> dict[str, Any]:
    """What the plan for the kept and the held tickets changes in a `_draw_dict`."""
    undone = {*plan.give_up, *plan.impossible}
    build = [i for i in keep if board.tickets[i] not in undone]
    won = sum(ticket.points for ticket in plan.completes[len(plan.completes) - len(build) :])
    return {
        "build": build,
        "give_up": [i for i in held if board.tickets[i] in plan.give_up],
        "points": won - sum(board.tickets[i].points for i in keep if i not in build),
        "cars": plan.cars,
        "routes": [_numbered(board.routes, step.id) for step in plan.routes],
        "held_cut_off": [i for i in held if board.tickets[i] in plan.impossible],
        "plan": plan.to_dict(),
    }


def _draw_dict(
    advisor: "ttr.Advisor", offer: "Offer", drawn: list[int], held: list[int]
) -> dict[str, Any]:
    """The advice by ticket ids, with the routes of fewest cars for it."""
    board, position = advisor.board, advisor.position()
    keep, pursued = [drawn[i] for i in offer.best.keep], held.copy()
    for ticket in offer.give_up:
        pursued.remove(next(i for i in pursued if board.tickets[i] == ticket))
    choice = ttr.choose_tickets(
        board, keep, position, pursued, keep_at_least=len(keep), allow_bound=True
    )
    build = list(compress(keep, choice.build))
    aims = [
        ticket if aim < 0 else ttr.Ticket(*board.tickets[ticket].choices[aim])
        for ticket, aim in zip(build, choice.aim[choice.build], strict=True)
    ]
    network = ttr.cheapest_network(board, [*pursued, *aims], position, allow_bound=True)
    subsets = []
    for column, cost in enumerate(ttr.draw_bounds(board, drawn, position).costs):
        ids = [ticket for bit, ticket in enumerate(drawn) if column >> bit & 1]
        points = sum(board.tickets[i].points for i in ids)
        subsets.append({"tickets": ids, "points": points, "cars": _cars(cost)})
    return {
        "board": board.name,
        "drawn": [_numbered(board.tickets, i) for i in drawn],
        "held": [_numbered(board.tickets, i) for i in held],
        "trains": advisor.trains(),
        "subsets": subsets,
        "keep": keep,
        "build": build,
        "give_up": [i for i in held if i not in pursued],
        "points": int(choice.points),
        "lower_bound": bool(choice.lower_bound),
        "cars": int(choice.cost),
        "exact": offer.exact,
        "network": network.to_dict(),
        "routes": [_numbered(board.routes, i) for i in network.routes],
        "held_cut_off": list(network.cut_off),
        "plan": None,
        "forecast": offer.forecast and offer.forecast.to_dict(),
        "why_no_forecast": offer.why_no_forecast,
    }


def network_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_board(parser, default=options.USUAL_BOARD)
    about = "those still to lay (default: the board's, less those on my routes)"
    add_number(parser, "--trains", about)
    about = "a ticket that counts; repeat for more (default: the whole deck)"
    add_repeated(parser, "--held", about)
    options.add_time_limit(parser, "after this, give the best found and an upper bound")
    options.add_threads(parser)
    options.add_picture(parser, "the network")
    options.add_json(parser)
    options.add_position(parser)


def run_network(args: argparse.Namespace) -> None:
    """Find the routes that score most, with the tickets that they connect.

    Cards, opponents' moves and the bonuses that depend on opponents are left out. At a terminal it
    shows its progress.
    """
    from fastttr._solvers.network.problem import MAX_TRAINS

    if args.trains is not None:
        whole_number(args.trains, "--trains", 0, MAX_TRAINS)
    board = options.read_board(args)
    destinations.check(args, args.picture)
    board, held = options.read_tickets(board, args.held)
    position = options.read_position(board, args)
    with status_line() as show:
        best = ttr.best_network(
            board,
            args.trains,
            args.time_limit,
            tickets=held or None,
            owners=position,
            threads=args.threads,
            progress=lambda score, bound: show(f"Best so far: {score:,}. At most: {bound:,}."),
        )
    output.print_result(best, args.json)
    if args.picture:
        title = f"{board.name}: {best.score} points"
        if not best.proven:
            title += " (not proven best)"
        names = ["Me"] if args.mine else None
        picture = ttr.render(board, position, plan=best.routes, names=names, title=title)
        destinations.write_picture(args.picture, picture)
        if not args.json:
            output.say(f"Wrote {args.picture}.")


def solve_arguments(parser: argparse.ArgumentParser) -> None:
    about = "the puzzle (default: standard input)"
    add_value(parser, "file", "FILE", about, nargs="?", default="-")
    add_switch(parser, "--plan", "show what to claim and how to pay")
    options.add_time_limit(parser, "then give the best play found")
    options.add_json(parser)


def run_solve(args: argparse.Namespace) -> None:
    """Find the highest score of a puzzle in CodinGame's format."""
    play = _read_puzzle(args.file).solve(args.time_limit)
    if args.json or args.plan:
        output.print_result(play, args.json)
    else:
        output.say(play.score)
        if not play.proven:
            output.notice(f"this is not proven best; no play scores over {play.upper_bound}")


def _read_puzzle(file: str) -> "ttr.Puzzle":
    if file == options.STANDARD_INPUT and sys.stdin is not None and sys.stdin.isatty():
        keys = "Ctrl-Z and Enter" if sys.platform == "win32" else "Ctrl-D"
        output.notice(f"type or paste a puzzle, then press {keys}")
    name, text = options.read_input(file)
    with errors_in(name):
        return ttr.Puzzle.from_text(text)
