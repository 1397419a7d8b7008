"""Bots with other weights, and bots that are objects."""

import functools
import json
import pickle
import re
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import fastttr as ttr
from fastttr._bots import catalog
from tests.design.for_study import PicklingExecutor
from tests.simulation.for_simulate import games_of

WEIGHTED = ["planner", "expert", "search:2"]


def tickets_held(board, bot):
    return ttr.simulate(board, [bot, "greedy"], 6).tickets_held[:, 0].mean()


@pytest.mark.parametrize("name", WEIGHTED)
def test_weights_go_there_and_back(name, tmp_path):
    bot = ttr.load_bot(name)
    first, memory = next(iter(bot.weights)), bot.memory
    changed = bot.with_weights({first: 1.25}, name="changed")
    assert (changed.name, changed.version, changed.weights[first]) == ("changed", None, 1.25)
    assert changed.choose is bot.choose
    assert (changed.with_weights(bot.weights).memory == memory).all()
    changed.save_weights(tmp_path / "w.json")
    for same in (bot.with_weights(tmp_path / "w.json"), pickle.loads(pickle.dumps(changed))):
        assert (same.memory == changed.memory).all()
        assert same.weights[first] == 1.25
    assert (ttr.load_bot(name).memory == memory).all()


def test_a_search_takes_the_weights_of_the_bot_that_it_builds_on(tmp_path):
    first = next(iter(ttr.load_bot("expert").weights))
    ttr.load_bot("expert").with_weights({first: 0.5}).save_weights(tmp_path / "w.json")
    assert ttr.load_bot("search").with_weights(tmp_path / "w.json").weights[first] == 0.5


@pytest.mark.parametrize("name", ["usa", "india"])
def test_a_planners_weight_changes_its_play_on_any_board(name):
    board, planner = ttr.load_board(name), ttr.load_bot("planner")
    eager = planner.with_weights(more_threshold=-50)
    assert tickets_held(board, eager) > tickets_held(board, planner) + 1
    result = ttr.simulate(board, [eager, "greedy"], 3)
    assert ttr.simulate(board, [eager, "greedy"], 3, executor=PicklingExecutor()) == result
    assert planner.with_weights(car=1, map_car=2).weights.items() >= {("car", 1), ("map_car", 2)}


def test_an_experts_weight_changes_its_play(usa):
    expert = ttr.load_bot("expert")
    blank = expert.with_weights({name: 0 * value for name, value in expert.weights.items()})
    eager, shy = (blank.with_weights(is_planners=1, is_draw=bias) for bias in (2, -2))
    assert tickets_held(usa, shy) <= 3 < tickets_held(usa, eager)


@pytest.mark.parametrize(
    ("name", "weights", "words"),
    [
        ("planner", {"carr": 1}, "unknown weight 'carr'.*'?car"),
        ("planner", {"car": float("nan")}, "'car' must be a number within"),
        ("planner", {"car": "2"}, "'car' must be a number"),
        ("planner", 3, "a dict or a file's path"),
        ("expert", {"car": 1}, "unknown weight 'car'"),
        ("expert", {"is_draw": 5}, "'is_draw' must be a number within"),
        ("expert", {"hidden": np.zeros(3)}, "'hidden' must have the shape"),
        ("greedy", {}, "'greedy' has no weights"),
    ],
)
def test_bad_weights_are_refused(name, weights, words):
    with pytest.raises(ttr.FastTTRError, match=words):
        ttr.load_bot(name).with_weights(weights)


@pytest.mark.parametrize(("name", "other"), [("planner", "expert"), ("expert", "planner")])
def test_a_bad_file_is_refused_by_name(name, other, tmp_path):
    bot, path = ttr.load_bot(name), tmp_path / "w.json"

    def refusal():
        with pytest.raises(ttr.FastTTRError, match=re.escape(str(path))) as caught:
            bot.with_weights(path)
        return str(caught.value).replace(str(path), "")

    assert "No such file" in refusal()
    ttr.load_bot(other).save_weights(path)
    assert f"not a file of the {name}'s weights" in refusal()
    bot.save_weights(path)
    text = path.read_text()
    fields = json.loads(text)
    lacking = {key: value for key, value in fields.items() if key not in ("hidden", "weights")}
    for damaged, words in [
        (text[: len(text) // 2], "damaged"),
        (json.dumps(fields | {"format": 99}), "99"),
        (json.dumps(lacking), "missing"),
    ]:
        path.write_text(damaged)
        assert words in refusal()


def test_damaged_built_in_weights_stop_only_the_bots_that_use_them(monkeypatch, tmp_path):
    (tmp_path / "weights.json").write_text("{")
    monkeypatch.setattr(catalog, "WEIGHTS_FILE", tmp_path / "weights.json")
    for cached in ("_network", "_built_in"):
        monkeypatch.setattr(catalog, cached, getattr(catalog, cached).__wrapped__)
    for name in ttr.list_bots():
        if name in ("expert", "search"):
            with pytest.raises(ttr.FastTTRError, match=r"weights\.json: .* damaged"):
                ttr.load_bot(name)
        else:
            assert ttr.load_bot(name).name == name


class Forgetful:
    """Plays as `random` does, unless it has been in another seat or another game."""

    def __init__(self, seats=None):
        self.seats = seats or []

    def choose(self, board, view, memory, stream):
        assert not self.seats or view.table.phase != ttr.jit.OPENING
        assert self.seats or view.table.phase == ttr.jit.OPENING
        self.seats.append(view.mine.seat)
        assert len(set(self.seats)) == 1
        return ttr.jit.random_action(board, view, stream)


class Called(Forgetful):
    __call__, choose = Forgetful.choose, None


@pytest.mark.parametrize(
    ("bot", "name"),
    [
        (Forgetful, "Forgetful"),
        (Called, "Called"),
        (Forgetful(), "Forgetful"),
        (functools.partial(Forgetful, seats=None), "Forgetful"),
        (lambda: Forgetful(), "<lambda>"),
    ],
)
def test_an_object_is_new_for_each_seat_of_each_game(usa, bot, name):
    expected = games_of(ttr.simulate(usa, ["random"] * 2, 2))
    result = ttr.simulate(usa, [ttr.load_bot(bot)] * 2, 2)
    assert (games_of(result), result.bots) == (expected, (name, name))
    assert games_of(ttr.simulate(usa, [bot] * 2, 2, executor=PicklingExecutor())) == expected


def test_objects_share_nothing_between_threads(usa):
    with ThreadPoolExecutor(2) as pool:
        result = ttr.simulate(usa, [Forgetful(), "random"], 4, executor=pool)
    assert games_of(result) == games_of(ttr.simulate(usa, ["random"] * 2, 4))


def test_act_keeps_an_object_for_each_memory(usa):
    bot, game = ttr.load_bot(Forgetful), ttr.Game(usa, 2)
    memories = [bot.memory, bot.memory]
    for _ in range(8):
        game.step(bot.act(game, memory=memories[game.current_player]))
    with pytest.raises(AssertionError):
        bot.act(game)


def test_an_object_that_can_be_called_is_used_as_it_is(usa):
    player = Called()
    ttr.simulate(usa, [player, "random"], 1)
    assert len(player.seats) > 20


def test_bad_objects_are_refused(usa):
    class Needy:
        def __init__(self, depth):
            self.depth = depth

    for bot, words in [
        (Needy, "'Needy' needs arguments"),
        (Needy(1), "a bot is a name"),
        (Forgetful([threading.Lock()]), "'Forgetful' cannot be copied"),
        (lambda: Needy(1), "in game 0.*has no method choose"),
        (lambda: 1 / 0, "in game 0.*ZeroDivisionError"),
    ]:
        with pytest.raises(ttr.FastTTRError, match=words):
            ttr.simulate(usa, [bot, "random"], 1)
