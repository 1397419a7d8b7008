"""The advisor's public face. The work is done by the plain functions of the other modules."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import NDArray

from fastttr._advice import claims, deck, hand, map_rules, offers, spending, storage
from fastttr._advice import turns as following
from fastttr._advice.claims import RouteState, list_routes
from fastttr._advice.drawing import DrawAdvice, draw_advice
from fastttr._advice.forecasts import checked_deals
from fastttr._advice.guesses import LikelyTickets, likely_tickets
from fastttr._advice.hint import Hint, table_hint
from fastttr._advice.offers import offer_at
from fastttr._advice.plan import Plan, pieces_to_build, plan_hand
from fastttr._advice.players import (
    check_twins,
    last_round_warning,
    score_of,
    standings_of,
    with_players,
)
from fastttr._advice.reach import Reach
from fastttr._advice.status import (
    Group,
    LostCity,
    Rescue,
    TicketStatus,
    groups,
    out_of_reach,
    rescues,
    ticket_status,
)
from fastttr._base.errors import FastTTRError, quoted
from fastttr._base.results import Listing
from fastttr._base.values import checked_seconds, whole_number, yes_or_no
from fastttr._board.board import Board
from fastttr._board.cards import named_cards
from fastttr._board.names import City, seat_names
from fastttr._board.pieces import Route, Ticket
from fastttr._game.assumptions import Counts
from fastttr._game.game import Game, require_game
from fastttr._map_rules import passengers as boarding
from fastttr._queries import telling
from fastttr._queries.position import Position
from fastttr._queries.view import Player, View
from fastttr._rules.standings import Score, Standings
from fastttr._solvers.play.problem import BestPlay
from fastttr._values.model import checked_styles

if TYPE_CHECKING:
    from fastttr._rendering.picture import Picture

Passengers = Sequence[str] | Mapping[str, int]
Taken = Passengers | Mapping[City, Sequence[str]]

_MAX_TURNS = 1_000_000


class Advisor:
    """One player's companion for a game at a real table.

    Tell it what happens, with moves such as `claim` and `hold`, and ask it questions such as
    `plan` and `hint`. "I" and "my" mean the player whom it advises. A call that fails changes
    nothing, and `undo` takes back one that succeeded.

    Wherever a method takes a `player`, give a seat, one of `names`, `OTHER` for an opponent whom
    you do not name, or None for me.

    Parameters
    ----------
    board : Board
    players : int, optional
        The number at the table. By default it is the number of `names`. Until it is known, a
        question whose answer depends on it is refused. See `set_players`.
    names : list of str, optional
        A name for each seat.
    seat : int
        My seat, counted from 0.
    seed : int
        Shuffles the tickets that `draw` deals from.

    Attributes
    ----------
    deals : int or None
        The `deals` of any `offer`, `draw` or `should_draw` that gives none. You may set it. It is
        not saved.
    styles : list of str or None
        The same for their `styles`.

    Raises
    ------
    FastTTRError
        If the board does not take that many players, or `names` or `seat` does not fit them.

    Examples
    --------
    >>> advisor = ttr.Advisor(ttr.load_board("usa"), names=["Me", "Ann"])
    >>> print(advisor.hold("Denver", "El Paso"))
    Denver–El Paso (4)
    >>> print(advisor.claim("Denver", "Santa Fe"))
    You claim Denver–Santa Fe (2 gray): 2 points, 2 cards, 43 trains left.
    >>> advisor.plan().cars
    2
    """

    deals: int | None = None
    styles: Sequence[str] | None = None
    _open_terms: tuple[int | None, Sequence[str] | None] = None, None
    """The `deals` and the `styles` that were given with the open draw."""
    _advised: tuple[View, object, offers.Offer] | None = None
    """The latest advice on a draw, with what it answers, so that no game is played twice."""

    def __init__(
        self,
        board: Board,
        players: int | None = None,
        *,
        names: Sequence[str] | None = None,
        seat: int = 0,
        seed: int = 0,
    ) -> None:
        view = telling.new_view(board, players, names, seat)
        self._notes = storage.notes_on(view, deck.shuffled_pile(view, seed))
        self._past: list[tuple[storage.Notes, str]] = []

    @classmethod
    def from_game(
        cls, game: Game, seat: int | None = None, *, names: Sequence[str] | None = None
    ) -> Advisor:
        """An advisor that knows all that one seat of a game may see, and no more.

        Parameters
        ----------
        game : Game
        seat : int, optional
            By default, the current player.
        names : list of str, optional
            A name for each seat.

        Examples
        --------
        >>> game = ttr.Game(ttr.load_board("usa"), players=2, seed=1)
        >>> ttr.Advisor.from_game(game).view() == game.view()
        True
        """
        view = require_game(game).view(seat)
        if names is not None:
            view = replace(view, _names=seat_names(names, view.players))
        return cls._of(storage.notes_on(view, deck.shuffled_pile(view, 0)))

    @property
    def board(self) -> Board:
        """The board that the game is played on."""
        return self._view.board

    @property
    def players(self) -> int | None:
        """The number of players, or None if the advisor was not told."""
        return self._view.players

    @property
    def seat(self) -> int:
        """My seat, counted from 0."""
        return self._view.seat

    @property
    def names(self) -> tuple[str, ...]:
        """The players' names in order of seat, or an empty tuple if none were given."""
        return self._view._names

    @property
    def owners(self) -> NDArray[np.int8]:
        """int8[routes]: `FREE`, a seat or `OTHER` for each route, as the queries take it."""
        return self._view._owners.copy()

    @property
    def cards(self) -> dict[str, int] | None:
        """My train cards by name, or None if the advisor does not know them."""
        return None if self._view.cards is None else dict(self._view.cards)

    @property
    def face_up(self) -> tuple[str | None, ...] | None:
        """The face-up cards, if the advisor knows them. A new one is None until it is named."""
        return self._view.face_up

    @property
    def card_counts(self) -> list[int | None]:
        """By seat, how many cards each opponent holds. None for me, and where it is not known."""
        return self._counts(self._view.card_counts)

    @property
    def ticket_counts(self) -> list[int | None]:
        """The same for tickets."""
        return self._counts(self._view.ticket_counts)

    @property
    def seen_cards(self) -> list[dict[str, int]]:
        """By seat, the cards that it was seen to take or show, and cannot have spent since."""
        return [named_cards(self._view._seen_of(seat)) for seat in range(self._view._seat_count)]

    @property
    def is_opening(self) -> bool:
        """Whether a draw now is the opening deal: true until I have tickets or a route."""
        return self._view.is_opening

    @property
    def pending(self) -> offers.Offer | None:
        """The open draw, with advice for the position as it is now. None if no draw is open."""
        return self._advice(self._view, *self._open_terms) if self._view.offer else None

    def view(self) -> View:
        """All that I know of the table. What the advisor was not told is None.

        An advisor that began from a game's view gives that view until its first move. From then on
        it leaves out what it does not follow, such as the turn, the deck and the discards.

        Examples
        --------
        >>> advisor = ttr.Advisor(ttr.load_board("usa"), players=2)
        >>> advisor.set_cards({"red": 2})
        >>> advisor.view().cards, advisor.view().face_up
        ({'red': 2}, None)
        """
        return self._notes.shown or storage.followed(self._view)

    def position(self) -> Position:
        """The same as arrays. The queries take either, or the advisor itself.

        Examples
        --------
        >>> ttr.Advisor(ttr.load_board("usa"), players=2).position().trains
        45
        """
        return (self._notes.shown or self._view).position()

    def seat_of(self, player: Player) -> int:
        """The seat of a player.

        Raises
        ------
        FastTTRError
            If the player is unknown, or is "someone" who could be in several seats.
        """
        return self._view._seat_of(player)

    def tickets(self, player: Player = None) -> tuple[Ticket, ...]:
        """The tickets that a player is known to hold, in the order kept."""
        return tuple(seen.ticket for seen in self._view._tickets_of(self.seat_of(player)))

    def name_of(self, player: Player) -> str:
        """What the advisor calls a player: by name if it has one, or else as in "seat 1"."""
        return self._view._name_of(self._view._owner_of(player))

    def trains(self, player: Player = None) -> int:
        """The trains that a player has left."""
        return self._view._trains_left(self._view._seat_of(player))

    def passengers(self, player: Player = None) -> dict[str, int]:
        """The passengers that a player is known to have taken, by colour."""
        return boarding.named_passengers(boarding.taken_by(self._view, self.seat_of(player)))

    # Moves

    def set_players(self, players: int) -> None:
        """Say how many are playing, as for a saved game that lacks the number.

        Raises
        ------
        FastTTRError
            If the board does not take that many, or a name, seat or claim contradicts the number.

        Examples
        --------
        >>> advisor = ttr.Advisor(ttr.load_board("usa"))
        >>> _ = advisor.claim("Boston", "New York", "red", player=ttr.OTHER)
        >>> advisor.set_players(3)
        >>> [state.route.color for state in advisor.all_routes() if state.closed]
        ['yellow']
        """
        self._move("setting the number of players", with_players(self._view, players))

    def claim(
        self,
        city_a: City,
        city_b: City,
        color: str | None = None,
        *,
        player: Player = None,
        pay: Mapping[str, int] | None = None,
        take: str | Sequence[str] | None = None,
        by: str | None = None,
        passengers: Taken | None = None,
    ) -> claims.Claim:
        """Claim the route between two cities.

        Parameters
        ----------
        city_a, city_b : str or int
            A country's name will do for its border point.
        color : str, optional
            Needed only to choose between open parallel routes that differ.
        player : int or str, optional
            Who claims it. By default, I do.
        pay : dict, optional
            The cards spent, as in ``{"red": 2, "locomotive": 1}``. If my cards are known, my claim
            takes these from them. By default it takes the payment with the fewest locomotives.
            Without it, an opponent loses every seen card that could have paid.
        take : str or list of str, optional
            The answers to what a map's rule asks after the claim, in order. On Pennsylvania, that
            is a company or "none", and with two players the dummy's. `take` adds them later.
        by : str, optional
            What lets the player claim a route beside its owner, such as "Right of Way". `pay` then
            includes its fee.
        passengers : list of str or dict, optional
            The colours of the passengers that the claim takes, or as in ``{"Ulm": ["red"]}``.
            `take_passengers` adds them later. If `set_waiting` leaves no choice, they are taken.

        Raises
        ------
        AmbiguousRouteError
            If a colour is needed. The error's `routes` are the ids to choose from.
        FastTTRError
            If there is no such route, the rules forbid the claim, or `pay` does not pay for it.

        Examples
        --------
        >>> advisor = ttr.Advisor(ttr.load_board("usa"), names=["Me", "Ann"])
        >>> print(advisor.claim("Boston", "New York", "red", player="Ann"))
        Ann claims Boston–New York (2 red): 2 points, 2 cards, 43 trains left.
        """
        owner = self._view._owner_of(player)
        if by is None:
            route = telling.route_to_claim(self._view, city_a, city_b, color, owner)
        else:
            route = claims.route_to_share(self._view, city_a, city_b, color)
        told: dict[str, Any] = {"pay": pay, "take": take, "by": by, "passengers": passengers}
        return self.claim_route(route, player=owner, **told)

    def claim_route(
        self,
        route_id: int,
        *,
        player: Player = None,
        pay: Mapping[str, int] | None = None,
        take: str | Sequence[str] | None = None,
        by: str | None = None,
        passengers: Taken | None = None,
    ) -> claims.Claim:
        """Claim a route by its id. In all else this is `claim`."""
        route_id = whole_number(route_id, "a route's id", 0, len(self.board.routes) - 1)
        owner = self._view._owner_of(player)
        view, claim = claims.claim(
            self._view, route_id, owner, pay, take, by, {"passengers": passengers}
        )
        if owner == self.seat and not view.offer:
            view = replace(view, is_opening=False)
        what = f"the claim of {self.board.routes[route_id]}"
        self._move(what, view, receipt=(("route", route_id), claim.paid))
        return claim

    def unclaim(
        self,
        city_a: City,
        city_b: City,
        color: str | None = None,
        *,
        player: Player = None,
        refund: bool = True,
    ) -> Route:
        """Take back any earlier claim, and return its route.

        `color` and `player` are needed only if both routes of a double are claimed. The cards that
        the claim took from my hand go back to it, unless `refund` is False.

        Raises
        ------
        FastTTRError
            If no such route is claimed, more than one could be meant, or its owner would be left
            with more passengers than the other routes can have taken. See `set_passengers`.
        """
        owner = None if player is None else self._view._owner_of(player)
        route = claims.route_to_free(self._view, city_a, city_b, color, owner)
        paid = self._notes.receipts.get(("route", route)) if yes_or_no(refund, "refund") else None
        view = spending.with_refund(claims.without_route(self._view, route), paid)
        self._move(f"freeing {self.board.routes[route]}", view, receipt=(("route", route), None))
        return self.board.routes[route]

    def hold(
        self,
        city_a: City | Ticket,
        city_b: City | None = None,
        points: int | None = None,
        *,
        player: Player = None,
    ) -> Ticket:
        """Add a ticket to a player's hand, and return it.

        Parameters
        ----------
        city_a, city_b : str or int
            The ticket's cities or countries. For one with several choices, give its start and then
            any one of them. Instead of both, give just the ticket's id, or a `Ticket`.
        points : int, optional
            Needed for a ticket that is not in the board's deck.
        player : int or str, optional
            Who holds it. By default, I do.

        Raises
        ------
        FastTTRError
            If the ticket is unknown, or is already in a hand or in the open draw.

        Examples
        --------
        >>> advisor = ttr.Advisor(ttr.load_board("usa"))
        >>> print(advisor.hold(0), advisor.hold("Denver", "Miami", 12))
        Atlanta–Montreal (9) Denver–Miami (12)
        """
        given = city_a if city_b is None and points is None else (city_a, city_b, points)
        seat = self._view._seat_of(player)
        view = telling.with_ticket(self._view, given, seat)
        ticket = view._tickets_of(seat)[-1].ticket
        self._move(f"holding {ticket}", view, self._notes.pile)
        return ticket

    def drop(
        self, city_a: City | Ticket, city_b: City | None = None, *, player: Player = None
    ) -> Ticket:
        """Take a ticket out of a hand, to correct a mistake, and return it. Name it as for `hold`.

        Raises
        ------
        FastTTRError
            If the player does not hold it.
        """
        seat = self._view._seat_of(player)
        seen = deck.held_ticket(self._view, city_a, city_b, seat)
        what = f"dropping the ticket {deck.ticket_name(seen.ticket)}"
        self._move(what, *deck.without_ticket(self._view, self._notes.pile, seen, seat))
        return seen.ticket

    def build_station(
        self,
        city: City,
        *,
        player: Player = None,
        pay: Mapping[str, int] | Literal["auto"] | None = "auto",
    ) -> None:
        """Build a station at a city.

        Parameters
        ----------
        city : str or int
        player : int or str, optional
            Who builds it. By default, I do.
        pay : dict, "auto" or None
            The cards to take from my hand, if it is known. "auto" takes the payment with the fewest
            locomotives, and forgets my cards if they cannot pay. None takes no cards.

        Raises
        ------
        FastTTRError
            If the city has a station already, the player has none left, or `pay` does not pay.

        Examples
        --------
        >>> advisor = ttr.Advisor(ttr.load_board("europe"))
        >>> advisor.set_cards({"red": 3, "blue": 1})
        >>> advisor.build_station("Wien")
        >>> advisor.cards
        {'red': 3}
        """
        owner, city_id = self._view._owner_of(player), self.board.city_id(city)
        view = telling.with_station(self._view, city, owner)
        view, paid = spending.with_station_paid(view, owner, self._view._station_price(owner), pay)
        what = f"the station at {self.board.cities[city_id]}"
        self._move(what, view, receipt=(("station", city_id), paid))

    def remove_station(self, city: City) -> None:
        """Take away the station at a city, to correct a mistake, and give back what it took.

        Raises
        ------
        FastTTRError
            If there is none.
        """
        city_id = self.board.city_id(city)
        view = claims.without_station(self._view, city_id)
        view = spending.with_refund(view, self._notes.receipts.get(("station", city_id)))
        what = f"removing the station at {self.board.cities[city_id]}"
        self._move(what, view, receipt=(("station", city_id), None))

    def set_cards(self, cards: Mapping[str, int] | None) -> None:
        """Say which train cards I hold, as in ``{"red": 3, "locomotive": 1}``. None forgets them.

        Raises
        ------
        FastTTRError
            If a card's name is unknown, or the game does not have that many of it.
        """
        self._move("setting your cards", telling.with_cards(self._view, cards))

    def add_cards(self, cards: Mapping[str, int]) -> None:
        """Add to my train cards. A negative count takes cards away.

        Raises
        ------
        FastTTRError
            If my cards are not known, a card's name is unknown, or I would hold fewer than none or
            more than the game has.

        Examples
        --------
        >>> advisor = ttr.Advisor(ttr.load_board("usa"))
        >>> advisor.set_cards({"red": 3})
        >>> advisor.add_cards({"red": -3, "green": 1})
        >>> advisor.cards
        {'green': 1}
        """
        self._move("changing your cards", spending.with_more_cards(self._view, cards))

    def take_cards(
        self,
        face_up: Sequence[str] = (),
        *,
        blind: int | Sequence[str] = 0,
        new: Sequence[str] | None = None,
        player: Player = None,
    ) -> None:
        """Follow a turn of train cards, or one card of it.

        It keeps my hand, the counts, the row and the seen cards up to date. If the game has only
        just begun, the opponents' counts start from the deal.

        Parameters
        ----------
        face_up : list of str
            The cards taken from the row.
        blind : int or list of str
            How many cards were drawn from the deck. Name mine, if my cards are known.
        new : list of str, optional
            The cards that refilled the row, as for `refill_row`, which can name them later.
        player : int or str, optional
            Who takes them. By default, I do.

        Raises
        ------
        FastTTRError
            If the number of players is not known, the row or the pack lacks a card, or the rules
            do not allow those cards in one turn.

        Examples
        --------
        >>> advisor = ttr.Advisor(ttr.load_board("usa"), names=["Me", "Ann"])
        >>> advisor.set_face_up(["red", "red", "blue", "green", "pink"])
        >>> advisor.take_cards(["red"], blind=1, player="Ann")
        >>> advisor.card_counts, advisor.seen_cards, advisor.face_up
        ([None, 6], [{}, {'red': 1}], ('red', 'blue', 'green', 'pink', None))
        """
        seat = self.seat_of(player)
        view = following.with_cards_taken(self._view, seat, face_up, blind, new)
        self._move(f"the cards taken by {self.name_of(seat)}", view)

    def refill_row(self, cards: Sequence[str]) -> None:
        """Name the cards that have replaced those taken from the row.

        Five cards are the whole row, and an empty list says that the deck has run out. If they
        make too many locomotives, the row is replaced, and all its cards wait to be named.

        Raises
        ------
        FastTTRError
            If the row has no room for them, or the pack lacks them.

        Examples
        --------
        >>> advisor = ttr.Advisor(ttr.load_board("usa"), players=2)
        >>> advisor.set_face_up(["red"] * 5)
        >>> advisor.take_cards(["red"], player=1)
        >>> advisor.refill_row(["blue"])
        >>> advisor.face_up[-1]
        'blue'
        """
        self._move("the row's new cards", following.with_new_cards(self._view, cards))

    def show_cards(self, cards: Mapping[str, int], *, player: Player = None) -> None:
        """Note cards that a player showed and kept, as for a tunnel that was given up.

        Raises
        ------
        FastTTRError
            If the number of players is not known, or the player cannot hold those cards.

        Examples
        --------
        >>> advisor = ttr.Advisor(ttr.load_board("europe"), names=["Me", "Ann"])
        >>> advisor.show_cards({"red": 2}, player="Ann")
        >>> advisor.seen_cards[1]
        {'red': 2}
        """
        seat = self.seat_of(player)
        view = following.with_cards_shown(self._view, seat, cards)
        self._move(f"the cards shown by {self.name_of(seat)}", view)

    def keep_tickets(self, count: int, *, player: Player) -> None:
        """Say how many tickets an opponent kept, of the opening deal or of a later draw.

        Raises
        ------
        FastTTRError
            If the rules do not allow that many, or the opponent is past the first round and their
            tickets were never counted. See `set_counts`.

        Examples
        --------
        >>> advisor = ttr.Advisor(ttr.load_board("usa"), names=["Me", "Ann"])
        >>> advisor.keep_tickets(2, player="Ann")
        >>> advisor.keep_tickets(1, player="Ann")
        >>> advisor.ticket_counts
        [None, 3]
        """
        seat = self.seat_of(player)
        view = following.with_tickets_kept(self._view, seat, count)
        self._move(f"the tickets kept by {self.name_of(seat)}", view)

    def set_face_up(self, cards: Sequence[str | None] | None) -> None:
        """Say which cards lie face up, for every later `hint`. None forgets them.

        Raises
        ------
        FastTTRError
            If a card's name is unknown, or there are more than five.

        Examples
        --------
        >>> advisor = ttr.Advisor(ttr.load_board("usa"))
        >>> advisor.set_face_up(["red", "red", "blue", "green", "loco"])
        >>> advisor.face_up[-1]
        'locomotive'
        """
        self._move("setting the face-up cards", telling.with_face_up(self._view, cards))

    def set_counts(
        self, player: Player, *, cards: int | None = None, tickets: int | None = None
    ) -> None:
        """Say how many cards or tickets an opponent holds, for `hint` and `likely_tickets`.

        A count that is left out stays as it was, but leaving out both forgets both. The opponent's
        later turns change the counts, and a payment beyond their cards forgets that count.

        Raises
        ------
        FastTTRError
            If the player is not an opponent, or the game does not have that many.

        Examples
        --------
        >>> advisor = ttr.Advisor(ttr.load_board("usa"), names=["Me", "Ann"])
        >>> advisor.set_counts("Ann", cards=6, tickets=2)
        >>> _ = advisor.claim("Denver", "Omaha", player="Ann")
        >>> advisor.card_counts, advisor.ticket_counts
        ([None, 2], [None, 2])
        """
        view, seat = self._view, self._view._seat_of(player)
        if cards is not None or tickets is None:
            view = telling.with_count(view, "card", seat, cards)
        if tickets is not None or cards is None:
            view = telling.with_count(view, "ticket", seat, tickets)
        self._move(f"setting the counts of {view._name_of(seat)}", view)

    def set_trains(self, mine: int | None = None, *, theirs: int | None = None) -> None:
        """Say how many trains are left, if you have not told the advisor every route.

        Parameters
        ----------
        mine : int, optional
            My trains left. My later claims are taken off them. None goes by my routes again.
        theirs : int, optional
            The most that any opponent has left, for the games that are played out.

        Examples
        --------
        >>> advisor = ttr.Advisor(ttr.load_board("usa"))
        >>> advisor.set_trains(12)
        >>> advisor.claim("Denver", "Omaha").trains_left
        8
        """
        self._move("setting the trains", telling.with_trains(self._view, mine, theirs))

    def take_passengers(self, colors: Passengers, *, player: Player = None) -> None:
        """Add to a player's passengers, as in ``["red", "blue"]`` or ``{"red": 2}``.

        Raises
        ------
        FastTTRError
            If a colour is unknown, or the game does not have that many passengers of it.

        Examples
        --------
        >>> advisor = ttr.Advisor(ttr.load_board("germany"), players=2)
        >>> _ = advisor.claim("Berlin", "Leipzig", passengers=["red"])
        >>> advisor.take_passengers(["blue"])
        >>> advisor.passengers(), advisor.score().passenger_points
        ({'red': 1, 'blue': 1}, 40)
        """
        seat = self.seat_of(player)
        taken = [*boarding.taken_by(self._view, seat), *boarding.passenger_colors(colors)]
        self._move("taking passengers", boarding.with_taken(self._view, seat, taken))

    def set_waiting(self, waiting: Mapping[City, Passengers] | None) -> None:
        """Say who waits in some cities or countries. Claims then take them. None forgets them all.

        Raises
        ------
        FastTTRError
            If the routes leave fewer there, or the game does not have that many of a colour.

        Examples
        --------
        >>> advisor = ttr.Advisor(ttr.load_board("germany"), players=2)
        >>> advisor.set_waiting({"Ulm": ["red"], "Augsburg": ["blue"], "Kiel": ["white"]})
        >>> advisor.claim("Ulm", "Augsburg").passengers
        {'red': 1, 'blue': 1}
        >>> advisor.view().waiting
        (Waiting(place='Kiel', passengers={'white': 1}),)
        """
        self._move("setting the waiting passengers", boarding.with_waiting_set(self._view, waiting))

    def set_passengers(self, colors: Passengers, *, player: Player = None) -> None:
        """Say all the passengers that a player has. In all else this is `take_passengers`."""
        taken = boarding.passenger_colors(colors)
        self._move(
            "setting passengers", boarding.with_taken(self._view, self.seat_of(player), taken)
        )

    def take(self, answers: str | Sequence[str], *, player: Player = None) -> None:
        """Name what a player's earlier claim took under a map's rule, as `claim` takes it.

        Raises
        ------
        FastTTRError
            If all is named already, none of the player's routes gives that, or none is left.

        Examples
        --------
        >>> advisor = ttr.Advisor(ttr.load_board("pennsylvania"), players=3)
        >>> _ = advisor.claim("Albany", "New York", "blue")
        >>> advisor.take("NYC")
        >>> advisor.view().shares[0]
        {'NYC': 1}
        """
        self._move(
            "naming what was taken", claims.with_taken(self._view, answers, self.seat_of(player))
        )

    def buy(
        self, name: str, *, player: Player = None, pay: Mapping[str, int] | None = None
    ) -> None:
        """Buy what a map's rule sells before a move. `pay` is as for `claim`.

        Raises
        ------
        FastTTRError
            If it is not on offer to that player, or the cards do not pay for it.

        Examples
        --------
        >>> advisor = ttr.Advisor(ttr.load_board("uk"), players=2)
        >>> advisor.set_cards({"red": 3, "blue": 2, "locomotive": 1})
        >>> advisor.buy("Propellers")
        >>> advisor.cards
        {'red': 1}
        """
        self._move(
            f"buying {quoted(name)}", claims.buy(self._view, name, self.seat_of(player), pay)
        )

    def set_holdings(self, *, player: Player = None, **holdings: Any) -> None:
        """Correct what a player, or the table, holds under the map's rules. None forgets it.

        The names and the forms are those of a `View`'s fields, for one seat.

        Raises
        ------
        FastTTRError
            If the board has no such holding, or no game can have these.

        Examples
        --------
        >>> advisor = ttr.Advisor(ttr.load_board("netherlands"), players=2)
        >>> advisor.set_holdings(player=1, coins=12, loans=1)
        >>> advisor.view().coins
        (30, 12)
        """
        view, seat = self._view, self.seat_of(player)
        for name, value in holdings.items():
            view = map_rules.corrected(view, name, seat, value)
        self._move("setting holdings", telling.checked_holdings(view))

    def draw(
        self,
        long_tickets: int | None = None,
        *,
        deals: int | None = None,
        styles: Sequence[str] | None = None,
    ) -> offers.Offer:
        """Deal me tickets from the advisor's own shuffled deck, and advise which to keep.

        The draw stays open until `keep` or `cancel_draw`. At a real table, use `offer`.

        Parameters
        ----------
        long_tickets : int, optional
            On a board with two piles, how many to take from the long one. By default, half.
        deals, styles
            As for `offer`.

        Raises
        ------
        FastTTRError
            If a draw is open already, no tickets are left, or the piles cannot give that mix.
        """
        pile = self._notes.pile
        return self._open(deck.with_draw(self._view, pile, long_tickets), pile, deals, styles)

    def offer(
        self,
        tickets: Iterable[Any],
        keep_at_least: int | None = None,
        *,
        deals: int | None = None,
        styles: Sequence[str] | None = None,
    ) -> offers.Offer:
        """Name the tickets that I have drawn, and get advice on which to keep.

        This replaces any open draw, and stays open until `keep` or `cancel_draw`. The advice is
        the way to keep with the highest expected score, by the model of `draw_values`. Until the
        number of players is known, it is the most points that fit my trains.

        Parameters
        ----------
        tickets : list
            Each is an id, ``(city_a, city_b)`` or ``(city_a, city_b, points)``.
        keep_at_least : int, optional
            By default, what the board's rules ask for.
        deals : int, optional
            How many games to play out for each way to keep, to check the model; by default none.
            With 0, the advice is the most points that fit my trains.
        styles : list of str, optional
            How the opponents play, as for `draw_values`.

        Raises
        ------
        FastTTRError
            If there is no ticket, or one is unknown, named twice or already in a hand.

        Examples
        --------
        >>> advisor = ttr.Advisor(ttr.load_board("usa"), players=2)
        >>> offer = advisor.offer([("Denver", "El Paso"), ("Boston", "Miami")])
        >>> print(advisor.keep(offer.best.keep))
        Denver–El Paso (4)
        Boston–Miami (12)
        """
        view, pile = deck.without_offer(self._view, self._notes.pile)
        return self._open(telling.with_offer(view, tickets, keep_at_least), pile, deals, styles)

    def keep(self, indices: Iterable[int]) -> Listing[Ticket]:
        """Keep some tickets of the open draw, by their places from 0, and return them.

        The others go back to the pile or out of the game, as the board's rules say.

        Raises
        ------
        FastTTRError
            If no draw is open, an index is out of range, or too few tickets or too many long
            ones are kept.
        """
        before = len(self._view.tickets)
        self._move("keeping tickets", *deck.with_kept(self._view, self._notes.pile, indices))
        kept = (seen.ticket for seen in self._view.tickets[before:])
        return Listing(kept, "tickets", "You kept nothing.")

    def cancel_draw(self) -> None:
        """Put the open draw back on top of the deck, as if it had not been taken."""
        self._move("cancelling the draw", *deck.without_offer(self._view, self._notes.pile))

    def undo(self) -> str:
        """Take back the last move, and return a sentence that says what it was.

        Raises
        ------
        FastTTRError
            If there has been no move since the advisor was made or loaded.
        """
        if not self._past:
            raise FastTTRError("there is nothing to undo")
        self._notes, what = self._past.pop()
        return f"Undid {what}."

    # Questions

    def all_routes(self) -> Listing[RouteState]:
        """Every route of the board with its owner, in order of id."""
        check_twins(self._view)
        return list_routes(self._view, range(len(self.board.routes)), "", show_owner=True)

    def claimed_routes(self) -> Listing[RouteState]:
        """The routes that anybody owns, in the order claimed."""
        claimed = (route for route, _ in self._view._claims)
        return list_routes(self._view, claimed, "No route is claimed.", show_owner=True)

    def my_routes(self) -> Listing[RouteState]:
        """The routes that I own, in the order claimed."""
        mine = (route for route, owner in self._view._claims if owner == self.seat)
        return list_routes(self._view, mine, "You have no routes.")

    def free_routes(self) -> Listing[RouteState]:
        """The routes that the rules still let me claim."""
        check_twins(self._view)
        ids = range(len(self.board.routes))
        free = (i for i in ids if not self._view._why_closed(i, self.seat))
        return list_routes(self._view, free, "No route is free.")

    def status(self) -> Listing[TicketStatus]:
        """My tickets in the order kept, each done, open or impossible even with stations."""
        return ticket_status(Reach(self._view))

    def groups(self) -> Listing[Group]:
        """The groups of cities that my own routes connect, largest first."""
        return groups(self._view)

    def out_of_reach(self) -> Listing[LostCity]:
        """The cities that I can no longer join to my routes, with my trains and stations."""
        return out_of_reach(Reach(self._view))

    def rescues(self) -> Listing[Rescue]:
        """Where stations would save a ticket that my trains cannot complete, or many cars."""
        return rescues(Reach(self._view))

    def score(self, player: Player = None) -> Score:
        """A player's score, itemised, with the end-of-game bonuses beside its total."""
        return score_of(self._view, self._view._seat_of(player))

    def standings(self) -> Standings:
        """Every player's score if the game ended now, from what the advisor knows.

        There are no places and no winner until every opponent's tickets are known: their number
        from `set_counts`, and each of them from `hold`.

        Raises
        ------
        FastTTRError
            If the number of players is not known.
        """
        return standings_of(self._view)

    def last_round_warning(self) -> str | None:
        """A warning if the last round has begun, or if one claim could begin it."""
        return last_round_warning(self._view)

    def plan(self) -> Plan:
        """The routes and stations that score most for the cars, claims and cards that they take.

        The route that I can least spare comes first. For the fewest cars, see `cheapest_network`.
        In the last round, it is what one turn with my cards can do.
        """
        return plan_hand(Reach(self._view))

    def affordable(self) -> Listing[hand.Payable]:
        """The routes that my cards can pay for now, longest first.

        Raises
        ------
        FastTTRError
            If my cards are not known. See `set_cards`.
        """
        return hand.affordable(self._view)

    def card_path(self, city_a: City, city_b: City) -> hand.CardPath:
        """The path between two cities or countries that needs the fewest cards beyond mine.

        Raises
        ------
        FastTTRError
            If a city is unknown, or my cards are not known. See `set_cards`.
        """
        return hand.card_path(Reach(self._view), city_a, city_b)

    def best_play(self, turns: int | None = None, time_limit: float = 10) -> BestPlay:
        """The claims that bring my score highest with the cards that I hold, one claim a turn.

        Tunnels take no extra cards, my stations borrow but none is built, and bonuses do not count.

        Parameters
        ----------
        turns : int, optional
            The most claims to make. By default there is no limit.
        time_limit : float
            After this many seconds it gives the best that it has found, with ``proven=False``.

        Raises
        ------
        FastTTRError
            If my cards are not known. See `set_cards`.
        """
        if turns is not None:
            turns = whole_number(turns, "turns", 0, _MAX_TURNS)
        return hand.best_play_from(Reach(self._view), turns, checked_seconds(time_limit))

    def should_draw(
        self, *, deals: int | None = None, seed: int = 0, styles: Sequence[str] | None = None
    ) -> DrawAdvice:
        """Whether to draw tickets now, by the mean worth of the draws that may come.

        Parameters
        ----------
        deals : int, optional
            How many games to play out with a draw and without, to check the model; by default none.
        seed : int
            Fixes those deals.
        styles : list of str, optional
            How the opponents play, as for `draw_values`.

        Raises
        ------
        FastTTRError
            If the number of players is not known, a draw is open, or no tickets are left.

        Examples
        --------
        >>> advisor = ttr.Advisor(ttr.load_board("usa"), players=2)
        >>> advisor.should_draw().assumptions[0]
        'seat 1 holds 4 cards'
        """
        return draw_advice(self._view, *self._terms(deals, styles), seed)

    def likely_tickets(
        self, player: Player = None, *, count: int = 5, ticket_counts: Counts = None
    ) -> LikelyTickets:
        """Guess which tickets my opponents hold, from what they have built.

        Parameters
        ----------
        player : int or str, optional
            One opponent. By default, each of them.
        count : int
            The most tickets to list for each.
        ticket_counts : list, optional
            How many tickets each seat holds, with None to go by `set_counts`.

        Raises
        ------
        FastTTRError
            If the number of players is not known, the counts do not fit the deck, or the board is
            too large for a `Game`.
        """
        return likely_tickets(self._view, player, count, ticket_counts)

    def hint(
        self,
        time_limit: float = 1.0,
        *,
        face_up: Sequence[str | None] | None = None,
        card_counts: Counts = None,
        ticket_counts: Counts = None,
        second_card: bool | None = None,
        count: int = 3,
        seed: int = 0,
        deals: int | None = None,
        waiting: Mapping[City, Passengers] | None = None,
        styles: str | Sequence[str] | None = None,
    ) -> Hint:
        """My best few actions for this turn, or for my open draw, with chances and reasons.

        What it is not told, it assumes, and lists in the hint's `assumptions`.

        Parameters
        ----------
        time_limit, count, seed, deals, styles
            As for `fastttr.hint`.
        face_up : list of str, optional
            The face-up cards, in place of those from `set_face_up`. Without either, no face-up card
            is suggested. Fewer than five mean that the deck has run out.
        card_counts, ticket_counts : list, optional
            How many cards, and tickets, each seat holds, with None to go by `set_counts`.
        second_card : bool, optional
            Whether I have already taken one card this turn. By default it goes by `take_cards`.
        waiting : dict, optional
            The passengers in some cities or countries, in place of those from `set_waiting`.

        Raises
        ------
        FastTTRError
            If the number of players is not known, my cards are not known and no draw is open, the
            counts do not add up, or the board is too large for a `Game`.

        Examples
        --------
        >>> advisor = ttr.Advisor(ttr.load_board("usa"), players=2)
        >>> _ = advisor.hold("Denver", "El Paso")
        >>> advisor.set_cards({"red": 2})
        >>> advisor.hint(deals=1).assumptions[0]
        'the face-up cards are random ones, so none of them is suggested'
        """
        view = self._view if face_up is None else telling.with_face_up(self._view, face_up)
        if not view.offer:  # The opening draw comes before there is any chance to name my cards.
            hand.my_hand(view)
        if second_card is None:
            second_card = following.mid_turn(view) == view.seat
        view = view if waiting is None else boarding.with_waiting(view, waiting)
        if styles is None and view.offer:
            _, styles = self._open_terms
        styles = self.styles if styles is None else styles
        settings = time_limit, count, seed, deals, styles
        return table_hint(view, card_counts, ticket_counts, second_card, *settings)

    def picture(self, plan: bool = True, *, only_mine: bool = False) -> Picture:
        """The board with its owners, stations and my tickets' cities, and by default my plan.

        With `only_mine`, every route but mine and the plan's is left out.
        """
        from fastttr._rendering.picture import render

        view, reach = self._view, Reach(self._view)
        states = list(zip(reach.held, ticket_status(reach), strict=True))
        routes, stations = pieces_to_build(reach) if plan else ([], [])
        return render(
            reach.board,
            reach.view,
            plan=routes,
            plan_stations=stations,
            tickets=reach.held,
            names=[view._name_of(seat) for seat in range(view._seat_count)],
            done=[ticket for ticket, status in states if status.state == "done"],
            failed=[ticket for ticket, status in states if status.state == "impossible"],
            only_mine=only_mine,
        )

    # Storage

    def to_dict(self) -> dict[str, Any]:
        """My view's `to_dict()`, with the keys "names", "pile" and "paid" besides.

        "pile" has the ids of the advisor's own deck, top last, and "paid" the cards that my routes
        and stations took. `from_dict`, `Game.from_observation` and the queries all take it.
        """
        return storage.notes_to_dict(self._notes)

    @classmethod
    def from_dict(cls, board: Board, position: View | Mapping[str, Any], /) -> Advisor:
        """An advisor for a position that is written out as a dict.

        Parameters
        ----------
        board : Board
        position : dict or View
            As for `View.from_dict`. It may also have "names" and "seed", as for `Advisor`.

        Raises
        ------
        AmbiguousRouteError
            If a route needs a colour to tell it from the one beside it.
        FastTTRError
            If the position names another board, or breaks a rule. The message names the row.

        Examples
        --------
        >>> position = {
        ...     "routes": [{"city_a": "Denver", "city_b": "Santa Fe", "player": 0}],
        ...     "tickets": [{"city_a": "Denver", "city_b": "El Paso"}],
        ... }
        >>> ttr.Advisor.from_dict(ttr.load_board("usa"), position).plan().cars
        2
        """
        return cls._of(storage.notes_from_dict(board, position))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the position and its board to a JSON file. The undo history is not saved.

        Raises
        ------
        FastTTRError
            If the file cannot be written. It then holds what it held before.
        """
        storage.save_notes(self._notes, path)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Advisor:
        """Resume a game that `save` wrote. The file is only read.

        Raises
        ------
        FastTTRError
            If the file cannot be read, is damaged, or has a newer format.
        """
        return cls._of(storage.load_notes(path))

    def __copy__(self) -> Advisor:
        twin = self._of(self._notes)
        vars(twin).update(vars(self), _past=self._past.copy())
        return twin

    def __repr__(self) -> str:
        view = self._view
        return (
            f"<Advisor for seat {view.seat} on {view.board.name!r}: {len(view.routes)} routes "
            f"claimed, {len(view.tickets)} tickets, {self.trains()} trains>"
        )

    @classmethod
    def _of(cls, notes: storage.Notes) -> Advisor:
        advisor = cls.__new__(cls)
        advisor._notes, advisor._past = notes, []
        return advisor

    @property
    def _view(self) -> View:
        return self._notes.view

    def _counts(self, counts: Iterable[int | None] | None) -> list[int | None]:
        return list(map(self._view._told(counts).get, range(self._view._seat_count)))

    def _move(
        self,
        what: str,
        view: View,
        pile: deck.Pile | None = None,
        receipt: tuple[storage.Piece, dict[str, int] | None] | None = None,
    ) -> None:
        """Give `pile` if tickets have moved, and `receipt` for what a piece now has to refund."""
        pile = self._notes.pile if pile is None else deck.still_in(pile, view)
        receipts = self._notes.receipts
        if receipt is not None:
            piece, paid = receipt
            receipts = {other: cards for other, cards in receipts.items() if other != piece}
            receipts |= {piece: dict(paid)} if paid else {}
        self._past.append((self._notes, what))
        self._notes = storage.Notes(following.settled(self._view, view), pile, receipts)

    def _terms(
        self, deals: int | None, styles: Sequence[str] | None
    ) -> tuple[tuple[str, ...], int | None]:
        return (
            checked_styles(self.styles if styles is None else styles),
            checked_deals(self.deals if deals is None else deals),
        )

    def _advice(self, view: View, deals: int | None, styles: Sequence[str] | None) -> offers.Offer:
        terms = self._terms(deals, styles)
        if self._advised is None or self._advised[0] is not view or self._advised[1] != terms:
            self._advised = view, terms, offer_at(view, *terms)
        return self._advised[2]

    def _open(
        self, view: View, pile: deck.Pile, deals: int | None, styles: Sequence[str] | None
    ) -> offers.Offer:
        offer = self._advice(view, deals, styles)
        self._move("the draw", view, pile)
        self._open_terms = deals, styles
        return offer
