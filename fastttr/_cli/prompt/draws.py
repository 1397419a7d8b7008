"""A ticket draw at the prompt, from the deal to the choice."""

import re
from collections.abc import Callable

from fastttr._advisor.advisor import Advisor
from fastttr._advisor.deck import check_long_kept
from fastttr._base.errors import FastTTRError
from fastttr._cli import places
from fastttr._cli.prompt import hands, moves, questions, words
from fastttr._cli.prompt.terminal import apologise, ask, first_word, tell

_MIX = re.compile(r"([0-9]{1,2})(\s*long)?", re.IGNORECASE)
_ASIDES: dict[str, Callable[[Advisor, str], object]] = {
    "hint": questions.hint,
    "cards": hands.cards,
    "row": hands.row,
    "counts": hands.counts,
    "players": moves.players,
    "map": questions.neighbours,
    "status": lambda advisor, _: advisor.status(),
}
"""The entries that may be typed while a draw is open. None of them changes its tickets."""


def draw(advisor: Advisor, line: str) -> object:
    """Draw from the seeded deck or, given a list of tickets, take those."""
    if line or advisor.pending or not advisor.board.rules.mixed_tickets:
        _open_draw(advisor, line)
        return answer_draw(advisor)
    tell("At a real table, type your tickets with commas between, or skip.")
    while (answer := ask("Or I deal: how many long tickets (Enter for half)? ")).lower() != "skip":
        try:
            _open_draw(advisor, answer)
        except FastTTRError as error:
            apologise(error)
        else:
            return answer_draw(advisor)
    return "Later, use draw, offer or hold."


def _open_draw(advisor: Advisor, line: str) -> None:
    if advisor.board.rules.mixed_tickets and (mix := _MIX.fullmatch(line)):
        advisor.draw(int(mix[1]))
    elif line:
        _offer(advisor, line)
    elif advisor.pending is None:
        advisor.draw()


def offer(advisor: Advisor, line: str) -> object:
    _offer(advisor, line or ask("The tickets, with commas between: "))
    return answer_draw(advisor)


def _offer(advisor: Advisor, line: str) -> None:
    parts = (places.split(part) for part in line.split(",") if part.strip())
    advisor.offer([words.ticket_words(advisor.board, part) for part in parts])


def answer_draw(advisor: Advisor) -> object:
    """Tickets are kept by number, and the rest are offered again from 1, until 0 returns them."""
    pending = advisor.pending
    assert pending
    tell(pending)
    advised = advisor.to_dict()
    tell("Type a number to keep that ticket, 0 to return the rest, or best for my advice.")
    tell("At a real table, type your tickets instead (den elp, bos mia, ...), or skip.")
    tell(f"You can also type: {', '.join(_ASIDES)}.")
    left = list(range(len(pending.tickets)))
    kept: list[int] = []
    while left:
        answer = ask("Keep: ")
        word, rest = ("cards", answer) if hands.is_change(answer) else first_word(answer)
        try:
            if word.lower() == "hint":
                tell(questions.hint(advisor, rest, kept))
                continue
            if word.lower() in _ASIDES:
                tell(_ASIDES[word.lower()](advisor, rest))
                could_change = pending.forecast or word.lower() == "players"
                if advisor.to_dict() != advised and could_change:
                    # What I have just been told may change the advice that `best` takes.
                    pending, advised = advisor.pending or pending, advisor.to_dict()
                    tell(pending.advice)
                continue
            if answer.lower() == "skip":
                return _skip_draw(advisor)
            if answer.lower() == "best":
                return _kept(advisor, list(pending.best.keep))
            if answer == "0":
                return _kept(advisor, kept)
            numbers = answer.replace(",", " ").split()
            if not all(number.isdecimal() for number in numbers):
                if len(places.split(answer)) < 2:
                    raise FastTTRError("type a number, best or your tickets; skip goes to the menu")
                _offer(advisor, answer)
                return answer_draw(advisor)
            offered = {str(number): i for number, i in enumerate(left, start=1)}
            if not numbers or not set(numbers) <= set(offered):
                raise FastTTRError(f"type a number from 0 to {len(left)}")
            picked = [offered[number] for number in dict.fromkeys(numbers)]
            check_long_kept(advisor.board, [pending.tickets[i].ticket for i in kept + picked])
        except FastTTRError as error:
            apologise(error)
            continue
        kept += picked
        left = [i for i in left if i not in kept]
        for number, i in enumerate(left, start=1):
            tell(f"{number}. {pending.tickets[i]}")
    return _kept(advisor, kept)


def _kept(advisor: Advisor, indices: list[int]) -> str:
    tickets = advisor.keep(indices)
    return f"Kept: {', '.join(map(str, tickets)) or 'nothing'}."


def _skip_draw(advisor: Advisor) -> str:
    advisor.cancel_draw()
    return "The draw is put back. Later, use draw, offer or hold."
