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
    tricks, draw = tricks_of(play), () if draw is None else read_cards(draw, "the draw")
    first, *others = islice(draws_that_fit(deal, tricks, draw), 2)
    turns = list(_turns(deal, tricks, first))
    if draw:
        if not turns[-1].draw:
            raise FastTTRError("the draw is given, but the play has not reached it")
        return turns
    after_the_draw = [turn for turn in turns if turn.draw]
    if len(after_the_draw) == 1:
        return [*turns[:-1], turns[-1]._replace(draw=(), legal=(), is_draw_due=True)]
    if others:
        raise FastTTRError("the play does not show every card that was drawn: give the draw")
    return turns


def _turns(deal: Deal, tricks: list[Any], draw: tuple[Card, ...]) -> Iterator[Turn]:
    table = Table(deal.hands, deal.leader, deal.table)
    played: tuple[Card, ...] = ()
    drawn: tuple[Card, ...] = ()
    number, due_after = 0, tricks_before_draw(deal)

    def next_turn() -> Turn:
        nonlocal drawn
        if number == due_after and not drawn and table.tricks_left:
            drawn = table.pass_on(draw, LEFT, "the draw")
        return Turn(number, table.player, tuple(table.legal_cards()), played, drawn)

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
    """Those after which the play is legal. If there is none, one that shows what is wrong."""
    before = tricks_before_draw(deal)
    given = () if given is None else read_cards(given, "the draw")
    if given and before is None:
        raise FastTTRError("this deal has no draw")
    if given or before is None or deal.tricks_left <= before:
        return [given]
    plays = list(_plays(deal, tricks))
    if len(plays) < before * deal.players:
        return [()]
    early, late = plays[: before * deal.players], plays[before * deal.players :]
    gone = {play.card for play in early}
    hands = [[card for card in hand if card not in gone] or list(hand) for hand in deal.hands]
    takers = [(seat + LEFT) % deal.players for seat in range(deal.players)]
    return product(*(_may_be_lost(hands[seat], seat, to, late) for seat, to in enumerate(takers)))


class _Play(NamedTuple):
    card: Card
    player: int
    led: str


def _plays(deal: Deal, tricks: list[Any]) -> Iterator[_Play]:
    """The order of the cards tells who played each, whoever held it."""
    leader, lying = deal.leader, deal.table
    for number, trick in enumerate(tricks, 1):
        cards = read_cards(trick, f"trick {number}")
        cards, lying = cards if cards[: len(lying)] == lying else lying + cards, ()
        for turn, card in enumerate(cards):
            yield _Play(card, (leader + turn) % deal.players, cards[0].suit)
        if cards:
            leader = (leader + cards.index(best_of(cards))) % deal.players


def _may_be_lost(hand: list[Card], giver: int, taker: int, plays: list[_Play]) -> list[Card]:
    """The cards that the giver can have lost, as far as the later plays are legal."""
    possible = hand
    for card, player, led in plays:
        narrower = possible
        if player == giver:
            narrower = [other for other in narrower if other != card]
        if player == taker and card in hand:
            narrower = [other for other in narrower if other == card]
        hand = [other for other in hand if other != card]
        # A player who does not follow has no card of that suit.
        of_the_suit = [other for other in hand if other.suit == led != card.suit]
        if player == giver and of_the_suit:
            narrower = [other for other in narrower if [other] == of_the_suit]
        if player == taker:
            narrower = [other for other in narrower if other not in of_the_suit]
        if not narrower:
            break
        possible = narrower
    return possible
