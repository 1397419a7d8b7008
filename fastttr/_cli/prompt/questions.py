"""The entries that ask the advisor something, and a ticket draw from the deal to the choice."""

import argparse
import re
from collections.abc import Callable, Collection
from dataclasses import replace

from fastttr._advice.advisor import Advisor
from fastttr._advice.deck import check_long_kept
from fastttr._advice.forecasts import no_forecast
from fastttr._advice.hand import Payable
from fastttr._advice.players import UnknownPlayersError
from fastttr._base.errors import FastTTRError, quoted
from fastttr._base.text import counted, text_table
from fastttr._board.pieces import kind_of
from fastttr._cli import destinations, notation
from fastttr._cli.output import neighbours_of, neighbours_text
from fastttr._cli.prompt import moves, terminal, words
from fastttr._cli.prompt.saving import Keeper
from fastttr._cli.prompt.terminal import apologise, ask, first_word, tell
from fastttr._game.names import kept_places
from fastttr._rules.cards import cards_text
from fastttr._rules.worth import points_of

# The entry `picture [mine] FILE`.


def write_picture(advisor: Advisor, line: str, keeper: Keeper, args: argparse.Namespace) -> None:
    first, rest = terminal.first_word(line)
    only_mine = first.lower() == "mine"
    name = (rest if only_mine else line) or terminal.ask("File (.svg, .png or .dot): ")
    if keeper.holds(name):
        raise FastTTRError(f"{name} holds this game; name another file")
    destinations.check(args, name)
    advisor.picture(plan=not only_mine, only_mine=only_mine).save(name)
    terminal.tell(f"Wrote {name}.")


# The entries that ask the advisor something, and need to read their line or trim the answer.

_AFFORDABLE_SHOWN = 6
_HINTED_MOVES, _ALL_MOVES = 3, 1000


def afford(advisor: Advisor, line: str) -> object:
    """The routes of my plan, most urgent first, and then those that score most."""
    if line.lower() not in ("", "all"):
        raise FastTTRError(f"afford takes the word all, or nothing; not {quoted(line)}")
    payable = advisor.affordable()
    if not payable:
        return payable
    plan, rules = advisor.plan(), advisor.board.rules
    planned = [step.route for step in (plan.within_trains or plan).routes]
    # The other half of a double serves the plan as well.
    urgency = {frozenset((r.city_a, r.city_b)): rank for rank, r in enumerate(planned)}

    def rank(item: Payable) -> int:
        return urgency.get(frozenset((item.route.city_a, item.route.city_b)), len(planned))

    unlike = {(p.route.city_a, p.route.city_b, kind_of(p.route)): p for p in payable}.values()
    ranked = sorted(
        unlike, key=lambda p: (rank(p), -points_of(p.route, rules), p.pay.get("locomotive", 0))
    )
    in_plan = sum(rank(item) < len(planned) for item in ranked)
    shown = ranked if line else ranked[:_AFFORDABLE_SHOWN]
    rows = [
        (p.route, points_of(p.route, rules), cards_text(p.pay), "yes" if i < in_plan else "")
        for i, p in enumerate(shown)
    ]
    routes = counted(len(ranked), "route")
    lines = [
        f"You can pay for {routes}, {in_plan or 'none'} of them in your plan.",
        text_table(("Route", ">Points", "Pay", "In plan"), rows),
    ]
    if any(item.route.tunnel for item in shown):
        lines.append("A tunnel may ask for more cards.")
    if len(shown) < len(ranked):
        lines.append(f"For the other {len(ranked) - len(shown)}, type: afford all")
    return "\n".join(lines)


def worth(advisor: Advisor, _: str) -> object:
    """Whether to draw. With no games to go by, what a draw is worth if time does not count."""
    deals = advisor._deals(None)
    if deals == 0:
        return advisor.draw_value()
    try:
        return advisor.should_draw(deals=deals)
    except UnknownPlayersError:
        raise
    except FastTTRError as error:
        return f"{advisor.draw_value()}\n{no_forecast(str(error))}"


def card_path(advisor: Advisor, line: str) -> object:
    if line:
        return advisor.card_path(
            *words.two_cities(advisor.board, notation.split(line), lambda *_: True)
        )
    return advisor.card_path(moves.ask_city(advisor, "From: "), moves.ask_city(advisor, "To: "))


def best_play(advisor: Advisor, line: str) -> object:
    if line and not re.fullmatch("[0-9]{1,6}", line):
        raise FastTTRError(f"best takes the number of turns left, or nothing; not {quoted(line)}")
    return advisor.best_play(int(line) if line else None)


def hint(advisor: Advisor, line: str, kept: Collection[int] = ()) -> object:
    """`kept` are the places of the offered tickets that I have chosen already.

    A row that comes with the question is remembered, once it has led to an answer.
    """
    row = moves.read_row(advisor, line) if line else None
    found = advisor.hint(face_up=row, count=_ALL_MOVES)
    still_open = [a for a in found.actions if not kept or {*kept} <= {*kept_places(a.action)}]
    found = replace(found, actions=tuple(still_open[:_HINTED_MOVES] or found.actions[:1]))
    if row is not None:
        advisor.set_face_up(row)
    # The row changes at every turn, so say which one the hint went by.
    return found if advisor.face_up is None else f"{found}\n{moves.row(advisor, '')}"


def likely_tickets(advisor: Advisor, line: str) -> object:
    player = moves.player_named(advisor, line) if line else None
    if line and player is None:
        raise FastTTRError(f"{quoted(line)} is not a player")
    return advisor.likely_tickets(player)


def standings(advisor: Advisor, _: str) -> object:
    table = advisor.standings()
    if not table.unknown_hands:
        return table
    return f"{table}\nTo complete a hand, type: counts WHO 3 tickets, and for each: hold WHO A B"


def reach(advisor: Advisor, _: str) -> str:
    return f"Connected:\n{advisor.groups()}\nOut of reach:\n{advisor.out_of_reach()}"


def neighbours(advisor: Advisor, line: str) -> str:
    board = advisor.board
    wanted = [notation.one_city(board, notation.split(line))] if line else []
    notes = {}
    for state in advisor.all_routes():
        if state.closed:
            notes[state.id] = "closed"
        elif state.owner is not None:
            notes[state.id] = (
                "mine" if state.owner == advisor.seat else advisor.name_of(state.owner)
            )
    return neighbours_text(board, neighbours_of(board, wanted), notes)


# A ticket draw at the prompt, from the deal to the choice.

_MIX = re.compile(r"([0-9]{1,2})(\s*long)?", re.IGNORECASE)
_ASIDES: dict[str, Callable[[Advisor, str], object]] = {
    "hint": hint,
    "cards": moves.cards,
    "row": moves.row,
    "counts": moves.counts,
    "players": moves.players,
    "map": neighbours,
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
    parts = (notation.split(part) for part in line.split(",") if part.strip())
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
        word, rest = ("cards", answer) if moves.is_change(answer) else first_word(answer)
        try:
            if word.lower() == "hint":
                tell(hint(advisor, rest, kept))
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
                if len(notation.split(answer)) < 2:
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
