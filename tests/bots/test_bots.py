"""The built-in bots: legal everywhere, blind to what is hidden, and strong."""

from random import Random

import numpy as np
import pytest
from hypothesis import given

import fastttr as ttr
from fastttr._bots.planner.notes import NOTES, new_notes, tuned_weights
from fastttr._bots.search.rollouts import MEMORY as SEARCH_MEMORY
from fastttr._cli.main import main
from fastttr._runtime.records import record_of
from tests.bots.for_bots import MAPS, ask, play
from tests.game.for_engine import DECKS, any_odd_board, referee_simulation
from tests.helpers import seeds
from tests.twins.best_network import score

PLANNING = ["hoarder", "long-haul", "planner"]
ALL = ["random", "greedy", *PLANNING, "expert", "search:1"]


@pytest.mark.slow
@pytest.mark.parametrize(("name", "deck"), DECKS)
def test_every_board_deck_and_player_count(name, deck):
    board = ttr.load_board(name, tickets=deck)
    for players in range(2, board.rules.max_players + 1):
        ttr.simulate(
            board, ([*PLANNING, "expert"] * 3)[players : 2 * players], games=6, seed=players
        )
    opponents = ["planner"] if name in MAPS else PLANNING
    referee_simulation(board, ["search:1", *opponents], 1)


@pytest.mark.slow
@given(seeds)
def test_odd_boards(seed):
    board, players = any_odd_board(seed)
    referee_simulation(board, Random(seed).choices(ALL[1:], k=players), seed)


@pytest.mark.slow
@pytest.mark.parametrize("name", ALL)
def test_dealing_the_hidden_cards_again_changes_no_choice(europe, name):
    bot, differed = ttr.load_bot(name), 0
    for number, (game, mind, action, _) in enumerate(play(europe, name, 3, seed=7)):
        again = game.redeal(seed=number)
        other = (game.current_player + 1) % 3
        differed += again.view(other).cards != game.view(other).cards
        assert ask(bot, again, *mind) == action
    assert differed > 100


@pytest.mark.slow
@pytest.mark.parametrize("name", ["nordic", "germany"])
def test_hidden_cards_change_no_choice_in_the_rare_phases(name):
    bot, asked = ttr.load_bot("search:1"), 0
    for game, mind, action, _ in play(ttr.load_board(name), "search:1", 3, seed=1):
        if game.phase in ("opening mix", "mix", "paying", "passenger"):
            assert ask(bot, game.redeal(seed=asked), *mind) == action
            asked += 1
    assert asked > 3


@pytest.mark.parametrize("seed", range(3))
def test_the_plan_fits_the_trains_and_earns_what_it_says(usa, seed):
    for game, _, _, memory in play(usa, "planner", 4, seed):
        plan, seat = record_of(memory, NOTES)["plan"], game.current_player
        if game.phase == "turn":
            mine, held = (
                np.flatnonzero(game.owners == seat),
                np.flatnonzero(game.ticket_owners == seat),
            )
            routes = plan["routes"][: plan["size"]].tolist()
            assert all(game.owners[routes] == ttr.FREE)
            assert sum(usa.routes[r].length for r in routes) <= game.view().trains[seat]
            earned = score(usa, [*mine, *routes], held) - score(usa, [*mine, *routes], [])
            assert earned >= sum(usa.tickets[t].points for t in held) - plan["lost"]


@pytest.mark.parametrize("name", PLANNING)
def test_europe_is_played_with_tunnels_ferries_and_stations(europe, name):
    result = ttr.simulate(europe, [name] * 5, games=12)
    games = [result.replay(i) for i in range(result.games)]
    claimed = [europe.routes[r] for game in games for r in np.flatnonzero(game.owners != ttr.FREE)]
    assert any(route.tunnel for route in claimed) and any(route.locomotives for route in claimed)
    assert any((game.station_owners != ttr.FREE).any() for game in games)


@pytest.mark.parametrize(
    ("stronger", "weaker", "least"),
    [("hoarder", "greedy", 0.5), ("long-haul", "greedy", 0.5), ("planner", "long-haul", 0.65)],
)
def test_strength(usa, stronger, weaker, least):
    assert ttr.arena(usa, [stronger, weaker], deals=150).entrants[0].win_rate.low > least


@pytest.mark.parametrize("name", MAPS)
def test_the_planner_completes_its_tickets_and_wins_on_every_map(name):
    board = ttr.load_board(name)
    games = ttr.simulate(board, ["planner"] * 2, games=60, seed=1)
    assert games.tickets_completed.sum() >= 0.9 * games.tickets_held.sum()
    assert ttr.simulate(board, ["greedy", "planner"], games=60, seed=1).winners[:, 1].mean() > 0.5


def test_the_planners_weights_are_data(usa):
    eager = new_notes(tuned_weights() | {"more_threshold": -50.0})
    bot = ttr.Bot(ttr.load_bot("planner").choose, memory=eager)
    held = ttr.simulate(usa, [bot, "planner"], games=20).tickets_held.mean(axis=0)
    assert held[0] > held[1] + 0.5


@pytest.mark.slow
def test_a_search_counts_the_plans_of_a_huge_hand_as_work():
    game, planner = ttr.Game(ttr.load_board("usa", tickets="mega"), 2, 1), ttr.load_bot("planner")
    while len(game.view(0).tickets) < 30 or game.current_player or game.view(0).offer:
        if game.current_player:
            game.step(planner.act(game))
        elif game.view(0).offer:
            game.step(game.legal_actions()[-1])
        else:
            game.step(game.action_id("draw tickets"))

    def work(name):
        bot = ttr.load_bot(name)
        memory = bot.memory.copy()
        bot.act(game, memory=memory)
        search = record_of(memory, SEARCH_MEMORY)
        return search["steps"] + search["planning"]

    assert work("search:2000") > 60_000
    assert 0 < work("search") < 60_000


def test_the_search_budget(capsys):
    assert ttr.load_bot("search:400").memory[0] == 400
    assert main(["simulate", "--bots", "search:1,greedy", "--games", "1"]) == 0
    assert "search:1" in capsys.readouterr().out
    for name in ("search:0", "search:many", "search:", "search:" + "9" * 5000):
        with pytest.raises(ttr.FastTTRError, match="rollouts must be a whole number"):
            ttr.load_bot(name)
