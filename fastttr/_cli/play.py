"""The prompt of `fastttr play`: the bots move, and then the person is shown the table and asked.

A typed move is checked whole before any of it is played.
"""

import argparse
import contextlib
import shlex
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import ClassVar

import fastttr as ttr
from fastttr._advice.advisor import Advisor
from fastttr._advice.map_rules import action_named
from fastttr._advice.spending import payment_for, payments
from fastttr._advice.status import TicketStatus
from fastttr._base.errors import FastTTRError
from fastttr._base.text import column_table, counted
from fastttr._board.cards import CARD_NAMES, cards_text, hand_of, named_cards
from fastttr._board.constants import FREE
from fastttr._board.holdings import RuleAction
from fastttr._board.pieces import kind_of
from fastttr._cli import grammar, holdings, output, questions, shell
from fastttr._cli.against_bots import GameAgainstBots, new_game, resumed_game
from fastttr._cli.narration import CHOOSING_PHASES, result_lines, story, told_step
from fastttr._cli.progress import progress_bar
from fastttr._cli.saving import Autosave, chosen_file
from fastttr._cli.shell import Entry, Shell, Step, ask, has_stations, tell
from fastttr._game.actions import DRAW_BLIND, DRAW_TICKETS, KEEP, PASS, TAKE_FACE_UP
from fastttr._game.assumptions import TURN_CARDS
from fastttr._game.game import Game
from fastttr._game.names import claim_parts, command, objection, rule_action, station_parts
from fastttr._map_rules import MAP_RULES
from fastttr._queries.view import View
from fastttr._rules.cards import payment_cards, price_of_action
from fastttr._rules.paying import own_price

Ways = dict[str, list[int]]
"""The actions of each way to make a move, by its description."""
Cards = Mapping[str, int]

_DUTIES = {"second card": "take a second card first, as in: take deck"}
_HOW_TO_PLAY = "Type take red deck, claim CITY CITY, or draw for tickets; help lists the rest"
_REVIEW_NOW = "Review your turns now? (y/n) "


def run(args: argparse.Namespace) -> None:
    if args.narrate and (args.resume is None or args.save is not None):
        raise FastTTRError("--narrate tells a saved game, so it needs --resume and no --save")
    file = chosen_file(args.save, args.resume)
    match = new_game(args) if args.resume is None else resumed_game(args)
    match.styles = args.styles
    if args.narrate and not match.game.is_over:
        raise FastTTRError("--narrate would give away the bots' secrets; finish the game first")
    autosave = Autosave(match, file, match.to_dict())
    tell(f"A game on {match.game.board.name}. In order of play: {', '.join(match.names)}.")
    if args.narrate:
        output.say_lines("\n".join(story(match.game, match.names)))
    else:
        PlayShell(match, autosave, args).run([grammar.DECK])


class PlayShell(Shell):
    synonyms: ClassVar[Mapping[str, str]] = {**Shell.synonyms, "cards": "look"}
    unknown_word = f"is no command. {_HOW_TO_PLAY}"

    def __init__(
        self, match: GameAgainstBots, autosave: Autosave, args: argparse.Namespace
    ) -> None:
        super().__init__(match.game.board, _ENTRIES, autosave, args)
        self.match, self._game = match, match.game
        self._shown_at: int | None = None
        """How many actions had been played when the screen was last shown."""
        self._has_had_a_turn = False
        self._bot_fault: FastTTRError | None = None

    def advisor(self) -> Advisor:
        return self.match.advisor()

    def steps(self) -> Iterator[Step]:
        while not self._game.is_over:
            yield self._ask if self._game.current_player == self.match.seat else self._move_bot
            if self._bot_fault:  # Asking it again would only fail again.
                raise self._bot_fault
        yield self._finish

    def obey(self, line: str) -> None:
        """A line may also answer a numbered list."""
        is_asked = self._game.phase not in ("turn", "second card")
        if is_asked and (line[:1].isdecimal() or line.lower() in ("best", "all", "none")):
            self.play([_answer(self.match, line)])
        else:
            super().obey(line)

    def play(self, actions: Iterable[int]) -> None:
        for action in actions:
            tell(told_step(self._game, action, self.match.names, [self.match.seat]))

    def require(self, *phases: str) -> None:
        if self._game.phase not in phases:
            raise FastTTRError(_DUTIES.get(self._game.phase, "choose from the numbered list first"))

    def take(self, line: str) -> None:
        self.require("turn", "second card")
        sources = grammar.card_sources(line or ask("Which colour, or deck? "))
        if not 1 <= sum(count for _, count in sources) <= TURN_CARDS:
            raise FastTTRError("name one or two face-up cards or the deck, as in: take red deck")
        turn = self._game.turn
        for source in (name for name, count in sources for _ in range(count)):
            if self._game.turn != turn:
                raise FastTTRError("that card ended your turn, so no other was taken")
            self.play([_take(self.match, source)])

    def keep(self, line: str) -> None:
        self._require_draw()
        self.play([_keep(self.match, line.lower())])

    def advice(self, _: str) -> object:
        self._require_draw()
        return self.advisor().pending

    def hint(self, _: str) -> object:
        return ttr.hint(self._game, styles=self.args.styles, names=self.match.names)

    def look(self, _: str) -> str:
        if self._game.phase != "turn":
            self._shown_at = None  # The open question follows.
        return _table_text(self.match)

    def holdings(self, _: str) -> str:
        return holdings.holdings_text(self.match.view(), list(self.match.names))

    def buy(self, line: str) -> str | None:
        if not line:
            return holdings.on_offer(self.match.view())
        self.require("turn")
        text, after = grammar.clauses(line, "pay")
        labels = (each.action.label for each in holdings.purchases(self._game.board))
        own = action_named(self._game.board, grammar.label(text, labels, "purchase"))
        self.play(_with_fee(self.match, own, grammar.payment(after)))
        return None

    def _require_draw(self) -> None:
        if self._game.phase not in CHOOSING_PHASES:
            raise FastTTRError("no draw is open; type draw to take tickets")

    def _ask(self) -> None:
        if self._shown_at != len(self._game.history):
            self._shown_at = len(self._game.history)
            tell(f"\n{_screen(self.match)}")
            if self._game.phase == "turn" and not self._has_had_a_turn:
                self._has_had_a_turn = True
                tell(f"{_HOW_TO_PLAY}.")
        self.obey(ask("> "))

    def _move_bot(self) -> None:
        try:
            action = self.match.bot_action()
        except FastTTRError as error:
            self._bot_fault = error
        else:
            self.play([action])

    def _finish(self) -> None:
        tell("\n".join(["", *result_lines(self._game, self.match.names)]))
        # Ctrl-C declines the review, or ends it. There is no prompt to go back to.
        with contextlib.suppress(EOFError, KeyboardInterrupt):
            if shell.is_interactive() and ask(_REVIEW_NOW).lower() in ("y", "yes"):
                seat, names, styles = self.match.seat, self.match.names, self.args.styles
                with progress_bar("turns") as progress:
                    review = ttr.review(
                        self._game, seat, styles=styles, names=names, progress=progress
                    )
                tell(review)
        file = shlex.quote(str(self.autosave.path or "FILE"))
        tell("\nFor your win chance at each turn, the better moves and a plot:")
        output.say(f"fastttr review {file} --picture review.svg")


# What the person is shown before choosing. All of it comes from their own view.


def _screen(match: GameAgainstBots) -> str:
    view = match.view()
    if view.phase == "turn":
        return _table_text(match)
    if view.phase == "second card":
        return "\n".join([*_cards(view), "Take a second card."])
    if view.phase in CHOOSING_PHASES:
        return "\n".join([*_cards(view), *_offer(match)])
    return "\n".join([_hand(view), _choices(match), "Type a number."])


def _table_text(match: GameAgainstBots) -> str:
    """The players, the cards and my tickets."""
    view, advisor = match.view(), match.advisor()
    # The person's own turns are counted, as in a review.
    lines = [f"Turn {view.turn // view.players + 1}.", _players(view, match.names)]
    if view.turns_left is not None:
        lines[0] += " This is your last turn."
    elif warning := advisor.last_round_warning():
        lines[0] += f" {warning}"
    lines += [f"Ticket: {status.ticket}: {_progress(status)}" for status in advisor.status()]
    return "\n".join([*lines, *_cards(view)])


def _players(view: View, names: tuple[str, ...]) -> str:
    cities = [[s.city for s in view.stations if s.player == seat] for seat in range(view.players)]
    return column_table(
        {
            "Player": names,
            ">Trains": view.trains,
            ">Route points": view.route_points,
            ">Cards": view.card_counts,
            ">Tickets": view.ticket_counts,
            "Stations": [", ".join(map(str, built)) for built in cities] if view.stations else None,
            **view._seat_counts(),
        }
    )


def _progress(status: TicketStatus) -> str:
    if status.state == "open":
        stations = f" and {counted(len(status.stations), 'station')}" if status.stations else ""
        shortcut = f", or {status.shortcut.cars} with stations" if status.shortcut else ""
        return f"{counted(status.cars or 0, 'car')}{stations} to go{shortcut}"
    return "done" if status.state == "done" else f"impossible, {status.reason}"


def _hand(view: View) -> str:
    return f"You hold {cards_text(view.cards)}."


def _cards(view: View) -> list[str]:
    deck = view.deck_size + sum(view.discards.values())
    return [f"Face up: {', '.join(view.face_up) or 'no cards'}. Left to draw: {deck}.", _hand(view)]


def _offer(match: GameAgainstBots) -> Iterator[str]:
    offer = match.advisor().pending
    assert offer
    for number, item in enumerate(offer.tickets, start=1):
        need = f"impossible, {item.reason}"
        if item.possible:
            need = item.reason or (counted(item.cars, "car") if item.cars else "already done")
        yield f"{number}. {item.ticket}{', long' if item.ticket.long else ''}: {need}"
    yield (
        f"Keep at least {offer.keep_at_least}. Type their numbers, as in 1 2. "
        "Or type advice to compare them, or best to take that advice."
    )


def _choices(match: GameAgainstBots) -> str:
    game, view = match.game, match.view()
    moves = (command(game.board, game._layout, view, action) for action in game.legal_actions())
    return shell.numbered_lines(f"{words[0].upper()}{words[1:]}" for words in moves)


# From a typed move to the game's actions


def _claim(match: GameAgainstBots, line: str) -> list[int]:
    board = match.game.board
    text, after = grammar.clauses(line or ask("Route: "), "pay", "by")
    if "by" in after:
        ids, way = grammar.route(board, text).ids, holdings.way_to_share(board, after["by"])
        route = next((i for i in ids if match.game.owners[i] != FREE), ids[0])
        return _with_fee(match, action_named(board, way, route), grammar.payment(after))
    routes, pay = _open_routes(match, grammar.route(board, text).ids), grammar.payment(after)
    ways: Ways = {}
    refusals = []
    for route in routes:
        try:
            if needs := match.view()._needs_for(route, match.seat):
                raise FastTTRError(
                    f"{board.routes[route]} needs {needs}; type buy to see the offer"
                )
            # The advisor knows why a claim is against the rules, and can say so by name.
            match.advisor().claim_route(route, pay=pay)
        except FastTTRError as error:
            refusals.append(error)
        else:
            found = _ways_to_claim(match, route, pay)
            ways |= {f"{board.routes[route]} with {how}": way for how, way in found.items()}
    if len(refusals) == len(routes):
        raise refusals[0]
    if not ways:
        wanted = " or ".join(str(board.routes[route]) for route in routes)
        cards = match.view().cards if pay is None else named_cards(hand_of(pay))
        raise FastTTRError(f"you cannot pay for {wanted} with {cards_text(cards)}")
    return shell.choose(list(ways.items()))  # A move cannot be taken back, so no way is guessed.


def _with_fee(match: GameAgainstBots, own: RuleAction, pay: Cards | None) -> list[int]:
    """The actions that make a purchase, or claim a route beside its owner."""
    game, view, layout = match.game, match.view(), match.game._layout
    numbers = range(layout.first_rule_action, game.action_count)
    meant = {n: each for n in numbers if (each := rule_action(game.board, layout, n))}
    ways = [number for number, each in meant.items() if each.action == own.action]
    if not (legal := [number for number in ways if number in game.legal_actions()]):
        raise FastTTRError(objection(game.board, layout, view, ways[-1]).partition(" (phase")[0])
    price = own_price(price_of_action(game.board, own.action), view._set_size(view.seat))
    cards = named_cards(hand_of(pay or payment_for(price, hand_of(view.cards)) or {}))
    if not meant[legal[0]].with_sets and cards == {"locomotive": own.action.fee}:
        return legal[:1]
    laid = _laid_one_by_one(game, legal[-1], cards) if meant[legal[-1]].with_sets else None
    if laid is None:
        raise FastTTRError(f"you cannot pay for {own.action.label} with {cards_text(cards)}")
    if pay is not None:
        return laid
    return shell.choose(
        [(f"with {cards_text(cards)}", laid), ("with cards that you pick one by one", laid[:1])]
    )


def _station(match: GameAgainstBots, line: str) -> list[int]:
    game, view = match.game, match.view()
    text, after = grammar.clauses(line or ask("City: "), "pay")
    city, pay = grammar.place(game.board, text), grammar.payment(after)
    match.advisor().build_station(city, pay=pay)
    price = view._station_price(view.seat)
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
    return shell.choose(list(_plain_ways(costs, pay).items()))


def _open_routes(match: GameAgainstBots, ids: list[int]) -> list[int]:
    """One of each kind among these routes. If none is open, one that is not."""
    free = {state.id for state in match.advisor().free_routes()}
    kinds = {kind_of(match.game.board.routes[i]): i for i in reversed(ids) if i in free}
    return sorted(kinds.values()) or ids[:1]


def _ways_to_claim(match: GameAgainstBots, route: int, pay: Cards | None) -> Ways:
    game, layout = match.game, match.game._layout
    legal = game.legal_actions()
    own = range(layout.first_claim[route], layout.first_claim[route + 1])
    costs = {action: claim_parts(layout, action)[1] for action in legal if action in own}
    if ways := _plain_ways(costs, pay):
        return ways
    for action in legal:
        is_set_claim = layout.first_set_claim <= action < layout.first_lay
        if is_set_claim and layout.set_routes[action - layout.first_set_claim] == route:
            cards = pay or payments(match.view())[route]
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


def _take(match: GameAgainstBots, source: str) -> int:
    row, legal = match.view().face_up, match.game.legal_actions()
    if DRAW_BLIND not in legal and source == grammar.DECK:
        raise FastTTRError("the deck and the discards are empty")
    if min(legal) > DRAW_BLIND:
        raise FastTTRError("the deck and the discards are empty, so no card can be taken")
    if source == grammar.DECK:
        return DRAW_BLIND
    if source not in row:
        raise FastTTRError(f"no {source} card is face up; the row is {', '.join(row)}")
    if TAKE_FACE_UP + row.index(source) not in legal:
        raise FastTTRError("a face-up locomotive cannot be the second card")
    return TAKE_FACE_UP + row.index(source)


def _draw_tickets(match: GameAgainstBots, _: str) -> list[int]:
    if DRAW_TICKETS not in match.game.legal_actions():
        raise FastTTRError("there are no tickets left to draw")
    return [DRAW_TICKETS]


def _pass(match: GameAgainstBots, _: str) -> list[int]:
    if PASS not in match.game.legal_actions():
        raise FastTTRError("only a player with nothing else to do may pass")
    return [PASS]


def _answer(match: GameAgainstBots, line: str) -> int:
    """The action for the numbers that were typed: tickets to keep, or one of a list of choices."""
    if match.game.phase in CHOOSING_PHASES:
        return _keep(match, line.lower())
    choices = {str(n): action for n, action in enumerate(match.game.legal_actions(), start=1)}
    if line not in choices:
        raise FastTTRError(f"type a number from 1 to {len(choices)}")
    return choices[line]


def _keep(match: GameAgainstBots, line: str) -> int:
    advisor = match.advisor()
    offer = advisor.pending
    assert offer
    offered = range(1, len(offer.tickets) + 1)
    if line == "best":
        numbers = [place + 1 for place in offer.best.keep]
    elif line == "all":
        numbers = list(offered)
    elif line in ("0", "none"):
        numbers = []
    else:
        numbers = grammar.numbers(line) or [0]
    if not set(numbers) <= set(offered):
        raise FastTTRError(f"type the tickets to keep, by their numbers from 1 to {len(offered)}")
    kept = [number - 1 for number in numbers]
    advisor.keep(sorted(kept))  # It refuses too few, or too many long ones.
    return KEEP + sum(1 << place for place in kept)


def _whole_turn(
    actions: Callable[[GameAgainstBots, str], list[int]],
) -> Callable[[PlayShell, str], None]:
    def take_turn(prompt: PlayShell, line: str) -> None:
        prompt.require("turn")
        prompt.play(actions(prompt.match, line))

    return take_turn


_ENTRIES = (
    Entry("take", "CARD [CARD]", "take face-up cards by colour, or say deck", PlayShell.take),
    Entry("claim", "A B [COLOUR] [pay CARDS]", "claim a route", _whole_turn(_claim)),
    Entry("draw", "", "draw tickets", _whole_turn(_draw_tickets)),
    Entry("keep", "NUMBERS", "keep tickets of a draw", PlayShell.keep),
    Entry("station", "CITY [pay CARDS]", "build a station", _whole_turn(_station), has_stations),
    Entry("pass", "", "pass, if nothing else can be done", _whole_turn(_pass)),
    Entry("look", "", "show the players, the cards and my tickets", PlayShell.look),
    Entry(
        "buy",
        "[NAME] [pay CARDS]",
        "buy before my move, or list the offer",
        PlayShell.buy,
        holdings.purchases,
    ),
    *(
        Entry(rule.name, "", f"show the {rule.name}", PlayShell.holdings, rule.is_used)
        for rule in MAP_RULES
        if rule.counts
    ),
    Entry("hint", "", "my best few moves, with their chances and reasons", PlayShell.hint),
    Entry("advice", "", "compare the tickets of my draw", PlayShell.advice),
    questions.STATUS,
    *questions.OTHERS,
    questions.MINE,
    questions.FREE,
    questions.BOARD,
    questions.SCORE,
    shell.PICTURE,
    shell.SAVE,
    shell.HELP,
    shell.QUIT,
)
