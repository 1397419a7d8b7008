"""The entries that change the game. Each reads its line, and asks for what is missing."""

import re
from collections.abc import Callable
from typing import Any

from fastttr._advisor.advisor import Advisor
from fastttr._advisor.claims import AmbiguousRouteError
from fastttr._advisor.deck import check_long_kept
from fastttr._base.errors import FastTTRError, quoted
from fastttr._board.board import Board
from fastttr._board.names import City, name_key
from fastttr._cli.output import say_lines
from fastttr._cli.prompt import words
from fastttr._cli.prompt.terminal import ask
from fastttr._game.knowledge import Player
from fastttr._rules.boarding import passengers_text, require_passengers

_CLAUSE = re.compile(r"\s(pay|take)\s", re.IGNORECASE)
_MIX = re.compile(r"([0-9]{1,2})(\s*long)?", re.IGNORECASE)
_Reader = Callable[[Board, list[str]], object]


def apology(error: FastTTRError) -> str:
    return f"Sorry: {error}{'' if str(error).endswith('?') else '.'}"


def player_named(advisor: Advisor, word: str, by_prefix: bool = True) -> Player:
    """The player that a word stands for; None if it is nobody."""
    known: dict[str, Player] = {"me": advisor.seat, "someone": "someone"}
    known |= {f"seat{seat}": seat for seat in range(advisor.players or 5)}
    if word in advisor.names:
        return advisor.names.index(word)
    known |= {name_key(name): seat for seat, name in enumerate(advisor.names)}
    word = name_key(word)
    if word in known or not by_prefix:
        return known.get(word)
    found = {player for name, player in known.items() if name.startswith(word)}
    return found.pop() if len(found) == 1 else None


def _whose(advisor: Advisor, line: str, read: _Reader) -> tuple[Player, list[str]]:
    """The player that a line starts with, if any, and its other words.

    The mere start of a name may be that of a city too, so it counts only if the line needs it to.
    """
    first, rest = [*line.split(maxsplit=1), "", ""][:2]

    def reads(text: str) -> bool:
        try:
            read(advisor.board, words.split(_CLAUSE.split(text)[0]))
        except FastTTRError:
            return False
        return True

    by_prefix = not reads(line) and reads(rest)
    player = player_named(advisor, first, by_prefix) if rest else None
    return player, words.split(line if player is None else rest)


def ask_city(advisor: Advisor, prompt: str) -> City:
    return words.one_city(advisor.board, words.split(ask(prompt)))


def _route(advisor: Advisor, typed: list[str]) -> tuple[City, City, str | None]:
    if typed:
        return words.route_words(advisor.board, typed)
    return ask_city(advisor, "One city: "), ask_city(advisor, "The other city: "), None


def _choose_route(advisor: Advisor, ids: tuple[int, ...]) -> int:
    routes = [advisor.board.routes[i] for i in ids]
    say_lines("\n".join(f"{number}. {route}" for number, route in enumerate(routes, start=1)))
    answer = ask("Which one, by number or colour? ").lower()
    picks = [i for n, i in enumerate(ids, start=1) if answer == str(n)]
    picks = picks or [i for i, r in zip(ids, routes, strict=True) if r.color.startswith(answer)]
    if len(picks) != 1:
        raise FastTTRError(f"{quoted(answer)} is not just one of them; nothing was changed")
    return picks[0]


def claim(advisor: Advisor, line: str, player: Player = None) -> object:
    route, *rest = _CLAUSE.split(line)
    told: dict[str, Any] = {"player": player}
    for word, clause in zip(rest[::2], rest[1::2], strict=True):
        if word.lower() == "pay":
            told["pay"] = words.card_words(clause.split())
        else:
            told["passengers"] = words.passenger_words(clause.split())
    named = _route(advisor, words.split(route))
    try:
        made = advisor.claim(*named, **told)
    except AmbiguousRouteError as error:
        made = advisor.claim_route(_choose_route(advisor, error.routes), **told)
    if not made.unknown_passengers:
        return made
    who = "" if made.player == advisor.seat else "WHO "
    return f"{made}\nTo have passengers scored, type: passengers {who}COLOURS"


def claim_for_opponent(advisor: Advisor, line: str) -> object:
    player, typed = _whose(advisor, line, words.route_words)
    if player is None and len(advisor.names) > 2:
        answer = ask("Who (Enter for someone)? ")
        player = player_named(advisor, "".join(words.split(answer)) or "someone")
        if player is None:
            raise FastTTRError(f"{quoted(answer)} is not one of {', '.join(advisor.names)}")
    return claim(advisor, " ".join(typed), "someone" if player is None else player)


def unclaim(advisor: Advisor, line: str) -> object:
    player, typed = _whose(advisor, line, words.route_words)
    return f"{advisor.unclaim(*_route(advisor, typed), player=player)} is free again."


def hold(advisor: Advisor, line: str) -> object:
    player, typed = _whose(advisor, line or ask("Ticket: "), words.ticket_words)
    ticket = advisor.hold(*words.ticket_words(advisor.board, typed), player=player)
    return f"Held by {advisor.name_of(player)}: {ticket}."


def drop(advisor: Advisor, line: str) -> object:
    player, typed = _whose(advisor, line or ask("Ticket: "), words.ticket_words)
    a, b, _ = words.ticket_words(advisor.board, typed)
    ticket = advisor.drop(a, b, player=player)
    return f"Dropped {ticket}." if len(ticket.choices) > 1 else f"Dropped {a}–{b}."


def station(advisor: Advisor, line: str) -> object:
    player, typed = _whose(advisor, line or ask("City: "), words.one_city)
    city = words.one_city(advisor.board, typed)
    advisor.build_station(city, player=player)
    return f"A station at {city} for {advisor.name_of(player)}."


def unstation(advisor: Advisor, line: str) -> object:
    city = words.one_city(advisor.board, words.split(line or ask("City: ")))
    advisor.remove_station(city)
    return f"No station at {city} now."


def cards(advisor: Advisor, line: str) -> object:
    from fastttr._rules.cards import cards_text

    if line := line or ask("Your cards, as in 3 red 1 loco (or none): "):
        advisor.set_cards({} if line.lower() == "none" else words.card_words(line.split()))
    return "I do not know your cards." if advisor.cards is None else cards_text(advisor.cards)


def passengers(advisor: Advisor, line: str) -> object:
    """Add to a player's passengers or, after =, replace them. Then list everybody's."""
    require_passengers(advisor.board)
    player, typed = _whose(advisor, line.replace("=", " = "), _passenger_words)
    if typed[:1] == ["="]:
        advisor.set_passengers(_passenger_words(advisor.board, typed), player=player)
    elif typed and (player is not None or player_named(advisor, line, by_prefix=False) is None):
        advisor.take_passengers(_passenger_words(advisor.board, typed), player=player)
    table = advisor._table
    lines = [
        f"{advisor.name_of(seat)}: {passengers_text(advisor.passengers(seat))}"
        for seat in range(table.seats)
    ]
    if table.unknown_passengers:
        lines.append(f"Taken, but not named: {table.unknown_passengers}")
    return "\n".join(lines)


def _passenger_words(_board: Board, typed: list[str]) -> dict[str, int]:
    return words.passenger_words([word for word in typed if word.lower() not in ("=", "none")])


def draw(advisor: Advisor, line: str) -> object:
    """Draw from the seeded deck or, given a list of tickets, take those."""
    if line or advisor.pending or not advisor.board.rules.mixed_tickets:
        _open_draw(advisor, line)
        return answer_draw(advisor)
    say_lines("At a real table, type your tickets with commas between, or skip.")
    while (answer := ask("Or I deal: how many long tickets (Enter for half)? ")).lower() != "skip":
        try:
            _open_draw(advisor, answer)
        except FastTTRError as error:
            say_lines(apology(error))
        else:
            return answer_draw(advisor)
    return "Later, use draw, offer or hold."


def _open_draw(advisor: Advisor, line: str) -> None:
    if advisor.board.rules.mixed_tickets and (mix := _MIX.fullmatch(line)):
        advisor.draw(int(mix[1]))
    elif line:
        _offer(advisor, line)
    elif advisor.pending is None:
        advisor.draw()


def offer(advisor: Advisor, line: str) -> object:
    _offer(advisor, line or ask("The tickets, with commas between: "))
    return answer_draw(advisor)


def _offer(advisor: Advisor, line: str) -> None:
    parts = (words.split(part) for part in line.split(",") if part.strip())
    advisor.offer([words.ticket_words(advisor.board, part) for part in parts])


def answer_draw(advisor: Advisor) -> object:
    """Tickets are kept by number, and the rest are offered again from 1, until 0 returns them."""
    pending = advisor.pending
    assert pending
    say_lines(pending)
    say_lines("Type a number to keep that ticket, 0 to return the rest, or best for my advice.")
    say_lines("At a real table, type your tickets instead (den elp, bos mia, ...), or skip.")
    left = list(range(len(pending.tickets)))
    kept: list[int] = []
    while left:
        answer = ask("Keep: ")
        try:
            if answer.lower() == "skip":
                return _skip_draw(advisor)
            if answer.lower() == "best":
                return _kept(advisor, list(pending.best.keep))
            if answer == "0":
                return _kept(advisor, kept)
            numbers = answer.replace(",", " ").split()
            if not all(number.isdecimal() for number in numbers):
                if len(words.split(answer)) < 2:
                    raise FastTTRError("type a number, best or your tickets; skip goes to the menu")
                _offer(advisor, answer)
                return answer_draw(advisor)
            offered = {str(number): i for number, i in enumerate(left, start=1)}
            if not numbers or not set(numbers) <= set(offered):
                raise FastTTRError(f"type a number from 0 to {len(left)}")
            picked = [offered[number] for number in dict.fromkeys(numbers)]
            check_long_kept(advisor.board, [pending.tickets[i].ticket for i in kept + picked])
        except FastTTRError as error:
            say_lines(apology(error))
            continue
        kept += picked
        left = [i for i in left if i not in kept]
        for number, i in enumerate(left, start=1):
            say_lines(f"{number}. {pending.tickets[i]}")
    return _kept(advisor, kept)


def _kept(advisor: Advisor, indices: list[int]) -> str:
    tickets = advisor.keep(indices)
    return f"Kept: {', '.join(map(str, tickets)) or 'nothing'}."


def _skip_draw(advisor: Advisor) -> str:
    advisor.cancel_draw()
    return "The draw is put back. Later, use draw, offer or hold."
