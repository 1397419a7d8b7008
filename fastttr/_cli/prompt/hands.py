"""The entries about cards: my hand, the face-up row, and how much each opponent holds."""

import re
from collections import Counter

from fastttr._advisor.advisor import Advisor
from fastttr._base.errors import FastTTRError, quoted
from fastttr._base.results import text_table
from fastttr._cli.prompt import words
from fastttr._cli.prompt.moves import player_named
from fastttr._cli.prompt.terminal import ask, first_word
from fastttr._game.layout import ROW
from fastttr._rules.cards import CARD_NAMES, card_kind, cards_text

_SIGN = re.compile("([-+−–])")
_ADDITION = re.compile(r"\s\+\S")
"""As in `1 green +2 red`, which may mean a change, unlike `1 green + 2 red`."""
_COUNT = re.compile(r"\s*([-+]?)\s*([0-9]{1,6})\s*([a-z]*)[\s,]*(?:and\b)?")
_COUNTS_EXAMPLE = "counts ann 6 cards 3 tickets"
_NOUNS = ("cards", "tickets")


def is_change(line: str) -> bool:
    """Whether a line adds or removes cards. A plus further on only joins those of a list."""
    return bool(_SIGN.match(line))


def cards(advisor: Advisor, line: str) -> str:
    line = line or ask("Your cards, as in 3 red 1 loco, +1 green or none: ")
    if is_change(line):
        advisor.add_cards(_changes(line))
    elif line:
        advisor.set_cards({} if line.lower() == "none" else _listed(line))
    return hand_text(advisor)


def hand_text(advisor: Advisor) -> str:
    if advisor.cards is None:
        return "I do not know your cards."
    return f"You hold {cards_text(advisor.cards)}."


def row(advisor: Advisor, line: str) -> str:
    if line:
        advisor.set_face_up(None if line.lower() == "forget" else read_row(advisor, line))
    if advisor.face_up is None:
        return "I do not know the face-up cards. Name them, as in: row 2 red 2 blue loco"
    text = f"Face up: {', '.join(advisor.face_up) or 'no cards'}."
    if len(advisor.face_up) < ROW:
        text += f" With fewer than {ROW}, I take the deck to be empty."
    return text


def read_row(advisor: Advisor, line: str) -> list[str]:
    """The whole row, or the remembered one with some cards changed."""
    if not is_change(line):
        counts = Counter({} if line.lower() == "none" else _listed(line))
    elif advisor.face_up is None:
        raise FastTTRError("name the whole row first, as in: row 2 red 2 blue loco")
    else:
        counts = Counter(advisor.face_up)
        counts.update(_changes(line))
    if lacking := [name for name, count in counts.items() if count < 0]:
        raise FastTTRError(f"the row does not have that many {lacking[0]} cards")
    if counts.total() > ROW:
        raise FastTTRError(f"the row has at most {ROW} face-up cards, not {counts.total():,}")
    return list(counts.elements())


def counts(advisor: Advisor, line: str) -> str:
    """Note an opponent's numbers of cards and tickets. Then list all that are known."""
    if line:
        _note_counts(advisor, line)
    told = enumerate(zip(advisor.card_counts, advisor.ticket_counts, strict=True))
    rows = [
        (advisor.name_of(seat), *("?" if count is None else count for count in pair))
        for seat, pair in told
        if pair != (None, None)
    ]
    if not rows:
        return f"I know no opponent's counts. Tell me, as in: {_COUNTS_EXAMPLE}"
    return text_table(("Player", ">Cards", ">Tickets"), rows)


def _note_counts(advisor: Advisor, line: str) -> None:
    first, rest = first_word(line)
    player = player_named(advisor, first)
    if player is None and not _COUNT.match(first):
        raise FastTTRError(f"{quoted(first)} is not a player; write {_COUNTS_EXAMPLE}")
    if player is None:
        player, rest = "someone", line  # Enough in a game of two.
    if rest.lower() == "forget":
        advisor.set_counts(player)
    elif rest:
        seat, table = advisor._table.seat_of(player), advisor._table
        known = {"cards": dict(table.card_counts), "tickets": dict(table.ticket_counts)}
        told = _read_counts(rest.lower(), {noun: known[noun].get(seat) for noun in _NOUNS})
        advisor.set_counts(player, **told)


def _read_counts(text: str, known: dict[str, int | None]) -> dict[str, int]:
    """As in `6 cards 3 tickets`, `6 3` or `+2 cards`."""
    found = _COUNT.findall(text)
    misread = FastTTRError(f"I cannot read {quoted(text)}; write {_COUNTS_EXAMPLE}")
    if _COUNT.sub("", text) or len(found) > len(_NOUNS):
        raise misread
    told: dict[str, int] = {}
    for (sign, digits, word), usual in zip(found, _NOUNS, strict=False):
        noun = next((noun for noun in _NOUNS if noun.startswith(word or usual)), None)
        if noun is None or noun in told:
            raise misread
        before = known[noun] if sign else 0
        if before is None:
            raise FastTTRError(f"say how many {noun} they hold first, as in {_COUNTS_EXAMPLE}")
        told[noun] = before + int(sign + digits)
        if told[noun] < 0:
            raise FastTTRError(f"I know of only {before} of their {noun}")
    return told


def _listed(line: str) -> dict[str, int]:
    if set(_SIGN.findall(line)) - {"+"} or _ADDITION.search(line):
        raise FastTTRError("to add or remove cards, start with + or -, as in +1 green -2 red")
    named: Counter[str] = Counter()
    for word, count in words.card_words(line.split()).items():
        named[CARD_NAMES[card_kind(word)]] += count
    return named


def _changes(line: str) -> dict[str, int]:
    """A sign holds until the next one, so `-2 red loco` takes away three cards."""
    _, *parts = _SIGN.split(line)
    changes: Counter[str] = Counter()
    for sign, text in zip(parts[::2], parts[1::2], strict=True):
        if not (named := _listed(text)):
            raise FastTTRError("name a card after each sign, as in +1 green -2 red")
        for name, count in named.items():
            changes[name] += count if sign == "+" else -count
    return changes
