"""An offer whose advice comes from games played out. They wait until the advice is read."""

from __future__ import annotations

from dataclasses import fields, replace
from functools import cached_property
from typing import Any

from fastttr._advice.forecasts import Forecast, finishing, no_forecast, numbered
from fastttr._advice.offers import Offer, Option, advise_offer
from fastttr._advice.players import NO_PLAYERS, require_players
from fastttr._advice.reach import Reach
from fastttr._base.errors import FastTTRError
from fastttr._base.results import plain_values
from fastttr._base.text import counted
from fastttr._board.pieces import Ticket
from fastttr._queries.view import View

_ADVICE = ("best", "give_up", "reason")
_SAFE = 0.9
"""A chance of finishing that needs no warning."""


def offer_at(view: View, deals: int | None) -> Offer:
    if deals:
        require_players(view, "how the game goes on")
    by_cars = advise_offer(Reach(view))
    if deals == 0:
        return by_cars
    # Leaving the fields of the advice unset lets the properties below fill them in.
    offer = object.__new__(PlayedOffer)
    facts = (field.name for field in fields(Offer) if field.name not in _ADVICE)
    vars(offer).update({name: getattr(by_cars, name) for name in facts})
    vars(offer).update(_view=view, _deals=deals, _by_cars=by_cars)
    return offer


class PlayedOffer(Offer):
    """So a program that only tracks a game neither plays any games out nor compiles the bots."""

    # `dataclasses.replace` makes one that has its advice, and no table to play from.
    _view: View | None = None
    _deals: int | None = None
    _by_cars: Offer | None = None

    @property
    def by_cars(self) -> Offer:
        return self._by_cars or self

    @cached_property
    def _played(self) -> tuple[Forecast | None, str | None]:
        from fastttr._advice.forecasts import forecast_keeps
        from fastttr._advice.start import start_from

        if self._view is None:
            return None, None
        if self._view.players is None:
            return None, NO_PLAYERS
        try:
            start = start_from(self._view)
        except FastTTRError as error:
            return None, str(error)
        return forecast_keeps(start, [option.keep for option in self.options], self._deals), None

    @property
    def forecast(self) -> Forecast | None:
        return self._played[0]

    @property
    def why_no_forecast(self) -> str | None:
        return self._played[1]

    @cached_property
    def best(self) -> Option:
        keep = (self.forecast or self.by_cars).best.keep
        return next(option for option in self.options if option.keep == keep)

    @cached_property
    def give_up(self) -> tuple[Ticket, ...]:
        if self._view is None or self.best == self.by_cars.best:
            return self.by_cars.give_up
        kept = tuple(self._view.offer[i] for i in self.best.keep)
        forced = replace(self._view, offer=kept, must_keep=len(kept))
        return advise_offer(Reach(forced)).give_up if kept else ()

    @cached_property
    def reason(self) -> str:
        if self.forecast is None:
            return f"{self.by_cars.reason} {no_forecast(str(self.why_no_forecast))}"
        kept = ", ".join(str(self.tickets[i].ticket) for i in self.best.keep) or "nothing"
        sentences = [f"Keep {kept}.", self.forecast.verdict]
        if self.give_up:
            sentences.append(f"Your trains will not also do {', '.join(map(str, self.give_up))}.")
        if self.best != self.by_cars.best:
            way = self.forecast.options[self.options.index(self.by_cars.best)]
            risk = f", but you {finishing(way)}" if way.finish.value < _SAFE else ""
            sentences.append(f"By cars alone, {numbered(way.keep)} would be best{risk}.")
        most_long = self._view.board.rules.most_long_kept if self._view else len(self.tickets)
        if sum(offered.ticket.long for offered in self.tickets) > most_long:
            sentences.append(f"At most {counted(most_long, 'long ticket')} may be kept.")
        return " ".join(sentences)

    def to_dict(self) -> dict[str, Any]:
        played = {"forecast": plain_values(self.forecast), "why_no_forecast": self.why_no_forecast}
        return super().to_dict() | played
