"""The environments for reinforcement learning."""

import json
import pickle
import re
from random import Random

import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from hypothesis import given, settings
from numba import njit
from numpy.testing import assert_array_equal
from pettingzoo.test import api_test, seed_test

import fastttr as ttr
from fastttr import rl
from fastttr._bots.contract import SIGNATURE
from fastttr._game.layout import BOARD, TABLE, VIEW
from fastttr._runtime.chance import branch
from fastttr._runtime.records import record_of
from fastttr._runtime.threads import INLINE_SECONDS
from fastttr._runtime.vectors import LANES
from fastttr.rl._driver import SLOT
from tests.game.for_engine import any_odd_board, choose, oddest_board, state_of
from tests.helpers import run_python, seeds
from tests.twins import observation as twin

BOARDS = pytest.mark.parametrize("name", ["usa", "europe"])
USUAL_PHASES = ("opening", "turn", "second card", "tickets")


def check_seen(layout, game, seat, row, mask):
    assert_array_equal(row, twin.observation(game.board, game.view(seat), layout.ticket_costs))
    assert_array_equal(mask, game.legal_mask() & (seat == game.current_player))


def check_game(board, players, seed, every, **options):
    env, rng = rl.env(board, players, **options), Random(seed)
    env.reset(seed=seed)
    while True:
        game, seat = env.game, env.game.current_player
        seen = env.observe(env.agent_selection)
        assert_array_equal(seen["action_mask"], game.legal_mask())
        if game.phase not in USUAL_PHASES or rng.randrange(every) == 0:
            for looker in (seat, rng.randrange(players)):
                seen = env.observe(f"player_{looker}")
                check_seen(env.layout, game, looker, *seen.values())
                assert env.observation_space(f"player_{looker}").contains(seen)
        if game.is_over:
            return env
        env.step(choose(game, board, rng))


def run(env, steps, seed=1):
    """Everything that the environment returns, as bytes."""
    record = [array.tobytes() for array in env.reset(seed=seed)[0].values()]
    for _ in range(steps):
        seen, *outcomes, infos = env.step(env.sample_actions())
        record += [array.tobytes() for array in (*seen.values(), *outcomes, *infos.values())]
    return record


@pytest.mark.slow
@BOARDS
@pytest.mark.filterwarnings("ignore::UserWarning")  # Advice against dicts, which masks need.
def test_pettingzoo_accepts_it(name):
    board = ttr.load_board(name)
    api_test(rl.env(board), num_cycles=300)
    seed_test(lambda: rl.env(board, 3), num_cycles=100)


@pytest.mark.slow
@BOARDS
@pytest.mark.parametrize("players", [2, 5])
def test_observations_match_the_twin(name, players):
    env = check_game(ttr.load_board(name), players, players, 8, ticket_costs=players == 2)
    expected = twin.parts(env.game.board, env.game.view(0), players == 2)
    found = env.layout.split(env.observe("player_0")["observation"])
    assert [(key, part.tolist()) for key, part in found.items()] == list(expected.items())


@pytest.mark.slow
@pytest.mark.parametrize("name", sorted(set(ttr.list_boards()) - {"usa", "europe"}))
def test_observations_match_the_twin_on_the_other_maps(name):
    env = check_game(ttr.load_board(name), 3, 1, 25, ticket_costs=True, reward="margin")
    expected = twin.parts(env.game.board, env.game.view(0), True)
    found = env.layout.split(env.observe("player_0")["observation"])
    assert [(key, part.tolist()) for key, part in found.items()] == list(expected.items())
    own, *others = env.game.scores()
    assert env.rewards["player_0"] == own - max(others)


def test_a_station_in_the_last_city_of_the_largest_board_is_seen():
    routes = [(i % 127, i % 127 + 1, 1) for i in range(256)]
    env = rl.env(ttr.Board(routes, rules=ttr.Rules(first_tickets=0, first_keep=0, stations=1)), 2)
    env.reset(seed=0)
    for start in ("station at 127 ", "claim 1-2 (route 255)"):
        names = map(env.game.action_name, env.game.legal_actions())
        env.step(next(name for name in names if name.startswith(start)))
        seen = env.observe(env.agent_selection)
        check_seen(env.layout, env.game, env.game.current_player, *seen.values())
    parts = env.layout.split(seen["observation"])
    assert parts["stations"][0, 127] == parts["routes"][1, 255] == 1


def test_tickets_can_be_drawn_while_only_long_ones_are_left():
    rules = ttr.Rules(mixed_tickets=True, first_tickets=0, first_keep=0)
    env = rl.env(ttr.Board([(0, 1, 1)], [(0, 1, 1, True)], rules=rules), 2)
    env.reset(seed=0)
    assert env.observe("player_0")["action_mask"][env.game.action_id("draw tickets")]


def test_a_payer_whose_hand_cannot_finish_passes():
    """Only a re-deal that runs out of tries leaves such a hand."""
    route = ttr.Route(0, 1, 3, "red", locomotives=1)
    rules = ttr.Rules(first_tickets=0, first_keep=0, starting_cards=5, cards_for_locomotive=3)
    env = rl.env(ttr.Board([route], rules=rules), 2)
    games = (ttr.Game(env.layout.board, 2, seed) for seed in range(1000))
    claim = env.layout.actions["claim_with_any_cards"].start
    game = next(game for game in games if claim in game.legal_actions())
    game.step(claim)
    state_of(game).secrets[0]["hand"][:] = 0
    env._game = game
    assert np.flatnonzero(env.observe("player_0")["action_mask"]).tolist() == [ttr.jit.PASS]


@pytest.mark.slow
@settings(max_examples=20)
@given(seeds)
def test_observations_match_the_twin_on_odd_boards(seed):
    check_game(*any_odd_board(seed), seed, 25)


@pytest.mark.slow
@settings(max_examples=12)
@given(seeds)
def test_observations_match_the_twin_under_any_mix_of_the_maps_rules(seed):
    check_game(*oddest_board(seed), seed, 25)


def test_counts_stop_at_255(usa):
    rules = ttr.Rules(
        cards_per_color=1000,
        starting_cards=1000,
        card_colors=["red", "blue"],
        locomotive_cards=1000,
    )
    env = rl.env(ttr.Board([(0, 1, 1)], [(0, 1, 1)] * 6, rules=rules), 2)
    env.reset(seed=0)
    seen = env.observe("player_0")
    check_seen(env.layout, env.game, 0, *seen.values())
    assert env.layout.split(seen["observation"])["cards"].max() == 255


@pytest.mark.slow
@pytest.mark.parametrize("name", ["usa", "europe", "nordic", "germany"])
def test_a_redeal_changes_nothing_that_a_seat_sees(name):
    env, other = (rl.env(ttr.load_board(name), 3, ticket_costs=True) for _ in range(2))
    env.reset(seed=5)
    rng, changed = Random(5), 0
    while not env.game.is_over:
        seat = rng.randrange(3)
        other._game = env.game.redeal(seat, seed=rng.randrange(1000))
        me, rival = f"player_{seat}", f"player_{(seat + 1) % 3}"
        np.testing.assert_equal(env.observe(me), other.observe(me))
        changed += (env.observe(rival)["observation"] != other.observe(rival)["observation"]).any()
        env.step(choose(env.game, env.game.board, rng))
    assert changed > len(env.game.history) / 2


@pytest.mark.parametrize("reward", ["win", "margin"])
def test_each_agent_gets_its_reward(usa, reward):
    env = check_game(usa, 3, 2, 1000, reward=reward)
    scores, paid = env.game.scores(), []
    for agent in env.agent_iter():
        _, value, ended, _, info = env.last()
        seat = int(agent[-1])
        own, *others = scores[seat:] + scores[:seat]
        assert ended and info["scores"].tolist() == [own, *others]
        assert info["won"] == (seat in env.game.winners)
        assert value == (own - max(others) if reward == "margin" else 2 * info["won"] - 1)
        paid.append(seat)
        env.step(None)
    assert sorted(paid) == [0, 1, 2]
    with pytest.raises(ttr.FastTTRError, match="game is over"):
        env.step(None)


def test_rendering(usa, capsys):
    envs = {mode: rl.env(usa, render_mode=mode) for mode in ("ansi", "human", "svg")}
    for env in envs.values():
        env.reset(seed=1)
        env.step("keep 0 1")
    assert envs["ansi"].render().startswith("Seat 1's view")
    assert capsys.readouterr().out == envs["ansi"].render() + "\n"
    assert "<svg" in envs["svg"].render()


def test_the_layouts_are_version_1(usa, europe):
    """If this fails, trained models break: change the version and the docs too."""
    small, large = rl.Layout(usa, 2), rl.Layout(europe, 5, ticket_costs=True)
    assert (small.observation_size, small.action_count) == (585, 1081)
    assert (large.observation_size, large.action_count) == (1473, 2323)
    stored = json.loads(json.dumps(small.to_dict()))
    assert stored["observation_version"] == stored["action_version"] == 1
    for kind, part in large.actions.items():
        words = kind.replace("_", " ").replace("face up", "face-up")
        assert all(name.startswith(words) for name in large.action_names[part])


def test_a_layout_names_only_what_its_board_has(usa):
    plain = rl.Layout(usa, 2)
    assert (len(plain.observation), len(plain.actions), plain.shapes["phase"]) == (27, 9, (6,))
    nordic, germany = (rl.Layout(ttr.load_board(name), 2) for name in ("nordic", "germany"))
    assert nordic.observation.keys() - plain.observation.keys() == {"claimed_route", "laid_cards"}
    assert list(nordic.actions)[9:] == ["claim_with_any_cards", "lay"]
    assert list(germany.actions)[9:] == ["draw_mix", "take_passenger"]
    for layout, kind, pattern in (
        (nordic, "claim", r"claim .* with \d.*"),
        (nordic, "claim_with_any_cards", "claim .* with any cards"),
        (nordic, "lay", "lay .*"),
        (germany, "draw_mix", "draw . long"),
        (germany, "take_passenger", "take .* passenger"),
    ):
        named = tuple(name for name in layout.action_names if re.fullmatch(pattern, name))
        assert layout.action_names[layout.actions[kind]] == named


def test_equal_layouts_compare_equal(usa, europe):
    layout = rl.Layout(usa, 2)
    assert len({layout, rl.VectorEnv(usa, 1).layout, pickle.loads(pickle.dumps(layout))}) == 1
    others = rl.Layout(usa, 3), rl.Layout(europe, 2), rl.Layout(usa, 2, ticket_costs=True), None
    assert layout not in others


class Mirror:
    """One place of a batch, played again with `Game` and the bots called from Python."""

    def __init__(self, env, seed, index):
        self.env, self.index, self.games = env, index, 0
        self.seed = np.uint64(branch(np.uint64(seed), index))

    def deal(self):
        layout, seed = self.env.layout, np.uint64(branch(self.seed, self.games))
        self.game, self.games = ttr.Game(layout.board, layout.players, int(seed)), self.games + 1
        self.seat = self.env.view(self.index).seat
        self.streams = np.array([[branch(seed, 1 + s)] for s in range(layout.players)], np.uint64)
        self.memories = [bot.memory.copy() for bot in self.env.opponents]

    def step(self, action):
        if not self.games or self.game.is_over:
            self.deal()
        else:
            self.game.step(action)
        game = self.game
        while not game.is_over and (seat := game.current_player) != self.seat:
            bot = (seat - self.seat) % game.players - 1
            shown = record_of(game._words, BOARD), record_of(game._view_words(seat), VIEW)
            choice = self.env.opponents[bot].choose.overloads[SIGNATURE.args].entry_point
            game.step(choice(*shown, self.memories[bot], self.streams[seat]))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "opponents", "options"),
    [
        ("usa", ["random"], {"copy": False, "seat": 1}),
        ("europe", ["greedy", "random", "greedy"], {"ticket_costs": True, "reward": "margin"}),
        ("nordic", ["random"], {}),
        ("germany", ["random", "random"], {"reward": "margin"}),
    ],
)
def test_a_batch_plays_the_same_games_as_the_engine(name, opponents, options):
    board = ttr.load_board(name)
    if name in ("nordic", "germany"):  # Short games are enough to meet their phases.
        board = board.replace(rules={"trains": 10})
    check_batch(board, opponents, options, games=3)


def test_a_batch_plays_the_same_games_on_the_largest_board():
    """Its bots are shown copies of only the room that the board uses, which here is all of it."""
    routes = [(i % 127, i % 127 + 1, 1 + i % 2) for i in range(256)]
    rules = ttr.Rules(trains=8, first_tickets=0, first_keep=0, stations=2)
    board = ttr.Board(routes, rules=rules, passengers={0: 3, 127: 3})
    check_batch(board, ["random", "random"], {}, games=2)


def check_batch(board, opponents, options, games):
    env = rl.VectorEnv(board, 3, opponents, **options)
    env.reset(seed=7)
    mirrors = [Mirror(env, 7, i) for i in range(3)]
    for mirror in mirrors:
        mirror.step(None)
    while min(mirror.games for mirror in mirrors) < games:
        actions = env.sample_actions()
        seen, rewards, ended, truncated, infos = env.step(actions)
        assert env.observation_space.contains(seen) and not truncated.any()
        assert_array_equal(infos["_scores"], ended)
        for i, mirror in enumerate(mirrors):
            mirror.step(actions[i])
            game, seat, mask = mirror.game, mirror.seat, seen["action_mask"][i].copy()
            assert (ended[i], seat) == (game.is_over, options.get("seat", seat))
            expected = 0
            if game.is_over:
                own, *others = scores = np.roll(game.scores(), -seat)
                assert_array_equal(infos["scores"][i], scores)
                assert infos["won"][i] == (seat in game.winners)
                expected = own - max(others) if "reward" in options else 2 * infos["won"][i] - 1
                mask[game.action_id("pass")] -= 1
            assert rewards[i] == expected
            check_seen(env.layout, game, seat, seen["observation"][i], mask)


def test_games_depend_on_the_seed_and_their_place_alone(usa):
    expected = run(rl.VectorEnv(usa, 200, threads=1), 130)
    env = rl.VectorEnv(usa, 200, threads=3, copy=False)
    assert run(env, 130) == expected
    assert run(env, 0, seed=2) != expected[:2]
    assert {env.view(i).seat for i in range(20)} == {0, 1}
    fewer = run(rl.VectorEnv(usa, 7), 130)
    assert all(long.startswith(short) for long, short in zip(expected, fewer, strict=True))


def test_resets_without_a_seed_follow_from_the_last(usa):
    found = []
    for _ in range(2):
        batch, single = rl.VectorEnv(usa, 2), rl.env(usa)
        for seed in (4, None, None):
            single.reset(seed=seed)
            found.append((batch.reset(seed=seed)[0]["observation"].tobytes(), single.game.seed))
    assert found[:3] == found[3:]
    assert [len(set(column)) for column in zip(*found, strict=True)] == [3, 3]


def test_each_seed_of_a_list_plays_as_a_batch_of_one(usa):
    seeds, batch = [7, 2**64 - 1, 7], rl.VectorEnv(usa, 3)
    alone = [run(rl.VectorEnv(usa, 1), 120, seed) for seed in seeds]
    assert run(batch, 120, seeds) == [b"".join(parts) for parts in zip(*alone, strict=True)]
    following = run(batch, 0, None)
    assert run(batch, 0, np.array(seeds, np.uint64)) == run(batch, 0, seeds)
    assert run(batch, 0, None) == following
    rows = batch.reset(seed=[7, None, None])[0]["observation"]
    assert rows[0].tobytes() == alone[0][0] and len(np.unique(rows, axis=0)) == 3


@BOARDS
@pytest.mark.filterwarnings("error")
def test_gymnasium_accepts_the_single_environment(name):
    check_env(rl.SingleEnv(ttr.load_board(name), strict=False), skip_render_check=True)


def test_the_single_environment_plays_as_a_batch_of_one(europe):
    options = {"opponents": ["greedy", "random"], "reward": "margin", "ticket_costs": True}
    env, batch = rl.SingleEnv(europe, **options), rl.VectorEnv(europe, 1, **options)
    seen, rows, ended = env.reset(seed=3)[0], batch.reset(seed=3)[0], False
    while not ended:
        np.testing.assert_equal(seen, {name: part[0] for name, part in rows.items()})
        assert_array_equal(env.action_masks(), rows["action_mask"][0] == 1, strict=True)
        actions = batch.sample_actions()
        seen, reward, ended, _, info = env.step(actions[0])
        rows, rewards, terminated, _, infos = batch.step(actions)
        assert (reward, ended, bool(info)) == (rewards[0], terminated[0], ended)
    np.testing.assert_equal(info, {"scores": infos["scores"][0], "won": infos["won"][0]})
    with pytest.raises(ttr.FastTTRError, match="game is over"):
        env.step(env.layout.actions["pass"].start)
    env.reset()
    assert not env.step(env.action_masks().argmax())[2]


def test_an_illegal_action_in_the_single_environment_changes_nothing(usa):
    strict, lenient = rl.SingleEnv(usa), rl.SingleEnv(usa, strict=False)
    first = strict.reset(seed=1)[0]
    lenient.reset(seed=1)
    with pytest.raises(ttr.FastTTRError, match=r"5 \(draw blind\), which is illegal.*strict"):
        strict.step(5)
    *outcome, info = lenient.step(5)
    np.testing.assert_equal(outcome, [first, 0, False, False])
    assert "draw blind" in info["illegal"]
    np.testing.assert_equal(strict.step(20), lenient.step(20))


def test_sampled_actions_are_uniform(usa):
    env = rl.VectorEnv(usa, 1)
    env.reset(seed=3)
    while len(legal := np.flatnonzero(env.step(env.sample_actions())[0]["action_mask"])) < 20:
        pass
    actions, counts = np.unique(
        [env.sample_actions() for _ in range(400 * len(legal))], return_counts=True
    )
    assert_array_equal(actions, legal)
    assert 300 < counts.min() <= counts.max() < 500


@pytest.mark.parametrize("copy", [True, False])
def test_arrays_are_reused_only_on_request(usa, copy):
    env = rl.VectorEnv(usa, 2, copy=copy)
    first, second = env.reset(seed=0)[0], env.step(env.sample_actions())[0]
    assert all(np.shares_memory(first[key], second[key]) != copy for key in first)


@pytest.mark.parametrize(
    ("actions", "message"),
    [
        ([20, 20, 5], r"actions\[2\] is 5 \(draw blind\), which is illegal"),
        ([20, -1, 20], r"actions\[1\] is -1, but actions are 0 to 1080"),
        (np.array([20, 2**64 - 1, 20], np.uint64), "is 18446744073709551615"),
        ([20, 20], r"shape \(3,\)"),
        ([20.0] * 3, "integers"),
    ],
)
def test_bad_actions_change_nothing(usa, actions, message):
    env, untouched = rl.VectorEnv(usa, 3, copy=False), rl.VectorEnv(usa, 3)
    seen = env.reset(seed=1)[0]
    with pytest.raises(ttr.FastTTRError, match=message):
        env.step(actions)
    np.testing.assert_equal(seen, untouched.reset(seed=1)[0])
    np.testing.assert_equal(env.step([20] * 3), untouched.step([20] * 3))


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda usa: rl.env("usa"), "board"),
        (lambda usa: rl.env(usa, 6), "2 to 5 players"),
        (lambda usa: rl.env(usa, reward="points"), "'win' or 'margin'"),
        (lambda usa: rl.env(usa, render_mode="rgb_array"), "render_mode"),
        (lambda usa: rl.env(usa).step(0), "reset"),
        (lambda usa: rl.env(usa).observe("player_4"), "unknown agent"),
        (lambda usa: rl.Layout(usa, 2).split([1]), "585 values"),
        (lambda usa: rl.VectorEnv(usa, 0), "num_envs"),
        (lambda usa: rl.VectorEnv(usa, 2, []), "2 to 5 players"),
        (lambda usa: rl.VectorEnv(usa, 2, "random"), "list"),
        (lambda usa: rl.VectorEnv(usa, 2, [lambda *_: 0]), "plain Python"),
        (lambda usa: rl.VectorEnv(usa, 2, seat=2), "seat"),
        (lambda usa: rl.VectorEnv(usa, 10**5, [ttr.Bot(njit(lambda *_: 0), memory=10**6)]), "GB"),
        (lambda usa: rl.VectorEnv(usa, 2).step([0, 0]), "reset"),
        (lambda usa: rl.VectorEnv(usa, 2).reset(seed=-1), "seed"),
        (lambda usa: rl.VectorEnv(usa, 2).reset(seed=[1]), "2 seeds"),
        (lambda usa: rl.VectorEnv(usa, 2).reset(seed=[1, 0.5]), "seed must be"),
        (lambda usa: rl.SingleEnv(usa).step(0), "reset"),
        (lambda usa: rl.SingleEnv(usa).reset(seed=[1]), "seed must be"),
    ],
)
def test_bad_input_is_named(usa, make, message):
    with pytest.raises(ttr.FastTTRError, match=message):
        make(usa)


@njit
def faulty(board, view, memory, stream):
    if view.table.turn > 0 and memory[0]:
        raise ValueError("lost")
    return 20


@pytest.mark.parametrize(("raises", "message"), [(0, "illegal action 20"), (1, "ValueError: lost")])
def test_a_faulty_opponent_is_named(usa, raises, message):
    env = rl.VectorEnv(usa, 2, [ttr.Bot(faulty, memory=[raises])], seat=0)
    env.reset(seed=0)
    for action in (20, 5):
        env.step([action] * 2)
    with pytest.raises(ttr.BotError, match=f"game 0, the bot 'faulty' in seat 1 .*{message}") as e:
        env.step([5, 5])
    assert ttr.Game.from_dict(e.value.record).current_player == 1
    with pytest.raises(ttr.FastTTRError, match="reset"):
        env.step([5, 5])


def test_quick_first_steps_leave_ctrl_c_working(usa):
    """A slow bot may first think some steps in, and must not do so on the calling thread."""
    env = rl.VectorEnv(usa, 1)
    run(env, 5)
    assert env._row_seconds * LANES > INLINE_SECONDS


def test_a_pickled_batch_plays_on(usa):
    env = rl.VectorEnv(usa, 2)
    env.reset(seed=0)
    copied = pickle.loads(pickle.dumps(env))
    np.testing.assert_equal(env.step(env.sample_actions()), copied.step(copied.sample_actions()))


def test_the_missing_extra_is_named():
    code = "import sys\nsys.modules['gymnasium'] = None\n"
    code += "try: import fastttr.rl\nexcept ImportError as error: print(error)"
    assert 'pip install ".[rl]"' in run_python(code)


def test_the_games_of_a_batch_start_on_cache_lines():
    """A table that grows by a few bytes would make every vector in it straddle two."""
    assert SLOT.itemsize % 64 == TABLE.itemsize % 64 == 0
