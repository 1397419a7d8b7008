"""What the person is shown before choosing. All of it comes from their own view."""

from collections.abc import Iterator

from fastttr._advisor.status import TicketStatus
from fastttr._base.results import text_table
from fastttr._base.text import counted
from fastttr._cli.play.sitting import Sitting
from fastttr._cli.play.telling import CHOOSING_PHASES
from fastttr._game.narration import command
from fastttr._game.view import View
from fastttr._rules.boarding import passengers_text
from fastttr._rules.cards import cards_text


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
