"""Actions in words: a name for each, what a legal one does, and why another is not legal."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from weakref import WeakKeyDictionary

from fastttr._base.errors import FastTTRError, quoted
from fastttr._base.text import counted
from fastttr._board.board import Board
from fastttr._board.cards import CARD_NAMES, cards_text, draw_terms, hand_of
from fastttr._board.compiled import Compiled
from fastttr._board.constants import (
    COLORS,
    LOCOMOTIVE,
    MAX_DRAW,
    PASSENGER_COLORS,
    ROW,
    TUNNEL_CARDS,
)
from fastttr._board.passengers import passengers_text, place_of
from fastttr._game.actions import BACK_OUT, DRAW_BLIND, DRAW_TICKETS, KEEP, PASS, PAY_TUNNEL
from fastttr._game.layout import BoardRecord
from fastttr._queries.view import Claiming, Tunnel, View
from fastttr._rules.cards import payment_cards, price_of, sets_text
from fastttr._rules.paying import is_paid

_LONGEST_NAME = 500
_known: WeakKeyDictionary[Compiled, "ActionNames"] = WeakKeyDictionary()
_Verb = Callable[[str], str]
"""Gives a verb the form that its subject needs."""
_DUTIES = {
    "opening": "must choose which tickets to keep",
    "turn": "must start a turn",
    "second card": "must take a second card",
    "tickets": "must choose which tickets to keep",
    "tunnel": "must pay for the tunnel or back out",
    "opening mix": "must say how many long tickets to draw",
    "mix": "must say how many long tickets to draw",
    "paying": "must lay a card for the route",
    "passenger": "must pick a passenger",
}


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


def sentence(
    board: Board, layout: BoardRecord, view: View, action: int, name: str | None = None
) -> str:
    """What a legal action does, from the current player's view."""
    who = name or f"Seat {view.seat}"
    return f"{who} {_deed(board, layout, view, action, _third_person)}."


def command(board: Board, layout: BoardRecord, view: View, action: int) -> str:
    """The same as words that can follow "you", as in "draw a card from the deck"."""
    return _deed(board, layout, view, action, str)


def objection(board: Board, layout: BoardRecord, view: View, action: int) -> str:
    """Why an action is not legal, from the current player's view."""
    if view.phase == "over":
        return "the game is over"
    if view.phase not in _phases_of(layout, action):
        return f"in the phase {view.phase!r}, seat {view.seat} {_DUTIES[view.phase]}"
    return f"{_obstacle(board, layout, view, action)} (phase {view.phase!r})"


def _third_person(verb: str) -> str:
    return {"pass": "passes", "try": "tries"}.get(verb, f"{verb}s")


def _deed(board: Board, layout: BoardRecord, view: View, action: int, verb: _Verb) -> str:
    if action < DRAW_BLIND:
        card = view.face_up[action]
        return f"{verb('take')} a face-up {card if card == 'locomotive' else f'{card} card'}"
    if action == DRAW_BLIND:
        return f"{verb('draw')} a card from the deck"
    if action == DRAW_TICKETS and board.rules.mixed_tickets:
        tickets = counted(_mix_size(board, view), "ticket")
        return f"{verb('draw')} {tickets}, and {verb('name')} their mix next"
    if action == DRAW_TICKETS:
        return f"{verb('draw')} {counted(min(board.rules.later_tickets, view.pile_size), 'ticket')}"
    if action == PASS:
        why = ", with no card that could finish the payment" if view.claiming else ""
        return verb("pass") + why
    if action >= layout.first_set_claim:
        return _rare_deed(board, layout, view, action, verb)
    if view.tunnel:
        what = f"{board.routes[view.tunnel.route.id]}, which turned up {', '.join(view.turned)}"
        if action == BACK_OUT:
            return f"{verb('back')} out of {what}"
        return f"{verb('pay')} an extra {cards_text(_extra_cards(view.tunnel, action))} for {what}"
    if action < layout.first_station:
        kept = [str(view.offer[place]) for place in kept_places(action)]
        back = len(view.offer) - len(kept)
        keeps = f"{verb('keep')} {', '.join(kept) or 'no ticket'}"
        others = "the other" if back == 1 else f"the other {back}"
        return f"{keeps}, and {verb('return')} {others}" if back else keeps
    if action < layout.first_claim[0]:
        city, color, cards = station_parts(layout, action)
        price = view._station_price(view.seat)
        paid = cards_text(payment_cards(price, color, price - cards))
        return f"{verb('build')} a station at {board.cities[city]} with {paid}"
    route, spent = claim_parts(layout, action)
    does = f"{verb('try')} for" if board.routes[route].tunnel else verb("claim")
    return f"{does} {board.routes[route]} with {cards_text(spent)}"


def _rare_deed(board: Board, layout: BoardRecord, view: View, action: int, verb: _Verb) -> str:
    if view.claiming and view.claiming.city is not None:
        color = PASSENGER_COLORS[action - layout.first_passenger]
        return f"{verb('take')} a {color} passenger from {place_of(board, view.claiming.city)}"
    if view.claiming:
        return f"{verb('lay')} {_laying(board, view.claiming, int(action - layout.first_lay))}"
    if action >= layout.first_mix:
        long = int(action - layout.first_mix)
        short = _mix_size(board, view) - long
        return f"{verb('draw')} {short} short and {counted(long, 'long ticket')}"
    route = board.routes[layout.set_routes[action - layout.first_set_claim]]
    return f"{verb('claim')} {route}, to pay card by card; {sets_text(route, board.rules)}"


def _laying(board: Board, claiming: Claiming, kind: int) -> str:
    route, laid = board.routes[claiming.route.id], hand_of(claiming.laid)
    laid[kind] += 1
    what = f"{cards_text({CARD_NAMES[kind]: 1})} for {route}"
    if is_paid(price_of(route, board.rules), laid):
        return f"{what}, which completes the payment"
    return f"{what}, after {cards_text(claiming.laid)}" if claiming.laid else what


def _mix_size(board: Board, view: View) -> int:
    wanted = draw_terms(board.rules, view.phase == "opening mix").regular
    return min(wanted, view.pile_size + (view.long_pile_size or 0))


def _extra_cards(tunnel: Tunnel, action: int) -> dict[str, int]:
    color = CARD_NAMES.index(next(iter(tunnel.cards)))
    return payment_cards(tunnel.extra, color, action - PAY_TUNNEL)


def _phases_of(layout: BoardRecord, action: int) -> tuple[str, ...]:
    if action <= DRAW_BLIND:
        return "turn", "second card"
    if action >= layout.first_passenger:
        return ("passenger",)
    if action >= layout.first_mix:
        return "opening mix", "mix"
    if action >= layout.first_lay:
        return ("paying",)
    if BACK_OUT <= action < KEEP:
        return ("tunnel",)
    return ("opening", "tickets") if KEEP <= action < layout.first_station else ("turn",)


def _obstacle(board: Board, layout: BoardRecord, view: View, action: int) -> str:
    if action >= layout.first_set_claim:
        return _rare_obstacle(board, layout, view, action)
    if len(view.face_up) <= action < DRAW_BLIND:
        return f"the face-up row has {counted(len(view.face_up), 'card')}"
    if view.phase == "second card" and action != DRAW_BLIND:
        return "a face-up locomotive cannot be the second card"
    if action <= DRAW_BLIND:
        return "the deck and the discards are empty"
    if action == DRAW_TICKETS:
        return "both piles are empty" if board.rules.mixed_tickets else "the ticket pile is empty"
    if action == PASS:
        return "only a player with nothing else to do may pass"
    if view.tunnel:
        asked = counted(view.tunnel.extra, "more card")
        route = board.routes[view.tunnel.route.id]
        if action > PAY_TUNNEL and price_of(route, board.rules).wilds < route.length:
            return "on this board, a locomotive cannot pay a tunnel's extra cards"
        return f"the tunnel asks for {asked} after {cards_text(view.tunnel.cards)}; {_hand(view)}"
    if action < layout.first_station:
        last = len(view.offer) - 1
        duty = f"seat {view.seat} must keep at least {view.keep_at_least} of tickets 0 to {last}"
        most_long = board.rules.most_long_kept
        if sum(board.tickets[ticket.id].long for ticket in view.offer) > most_long:
            return f"{duty}, and at most {counted(most_long, 'long one')}"
        return duty
    if action < layout.first_claim[0]:
        return _station_obstacle(view, station_parts(layout, action)[0])
    return view._why_not_claim(claim_parts(layout, action)[0], view.seat) or _hand(view)


def _rare_obstacle(board: Board, layout: BoardRecord, view: View, action: int) -> str:
    if view.claiming and view.claiming.city is not None:
        place = place_of(board, view.claiming.city)
        there = next(each.passengers for each in view.waiting or () if each.place == place)
        return f"the passengers in {place} are {passengers_text(there)}"
    if view.claiming:
        after = f" after {cards_text(view.claiming.laid)}" if view.claiming.laid else ""
        return f"that card leads to no payment for {view.claiming.route}{after}; {_hand(view)}"
    if action >= layout.first_mix:
        return (
            f"the draw is of {counted(_mix_size(board, view), 'ticket')}, and the piles have "
            f"{view.pile_size} short and {view.long_pile_size} long"
        )
    route = int(layout.set_routes[action - layout.first_set_claim])
    sets = sets_text(board.routes[route], board.rules)
    return view._why_not_claim(route, view.seat) or f"{sets}, but {_hand(view)}"


def _station_obstacle(view: View, city: int) -> str:
    price = counted(view._station_price(view.seat), "card")
    return view._why_not_build(city, view.seat) or f"this station takes {price}; {_hand(view)}"


def _hand(view: View) -> str:
    return f"seat {view.seat} holds {cards_text(view.cards)}"
