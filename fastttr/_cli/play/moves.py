"""From a typed move to the game's actions. A move is checked whole before any of it is played."""

from collections import Counter
from collections.abc import Mapping

from fastttr._advice import claims
from fastttr._advice.spending import payments
from fastttr._base.errors import FastTTRError, quoted
from fastttr._board.pieces import kind_of
from fastttr._cli import notation
from fastttr._cli.play.sitting import Sitting
from fastttr._cli.play.telling import CHOOSING_PHASES
from fastttr._cli.prompt import words
from fastttr._cli.prompt.moves import split_payment
from fastttr._cli.prompt.terminal import ask, tell
from fastttr._game.actions import DRAW_BLIND, DRAW_TICKETS, KEEP, PASS, TAKE_FACE_UP
from fastttr._game.game import Game
from fastttr._game.names import claim_parts, station_parts
from fastttr._rules.cards import CARD_NAMES, cards_text, hand_of, named_cards, payment_cards

# From a typed claim or station to the game's actions. A move is checked whole before it starts.

Ways = dict[str, list[int]]
"""The actions of each way to make a move, by its description."""
Cards = Mapping[str, int]


def claim(sitting: Sitting, line: str) -> list[int]:
    board = sitting.game.board
    named, pay = split_payment(line or ask("Route: "))
    routes = _open_routes(sitting, named)
    ways: Ways = {}
    refusals = []
    for route in routes:
        try:
            # The advisor knows why a claim is against the rules, and can say so by name.
            sitting.advisor().claim_route(route, pay=pay)
        except FastTTRError as error:
            refusals.append(error)
        else:
            found = _ways_to_claim(sitting, route, pay)
            ways |= {f"{board.routes[route]} with {how}": way for how, way in found.items()}
    if len(refusals) == len(routes):
        raise refusals[0]
    if not ways:
        wanted = " or ".join(str(board.routes[route]) for route in routes)
        cards = sitting.view().cards if pay is None else named_cards(hand_of(pay))
        raise FastTTRError(f"you cannot pay for {wanted} with {cards_text(cards)}")
    return _chosen(ways)


def station(sitting: Sitting, line: str) -> list[int]:
    game, view = sitting.game, sitting.view()
    named, pay = split_payment(line or ask("City: "))
    city = notation.one_city(game.board, notation.split(named))
    sitting.advisor().build_station(city, pay=pay)
    price = 1 + sum(built.player == view.seat for built in view.stations)
    costs = {}
    for action in game.legal_actions():
        if game._layout.first_station <= action < game._layout.first_claim[0]:
            at, color, cards = station_parts(game._layout, action)
            if game.board.cities[at] == city:
                costs[action] = payment_cards(price, color, price - cards)
    if not costs:
        raise FastTTRError(
            f"this station takes {price} of one colour, and you hold {cards_text(view.cards)}"
        )
    return _chosen(_plain_ways(costs, pay))


def _open_routes(sitting: Sitting, named: str) -> list[int]:
    """One of each kind among the routes that are named. If none is open, one that is not."""
    table = sitting.advisor()._table
    ids = claims.routes_between(table, *words.route_words(table.board, notation.split(named)))
    free = [i for i in reversed(ids) if not claims.obstacle(table, i, table.seat)]
    return sorted({kind_of(table.board.routes[i]): i for i in free}.values()) or ids[:1]


def _ways_to_claim(sitting: Sitting, route: int, pay: Cards | None) -> Ways:
    game, layout = sitting.game, sitting.game._layout
    legal = game.legal_actions()
    own = range(layout.first_claim[route], layout.first_claim[route + 1])
    costs = {action: claim_parts(layout, action)[1] for action in legal if action in own}
    if ways := _plain_ways(costs, pay):
        return ways
    for action in legal:
        is_set_claim = layout.first_set_claim <= action < layout.first_lay
        if is_set_claim and layout.set_routes[action - layout.first_set_claim] == route:
            cards = pay or payments(game.board, hand_of(sitting.view().cards))[route]
            if laid := _laid_one_by_one(game, action, cards):
                ways[cards_text(cards)] = laid
            if pay is None:
                ways["cards that you pick one by one"] = [action]
    return ways


def _plain_ways(costs: Mapping[int, Cards], pay: Cards | None) -> Ways:
    """The action that spends `pay`, or else all those that spend the fewest locomotives."""
    fewest = min((cards.get("locomotive", 0) for cards in costs.values()), default=0)
    if pay is None:
        fitting = [a for a, cards in costs.items() if cards.get("locomotive", 0) == fewest]
    else:
        fitting = [a for a, cards in costs.items() if cards == named_cards(hand_of(pay))]
    return {cards_text(costs[action]): [action] for action in fitting}


def _laid_one_by_one(game: Game, start: int, cards: Cards) -> list[int] | None:
    """The actions that pay with a set of any cards. None if just these cards do not pay."""
    trial, actions = game.copy(), [start]
    trial.step(start)
    for name in Counter(named_cards(hand_of(cards))).elements():
        lay = int(game._layout.first_lay) + CARD_NAMES.index(name)
        if trial.phase != "paying" or lay not in trial.legal_actions():
            return None
        trial.step(lay)
        actions.append(lay)
    return None if trial.phase == "paying" else actions


def _chosen(ways: Ways) -> list[int]:
    """A move cannot be taken back, so no payment is guessed."""
    numbered = {str(number): label for number, label in enumerate(ways, start=1)}
    if len(ways) == 1:
        return ways[numbered["1"]]
    tell("\n".join(f"{number}. {label}" for number, label in numbered.items()))
    answer = ask("Which one (Enter for none)? ")
    if answer not in numbered:
        raise FastTTRError(f"{quoted(answer)} is not one of those numbers; nothing was played")
    return ways[numbered[answer]]


# From the other typed moves to the game's actions: cards, tickets and numbered choices.

_DECK = "deck"
_SOURCES = (*CARD_NAMES, _DECK)
_OTHER_WORDS = {"blind": _DECK, "wild": "locomotive", "purple": "pink", "locomotives": "locomotive"}
_TURN_CARDS = 2


def sources(line: str) -> list[str]:
    """The one or two places to take cards from, as in `red deck` or `2 red`."""
    typed = line.lower().replace(",", " ").split()
    if len(typed) == 2 and typed[0] in ("1", "2"):
        typed = typed[1:] * int(typed[0])
    if not 1 <= len(typed) <= _TURN_CARDS:
        raise FastTTRError("name one or two face-up cards or the deck, as in: take red deck")
    return [_source(word) for word in typed]


def _source(word: str) -> str:
    found = {name: name for name in _SOURCES if name.startswith(word)}
    found = found or {name: name for other, name in _OTHER_WORDS.items() if other.startswith(word)}
    if not found:
        raise FastTTRError(f"{quoted(word)} is no card; name a colour, loco or deck")
    return notation.meant(quoted(word), found)


def take(sitting: Sitting, source: str) -> int:
    row, legal = sitting.view().face_up, sitting.game.legal_actions()
    if DRAW_BLIND not in legal and source == _DECK:
        raise FastTTRError("the deck and the discards are empty")
    if min(legal) > DRAW_BLIND:
        raise FastTTRError("the deck and the discards are empty, so no card can be taken")
    if source == _DECK:
        return DRAW_BLIND
    if source not in row:
        raise FastTTRError(f"no {source} card is face up; the row is {', '.join(row)}")
    if TAKE_FACE_UP + row.index(source) not in legal:
        raise FastTTRError("a face-up locomotive cannot be the second card")
    return TAKE_FACE_UP + row.index(source)


def draw_tickets(sitting: Sitting, _: str) -> list[int]:
    if DRAW_TICKETS not in sitting.game.legal_actions():
        raise FastTTRError("there are no tickets left to draw")
    return [DRAW_TICKETS]


def pass_turn(sitting: Sitting, _: str) -> list[int]:
    if PASS not in sitting.game.legal_actions():
        raise FastTTRError("only a player with nothing else to do may pass")
    return [PASS]


def answer(sitting: Sitting, line: str) -> int:
    """The action for the numbers that were typed: tickets to keep, or one of a list of choices."""
    if sitting.game.phase in CHOOSING_PHASES:
        return _keep(sitting, line.lower())
    choices = {str(n): action for n, action in enumerate(sitting.game.legal_actions(), start=1)}
    if line not in choices:
        raise FastTTRError(f"type a number from 1 to {len(choices)}")
    return choices[line]


def _keep(sitting: Sitting, line: str) -> int:
    advisor = sitting.advisor()
    offer = advisor.pending
    assert offer
    offered = {str(place + 1): place for place in range(len(offer.tickets))}
    numbers = line.replace(",", " ").replace("+", " ").split()
    if line == "best":
        kept = set(offer.best.keep)
    elif line == "all":
        kept = set(offered.values())
    elif line in ("0", "none"):
        kept = set()
    elif numbers and set(numbers) <= set(offered):
        kept = {offered[number] for number in numbers}
    else:
        raise FastTTRError(f"type the tickets to keep, by their numbers from 1 to {len(offered)}")
    advisor.keep(sorted(kept))  # It refuses too few, or too many long ones.
    return KEEP + sum(1 << place for place in kept)
