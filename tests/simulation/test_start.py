"""`simulate` from a position, or from a seat's view."""

import pickle
from collections import Counter
from dataclasses import replace

import pytest

import fastttr as ttr
from fastttr._simulation import chunks
from tests.design.for_study import PicklingExecutor
from tests.simulation.for_simulate import games_of

BOTS = ["greedy", "random"]
KINDS = {
    "game": lambda game: game,
    "view": lambda game: game.view(1),
    "dict": lambda game: game.view(1).to_dict(),
}
every_kind = pytest.mark.parametrize("kind", KINDS)


@pytest.fixture
def game(usa):
    return ttr.simulate(usa, ["greedy"] * 2, 1, seed=2).replay(0, turn=21)


def test_a_record_starts_the_games_that_its_game_does(usa, game):
    from_record = ttr.simulate(usa, BOTS, 3, start=game.to_dict())
    assert games_of(from_record) == games_of(ttr.simulate(usa, BOTS, 3, start=game))


def in_python(board, view, memory, stream):
    return ttr.jit.random_action(board, view, stream)


def openings(result, turn):
    return [result.replay(i, turn) for i in range(result.games)]


@every_kind
def test_workers_chunks_and_python_bots_change_nothing(usa, game, kind, monkeypatch):
    start, before = KINDS[kind](game), (game.to_dict(), game._state.tolist())

    def play(bots=BOTS, games=9, **how):
        return ttr.simulate(usa, bots, games, 4, start=start, keep_positions=True, **how)

    expected = play(threads=1)
    assert len({tuple(row) for row in expected.scores.tolist()}) > 5
    assert play(executor=PicklingExecutor()) == expected
    assert games_of(play(["greedy", in_python], 2)) == games_of(play(games=2))
    monkeypatch.setattr(chunks, "_LARGEST_CHUNK", 3)
    monkeypatch.setattr("fastttr._simulation.simulate._PLAYED_AT_ONCE", 2)
    assert play(threads=3) == expected
    claimed = game.owners != ttr.FREE
    assert (expected.owners[:, claimed] == game.owners[claimed]).all()
    assert pickle.loads(pickle.dumps(expected)).replay(8).scores() == expected.scores[8].tolist()
    assert (game.to_dict(), game._state.tolist()) == before


def test_from_a_game_the_hands_stay_and_the_future_is_shuffled(usa, game):
    result, cards, tickets = ttr.simulate(usa, BOTS, 20, start=game), set(), set()
    for opening in openings(result, game.turn):
        assert [opening.view(seat) for seat in (0, 1)] == [game.view(seat) for seat in (0, 1)]
        drawn = opening.copy()
        drawn.step(ttr.jit.DRAW_BLIND)
        cards.add(str(drawn.view(game.current_player).cards))
        opening.step(ttr.jit.DRAW_TICKETS)
        tickets |= {ticket.id for ticket in opening.view().offer}
    assert len(cards) > 3
    assert len(tickets) > 3
    finished = result.replay(3)
    assert finished.history[: len(game.history)] == game.history
    assert (finished.turn, len(finished.history)) == (result.turns[3], result.steps[3])
    assert ttr.Game.from_dict(finished.to_dict()).scores() == result.scores[3].tolist()
    assert "start after 21 turns" in str(result)
    with pytest.raises(ttr.FastTTRError, match="from 21 to"):
        result.replay(0, turn=20)


def test_every_unknown_ticket_is_as_likely_to_come_next(usa):
    game = ttr.Game(usa, 2, seed=1)
    for action in ("keep 0 1", "keep 0 1"):
        game.step(action)
    returned = {game.view(seat).returned[0].id for seat in (0, 1)}
    held = {ticket.id for seat in (0, 1) for ticket in game.view(seat).tickets}
    seen = Counter()

    def draws_once(board, view, memory, stream):
        if view.table.phase != ttr.jit.TICKETS:
            return ttr.jit.DRAW_TICKETS
        seen.update(view.mine.offer[:3].tolist())
        raise RuntimeError("that is all I need to see")

    for seed in range(80):
        with pytest.raises(ttr.BotError):
            ttr.simulate(usa, [draws_once] * 2, 1, seed, start=game)
    assert set(seen) == set(range(30)) - held - returned
    assert max(seen.values()) < 22


def test_from_a_view_only_that_view_counts(usa, game):
    view = game.view(1)
    result = ttr.simulate(usa, BOTS, 8, start=view)
    assert result == ttr.simulate(usa, BOTS, 8, start=game.redeal(1, seed=5).view(1))
    assert result == ttr.simulate(usa, BOTS, 8, start=view.to_dict())
    dealt = openings(result, game.turn)
    assert all(opening.view(1) == view for opening in dealt)
    assert len({opening.view(0).tickets for opening in dealt}) == 8
    assert "the 2nd player cannot see" in " ".join(str(result).split())
    assert ttr.Game.from_dict(result.replay(2).to_dict()).scores() == result.scores[2].tolist()


def test_what_a_dict_leaves_out_is_dealt_for_each_game(usa):
    result = ttr.simulate(usa, BOTS, 4, start={"cards": {"red": 4}})
    views = [opening.view(0) for opening in openings(result, 0)]
    assert all(view.cards == {"red": 4} for view in views)
    assert len({view.face_up for view in views}) == 4


def test_what_was_assumed_is_said(usa, game):
    told = game.view(0).to_dict()
    assert ttr.simulate(usa, BOTS, 1, start=[game, game.view(0), told]).assumed == ((), (), ())
    result = ttr.simulate(usa, BOTS, 1, start={"cards": {"red": 2}, "card_counts": [None, 6]})
    (assumed,) = result.assumed
    assert "card_counts is [2, 6]" in assumed
    assert assumed[-1].endswith("left out of: tickets, face_up")
    assert "Assumed: " in str(result)
    assert result.to_dict()["assumed"] == [list(assumed)]
    assert "what 1 start left out" in str(ttr.simulate(usa, BOTS, 1, start=[game, {}]))


@pytest.mark.parametrize("bots", [BOTS, ["greedy", in_python]], ids=["compiled", "python"])
def test_each_start_of_a_list_gives_the_games_that_it_gives_alone(usa, game, bots, monkeypatch):
    later = ttr.simulate(usa, ["greedy"] * 2, 1, seed=3).replay(0, turn=60)
    starts = [game.view(0), later, later.view(1).to_dict(), {"cards": {"red": 4}}, game.to_dict()]
    result = ttr.simulate(usa, bots, 3, 7, start=starts)
    alone = [ttr.simulate(usa, bots, 3, 7, start=start) for start in starts]
    for name in ("scores", "places", "turns", "steps"):
        assert getattr(result, name).tolist() == [
            row for one in alone for row in getattr(one, name).tolist()
        ]
    assert result.starts.tolist() == [place for place in range(5) for _ in range(3)]
    assert result.columns()["start"].tolist() == result.starts.repeat(2).tolist()
    assert result.to_dict()["starts"] == result.starts.tolist()
    assert [result.summary(start=i) for i in range(5)] == [one.summary() for one in alone]
    assert "3 games from each of 5 starts" in str(result)
    for place, one in enumerate(alone):
        assert result.replay(3 * place + 2).to_dict() == one.replay(2).to_dict()
    assert result.replay(3, turn=60).view(0) == later.view(0)
    with pytest.raises(ttr.FastTTRError, match="from 60 to"):
        result.replay(3, turn=59)
    monkeypatch.setattr(chunks, "_LARGEST_CHUNK", 4)
    assert ttr.simulate(usa, bots, 3, 7, start=starts, executor=PicklingExecutor()) == result


def test_a_fault_names_its_start(usa, game):
    def fails_late(board, view, memory, stream):
        return -1 if view.table.turn == 21 else ttr.jit.random_action(board, view, stream)

    later = ttr.simulate(usa, ["greedy"] * 2, 1).replay(0, turn=60)
    with pytest.raises(ttr.BotError, match=r"in game 2, from start\[1\], the bot") as caught:
        ttr.simulate(usa, ["greedy", fails_late], 2, start=[later, game.view(1)])
    assert ttr.Game.from_dict(caught.value.record).view(1) == game.view(1)


@pytest.mark.parametrize("name", ["usa", "europe", "germany"])
@pytest.mark.parametrize("bot", ["random", in_python])
def test_opening_offers_and_keeps_are_those_of_the_replayed_games(name, bot):
    board, bots = ttr.load_board(name), [bot, "greedy", "random"]
    result = ttr.simulate(board, bots, 3, keep_openings=True)
    assert result == ttr.simulate(board, bots, 3)
    width = result.opening_offers.shape[2]
    for row in range(3):
        finished = result.replay(row)
        game, actions = ttr.Game(board, 3, finished.seed), iter(finished.history)
        while game.phase != "turn":
            seat, phase, offer = game.current_player, game.phase, game.view().offer
            game.step(next(actions))
            if phase == "opening":
                kept = [ticket.id for ticket in game.view(seat).tickets]
                assert result.opening_offers[row, seat].tolist() == [ticket.id for ticket in offer]
                assert result.opening_keeps[row, seat].tolist() == (kept + [-1] * width)[:width]
    assert (result.columns()["opening_keep_1"] == result.opening_keeps[..., 1].ravel()).all()
    assert result.to_dict()["opening_offers"] == result.opening_offers.tolist()


def test_only_the_choices_after_a_start_are_recorded(usa):
    game = ttr.Game(usa, 2, seed=1)
    game.step("keep 0 1")
    result = ttr.simulate(usa, BOTS, 2, start=game.view(1), keep_openings=True)
    offer = [ticket.id for ticket in game.view(1).offer]
    assert result.opening_offers.tolist() == [[[-1] * 3, offer]] * 2
    assert (result.opening_keeps[:, 0] == -1).all()
    with pytest.raises(ttr.FastTTRError, match="keep_openings=True"):
        _ = ttr.simulate(usa, BOTS, 1, keep_positions=True).opening_keeps


@pytest.mark.parametrize("name", ["europe", "nordic", "germany"])
def test_games_go_on_from_every_phase(name):
    board = ttr.load_board(name)
    finished = ttr.simulate(board, ["random"] * 3, 1).replay(0)
    game, phases = ttr.Game(board, 3, finished.seed), set()
    for action in finished.history:
        if game.phase not in phases:
            phases.add(game.phase)
            for start in (game, game.view(1)):
                result = ttr.simulate(board, ["greedy"] * 3, 1, start=start)
                assert result.replay(0).is_over
        game.step(action)
    assert len(phases) >= 5


def test_a_fault_has_a_record_of_the_position(usa, game):
    with pytest.raises(ttr.BotError, match="in seat 1 chose the illegal") as caught:
        ttr.simulate(usa, ["greedy", lambda *_: ttr.jit.PASS], start=game.view(1))
    assert ttr.Game.from_dict(caught.value.record).view(1) == game.view(1)


def test_refusals(usa, europe, game):
    finished = ttr.simulate(usa, BOTS, 1).replay(0)
    for board, bots, start, words in [
        (europe, BOTS, game, "another board, 'USA'"),
        (usa.replace(rules={"trains": 40}), BOTS, game, "other tickets or rules"),
        (europe, BOTS, game.view(0), "does not fit 'Europe'"),
        (usa, [*BOTS, "greedy"], game, "needs 2 bots, not 3"),
        (usa, ["greedy"], game.view(0), "needs 2 bots, not 1"),
        (usa, BOTS, finished, "a finished game"),
        (usa, BOTS, finished.view(0), "a finished game"),
        (usa, BOTS, replace(game.view(0), trains=(45, 45)), "does not fit.*trains"),
        (usa, BOTS, "game.json", "must be a Game or a game.view"),
        (usa, BOTS, [], "an empty list"),
        (usa, BOTS, [game, finished.view(0)], r"start\[1\] is a finished game"),
        (usa, BOTS, [game, game, None], r"start\[2\] must be"),
        (usa, BOTS, [{"cards": {"rde": 1}}], r"start\[0\] does not fit"),
    ]:
        with pytest.raises(ttr.FastTTRError, match=words):
            ttr.simulate(board, bots, start=start)
    with pytest.raises(ttr.FastTTRError, match="in all"):
        ttr.simulate(usa, BOTS, 10**9, start=[game, game])


def test_every_form_of_a_position_is_played_on_with_the_guesses_of_its_hints(usa):
    routes = [("Seattle", "Helena", 0), ("Helena", "Duluth", 0), ("El Paso", "Houston", 1)]
    told = {"players": 2, "routes": routes, "cards": {"red": 3}, "tickets": [("Denver", "El Paso")]}
    advisor = ttr.Advisor.from_dict(usa, told)
    # Seat 0 has spent one more turn and six more cards than seat 1.
    assert {"seat 1 holds 11 cards", "seat 1 holds 3 tickets"} <= {
        line.lower() for line in advisor.hint(deals=1).assumptions
    }
    for start in (told, ttr.View.from_dict(usa, told), advisor, advisor.view(), advisor.to_dict()):
        (assumed,) = ttr.simulate(usa, BOTS, 1, start=start).assumed
        assert {"card_counts is [3, 11]", "ticket_counts is [1, 3]"} <= {*assumed}
        view = ttr.Game.from_observation(usa, start).view(0)
        assert (view.card_counts, view.ticket_counts) == ((3, 11), (1, 3))


def test_guesses_leave_room_for_the_deck_and_the_pile_that_were_said(usa):
    cards = {"red": 10, "blue": 10}
    told = {"players": 2, "cards": cards, "tickets": [0, 1], "deck_size": 80, "pile_size": 26}
    view = ttr.Game.from_observation(usa, told).view(0)
    assert (view.card_counts, view.ticket_counts) == ((20, 5), (2, 2))


@pytest.mark.parametrize("name", ["usa", "europe", "germany"])
def test_games_from_a_new_advisor_begin_with_the_opening(name):
    board = ttr.load_board(name)
    for seat in (0, 1):
        played = ttr.simulate(board, BOTS, 3, start=ttr.Advisor(board, 2, seat=seat))
        assert played.tickets_held.min() >= board.rules.first_keep


def test_tickets_that_were_named_for_an_opponent_are_said_to_be_dealt_again(usa):
    advisor = ttr.Advisor(usa, players=2)
    advisor.hold("Denver", "El Paso")
    advisor.hold("Boston", "Miami", player=1)
    assert "even those that you named" in ttr.simulate(usa, BOTS, 1, start=advisor).assumed[0][-1]


def test_a_view_whose_cards_were_changed_is_checked_again(usa, game):
    view = game.view(0)
    view.cards["red"] = view.cards.get("red", 0) + 1
    with pytest.raises(ttr.FastTTRError, match="card_counts"):
        ttr.simulate(usa, BOTS, 1, start=view)
