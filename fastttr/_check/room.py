"""Whether a map has the room, the tickets and the cards for every number of players it takes."""

from collections.abc import Iterator

from fastttr._base.text import counted
from fastttr._board.board import Board
from fastttr._queries.inputs import closes_twins

_FULLEST = 0.9
"""The share of the track that the players' trains may fill. No printed map is above 0.76."""
_FACE_UP = 5


def crowding(board: Board) -> Iterator[str]:
    """A message for each run of player counts whose trains would all but fill the map."""
    trains, was_crowded = board.rules.trains, False
    for players in _player_counts(board):
        track = _track(board, players)
        is_crowded = players * trains > _FULLEST * track
        if is_crowded and not was_crowded:
            has_twins = len(board._routes_by_pair) < len(board.routes)
            are_closed = has_twins and closes_twins(board, players)
            why = " while double routes are closed" if are_closed else ""
            yield (
                f"{players} players have {counted(players * trains, 'train')}, and can claim only "
                f"{counted(track, 'car')} of track{why}; {_remedy(board)}"
            )
        was_crowded = is_crowded


def short_deals(board: Board) -> Iterator[str]:
    """A line for each pile that runs out in the deal, with the fewest players that empty it."""
    rules, long = board.rules, sum(ticket.long for ticket in board.tickets)
    cards = rules.cards_per_color * len(rules.card_colors) + rules.locomotive_cards
    piles = [("train card", cards, rules.starting_cards, _FACE_UP)]
    if board.tickets:  # Routes are often checked before there is a deck.
        regular = len(board.tickets) - (0 if rules.mixed_tickets else long)
        piles.append(("ticket", regular, rules.first_tickets, 0))
        piles.append(("long ticket", long, rules.first_long_tickets, 0))
    for noun, present, each, laid_out in piles:
        for players in _player_counts(board):
            if (needed := players * each + laid_out) > present:
                yield (
                    f"the deal for {players} players takes {counted(needed, noun)}, and the "
                    f"pile has {present:,}"
                )
                break


def _player_counts(board: Board) -> range:
    return range(max(2, board.rules.min_players), board.rules.max_players + 1)


def _track(board: Board, players: int) -> int:
    """The most cars that can be laid. No player may claim two routes between the same cities."""
    most = 1 if closes_twins(board, players) else players
    return sum(
        sum(sorted(board.routes[i].trains for i in ids)[-most:])
        for ids in board._routes_by_pair.values()
    )


def _remedy(board: Board) -> str:
    fitting = min(int(_FULLEST * _track(board, n) / n) for n in _player_counts(board))
    if fitting <= board.rules.last_round_trains:
        return "add routes"
    return f"add routes, or set the rule trains to {fitting:,} or fewer"
