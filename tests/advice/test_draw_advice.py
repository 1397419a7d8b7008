"""Advice on a draw, from games played out. Nothing here depends on how well the expert plays."""

import json
import pickle
import shlex
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest

import fastttr as ttr
from fastttr._advice import offers
from fastttr._advice.forecasts import _playout_for
from fastttr._advice.guesses import start_from
from fastttr._bots.search.rollouts import MEMORY
from fastttr._cli.main import main
from fastttr._game.actions import KEEP
from fastttr._game.assumptions import _likely_cards
from fastttr._rules.scoring import QUICKLY
from fastttr._runtime.records import record_of
from tests.helpers import without_programs
from tests.twins import scoring

MY_PATH = ["Portland", "Seattle", "Helena", "Duluth", "Toronto", "Montreal", "Boston", "New York"]
HER_PATH = [
    *("Vancouver", "Calgary", "Winnipeg", "Helena", "Salt Lake City", "Portland"),
    *("San Francisco", "Los Angeles", "El Paso", "Dallas", "Little Rock"),
]
DONE, FAR, NEAR = ("Seattle", "New York"), ("Boston", "Miami"), ("Denver", "El Paso")


def build(advisor, cities, player):
    for a, b in pairwise(cities):
        advisor.claim_route(advisor.board.route_ids(a, b)[0], player=player)


@pytest.fixture
def near_the_end(usa):
    """I have 15 trains and hardly a card. Ann has 3 trains, and the cards to use them."""
    advisor = ttr.Advisor(usa, names=["Me", "Ann"])
    build(advisor, MY_PATH, "Me")
    advisor.claim("Duluth", "Winnipeg")
    build(advisor, HER_PATH, "Ann")
    advisor.set_cards({"red": 1})
    advisor.set_counts("Ann", cards=12)
    assert (advisor.trains(), advisor.trains("Ann")) == (15, 3)
    return advisor


def midgame(board, players=2):
    whole = ttr.simulate(board, ["hoarder"] * players, 1).replay(0)
    game = ttr.Game(board, players, whole.seed)
    while game.turn < whole.turn // 2 or game.phase != "turn":
        game.step(whole.history[len(game.history)])
    return game


def test_tickets_that_fit_my_trains_but_not_my_turns_are_returned(near_the_end):
    offer = near_the_end.offer([DONE, FAR, NEAR], deals=20)
    assert (offer.by_cars.best.keep, offer.by_cars.best.cars) == ((0, 1, 2), 14)
    assert offer.options == offer.by_cars.options
    assert offer.best.keep == offer.forecast.best.keep == (0,)
    ways = {way.keep: way for way in offer.forecast.options}
    assert ways[0,].finish.value == 1 and ways[0, 1, 2].finish.value < 0.4
    assert ways[0,].score.value == max(way.score.value for way in ways.values())
    assert offer.forecast.turns_left.likely <= 4
    assert "By cars alone, 1 + 2 + 3 would be best, but you finish" in offer.reason


def test_in_the_last_round_the_figures_are_certain(near_the_end):
    near_the_end.claim("Dallas", "Houston", player="Ann")
    advice = near_the_end.should_draw(deals=4)
    assert advice.turns_left.most == 0
    forecast = near_the_end.offer([DONE, FAR], deals=4).forecast
    now = near_the_end.score().total
    found = [(way.finish.value, way.score.low, way.score.high) for way in forecast.options]
    assert found == [(1, now + 22, now + 22), (0, now - 12, now - 12), (0, now + 10, now + 10)]
    assert "no further turn" in forecast.verdict


def test_a_draw_is_advised_only_when_its_tickets_pay(usa, near_the_end):
    near_the_end.claim("Dallas", "Houston", player="Ann")
    position = near_the_end.to_dict()
    del position["pile"], position["board"]
    for ticket, points in ((DONE, 9), (FAR, -9)):
        board = usa.replace(tickets=[(*ticket, 9)] * 12)
        advice = ttr.Advisor.from_dict(board, position).should_draw(deals=4)
        # Three that are done, or one that is not, against a route of one car at most.
        assert advice.gain.value in ((27, 26) if points > 0 else (-9, -10))
        assert advice.draw == (points > 0) == str(advice).startswith("Yes")


def test_endings_agree_with_plain_scoring(usa):
    advisor = ttr.Advisor.from_game(midgame(usa, 3))
    advisor.draw()
    start, held = start_from(advisor.view()), len(advisor.status())
    offered, me = [card.id for card in start.view.offer], advisor.seat
    playout, _ = _playout_for(start, [KEEP + 7], seed=1)
    for deal in range(7):
        [[ending]] = playout.play([KEEP + 1 + deal], range(deal, deal + 1), QUICKLY)
        state = record_of(playout._memory, MEMORY).state
        owners = state.table.owners[: len(usa.routes)].tolist()
        ids = [state.secrets[s].tickets[: state.table.ticket_counts[s]].tolist() for s in range(3)]
        hands = [[usa.tickets[i] for i in hand] for hand in ids]
        totals = [seat["final"] for seat in scoring.final_scores(usa, owners, hands, {})[0]]
        mine = [route for route, owner in zip(usa.routes, owners, strict=True) if owner == me]
        done = [scoring.connected(mine, ticket.city_a, ticket.city_b) for ticket in hands[me]]
        points = totals.pop(me)
        assert (ending["points"], ending["lead"]) == (points, points - max(totals))
        assert ending["all_failed"] == done.count(False)
        assert ending["held_failed"] == done[:held].count(False)
        finished = {i for i, is_done in zip(ids[me], done, strict=True) if is_done}
        assert ending["offer_done"] == sum(2**n for n, i in enumerate(offered) if i in finished)


def test_the_default_is_repeatable_and_the_leaders_get_most_deals(europe):
    advisor = ttr.Advisor(europe, 2)
    offer = advisor.draw()
    again = ttr.Advisor.from_dict(europe, advisor.to_dict()).pending
    assert offer.to_dict() == again.to_dict() == pickle.loads(pickle.dumps(offer)).to_dict()
    ways, best = offer.forecast.options, offer.forecast.best
    assert min(way.deals for way in ways) < best.deals == max(way.deals for way in ways)
    assert best.score.value == max(way.score.value for way in ways)
    assert all(way.finish_with_held == way.finish for way in ways)
    assert 20 < offer.forecast.turns_left.likely < 60
    assert replace(offer, exact=False).best == offer.best


def test_no_game_is_played_until_the_advice_is_read_nor_for_zero_deals(usa, monkeypatch):
    monkeypatch.delattr(offers, "forecast_keeps")
    advisor = ttr.Advisor(usa, 2)
    assert len(advisor.draw().options) == 4
    offer = advisor.offer([DONE, FAR, NEAR], deals=0)
    assert (offer.forecast, offer.best.keep, advisor.pending) == (None, (0, 1, 2), offer)
    assert "the most that fits" in str(offer)


@pytest.mark.parametrize("name", ttr.list_boards())
def test_routes_and_my_tickets_are_enough_on_every_map(name):
    board = ttr.load_board(name)
    told = ttr.Advisor.from_game(midgame(board)).to_dict()
    routes = [
        r | {"player": 0 if r["player"] == told["seat"] else "someone"} for r in told["routes"]
    ]
    tickets = [ticket | {"player": 0} for ticket in told["tickets"][:3]]
    advisor = ttr.Advisor.from_dict(board, {"players": 2, "routes": routes, "tickets": tickets})
    advice, offer = advisor.should_draw(deals=2), advisor.draw(deals=2)
    assert [way.keep for way in offer.forecast.options] == [way.keep for way in offer.options]
    for result in (advice, offer, offer.forecast):
        assert "Estimates" in str(result) and "random cards" in " ".join(str(result).split())
        assert max(map(len, str(result).splitlines())) <= 80
        assert json.dumps(result.to_dict(), allow_nan=False)


def test_tickets_from_outside_the_deck_are_played_too(near_the_end):
    near_the_end.hold("Portland", "Boston", 30)
    forecast = near_the_end.offer([("Duluth", "Montreal", 7)], deals=2).forecast
    assert forecast.best.finish_with_held.value == 1
    assert forecast.best.score.value > near_the_end.score().total - 12


def test_a_board_too_large_for_a_game_gets_the_advice_by_cars_and_says_so(usa):
    advisor = ttr.Advisor(without_programs(usa), 2)
    with pytest.raises(ttr.FastTTRError, match="cities"):
        advisor.should_draw()
    offer = advisor.offer([FAR])
    assert (offer.forecast, offer.best) == (None, offer.by_cars.best)
    assert "cities" in offer.why_no_forecast and "not time or risk" in offer.reason


def test_untold_hands_are_judged_by_what_each_seat_has_built(usa):
    whole = ttr.simulate(usa, ["planner", "hoarder"], 1).replay(0)
    game, errors = ttr.Game(usa, 2, whole.seed), []
    for action in whole.history:
        if game.phase == "turn" and game.turn % 10 == 4:
            view, table = game.view(), ttr.Advisor.from_game(game).view()
            guess = _likely_cards(replace(table, card_counts=None, trains=view.trains))
            errors.append((guess[1] - view.card_counts[1], guess[0] - view.card_counts[1]))
        game.step(action)
    by_pace, as_many_as_mine = np.abs(errors).mean(axis=0)
    assert by_pace < min(4, as_many_as_mine)


def test_opponents_whose_routes_are_not_typed_keep_pace_with_me(usa):
    advisor = ttr.Advisor(usa, 2)
    build(advisor, MY_PATH, 0)
    advice = advisor.should_draw(deals=2)
    assert "no opponent has more trains left than your 19" in advice.assumptions
    assert advice.lead_gain is advice.other.lead is None and "Lead" not in str(advice)


def test_a_draw_that_gains_points_but_costs_lead_is_refused(usa):
    games = ttr.simulate(usa, ["planner", "hoarder"], 1, seed=3)
    advice = ttr.Advisor.from_game(games.replay(0, turn=44)).should_draw(deals=60)
    assert advice.lead_gain.value < 0 < advice.gain.value
    assert not advice.draw and "helps the opponents more" in " ".join(str(advice).split())


def test_an_advisor_from_a_game_assumes_nothing_that_the_table_shows(usa):
    advice = ttr.Advisor.from_game(midgame(usa)).should_draw(deals=2)
    assert [told.split()[:3] for told in advice.assumptions] == [["you", "play", "on"]]


def test_bad_questions_are_refused_and_change_nothing(usa):
    advisor = ttr.Advisor(usa, 2)
    for bad in (-1, 1.5, "3", 10**6):
        for ask in (advisor.draw, advisor.should_draw):
            with pytest.raises(ttr.FastTTRError, match="deals"):
                ask(deals=bad)
    assert advisor.pending is None
    advisor.draw()
    with pytest.raises(ttr.FastTTRError, match="already open"):
        advisor.should_draw()
    with pytest.raises(ttr.FastTTRError, match="no tickets left"):
        ttr.Advisor(usa.replace(tickets=[]), 2).should_draw()


def test_a_hint_takes_styles(near_the_end):
    assert near_the_end.hint(deals=1, styles=["hoarder"]).styles == ("hoarder",)
    assert len(near_the_end.hint(deals=1).styles) == 4


def test_the_draw_command(capsys):
    def answer(line):
        assert main(["draw", "usa", *shlex.split(line), "--players", "2", "--json"]) == 0
        return json.loads(capsys.readouterr().out)

    line = "Boston-Miami Montreal-Atlanta --trains 15 --their-trains 2"
    by_cars, played = answer(f"{line} --deals 0"), answer(f"{line} --deals 2")
    assert (len(by_cars["keep"]), by_cars["cars"], by_cars["forecast"]) == (2, 15, None)
    assert played["subsets"] == by_cars["subsets"]
    assert played["keep"] == [played["drawn"][1]["id"]]
    assert [way["score"]["value"] for way in played["forecast"]["options"]] == [-12, -9, -21]
    assert answer(f"{line} --keep-at-least 0 --deals 2")["keep"] == []
    assert "45 trains" in answer("Boston-Miami --trains 46")["why_no_forecast"]
    assert answer("--trains 15 --their-trains 2 --deals 2")["draw"] is False
    assert main(["draw", "usa", "--deals", "0"]) == 2
