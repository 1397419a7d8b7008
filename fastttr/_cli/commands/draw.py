"""The command `draw`."""

import argparse
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

import fastttr as ttr
from fastttr._base.errors import FastTTRError
from fastttr._base.text import counted, text_table, wrapped_lines
from fastttr._cli import options, output

if TYPE_CHECKING:
    from fastttr._advice.forecasts import Forecast


def draw_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_board(parser)
    parser.add_argument("drawn", nargs="*", metavar="TICKET", help="a drawn ticket, as A-B or A:B")
    parser.add_argument(
        "--held",
        action="append",
        default=[],
        metavar="A-B",
        help="a ticket that I already hold; repeat for more",
    )
    parser.add_argument(
        "--trains",
        type=options.whole_number(0),
        metavar="N",
        help="the trains that I have left (default: the board's, less those on --mine routes)",
    )
    parser.add_argument(
        "--their-trains",
        type=options.whole_number(0),
        metavar="N",
        help="the most trains that an opponent has left (default: by --taken, or as --trains)",
    )
    parser.add_argument(
        "--keep-at-least",
        type=options.whole_number(0),
        metavar="N",
        help="the fewest tickets to keep (default: the board's rule for a draw in mid-game)",
    )
    parser.add_argument(
        "--allow-bound",
        action="store_true",
        help="accept upper bounds for a hand too big to solve exactly",
    )
    options.add_deals(parser)
    options.add_position(parser)
    options.add_json(parser)


def run_draw(args: argparse.Namespace) -> None:
    """Evaluate a ticket draw and say what to keep.

    Shows the choice that scores most when bots play the game out. Then, for every subset, the exact
    cars that it needs together with the held tickets, and estimates of the chance of finishing it
    and of the final score; and the routes to claim. With no TICKET, says whether to draw tickets
    now.
    """
    if (args.keep_at_least or 0) > len(args.drawn):
        raise FastTTRError(
            f"--keep-at-least is {args.keep_at_least}, but the draw has only {len(args.drawn)}"
        )
    board, tickets = options.read_tickets(options.read_board(args), [*args.drawn, *args.held])
    drawn, held = tickets[: len(args.drawn)], tickets[len(args.drawn) :]
    if args.players is None and (args.deals or (not drawn and args.deals is None)):
        raise options.players_needed("how the game goes on")
    if not drawn:
        _say_whether_to_draw(board, held, args)
        return
    result, forecast = _evaluate(board, drawn, held, args)
    if args.json:
        output.print_json(result)
    else:
        output.say_lines(wrapped_lines("\n".join(_choice_lines(board, result, forecast))))
        output.say()
        _print_subsets(board, result, forecast)
        if result["routes"]:
            output.say()
            output.print_routes(board, [route["id"] for route in result["routes"]])


def _say_whether_to_draw(board: "ttr.Board", held: list[int], args: argparse.Namespace) -> None:
    if args.deals == 0:
        raise FastTTRError("name the drawn tickets; whether to draw takes --deals above 0")
    from fastttr._advice.forecasts import checked_deals, forecast_draw
    from fastttr._advice.position import stand_in

    table = _advisor_holding(board, held, args)._table
    start = stand_in(table, args.trains, args.their_trains)
    advice = forecast_draw(start, checked_deals(args.deals), seed=0)
    output.print_result(advice, args.json)


def _advisor_holding(
    board: "ttr.Board", held: list[int], args: argparse.Namespace
) -> "ttr.Advisor":
    advisor = options.read_advisor(board, args)
    for ticket in held:
        advisor.hold(ticket)
    return advisor


def _pairs(ticket: "ttr.Ticket") -> set[frozenset[object]]:
    from fastttr._board.pieces import places_of

    return set(map(frozenset, places_of(ticket)))


def _evaluate(
    board: "ttr.Board", drawn: list[int], held: list[int], args: argparse.Namespace
) -> tuple[dict[str, Any], "Forecast | None"]:
    owners = options.read_position(board, args).owners.tolist()
    position: dict[str, Any] = {
        "owners": owners,
        "player": options.MY_SEAT,
        "players": args.players,
    }
    trains = _trains_left(board, owners) if args.trains is None else args.trains
    bounds = ttr.draw_bounds(board, drawn, held=held or None, **position)
    if not (bounds.exact or args.allow_bound):
        raise FastTTRError(
            "these tickets have too many separate endpoints to solve exactly on this board; "
            "add --allow-bound for upper bounds"
        )
    terms = {"held": held or None, "trains": trains, "allow_bound": args.allow_bound, **position}
    forecast, why_not = _forecast(board, drawn, held, args)
    among, fewest = drawn, args.keep_at_least
    if forecast:
        among, fewest = [drawn[i] for i in forecast.best.keep], len(forecast.best.keep)
    choice = ttr.choose_tickets(board, among, keep_at_least=fewest, **terms)
    subsets = []
    for column, cost in enumerate(bounds.costs):
        ids = [ticket for bit, ticket in enumerate(drawn) if column >> bit & 1]
        points = sum(board.tickets[i].points for i in ids)
        subsets.append({"tickets": ids, "points": points, "cars": output.cars_or_none(cost)})
    keep = [ticket for ticket, kept in zip(among, choice.keep, strict=True) if kept]
    build = [ticket for ticket, built in zip(among, choice.build, strict=True) if built]
    network = ttr.cheapest_network(board, held + build, allow_bound=args.allow_bound, **position)
    result = {
        "board": board.name,
        "drawn": [{"id": i, **board.tickets[i].to_dict()} for i in drawn],
        "held": [{"id": i, **board.tickets[i].to_dict()} for i in held],
        "trains": trains,
        "subsets": subsets,
        "keep": keep,
        "build": build,
        "points": int(choice.points),
        "lower_bound": bool(choice.lower_bound),
        "cars": int(choice.cost),
        "exact": bool(choice.exact),
        "network": network.to_dict(),
        "routes": [{"id": i, **board.routes[i].to_dict()} for i in network.routes],
        "held_cut_off": list(network.cut_off),
        "forecast": forecast and forecast.to_dict(),
        "why_no_forecast": why_not,
    }
    return result, forecast


def _forecast(
    board: "ttr.Board", drawn: list[int], held: list[int], args: argparse.Namespace
) -> tuple["Forecast | None", str | None]:
    """The games played out, or else why there are none."""
    if args.deals == 0:
        return None, None
    if args.players is None:
        return None, "they need --players"
    from fastttr._advice.forecasts import checked_deals, forecast_keeps
    from fastttr._advice.position import stand_in

    deals = checked_deals(args.deals)
    fewest = board.rules.later_keep if args.keep_at_least is None else args.keep_at_least
    long = sum(board.tickets[i].long for i in drawn)
    most = len(drawn) - max(0, long - board.rules.most_long_kept)
    try:
        advisor = _advisor_holding(board, held, args)
        keeps = [way.keep for way in advisor.offer(drawn, min(fewest, most), deals=0).options]
        start = stand_in(advisor._table, args.trains, args.their_trains)
        return forecast_keeps(start, keeps, deals), None
    except FastTTRError as error:
        return None, str(error)


def _trains_left(board: "ttr.Board", owners: list[int]) -> int:
    routes = zip(board.routes, owners, strict=True)
    laid = sum(route.trains for route, owner in routes if owner == options.MY_SEAT)
    if laid > board.rules.trains:
        raise FastTTRError(
            f"the --mine routes take {laid} trains, and a player has {board.rules.trains}; "
            "say how many are left with --trains"
        )
    return board.rules.trains - laid


def _names(board: "ttr.Board", ids: Sequence[int]) -> str:
    return ", ".join(_short_name(board.tickets[i]) for i in ids) or "nothing"


def _short_name(ticket: "ttr.Ticket") -> str:
    """Several tickets share a sentence, so there is no room to list their choices."""
    count = len(_pairs(ticket))
    return output.between(ticket) if count == 1 else f"{ticket.city_a}–any of {count}"


def _print_subsets(board: "ttr.Board", result: dict[str, Any], forecast: "Forecast | None") -> None:
    from fastttr._advice.forecasts import HEADERS, cells, numbered

    numbers = {ticket["id"]: number for number, ticket in enumerate(result["drawn"], start=1)}
    for ticket, number in numbers.items():
        output.say_lines(wrapped_lines(f"{number}. {board.tickets[ticket]}"))
    played = {way.keep: cells(way) for way in forecast.options} if forecast else {}
    rows = []
    for subset in sorted(result["subsets"], key=lambda s: len(s["tickets"])):
        places = tuple(numbers[i] - 1 for i in subset["tickets"])
        if places or result["held"] or places in played:
            notes = ["best"] if subset["tickets"] == result["keep"] else []
            if (subset["cars"] or 0) > result["trains"]:
                notes.append("too few trains")
            cars = output.cars_text(subset["cars"])
            estimates = played.get(places, ("", "")) if forecast else ()
            rows.append((numbered(places), subset["points"], cars, *estimates, "; ".join(notes)))
    cars_header = ">Cars with held" if result["held"] else ">Cars"
    if not result["exact"]:
        cars_header += " at most"
    headers = ("Keep", ">Points", cars_header, *(HEADERS if forecast else ()), "")
    output.say_lines(text_table(headers, rows))
    if forecast:
        output.say_lines(wrapped_lines(forecast.method))
    if any("choices" in ticket for ticket in result["drawn"]):
        output.say("The table gives a ticket with several choices its lowest points.")


def _choice_lines(
    board: "ttr.Board", result: dict[str, Any], forecast: "Forecast | None"
) -> Iterator[str]:
    from fastttr._advice.forecasts import no_forecast

    points = counted(result["points"], "point")
    if result["lower_bound"]:
        points = f"at least {points}"
    cars, trains = counted(result["cars"], "car"), counted(result["trains"], "train")
    yield f"Keep {_names(board, result['keep'])}."
    if forecast:
        yield forecast.verdict
    gains = "If all goes well, that gains" if forecast and result["build"] else "That gains"
    yield f"{gains} {points}, with {cars} to lay and {trains} left."
    if result["why_no_forecast"]:
        yield no_forecast(result["why_no_forecast"])
    if lost := [i for i in result["keep"] if i not in result["build"]]:
        yield f"Kept only because the rules demand it, and lost: {_names(board, lost)}."
    if result["held_cut_off"]:
        yield f"Held but cut off, and left out: {_names(board, result['held_cut_off'])}."
    if result["cars"] > result["trains"]:
        need = "need" if result["network"]["exact"] else "may need"
        yield f"The held tickets alone {need} more trains than are left."
    if not result["exact"]:
        yield "This hand is too big to solve exactly: cars are upper bounds."
