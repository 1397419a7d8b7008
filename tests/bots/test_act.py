"""Asking a bot for one move."""

import pytest

import fastttr as ttr


def test_playing_with_a_bots_memory_changes_no_later_game(usa):
    bot, game = ttr.load_bot("planner"), ttr.Game(usa, 2, seed=1)
    fresh, memory = bot.memory.tolist(), bot.memory
    bot.act(game, memory=memory)
    assert memory.tolist() != fresh
    assert ttr.load_bot("planner").memory.tolist() == fresh


@pytest.mark.parametrize("name", ["greedy", "hoarder", "long-haul", "planner"])
@pytest.mark.parametrize("board_name", ["usa", "germany"])
def test_act_with_memory_plays_as_simulate_does(board_name, name):
    played = ttr.simulate(ttr.load_board(board_name), [name] * 3, games=1, seed=1).replay(0)
    bot, game = ttr.load_bot(name), ttr.Game(played.board, 3, played.seed)
    memories = [bot.memory for _ in range(3)]
    for action in played.history[:80]:
        assert bot.act(game, memory=memories[game.current_player]) == action
        game.step(action)


@pytest.mark.slow
@pytest.mark.parametrize(
    "name", ["random", "greedy", "hoarder", "long-haul", "planner", "search:1"]
)
@pytest.mark.parametrize(("board_name", "count"), [("europe", 5), ("nordic", 6), ("germany", 7)])
def test_act_takes_over_in_any_phase_and_sees_only_its_view(board_name, count, name):
    bot, game = ttr.load_bot(name), ttr.Game(ttr.load_board(board_name), 3, seed=2)
    phases = set()
    while not game.is_over:
        if game.phase not in phases or len(game.history) % 25 == 0:
            assert bot.act(game) == bot.act(game.redeal(seed=5))
        phases.add(game.phase)
        game.step(ttr.load_bot("random").act(game))
    assert len(phases) == count
    with pytest.raises(ttr.FastTTRError, match="game is over"):
        bot.act(game)


def test_act_refuses_bad_input(usa):
    bot, game = ttr.load_bot("greedy"), ttr.Game(usa, 2)
    with pytest.raises(ttr.FastTTRError, match="takes a Game"):
        bot.act(game.view())
    for memory in ([0], bot.memory[:-1], bot.memory.astype(float), bot.memory[::-1]):
        with pytest.raises(ttr.FastTTRError, match="memory must be"):
            bot.act(game, memory=memory)
    for action in (0, None, float(game.legal_actions()[0])):
        with pytest.raises(ttr.FastTTRError, match="not a legal action"):
            ttr.Bot(lambda *_, action=action: action).act(game)
