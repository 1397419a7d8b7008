"""The answer: what to claim, how to pay, and how sure the score is."""

from dataclasses import dataclass

from fastttr._base.lines import wrapped
from fastttr._base.results import Result, text_table
from fastttr._board.pieces import Route, Ticket
from fastttr._rules.cards import cards_text
from fastttr._solvers.scope import left_out_lines


@dataclass(frozen=True)
class PaidRoute(Result):
    """A route to claim, with the cards to pay for it.

    Examples
    --------
    >>> puzzle = ttr.Puzzle.from_text("3 1 1  2 0 0 0 0 0 0 0 1  5 A B  3 0 Red A B")
    >>> puzzle.solve().routes[0].pay
    {'red': 2, 'locomotive': 1}
    """

    id: int
    """Its place among the routes of the puzzle or the board, from 0."""
    route: Route
    points: int
    pay: dict[str, int]

    def __str__(self) -> str:
        return wrapped(f"{self.route}: {cards_text(self.pay)}", hanging="  ")


@dataclass(frozen=True)
class BestPlay(Result):
    """The highest score that a hand can reach or, if `proven` is False, the highest found.

    Examples
    --------
    >>> puzzle = ttr.Puzzle.from_text("3 1 1  2 0 0 0 0 0 0 0 1  5 A B  3 0 Red A B")
    >>> play = puzzle.solve()
    >>> play.score, play.proven, len(play.completed)
    (9, True, 1)
    """

    score: int
    proven: bool
    upper_bound: int
    """No play scores more. It equals `score` when that is proven."""
    routes: tuple[PaidRoute, ...]
    completed: tuple[Ticket, ...]
    failed: tuple[Ticket, ...]
    left_out: tuple[str, ...]
    """The bonuses of the board that the score does not count."""
    bonus_points: int
    """The part of the score that is for districts, attractions and the mandala."""

    def __str__(self) -> str:
        doubt = f"not proven best; no play scores over {self.upper_bound}"
        answer = f"Score {self.score}, {'proven best' if self.proven else doubt}."
        rows = [(paid.route, paid.points, cards_text(paid.pay)) for paid in self.routes]
        claims = text_table(("Claim", ">Points", "Pay"), rows) if rows else "Claim nothing."
        notes = []
        for title, tickets in (("Completed", self.completed), ("Failed", self.failed)):
            if tickets:
                notes.append(f"{title}: {', '.join(map(str, tickets))}")
        if self.bonus_points:
            notes.append(f"Of the score, {self.bonus_points} is from the map's own bonuses.")
        if any(paid.route.tunnel for paid in self.routes):
            notes.append("Assumed: no tunnel asks for extra cards.")
        notes += left_out_lines(self.left_out)
        return "\n".join([answer, claims, *(wrapped(note, hanging="  ") for note in notes)])
