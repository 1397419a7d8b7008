"""The prompt of `fastttr play`: the bots move, and then the person is shown the table and asked."""

import argparse
import contextlib
import shlex
from collections.abc import Iterable, Iterator
from itertools import repeat

from fastttr._advice.hint import hint
from fastttr._advice.review import review
from fastttr._advice.status import TicketStatus
from fastttr._base.errors import FastTTRError, quoted
from fastttr._base.text import counted, text_table
from fastttr._cli import notation, output
from fastttr._cli.play import moves
from fastttr._cli.play.sitting import Sitting
from fastttr._cli.play.telling import CHOOSING_PHASES, result_lines, told_step
from fastttr._cli.progress import progress_bar
from fastttr._cli.prompt import terminal
from fastttr._cli.prompt.questions import write_picture
from fastttr._cli.prompt.saving import Keeper
from fastttr._cli.prompt.session import ENTRIES
from fastttr._cli.prompt.terminal import run_steps
from fastttr._game.names import command
from fastttr._game.view import View
from fastttr._rules.cards import cards_text
from fastttr._rules.passengers import passengers_text

# What the person is shown before choosing. All of it comes from their own view.


def screen(sitting: Sitting) -> str:
    view = sitting.view()
    if view.phase == "turn":
        return table_text(sitting)
    if view.phase == "second card":
        return "\n".join([*_cards(view), "Take a second card."])
    if view.phase in CHOOSING_PHASES:
        return "\n".join([*_cards(view), *_offer(sitting)])
    return "\n".join([_hand(view), *_choices(sitting)])


def table_text(sitting: Sitting) -> str:
    """The players, the cards and my tickets."""
    view, advisor = sitting.view(), sitting.advisor()
    lines = [f"Turn {view.turn + 1}.", _players(view, sitting.names)]
    if view.turns_left is not None:
        lines[0] += " This is your last turn."
    elif warning := advisor.last_round_warning():
        lines[0] += f" {warning}"
    lines += [f"Ticket: {status.ticket}: {_progress(status)}" for status in advisor.status()]
    return "\n".join([*lines, *_cards(view)])


def waiting_text(view: View) -> str:
    return f"Waiting: {', '.join(map(str, view.waiting or ())) or 'no passengers'}."


def _players(view: View, names: tuple[str, ...]) -> str:
    headers = ["Player", ">Trains", ">Route points", ">Cards", ">Tickets"]
    columns: list[tuple[object, ...]] = [names, view.trains, view.route_points]
    columns += [view.card_counts, view.ticket_counts]
    if view.stations:
        headers.append("Stations")
        cities = ([s.city for s in view.stations if s.player == i] for i in range(view.players))
        columns.append(tuple(", ".join(map(str, built)) for built in cities))
    if view.passengers:
        headers.append("Passengers")
        columns.append(tuple(map(passengers_text, view.passengers)))
    return text_table(headers, zip(*columns, strict=True))


def _progress(status: TicketStatus) -> str:
    if status.state == "open":
        return f"{counted(status.cars or 0, 'car')} to go"
    return "done" if status.state == "done" else f"impossible, {status.reason}"


def _hand(view: View) -> str:
    return f"You hold {cards_text(view.cards)}."


def _cards(view: View) -> list[str]:
    deck = view.deck_size + sum(view.discards.values())
    return [f"Face up: {', '.join(view.face_up) or 'no cards'}. Left to draw: {deck}.", _hand(view)]


def _offer(sitting: Sitting) -> Iterator[str]:
    offer = sitting.advisor().pending
    assert offer
    for number, item in enumerate(offer.tickets, start=1):
        need = f"impossible, {item.reason}"
        if item.possible:
            need = counted(item.cars, "car") if item.cars else "already done"
        yield f"{number}. {item.ticket}{', long' if item.ticket.long else ''}: {need}"
    yield (
        f"Keep at least {offer.keep_at_least}. Type their numbers, as in 1 2. "
        "Or type advice to compare them, or best to take that advice."
    )


def _choices(sitting: Sitting) -> Iterator[str]:
    game, view = sitting.game, sitting.view()
    for number, action in enumerate(game.legal_actions(), start=1):
        words = command(game.board, game._layout, view, action)
        yield f"{number}. {words[0].upper()}{words[1:]}"
    yield "Type a number."


# The prompt of `fastttr play`: the bots move, and then the person is asked for a line.

_WHOLE_TURNS = {
    "claim": moves.claim,
    "station": moves.station,
    "draw": moves.draw_tickets,
    "pass": moves.pass_turn,
}
_QUESTION_WORDS = (
    *("status", "plan", "afford", "path", "map", "mine", "free", "board", "score"),
    *("worth", "reach", "rescue", "best", "likely"),
)
_ADVISOR_ENTRIES = {entry.word: entry for entry in ENTRIES}
_QUESTIONS = {word: _ADVISOR_ENTRIES[word] for word in _QUESTION_WORDS}
_MENU = {
    "take": ("CARD [CARD]", "take face-up cards by colour, or say deck"),
    "claim": ("A B [COLOUR] [pay CARDS]", "claim a route"),
    "draw": ("", "draw tickets"),
    "keep": ("NUMBERS", "keep tickets of a draw"),
    "station": ("CITY [pay CARDS]", "build a station"),
    "pass": ("", "pass, if nothing else can be done"),
    "look": ("", "show the players, the cards and my tickets"),
    "passengers": ("", "show where passengers are waiting"),
    "hint": ("", _ADVISOR_ENTRIES["hint"].about),
    "advice": ("", "compare the tickets of my draw"),
    **{word: (entry.usage, entry.about) for word, entry in _QUESTIONS.items()},
    **{w: (_ADVISOR_ENTRIES[w].usage, _ADVISOR_ENTRIES[w].about) for w in ("picture", "save")},
    "help": ("", "show this menu"),
    "quit": ("", "exit; the game can be resumed"),
}
_SYNONYMS = {"exit": "quit", "q": "quit", "?": "help", "tickets": "status", "cards": "look"}
_DUTIES = {"second card": "take a second card first, as in: take deck"}
_HOW_TO_PLAY = "Type take red deck, claim CITY CITY, or draw for tickets; help lists the rest."
_REVIEW_NOW = "Review your turns now? (y/n) "


class Session:
    def __init__(self, sitting: Sitting, keeper: Keeper, args: argparse.Namespace) -> None:
        self._sitting, self._keeper, self._args = sitting, keeper, args
        self._game = sitting.game
        self._shown_at: int | None = None
        """How many actions had been played when the screen was last shown."""
        self._has_had_a_turn = False
        self._bot_fault: FastTTRError | None = None
        self._file: str | None = args.save or args.resume

    def run(self) -> None:
        board = self._game.board
        terminal.prepare([*board.cities, *board.countries, *self._words(), "deck"])
        run_steps(self._keeper, repeat(self._step))
        if self._bot_fault:
            raise self._bot_fault

    def _step(self) -> bool:
        """False when it is time to leave."""
        if self._game.is_over:
            self._finish()
            return False
        if self._game.current_player != self._sitting.seat:
            return self._move_bot()
        if self._shown_at != len(self._game.history):
            self._shown_at = len(self._game.history)
            terminal.tell(f"\n{screen(self._sitting)}")
            if self._game.phase == "turn" and not self._has_had_a_turn:
                self._has_had_a_turn = True
                terminal.tell(_HOW_TO_PLAY)
        return self._obey(terminal.ask("> "))

    def _finish(self) -> None:
        terminal.tell("\n".join(["", *result_lines(self._game, self._sitting.names)]))
        # Ctrl-C declines the review, or ends it. There is no prompt to go back to.
        with contextlib.suppress(EOFError, KeyboardInterrupt):
            if terminal.is_interactive() and terminal.ask(_REVIEW_NOW).lower() in ("y", "yes"):
                seat, styles = self._sitting.seat, self._args.styles
                with progress_bar("turns") as progress:
                    reviewed = review(self._game, seat, styles=styles, progress=progress)
                terminal.tell(reviewed)
        file = shlex.quote(self._file or "FILE")
        terminal.tell("\nFor your win chance at each turn, the better moves and a plot:")
        output.say(f"fastttr review {file} --picture review.svg")

    def _move_bot(self) -> bool:
        try:
            action = self._sitting.bot_action()
        except FastTTRError as error:  # Asking it again would only fail again.
            self._bot_fault = error
            return False
        self._play([action])
        return True

    def _play(self, actions: Iterable[int]) -> None:
        sitting = self._sitting
        for action in actions:
            terminal.tell(told_step(self._game, action, sitting.names, [sitting.seat]))

    def _obey(self, line: str) -> bool:
        if not line:
            return True
        is_asked = self._game.phase not in ("turn", "second card")
        if is_asked and (line[0].isdecimal() or line.lower() in ("best", "all", "none")):
            self._play([moves.answer(self._sitting, line)])
            return True
        first, rest = terminal.first_word(line)
        word = self._word_meant(first)
        if rest and not _MENU[word][0]:
            raise FastTTRError(f"{word} takes nothing after it; nothing was played")
        if word == "take":
            self._take(rest or terminal.ask("Which colour, or deck? "))
        elif word == "keep":
            self._require_draw()
            self._play([moves.answer(self._sitting, rest)])
        elif word in _WHOLE_TURNS:
            self._require("turn")
            self._play(_WHOLE_TURNS[word](self._sitting, rest))
        elif word == "save":
            file = rest or terminal.ask("File: ")
            self._keeper.name_file(file)
            self._file = file
        elif word == "picture":
            write_picture(self._sitting.advisor(), rest, self._keeper, self._args)
        elif word != "quit":
            terminal.tell(self._answer(word, rest))
        return word != "quit"

    def _take(self, line: str) -> None:
        self._require("turn", "second card")
        turn = self._game.turn
        for source in moves.sources(line):
            if self._game.turn != turn:
                raise FastTTRError("that card ended your turn, so no other was taken")
            self._play([moves.take(self._sitting, source)])

    def _answer(self, word: str, rest: str) -> object:
        sitting = self._sitting
        if word in _QUESTIONS:
            run = _QUESTIONS[word].run
            assert run
            return run(sitting.advisor(), rest)
        if word == "hint":
            return hint(self._game, styles=self._args.styles)
        if word == "advice":
            self._require_draw()
            return sitting.advisor().pending
        if word == "passengers":
            return waiting_text(sitting.view())
        if word == "look":
            self._shown_at = self._shown_at if self._game.phase == "turn" else None
            return table_text(sitting)
        rows = [(f"{word} {_MENU[word][0]}", _MENU[word][1]) for word in self._words()]
        return f"{text_table(('Type', 'To'), rows)}\nAny unique start of a word or a name will do."

    def _require(self, *phases: str) -> None:
        if self._game.phase not in phases:
            raise FastTTRError(_DUTIES.get(self._game.phase, "choose from the numbered list first"))

    def _require_draw(self) -> None:
        if not self._sitting.view().offer or self._game.phase == "opening mix":
            raise FastTTRError("no draw is open; type draw to take tickets")

    def _words(self) -> list[str]:
        """Those that mean something on this board."""
        board = self._game.board
        lacking = [] if board.rules.stations else ["station", "rescue"]
        lacking += [] if board.passengers else ["passengers"]
        return [word for word in _MENU if word not in lacking]

    def _word_meant(self, typed: str) -> str:
        word = _SYNONYMS.get(typed.lower(), typed.lower())
        if word in _MENU:
            return word
        if found := {other: other for other in self._words() if other.startswith(word)}:
            return notation.meant(quoted(typed), found)
        raise FastTTRError(f"{quoted(typed)} is no command. {_HOW_TO_PLAY.removesuffix('.')}")
