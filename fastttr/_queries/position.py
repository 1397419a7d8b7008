"""`Position`, and how a call's arguments become one. Nothing here loads Numba."""

from __future__ import annotations

import functools
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NoReturn, Protocol, Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from fastttr._base.arrays import Ints
from fastttr._base.errors import FastTTRError, errors_in, quoted
from fastttr._base.results import Result, plain_values
from fastttr._base.text import counted, text_table, wrapped
from fastttr._base.values import whole_number
from fastttr._board.board import Board, require_board, require_same_board
from fastttr._board.cards import CARD_NAMES, card_kind, hand_of
from fastttr._board.constants import (
    FREE,
    MAX_SEATS,
    NO_TICKET,
    OTHER,
    ROW,
    UNREACHABLE,
)
from fastttr._board.holdings import (
    checked_names,
    counts_on,
)
from fastttr._board.pieces import Ticket
from fastttr._map_rules import ARRAY_COUNTS
from fastttr._map_rules._rule import MOST_COUNTED, Count
from fastttr._queries.rows import (
    INT8,
    INT16,
    INT32,
    INT64,
    PADDING,
    Form,
    Rows,
    Tickets,
    batch_size,
    not_in_deck,
    padded,
    ticket_form,
    ticket_ids,
    ticket_rows,
)

NOT_KNOWN = -1
"""In place of a seat's trains, or of its number of cards or tickets."""

_HANDS = ("held", "offer")
_PADDED = (*_HANDS, "face_up")
_WHAT_IFS = ("held", "trains")
"""Given beside a position, these replace its own. Anything else must agree with it."""
_OTHER_KEYS = ("board", "players", "extra_tickets", "ticket_owners", "game", "turn")
"""What the dict of a position, or of a sample, has beyond the arrays that a seat knows."""
_MOST_COUNTED = int(np.iinfo(np.int16).max)


class HasPosition(Protocol):
    def position(self) -> Position: ...


Owners: TypeAlias = ArrayLike | HasPosition | Mapping[str, Any] | Sequence[Any]
"""The owner of each route, or anything that brings a whole position."""


class NoSuchRowError(FastTTRError, IndexError):
    """An index that picks no rows of a position."""


def array_property(name: str, doc: str) -> Any:
    return property(lambda position: position._value(name), doc=doc)


class Position(Result):
    """What one seat knows, as arrays: one row, or a batch of rows.

    Every query, score and picture takes it in place of `owners`, and it brings the rest along. A
    `held` or `trains` given beside it asks "what if", and replaces its own. Any other argument
    that contradicts it is refused, and so is another board.

    Each argument is one row, or has a row for each position. One without the batch axis serves
    every row. What is left out is not known, and its attribute is None. A batch's arrays are not
    copied if they have the types below.

    A batch is indexed as an array is: a number gives one row, and a slice, a mask or a list of
    numbers gives a batch.

    Parameters
    ----------
    board : Board
    owners : int8[routes], optional
        FREE, a seat or OTHER for each route. None is the empty board. A `View`, a view's dict, an
        `Advisor` or a list of them gives all that it knows.
    player : int8
        The seat that knows all this; by default 0.
    players : int, optional
        The seats at the table: one number for all rows.
    held : int32[h], optional
        The seat's tickets, as ids, `Ticket`s or a view's tickets. Hands of unequal length are
        padded with -1.
    trains : int32, optional
        Its trains left. By default, its entry of `seat_trains`.
    cards : int16[9], optional
        How many cards it has of red, orange, yellow, green, blue, pink, white and black, and how
        many locomotives. A dict such as `View.cards` will do, or a list of the cards' names.
    face_up : int8[f], optional
        The row of cards, by name or numbered in that order from 0. A short row is padded with -1.
    station_owners : int8[cities], optional
        FREE, a seat or OTHER for each city. Scores and pictures count the stations. Costs are
        those of building without them.
    seat_trains : int32[players], optional
        Each seat's trains left, or -1 where that is not known.
    card_counts, ticket_counts : int16[players], optional
        How many cards and tickets each seat holds, or -1 where that is not known.
    offer : int32[k], optional
        The tickets that the seat is choosing from, given as `held` is.
    **holdings : array_like of int
        What is held under the map's rules, as `Game.holdings` names it, or -1 where that is not
        known. Each is an attribute too.

    Attributes
    ----------
    extra_tickets : tuple of Ticket
        The tickets of `held` and `offer` that are not in the deck. Their ids go on from its end.
        `cheapest_network` and `standings` count them. Other calls that need them refuse.

    Raises
    ------
    FastTTRError
        For a value that is out of range, an array of the wrong shape, or another board's view.

    Examples
    --------
    >>> usa = ttr.load_board("usa")
    >>> owners = ttr.random_positions(usa, 2)
    >>> turns = ttr.Position(usa, owners, player=[0, 1], players=4, held=[[3], [7, 8]])
    >>> len(turns), turns.held.tolist(), turns[1].player
    (2, [[3, -1], [7, 8]], 1)
    >>> ttr.draw_costs(usa, [0, 1, 2], turns).shape
    (2, 8)
    """

    board: Board
    players: int | None
    extra_tickets: tuple[Ticket, ...] = ()
    _rows: dict[str, Rows]
    _count: int | None = None
    """None for one row with no batch axis."""
    _is_buildable = False
    """If so, its owners show every route that the seat cannot claim now, closed twins too."""

    owners = array_property("owners", "FREE, a seat or OTHER for each route.")
    player = array_property("player", "The seat that knows all this.")
    held = array_property("held", "The ids of its tickets, padded with -1.")
    trains = array_property("trains", "Its trains left.")
    cards = array_property("cards", "How many cards it has of each colour, and locomotives.")
    face_up = array_property("face_up", "The row of cards, padded with -1.")
    station_owners = array_property("station_owners", "FREE, a seat or OTHER for each city.")
    seat_trains = array_property("seat_trains", "Each seat's trains left.")
    card_counts = array_property("card_counts", "How many cards each seat holds.")
    ticket_counts = array_property("ticket_counts", "How many tickets each seat holds.")
    offer = array_property("offer", "The ids of the tickets that it is choosing from.")

    if TYPE_CHECKING:  # The holdings.

        def __getattr__(self, name: str) -> Any: ...

    def __init__(
        self,
        board: Board,
        owners: Owners | None = None,
        *,
        player: ArrayLike | None = None,
        players: int | None = None,
        held: Tickets | None = None,
        trains: ArrayLike | None = None,
        cards: ArrayLike | None = None,
        face_up: ArrayLike | Sequence[Any] | None = None,
        station_owners: ArrayLike | None = None,
        seat_trains: ArrayLike | None = None,
        card_counts: ArrayLike | None = None,
        ticket_counts: ArrayLike | None = None,
        offer: Tickets | None = None,
        **holdings: ArrayLike | None,
    ) -> None:
        given = position_of(
            board,
            owners,
            player,
            players,
            held=held,
            trains=trains,
            cards=cards,
            face_up=face_up,
            station_owners=station_owners,
            seat_trains=seat_trains,
            card_counts=card_counts,
            ticket_counts=ticket_counts,
            offer=offer,
            **checked_names(holdings),
        )
        vars(self).update(vars(given))
        self._rows = {name: _kept(given._rows[name]) for name in _FIELDS if name in given._rows}
        if self._count is not None:  # It stays a batch, whatever a what-if replaces.
            self._rows["player"] = Rows(self._array("player"), "player", self._rows["player"].form)
        by_seat = (name for name, count in ARRAY_COUNTS.items() if count.by_seat)
        for name in ("seat_trains", "card_counts", "ticket_counts", *by_seat):
            if name in self._rows and (self._array("player") >= self._array(name).shape[1]).any():
                raise FastTTRError(f"{name} has no entry for player {np.max(self.player)}")
        if seat_trains is not None:
            self._take_trains_from_seats()
        elif trains is not None and "seat_trains" in self._rows:
            self._set_own_entry("seat_trains", self._array("trains"))
        if "held" in self._rows:
            own = (self._array("held") != NO_TICKET).sum(axis=1)
            self._match_own_count("ticket_counts", own, "held", ticket_counts is not None)
        if "cards" in self._rows:
            own = self._array("cards").sum(axis=1)
            self._match_own_count("card_counts", own, "cards", card_counts is not None)
        if "face_up" in self._rows and self._unpadded("face_up").shape[1] > ROW:
            raise FastTTRError(f"face_up has more than {ROW} cards")

    def position(self) -> Self:
        """Itself, as a `View` and an `Advisor` give theirs."""
        return self

    @property
    def holdings(self) -> dict[str, Any]:
        """Those that it knows, by name."""
        return {name: self._value(name) for name in ARRAY_COUNTS if name in self._rows}

    @property
    def counts_barred_routes(self) -> bool:
        """Whether queries on it count routes that a map's rule does not let the seat claim yet."""
        return bars_routes(self.board) and not self._is_buildable

    def buildable(self) -> Self:
        """The same for queries that may use only the routes that the seat can claim as it stands.

        The others are given to OTHER. On a map that bars no routes, it is the position itself.

        Raises
        ------
        FastTTRError
            If the position does not have the holdings that decide this.

        Examples
        --------
        >>> uk = ttr.load_board("uk")
        >>> start = ttr.Game(uk, players=2).view().position()
        >>> ticket = uk.ticket_id("Belfast", "Dublin")
        >>> int(ttr.ticket_costs(uk, start)[ticket]), start.counts_barred_routes
        (2, True)
        >>> bool(ttr.ticket_costs(uk, start.buildable())[ticket] == ttr.UNREACHABLE)
        True
        """
        from fastttr._queries.barred import buildable_owners  # It loads Numba.

        if not self.counts_barred_routes:
            return self
        position, owners = self._copy(), buildable_owners(self)
        given = owners[0] if self._count is None else owners
        position._rows["owners"] = Rows(given, "owners", self._rows["owners"].form)
        position._is_buildable = True
        return position

    def columns(self) -> dict[str, Ints]:
        """What is known, as flat columns with an entry for each row, for a data frame.

        An array with several entries in a row gives a column for each: `owners_0`, `held_2`,
        `cards_red`, `seat_trains_1`. Holdings are named likewise, by seat and label.
        """
        columns = {}
        if self.players is not None:
            columns["players"] = np.full(len(self), self.players, np.int8)
        for name in self._rows:
            array = self._array(name)
            names: Sequence[str] = CARD_NAMES if name == "cards" else ()
            if name in ARRAY_COUNTS:
                names = ARRAY_COUNTS[name].labels_on(self.board)
            for index in np.ndindex(array.shape[1:]):
                labels = (*index[:-1], names[index[-1]]) if names else index
                columns["_".join(map(str, (name, *labels)))] = array[:, *index]
        return columns

    def to_dict(self) -> dict[str, Any]:
        """Plain JSON values, named as the arguments are. What is not known is None.

        "board" names the board, as in a view's dict. `Position` and the queries take this back.
        """
        unused = (name for name, count in ARRAY_COUNTS.items() if not is_listed(count, self.board))
        names = dict.fromkeys(("players", *_FIELDS))
        for name in unused:
            del names[name]
        names |= dict.fromkeys(self._rows)
        if self.extra_tickets:
            names["extra_tickets"] = None
        values = {name: plain_values(getattr(self, name)) for name in names}
        return {"board": self.board._identity} | values

    def __len__(self) -> int:
        return 1 if self._count is None else self._count

    def __iter__(self) -> Iterator[Self]:
        return map(self.__getitem__, range(len(self)))

    def __getitem__(self, index: Any) -> Self:
        chosen = _chosen_rows(index, len(self))
        part = self._copy()
        for name, rows in self._rows.items():
            if rows.batched or name == "player":  # A batch always has a seat for each row.
                part._rows[name] = Rows(self._array(name)[chosen], name, rows.form)
        part._count = batch_size(part._rows.values())
        return part

    def __array__(self, *_arguments: object, **_options: object) -> NoReturn:
        # NumPy would take the rows for nested lists.
        raise TypeError("a Position is not one array: take its owners, or its columns()")

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Position) or type(other) is not type(self):
            return NotImplemented
        mine, theirs = (
            (each.board, each.players, each.extra_tickets, each._count, each._rows.keys())
            for each in (self, other)
        )
        return mine == theirs and all(
            np.array_equal(self._unpadded(name), other._unpadded(name)) for name in self._rows
        )

    __hash__ = Result.__hash__

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of {self._title()}>"

    def __str__(self) -> str:
        figures = self._figures() if len(self) else {}
        if self._count is None:
            table = text_table(("", ">Now"), ((name, v.item()) for name, v in figures.items()))
            hand = [wrapped(ticket, "  ", "  ") for ticket in self._tickets("held")]
            title = f"Seat {self.player}'s position on {self.board.name}{self._of_players()}."
            return "\n".join([wrapped(title), table, *(["Tickets:", *hand] if hand else [])])
        rows = ((name, v.min(), f"{v.mean():.1f}", v.max()) for name, v in figures.items())
        table = text_table(("", ">Least", ">Mean", ">Most"), rows)
        return "\n".join([wrapped(f"{self._title()}."), table])

    def _title(self) -> str:
        return f"{counted(len(self), 'position')} on {self.board.name}{self._of_players()}"

    def _of_players(self) -> str:
        return "" if self.players is None else f", with {counted(self.players, 'player')}"

    def _figures(self) -> dict[str, Ints]:
        """What printing shows of each row."""
        figures = {"Routes claimed": np.count_nonzero(self._array("owners") != FREE, axis=1)}
        if "held" in self._rows:
            figures["Mover's tickets"] = np.count_nonzero(self._array("held") != NO_TICKET, axis=1)
        if "trains" in self._rows:
            figures["Mover's trains"] = self._array("trains")
        if "cards" in self._rows:
            figures["Mover's cards"] = self._array("cards").sum(axis=1)
        return figures

    def _value(self, name: str) -> Any:
        if name not in self._rows:
            return None
        if self._count is not None:
            return self._array(name)
        row = self._rows[name].given
        return row if row.ndim else row.item()

    def _array(self, name: str) -> Ints:
        """With a row for each position, even if one row serves them all."""
        array = self._rows[name].array
        if len(array) == len(self):
            return array
        return np.broadcast_to(array, (len(self), *array.shape[1:]))

    def _unpadded(self, name: str) -> Ints:
        array = self._array(name)
        return array[:, (array != PADDING).any(axis=0)] if name in _PADDED else array

    def _tickets(self, name: str) -> list[Ticket]:
        """The tickets held or on offer in a single position."""
        if name not in self._rows:
            return []
        self._rows[name].check()
        deck = (*self.board.tickets, *self.extra_tickets)
        return [deck[i] for i in self._rows[name].row(0).tolist() if i != NO_TICKET]

    def _hands(self) -> Rows:
        """The held tickets, for the kernels. They know only those of the deck."""
        if "held" not in self._rows:
            return ticket_rows(self.board, (), "held")
        rows, deck = self._rows["held"], len(self.board.tickets)
        if self.extra_tickets and (last := int(rows.array.max(initial=NO_TICKET))) >= deck:
            rows.check()
            raise FastTTRError(not_in_deck("held", self.extra_tickets[last - deck]))
        return rows

    def _copy(self) -> Self:
        copy = object.__new__(type(self))
        vars(copy).update(vars(self), _rows=dict(self._rows))
        return copy

    def _add(self, given: Mapping[str, Any]) -> None:
        """Take in some arguments. Their shapes are checked, but not yet their values."""
        board, rows = self.board, self._rows
        forms = _forms(len(board.routes), len(board.cities), self.players)
        for name, value in given.items():
            if value is None:
                continue
            if name in _HANDS:
                rows[name] = self._read_hands(name, value)
                continue
            read = {"cards": _counted_cards, "face_up": _numbered}.get(name)
            form = forms.get(name) or _form_of(ARRAY_COUNTS[name], board, self.players)
            new = Rows(read(value) if read else value, name, form)
            if name in rows and name not in _WHAT_IFS:
                _require_agreement(new, rows[name])
                new = new if new.batched else Rows(rows[name].given, name, new.form)
            rows[name] = new
        self._count = batch_size(rows.values())

    def _read_hands(self, name: str, value: Tickets) -> Rows:
        extra = list(self.extra_tickets)
        ids = ticket_ids(self.board, value, name, extra)
        is_in_deck = len(extra) == len(self.extra_tickets)
        self.extra_tickets = tuple(extra)
        deck = len(self.board.tickets) + (0 if is_in_deck else len(extra))
        return Rows(ids, name, ticket_form(deck))

    def _set_own_entry(self, name: str, values: Ints) -> None:
        """Keep an array with an entry for each seat in step with a what-if."""
        by_seat = self._array(name).copy()
        by_seat[np.arange(len(self)), self._array("player")] = values
        given = by_seat[0] if self._count is None else by_seat
        self._rows[name] = Rows(given, name, self._rows[name].form)

    def _match_own_count(self, name: str, own: Ints, source: str, is_given: bool) -> None:
        """Counts that were given must agree with the seat's hand. Others follow it."""
        if name not in self._rows:
            return
        counts = self._array(name)[np.arange(len(self)), self._array("player")]
        wrong = np.flatnonzero((counts != own) & (counts != NOT_KNOWN))
        if len(wrong) and is_given:
            row = wrong[0]
            where = "" if self._count is None else f" in row {row}"
            raise FastTTRError(
                f"{name} gives the player {counts[row]}{where}, but {source} has {own[row]}"
            )
        if len(wrong):
            self._set_own_entry(name, own)

    def _take_trains_from_seats(self) -> None:
        seats, trains = self._array("player"), self._array("seat_trains")
        own = trains[np.arange(len(seats)), seats]
        is_known = own != NOT_KNOWN
        if "trains" in self._rows:
            wrong = np.flatnonzero(is_known & (own != self._array("trains")))
            if len(wrong):
                place, row = self._rows["trains"].place(int(wrong[0])), wrong[0]
                raise FastTTRError(
                    f"{place} is {self._array('trains')[row]}, but seat_trains gives {own[row]}"
                )
        elif is_known.all():
            self._add({"trains": own[0] if self._count is None else own})


for _name in ARRAY_COUNTS:
    setattr(Position, _name, array_property(_name, f"As `Game.{_name}`."))
_FIELDS = (
    *("owners", "player", "held", "trains", "cards", "face_up", "station_owners"),
    *("seat_trains", "card_counts", "ticket_counts", "offer", *ARRAY_COUNTS),
)


def is_listed(count: Count, board: Board) -> bool:
    """One whose blank is 0 is an array of zeros on the boards without its rule."""
    return count.blank == 0 or count in counts_on(board)


def bars_routes(board: Board) -> bool:
    return any(rule.hook("bar_routes") for rule in board._map_rules)


def position_of(
    board: Board,
    owners: Owners | None,
    player: ArrayLike | None = None,
    players: int | None = None,
    **others: Any,
) -> Position:
    """The position that a call's arguments give. No array is copied, and its values are unread."""
    rules = require_board(board).rules
    if players is not None:
        players = whole_number(players, "players", rules.min_players, rules.max_players)
    brought = None if type(owners) is np.ndarray else brought_position(board, owners)
    if brought is None:
        position = object.__new__(Position)
        position.board, position.players, position._rows = board, players, {}
        owners = np.full(len(board.routes), FREE, np.int8) if owners is None else owners
        position._add({"owners": owners, "player": 0 if player is None else player, **others})
        return position
    position = brought._copy()
    position.board = board
    if players is not None and players != brought.players:
        if brought.players is not None:
            raise FastTTRError(f"players is {players}, but the position has {brought.players}")
        position.players = players
        player = brought.player if player is None else player  # It must be at that table.
    position._add({"player": player, **others})
    return position


def brought_position(board: Board, owners: Any) -> Position | None:
    """The position of a view, an advisor, a dict or a list of them. None for anything else."""
    if isinstance(owners, list | tuple):
        return _joined(board, owners) if owners and _brings_position(owners[0]) else None
    if not _brings_position(owners):
        if hasattr(owners, "redeal"):
            raise FastTTRError("a Game holds every secret; pass game.view(seat) in its place")
        return None
    if isinstance(owners, Mapping):
        return _from_dict(board, owners)
    position: Position = owners.position()
    if position.board is not board:
        require_same_board(board, position.board._identity)
    return position


def _brings_position(value: object) -> bool:
    return isinstance(value, Mapping) or callable(getattr(type(value), "position", None))


def _from_dict(board: Board, data: Mapping[str, Any]) -> Position:
    if "owners" in data:  # From `Position.to_dict`.
        if unknown := [key for key in data if key not in (*_FIELDS, *_OTHER_KEYS)]:
            raise FastTTRError(f"a position has no {quoted(unknown[0])}")
        if data.get("board") is not None:
            require_same_board(board, data["board"])
        return Position(board, players=data.get("players"), **{n: data.get(n) for n in _FIELDS})
    from fastttr._queries.view import View  # It imports this module.

    return View.from_dict(board, data).position()


def _joined(board: Board, items: Sequence[Any]) -> Position:
    """A batch with a row for each item. What only some of them know is kept, if it can be."""
    rows = [_listed_row(board, item, i) for i, item in enumerate(items)]
    players = rows[0].players
    for i, row in enumerate(rows):
        if row.players != players:
            raise FastTTRError(
                f"a batch has one number of players, but owners[0] has {players} and "
                f"owners[{i}] has {row.players}"
            )
    if len({row._is_buildable for row in rows}) > 1:
        raise FastTTRError("a batch takes only buildable positions, or none")
    columns: dict[str, Any] = {}
    for name in _FIELDS:
        values = [getattr(row, name) for row in rows]
        known = next((row._rows[name] for row in rows if name in row._rows), None)
        if known is None:
            continue
        if name in _HANDS and any(row.extra_tickets for row in rows):
            columns[name] = [row._tickets(name) for row in rows]
        elif name == "trains":
            columns[name] = [trains_left(row, 0, 1).item() for row in rows]
        elif known.form.low == NOT_KNOWN and name in ARRAY_COUNTS:
            blank = np.full_like(known.given, NOT_KNOWN)
            columns[name] = [blank if value is None else value for value in values]
        elif known.form.low == NOT_KNOWN:
            blank = np.full_like(known.given, NOT_KNOWN)
            columns[name] = padded([blank if value is None else value for value in values])
        elif all(value is not None for value in values):
            columns[name] = values
    joined = Position(board, players=players, **columns)
    joined._is_buildable = rows[0]._is_buildable
    return joined


def _listed_row(board: Board, item: Any, i: int) -> Position:
    with errors_in(f"owners[{i}]"):
        row = brought_position(board, item)
    if row is None or row._count is not None:
        raise FastTTRError(f"owners[{i}] must be a view or one position, not {quoted(item)}")
    return row


def trains_left(position: Position, start: int, stop: int) -> Ints:
    """For some rows: the seat's trains, or if they are not known, the board's less those laid."""
    rows, board = position._rows, position.board
    if "trains" in rows:
        rows["trains"].check(start, stop)
        return rows["trains"].part(start, stop, INT64)
    owners, seats = (rows[name].part(start, stop, INT8) for name in ("owners", "player"))
    lengths = board._compiled.graph.routes["length"]
    laid = np.einsum("nr,r->n", owners == seats[:, np.newaxis], lengths, dtype=np.int64)
    return np.maximum(board.rules.trains - laid, 0)  # type: ignore[no-any-return]


@functools.lru_cache(maxsize=64)
def _forms(routes: int, cities: int, players: int | None) -> dict[str, Form]:
    last, most = (players or MAX_SEATS) - 1, UNREACHABLE - 1
    owner = f"an owner is FREE ({FREE}), a seat (0 to {MAX_SEATS - 1}) or OTHER ({OTHER})"
    card = f"a card is 0 to {len(CARD_NAMES) - 1}, and {PADDING} is no card"
    trains, count = f"the trains left are 0 to {most:,}", f"a count is 0 to {_MOST_COUNTED:,}"
    unknown = f", or {NOT_KNOWN} if that is not known"
    counts = Form((players,), INT16, NOT_KNOWN, _MOST_COUNTED, count + unknown, "seat")
    return {
        "owners": Form((routes,), INT8, FREE, OTHER, owner, "route"),
        "player": Form((), INT8, 0, last, f"a seat is 0 to {last}"),
        "trains": Form((), INT32, 0, most, trains),
        "cards": Form((len(CARD_NAMES),), INT16, 0, _MOST_COUNTED, count, "kind of card"),
        "face_up": Form((None,), INT8, PADDING, len(CARD_NAMES) - 1, card),
        "station_owners": Form((cities,), INT8, FREE, OTHER, owner, "city"),
        "seat_trains": Form((players,), INT32, NOT_KNOWN, most, trains + unknown, "seat"),
        "card_counts": counts,
        "ticket_counts": counts,
    }


def _form_of(count: Count, board: Board, players: int | None) -> Form:
    kind = np.dtype(count.kind)
    most = min(MOST_COUNTED, int(np.iinfo(kind).max))
    unknown = f", or {NOT_KNOWN} if that is not known" * (count.blank < 0)
    entry = " and ".join(["seat"] * count.by_seat + [count.noun or "label"] * bool(count.slots))
    meaning = f"a count is 0 to {most:,}{unknown}"
    return Form(count.shape(board, players), kind, count.blank, most, meaning, entry)


def _numbered(cards: Any) -> Any:
    """Cards as numbers, if they are named as a view names them."""
    if isinstance(cards, str):
        return card_kind(cards)
    return padded([_numbered(card) for card in cards]) if isinstance(cards, list | tuple) else cards


def _counted_cards(cards: Any) -> Any:
    """A hand as counts, if it is a dict or a list of names; likewise for a list of hands."""
    if isinstance(cards, Mapping):
        return hand_of(cards)
    if not isinstance(cards, list | tuple):
        return cards
    if cards and all(isinstance(card, str) for card in cards):
        return np.bincount(list(map(card_kind, cards)), minlength=len(CARD_NAMES))
    return [_counted_cards(hand) for hand in cards]


def _kept(rows: Rows) -> Rows:
    """Checked, and of its own type. One row is copied, since a simulator goes on changing it."""
    rows.check()
    return Rows(rows.given.astype(rows.form.dtype, copy=not rows.batched), rows.name, rows.form)


def _require_agreement(given: Rows, own: Rows) -> None:
    batch_size((own, given))
    if given.array.shape[1:] != own.array.shape[1:]:
        raise FastTTRError(f"{given.name} has another shape than the position's own")
    differences = np.argwhere(given.array != own.array)
    if len(differences):
        row, *rest = differences[0].tolist()
        where = f" in row {row}" if own.batched else ""
        raise FastTTRError(
            f"{given.place(row, *rest)} is {given.row(row)[*rest]}, but the position has "
            f"{own.row(row)[*rest]}{where}; leave {given.name} out"
        )


def _chosen_rows(index: Any, count: int) -> Any:
    """An index that NumPy applies to the first axis alone."""
    try:
        if isinstance(index, bool | np.bool_ | tuple) or index is None or np.ndim(index) > 1:
            raise IndexError("use a number, a slice, a mask or a list of numbers")
        np.broadcast_to(False, count)[index]
    except (IndexError, TypeError, ValueError, OverflowError) as error:
        rows = counted(count, "row")
        raise NoSuchRowError(f"cannot take {quoted(index)} of {rows}: {error}") from None
    return index
