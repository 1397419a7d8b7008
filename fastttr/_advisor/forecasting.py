"""From games played out to the advice on a draw."""

import math
from collections.abc import Iterable, Sequence

import numpy as np

from fastttr._advisor.forecasts import DrawAdvice, Forecast, KeepForecast, TurnForecast, TurnsLeft
from fastttr._advisor.play_out import Endings, Games
from fastttr._advisor.stand_in import StandIn
from fastttr._base.arrays import Ints
from fastttr._base.errors import FastTTRError
from fastttr._bots.search.keeping import BEST_OTHER
from fastttr._game.actions import DRAW_BLIND, DRAW_TICKETS, KEEP
from fastttr._game.game import Game
from fastttr._game.narration import command
from fastttr._simulation.intervals import (
    Estimate,
    ShareSums,
    Sums,
    difference,
    grouped_share,
    mean,
    paired_difference,
)

_MOST_FINALISTS = 3
_SHARE_GOING_ON = 1 / 3


def forecast_keeps(start: StandIn, keeps: Sequence[tuple[int, ...]], deals: int | None) -> Forecast:
    """Of equal ways to keep, the earliest is best."""
    actions = [KEEP + _mask(keep) for keep in keeps]
    games = Games(start, actions, seed=0)
    if deals is None:
        played, finalists = _race(games, actions)
    else:
        played, finalists = list(games.play(actions, range(deals)).T), list(range(len(keeps)))
    best, *others = _ranked(played, finalists)
    ways = [
        _keep_forecast(keep, endings, played[best])
        for keep, endings in zip(keeps, played, strict=True)
    ]
    return Forecast(
        options=tuple(ways),
        best=ways[best],
        runner_up=ways[others[0]] if others else None,
        gain=_gain(played[best], played[others[0]]) if others else None,
        turns_left=_turns_left(games.my_turns(played[best])),
        assumptions=games.assumptions,
    )


def forecast_draw(start: StandIn, deals: int | None, seed: int) -> DrawAdvice:
    game = Game._from_view(start.table.board, start.table.seats, 0, start.view)
    if not start.table.pile:
        raise FastTTRError("there are no tickets left to draw")
    if DRAW_TICKETS not in game.legal_actions():
        raise FastTTRError("no tickets are left to draw, if the opponents hold as many as usual")
    actions = [BEST_OTHER, DRAW_TICKETS]
    games = Games(start, actions, seed)
    if deals is None:
        other, drawing = games.play_within_budget(actions, 0).T
    else:
        other, drawing = games.play(actions, range(deals)).T
    gain = _gain(drawing, other)
    lead_gain = _gain(drawing, other, "lead") if start.has_all_routes else None
    pays = gain.value > 0 and (lead_gain is None or lead_gain.value > 0)
    return DrawAdvice(
        draw=pays,
        gain=gain,
        lead_gain=lead_gain,
        drawing=_turn_forecast(start, "draw tickets", drawing),
        other=_turn_forecast(start, _usual_move(start, game, other["action"]), other),
        turns_left=_turns_left(games.my_turns(drawing if pays else other)),
        deals=len(other),
        assumptions=games.assumptions,
    )


def _race(games: Games, actions: list[int]) -> tuple[list[Endings], list[int]]:
    """Each action's endings, and the finalists. Only the leaders of a round get further deals."""
    sizes = [len(actions)]
    while sizes[-1] > _MOST_FINALISTS:
        sizes.append(math.ceil(sizes[-1] * _SHARE_GOING_ON))
    played = list(games.play_within_budget(actions, 0, 1 / len(sizes)).T)
    leaders = list(range(len(actions)))
    for rounds_done, size in enumerate(sizes[1:], start=1):
        leaders = _ranked(played, leaders)[:size]
        first, share = len(played[leaders[0]]), 1 / (len(sizes) - rounds_done)
        more = games.play_within_budget([actions[i] for i in leaders], first, share)
        for i, endings in zip(leaders, more.T, strict=True):
            played[i] = np.concatenate([played[i], endings])
    return played, leaders


def _ranked(played: list[Endings], among: Iterable[int]) -> list[int]:
    return sorted(among, key=lambda i: (-played[i]["points"].sum(), i))


def _mask(keep: tuple[int, ...]) -> int:
    return sum(1 << place for place in keep)


def _keep_forecast(keep: tuple[int, ...], endings: Endings, best: Endings) -> KeepForecast:
    finished = endings["offer_done"] & _mask(keep) == _mask(keep)
    score = _mean(endings["points"])
    if len(endings) < len(best):
        # Its few deals may have been kind or harsh, so go by how far it fell behind on them.
        found = difference(_mean(best["points"]), _gain(best[: len(endings)], endings))
        score = Estimate(found.value, found.low, found.high)
    with_held = finished & (endings["held_failed"] == 0)
    return KeepForecast(keep, _share(finished), _share(with_held), score, len(endings))


def _turn_forecast(start: StandIn, move: str, endings: Endings) -> TurnForecast:
    finish = _share(endings["all_failed"] == 0)
    lead = _mean(endings["lead"]) if start.has_all_routes else None
    return TurnForecast(move, finish, _mean(endings["points"]), lead)


def _usual_move(start: StandIn, game: Game, actions: Ints) -> str:
    """It names only what I can do at the table, and no card or payment that was made up."""
    if start.table.cards is None:
        return "build or take cards"
    if np.mean(actions <= DRAW_BLIND) >= 0.5:
        return "take train cards"
    action = int(np.bincount(actions[actions > DRAW_BLIND]).argmax())
    return command(game.board, game._layout, game.view(), action)


def _mean(points: Ints) -> Estimate:
    return mean(Sums.of(points))


def _share(hits: Ints) -> Estimate:
    return grouped_share(ShareSums.of(hits, 1))


def _gain(one: Endings, other: Endings, field: str = "points") -> Estimate:
    return paired_difference(Sums.of(one[field] - other[field]))


def _turns_left(turns: Ints) -> TurnsLeft:
    return TurnsLeft(*np.quantile(turns, [0.5, 0.1, 0.9], method="nearest").tolist())
