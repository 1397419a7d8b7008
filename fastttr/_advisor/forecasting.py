"""From games played out to the advice on a draw."""

from collections.abc import Sequence

import numpy as np

from fastttr._advisor.draw_value import DrawValue
from fastttr._advisor.forecasts import DrawAdvice, Forecast, KeepForecast, TurnForecast, TurnsLeft
from fastttr._advisor.play_out import Endings, Games
from fastttr._advisor.stand_in import StandIn
from fastttr._base.arrays import Ints
from fastttr._base.errors import FastTTRError
from fastttr._bots.search.keeping import BEST_OTHER
from fastttr._game.actions import DRAW_BLIND, DRAW_TICKETS, KEEP, PASS
from fastttr._game.game import Game
from fastttr._game.narration import command
from fastttr._simulation.intervals import (
    Estimate,
    ShareSums,
    Sums,
    grouped_share,
    mean,
    paired_difference,
)

_FINALISTS = 3
_FIRST_ROUND_SHARE = 0.55


def forecast_keeps(
    start: StandIn, keeps: Sequence[tuple[int, ...]], deals: int | None, seed: int = 0
) -> Forecast:
    """Of equal ways to keep, the earliest is best."""
    games, masks = Games(start, seed), [sum(1 << place for place in keep) for keep in keeps]
    actions = [KEEP + mask for mask in masks]
    games.hurry_unless_experts_can_play(actions)
    has_final = deals is None and len(keeps) > _FINALISTS
    deals = deals or games.affordable_deals(actions, _FIRST_ROUND_SHARE if has_final else 1)
    first = games.play(actions, 0, deals)
    played, luck = list(first.T), 0.0
    leaders = _ranked(played, range(len(keeps)))[:_FINALISTS]
    if has_final:
        finalists = [actions[i] for i in leaders]
        more = games.affordable_deals(finalists, 1 - _FIRST_ROUND_SHARE)
        final = np.vstack([first[:, leaders], games.play(finalists, deals, deals + more)])
        # The others met only the first deals. The finalists show how kind those were.
        luck = first["points"][:, leaders].mean() - final["points"].mean()
        for i, endings in zip(leaders, final.T, strict=True):
            played[i] = endings
    ways = [
        _keep_forecast(keeps[i], masks[i], endings, 0.0 if i in leaders else luck)
        for i, endings in enumerate(played)
    ]
    best, *others = _ranked(played, sorted(leaders))
    return Forecast(
        tuple(ways),
        ways[best],
        ways[others[0]] if others else None,
        _gain(played[best], played[others[0]]) if others else None,
        _turns_left(games.my_turns(played[best])),
        games.assumptions,
    )


def forecast_draw(start: StandIn, by_cars: DrawValue, deals: int | None, seed: int) -> DrawAdvice:
    """Experts always play, since only they would draw later if I do not draw now."""
    game = Game._from_view(start.table.board, start.table.seats, 0, start.view)
    if DRAW_TICKETS not in game.legal_actions():
        raise FastTTRError("the opponents probably hold all the tickets that you have not seen")
    games, actions = Games(start, seed), [BEST_OTHER, DRAW_TICKETS]
    other, drawing = games.play(actions, 0, deals or games.affordable_deals(actions)).T
    gain = _gain(drawing, other)
    return DrawAdvice(
        by_cars,
        gain.value > 0,
        gain,
        _turn_forecast("draw tickets", drawing),
        _turn_forecast(_usual_move(start, game, other["action"]), other),
        _turns_left(games.my_turns(drawing if gain.value > 0 else other)),
        len(other),
        games.assumptions,
    )


def _ranked(played: list[Endings], among: Sequence[int]) -> list[int]:
    return sorted(among, key=lambda i: -played[i]["points"].sum())


def _keep_forecast(keep: tuple[int, ...], mask: int, endings: Endings, luck: float) -> KeepForecast:
    finished, score = endings["offer_done"] & mask == mask, mean(Sums.of(endings["points"]))
    return KeepForecast(
        keep,
        _share(finished),
        _share(finished & (endings["held_failed"] == 0)),
        Estimate(*(float(x - luck) for x in (score.value, score.low, score.high))),
        len(endings),
    )


def _turn_forecast(move: str, endings: Endings) -> TurnForecast:
    score, lead = (mean(Sums.of(endings[name])) for name in ("points", "lead"))
    return TurnForecast(move, _share(endings["all_failed"] == 0), score, lead)


def _usual_move(start: StandIn, game: Game, actions: Ints) -> str:
    """It names only what I can do at the table, and no card or payment that was made up."""
    if np.mean(actions <= DRAW_BLIND) >= 0.5:
        return "take train cards"
    action = int(np.bincount(actions[actions > DRAW_BLIND]).argmax())
    if start.table.cards is None or (action == PASS and PASS not in game.legal_actions()):
        return "build, or take train cards"
    return command(game.board, game._layout, game.view(), action)


def _share(hits: Ints) -> Estimate:
    return grouped_share(ShareSums.of(hits, 1))


def _gain(one: Endings, other: Endings) -> Estimate:
    return paired_difference(Sums.of(one["points"] - other["points"]))


def _turns_left(turns: Ints) -> TurnsLeft:
    return TurnsLeft(*np.quantile(turns, [0.5, 0.1, 0.9], method="nearest").tolist())
