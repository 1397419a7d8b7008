"""A game as it was played, card by card. It must be legal, but it need not be winning."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import islice, product
from typing import TYPE_CHECKING, Any, NamedTuple

from fastttr._base.errors import FastTTRError
from fastttr.crew._cards import Card, read_cards
from fastttr.crew._conditions import Draw
from fastttr.crew._table import LEFT, Table, best_of, tricks_of

if TYPE_CHECKING:
    from fastttr.crew._deal import Deal


class Turn(NamedTuple):
    """A player's turn, with all that came before it."""

    trick: int
    player: int
    legal: tuple[Card, ...]
    played: tuple[Card, ...]
    """Since the deal, and so without the cards that were on its table."""
    draw: tuple[Card, ...]
    """Empty until the cards are drawn."""
    is_draw_due: bool = False


def turns_of(deal: Deal, play: object, draw: Iterable[str] | None) -> list[Turn]:
    """The turn of each card, and then the turn that comes next."""
    tricks, failures, games = tricks_of(play), list[FastTTRError](), []
    for drawn in draws_that_fit(deal, tricks, draw):
        try:
            games.append(list(_turns(deal, tricks, drawn)))
        except FastTTRError as error:
            failures = failures or [error]
        if len(games) > 1:
            raise FastTTRError("the play does not show every card that was drawn: give the draw")
    if not games:
        raise failures[0]
    return games[0]


def _turns(deal: Deal, tricks: list[Any], draw: tuple[Card, ...]) -> Iterator[Turn]:
    table = Table(deal.hands, deal.leader, deal.table)
    played: tuple[Card, ...] = ()
    drawn: tuple[Card, ...] = ()
    number, due_after = 0, tricks_before_draw(deal)

    def next_turn() -> Turn:
        nonlocal drawn
        is_due = number == due_after and not drawn and table.tricks_left > 0
        if is_due and draw:
            table.pass_on(draw, LEFT, "the draw")
            drawn, is_due = draw, False
        return Turn(number, table.player, tuple(table.legal_cards()), played, drawn, is_due)

    for count, trick in enumerate(tricks, 1):
        place = f"trick {count}"
        for card in table.new_cards(trick, place, is_whole=count < len(tricks)):
            yield next_turn()
            number += table.play(card, place) is not None
            played += (card,)
    yield next_turn()


def tricks_before_draw(deal: Deal) -> int | None:
    return next((c.after for c in deal.conditions if isinstance(c, Draw)), None)


def draws_that_fit(
    deal: Deal, tricks: list[Any], given: Iterable[str] | None
) -> Iterable[tuple[Card, ...]]:
    """At least one, which is empty if no card follows the draw. Some may make the play illegal."""
    before = tricks_before_draw(deal)
    given = None if given is None else read_cards(given, "the draw")
    if given and before is None:
        raise FastTTRError("this deal has no draw")
    if given or before is None:
        return [given or ()]
    players = _who_played(deal, tricks)
    early = set(islice(players, before * deal.players))
    if len(players) == len(early):
        return [()]
    lost = []
    for seat, hand in enumerate(deal.hands):
        left = [card for card in hand if card not in early]
        shown = [card for card in left if players.get(card) == (seat + LEFT) % deal.players]
        lost.append(shown[:1] or [card for card in left if card not in players] or left[:1])
    return product(*lost) if all(lost) else [()]


def _who_played(deal: Deal, tricks: list[Any]) -> dict[Card, int]:
    """The order of the cards tells this, whoever held them."""
    players: dict[Card, int] = {}
    leader, lying = deal.leader, deal.table
    for number, trick in enumerate(tricks, 1):
        cards = read_cards(trick, f"trick {number}")
        cards, lying = cards if cards[: len(lying)] == lying else lying + cards, ()
        for turn, card in enumerate(cards):
            players.setdefault(card, (leader + turn) % deal.players)
        if cards:
            leader = (leader + cards.index(best_of(cards))) % deal.players
    return players
