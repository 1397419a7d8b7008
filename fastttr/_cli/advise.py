"""The prompt of `fastttr advise`: the player tells the advisor what happens at a real table.

Each entry reads its line, and asks for what is missing.
"""

import argparse
import re
import secrets
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import partial
from itertools import repeat
from typing import Any

from fastttr._advice.advisor import Advisor
from fastttr._advice.claims import LOST_COUNT, lost_counts
from fastttr._advice.deck import check_long_kept
from fastttr._base.errors import AmbiguousRouteError, FastTTRError, quoted
from fastttr._base.text import column_table
from fastttr._board.board import Board
from fastttr._board.cards import cards_text
from fastttr._board.constants import FREE, ROW
from fastttr._cli import grammar, holdings, options, passengers, questions, shell, turns
from fastttr._cli.grammar import first_word
from fastttr._cli.questions import CLAUSES, Player, ask_place, player_named, players_like, whose
from fastttr._cli.saving import Autosave, chosen_file
from fastttr._cli.shell import Entry, Shell, Step, apologise, ask, for_advisor, tell
from fastttr._game.names import kept_places

_AFTER_A_PLAYER = (
    "station",
    "hold",
    "drop",
    "unclaim",
    "passengers",
    "counts",
    "buy",
    "set",
    "got",
)
_DURING_A_DRAW = ("hint", "cards", "row", "counts", "waiting", "players", "map", "status")
"""The entries that may be typed while a draw is open. None of them changes its tickets."""
_HOW_TO_KEEP = f"""\
Type a number to keep that ticket, 0 to return the rest, or best for my advice.
At a real table, type your tickets instead (den elp, bos mia, ...), or skip.
You can also type: {", ".join(_DURING_A_DRAW)}."""
_MIX = re.compile(r"([0-9]{1,2})(\s*long)?", re.IGNORECASE)
_COUNT = re.compile(r"\s*([-+]?)\s*([0-9]{1,6})\s*([a-z]*)[\s,]*(?:and\b)?")
_COUNTS_EXAMPLE = "counts ann 6 cards 3 tickets"
_NOUNS = ("cards", "tickets")
_HINTED_MOVES, _ALL_MOVES = 3, 1000


def run(args: argparse.Namespace) -> None:
    args.tickets = args.tickets or args.deck
    file = chosen_file(args.save, args.resume)
    advisor = _new_advisor(args) if args.resume is None else _resumed_advisor(args)
    advisor.deals, advisor.styles = args.deals, args.styles
    saved = advisor.to_dict()
    if args.players not in (None, advisor.players):
        advisor.set_players(args.players)
    AdviseShell(advisor, Autosave(advisor, file, saved), args).run([*advisor.names, *turns.VERBS])


def _new_advisor(args: argparse.Namespace) -> Advisor:
    if args.board is None:
        raise FastTTRError("name a BOARD, or a saved game with --resume")
    names = args.names and args.names.split(",")
    seed = secrets.randbits(32) if args.seed is None else args.seed
    return Advisor(options.read_board(args), args.players, names=names, seed=seed)


def _resumed_advisor(args: argparse.Namespace) -> Advisor:
    if args.names or args.seed is not None:
        raise FastTTRError("a saved game has its own names and seed")
    advisor = Advisor.load(args.resume)
    if args.players and advisor.players not in (None, args.players):
        raise FastTTRError(f"{args.resume} is a game for {advisor.players}; leave --players out")
    options.check_same_board(args, advisor.board)
    return advisor


class AdviseShell(Shell):
    numbered = 9
    unknown_word = "is no number, command or player; try help"

    def __init__(self, advisor: Advisor, autosave: Autosave, args: argparse.Namespace) -> None:
        super().__init__(advisor.board, _ENTRIES, autosave, args)
        self._advisor, self._turns = advisor, turns.Turns(advisor)

    def advisor(self) -> Advisor:
        return self._advisor

    def steps(self) -> Iterator[Step]:
        # Without double routes, and with no games to play, few answers need the number.
        needs_players = self.args.deals or _has_double_routes(self.board)
        if self._advisor.players is None and needs_players:
            yield self._ask_players
        is_new_game = self.args.resume is None and self.board.tickets
        if is_new_game or self._advisor.view().offer:
            yield partial(self.obey, "draw")
        yield partial(self.obey, "help")
        yield from repeat(lambda: self.obey(ask("> ")))

    def tips(self) -> Iterator[str]:
        who = ", ".join(self._advisor.names) or "me, seat1, seat2 and so on,"
        yield "Or claim in one line: WHO A B [COLOUR], as in: me par fra white"
        yield "Follow a turn: WHO takes red blue new green white, WHO draws 2, WHO keeps 2"
        yield "draws is for cards from the deck (me draws red blue), and keeps for tickets."
        if any(route.tunnel for route in self.board.routes):
            yield "For a tunnel that is given up: WHO shows 3 red"
        yield f"WHO is {who} or someone."
        yield from super().tips()
        if choosy := next((t for t in self.board.tickets if len(t.choices) > 1), None):
            yield f"Name a ticket with several choices by its start, as in: hold {choosy.city_a}"
        if self.board.rules.mixed_tickets:
            yield "To be dealt a mix of the two piles, type: draw 1 long"
        if self.board.passengers:
            yield "End a claim with its passengers, as in: take red blue"
        yield from holdings.tips(self.board)

    def obey(self, line: str) -> None:
        """A line may also start with a player, or with a change to my cards."""
        first, rest = first_word(line)
        entry = self.entry_named(first)
        is_entry = entry and (entry.usage or not rest)
        players = {} if is_entry else players_like(self._advisor, first, by_prefix=bool(rest))
        if grammar.is_card_change(line):
            super().obey(f"cards {line}")
        elif not players and first.lower() in ("take", "takes") and self._is_take(rest):
            self._obey_for(self._advisor.seat, line)
        elif players:
            self._obey_for(grammar.meant(quoted(first), players), rest)
        else:
            super().obey(line)

    def _is_take(self, text: str) -> bool:
        """`take` is also the start of `taken`, which a route follows."""
        names_cards = grammar.starts_cards(text)
        return names_cards and not any(
            grammar.names_route(self.board, words) for words in (text, first_word(text)[1])
        )

    def _obey_for(self, player: Player, line: str) -> None:
        word, rest = first_word(line)
        word = "counts" if word.lower() == "has" and rest[:1].isdecimal() else word.lower()
        word = "buy" if word == "buys" else word
        if word in _AFTER_A_PLAYER:
            who = player if isinstance(player, str) else f"seat{player}"
            super().obey(f"{word} {who} {rest}")
        else:
            before, move = self._advisor.view(), self._turns.move(player, line)
            tell(move() if move else _claim(self._advisor, line, player))
            if reminder := turns.cut_short(self._advisor, before, player):
                tell(reminder)

    def _ask_players(self) -> None:
        """A saved game may fit no number until it is corrected, so the answer can wait."""
        while answer := ask("How many are playing (Enter to say later)? "):
            try:
                tell(_players(self._advisor, answer))
            except FastTTRError as error:
                apologise(error)
            else:
                break


def _has_double_routes(board: Board) -> bool:
    return any(len(board.route_ids(route.city_a, route.city_b)) > 1 for route in board.routes)


# Routes, tickets and stations


def _route(advisor: Advisor, text: str) -> grammar.NamedRoute:
    text = text or f"{ask_place(advisor, 'One city: ')}:{ask_place(advisor, 'The other city: ')}"
    return grammar.route(advisor.board, text)


def _claim(advisor: Advisor, line: str, player: Player | None = None) -> object:
    text, after = grammar.clauses(line, *CLAUSES)
    told: dict[str, Any] = {"player": player, "pay": grammar.payment(after)}
    told["take"], rest = holdings.answers(advisor.board, after.get("take", ""))
    if rest:
        told["passengers"] = passengers.taken(advisor.board, rest)
    if "by" in after:
        told["by"] = holdings.way_to_share(advisor.board, after["by"])
    a, b, color, ids = _route(advisor, text)
    try:
        made = advisor.claim(a, b, color, **told) if ids[1:] else advisor.claim_route(*ids, **told)
    except AmbiguousRouteError as error:
        routes = [(advisor.board.routes[i], i) for i in error.routes]
        chosen = shell.choose(routes, [route.color for route, _ in routes])
        made = advisor.claim_route(chosen, **told)
    made = holdings.with_answers_asked(advisor, made, told)
    made = passengers.with_choices_asked(advisor, made, told)
    return f"{made}{passengers.reminder(advisor, made)}"


def _claim_for_opponent(advisor: Advisor, line: str) -> object:
    player, text = whose(advisor, line, grammar.route)
    if player is None and len(advisor.names) > 2:
        answer = ask("Who (Enter for someone)? ")
        player = player_named(advisor, answer or "someone")
        if player is None:
            raise FastTTRError(f"{quoted(answer)} is not one of {', '.join(advisor.names)}")
    return _claim(advisor, text, "someone" if player is None else player)


def _unclaim(advisor: Advisor, line: str) -> object:
    player, text = whose(advisor, line, grammar.route)
    a, b, color, ids = _route(advisor, text)
    if len(ids) == 1:  # If it was named by its id, only its owner tells it from its twin.
        route, owner = advisor.board.routes[ids[0]], int(advisor.owners[ids[0]])
        if owner == FREE:
            raise FastTTRError(f"{route} is not claimed")
        if player is not None and advisor.name_of(player) != advisor.name_of(owner):
            raise FastTTRError(f"{route} is not claimed by {advisor.name_of(player)}")
        a, b, player = route.city_a, route.city_b, owner
    before = advisor.cards
    route = advisor.unclaim(a, b, color, player=player)
    return f"{route} is free again.{_cards_moved(advisor, before)}"


def _hold(advisor: Advisor, line: str) -> object:
    player, text = whose(advisor, line or ask("Ticket: "), grammar.ticket)
    ticket = advisor.hold(*grammar.ticket(advisor.board, text), player=player)
    return f"Held by {advisor.name_of(player)}: {ticket}."


def _drop(advisor: Advisor, line: str) -> object:
    player, text = whose(advisor, line or ask("Ticket: "), grammar.ticket)
    a, b, _ = grammar.ticket(advisor.board, text)
    ticket = advisor.drop(a, b, player=player)
    return f"Dropped {ticket}." if len(ticket.choices) > 1 else f"Dropped {a}–{b}."


def _station(advisor: Advisor, line: str) -> object:
    text, after = grammar.clauses(line or ask("City: "), "pay")
    player, text = whose(advisor, text, grammar.place)
    city, pay, before = grammar.place(advisor.board, text), grammar.payment(after), advisor.cards
    earlier = advisor.view()
    advisor.build_station(city, player=player, pay="auto" if pay is None else pay)
    built = f"A station at {city} for {advisor.name_of(player)}.{_cards_moved(advisor, before)}"
    return "\n".join([built, *lost_counts(earlier, advisor.view())])


def _unstation(advisor: Advisor, line: str) -> object:
    city, before = grammar.place(advisor.board, line or ask("City: ")), advisor.cards
    advisor.remove_station(city)
    return f"No station at {city} now.{_cards_moved(advisor, before)}"


def _players(advisor: Advisor, line: str) -> object:
    rules = advisor.board.rules
    line = line or ask(f"How many are playing ({rules.min_players} to {rules.max_players})? ")
    if not re.fullmatch("[0-9]{1,6}", line):
        raise FastTTRError(f"type the number of players, not {quoted(line)}")
    advisor.set_players(int(line))
    return f"A game for {advisor.players}."


def _undo(advisor: Advisor, _: str) -> object:
    before = advisor.cards
    undone = advisor.undo()
    if advisor.cards in (before, None):
        return undone
    return f"{undone}\nYou hold {cards_text(advisor.cards or {})}."


def _cards_moved(advisor: Advisor, before: dict[str, int] | None) -> str:
    """A further line, if the latest move took cards from my hand or gave some back."""
    if before is None or advisor.cards == before:
        return ""
    if advisor.cards is None:
        return f"\n{LOST_COUNT}"
    if taken := Counter(before) - Counter(advisor.cards):
        return f"\nTaken from your cards: {cards_text(taken)}."
    return f"\nBack in your hand: {cards_text(Counter(advisor.cards) - Counter(before))}."


def _standings(advisor: Advisor, _: str) -> object:
    found = advisor.standings()
    if not found.unknown_hands:
        return found
    return f"{found}\nTo complete a hand, type: counts WHO 3 tickets, and for each: hold WHO A B"


# My hand, the face-up row, and how much each opponent holds


def _cards(advisor: Advisor, line: str) -> str:
    line = line or ask("Your cards, as in 3 red 1 loco, +1 green or none: ")
    if grammar.is_card_change(line):
        advisor.add_cards(grammar.card_changes(line))
    elif line:
        advisor.set_cards(grammar.cards(line))
    if advisor.cards is None:
        return "I do not know your cards."
    return f"You hold {cards_text(advisor.cards)}."


def _row(advisor: Advisor, line: str) -> str:
    if line:
        advisor.set_face_up(None if line.lower() == "forget" else _read_row(advisor, line))
    return turns.row_line(advisor)


def _read_row(advisor: Advisor, line: str) -> list[str | None]:
    """The whole row, or the remembered one with some cards changed."""
    size = 0
    if not grammar.is_card_change(line):
        counts = grammar.cards(line)
    elif advisor.face_up is None:
        raise FastTTRError("name the whole row first, as in: row 2 red 2 blue loco")
    else:
        counts = Counter(filter(None, advisor.face_up))
        counts.update(grammar.card_changes(line))
        size = len(advisor.face_up) if None in advisor.face_up else 0
    if lacking := [name for name, count in counts.items() if count < 0]:
        raise FastTTRError(f"the row does not have that many {lacking[0]} cards")
    if counts.total() > ROW:
        raise FastTTRError(f"the row has at most {ROW} face-up cards, not {counts.total():,}")
    return [*counts.elements(), *[None] * (size - counts.total())]


def _counts(advisor: Advisor, line: str) -> str:
    """Note an opponent's numbers of cards and tickets. Then list all that are known."""
    if line:
        _note_counts(advisor, line)
    seen, counts = advisor.seen_cards, _counts_by_seat(advisor)
    opponents = (seat for seat in counts if seat != advisor.seat)
    seats = [seat for seat in opponents if counts[seat] != (None, None) or seen[seat]]
    if not seats:
        return f"I know no opponent's counts. Tell me, as in: {_COUNTS_EXAMPLE}"
    pairs = (["?" if count is None else count for count in counts[seat]] for seat in seats)
    cards, tickets = zip(*pairs, strict=True)
    known = [cards_text(seen[seat]) if seen[seat] else "" for seat in seats]
    names, shown = list(map(advisor.name_of, seats)), known if any(known) else None
    return column_table({"Player": names, ">Cards": cards, ">Tickets": tickets, "Seen": shown})


def _counts_by_seat(advisor: Advisor) -> dict[int, tuple[int | None, int | None]]:
    return dict(enumerate(zip(advisor.card_counts, advisor.ticket_counts, strict=True)))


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
        known = _counts_by_seat(advisor).get(advisor.seat_of(player), (None, None))
        advisor.set_counts(player, **_read_counts(rest.lower(), known))


def _read_counts(text: str, known: tuple[int | None, int | None]) -> dict[str, int]:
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
        before = known[_NOUNS.index(noun)] if sign else 0
        if before is None:
            raise FastTTRError(f"say how many {noun} they hold first, as in {_COUNTS_EXAMPLE}")
        told[noun] = before + int(sign + digits)
        if told[noun] < 0:
            raise FastTTRError(f"I know of only {before} of their {noun}")
    return told


def _hint(advisor: Advisor, line: str, kept: Collection[int] = ()) -> object:
    """`kept` are the places of the offered tickets that I have chosen already.

    A row that comes with the question is remembered, once it has led to an answer.
    """
    if not line and None in (advisor.face_up or ()):
        tell(turns.row_line(advisor))
        if new := ask("New cards (Enter to go without the row): "):
            turns.refill(advisor, new.lower().removeprefix("new "))
    row = _read_row(advisor, line) if line else None
    found = advisor.hint(face_up=row, count=_ALL_MOVES)
    still_open = [a for a in found.actions if not kept or {*kept} <= {*kept_places(a.action)}]
    found = replace(found, actions=tuple(still_open[:_HINTED_MOVES] or found.actions[:1]))
    if row is not None:
        advisor.set_face_up(row)
    # The row changes at every turn, so say which one the hint went by.
    return found if advisor.face_up is None else f"{found}\n{_row(advisor, '')}"


# A ticket draw, from the deal to the choice


def _draw(prompt: AdviseShell, line: str) -> object:
    """Draw from the seeded deck or, given a list of tickets, take those."""
    advisor = prompt.advisor()
    if line or advisor.pending or not advisor.board.rules.mixed_tickets:
        _open_draw(advisor, line)
        return _answer_draw(prompt)
    tell("At a real table, type your tickets with commas between, or skip.")
    while (answer := ask("Or I deal: how many long tickets (Enter for half)? ")).lower() != "skip":
        try:
            _open_draw(advisor, answer)
        except FastTTRError as error:
            apologise(error)
        else:
            return _answer_draw(prompt)
    return "Later, use draw, offer or hold."


def _open_draw(advisor: Advisor, line: str) -> None:
    if advisor.board.rules.mixed_tickets and (mix := _MIX.fullmatch(line)):
        advisor.draw(int(mix[1]))
    elif line:
        advisor.offer(grammar.tickets(advisor.board, line))
    elif advisor.pending is None:
        advisor.draw()


def _offer(prompt: AdviseShell, line: str) -> object:
    line = line or ask("The tickets, with commas between: ")
    prompt.advisor().offer(grammar.tickets(prompt.board, line))
    return _answer_draw(prompt)


def _answer_draw(prompt: AdviseShell) -> object:
    """Tickets are kept by number, and the rest are offered again from 1, until 0 returns them."""
    advisor = prompt.advisor()
    pending = advisor.pending
    assert pending
    tell(pending)
    tell(_HOW_TO_KEEP)
    left = list(range(len(pending.tickets)))
    kept: list[int] = []
    while left:
        answer = ask("Keep: ")
        word, rest = first_word(f"cards {answer}" if grammar.is_card_change(answer) else answer)
        numbers = grammar.numbers(answer)
        try:
            if word.lower() == "hint":
                tell(_hint(advisor, rest, kept))
            elif prompt.entry_named(word) is shell.HELP:
                tell(_HOW_TO_KEEP)
            elif word.lower() in _DURING_A_DRAW:
                before = advisor.to_dict()
                prompt.obey(answer)
                if advisor.to_dict() != before and (pending.forecast or word.lower() == "players"):
                    # What I have just been told may change the advice that `best` takes.
                    pending = advisor.pending or pending
                    tell(pending.advice)
            elif answer.lower() == "skip":
                advisor.cancel_draw()
                return "The draw is put back. Later, use draw, offer or hold."
            elif answer.lower() == "best":
                return _keep(advisor, list(pending.best.keep))
            elif numbers == [0]:
                return _keep(advisor, kept)
            elif numbers is None:
                if answer.isalpha() or not answer:
                    raise FastTTRError("type a number, best or your tickets; skip goes to the menu")
                return _offer(prompt, answer)
            elif not all(1 <= number <= len(left) for number in numbers):
                raise FastTTRError(f"type a number from 0 to {len(left)}")
            else:
                wanted = kept + [left[number - 1] for number in numbers]
                check_long_kept(advisor.board, [pending.tickets[i].ticket for i in wanted])
                kept, left = wanted, [i for i in left if i not in wanted]
                if left:
                    tell(shell.numbered_lines(pending.tickets[i] for i in left))
        except FastTTRError as error:
            apologise(error)
    return _keep(advisor, kept)


def _keep(advisor: Advisor, indices: list[int]) -> str:
    tickets = advisor.keep(indices)
    return f"Kept: {', '.join(map(str, tickets)) or 'nothing'}."


_ENTRIES = (
    shell.QUIT,
    questions.BOARD,
    questions.MINE,
    questions.FREE,
    for_advisor("claim", "A B [COLOUR] [pay CARDS]", "claim a route for me", _claim),
    for_advisor("taken", "[WHO] A B [COLOUR]", "claim for an opponent", _claim_for_opponent),
    Entry("draw", "[TICKETS]", "draw tickets", _draw),
    questions.STATUS,
    questions.SCORE,
    Entry("offer", "A B, C D, ...", "a draw of real tickets", _offer),
    for_advisor("hold", "[WHO] A B [POINTS]", "add a ticket to a hand", _hold),
    for_advisor(
        "station", "[WHO] CITY [pay CARDS]", "build a station", _station, needs=shell.has_stations
    ),
    for_advisor(
        "cards", "3 red 1 loco | +1 red", "set my cards, or add (+) and remove (-)", _cards
    ),
    for_advisor("row", "CARDS | -red +blue", "set or change the face-up cards", _row),
    for_advisor("new", "CARDS", "name the cards that refilled the row", turns.refill),
    for_advisor("counts", "WHO 6 cards 3 tickets", "say how much an opponent holds", _counts),
    *passengers.ENTRIES,
    *holdings.ENTRIES,
    for_advisor("players", "N", "say how many are playing", _players),
    for_advisor("hint", "[FACE-UP CARDS]", "my best few moves, with their win chances", _hint),
    *questions.OTHERS,
    for_advisor("standings", "", "everybody's score, as far as I know it", _standings),
    shell.PICTURE,
    for_advisor("undo", "", "take back the last move", _undo),
    for_advisor("unclaim", "[WHO] A B [COLOUR]", "take back any claim, and its cards", _unclaim),
    for_advisor("drop", "[WHO] A B", "take back any ticket", _drop),
    for_advisor(
        "unstation",
        "CITY",
        "take back any station, and its cards",
        _unstation,
        needs=shell.has_stations,
    ),
    shell.SAVE,
    shell.HELP,
)
