"""Telling a view one fact at a time, with the rules checked, and reading a whole position so.

A view is immutable, so a fact that is refused changes nothing. "I" am the player in its seat.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np

from fastttr._base.arrays import Ints
from fastttr._base.errors import AmbiguousRouteError, FastTTRError, errors_in, quoted
from fastttr._base.storage import stored_fields
from fastttr._base.text import counted
from fastttr._base.values import whole_number, yes_or_no
from fastttr._board.board import Board, read_ticket, require_board, require_same_board
from fastttr._board.cards import (
    CARD_NAMES,
    card_kind,
    check_in_pack,
    hand_of,
    keep_limits,
    named_cards,
    pack_of,
)
from fastttr._board.constants import (
    FREE,
    MAX_DRAW,
    MAX_ROUTES,
    MAX_SEATS,
    ROW,
    TUNNEL_CARDS,
    UNREACHABLE,
)
from fastttr._board.holdings import counts_on, rule_actions
from fastttr._board.names import City, color_name, seat_names, suggestion
from fastttr._board.pieces import Ticket, kind_of
from fastttr._board.rows import check_rows, check_ticket, fields_of
from fastttr._map_rules import MAP_RULES, PHASE_NAMES, SEEN_COUNTS
from fastttr._map_rules._rule import Count
from fastttr._queries.rows import copies_of
from fastttr._queries.view import (
    COUNTERS,
    FORMAT,
    KEYS,
    LONG_COUNTERS,
    LONG_PER_SEAT,
    PER_SEAT,
    Claiming,
    HasView,
    OwnedRoute,
    OwnedStation,
    ReturnedTicket,
    SeenTicket,
    Tunnel,
    View,
    is_opening_in,
)

T = TypeVar("T")

_KEYS = (*KEYS, "format", "names", "seed", "pile", "paid")
"""Of a position. The last three are for an advisor alone."""
_ROUTE_KEYS = ("city_a", "city_b", "color", "player", "id")
_TICKET_KEYS = ("city_a", "city_b", "points", "id", "choices")
_HELD_KEYS = ("city_a", "city_b", "points", "player", "id", "choices")
_RETURNED_KEYS = ("city_a", "city_b", "points", "id", "depth", "choices")
_LARGEST = 2**31 - 1


def new_view(board: Board, players: Any, names: Any, seat: Any) -> View:
    rules = require_board(board).rules
    if players is None and isinstance(names, list | tuple):
        players = len(names)
    if players is not None:
        players = whole_number(players, "players", rules.min_players, rules.max_players)
    checked = () if names is None else seat_names(names, players or 0)
    seat = whole_number(seat, "seat", 0, (players or MAX_SEATS) - 1)
    return View(board=board, players=players, seat=seat, _names=checked)


# Routes and stations.


def with_route(view: View, route_id: int, owner: int) -> View:
    if reason := view._why_not_claim(route_id, owner):
        raise FastTTRError(reason)
    return view._with_claim(route_id, owner)


def with_station(view: View, city: City, owner: int) -> View:
    city_id = view.board.city_id(city)
    if reason := view._why_not_build(city_id, owner):
        raise FastTTRError(reason)
    return replace(view, stations=(*view.stations, OwnedStation(view.board.cities[city_id], owner)))


def with_trains(view: View, mine: Any, theirs: Any) -> View:
    """Say my trains left, and the most that an opponent has. None goes by the routes."""
    by_routes = view.board.rules.trains - view._laid[view.seat]
    mine = by_routes if mine is None else whole_number(mine, "trains", 0, UNREACHABLE - 1)
    if theirs is not None:
        theirs = whole_number(theirs, "their_trains", 0, UNREACHABLE - 1)
    return replace(view, unlisted_trains=by_routes - mine, their_trains=theirs)


def route_to_claim(view: View, city_a: City, city_b: City, color: str | None, owner: int) -> int:
    ids = routes_between(view.board, city_a, city_b, color)
    if open_ids := [i for i in ids if not view._why_closed(i, owner)]:
        return pick_route(view.board, open_ids)
    return min(ids, key=lambda i: (view._owners[i] != owner, view._owners[i] != FREE))


def route_ids_between(board: Board, place_a: City, place_b: City) -> list[int]:
    """As `Board.route_ids`, where a country stands for all its border points."""
    starts, ends = board._cities_at(place_a), board._cities_at(place_b)
    return [i for start in starts for end in ends for i in board.route_ids(start, end)]


def routes_between(board: Board, city_a: City, city_b: City, color: str | None) -> list[int]:
    """The routes between two places, of a colour if one is given. There is at least one."""
    wanted = None if color is None else color_name(color)
    there = route_ids_between(board, city_a, city_b)
    if ids := [i for i in there if wanted in (None, board.routes[i].color)]:
        return ids
    between = f"between {board._place(city_a)} and {board._place(city_b)}"
    if not there:
        raise FastTTRError(f"there is no route {between}")
    options = " or ".join(dict.fromkeys(board.routes[i].color for i in there))
    raise FastTTRError(f"there is no {wanted} route {between}, only {options}")


def pick_route(board: Board, candidates: list[int]) -> int:
    """The one route that some candidates come to, if they are all alike."""
    routes = [board.routes[i] for i in candidates]
    if len(set(map(kind_of, routes))) > 1:
        one_color = len({route.color for route in routes}) == 1
        remedy = f"Give one of the ids {candidates}" if one_color else "Give a colour"
        error = AmbiguousRouteError(f"which route: {' or '.join(map(str, routes))}? {remedy}")
        error.routes = tuple(candidates)
        raise error
    return candidates[0]


# Train cards and counts.


def with_cards(view: View, cards: object) -> View:
    """Take a hand such as {"red": 3} as mine, if the game has such cards. None forgets my hand."""
    if cards is None:
        return replace(view, cards=None)
    hand = hand_of(cards).tolist()
    for name, held, present in zip(CARD_NAMES, hand, pack_of(view.board.rules), strict=True):
        if held and name not in (*view.board.rules.card_colors, "locomotive"):
            raise FastTTRError(f"this game has no {name} cards")
        if held > present:
            many = counted(held, f"{name} card")
            raise FastTTRError(f"you cannot hold {many}: the game has only {present}")
    seen = np.minimum(view._seen_of(view.seat), hand)
    return with_seen(replace(view, cards=named_cards(hand)), view.seat, seen)


def with_seen(view: View, seat: int, cards: Ints) -> View:
    """Say all the cards that a seat is known by everybody to hold."""
    seen = {other: named for other, named in enumerate(view.seen_cards or ()) if named}
    return replace(view, seen_cards=view._by_seat(seen | {seat: named_cards(cards)}, {}))


def with_face_up(view: View, cards: Any) -> View:
    """Near the end of the cards, the row may be short. None forgets it, or one card."""
    if cards is None:
        return replace(view, face_up=None)
    if not isinstance(cards, list | tuple) or len(cards) > ROW:
        raise FastTTRError(f"face_up must be a list of up to {ROW} cards, not {quoted(cards)}")
    row = _card_names("face_up", [card for card in cards if card is not None], ROW)
    check_in_pack(view.board.rules, hand_of(Counter(row)))
    return replace(view, face_up=(*row, *[None] * (len(cards) - len(row))))


def with_count(view: View, noun: str, seat: int, count: Any) -> View:
    """Say how many an opponent holds of `noun`, which is "card" or "ticket". None forgets it."""
    if seat == view.seat:
        raise FastTTRError(f"your own {noun}s need no count; name an opponent")
    key = f"{noun}_counts"
    told: dict[int, int | None] = {**view._told(getattr(view, key))}
    told[seat] = None if count is None else _checked_count(view, noun, seat, count)
    if noun == "card" and view._seen_of(seat).sum() > (told[seat] or 0):
        view = with_seen(view, seat, hand_of({}))  # Nothing says which of them are gone.
    changes: dict[str, Any] = {key: view._by_seat(told)}
    return replace(view, **changes)


def with_holding(view: View, name: str, seat: int, given: Any) -> View:
    """Say one count of a map's rule: a seat's, or the table's. None forgets it."""
    counts = {count.name: count for count in counts_on(view.board) if count.name in SEEN_COUNTS}
    if name not in counts:
        raise FastTTRError(f"this board has no {quoted(name)}{suggestion(name, counts)}")
    with errors_in(name):
        value = _item(view, counts[name], given)
    if counts[name].by_seat:
        items = dict(enumerate(getattr(view, name) or ())) | {seat: value}
        nothing = _item(view, counts[name], None)
        value = tuple(items.get(i, nothing) for i in range(view.players or max(items) + 1))
    return view._with(**{name: value})


def checked_holdings(view: View) -> View:
    for rule in view.board._map_rules:
        rule.check_view(view)
    return view._with_own_routes()


def _item(view: View, count: Count, given: Any) -> Any:
    if given is None:
        return {} if count.blank == 0 else None
    return count.read(view.board, given)


def _checked_count(view: View, noun: str, seat: int, count: Any) -> int:
    most = int(pack_of(view.board.rules).sum()) if noun == "card" else len(view.board.tickets)
    name = view._name_of(seat) if seat != view.seat else f"seat {seat}"
    number = whole_number(count, f"{name}'s number of {noun}s", 0, _LARGEST)
    if number > most:
        raise FastTTRError(f"{name} cannot hold {counted(number, noun)}: the game has only {most}")
    return number


# Tickets.


def with_ticket(view: View, given: Any, seat: int) -> View:
    seen = _free_copy(view, given, ())
    if seen in (view.offer or ()):
        raise FastTTRError(f"the ticket {seen} is in the open draw; keep it from there")
    view = _picked_up(view, [seen])
    if seat != view.seat:
        return replace(view, their_tickets=(*view.their_tickets, (seat, seen)))
    is_opening = view.is_opening and bool(view.offer)
    return replace(view, tickets=(*view.tickets, seen), is_opening=is_opening)


def with_offer(view: View, tickets: Any, keep_at_least: Any, key: str = "tickets") -> View:
    """Open a draw of these tickets, in place of any that is open. Messages call them `key`."""
    drawn: list[SeenTicket] = []

    def add(given: Any) -> None:
        if len(drawn) == MAX_DRAW:
            raise FastTTRError(f"a draw has at most {MAX_DRAW} tickets")
        drawn.append(_free_copy(view, given, drawn))

    check_rows(key, tickets, add, MAX_DRAW + 1)
    if not drawn:
        raise FastTTRError("a draw needs at least one ticket")
    fewest, most = keep_limits(view.board.rules, view.is_opening, [seen.ticket for seen in drawn])
    if keep_at_least is not None:
        fewest = whole_number(keep_at_least, "keep_at_least", 0, most)
    return replace(_picked_up(view, drawn), offer=tuple(drawn), keep_at_least=fewest)


def with_declined(view: View, returned: Iterable[int] = (), removed: Iterable[int] = ()) -> View:
    """Put more tickets of the deck under the pile, in order, and out of the game."""
    deck = view.board.tickets
    under = (ReturnedTicket._of(deck[i], i, None) for i in returned)
    out = sorted([*(seen.id for seen in view.removed), *removed])
    return replace(
        view,
        returned=(*view.returned, *under),
        removed=tuple(SeenTicket._of(deck[i], i) for i in out),
    )


def is_named_from(ticket: Ticket, start: City) -> bool:
    """Two cards between countries can share a choice, and differ in where they start."""
    return not ticket._choices or ticket.city_a == start


def _free_copy(view: View, given: Any, drawn: Sequence[SeenTicket]) -> SeenTicket:
    """The ticket that a user names: a copy from the deck that nobody holds, or one of their own."""
    board, held = view.board, view._held

    def who_has(seen: SeenTicket) -> str | None:
        if seen in drawn:
            return "the draw already has"
        holders = (seat for seat, other in held if other.id == seen.id and other == seen)
        return next((view._subject(seat, "already hold") for seat in holders), None)

    if isinstance(given, SeenTicket):
        is_in_deck = given.id is not None and given.id in copies_of(board, given.ticket)
        given = given.id if is_in_deck else given.ticket
    ticket = read_ticket(board, given)
    copies = [SeenTicket._of(board.tickets[i], i) for i in copies_of(board, ticket)]
    if isinstance(given, int | np.integer):
        copies.sort(key=lambda seen: seen.id != given)
    if not copies:
        own = SeenTicket._of(ticket, None)
        turned = replace(own, city_a=own.city_b, city_b=own.city_a)
        copies = [turned if not own.choices and who_has(turned) else own]
    for seen in copies:
        if not who_has(seen):
            return seen
    raise FastTTRError(f"{who_has(copies[0])} the ticket {ticket}")


def _picked_up(view: View, tickets: Iterable[SeenTicket]) -> View:
    """A ticket that turns up is neither under the pile nor out of the game after all."""
    if not (view.returned or view.removed):
        return view
    ids = {seen.id for seen in tickets}
    return replace(
        view,
        returned=tuple(seen for seen in view.returned if seen.id not in ids),
        removed=tuple(seen for seen in view.removed if seen.id not in ids),
    )


# Reading a position: a view's JSON form, in any format, or a dict written by hand.


def position_fields(board: Board, position: object) -> dict[str, Any]:
    """A value for each key, from a position that names this board or none."""
    require_board(board)
    if isinstance(position, HasView) and not hasattr(position, "redeal"):  # A Game is no seat.
        position = position.view()
    if isinstance(position, View):
        position = position.to_dict()
    if not isinstance(position, Mapping):
        raise FastTTRError(
            f"a position must be a View, an Advisor or a dict, not {quoted(position)}"
        )
    if position.get("format") is not None:
        stored_fields(position, "position", FORMAT, ())
    if position.get("board") is not None:
        require_same_board(board, position["board"])
    return fields_of(position, _KEYS)


def read_fields(board: Board, values: dict[str, Any]) -> tuple[View, list[int] | None]:
    """The view of some `position_fields`, and any order of an advisor's own pile, top last."""
    seat = 0 if values["seat"] is None else values["seat"]
    view = new_view(board, values["players"], values["names"], seat)
    view = _read_routes(view, values["routes"])
    view = _read_stations(view, values["stations"])
    view = _read_tickets(view, values)
    view, pile = _read_pile(view, values)
    with errors_in("cards"):
        view = with_cards(view, values["cards"])
    view = _read_holdings(view, values)
    view = with_face_up(view, values["face_up"])
    view = _read_numbers(view, values)
    return _read_details(view, values), pile


def _read_routes(view: View, given: Any) -> View:
    rows = _rows("routes", given, _route_fields)
    # Claims that say which of a double they are go first, so that the rows' order never matters.
    order = sorted(
        range(len(rows)), key=lambda i: (rows[i]["id"] is None, rows[i]["color"] is None)
    )
    for i in order:
        with errors_in(f"routes[{i}]"):
            owner = view._owner_of(rows[i]["player"])
            view = with_route(view, _route_named(view, rows[i], owner), owner)
    by_row = dict(zip(order, view.routes, strict=True))
    return replace(view, routes=tuple(by_row[i] for i in range(len(rows))))


def _read_stations(view: View, given: Any) -> View:
    def fields(row: Any) -> dict[str, Any]:
        return fields_of([row] if isinstance(row, str) else row, ("city", "player"))

    for i, row in enumerate(_rows("stations", _pairs(given), fields)):
        with errors_in(f"stations[{i}]"):
            view = with_station(view, row["city"], view._owner_of(row["player"]))
    return view


def _read_tickets(view: View, values: dict[str, Any]) -> View:
    def offered(row: Any) -> Any:
        return _ticket_named(view.board, _ticket_fields(row, _TICKET_KEYS))

    if values["tickets"] is not None:
        view = replace(view, tickets=())
    held = _rows("tickets", values["tickets"], lambda row: _ticket_fields(row, _HELD_KEYS))
    for i, row in enumerate(held):
        with errors_in(f"tickets[{i}]"):
            view = with_ticket(view, _ticket_named(view.board, row), view._seat_of(row["player"]))
    offer = _rows("offer", values["offer"], offered)
    opening, phase = values["is_opening"], _phase(values["phase"])
    if opening is None and phase is not None:
        opening = is_opening_in(phase, offer)
    elif opening is None:
        opening = view.is_opening and not view._laid[view.seat]
    view = replace(view, is_opening=yes_or_no(opening, "is_opening"), phase=phase)
    if offer:
        return with_offer(view, offer, values["keep_at_least"], "offer")
    return view if values["offer"] is None else replace(view, offer=())


def _read_pile(view: View, values: dict[str, Any]) -> tuple[View, list[int] | None]:
    """The tickets that I did not keep, and the order of an advisor's own pile."""
    deck, unseen = view.board.tickets, set(view._unseen)
    pile = None if values["pile"] is None else _ids("pile", values["pile"], len(deck))
    if pile is not None and (values["format"] or 1) < FORMAT:
        values, pile = _migrated(view, values, pile)

    def take(fields: dict[str, Any]) -> int:
        copies = _deck_copies(view.board, fields)
        found = next((i for i in copies if i in unseen), None)
        if found is None:
            raise FastTTRError(f"the ticket {deck[copies[0]]} is listed twice")
        unseen.remove(found)
        return found

    def put_under(row: Any) -> ReturnedTicket:
        fields = _ticket_fields(row, _RETURNED_KEYS)
        i = take(fields)
        if deck[i].long and not view.board.rules.mixed_tickets:
            raise FastTTRError("a long ticket never goes under the pile; list it in removed")
        return ReturnedTicket._of(deck[i], i, _number(fields["depth"], "the depth"))

    out = _rows("removed", values["removed"], lambda row: take(_ticket_fields(row, _TICKET_KEYS)))
    under = _rows("returned", values["returned"], put_under)
    view = with_declined(replace(view, returned=tuple(under)), removed=out)
    if pile is not None and sorted(pile) != sorted(view._in_pile):
        raise FastTTRError("pile must list once each ticket that is not held, drawn or removed")
    return view, pile


def _migrated(
    view: View, values: dict[str, Any], stored: list[int]
) -> tuple[dict[str, Any], list[int]]:
    """Formats 1 to 3 listed no removed tickets, and left the returned ones' order to the pile."""
    deck, unseen = view.board.tickets, set(view._unseen)
    was_returned = set(_ids("returned", values["returned"], len(deck)))
    # Equal copies of a ticket may have swapped ids on the way, so the pile is matched by value.
    free, pile = unseen - set(stored), []
    for i in stored:
        if i not in unseen:
            i = min(free.intersection(copies_of(view.board, deck[i])), default=i)
            free.discard(i)
        pile.append(i)
    if len(unseen.intersection(pile)) < len(pile):
        raise FastTTRError("pile holds a ticket twice, or one that is in a hand")
    under = [new for old, new in zip(stored, pile, strict=True) if old in was_returned]
    # Some saves have a long ticket under the pile, where the rules never put one.
    gone = {i for i in under if deck[i].long and not view.board.rules.mixed_tickets}
    if values["removed"] is not None:
        listed = _read_pile(view, values | {"pile": None, "returned": None})[0].removed
        gone.update(seen.id for seen in listed)
    pile, returned = ([i for i in ids if i not in gone] for ids in (pile, under[::-1]))
    return values | {"returned": returned, "removed": sorted(unseen - set(pile))}, pile


def _read_holdings(view: View, values: dict[str, Any]) -> View:
    changes = {}
    for rule in MAP_RULES:
        for count in (each for each in rule.counts if values.get(each.name) is not None):
            given = values[count.name]
            if rule not in view.board._map_rules:
                raise FastTTRError(f"{count.name} is given, but this board has no {rule.name}")
            changes[count.name] = _read_count(view, count, given)
    view = checked_holdings(view._with(**changes)) if changes else view
    for _, seat in view._second_claims:
        if view._trains_left(seat) < 0:
            raise FastTTRError(f"{view._subject(seat, 'hold')} more routes than the trains allow")
    return view


def _read_count(view: View, count: Count, given: Any) -> Any:
    if not count.by_seat:
        with errors_in(count.name):
            return count.read(view.board, given)
    items = _by_seat(view, count.name, given, lambda _, item: count.read(view.board, item))
    return tuple(_item(view, count, None) if item is None else item for item in items)


def _read_numbers(view: View, values: dict[str, Any]) -> View:
    """Whether the counts add up is left to a game, which has to deal them."""
    mine, given = view._trains_left(view.seat), values["unlisted_trains"]
    unlisted = 0 if given is None else whole_number(given, "unlisted_trains", -UNREACHABLE, mine)
    view = with_trains(view, mine - unlisted, values["their_trains"])
    changes: dict[str, Any] = {
        key: _number(values[key], key) for key in ("turns_left", *COUNTERS, *LONG_COUNTERS)
    }
    for key in (*LONG_COUNTERS, *LONG_PER_SEAT):
        if values[key] is not None and not view.board.rules.mixed_tickets:
            raise FastTTRError(f"{key} is given, but this board has no second pile of tickets")

    def trains(seat: int, left: Any) -> int:
        if _number(left, "the count") != view._trains_left(seat):
            raise FastTTRError(f"{left} is given, but the routes leave {view._trains_left(seat)}")
        return int(left)

    readers: dict[str, Callable[[int, Any], Any]] = {
        **{key: lambda _, count: _number(count, "the count") for key in PER_SEAT + LONG_PER_SEAT},
        "trains": trains,
        "card_counts": lambda seat, count: _checked_count(view, "card", seat, count),
        "ticket_counts": lambda seat, count: _checked_count(view, "ticket", seat, count),
        "seen_cards": lambda _, cards: named_cards(hand_of(cards)),
    }
    for key, read in readers.items():
        if values[key] is not None:
            changes[key] = _by_seat(view, key, values[key], read)
    if (player := values["current_player"]) is not None:
        last = (view.players or MAX_SEATS) - 1
        changes["current_player"] = whole_number(player, "current_player", 0, last)
    return replace(view, **changes)


def _read_details(view: View, values: dict[str, Any]) -> View:
    view = replace(view, turned=_card_names("turned", values["turned"], TUNNEL_CARDS))
    readers: dict[str, Callable[[Any], Any]] = {
        "discards": lambda cards: named_cards(hand_of(cards)),
        "tunnel": lambda given: _tunnel(view, given),
        "claiming": lambda given: _claiming(view, given),
    }
    for key, read in readers.items():
        if values[key] is not None:
            with errors_in(key):
                view = replace(view, **{key: read(values[key])})
    return view


def _phase(name: Any) -> str | None:
    if name is None or (isinstance(name, str) and name in PHASE_NAMES):
        return name
    hint = suggestion(name, PHASE_NAMES) if isinstance(name, str) else ""
    raise FastTTRError(f"unknown phase {quoted(name)}{hint}")


def _tunnel(view: View, given: Any) -> Tunnel:
    values = fields_of(given, ("route", "cards", "extra"))
    row, laid = _route_fields(values["route"]), named_cards(hand_of(values["cards"]))
    seat = view._acting if row["player"] is None else view._seat_of(row["player"])
    route_id = _route_named(view, row, seat)
    if reason := view._why_not_claim(route_id, seat):
        raise FastTTRError(reason)
    route = view.board.routes[route_id]
    if not route.tunnel or seat != view._acting:
        raise FastTTRError(f"{route} is not a tunnel that the current player can claim")
    matches = sum(card in laid or card == "locomotive" for card in view.turned)
    extra = matches if values["extra"] is None else values["extra"]
    extra = whole_number(extra, "extra", 1, TUNNEL_CARDS)
    if view.turned and extra != matches:
        raise FastTTRError(f"extra is {extra}, but the turned cards ask for {matches}")
    return Tunnel(OwnedRoute._of(view.board, route_id, seat), laid, extra)


def _claiming(view: View, given: Any) -> Claiming:
    values, board = fields_of(given, ("route", "laid", "city", "action")), view.board
    laid = {} if values["laid"] is None else named_cards(hand_of(values["laid"]))
    action, has_route = values["action"], values["route"] is not None or values["action"] is None
    fees = (each.action for each in rule_actions(board) if each.with_sets)
    if action is not None and action not in [a.label for a in fees if (a.route >= 0) == has_route]:
        raise FastTTRError(f"no fee is paid card by card for {quoted(action)}")
    if not has_route:
        return Claiming(None, laid, None, action)
    row = _route_fields(values["route"])
    if row["id"] is None:
        ids = routes_between(board, row["city_a"], row["city_b"], None)
    else:
        ids = [_route_by_id(board, row)]
    held = (*view._claims, *view._second_claims)
    route_id = next((i for i, seat in held if i in ids and seat == view._acting), None)
    if route_id is None:
        raise FastTTRError(
            f"routes must give {board.routes[ids[0]]} to seat {view._acting} already"
        )
    route = OwnedRoute._of(board, route_id, view._acting)
    if values["city"] is None:
        return Claiming(route, laid, None, action)
    place = board._place(values["city"])
    for end in (route.city_a, route.city_b):
        if place in (end, board._places.country_of.get(end)):
            return Claiming(route, laid, end)
    raise FastTTRError(f"{place} is not an end of {board.routes[route.id]}")


# The forms that a row may take.


def _route_fields(row: Any) -> dict[str, Any]:
    if isinstance(row, list | tuple) and len(row) == 3 and not isinstance(row[2], str):
        row = (*row[:2], None, row[2])  # The colour is left out.
    return fields_of(row, _ROUTE_KEYS)


def _route_named(view: View, row: dict[str, Any], owner: int) -> int:
    if row["id"] is not None:
        return _route_by_id(view.board, row)
    return route_to_claim(view, row["city_a"], row["city_b"], row["color"], owner)


def _route_by_id(board: Board, fields: dict[str, Any]) -> int:
    """The id in a route's row, which must agree with any cities and colour that it gives."""
    route = whole_number(fields["id"], "a route's id", 0, len(board.routes) - 1)
    a, b, color = fields["city_a"], fields["city_b"], fields["color"]
    wrong_cities = a is not None and route not in board.route_ids(a, b)
    if wrong_cities or (color is not None and color_name(color) != board.routes[route].color):
        raise FastTTRError(f"route {route} is {board.routes[route]}, not {quoted((a, b, color))}")
    return route


def _ticket_fields(row: Any, keys: tuple[str, ...]) -> dict[str, Any]:
    fields = fields_of({"id": row} if isinstance(row, int | np.integer) else row, keys)
    if isinstance(fields.get("choices"), list | tuple) and not fields["choices"]:
        fields["choices"] = None  # A view lists none for a plain ticket.
    return fields


def _ticket_named(board: Board, row: dict[str, Any]) -> Any:
    """A ticket's row, as `read_ticket` takes it."""
    if row["id"] is not None:
        return _deck_copies(board, row)[0]
    if row["choices"] is not None:
        return {key: row[key] for key in ("city_a", "city_b", "points", "choices")}
    return row["city_a"], row["city_b"], row["points"]


def _deck_copies(board: Board, fields: dict[str, Any]) -> list[int]:
    """The ids of the deck's tickets that a ticket's row can mean. There is at least one."""
    ends, ids = (fields["city_a"], fields["city_b"]), list(range(len(board.tickets)))
    if fields["choices"] is not None:
        ids = copies_of(board, check_ticket({"choices": fields["choices"]}, board._place))
    if ends[0] is not None or (fields["id"] is None and fields["choices"] is None):
        board.ticket_id(*ends)  # It refuses a ticket that is not in the deck.
        between = set(board._tickets_between(*ends))
        ids = [i for i in ids if i in between]
    if fields["id"] is not None:
        given = whole_number(fields["id"], "a ticket's id", 0, len(board.tickets) - 1)
        ids = [i for i in ids if i == given]
    if fields["points"] is not None:
        points = whole_number(fields["points"], "a ticket's points", 0, 2**31)
        ids = [i for i in ids if points in _points_named(board, board.tickets[i], ends)]
    if not ids:
        row = {key: value for key, value in fields.items() if value is not None}
        raise FastTTRError(f"the deck has no such ticket as {quoted(row)}")
    if ends[0] is None:
        return ids
    return [i for i in ids if is_named_from(board.tickets[i], board._place(ends[0]))] or ids


def _points_named(board: Board, ticket: Ticket, ends: tuple[Any, Any]) -> set[int]:
    """A row may give the points of a ticket's lowest choice, or of the choice that it names."""
    named = set() if ends[0] is None else set(map(board._place, ends))
    return {ticket.points, *(points for a, b, points in ticket.choices if {a, b} == named)}


def _rows(key: str, given: Any, read: Callable[[Any], T]) -> list[T]:
    return check_rows(key, () if given is None else given, read, MAX_ROUTES)


def _listed(key: str, given: Any, read: Callable[[Any], T], limit: int) -> list[T]:
    if given is not None and (not isinstance(given, list | tuple) or len(given) > limit):
        raise FastTTRError(f"{key} must be a list of up to {limit} items, not {quoted(given)}")
    return _rows(key, given, read)


def _by_seat(view: View, key: str, given: Any, read: Callable[[int, Any], Any]) -> tuple[Any, ...]:
    """A list may stop short of the last seats."""
    items = _listed(key, given, lambda item: item, view.players or MAX_SEATS)
    items += [None] * ((view.players or 0) - len(items))
    for seat, item in enumerate(items):
        if item is not None:
            with errors_in(f"{key}[{seat}]"):
                items[seat] = read(seat, item)
    return tuple(items)


def _pairs(given: Any) -> Any:
    """Rows of two may also be given as a dict, as in {city: player}."""
    return list(given.items()) if isinstance(given, Mapping) else given


def _ids(key: str, given: Any, tickets: int) -> list[int]:
    return _rows(key, given, lambda i: whole_number(i, "a ticket id", 0, tickets - 1))


def _card_names(key: str, given: Any, limit: int) -> tuple[str, ...]:
    return tuple(CARD_NAMES[kind] for kind in _listed(key, given, card_kind, limit))


def _number(given: Any, name: str) -> int | None:
    return None if given is None else whole_number(given, name, 0, _LARGEST)
