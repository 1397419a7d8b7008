"""The entries that change the game. Each reads its line, and asks for what is missing."""

import math
import re
from collections import Counter
from collections.abc import Callable
from typing import Any

from fastttr._advice.advisor import Advisor
from fastttr._advice.claims import LOST_COUNT, AmbiguousRouteError
from fastttr._base.errors import FastTTRError, quoted
from fastttr._base.text import text_table
from fastttr._board.board import Board
from fastttr._board.names import City, name_key
from fastttr._cli import notation
from fastttr._cli.prompt import words
from fastttr._cli.prompt.terminal import ask, first_word, tell
from fastttr._game.knowledge import Player
from fastttr._game.layout import ROW
from fastttr._rules.cards import CARD_NAMES, card_kind, cards_text
from fastttr._rules.passengers import passengers_text, require_passengers

_CLAUSE = re.compile(r"\s(pay|take)\s", re.IGNORECASE)
_PAY = re.compile(r"\spay\s", re.IGNORECASE)
_Reader = Callable[[Board, list[str], bool], object]
"""Takes the words, and whether it may ask which of several names is meant."""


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
    first, rest = first_word(line)

    def meanings(text: str) -> float:
        """One is best, several are next best, and none is worst."""
        try:
            read(advisor.board, notation.split(_CLAUSE.split(text)[0]), False)
        except notation.AmbiguousNameError:
            return 2
        except FastTTRError:
            return math.inf
        return 1

    player = player_named(advisor, first, meanings(rest) < meanings(line)) if rest else None
    return player, notation.split(line if player is None else rest)


def ask_city(advisor: Advisor, prompt: str) -> City:
    return notation.one_city(advisor.board, notation.split(ask(prompt)))


def _route(advisor: Advisor, typed: list[str]) -> tuple[City, City, str | None]:
    if typed:
        return words.route_words(advisor.board, typed)
    return ask_city(advisor, "One city: "), ask_city(advisor, "The other city: "), None


def _choose_route(advisor: Advisor, ids: tuple[int, ...]) -> int:
    routes = [advisor.board.routes[i] for i in ids]
    tell("\n".join(f"{number}. {route}" for number, route in enumerate(routes, start=1)))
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
    named = _route(advisor, notation.split(route))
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
        player = player_named(advisor, "".join(notation.split(answer)) or "someone")
        if player is None:
            raise FastTTRError(f"{quoted(answer)} is not one of {', '.join(advisor.names)}")
    return claim(advisor, " ".join(typed), "someone" if player is None else player)


def unclaim(advisor: Advisor, line: str) -> object:
    player, typed = _whose(advisor, line, words.route_words)
    before = advisor.cards
    route = advisor.unclaim(*_route(advisor, typed), player=player)
    return f"{route} is free again.{_cards_moved(advisor, before)}"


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
    named, pay = split_payment(line or ask("City: "))
    player, typed = _whose(advisor, named, notation.one_city)
    city, before = notation.one_city(advisor.board, typed), advisor.cards
    advisor.build_station(city, player=player, pay="auto" if pay is None else pay)
    return f"A station at {city} for {advisor.name_of(player)}.{_cards_moved(advisor, before)}"


def unstation(advisor: Advisor, line: str) -> object:
    city, before = (
        notation.one_city(advisor.board, notation.split(line or ask("City: "))),
        advisor.cards,
    )
    advisor.remove_station(city)
    return f"No station at {city} now.{_cards_moved(advisor, before)}"


def players(advisor: Advisor, line: str) -> object:
    rules = advisor.board.rules
    line = line or ask(f"How many are playing ({rules.min_players} to {rules.max_players})? ")
    if not re.fullmatch("[0-9]{1,6}", line):
        raise FastTTRError(f"type the number of players, not {quoted(line)}")
    advisor.set_players(int(line))
    return f"A game for {advisor.players}."


def undo(advisor: Advisor, _: str) -> object:
    before = advisor.cards
    undone = advisor.undo()
    if advisor.cards in (before, None):
        return undone
    return f"{undone}\nYou hold {cards_text(advisor.cards or {})}."


def split_payment(line: str) -> tuple[str, dict[str, int] | None]:
    """What comes before `pay CARDS`, and those cards."""
    named, *paid = _PAY.split(line, maxsplit=1)
    return named, words.card_words(paid[0].split()) if paid else None


def _cards_moved(advisor: Advisor, before: dict[str, int] | None) -> str:
    """A further line, if the latest move took cards from my hand or gave some back."""
    if before is None or advisor.cards == before:
        return ""
    if advisor.cards is None:
        return f"\n{LOST_COUNT}"
    if taken := Counter(before) - Counter(advisor.cards):
        return f"\nTaken from your cards: {cards_text(taken)}."
    return f"\nBack in your hand: {cards_text(Counter(advisor.cards) - Counter(before))}."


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


def _passenger_words(_board: Board, typed: list[str], may_ask: bool = True) -> dict[str, int]:
    colors = [word for word in typed if word.lower() not in ("=", "none")]
    return words.passenger_words(colors, may_ask)


# The entries about cards: my hand, the face-up row, and how much each opponent holds.

_SIGN = re.compile("([-+−–])")
_ADDITION = re.compile(r"\s\+\S")
"""As in `1 green +2 red`, which may mean a change, unlike `1 green + 2 red`."""
_COUNT = re.compile(r"\s*([-+]?)\s*([0-9]{1,6})\s*([a-z]*)[\s,]*(?:and\b)?")
_COUNTS_EXAMPLE = "counts ann 6 cards 3 tickets"
_NOUNS = ("cards", "tickets")


def is_change(line: str) -> bool:
    """Whether a line adds or removes cards. A plus further on only joins those of a list."""
    return bool(_SIGN.match(line))


def cards(advisor: Advisor, line: str) -> str:
    line = line or ask("Your cards, as in 3 red 1 loco, +1 green or none: ")
    if is_change(line):
        advisor.add_cards(_changes(line))
    elif line:
        advisor.set_cards({} if line.lower() == "none" else _listed(line))
    return hand_text(advisor)


def hand_text(advisor: Advisor) -> str:
    if advisor.cards is None:
        return "I do not know your cards."
    return f"You hold {cards_text(advisor.cards)}."


def row(advisor: Advisor, line: str) -> str:
    if line:
        advisor.set_face_up(None if line.lower() == "forget" else read_row(advisor, line))
    if advisor.face_up is None:
        return "I do not know the face-up cards. Name them, as in: row 2 red 2 blue loco"
    text = f"Face up: {', '.join(advisor.face_up) or 'no cards'}."
    if len(advisor.face_up) < ROW:
        text += f" With fewer than {ROW}, I take the deck to be empty."
    return text


def read_row(advisor: Advisor, line: str) -> list[str]:
    """The whole row, or the remembered one with some cards changed."""
    if not is_change(line):
        counts = Counter({} if line.lower() == "none" else _listed(line))
    elif advisor.face_up is None:
        raise FastTTRError("name the whole row first, as in: row 2 red 2 blue loco")
    else:
        counts = Counter(advisor.face_up)
        counts.update(_changes(line))
    if lacking := [name for name, count in counts.items() if count < 0]:
        raise FastTTRError(f"the row does not have that many {lacking[0]} cards")
    if counts.total() > ROW:
        raise FastTTRError(f"the row has at most {ROW} face-up cards, not {counts.total():,}")
    return list(counts.elements())


def counts(advisor: Advisor, line: str) -> str:
    """Note an opponent's numbers of cards and tickets. Then list all that are known."""
    if line:
        _note_counts(advisor, line)
    told = enumerate(zip(advisor.card_counts, advisor.ticket_counts, strict=True))
    rows = [
        (advisor.name_of(seat), *("?" if count is None else count for count in pair))
        for seat, pair in told
        if pair != (None, None)
    ]
    if not rows:
        return f"I know no opponent's counts. Tell me, as in: {_COUNTS_EXAMPLE}"
    return text_table(("Player", ">Cards", ">Tickets"), rows)


def _note_counts(advisor: Advisor, line: str) -> None:
    first, rest = first_word(line)
    player = player_named(advisor, first)
    if player is None and not _COUNT.match(first):
        raise FastTTRError(f"{quoted(first)} is not a player; write {_COUNTS_EXAMPLE}")
    if player is None:
        player, rest = "someone", line  # Enough in a game of two.
    if rest.lower() == "forget":
        advisor.set_counts(player)
    elif rest:
        seat, table = advisor._table.seat_of(player), advisor._table
        known = {"cards": dict(table.card_counts), "tickets": dict(table.ticket_counts)}
        told = _read_counts(rest.lower(), {noun: known[noun].get(seat) for noun in _NOUNS})
        advisor.set_counts(player, **told)


def _read_counts(text: str, known: dict[str, int | None]) -> dict[str, int]:
    """As in `6 cards 3 tickets`, `6 3` or `+2 cards`."""
    found = _COUNT.findall(text)
    misread = FastTTRError(f"I cannot read {quoted(text)}; write {_COUNTS_EXAMPLE}")
    if _COUNT.sub("", text) or len(found) > len(_NOUNS):
        raise misread
    told: dict[str, int] = {}
    for (sign, digits, word), usual in zip(found, _NOUNS, strict=False):
        noun = next((noun for noun in _NOUNS if noun.startswith(word or usual)), None)
        if noun is None or noun in told:
            raise misread
        before = known[noun] if sign else 0
        if before is None:
            raise FastTTRError(f"say how many {noun} they hold first, as in {_COUNTS_EXAMPLE}")
        told[noun] = before + int(sign + digits)
        if told[noun] < 0:
            raise FastTTRError(f"I know of only {before} of their {noun}")
    return told


def _listed(line: str) -> dict[str, int]:
    if set(_SIGN.findall(line)) - {"+"} or _ADDITION.search(line):
        raise FastTTRError("to add or remove cards, start with + or -, as in +1 green -2 red")
    named: Counter[str] = Counter()
    for word, count in words.card_words(line.split()).items():
        named[CARD_NAMES[card_kind(word)]] += count
    return named


def _changes(line: str) -> dict[str, int]:
    """A sign holds until the next one, so `-2 red loco` takes away three cards."""
    _, *parts = _SIGN.split(line)
    changes: Counter[str] = Counter()
    for sign, text in zip(parts[::2], parts[1::2], strict=True):
        if not (named := _listed(text)):
            raise FastTTRError("name a card after each sign, as in +1 green -2 red")
        for name, count in named.items():
            changes[name] += count if sign == "+" else -count
    return changes
