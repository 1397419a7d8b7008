"""The lines of `advise` about the passengers who wait on the board."""

from collections import Counter

from fastttr._advice.advisor import Advisor
from fastttr._advice.claims import Claim
from fastttr._advice.waiting import known_at
from fastttr._base.errors import FastTTRError, quoted
from fastttr._base.text import counted
from fastttr._board.board import Board
from fastttr._board.constants import OTHER, PASSENGER_COLORS
from fastttr._board.names import City
from fastttr._board.passengers import passenger_color, require_passengers, still_waiting
from fastttr._cli import grammar
from fastttr._cli.shell import apologise, ask, tell


def waiting(advisor: Advisor, line: str) -> str:
    """Note who waits in some places, or ask of each. Then list all that are known."""
    require_passengers(advisor.board)
    if line.lower() == "all":
        _ask_everywhere(advisor)
    elif line.lower() == "forget":
        advisor.set_waiting(None)
    elif line:
        advisor.set_waiting(grammar.passengers_by_place(advisor.board, line))
    listed = ", ".join(map(str, advisor.view().waiting or ()))
    lines = [f"Waiting: {listed}."] if listed else []
    if unnamed := _unnamed(advisor):
        places = counted(len(unnamed), "place")
        lines.append(f"Not all are named in {places}. Type: waiting all, or waiting CITY COLOURS")
    return "\n".join(lines) or "No passenger is left."


def _unnamed(advisor: Advisor) -> dict[City, int]:
    """The places where some colours are not known, with how many wait there in all."""
    view = advisor.view()
    left = still_waiting(view.board, view._claims)
    return {place: count for place, count in left.items() if len(known_at(view, place)) < count}


def _ask_everywhere(advisor: Advisor) -> None:
    tell("Type the colours in each place, Enter to skip it, or stop.")
    for place, count in _unnamed(advisor).items():
        while answer := ask(f"{place} ({count}): "):
            if answer.lower() == "stop":
                return
            try:
                advisor.set_waiting({place: grammar.passengers(answer)})
                break
            except FastTTRError as error:
                apologise(error)


def taken(board: Board, text: str) -> Counter[str] | dict[City, list[str]]:
    """What follows a claim's `take`: as in `red blue`, or `berlin red, leipzig blue`."""
    try:
        return grammar.passengers(text)
    except grammar.AmbiguousNameError:
        raise
    except FastTTRError:
        if not grammar.starts_place(board, grammar.first_word(text)[0]):
            raise
    return grammar.passengers_by_place(board, text)


def with_choices_asked(advisor: Advisor, made: Claim, pay: Counter[str] | None) -> Claim:
    """Make the latest claim again, if it left a doubt about passengers whose colours I knew."""
    boarded = made._boarding
    if made.player == OTHER or len(boarded.ways) == 1:
        return made
    before = advisor._past[-1][0].view
    doubted = [p for p in boarded.places if {*known_at(before, p)} & {*boarded.colors_at(p)}]
    if not any(len(boarded.colors_at(place)) > 1 for place in doubted):
        return made
    advisor.undo()
    for place in doubted:
        colors = [PASSENGER_COLORS[color] for color in boarded.colors_at(place)]
        question = f"Which passenger in {place}: {' or '.join(colors)} (Enter if not seen)? "
        if len(colors) > 1 and (answer := ask(question)):
            picks = [color for color in grammar.colors_like(answer) if color in colors]
            if len(picks) != 1:
                raise FastTTRError(f"{quoted(answer)} is not just one of them; nothing was changed")
            boarded = boarded.given(place, passenger_color(picks[0]))
    sure = {p: boarded.colors_at(p) for p in boarded.places if len(boarded.colors_at(p)) == 1}
    by_place = {place: [PASSENGER_COLORS[color]] for place, (color,) in sure.items()}
    told = by_place or made.passengers
    return advisor.claim_route(made.route, player=made.player, pay=pay, passengers=told)
