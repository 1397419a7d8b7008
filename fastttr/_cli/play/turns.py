"""From the other typed moves to the game's actions: cards, tickets and numbered choices."""

from fastttr._base.errors import FastTTRError, quoted
from fastttr._cli import places
from fastttr._cli.play.sitting import Sitting
from fastttr._cli.play.telling import CHOOSING_PHASES
from fastttr._game.actions import DRAW_BLIND, DRAW_TICKETS, KEEP, PASS, TAKE_FACE_UP
from fastttr._rules.cards import CARD_NAMES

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
    return places.meant(quoted(word), found)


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
