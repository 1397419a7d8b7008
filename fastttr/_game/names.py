"""A name for each action of a board, whatever the position."""

from collections import Counter
from collections.abc import Iterator, Sequence
from weakref import WeakKeyDictionary

from fastttr._base.errors import FastTTRError, quoted
from fastttr._base.text import counted
from fastttr._board.board import Board
from fastttr._board.compiled import Compiled
from fastttr._board.constants import COLORS, MAX_DRAW, PASSENGER_COLORS
from fastttr._game.actions import KEEP
from fastttr._game.layout import ROW, TUNNEL_CARDS, BoardRecord
from fastttr._rules.cards import CARD_NAMES, cards_text, payment_cards
from fastttr._rules.paying import LOCOMOTIVE

_LONGEST_NAME = 500
_known: WeakKeyDictionary[Compiled, "ActionNames"] = WeakKeyDictionary()


class ActionNames:
    def __init__(self, board: Board, layout: BoardRecord) -> None:
        self.names = tuple(_names(layout, _city_labels(board), _route_labels(board)))
        if len(set(map(_key, self.names))) < len(self.names):
            # Cities can be named so as to look like the labels that tell others apart.
            cities = [f"city {i}" for i in range(len(board.cities))]
            routes = [f"route {i}" for i in range(len(board.routes))]
            self.names = tuple(_names(layout, cities, routes))
        self._ids = {_key(name): action for action, name in enumerate(self.names)}

    def id_of(self, name: object) -> int:
        if not isinstance(name, str):
            raise FastTTRError(f"an action's name must be text, not {quoted(name)}")
        action = self._ids.get(_key(name))
        if action is None:
            words = set(_key(name[:_LONGEST_NAME]).replace("-", " ").split())
            nearest = max(self.names, key=lambda other: _likeness(words, other))
            raise FastTTRError(f"unknown action {quoted(name)}; the nearest is {nearest!r}")
        return action


def action_names(board: Board, layout: BoardRecord) -> ActionNames:
    """`layout` is the BOARD record, for any number of players."""
    if board._compiled not in _known:
        _known[board._compiled] = ActionNames(board, layout)
    return _known[board._compiled]


def kept_places(action: int) -> list[int]:
    """The places in the offer of the tickets that a keep action keeps."""
    return [place for place in range(MAX_DRAW) if (action - KEEP) >> place & 1]


def station_parts(layout: BoardRecord, action: int) -> tuple[int, int, int]:
    """`actions.station_of`, for Python."""
    stations = int(layout.stations)
    city, way = divmod(action - int(layout.first_station), LOCOMOTIVE * stations + 1)
    color, more = divmod(way, stations)
    return city, color, 0 if color == LOCOMOTIVE else more + 1


def claim_parts(layout: BoardRecord, action: int) -> tuple[int, dict[str, int]]:
    """The route of a claim action, and the cards that it spends."""
    route, color, locomotives = layout["claims"][action - layout.first_claim[0]].tolist()
    return route, payment_cards(int(layout.length[route]), color, locomotives)


def _key(name: str) -> str:
    return " ".join(name.casefold().replace("–", "-").split())


def _likeness(words: set[str], name: str) -> float:
    others = set(_key(name).replace("-", " ").split())
    return len(words & others) / len(words | others)


def _names(layout: BoardRecord, cities: Sequence[str], routes: Sequence[str]) -> Iterator[str]:
    yield from (f"take face-up {place}" for place in range(ROW))
    yield from ("draw blind", "draw tickets", "pass", "back out")
    yield from (f"pay tunnel with {counted(n, 'locomotive')}" for n in range(TUNNEL_CARDS + 1))
    for action in range(KEEP, layout.first_station):
        yield f"keep {' '.join(map(str, kept_places(action))) or 'none'}"
    for action in range(layout.first_station, layout.first_claim[0]):
        city, color, cards = station_parts(layout, action)
        paid = f"{cards} {COLORS[color]}" if cards else "locomotives"
        yield f"station at {cities[city]} with {paid}"
    for action in range(layout.first_claim[0], layout.first_set_claim):
        route, spent = claim_parts(layout, action)
        yield f"claim {routes[route]} with {cards_text(spent)}"
    for route in layout.set_routes[: layout.first_lay - layout.first_set_claim].tolist():
        yield f"claim {routes[route]} with any cards"
    yield from (f"lay {card}" for card in CARD_NAMES[: layout.first_mix - layout.first_lay])
    yield from (f"draw {long} long" for long in range(layout.first_passenger - layout.first_mix))
    for word in PASSENGER_COLORS[: layout.action_count - layout.first_passenger]:
        yield f"take {word} passenger"


def _city_labels(board: Board) -> list[str]:
    plain = [str(city) for city in board.cities]
    return _told_apart(plain, [f"{name} (city {i})" for i, name in enumerate(plain)])


def _route_labels(board: Board) -> list[str]:
    plain = [f"{route.city_a}-{route.city_b}" for route in board.routes]
    colored = [f"{name} ({route.color})" for name, route in zip(plain, board.routes, strict=True)]
    numbered = [f"{name} (route {i})" for i, name in enumerate(plain)]
    return _told_apart(_told_apart(plain, colored), numbered)


def _told_apart(labels: list[str], longer: list[str]) -> list[str]:
    uses = Counter(map(_key, labels))
    return [a if uses[_key(a)] == 1 else b for a, b in zip(labels, longer, strict=True)]
