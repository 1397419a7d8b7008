"""What a further ticket draw is worth."""

from dataclasses import dataclass

import numpy as np

from fastttr._advisor.deck import mixes
from fastttr._advisor.outlook import Outlook
from fastttr._advisor.plan import fitted, whole_hand
from fastttr._base.arrays import Ints
from fastttr._base.errors import FastTTRError
from fastttr._base.results import Result
from fastttr._base.text import counted
from fastttr._base.values import whole_number
from fastttr._base.wrapping import wrapped_lines
from fastttr._game.knowledge import Knowledge
from fastttr._queries.choices import choose_tickets
from fastttr._queries.draws import Draws
from fastttr._queries.samples import distinct_draws, seeded
from fastttr._rules.dealing import draw_terms

_MAX_SAMPLES = 100_000
_MOST_SECONDS_PER_SAMPLE = 5e-5


@dataclass(frozen=True)
class DrawValue(Result):
    """An estimate of what a further draw gains, if I then keep the best and complete my plan.

    Examples
    --------
    >>> value = ttr.Advisor(ttr.load_board("usa")).draw_value(samples=100)
    >>> value.unseen, value.chance_of_loss, value.points > 20
    (30, 0.0, True)
    """

    points: float
    error: float
    """The standard error of `points`."""
    extra_cars: float
    """The mean cars that the kept tickets add to my plan."""
    chance_of_loss: float
    """The share of draws that lose points."""
    samples: int
    unseen: int
    """How many tickets, that I have not seen, the draws were taken from."""
    lower_bound: bool
    """True if replanning my hand, giving up a ticket or a ticket's better choice might gain."""
    long_tickets: int | None = None
    """With two piles, how many tickets of the draw are long."""

    def __str__(self) -> str:
        about = "at least about" if self.lower_bound else "about"
        mix = (
            ""
            if self.long_tickets is None
            else f" with {counted(self.long_tickets, 'long ticket')}"
        )
        return wrapped_lines(
            f"A further draw{mix} is worth {about} {self.points:.1f} ± "
            f"{self.error:.1f} points, for {self.extra_cars:.1f} more cars; it loses points "
            f"{self.chance_of_loss:.0%} of the time.\nEstimated from {self.samples:,} draws of the "
            f"{self.unseen} unseen tickets, with no allowance for turns or for blocking."
        )


def draw_value(
    outlook: Outlook, samples: int, seed: int, long_tickets: int | None, threads: int | None
) -> DrawValue:
    table, terms = outlook.table, draw_terms(outlook.board.rules, opening=False)
    samples = whole_number(samples, "samples", 2, _MAX_SAMPLES)
    drawable = [i for i in table.pile if terms.is_mixed or not table.board.tickets[i].long]
    if not drawable:
        raise FastTTRError("there are no tickets left to draw")
    sizes = mixes(table, terms, long_tickets)
    draws = [_sample(table, short, long, samples, seed) for short, long in sizes]

    whole = whole_hand(outlook)
    held, position, network, exact = fitted(outlook, whole)
    trains, before = outlook.trains, network.cost
    work = Draws(outlook.board, draws[0], position, held, table.seat, table.players)
    # Where exact networks would take too long, each draw is added to the plan as it stands.
    fixed = bool(held) and (not exact or work.effort.usual > _MOST_SECONDS_PER_SAMPLE)
    if fixed:
        position = position.copy()
        position[list(network.routes)] = table.seat
        held, trains, before = [], trains - before, 0
    view = position, held, table.seat, table.players, threads
    choices = [
        choose_tickets(outlook.board, rows, *view, trains=trains, allow_bound=True)
        for rows in draws
    ]
    best = int(np.argmax([choice.points.mean() for choice in choices]))
    choice = choices[best]
    is_rough = fixed or not exact or len(outlook.borrowings) > 1
    return DrawValue(
        float(choice.points.mean()),
        float(choice.points.std(ddof=1) / np.sqrt(samples)),
        float(choice.cost.mean() - before),
        float((choice.points < 0).mean()),
        samples,
        len(set(drawable) - table.returned),
        is_rough or bool(choice.lower_bound.any() or (whole.tickets and not choice.build.all())),
        sizes[best][1] if terms.is_mixed else None,
    )


def _sample(table: Knowledge, short: int, long: int, samples: int, seed: int) -> Ints:
    """[samples, tickets]. Those that I returned come up only when a pile's unseen ones run out."""
    generator, tickets, parts = seeded(seed), table.board.tickets, []
    for is_long, wanted in ((False, short), (True, long)):
        unseen = np.array([i for i in table.unseen if tickets[i].long == is_long], np.int64)
        under = np.array([i for i in table.under_pile if tickets[i].long == is_long], np.int64)
        size = min(wanted, len(unseen))
        parts.append(unseen[distinct_draws(generator, len(unseen), samples, size)])
        parts.append(np.tile(under[: wanted - size], (samples, 1)))
    return np.hstack(parts)
