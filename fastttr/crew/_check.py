"""Replaying a game as it was played, and checking a line and the draft that it rests on."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice, product
from typing import Any, NamedTuple

from fastttr._base.errors import FastTTRError
from fastttr.crew._cards import LEFT, Card, Play, Table, best_of, read_cards, tricks_of
from fastttr.crew._deal import Deal, read_deal
from fastttr.crew._referee import Referee
from fastttr.crew._tasks import Role, Task, choices_of_roles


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
    """The turn of each card, and then the next. The play must be legal, but need not win."""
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
    number, due_after = 0, deal._draw_after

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


def draws_that_fit(
    deal: Deal, tricks: list[Any], given: Iterable[str] | None
) -> Iterable[tuple[Card, ...]]:
    """Those after which the play is legal. If there is none, one that shows what is wrong."""
    before = deal._draw_after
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


def check(
    deal: Deal | Mapping[str, Any],
    play: Play,
    tasks: Sequence[Task | Mapping[str, Any]] | None = None,
    *,
    roles: Sequence[Role | Mapping[str, Any]] | Mapping[str, int] | None = None,
    draw: Iterable[str] | None = None,
) -> None:
    """Replay a line, and return only if it wins the deal.

    Parameters
    ----------
    deal : Deal or dict
    play : sequence of tricks
        Each lists its cards from the lead on.
    tasks : sequence of Task, optional
        Every task's player and token as the crew settled them. It is needed if tasks are open.
    roles : sequence of Role, or dict of players by name, optional
        Without it, the line must win for some choice of the open roles.
    draw : cards, optional
        For a deal with a `Draw`, the card that each player lost. Without it, any draw that fits
        the line will do.

    Raises
    ------
    FastTTRError
        At the first illegal play, lost task, broken condition or illegal draft.

    Examples
    --------
    >>> deal = ttr.crew.Deal(["B9 P1", "B1 P5", "B2 P3"], 0, [ttr.crew.Task("B1", 0)])
    >>> ttr.crew.check(deal, ["B9 B1 B2"])
    >>> ttr.crew.check(deal, ["P1 P5 P3"])
    Traceback (most recent call last):
    fastttr.FastTTRError: the play ends before task B1 for player 0 is fulfilled
    """
    deal, tricks = read_deal(deal).with_draft(tasks, roles), tricks_of(play)
    furthest, reason = -1, FastTTRError("no choice of players fits the roles")
    for settled in _with_any_roles(deal):
        for drawn in draws_that_fit(settled, tricks, draw):
            referee = settled._referee()
            try:
                _replay(referee, tricks, drawn)
            except FastTTRError as error:
                fault, may_be_the_draw = error, False
            else:
                missing = referee.what_is_open()
                if not missing:
                    return
                fault = FastTTRError(f"the play ends before {missing}")
                may_be_the_draw = not referee.tasks  # It matters who holds the unplayed cards.
            # The attempt that got furthest is most likely the one that was meant.
            if (reached := deal.tricks_left - referee.table.tricks_left) > furthest:
                furthest, reason = reached, fault
            if not may_be_the_draw:
                break
    raise reason


def _with_any_roles(deal: Deal) -> Iterator[Deal]:
    for roles in choices_of_roles(deal.roles, deal.players):
        try:
            settled = deal.with_draft(roles=roles) if roles else deal
        except FastTTRError:
            continue  # With this choice, the conditions contradict each other.
        yield settled


def _replay(referee: Referee, tricks: list[Any], draw: Iterable[str]) -> None:
    for number, trick in enumerate(tricks, 1):
        if referee.is_draw_due:
            referee.draw(draw)
        referee.play(trick, f"trick {number}")
    if referee.is_draw_due:
        referee.draw(draw)
