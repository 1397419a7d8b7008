"""Advice on a draw, and on whether to draw. Nothing here rests on a close figure of the model."""

import json
import pickle
import shlex
import subprocess
import sys
from dataclasses import replace
from itertools import combinations, pairwise

import numpy as np
import pytest

import fastttr as ttr
from fastttr._advice import drawing, forecasts
from fastttr._advice.deck import possible_draws
from fastttr._advice.evidence import Games
from fastttr._advice.guesses import start_from
from fastttr._advice.offers import offer_at
from fastttr._advice.worth import Judge
from fastttr._bots.search.playout import OUTCOME, Playout
from fastttr._bots.search.rollouts import MEMORY
from fastttr._cli.main import main
from fastttr._game.actions import KEEP
from fastttr._game.assumptions import _likely_cards
from fastttr._rules.scoring import QUICKLY
from fastttr._runtime.records import record_of
from fastttr._values.model import STYLES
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
    offer = near_the_end.offer([DONE, FAR, NEAR])
    assert (offer.by_cars.best.keep, offer.by_cars.best.cars) == ((0, 1, 2), 14)
    assert offer.options == offer.by_cars.options
    assert offer.best.keep == offer.forecast.best.keep == (0,)
    ways = {way.keep: way for way in offer.forecast.options}
    assert ways[0,].finish.value == 1 and ways[0, 1, 2].finish.value < 0.4
    assert ways[0,].score.value == max(way.score.value for way in ways.values())
    assert offer.forecast.turns_left.likely <= 4
    assert "By cars alone, 1 + 2 + 3 would be best, but you finish" in offer.reason


def test_in_the_last_round_the_chances_and_the_differences_are_certain(near_the_end):
    near_the_end.claim("Dallas", "Houston", player="Ann")
    assert near_the_end.should_draw().turns_left.most == 0
    forecast = near_the_end.offer([DONE, FAR], keep_at_least=0).forecast
    nothing = near_the_end.score().final
    assert [way.finish.value for way in forecast.options] == [1, 1, 0, 0]
    assert [round(way.score.value - nothing, 6) for way in forecast.options] == [0, 22, -12, 10]
    assert forecast.gain.low == forecast.gain.high == pytest.approx(12)
    assert "no further turn" in forecast.verdict and "finished it already" in forecast.verdict


@pytest.mark.parametrize("deals", [None, 4])
def test_a_draw_is_advised_only_when_its_tickets_pay(usa, near_the_end, deals):
    near_the_end.claim("Dallas", "Houston", player="Ann")
    position = near_the_end.to_dict()
    del position["pile"], position["board"]
    for ticket, points in ((DONE, 27), (FAR, -9)):
        board = usa.replace(tickets=[(*ticket, 9)] * 12)
        advice = ttr.Advisor.from_dict(board, position).should_draw(deals=deals)
        # Three that are done, or one that is not, against a route of one car at most.
        assert advice.gain.value == pytest.approx(points - 1, abs=1)
        assert advice.draw == (points > 0) == str(advice).startswith("Yes")
        assert advice.deals == 0


def test_on_my_last_turn_a_draw_is_weighed_against_a_station(europe):
    board = europe.replace(tickets=[("Lisboa", "Sochi", 5)] * 9)
    advisor = ttr.Advisor(board, 2)
    advisor.hold("Edinburgh", "London", 20)
    advisor.claim("Edinburgh", "London", "black", player=1)
    advisor.set_trains(30, theirs=1)
    advisor.set_cards({"red": 1})
    assert advisor.should_draw().gain.value == pytest.approx(-5 - (2 * 20 - 4))


def test_a_hopeless_ticket_is_not_kept_beside_a_likely_one(usa):
    games = ttr.simulate(usa, ["hoarder", "long-haul"] * 2, 89, seed=0)
    advisor = ttr.Advisor.from_game(games.replay(88, turn=110))
    offer = advisor.offer([7, 12, 3])
    assert advisor.seat == 2
    assert [str(offer.tickets[i].ticket) for i in offer.best.keep] == ["Duluth–El Paso (10)"]


def foretelling(monkeypatch, change):
    """Let `change` tamper with the model's figures."""
    real = Judge.foretold

    def foretold(judge, draws, styles):
        ways = real(judge, draws, styles)
        change(ways, styles)
        return ways

    monkeypatch.setattr(Judge, "foretold", foretold)


def playing(monkeypatch, module, points):
    """Let the games end with these points, by action and then by deal."""
    outcomes = [np.zeros(len(some), OUTCOME) for some in points]
    for some, scored in zip(outcomes, points, strict=True):
        some["points"] = some["lead"] = scored
    games = Games(outcomes, [np.ones(len(some)) for some in points], ())
    monkeypatch.setattr(module, "play_out", lambda *_, **__: games)


@pytest.mark.parametrize("rules", [{}, {"most_tickets_bonus": 15}])
def test_no_noise_adds_a_hopeless_ticket_or_leaves_out_a_complete_one(
    usa, near_the_end, monkeypatch, rules
):
    position, rng = near_the_end.to_dict(), np.random.default_rng(0)
    del position["board"]
    advisor = ttr.Advisor.from_dict(usa.replace(rules=rules), position)
    advisor.offer([DONE, ("Los Angeles", "Miami"), NEAR, ("Duluth", "Montreal", 1)])
    foretelling(monkeypatch, lambda ways, _: np.copyto(ways.points, rng.normal(0, 50, (1, 16))))
    for _ in range(12):
        assert offer_at(advisor.view()).best.keep in ((0, 3), (0, 2, 3))


def scoring_by_way(monkeypatch, points, lead=None):
    def change(ways, _):
        ways.points[:], ways.lead[:], ways.finish[:] = points, lead or points, 0.5

    foretelling(monkeypatch, change)


@pytest.mark.parametrize(("gap", "is_close"), [(1, True), (8, False), (15, False)])
def test_a_close_call_is_called_close(usa, monkeypatch, gap, is_close):
    scoring_by_way(monkeypatch, [0, 100 + gap, 100, 0])
    offer = ttr.Advisor(usa, 2).offer([FAR, NEAR], 1)
    assert (offer.best.keep, offer.close) == ((0,), is_close)
    assert ("close call" in offer.reason) == is_close
    assert ("probably better" in offer.reason) == (gap == 8)


@pytest.mark.parametrize(
    ("second", "keep"), [([80, 140] * 5, (0,)), ([130, 130], (0,)), ([110, 114] * 50, (1,))]
)
def test_games_change_the_choice_only_on_clear_evidence(usa, monkeypatch, second, keep):
    scoring_by_way(monkeypatch, [0, 103, 100, 0])
    playing(monkeypatch, forecasts, [[100] * len(second), second, [0] * len(second)])
    offer = ttr.Advisor(usa, 2).offer([FAR, NEAR], 1, deals=len(second))
    assert offer.best.keep == keep and "The games alone say" in offer.reason


@pytest.mark.parametrize(
    ("gain", "lead", "answer"),
    [(20, 20, "Yes"), (2, 2, "It is a close"), (20, -1, "It is a close"), (20, -20, "No")],
)
def test_a_draw_must_clearly_gain_points_and_not_lose_lead(usa, monkeypatch, gain, lead, answer):
    scoring_by_way(monkeypatch, [0] + [gain] * 7, [0] + [lead] * 7)
    advice = ttr.Advisor(usa, 2).should_draw()
    assert advice.reason.startswith(answer)
    assert (advice.draw, advice.close) == (answer == "Yes", "close" in answer)
    assert ("helps the opponents more" in advice.reason) == (lead < 0)


def test_noisy_games_do_not_make_a_draw_a_yes(usa, monkeypatch):
    scoring_by_way(monkeypatch, 0)
    playing(monkeypatch, drawing, [[-15, 25] * 5, [0] * 10])
    advice = ttr.Advisor(usa, 2).should_draw(deals=10)
    assert (advice.played_gain.value, advice.draw, advice.close) == (5, False, True)


def test_the_best_of_noisy_ways_is_discounted(usa, monkeypatch):
    rng = np.random.default_rng(0)
    noise = rng.normal(0, 2, (96, 8)) * (np.arange(8) > 0)
    scoring_by_way(monkeypatch, noise)
    assert ttr.Advisor(usa, 2).should_draw().gain.value < 0.6 * noise[:, 1:].max(axis=1).mean()


def test_the_chance_against_blockers_is_shown_where_it_differs(usa, monkeypatch):
    def change(ways, styles):
        ways.finish[:] = 0.35 if styles == ("expert",) else 0.94

    foretelling(monkeypatch, change)
    advisor = ttr.Advisor(usa, 2)
    assert "94% of games, or 35% against opponents who block" in advisor.offer([FAR]).reason
    advisor.styles = ["expert"]
    assert "35% of games." in advisor.pending.reason and "block" not in str(advisor.pending)


def test_the_figures_are_those_of_draw_values(usa):
    game = ttr.Game(usa, 3, seed=1)
    values = ttr.draw_values(usa, None, replace(game.view(), ticket_counts=None), ["planner"])
    for view in (game.view(), ttr.Advisor.from_game(game).view()):
        scores = [way.score.value for way in offer_at(view, ["planner"]).forecast.options]
        assert scores == pytest.approx(values.points[[3, 5, 6, 7]])


def test_a_game_and_its_advisor_get_the_same_answer(usa):
    game = midgame(usa, 3)
    assert drawing.draw_advice(game.view()) == ttr.Advisor.from_game(game).should_draw()


def test_returned_tickets_come_up_once_the_pile_runs_out(usa):
    advisor = ttr.Advisor(usa.replace(tickets=usa.tickets[:8]), 2)
    advisor.offer([0, 1, 2])
    advisor.keep([0, 1])
    for held, unseen, known in ((2, 3, []), (3, 2, [2]), (5, 0, [2])):
        advisor.set_counts(1, tickets=held)
        draws, are_all = possible_draws(advisor.view(), 3, 0, 100, seed=0)
        assert are_all
        assert draws.tolist() == [[*some, *known] for some in combinations(range(3, 8), unseen)]


def test_a_sample_of_draws_has_each_ticket_equally_often(usa):
    draws, are_all = possible_draws(ttr.Advisor(usa, 2).view(), 3, 0, 50, seed=0)
    assert not are_all and np.bincount(draws.ravel()).tolist() == [5] * 30
    assert all(len(set(draw)) == 3 for draw in draws)


def test_with_two_piles_it_names_the_better_mix(usa, near_the_end):
    position = near_the_end.to_dict()
    del position["pile"], position["board"]
    for is_long in (False, True):
        deck = [ttr.Ticket(*DONE, 20, long=is_long), ttr.Ticket(*FAR, 20, long=not is_long)] * 9
        board = usa.replace(tickets=deck, rules={"mixed_tickets": True})
        advice = ttr.Advisor.from_dict(board, position).should_draw()
        assert (advice.draw, advice.long_tickets) == (True, 3 * is_long)


def test_an_option_counts_the_best_choice_that_fits():
    advisor = ttr.Advisor(ttr.load_board("switzerland"), 2)
    for trains in (40, 7, 5):
        advisor.set_trains(trains)
        offer = advisor.offer([("Bern", "Italia")])
        fitting = [end for end in offer.tickets[0].destinations if end.cars <= trains]
        best = max(fitting, key=lambda end: end.points)
        assert (offer.best.points, offer.best.cars) == (best.points, best.cars)


def test_ten_tickets_are_judged_and_the_best_ways_are_shown(usa):
    advisor = ttr.Advisor(usa, 2)
    for ticket in (20, 21):
        advisor.hold(ticket)
    offer = advisor.offer(range(10), 1)
    assert len(offer.forecast.options) == 1023
    assert "best 32 of 1,023" in offer.advice and "  best\n" in offer.advice


def test_a_huge_hand_weighs_the_likely_tickets_and_every_complete_one(near_the_end):
    for ticket in range(20, 29):
        near_the_end.hold(ticket)
    offer = near_the_end.offer([*range(1, 9), ("Duluth", "Montreal", 1)], 1)
    weighed = {place for way in offer.forecast.options for place in way.keep}
    assert len(offer.forecast.options) < len(offer.options) == 511
    assert 8 in offer.best.keep and len(weighed) < 9
    assert "worth weighing" in " ".join(offer.advice.split())


@pytest.mark.slow
def test_the_default_loads_no_bot():
    program = (
        "import sys, fastttr as ttr; a = ttr.Advisor(ttr.load_board('usa'), 2); a.should_draw();"
        "str(a.draw()); from numba.core.dispatcher import Dispatcher;"
        "names = [m for m in sys.modules if m.startswith(('fastttr._bots', 'fastttr._game'))];"
        "found = [f for m in names for f in vars(sys.modules[m]).values()];"
        "print([f for f in found if isinstance(f, Dispatcher) and f.overloads"
        " and f.py_func.__module__ in names])"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "[]\n"


def test_endings_agree_with_plain_scoring(usa):
    advisor = ttr.Advisor.from_game(midgame(usa, 3))
    advisor.draw()
    start, held = start_from(advisor.view()), len(advisor.status())
    offered, me = [card.id for card in start.view.offer], advisor.seat
    playout = Playout(start.game, STYLES, np.uint64(1))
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


def test_the_default_is_repeatable(europe):
    advisor = ttr.Advisor(europe, 2)
    offer = advisor.draw()
    again = ttr.Advisor.from_dict(europe, advisor.to_dict()).pending
    assert offer.to_dict() == again.to_dict() == pickle.loads(pickle.dumps(offer)).to_dict()
    ways, best = offer.forecast.options, offer.forecast.best
    assert best.deals == 0
    assert best.score.value == max(way.score.value for way in ways)
    assert all(way.finish_with_held.value <= way.finish.value for way in ways)
    assert 20 < offer.forecast.turns_left.likely < 60
    assert replace(offer, exact=False).best == offer.best


def test_zero_deals_go_by_cars(usa):
    advisor = ttr.Advisor(usa, 2)
    assert len(advisor.draw().options) == 4
    offer = advisor.offer([DONE, FAR, NEAR], deals=0)
    assert (offer.forecast, offer.best.keep, advisor.pending) == (None, (0, 1, 2), offer)
    assert "the most that fits" in str(offer)


@pytest.mark.parametrize("deals", [None, 2])
@pytest.mark.parametrize("name", ttr.list_boards())
def test_routes_and_my_tickets_are_enough_on_every_map(name, deals):
    board = ttr.load_board(name)
    told = ttr.Advisor.from_game(midgame(board)).to_dict()
    routes = [
        r | {"player": 0 if r["player"] == told["seat"] else "someone"} for r in told["routes"]
    ]
    tickets = [ticket | {"player": 0} for ticket in told["tickets"][:3]]
    advisor = ttr.Advisor.from_dict(board, {"players": 2, "routes": routes, "tickets": tickets})
    advice, offer = advisor.should_draw(deals=deals), advisor.draw(deals=deals)
    assert [way.keep for way in offer.forecast.options] == [way.keep for way in offer.options]
    for result in (advice, offer, offer.forecast):
        text = " ".join(str(result).split())
        assert "Estimates" in text and ("random cards" if deals else "typical cards") in text
        assert max(map(len, str(result).splitlines())) <= 80
        assert json.dumps(result.to_dict(), allow_nan=False)


def test_tickets_from_outside_the_deck_count_too(near_the_end):
    near_the_end.hold("Portland", "Boston", 30)
    forecast = near_the_end.offer([("Duluth", "Montreal", 7)], deals=2).forecast
    assert forecast.best.finish_with_held.value == 1
    assert forecast.best.score.value > near_the_end.score().total - 12


def test_a_board_too_large_for_a_game_gets_the_model_alone_and_says_so(usa):
    advisor = ttr.Advisor(without_programs(usa), 2)
    advice, forecast = advisor.should_draw(deals=2), advisor.offer([FAR], deals=2).forecast
    assert advice.deals == forecast.best.deals == 0
    for result in (advice, forecast):
        assert any("no games can be played" in line for line in result.assumptions)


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
    advice = advisor.should_draw()
    assert "no opponent has more trains left than your 19" in advice.assumptions
    assert advice.lead_gain is advice.other.lead is None and "lead" not in str(advice)


def test_at_the_start_the_model_is_told_the_counts_that_a_hint_assumes(usa):
    untold, told = ttr.Advisor(usa, 2), ttr.Advisor(usa, 2)
    for advisor in (untold, told):
        advisor.hold(*FAR)
    told.set_counts(1, cards=4, tickets=3)
    assumed, known = untold.should_draw(), told.should_draw()
    assert assumed.assumptions[:2] == ("seat 1 holds 4 cards", "seat 1 holds 3 tickets")
    assert replace(assumed, assumptions=known.assumptions) == known


def test_an_offer_says_what_its_cars_are_and_where_a_station_saves_many(europe):
    advisor = ttr.Advisor(europe, 3)
    advisor.hold("Cadiz", "Stockholm")
    drawn = [("Paris", "Wien"), ("Stockholm", "Wien")]
    assert "fewest for the tickets alone" in advisor.offer(drawn).advice
    assert "station" not in advisor.pending.advice
    advisor.claim("Essen", "København", player=1)
    text = " ".join(advisor.pending.advice.split())
    assert "would save 17 cars on Cádiz–Stockholm" in text and "11 cars on Stockholm–Wien" in text
    assert "on Paris–Wien" not in text


def test_routes_of_someone_are_given_a_seat(usa):
    advisor = ttr.Advisor(usa, 3)
    build(advisor, HER_PATH, ttr.OTHER)
    advice = advisor.should_draw()
    assert '"someone"' in advice.assumptions[0] and advice.turns_left.likely < 10


def test_an_advisor_from_a_game_assumes_nothing_that_the_table_shows(usa):
    advice = ttr.Advisor.from_game(midgame(usa)).should_draw()
    assert [told.split()[:3] for told in advice.assumptions] == [["you", "play", "on"]]


def test_bad_questions_are_refused_and_change_nothing(usa):
    advisor = ttr.Advisor(usa, 2)
    for bad in (-1, 1.5, "3", 10**6):
        for ask in (advisor.draw, advisor.should_draw):
            with pytest.raises(ttr.FastTTRError, match="deals"):
                ask(deals=bad)
    for ask in (advisor.draw, advisor.should_draw):
        with pytest.raises(ttr.FastTTRError, match="unknown style"):
            ask(styles=["greedy"])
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
    by_cars, played = answer(f"{line} --deals 0"), answer(f"{line} --styles expert")
    assert (len(by_cars["keep"]), by_cars["cars"], by_cars["forecast"]) == (2, 15, None)
    assert played["subsets"] == by_cars["subsets"]
    assert played["keep"] == [played["drawn"][1]["id"]]
    assert played["forecast"]["gain"]["value"] == pytest.approx(12 - 9)
    assert played["forecast"]["assumptions"][-1].endswith("each opponent like expert")
    assert answer(f"{line} --keep-at-least 0")["keep"] == []
    assert "45 trains" in answer("Boston-Miami --trains 46")["why_no_forecast"]
    assert answer("--trains 15 --their-trains 2")["draw"] is False
    assert main(["draw", "usa", "--deals", "0"]) == 2
