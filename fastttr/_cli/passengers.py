"""The lines of `advise` about passengers: who waits where, and whom the players have taken."""

from collections import Counter
from operator import attrgetter
from typing import Any

from fastttr._advice.advisor import Advisor
from fastttr._advice.claims import Claim
from fastttr._base.errors import FastTTRError, quoted
from fastttr._base.text import counted
from fastttr._board.board import Board
from fastttr._board.constants import OTHER
from fastttr._board.names import City
from fastttr._cli import grammar
from fastttr._cli.questions import player_named, whose
from fastttr._cli.shell import apologise, ask, for_advisor, tell
from fastttr._map_rules.passengers import (
    PASSENGER_COLORS,
    Boarding,
    known_at,
    passenger_color,
    passengers_text,
    require_passengers,
    still_waiting,
)


def _colors(text: str, may_ask: bool = True) -> Counter[str]:
    return grammar.counted_colors(text, PASSENGER_COLORS, "passenger", may_ask)


def _by_place(board: Board, text: str) -> dict[City, list[str]]:
    """As in `ulm red, berlin 2 red blue`."""
    found: dict[City, list[str]] = {}
    for part in filter(str.strip, text.split(",")):
        if (named := grammar.place_and_rest(board, part)) is None:
            raise FastTTRError(f"expected a place and colours, as in ulm red; not {quoted(part)}")
        where, colors = named[0], _colors(named[1])
        if where in found:
            raise FastTTRError(f"{where} is named twice")
        if colors.total() > sum(board.passengers.values()):
            raise FastTTRError(f"the board does not have {colors.total():,} passengers")
        found[where] = list(colors.elements())
    return found


def _passengers(advisor: Advisor, line: str) -> object:
    """Add to a player's passengers or, after =, replace them. Then list everybody's."""

    def colors(_: Board, text: str, may_ask: bool = True) -> Counter[str]:
        return _colors(text.strip().removeprefix("="), may_ask)

    require_passengers(advisor.board)
    player, text = whose(advisor, line.replace("=", " = ").strip(), colors)
    if text.startswith("="):
        advisor.set_passengers(colors(advisor.board, text), player=player)
    elif text and (player is not None or player_named(advisor, line, by_prefix=False) is None):
        advisor.take_passengers(colors(advisor.board, text), player=player)
    seats = range(len(advisor.card_counts))
    lines = [f"{advisor.name_of(s)}: {passengers_text(advisor.passengers(s))}" for s in seats]
    if unknown := advisor.score().unknown_passengers:
        lines.append(f"Taken, but not named: {unknown}")
    return "\n".join(lines)


def _waiting(advisor: Advisor, line: str) -> str:
    """Note who waits in some places, or ask of each. Then list all that are known."""
    require_passengers(advisor.board)
    if line.lower() == "all":
        _ask_everywhere(advisor)
    elif line.lower() == "forget":
        advisor.set_waiting(None)
    elif line:
        advisor.set_waiting(_by_place(advisor.board, line))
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
                advisor.set_waiting({place: _colors(answer)})
                break
            except FastTTRError as error:
                apologise(error)


def taken(board: Board, text: str) -> Counter[str] | dict[City, list[str]]:
    """What follows a claim's `take`: as in `red blue`, or `berlin red, leipzig blue`."""
    try:
        return _colors(text)
    except grammar.AmbiguousNameError:
        raise
    except FastTTRError:
        if not grammar.starts_place(board, grammar.first_word(text)[0]):
            raise
    return _by_place(board, text)


def with_choices_asked(advisor: Advisor, made: Claim, told: dict[str, Any]) -> Claim:
    """Make the latest claim again, if it left a doubt about passengers whose colours I knew."""
    boarded = next((each for each in made._details if isinstance(each, Boarding)), None)
    if boarded is None or made.player == OTHER or len(boarded.ways) == 1:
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
    told["passengers"] = by_place or made.passengers
    return advisor.claim_route(made.route, **told)


def reminder(advisor: Advisor, made: Claim) -> str:
    who = "" if made.player == advisor.seat else "WHO "
    return f"\nTo have passengers scored, type: passengers {who}COLOURS" * bool(
        made.unknown_passengers
    )


_has_some = attrgetter("passengers")
ENTRIES = (
    for_advisor(
        "passengers",
        "[WHO] [=] COLOURS",
        "add to passengers, or set them with =",
        _passengers,
        needs=_has_some,
    ),
    for_advisor(
        "waiting",
        "CITY COLOURS, ... | all",
        "say which passengers wait where",
        _waiting,
        needs=_has_some,
    ),
)
