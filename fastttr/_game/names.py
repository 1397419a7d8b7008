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
    FREE,
    LOCOMOTIVE,
    MAX_DRAW,
    ROW,
    TUNNEL_CARDS,
)
from fastttr._board.holdings import RuleAction, fee_text, rule_actions
from fastttr._game.actions import BACK_OUT, DRAW_BLIND, DRAW_TICKETS, KEEP, PASS, PAY_TUNNEL
from fastttr._game.layout import BoardRecord
from fastttr._map_rules import QUESTIONS
from fastttr._map_rules._rule import NO_ROUTE
from fastttr._queries.view import Claiming, Tunnel, View
from fastttr._rules.cards import payment_cards, price_of, price_of_action, sets_text
from fastttr._rules.paying import Price, is_paid, own_price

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
    **{phase: question.duty for phase, question in QUESTIONS.items()},
}


class ActionNames:
    def __init__(self, board: Board, layout: BoardRecord) -> None:
        self.names = tuple(_names(board, layout, _city_labels(board), _route_labels(board)))
        if len(set(map(_key, self.names))) < len(self.names):
            # Cities can be named so as to look like the labels that tell others apart.
            cities = [f"city {i}" for i in range(len(board.cities))]
            routes = [f"route {i}" for i in range(len(board.routes))]
            self.names = tuple(_names(board, layout, cities, routes))
        self.of_rules = rule_actions(board)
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


def _names(
    board: Board, layout: BoardRecord, cities: Sequence[str], routes: Sequence[str]
) -> Iterator[str]:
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
    yield from (f"draw {long} long" for long in range(layout.first_rule_action - layout.first_mix))
    for _, _, own, with_sets in rule_actions(board):
        if own.route != NO_ROUTE:
            yield own.name.replace("{route}", routes[own.route])
        else:
            yield f"{own.name} with any cards" if with_sets else own.name


def rule_action(board: Board, layout: BoardRecord, action: int) -> RuleAction | None:
    if action < layout.first_rule_action:
        return None
    return action_names(board, layout).of_rules[action - layout.first_rule_action]


def price_in(view: View) -> Price:
    """What is being paid card by card."""
    board, claiming = view.board, view.claiming
    assert claiming
    if claiming.action is None:
        price = price_of(board.routes[claiming.route.id], board.rules)
    else:
        price = price_of_action(board, rule_actions(board)[place_of_purchase(view)].action)
    return own_price(price, view._set_size(view._acting))


def place_of_purchase(view: View) -> int:
    """Among the rules' actions, that whose fee is being paid."""
    assert view.claiming
    route = view.claiming.route.id if view.claiming.route else NO_ROUTE
    paid = [(a.action.label, a.action.route, a.with_sets) for a in rule_actions(view.board)]
    return paid.index((view.claiming.action or "", route, True))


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
    if view.phase not in _phases_of(board, layout, action):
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
    if own := rule_action(board, layout, action):
        return _rule_deed(view, own, verb)
    if view.claiming:
        return f"{verb('lay')} {_laying(view, view.claiming, int(action - layout.first_lay))}"
    if action >= layout.first_mix:
        long = int(action - layout.first_mix)
        short = _mix_size(board, view) - long
        return f"{verb('draw')} {short} short and {counted(long, 'long ticket')}"
    route = board.routes[layout.set_routes[action - layout.first_set_claim]]
    return (
        f"{verb('claim')} {route}, to pay card by card; {_sets(view, price_of(route, board.rules))}"
    )


def _rule_deed(view: View, own: RuleAction, verb: _Verb) -> str:
    action, deed = own.action, own.rule.deed(view, own.action, verb)
    if action.route != NO_ROUTE:
        deed = deed.replace("{route}", str(view.board.routes[action.route]))
        return f"{deed}, to pay for it and {fee_text(action)} more card by card"
    if own.with_sets:
        sets = _sets(view, price_of_action(view.board, action))
        return f"{deed}, to pay {fee_text(action)} card by card; {sets}"
    return f"{deed} for {fee_text(action)}" if action.fee else deed


def _sets(view: View, price: Price) -> str:
    return sets_text(own_price(price, view._set_size(view.seat)))


def _paid_for(view: View, claiming: Claiming) -> str:
    return str(view.board.routes[claiming.route.id] if claiming.route else claiming.action)


def _laying(view: View, claiming: Claiming, kind: int) -> str:
    laid = hand_of(claiming.laid)
    laid[kind] += 1
    what = f"{cards_text({CARD_NAMES[kind]: 1})} for {_paid_for(view, claiming)}"
    if is_paid(price_in(view), laid):
        return f"{what}, which completes the payment"
    return f"{what}, after {cards_text(claiming.laid)}" if claiming.laid else what


def _mix_size(board: Board, view: View) -> int:
    wanted = draw_terms(board.rules, view.phase == "opening mix").regular
    return min(wanted, view.pile_size + (view.long_pile_size or 0))


def _extra_cards(tunnel: Tunnel, action: int) -> dict[str, int]:
    color = CARD_NAMES.index(next(iter(tunnel.cards)))
    return payment_cards(tunnel.extra, color, action - PAY_TUNNEL)


def _phases_of(board: Board, layout: BoardRecord, action: int) -> tuple[str, ...]:
    if action <= DRAW_BLIND:
        return "turn", "second card"
    if own := rule_action(board, layout, action):
        return (own.action.phase,)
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
    return _why_not_claim(view, claim_parts(layout, action)[0]) or _hand(view)


def _why_not_claim(view: View, route: int) -> str | None:
    return view._why_not_claim(route, view.seat) or _why_barred(view, route)


def _why_barred(view: View, route: int) -> str | None:
    needs = view._needs_for(route, view.seat)
    return f"{view.board.routes[route]} needs {needs}" if needs else None


def _rule_obstacle(view: View, own: RuleAction) -> str:
    action, route, seat = own.action, own.action.route, view.seat
    if action.phase != "turn" or not view._allows(own):
        return own.rule.obstacle(view, action)
    if route == NO_ROUTE:
        how = "a payment with sets of any cards" if own.with_sets else fee_text(action)
        return f"it takes {how}; {_hand(view)}"
    claimed = view.board.routes[route]
    if view._owners[route] == FREE:
        return f"no opponent holds {claimed}"
    if any(view._owners[i] == seat for i in view.board.route_ids(claimed.city_a, claimed.city_b)):
        return f"you hold a route between {claimed.city_a} and {claimed.city_b} already"
    if claimed.trains > view._trains_left(seat):
        return f"you have too few trains left for {claimed}"
    return (
        _why_barred(view, route) or f"it takes {fee_text(action)} beside its cards; {_hand(view)}"
    )


def _rare_obstacle(board: Board, layout: BoardRecord, view: View, action: int) -> str:
    if own := rule_action(board, layout, action):
        return _rule_obstacle(view, own)
    if view.claiming:
        after = f" after {cards_text(view.claiming.laid)}" if view.claiming.laid else ""
        wanted = view.claiming.route or view.claiming.action
        return f"that card leads to no payment for {wanted}{after}; {_hand(view)}"
    if action >= layout.first_mix:
        return (
            f"the draw is of {counted(_mix_size(board, view), 'ticket')}, and the piles have "
            f"{view.pile_size} short and {view.long_pile_size} long"
        )
    route = int(layout.set_routes[action - layout.first_set_claim])
    sets = _sets(view, price_of(board.routes[route], board.rules))
    return _why_not_claim(view, route) or f"{sets}, but {_hand(view)}"


def _station_obstacle(view: View, city: int) -> str:
    price = counted(view._station_price(view.seat), "card")
    return view._why_not_build(city, view.seat) or f"this station takes {price}; {_hand(view)}"


def _hand(view: View) -> str:
    return f"seat {view.seat} holds {cards_text(view.cards)}"
