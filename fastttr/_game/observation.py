"""From what one seat has been told to a VIEW record whose counts all add up."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np

from fastttr._base.arrays import Ints
from fastttr._base.errors import FastTTRError, quoted
from fastttr._base.text import counted
from fastttr._base.values import whole_number
from fastttr._board.board import Board, require_board
from fastttr._board.constants import FREE, MAX_CITIES
from fastttr._board.names import City, suggestion
from fastttr._board.pieces import Route
from fastttr._board.rows import fields_of
from fastttr._board.rules import Rules
from fastttr._game import entries
from fastttr._game.knowledge import (
    RETURNED_KEYS,
    Card,
    Knowledge,
    listed,
    route_by_id,
    route_fields,
    shuffled_pile,
    station_fields,
    station_rows,
    take_unseen,
    ticket_fields,
    with_cards,
    with_declined,
    with_passengers,
)
from fastttr._game.layout import (
    BOARD,
    CITY_SLOTS,
    MIX,
    NO_CARD,
    NO_PASSENGER,
    NOT_LAST_ROUND,
    OPENING,
    OPENING_MIX,
    OUT,
    OVER,
    PASSENGER,
    PAYING,
    PHASE_NAMES,
    ROUTE_SLOTS,
    ROW,
    SECOND_CARD,
    TICKET_SLOTS,
    TICKETS,
    TUNNEL,
    TUNNEL_CARDS,
    TURN,
    VIEW,
    SecretRecord,
    TableRecord,
)
from fastttr._game.setup import board_words, checked_players, checked_seed, waiting_slots
from fastttr._game.turns import IDLE_ROUNDS
from fastttr._queries.telling import KEYS, position_fields
from fastttr._queries.view import LONG_COUNTERS, LONG_PER_SEAT, PER_SEAT, View
from fastttr._rules.cards import (
    CARD_NAMES,
    card_kind,
    cards_text,
    check_in_pack,
    check_payment,
    hand_of,
    named_cards,
    pack_of,
    price_of,
)
from fastttr._rules.passengers import (
    Visit,
    boardings,
    check_supply,
    most_taken,
    passenger_colors,
    place_of,
    visits,
)
from fastttr._rules.paying import CARD_KINDS, LOCOMOTIVE, Price, can_lay, is_paid
from fastttr._rules.scoring import PASSENGER_KINDS
from fastttr._rules.worth import points_of
from fastttr._runtime.chance import shuffle
from fastttr._runtime.records import new_words, record_of

# A VIEW record while it is being filled, with the knowledge and the details that fill it.

T = TypeVar("T")

_OWN_STREAM = 0x5DEECE66D5DEECE6
"""Keeps these picks apart from those that the engine makes from the same seed."""


class Observed:
    """In the details, a value of None, for a key or for one seat, counts as left out."""

    def __init__(self, known: Knowledge, details: Mapping[str, Any], seed: int) -> None:
        self.known, self.values = known, fields_of(details, KEYS)
        self.board, self.players, self.seat = known.board, known.seats, known.seat
        self.words = new_words(VIEW)
        view = record_of(self.words, VIEW)
        self.table: TableRecord = view["table"]
        self.table["mark"] = record_of(board_words(self.board, self.players), BOARD).mark
        self.mine: SecretRecord = view["mine"]
        self._stream = np.array([seed ^ _OWN_STREAM], np.uint64)

    def get(self, key: str, default: Any) -> Any:
        return default if self.values[key] is None else self.values[key]

    def refuse(self, keys: Iterable[str], lacking: str) -> None:
        """These keys belong to a rule that the board does not have."""
        for key in keys:
            if self.values[key] is not None:
                raise FastTTRError(f"{key} is given, but this board has no {lacking}")

    @property
    def is_claiming(self) -> bool:
        """Whether the current player's newest route is still being paid for, or boarded."""
        return self.table["phase"] in (PAYING, PASSENGER)

    def is_before_choice(self, seat: int) -> bool:
        """Whether a seat has still to keep its opening tickets."""
        phase, player = self.table["phase"], self.table["player"]
        return bool(phase == OPENING_MIX or (phase == OPENING and seat >= player))

    def of_kind(self, tickets: Iterable[int], long: bool) -> list[int]:
        return [i for i in tickets if self.board.tickets[i].long == long]

    def rows(self, key: str, read: Callable[[Any], T], limit: int) -> list[T]:
        return listed(key, self.values[key], read, limit)

    def number(self, key: str, default: int, low: int, high: int) -> int:
        return whole_number(self.get(key, default), key, low, high)

    def by_seat(self, key: str, defaults: Sequence[Any]) -> list[Any]:
        given = self.get(key, defaults)
        if not isinstance(given, list | tuple) or len(given) != self.players:
            raise FastTTRError(
                f"{key} must be a list for all {self.players} seats, not {quoted(given)}"
            )
        return [b if a is None else a for a, b in zip(given, defaults, strict=True)]

    def counts(self, key: str, defaults: Sequence[int], high: int) -> list[int]:
        given = enumerate(self.by_seat(key, defaults))
        return [whole_number(count, f"{key}[{seat}]", 0, high) for seat, count in given]

    def settle(self, key: str, counts: list[int], source: str) -> None:
        """Store a number for each seat that follows from the rest. If given, it must agree."""
        for seat, given in enumerate(self.counts(key, counts, np.iinfo(np.int32).max)):
            if given != counts[seat]:
                raise FastTTRError(f"{key}[{seat}] is {given}, but {counts[seat]} by {source}")
        self.table[key][: self.players] = counts

    def shuffled(self, items: Any) -> list[int]:
        array = np.array(items, np.int64)
        shuffle(array, self._stream)
        return array.tolist()  # type: ignore[no-any-return]


def open_route(known: Knowledge, row: Any, default_seat: int) -> tuple[int, int]:
    """The route that a row names, and its seat, which must be able to claim it."""
    fields, board, owners = route_fields(row), known.board, known.owners
    seat = known.seat_of(default_seat if fields["player"] is None else fields["player"])
    route_id = _route_id(known, fields)
    route = board.routes[route_id]
    if owners[route_id] != FREE:
        raise FastTTRError(f"{route} is claimed twice")
    beside = {int(owners[i]) for i in board.route_ids(route.city_a, route.city_b)} - {FREE}
    if seat in beside:
        raise FastTTRError(f"seat {seat} cannot own both {route} and the route beside it")
    if beside and known.close_twins:
        raise FastTTRError(f"with {known.players} players, the route beside {route} closes it")
    if route.trains > known.trains(seat):
        raise FastTTRError(f"seat {seat} has too few trains left for {route}")
    return route_id, seat


def _route_id(known: Knowledge, fields: dict[str, Any]) -> int:
    board, ends = known.board, (fields["city_a"], fields["city_b"])
    if fields["id"] is not None:
        return route_by_id(board, fields)
    first = board.route_id(*ends, fields["color"])
    color = board.routes[first].color
    alike = (i for i in board.route_ids(*ends) if board.routes[i].color == color)
    return next((i for i in alike if known.owners[i] == FREE), first)


# A claim that an observation catches half done: it is being paid for, or a passenger picked.


def claim_fields(seen: Observed) -> dict[str, Any]:
    try:
        return fields_of(seen.values["claiming"], ("route", "laid", "city"))
    except FastTTRError as error:
        raise FastTTRError(f"claiming: {error}") from None


def fill_claim(seen: Observed) -> None:
    if seen.is_claiming != (seen.values["claiming"] is not None):
        raise FastTTRError(
            "claiming must be given in the phases 'paying' and 'passenger', and in no other"
        )
    if not seen.is_claiming:
        return
    values, table = claim_fields(seen), seen.table
    try:
        table["claimed"] = _owned_route(seen, values["route"])
        route = seen.board.routes[table["claimed"]]
        laid = hand_of({} if values["laid"] is None else values["laid"])
        if table["phase"] == PAYING and values["city"] is not None:
            raise FastTTRError("no passenger is picked until the route is paid for")
        if table["phase"] == PASSENGER and laid.any():
            raise FastTTRError("the route is paid for by now, so its cards belong in discards")
        if table["phase"] == PAYING:
            _check_laid(seen, route, laid)
            table["laid"][:] = laid
        else:
            table["claimed_end"] = _end(seen, route, values["city"])
    except FastTTRError as error:
        raise FastTTRError(f"claiming: {error}") from None


def can_finish(price: Price, laid: Ints, hand: Ints) -> bool:
    return any(can_lay(price, laid, hand, kind) for kind in range(CARD_KINDS))


def _owned_route(seen: Observed, row: Any) -> int:
    fields, board, player = route_fields(row), seen.board, int(seen.table["player"])
    if fields["id"] is not None:
        ids = [route_by_id(board, fields)]
    else:
        ends = fields["city_a"], fields["city_b"]
        ids = list(board.route_ids(*ends)) or [board.route_id(*ends)]  # Which raises.
    for route in ids:
        if seen.known.owners[route] == player:
            return route
    raise FastTTRError(f"routes must give {board.routes[ids[0]]} to seat {player} already")


def _check_laid(seen: Observed, route: Route, laid: Ints) -> None:
    rules = seen.board.rules
    price, text = price_of(route, rules), cards_text(named_cards(laid))
    if not price.sets:
        raise FastTTRError(f"{route} takes no sets of cards, so it is not paid card by card")
    check_in_pack(rules, laid)
    if is_paid(price, laid):
        raise FastTTRError(f"{text} is a whole payment for {route}, so the paying is over")
    if not can_finish(price, laid, pack_of(rules) - laid):
        raise FastTTRError(f"no payment for {route} begins with {text}")


def _end(seen: Observed, route: Route, city: Any) -> int:
    """0 for the route's `city_a`, or 1."""
    board, ends = seen.board, [route.city_a, route.city_b]
    if city is None:
        raise FastTTRError("give the city where the passenger is to be picked")
    is_named = [board._place(city) in (end, place_of(board, end)) for end in ends]
    if not any(is_named):
        raise FastTTRError(f"{board._place(city)} is not an end of {route}")
    return int(np.argmax(is_named))


# The train cards of an observation. Those that nobody has placed are in the deck.


def fill_cards(seen: Observed) -> None:
    table, me, rules = seen.table, seen.seat, seen.board.rules
    supply = pack_of(rules)
    shown = [
        _cards(cards, f"seen_cards[{seat}]")
        for seat, cards in enumerate(seen.by_seat("seen_cards", [{}] * seen.players))
    ]
    player = int(table["player"])
    shown[player] = np.maximum(shown[player], _fill_tunnel(seen))
    hand = shown[me] if seen.known.cards is None else np.array(seen.known.cards, np.int64)
    if np.any(shown[me] > hand):
        raise FastTTRError("cards lacks some that seen_cards or the tunnel shows you to hold")
    held = [hand if seat == me else shown[seat] for seat in range(seen.players)]
    discards = _discards(seen)
    row = seen.rows("face_up", card_kind, ROW)
    unseen = _unseen(seen, supply, sum(held, discards + _counted(row)))
    counts = _card_counts(seen, held, unseen, int(supply.sum()))
    loose = int(supply.sum() - discards.sum()) - sum(counts)
    # Discards would fill up a short row, but not before the turn is over.
    may_be_short = not rules.frozen_row and (seen.is_claiming or not discards.any())
    row_size = max(len(row), min(ROW, loose)) if may_be_short else ROW
    spare = loose - row_size
    deck_size = _deck_size(seen, spare)

    row = _whole_row(row, row_size, unseen, rules.replace_row_at or ROW + 1)
    table["face_up"][:] = row + [NO_CARD] * (ROW - row_size)
    unknown = counts[me] - int(hand.sum())
    seen.mine["hand"][:] = hand + _counted(unseen[:unknown])
    table["discards"][:] = discards + _counted(unseen[unknown:][: spare - deck_size])
    table["deck_size"], table["discard_size"] = deck_size, table["discards"].sum()
    table["card_counts"][: seen.players], table["seen_cards"][: seen.players] = counts, shown
    if table["phase"] == SECOND_CARD and deck_size + table["discard_size"] == 0:
        _check_second_card(rules, row)


def _check_second_card(rules: Rules, row: list[int]) -> None:
    """With nothing to draw blind, it must come from the row."""
    if rules.frozen_row:
        raise FastTTRError("there is no second card when the deck and the discards are empty")
    if all(card == LOCOMOTIVE and rules.locomotive_takes_turn for card in row):
        raise FastTTRError("there is no second card in the deck, the discards or the row")


def _cards(given: Any, where: str) -> Ints:
    try:
        return hand_of(given)
    except FastTTRError as error:
        raise FastTTRError(f"{where}: {error}") from None


def _discards(seen: Observed) -> Ints:
    laid = seen.table["laid"].astype(np.int64)
    if seen.values["discards"] is None:
        return laid  # type: ignore[no-any-return]
    discards = _cards(seen.values["discards"], "discards")
    if np.any(laid > discards):
        raise FastTTRError("discards must include the cards that are laid for the route")
    return discards


def _counted(cards: list[int]) -> Ints:
    return np.bincount(np.array(cards, np.int64), minlength=CARD_KINDS)


def _unseen(seen: Observed, supply: Ints, placed: Ints) -> list[int]:
    for name, present, found in zip(CARD_NAMES, supply, placed, strict=True):
        if found > present:
            raise FastTTRError(
                f"cards, seen_cards, face_up and discards hold {counted(found, name + ' card')}, "
                f"and the game has only {present}"
            )
    return seen.shuffled(np.repeat(np.arange(CARD_KINDS), supply - placed))


def _card_counts(seen: Observed, held: list[Ints], unseen: list[int], total: int) -> list[int]:
    least = [int(cards.sum()) for cards in held]
    defaults = [max(count, seen.board.rules.starting_cards) for count in least]
    if seen.table["phase"] == PAYING:
        payer = int(seen.table["player"])
        defaults[payer] = max(defaults[payer], _enough_to_pay(seen, held[payer], unseen))
    exact = seen.known.cards is not None
    if exact:
        defaults[seen.seat] = least[seen.seat]
    counts = seen.counts("card_counts", defaults, total)
    for seat, count in enumerate(counts):
        if count < least[seat] or (exact and seat == seen.seat and count > least[seat]):
            raise FastTTRError(
                f"card_counts[{seat}] is {count}, but that seat is shown with {least[seat]}"
            )
    return counts


def _enough_to_pay(seen: Observed, held: Ints, unseen: list[int]) -> int:
    """The size of a hand that can finish the payment, if it is made up from `unseen` in order."""
    price = price_of(seen.board.routes[seen.table["claimed"]], seen.board.rules)
    laid = seen.table["laid"].astype(np.int64)
    for more in range(len(unseen)):
        if can_finish(price, laid, held + _counted(unseen[:more])):
            return int(held.sum()) + more
    return 0


def _deck_size(seen: Observed, spare: int) -> int:
    if spare < 0:
        raise FastTTRError(
            f"card_counts, the row and discards come to {counted(-spare, 'card')} more than the "
            "game has"
        )
    size = seen.number("deck_size", spare, 0, spare)
    if size != spare and seen.values["discards"] is not None:
        raise FastTTRError(f"deck_size is {size}, but the other cards leave {spare}")
    return size


def _whole_row(row: list[int], size: int, unseen: list[int], too_many: int) -> list[int]:
    """Make up the row out of `unseen`, without `too_many` locomotives if that can be helped."""
    while len(row) < size:
        any_will_do = row.count(LOCOMOTIVE) + 1 < too_many
        # From the far end, so that the locomotives passed over stay out of the hand.
        places = (i for i in reversed(range(len(unseen))) if any_will_do or unseen[i] != LOCOMOTIVE)
        row = [*row, unseen.pop(next(places, -1))]
    return row


def _fill_tunnel(seen: Observed) -> Ints:
    """Returns the cards laid for the tunnel, if one is waiting."""
    table = seen.table
    turned = seen.rows("turned", card_kind, TUNNEL_CARDS)
    table["turned"][:] = turned + [NO_CARD] * (TUNNEL_CARDS - len(turned))
    if (table["phase"] == TUNNEL) != (seen.values["tunnel"] is not None):
        raise FastTTRError("tunnel must be given in the phase 'tunnel', and in no other")
    if table["phase"] != TUNNEL:
        return _counted([])
    try:
        return _lay_tunnel(seen, turned)
    except FastTTRError as error:
        raise FastTTRError(f"tunnel: {error}") from None


def _lay_tunnel(seen: Observed, turned: list[int]) -> Ints:
    table, values = seen.table, fields_of(seen.values["tunnel"], ("route", "cards", "extra"))
    route_id, seat = open_route(seen.known, values["route"], int(table["player"]))
    route, laid = seen.board.routes[route_id], hand_of(values["cards"])
    if not route.tunnel or seat != table["player"]:
        raise FastTTRError(f"{route} is not a tunnel that the current player can claim")
    check_payment(route, seen.board.rules, laid)
    if laid.sum() != route.length:
        raise FastTTRError(f"the cards laid for {route} must be {route.length}, not {laid.sum()}")
    color = int(np.flatnonzero(laid)[0])
    matches = sum(card in (color, LOCOMOTIVE) for card in turned)
    extra = matches if values["extra"] is None else values["extra"]
    table["tunnel_extra"] = extra = whole_number(extra, "extra", 1, TUNNEL_CARDS)
    if turned and extra != matches:
        raise FastTTRError(f"extra is {extra}, but the turned cards ask for {matches}")
    table["tunnel"] = route_id, color, laid[LOCOMOTIVE]
    return laid


# The passengers of an observation. The routes say how many, and chance picks unknown colours.


def fill_passengers(seen: Observed) -> None:
    board = seen.board
    if not board.passengers:
        seen.refuse(("waiting",), "passengers")
        return
    made = _visits_made(seen)
    gone = Counter(place for place, _ in boardings(board, made))
    left = {place: count - gone[place] for place, count in board.passengers.items()}
    waiting = _listed_waiting(seen, left)
    taken = [seen.known.passengers_of(seat) for seat in range(seen.players)]
    bag = _bag(seen, [color for colors in (*taken, *waiting.values()) for color in colors])
    if seen.table["phase"] == PASSENGER:
        route = board.routes[seen.table["claimed"]]
        place = place_of(board, route.city_b if seen.table["claimed_end"] else route.city_a)
        _ensure_choice(place, waiting.get(place, []), left.get(place, 0), bag)
    for seat, count in enumerate(_taken_counts(seen, made, taken)):
        for color in _made_up(taken[seat], count, bag):
            seen.table["passengers"][seat, color] += 1
    for place, slots in waiting_slots(board).items():
        colors = sorted(_made_up(waiting[place], left[place], bag))
        seen.table["waiting"][slots] = colors + [NO_PASSENGER] * gone[place]


def _visits_made(seen: Observed) -> list[Visit]:
    """A claim that is half done has not yet visited both its ends."""
    board, table = seen.board, seen.table
    if not seen.is_claiming:
        return visits(board, seen.known.claims)
    made = visits(board, (claim for claim in seen.known.claims if claim[0] != table["claimed"]))
    first = place_of(board, board.routes[table["claimed"]].city_a)
    if table["claimed_end"] and first in board.passengers:
        made.append((first, int(table["player"])))
    return made


def _listed_waiting(seen: Observed, left: dict[City, int]) -> dict[City, list[int]]:
    waiting: dict[City, list[int]] = {place: [] for place in left}

    def add(row: Any) -> None:
        fields = fields_of(row, ("place", "passengers"))
        place = place_of(seen.board, seen.board._place(fields["place"]))
        colors = waiting.get(place, [])
        colors += passenger_colors(fields["passengers"])
        if len(colors) > left.get(place, 0):
            still = counted(left.get(place, 0), "passenger")
            raise FastTTRError(f"the routes leave {still} in {place}, not {len(colors)}")

    rows = seen.values["waiting"]
    listed("waiting", list(rows.items()) if isinstance(rows, Mapping) else rows, add, MAX_CITIES)
    return waiting


def _bag(seen: Observed, placed: list[int]) -> list[int]:
    """The passengers that the observation does not place, shuffled."""
    try:
        check_supply(seen.board, placed)
    except FastTTRError as error:
        raise FastTTRError(f"passengers and waiting: {error}") from None
    supply = Counter(dict.fromkeys(range(PASSENGER_KINDS), seen.board.rules.passengers_per_color))
    return seen.shuffled(list((supply - Counter(placed)).elements()))


def _ensure_choice(place: City, colors: list[int], room: int, bag: list[int]) -> None:
    """Add to `colors` until they are of two kinds, as the phase needs."""
    while len(set(colors)) < 2:
        other = next((color for color in bag if color not in colors), None)
        if other is None or len(colors) == room:
            raise FastTTRError(f"the phase 'passenger' needs two colours waiting in {place}")
        bag.remove(other)
        colors.append(other)


def _taken_counts(seen: Observed, made: list[Visit], taken: list[list[int]]) -> list[int]:
    """Who came first is not known, so any missing passengers go by the order of the routes."""
    counts, usual = list(map(len, taken)), Counter(s for _, s in boardings(seen.board, made))
    for seat, count in enumerate(counts):
        if count > (most := most_taken(seen.board, made, seat)):
            raise FastTTRError(f"passengers[{seat}] has {count}, but its routes can take {most}")
    missing = usual.total() - sum(counts)
    if missing < 0:
        raise FastTTRError(f"passengers has {sum(counts)}, but the routes take {usual.total()}")
    for seat in range(seen.players):
        more = min(missing, max(0, usual[seat] - counts[seat]))
        counts[seat] += more
        missing -= more
    return counts


def _made_up(colors: list[int], count: int, bag: list[int]) -> list[int]:
    return colors + [bag.pop() for _ in range(count - len(colors))]


# An observation's two piles of tickets, on a board where players name the mix of each draw.

_TOTAL_OF = {"long_counts": "ticket_counts", "long_offered": "offer_sizes"}


def fill_long_counts(seen: Observed, unseen: set[int], mine: dict[str, list[int] | None]) -> None:
    """Say how many of each hand and each offer are long. `mine` has my own, if they are known."""
    table = seen.table
    unsaid: list[tuple[str, int]] = []  # A key and a seat for each ticket of unknown kind.
    spare = {is_long: len(seen.of_kind(unseen, is_long)) for is_long in (False, True)}
    for key, total_key in _TOTAL_OF.items():
        for seat, given in enumerate(seen.by_seat(key, [None] * seen.players)):
            total, own = int(table[total_key][seat]), mine[key] if seat == seen.seat else None
            if given is not None:
                table[key][seat] = given = whole_number(given, f"{key}[{seat}]", 0, total)
            if own is not None:
                table[key][seat] = long = len(seen.of_kind(own, True))
                if given not in (None, long):
                    raise FastTTRError(f"{key}[{seat}] is {given}, but {long} by your tickets")
            elif given is None:
                unsaid += [(key, seat)] * total
            else:
                spare[True] -= given
                spare[False] -= total - given
    long = _likely_long(seen, len(unsaid), spare)
    for i in seen.shuffled(range(len(unsaid)))[:long]:
        key, seat = unsaid[i]
        table[key][seat] += 1


def _likely_long(seen: Observed, count: int, spare: dict[bool, int]) -> int:
    """How many of `count` tickets are long: what a pile's size says, or else their share."""
    likely = round(count * spare[True] / max(1, sum(spare.values())))
    for is_long, key in ((False, "pile_size"), (True, "long_pile_size")):
        if seen.values[key] is not None:
            returned = len(seen.of_kind(seen.known.returned, is_long))
            held = spare[is_long] + returned - seen.number(key, 0, 0, len(seen.board.tickets))
            likely = held if is_long else count - held
    likely = min(max(likely, count - spare[False]), spare[True])
    return min(max(likely, 0), count)


def fill_piles(seen: Observed, unseen: Collection[int]) -> None:
    """Each pile has the tickets of its kind that nobody holds, less any that left the game."""
    table, rules = seen.table, seen.board.rules
    others = [seat for seat in range(seen.players) if seat != seen.seat]
    theirs = sum(int(table[key][others].sum()) for key in _TOTAL_OF.values())
    their_long = sum(int(table[key][others].sum()) for key in _TOTAL_OF)
    in_opening = table["phase"] in (OPENING_MIX, OPENING)
    some_leave = rules.first_returns == "out" or (rules.later_returns == "out" and not in_opening)
    some_leave &= table["phase"] != OPENING_MIX
    declined = _declined_in_opening(seen) if rules.first_returns == "out" else 0
    for key, is_long, held, gone in (
        ("pile_size", False, theirs - their_long, declined - declined // 2),
        ("long_pile_size", True, their_long, declined // 2),
    ):
        returned = len(seen.of_kind(seen.known.returned, is_long))
        largest = len(seen.of_kind(unseen, is_long)) - held + returned
        if largest < returned:
            many = counted(returned - largest, "long ticket" if is_long else "short ticket")
            raise FastTTRError(f"ticket_counts and the offers take {many} more than the deck has")
        smallest = returned if some_leave else largest
        table[key] = seen.number(key, max(largest - gone, smallest), smallest, largest)
    if table["phase"] == MIX and table["pile_size"] + table["long_pile_size"] == 0:
        raise FastTTRError("there is no mix to name when both piles are empty")


def _declined_in_opening(seen: Observed) -> int:
    """The tickets that the opening put out of the game, apart from those listed as removed."""
    chosen = [seat for seat in range(seen.players) if not seen.is_before_choice(seat)]
    declined = len(chosen) * seen.board.rules.first_tickets - seen.table["opening_kept"].sum()
    return max(0, int(declined) - len(seen.known.removed))


# The tickets of an observation: mine by name, and everybody's by number.

_MAX_DEALT = 30_000
"""Leaves room in 16 bits for the rest of any game."""


def fill_tickets(seen: Observed, unknown: Collection[str]) -> None:
    table, me, known = seen.table, seen.seat, seen.known
    held, offer, removed = _ids(known.hand(me)), _ids(known.offer), known.removed
    # A view has no place for the tickets that an opponent is known to hold.
    unseen = set(range(len(seen.board.tickets))) - {*held, *offer, *removed, *known.returned}
    sizes = _offer_sizes(seen, offer)
    counts = _ticket_counts(seen, held, "tickets" not in unknown)
    table["ticket_counts"][: seen.players] = counts
    long_held, long_offered = _my_long(
        seen, unseen, None if "tickets" in unknown else held, None if "offer" in unknown else offer
    )
    if "offer" in unknown:
        offer = _pick(seen, unseen, long_offered, sizes[me])
    if "tickets" in unknown:
        held = _pick(seen, unseen, long_held, counts[me])
    if (len(offer), _long(seen, offer)) != (sizes[me], long_offered):
        long = "" if seen.board.rules.mixed_tickets else f", {long_offered} of them long"
        raise FastTTRError(f"offer must hold {counted(sizes[me], 'ticket')} now{long}")
    if seen.is_before_choice(me) and (seen.values["returned"] or seen.values["removed"]):
        raise FastTTRError("nothing is returned or removed before your opening choice")
    table["opening_kept"][: seen.players] = kept = _opening_kept(seen, counts, _long(seen, held))
    table["pile_dealt"] = seen.number("pile_dealt", 0, 0, _MAX_DEALT)
    if seen.board.rules.mixed_tickets:
        table["long_pile_dealt"] = seen.number("long_pile_dealt", 0, 0, _MAX_DEALT)
        fill_piles(seen, unseen)
    else:
        _check_long_tickets(seen, kept, _long(seen, unseen))
        table["pile_size"] = _pile_size(seen, unseen, held, removed)
    seen.mine["tickets"][: len(held)], seen.mine["offer"][: len(offer)] = held, offer
    seen.mine["ticket_places"][removed] = OUT
    _place_returned(seen)


def _my_long(
    seen: Observed, unseen: set[int], held: list[int] | None, offer: list[int] | None
) -> tuple[int, int]:
    """How many long tickets to deal into my hand, and how many my offer has."""
    table, me, rules = seen.table, seen.seat, seen.board.rules
    if rules.mixed_tickets:
        fill_long_counts(seen, unseen, {"long_counts": held, "long_offered": offer})
        return int(table["long_counts"][me]), int(table["long_offered"][me])
    seen.refuse((*LONG_COUNTERS, *LONG_PER_SEAT), "second pile of tickets")
    not_removed = rules.first_long_tickets - _long(seen, seen.known.removed)
    long_held = min(int(table["ticket_counts"][me]), not_removed, rules.most_long_kept)
    return long_held, rules.first_long_tickets if seen.is_before_choice(me) else 0


def _most_long(seen: Observed) -> int:
    """The long tickets that a seat can have from a deal that is not mixed."""
    return min(seen.board.rules.first_long_tickets, seen.board.rules.most_long_kept)


def _ids(cards: Iterable[Card]) -> list[int]:
    ids = []
    for card in cards:
        if card.id is None:
            raise FastTTRError(f"a hint needs tickets from the board's deck, not {card.ticket}")
        ids.append(card.id)
    return ids


def _long(seen: Observed, tickets: Iterable[int]) -> int:
    return len(seen.of_kind(tickets, True))


def _pick(seen: Observed, unseen: set[int], long: int, total: int) -> list[int]:
    """Take `total` tickets out of `unseen` by chance, of which the first `long` are long ones."""
    picked: list[int] = []
    for is_long, count in ((True, long), (False, total - long)):
        choices = seen.of_kind(sorted(unseen), is_long)
        if count > len(choices):
            raise FastTTRError("the deck has too few tickets for your hand and your offer")
        picked += seen.shuffled(choices)[:count]
    unseen.difference_update(picked)
    return picked


def _offer_sizes(seen: Observed, offer: list[int]) -> list[int]:
    rules, player = seen.board.rules, int(seen.table["player"])
    dealt = rules.first_tickets + rules.first_long_tickets
    if seen.table["phase"] in (OPENING_MIX, OPENING) and not dealt:
        raise FastTTRError("this board deals no tickets at the start, so it has no opening")
    sizes = [dealt if seen.is_before_choice(seat) else 0 for seat in range(seen.players)]
    if seen.table["phase"] == OPENING_MIX:
        sizes[player:] = [0] * (seen.players - player)
    if seen.table["phase"] == TICKETS:
        sizes[player] = len(offer) if offer and player == seen.seat else rules.later_tickets
        drawn = seen.by_seat("offer_sizes", sizes)[player]
        sizes[player] = whole_number(drawn, "the number of tickets drawn", 1, rules.later_tickets)
    seen.settle("offer_sizes", sizes, "the phase")
    return sizes


def _ticket_counts(seen: Observed, held: list[int], exact: bool) -> list[int]:
    choosing = [seen.is_before_choice(seat) for seat in range(seen.players)]
    defaults = [0 if waits else seen.board.rules.first_keep for waits in choosing]
    if exact:
        defaults[seen.seat] = len(held)
    counts = seen.counts("ticket_counts", defaults, len(seen.board.tickets))
    if exact and counts[seen.seat] != len(held):
        raise FastTTRError(
            f"ticket_counts[{seen.seat}] is {counts[seen.seat]}, but tickets has {len(held)}"
        )
    for seat, count in enumerate(counts):
        if choosing[seat] and count:
            raise FastTTRError(f"seat {seat} cannot hold tickets before its opening choice")
    return counts


def _opening_kept(seen: Observed, counts: list[int], my_long: int) -> list[int]:
    rules = seen.board.rules
    most = [min(count, rules.first_tickets + _most_long(seen)) for count in counts]
    my_long = 0 if rules.mixed_tickets else my_long  # A later draw may have brought those.
    most[seen.seat] = min(counts[seen.seat], rules.first_tickets + my_long)
    kept = seen.counts("opening_kept", most, TICKET_SLOTS)
    for seat, count in enumerate(kept):
        fewest = my_long if seat == seen.seat else 0
        whole_number(count, f"opening_kept[{seat}]", fewest, most[seat])
        if seen.table["phase"] == OPENING and count != counts[seat]:
            raise FastTTRError(f"seat {seat} cannot hold {counts[seat]} tickets in the opening")
    return kept


def _check_long_tickets(seen: Observed, kept: list[int], unseen: int) -> None:
    dealt, needed = seen.board.rules.first_long_tickets, 0
    for seat in range(seen.players):
        if seat != seen.seat:
            needed += dealt if seen.is_before_choice(seat) else min(_most_long(seen), kept[seat])
    if needed > unseen:
        raise FastTTRError(
            f"you have seen so many long tickets that only {unseen} of them can be with your "
            f"opponents, who were dealt {needed}"
        )


def _pile_size(seen: Observed, unseen: set[int], held: list[int], removed: list[int]) -> int:
    """The pile has the regular tickets that nobody holds, less any that have left the game."""
    table, rules, returned = seen.table, seen.board.rules, len(seen.known.returned)
    largest = len(unseen) - _long(seen, unseen) + returned
    doubt = 0  # Opponents' tickets that are counted as long, and may not be.
    declined = _long(seen, removed) - len(removed)  # In the opening, and not listed.
    for seat in range(seen.players):
        kept, mine = int(table["opening_kept"][seat]), seat == seen.seat
        long = _long(seen, held) if mine else min(kept, _most_long(seen))
        if seen.is_before_choice(seat):
            largest -= 0 if mine else rules.first_tickets
            continue
        declined += rules.first_tickets - (kept - long)
        if not mine:
            largest -= int(table["ticket_counts"][seat] + table["offer_sizes"][seat]) - long
            doubt += long - max(0, kept - rules.first_tickets)
    if largest < returned:
        raise FastTTRError(
            f"ticket_counts and the offers take {counted(returned - largest, 'ticket')} more "
            "than the deck has"
        )
    likely, smallest = largest, returned
    if rules.first_returns == "out":
        likely -= max(0, declined)
    elif rules.later_returns != "out":  # No regular ticket ever leaves the game.
        smallest = max(returned, largest - doubt)
    return seen.number("pile_size", max(likely, smallest), smallest, largest)


def _place_returned(seen: Observed) -> None:
    table, returned = seen.table, seen.known.under_pile
    rows = seen.rows("returned", lambda row: ticket_fields(row, RETURNED_KEYS), TICKET_SLOTS)
    given = {returned[i]: row["depth"] for i, row in enumerate(rows) if row["depth"] is not None}
    for is_long, pile in ((False, "pile"), (True, "long_pile")):
        size, dealt = int(table[f"{pile}_size"]), int(table[f"{pile}_dealt"])
        tickets, taken = seen.of_kind(returned, is_long), set()
        for usual, ticket in enumerate(tickets, start=size - len(tickets)):
            name = f"the depth of returned[{returned.index(ticket)}]"
            depth = whole_number(given.get(ticket, usual), name, 0, size - 1)
            if depth in taken:
                raise FastTTRError(f"returned has two tickets at depth {depth}")
            taken.add(depth)
            seen.mine["ticket_places"][ticket] = (dealt + depth) % TICKET_SLOTS


# From what one seat knows to a VIEW record whose counts all add up. The sampling kernel trusts its
# view completely, so nothing may get past these checks.

_MAX_TURN = 2**30


def view_words(
    known: Knowledge, details: Mapping[str, Any], seed: int = 0, unknown: Collection[str] = ()
) -> Ints:
    """The words of a VIEW. Every route and station in `known` must belong to a seat.

    `details` has the rest of a View's fields, such as the phase and the counts. `seed` picks what
    they leave out, and also my "tickets" and my "offer" if those are named in `unknown`.
    """
    layout = board_words(known.board, known.seats)
    seen = Observed(known, details, int(checked_seed(seed)))
    _fill_board(seen)
    _fill_phase(seen)
    fill_claim(seen)
    _fill_clocks(seen)
    entries.blank_seat(layout, seen.words, seen.seat)
    fill_cards(seen)
    fill_tickets(seen, unknown)
    fill_passengers(seen)
    return seen.words


def _fill_board(seen: Observed) -> None:
    table, known, board = seen.table, seen.known, seen.board
    table["owners"][:] = table["station_owners"][:] = FREE
    points = [0] * seen.players
    for route, seat in known.claims:
        table["owners"][route] = seat
        points[seat] += points_of(board.routes[route], board.rules)
    for city, seat in known.stations:
        table["station_owners"][city] = seat
        table["stations_built"][seat] += 1
    seen.settle("trains", [known.trains(seat) for seat in range(seen.players)], "the routes")
    seen.settle("route_points", points, "the routes")


def _fill_phase(seen: Observed) -> None:
    table = seen.table
    untouched = not (seen.known.claims or seen.known.stations)
    phase = TURN if seen.values["tunnel"] is None else TUNNEL
    if seen.known.offer:
        phase = OPENING if untouched and not seen.known.hand(seen.seat) else TICKETS
    if seen.values["claiming"] is not None:
        phase = PAYING if claim_fields(seen)["city"] is None else PASSENGER
    name = seen.get("phase", PHASE_NAMES[phase])
    if not isinstance(name, str) or name not in PHASE_NAMES:
        hint = suggestion(name, PHASE_NAMES) if isinstance(name, str) else ""
        raise FastTTRError(f"unknown phase {quoted(name)}{hint}")
    table["phase"] = PHASE_NAMES.index(name)
    table["player"] = seen.number("current_player", seen.seat, 0, seen.players - 1)
    if table["phase"] in (OPENING_MIX, MIX) and not seen.board.rules.mixed_tickets:
        raise FastTTRError(f"this board has one pile of tickets, so it has no phase {name!r}")
    if table["phase"] == PASSENGER and not seen.board.passengers:
        raise FastTTRError(f"this board has no passengers, so it has no phase {name!r}")
    if table["phase"] in (OPENING_MIX, OPENING) and not untouched:
        raise FastTTRError("in the opening there are no routes or stations yet")


def _fill_clocks(seen: Observed) -> None:
    table, players, rules = seen.table, seen.players, seen.board.rules
    over = int(table["phase"] == OVER)
    table["turn"] = seen.number("turn", 0, 0, _MAX_TURN)
    table["passes"] = seen.number("passes", 0, 0, players - 1 + over)
    table["idle_turns"] = seen.number("idle_turns", 0, 0, IDLE_ROUNDS * players - 1 + over)
    if seen.values["turns_left"] is not None:
        table["turns_left"] = seen.number("turns_left", 0, 1 - over, players)
        return
    trains = table["trains"].tolist()
    if seen.is_claiming:  # This claim can begin the last round only when the turn ends.
        trains[table["player"]] += seen.board.routes[table["claimed"]].trains
    # Whoever began the last round plays last. Others who are low have had their turn since.
    waits = [
        (seat - int(table["player"])) % players + 1
        for seat in range(players)
        if trains[seat] <= min(rules.last_round_trains, rules.trains - 1)
    ]
    table["turns_left"] = (0 if over else min(waits)) if waits else NOT_LAST_ROUND


# Reading an observation: a View, or a dict of some of its fields.


def observed_words(board: Board, observation: object, seed: int) -> tuple[int, Ints]:
    """The number of players, and the words of a VIEW. `seed` picks what was left out."""
    if isinstance(observation, View):
        observation = observation.to_dict()
    if not isinstance(observation, Mapping):
        raise FastTTRError(f"an observation must be a View or a dict, not {quoted(observation)}")
    known = observed_knowledge(board, observation)
    unknown = [key for key in ("tickets", "offer") if observation.get(key) is None]
    return known.seats, view_words(known, observation, seed, unknown)


def observed_knowledge(board: Board, observation: Mapping[str, Any]) -> Knowledge:
    """As at a real table, every ticket that the seat has not seen may still be in the pile."""
    values = position_fields(board, observation)
    players = checked_players(board, _players(require_board(board), values))
    board_words(board, players)  # It refuses a board that is too large for a game.
    seat = whole_number(0 if values["seat"] is None else values["seat"], "seat", 0, players - 1)
    known = Knowledge(board, players, seat, pile=shuffled_pile(board, 0))
    known = _with_routes(known, values["routes"])
    known = _with_stations(known, station_rows(values["stations"]))
    known = with_passengers(known, values["passengers"])
    try:
        known = with_cards(known, values["cards"])
    except FastTTRError as error:
        raise FastTTRError(f"cards: {error}") from None
    return _with_tickets(known, values)


def _players(board: Board, values: dict[str, Any]) -> Any:
    if values["players"] is not None:
        return values["players"]
    lists = (values[key] for key in (*PER_SEAT, *LONG_PER_SEAT, "seen_cards", "passengers"))
    for items in lists:
        if isinstance(items, list | tuple):
            return len(items)
    fewest, most = max(2, board.rules.min_players), board.rules.max_players
    if fewest < most:
        raise FastTTRError(f"the observation needs 'players', a number from {fewest} to {most}")
    return fewest


def _with_routes(known: Knowledge, rows: Any) -> Knowledge:
    def claim(row: Any) -> None:
        nonlocal known
        known = replace(known, claims=(*known.claims, open_route(known, row, known.seat)))

    listed("routes", rows, claim, ROUTE_SLOTS)
    return known


def _with_stations(known: Knowledge, rows: Any) -> Knowledge:
    board = known.board

    def build(row: Any) -> None:
        nonlocal known
        fields = station_fields(row)
        city, seat = board.city_id(fields["city"]), known.seat_of(fields["player"])
        if known.station_owners[city] != FREE:
            raise FastTTRError(f"{board.cities[city]} has two stations")
        if not known.stations_left(seat):
            allowed = counted(board.rules.stations, "station")
            raise FastTTRError(f"seat {seat} has more than the {allowed} that this board allows")
        known = replace(known, stations=(*known.stations, (city, seat)))

    listed("stations", rows, build, CITY_SLOTS)
    return known


def _with_tickets(known: Knowledge, values: dict[str, Any]) -> Knowledge:
    tickets, rules = known.board.tickets, known.board.rules
    known, held = take_unseen(known, "tickets", values["tickets"])
    known, offer = take_unseen(known, "offer", values["offer"])
    known = replace(
        with_declined(known, values["returned"], values["removed"]),
        held=tuple((Card(tickets[i], i), known.seat) for i in held),
        offer=tuple(Card(tickets[i], i) for i in offer),
    )
    returns = rules.first_returns, rules.later_returns
    put_back = [i for i in known.removed if rules.mixed_tickets or not tickets[i].long]
    if put_back and "out" not in returns:
        if "under" in returns:
            raise FastTTRError("on this board tickets go under the pile; list them in returned")
        raise FastTTRError("on this board tickets are shuffled back in, so none is removed")
    if not rules.mixed_tickets:
        _check_long(known, held)
    return known


def _check_long(known: Knowledge, held: list[int]) -> None:
    """Without a second pile, the opening deal is the only source of long tickets."""
    tickets, rules = known.board.tickets, known.board.rules
    if sum(tickets[i].long for i in held + known.removed) > rules.first_long_tickets:
        dealt = counted(rules.first_long_tickets, "long ticket")
        raise FastTTRError(f"a player is dealt only {dealt}")
    if sum(tickets[i].long for i in held) > rules.most_long_kept:
        raise FastTTRError(f"a player may keep only {counted(rules.most_long_kept, 'long ticket')}")
