"""`Position`, and everything else that a call takes in place of `owners`."""

import json
import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

import fastttr as ttr
from fastttr import FREE, OTHER
from tests.helpers import positions

PAIRS = [(0, 5), (3, 9)]
DRAW = [0, 1, 2]
# Each call, and the arguments that a position stands for beyond owners, player and players.
BATCHED = {
    "ticket_costs": (ttr.ticket_costs, ()),
    "distances": (lambda board, **at: ttr.distances(board, PAIRS, **at), ()),
    "draw_costs": (lambda board, **at: ttr.draw_costs(board, DRAW, **at), ("held",)),
    "draw_bounds": (lambda board, **at: ttr.draw_bounds(board, DRAW, **at), ("held",)),
    "choose": (lambda board, **at: ttr.choose_tickets(board, DRAW, **at), ("held", "trains")),
    "draw_gains": (lambda board, **at: ttr.draw_gains(board, samples=2, **at), ("held", "trains")),
    "network_routes": (lambda board, **at: ttr.network_routes(board, DRAW, **at), ()),
    "detour_costs": (lambda board, **at: ttr.detour_costs(board, DRAW, **at), ()),
}
CALLS = BATCHED | {
    "shortest_path": (lambda board, **at: ttr.shortest_path(board, 0, 5, **at), ()),
    "cheapest_network": (lambda board, **at: ttr.cheapest_network(board, DRAW, **at), ()),
    "to_csr": (lambda board, **at: ttr.to_csr(board, **at).toarray(), ()),
}
SCORES = {
    "longest_paths": ttr.longest_paths,
    "final_scores": lambda board, owners: ttr.final_scores(board, owners, [FREE] * 30),
    "standings": ttr.standings,
    "render": ttr.render,
    "best_network": lambda board, owners: ttr.best_network(board, 3, owners=owners),
}


def plain(result):
    return result.tolist() if isinstance(result, np.ndarray) else result.to_dict()


def loose(position, names):
    return {name: getattr(position, name) for name in ("owners", "player", "players", *names)}


def midgame(board, players=3, seed=1, turn=40):
    return ttr.simulate(board, ["hoarder"] * players, 1, seed=seed).replay(0, turn)


@pytest.fixture(scope="module")
def turns(europe):
    return ttr.sample_positions(europe, ["hoarder", "long-haul", "random"], 70, seed=2)


@pytest.mark.parametrize("name", CALLS)
def test_a_position_stands_for_its_arrays(europe, turns, name):
    call, brought = CALLS[name]
    for position in (turns[7], turns[69], *([turns, turns[:0]] if name in BATCHED else [])):
        wanted = call(europe, **loose(position, brought))
        assert plain(call(europe, owners=position)) == plain(wanted)
        assert plain(call(europe, **loose(position, ()) | {"owners": position})) == plain(wanted)


@pytest.mark.parametrize("name", CALLS)
def test_views_dicts_and_advisors_stand_for_theirs(usa, name):
    call, brought = CALLS[name]
    game = midgame(usa)
    views = [game.view(seat) for seat in range(3)]
    hands = [[ticket.id for ticket in view.tickets] for view in views]
    rows = {"player": [0, 1, 2], "held": hands, "trains": views[0].trains}
    rows = {key: rows[key] for key in ("player", *brought)}
    wanted = call(usa, owners=game.owners, players=3, **{key: v[1] for key, v in rows.items()})
    as_json = json.loads(json.dumps(views[1].to_dict()))
    advisor = ttr.Advisor.from_game(game, 1)
    for seat in (views[1], as_json, advisor, views[1].position().to_dict()):
        assert plain(call(usa, owners=seat)) == plain(wanted)
    if name in BATCHED:
        wanted = call(usa, owners=game.owners, players=3, **rows)
        assert plain(call(usa, owners=[views[0], as_json, views[2]])) == plain(wanted)


@pytest.mark.parametrize("name", BATCHED)
def test_a_batch_may_differ_in_its_hands_alone(usa, name):
    call, owners = BATCHED[name][0], positions(usa, 1)[0]
    batch = ttr.Position(usa, owners, players=4, held=[[i % 30] for i in range(70)])
    whole = plain(call(usa, owners=batch))
    for row in (0, 69):
        of_row = {k: v[row] for k, v in whole.items()} if isinstance(whole, dict) else whole[row]
        assert of_row == plain(call(usa, owners=batch[row]))


@pytest.mark.parametrize("name", [*CALLS, *SCORES])
def test_another_boards_position_is_refused(usa, name):
    call = SCORES.get(name) or CALLS[name][0]
    other = usa.replace(tickets=usa.tickets[::-1])
    for seat in (ttr.Position(other, players=2), ttr.Game(other, 2, seed=0).view(0)):
        with pytest.raises(ttr.FastTTRError, match="another board"):
            call(usa, owners=seat)
    call(usa, owners=pickle.loads(pickle.dumps(ttr.Position(usa, players=2))))


@pytest.mark.parametrize("name", CALLS)
@pytest.mark.parametrize("change", [{"player": 0}, {"players": 4}])
def test_a_contradiction_is_named(usa, name, change):
    position = ttr.Position(usa, player=1, players=3)
    with pytest.raises(ttr.FastTTRError, match=f"^{next(iter(change))} is .*the position has"):
        CALLS[name][0](usa, owners=position, **change)


def test_an_argument_fills_in_what_a_position_does_not_know(usa):
    owners = positions(usa, 1)[0]
    position = ttr.Position(usa, owners, player=2)
    assert_array_equal(
        ttr.ticket_costs(usa, position, players=3), ttr.ticket_costs(usa, owners, 2, 3)
    )
    with pytest.raises(ttr.FastTTRError, match="player is 2, but a seat is 0 to 1"):
        ttr.ticket_costs(usa, position, players=2)
    assert position.players is None


def test_held_and_trains_ask_what_if(europe, turns):
    wanted = ttr.choose_tickets(europe, DRAW, held=[5], trains=9, **loose(turns, ()))
    assert ttr.choose_tickets(europe, DRAW, turns, held=[5], trains=9) == wanted
    assert ttr.choose_tickets(europe, DRAW, turns) != wanted
    with pytest.raises(ttr.FastTTRError, match="trains must be given"):
        ttr.choose_tickets(europe, DRAW, turns, weights=[1] * len(europe.routes))


def test_the_opening_keeps_by_its_own_rule(usa):
    view = ttr.Game(usa, 2, seed=1).view(0)
    assert ttr.choose_tickets(usa, view.offer, view, trains=0).keep.sum() == 2
    assert ttr.choose_tickets(usa, view.offer, trains=0).keep.sum() == 1
    with pytest.raises(ttr.FastTTRError, match="keep_at_least must be given: row 1"):
        ttr.choose_tickets(usa, DRAW, [midgame(usa, 2).view(0), view])


def test_tickets_are_ids_or_tickets(usa):
    a, b, c = usa.tickets[:3]
    forms = [
        [a],
        [ttr.Ticket(b.city_b, b.city_a), 2],
        [],
        (ttr.Ticket(c.city_a, c.city_b, c.points),),
    ]
    ids = [[0, -1], [1, 2], [-1, -1], [2, -1]]
    assert ttr.Position(usa, held=forms).held.tolist() == ids
    assert_array_equal(
        ttr.draw_costs(usa, forms, held=forms[::-1]), ttr.draw_costs(usa, ids, held=ids[::-1])
    )
    assert_array_equal(ttr.network_routes(usa, forms), ttr.network_routes(usa, ids))
    assert ttr.draw_gains(usa, gone=[a, b]) == ttr.draw_gains(usa, gone=[0, 1])
    assert ttr.render(usa, tickets=[a], done=[b]) == ttr.render(usa, tickets=[0], done=[1])
    assert ttr.best_network(usa, 9, tickets=[a, b]) == ttr.best_network(usa, 9, tickets=[0, 1])
    with pytest.raises(ttr.FastTTRError, match=r"draws has the ticket .*\(99\), which is not in"):
        ttr.draw_costs(usa, [ttr.Ticket(a.city_a, a.city_b, 99)])


def test_a_position_takes_the_parts_of_a_view(usa):
    view = midgame(usa).view(1)
    whole, tickets = view.position(), view.to_dict()["tickets"]
    made = ttr.Position(usa, held=tickets, cards=view.cards, face_up=view.face_up)
    for name in ("held", "cards", "face_up"):
        assert_array_equal(getattr(made, name), getattr(whole, name))
    assert ttr.cheapest_network(usa, tickets) == ttr.cheapest_network(usa, whole.held)
    changed = ttr.Position(usa, view, held=[0], trains=3)
    assert (changed.seat_trains[1], changed.ticket_counts[1]) == (3, 1)
    assert whole == view.position()


def test_copies_of_a_ticket_keep_their_own_ids():
    board = ttr.Board([("A", "B", 2)], [("A", "B", 5)] * 2)
    assert ttr.Position(board, held=[ttr.Ticket("A", "B", 5)] * 2).held.tolist() == [0, 1]


def test_a_ticket_outside_the_deck_is_counted_or_named(usa):
    ticket = ttr.Ticket("Denver", "Omaha", 7)
    advisor = ttr.Advisor(usa, players=2)
    advisor.hold("Denver", "Omaha", 7)
    for seat in (ttr.Position(usa, players=2, held=[ticket]), advisor):
        assert_array_equal(ttr.ticket_costs(usa, seat), ttr.ticket_costs(usa))
        assert ttr.cheapest_network(usa, None, seat).cost == 4
        assert ttr.standings(usa, seat).scores[0].ticket_points == -7
        for batch in (seat, [ttr.Position(usa, players=2), seat]):
            with pytest.raises(ttr.FastTTRError, match=r"held has the ticket Denver–Omaha \(7\)"):
                ttr.draw_costs(usa, DRAW, batch)
        assert_array_equal(ttr.draw_costs(usa, DRAW, seat, held=[]), ttr.draw_costs(usa, DRAW))


def test_an_advisor_with_unnamed_opponents(usa):
    advisor, route = ttr.Advisor(usa), usa.route_id("Denver", "Santa Fe")
    advisor.claim("Denver", "Santa Fe", player=OTHER)
    owners = np.where(np.arange(100) == route, OTHER, FREE)
    assert_array_equal(ttr.ticket_costs(usa, advisor), ttr.ticket_costs(usa, owners))


def test_no_tickets_are_the_positions_own(europe, turns):
    for call in (ttr.network_routes, ttr.detour_costs):
        assert_array_equal(call(europe, None, turns), call(europe, turns.held, turns))
    with pytest.raises(ttr.FastTTRError, match="tickets must be"):
        ttr.network_routes(europe, None, ttr.Position(europe))


@pytest.mark.parametrize("name", ["europe", "germany"])
def test_scores_of_a_sample_are_those_of_its_games(name):
    board, bots = ttr.load_board(name), ["random", "hoarder"]
    sample, games = ttr.sample_positions(board, bots, 6), ttr.simulate(board, bots, 6)
    scores = ttr.final_scores(board, sample)
    assert_array_equal(ttr.longest_paths(board, sample), ttr.longest_paths(board, sample.owners, 2))
    for row, position in enumerate(sample):
        game = games.replay(position.game, position.turn)
        assert scores[row].tolist() == list(game.scores())
        assert [score.final for score in ttr.standings(board, position).scores] == list(scores[row])
        view, seat = game.view(), position.player
        assert ttr.Position(board, position) == ttr.Position(
            board, view, passengers=game.passengers
        )
        assert ttr.final_scores(board, view, game.ticket_owners).tolist() == list(scores[row])
        table = ttr.standings(board, view)
        assert table.unknown_hands == (1 - seat,)
        assert table.scores[seat].total == game.standings().scores[seat].total
        with pytest.raises(ttr.FastTTRError, match="ticket_owners must be given"):
            ttr.final_scores(board, view)


def test_scores_and_pictures_refuse_other_stations(europe):
    built = [0] + [FREE] * (len(europe.cities) - 1)
    position = ttr.Position(europe, players=2, station_owners=built)
    holders, other = [FREE] * len(europe.tickets), built[::-1]
    assert ttr.final_scores(europe, position, holders).tolist() == [8, 12]
    for call in (
        lambda: ttr.final_scores(europe, position, holders, station_owners=other),
        lambda: ttr.standings(europe, position, stations=other),
        lambda: ttr.render(europe, position, stations={}),
    ):
        with pytest.raises(ttr.FastTTRError, match=r"station_owners\[0\] is -1, but the position"):
            call()
    with pytest.raises(ttr.FastTTRError, match="3 seats, but the position has 2"):
        ttr.standings(europe, position, [[], [], []])


def test_a_picture_and_the_best_network_of_a_position(europe, turns):
    row = turns[int(turns.trains.argmin())]
    at = loose(row, ())
    assert ttr.render(europe, row) == ttr.render(
        europe, tickets=row.held, stations=row.station_owners, **at
    )
    assert ttr.best_network(europe, owners=row) == ttr.best_network(
        europe, row.trains, tickets=row.held, **at
    )
    for call in (ttr.render, ttr.standings, ttr.to_csr):
        with pytest.raises(ttr.FastTTRError, match="batch"):
            call(europe, turns)


@given(
    st.integers(-70, 69)
    | st.slices(70)
    | st.lists(st.integers(-70, 69))
    | st.lists(st.booleans(), min_size=70, max_size=70).map(np.array)
)
def test_a_batch_is_indexed_as_its_arrays_are(turns, index):
    part = turns[index]
    assert (type(part), part.players, len(part)) == (type(turns), 3, turns.game[index].size)
    for name in turns.to_dict().keys() - {"board", "players"}:
        assert_array_equal(getattr(part, name), getattr(turns, name)[index])
    assert part.random_draws().shape == (*turns.game[index].shape, 3)
    assert pickle.loads(pickle.dumps(part)) == part


@pytest.mark.parametrize("index", [70, [70], [True], 0.5, "held", (0, 1), None, [[0]], slice("a")])
def test_a_bad_index_is_refused(turns, index):
    with pytest.raises(ttr.FastTTRError, match=r"cannot take .* of 70 rows"):
        turns[index]


def test_a_batch_is_not_copied_and_one_row_is(usa):
    owners = positions(usa, 5)
    batch, row = ttr.Position(usa, owners), ttr.Position(usa, owners[0])
    assert np.shares_memory(batch[1:].owners, owners)
    assert not np.shares_memory(row.owners, owners)
    owners[3, 4] = 77
    with pytest.raises(ttr.FastTTRError, match=r"owners\[3, 4\] is 77"):
        ttr.ticket_costs(usa, batch, players=4)


def test_columns_dicts_and_printing(usa):
    batch = ttr.Position(
        usa, player=[0, 1], players=2, held=[[3], [7, 8]], seat_trains=[40, 30], cards=range(9)
    )
    columns = batch.columns()
    assert {column.shape for column in columns.values()} == {(2,)}
    shown = [
        columns[name].tolist() for name in ("held_1", "trains", "cards_locomotive", "owners_99")
    ]
    assert shown == [[-1, 8], [40, 30], [8, 8], [FREE, FREE]]
    assert ttr.Position(usa, json.loads(json.dumps(batch.to_dict()))) == batch
    assert ttr.Position(usa, list(batch)) == batch != batch[::-1]
    assert batch[0] == ttr.Position(usa, players=2, held=[3], seat_trains=[40, 30], cards=range(9))
    assert repr(batch) == "<Position of 2 positions on USA, with 2 players>"
    assert "35.0" in str(batch)
    assert str(usa.tickets[8]) in str(batch[1])
    assert (batch.face_up, batch[0].offer) == (None, None)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"owners": [FREE] * 99}, r"owners must have shape \(100,\)"),
        ({"owners": [7] * 100}, r"owners\[0\] is 7"),
        ({"player": [0, 2], "players": 2}, r"player\[1\] is 2"),
        ({"players": 9}, "players"),
        ({"held": [[0], [1, 30]]}, r"held\[1, 1\] is 30"),
        ({"held": [30, ttr.Ticket("Denver", "Omaha", 3)]}, r"held\[0\] is 30"),
        ({"held": [ttr.Ticket("Denver", "Omaha")]}, "Denver–Omaha, which is not in"),
        ({"held": [ttr.Ticket("Denver", "Wien", 3)]}, "Wien"),
        ({"owners": {"owners": [FREE] * 100, "seat": 1}}, "has no 'seat'"),
        ({"player": 2, "seat_trains": [4, 5]}, "seat_trains has no entry for player 2"),
        ({"held": [[0], 1]}, "held"),
        ({"held": [[0], ["Denver", 1]]}, "held"),
        ({"held": [[0]] * 3, "trains": [1, 2]}, "held has 3 rows but trains has 2"),
        ({"trains": -1}, "trains is -1"),
        ({"trains": 5, "seat_trains": [6, 5]}, "trains is 5, but seat_trains gives 6"),
        ({"cards": [1] * 8}, "cards must have shape"),
        ({"face_up": [[0], [9, 1]]}, r"face_up\[1, 0\] is 9"),
        ({"card_counts": [1, 2, 3], "players": 2}, "card_counts must have shape"),
        ({"passengers": [[0] * 5] * 2}, "passengers must have shape"),
        ({"station_owners": [FREE]}, "station_owners must have shape"),
    ],
)
def test_bad_input_is_named(usa, arguments, message):
    with pytest.raises(ttr.FastTTRError, match=message):
        ttr.Position(usa, **arguments)


def test_a_bad_list_is_named(usa, europe):
    two, three = ttr.Position(usa, players=2), ttr.Position(usa, players=3)
    for items, message in (
        ([two, three], r"owners\[0\] has 2 and owners\[1\] has 3"),
        ([two, ttr.Position(europe)], r"owners\[1\]: .*another board"),
        ([two, [FREE] * 100], r"owners\[1\] must be a view"),
    ):
        with pytest.raises(ttr.FastTTRError, match=message):
            ttr.ticket_costs(usa, items)
    with pytest.raises(ttr.FastTTRError, match="draws"):
        ttr.draw_costs(usa, two)


def test_a_positions_dict_is_refused_by_another_board(usa):
    stored = ttr.Game(usa, 2).view().position().to_dict()
    assert ttr.Position(usa, stored).to_dict() == stored
    with pytest.raises(ttr.FastTTRError, match="another board"):
        ttr.ticket_costs(usa.replace(routes=usa.routes[::-1]), stored)


def test_a_hand_can_be_a_list_of_its_cards(usa):
    nine = ["red"] * 2 + ["blue"] * 3 + ["white"] * 2 + ["locomotive"] * 2
    assert ttr.Position(usa, cards=nine).cards.tolist() == [2, 0, 0, 0, 3, 0, 2, 0, 2]
    assert ttr.Position(usa, cards=[nine, {"red": 1}]).cards.sum(axis=1).tolist() == [9, 1]


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"face_up": ["red"] * 6}, "face_up has more than 5"),
        ({"held": [1, 2], "ticket_counts": [3, 3]}, "ticket_counts gives the player 3, but held"),
        ({"cards": {"red": 2}, "card_counts": [4, 2]}, "card_counts gives the player 4, but cards"),
    ],
)
def test_a_position_that_contradicts_itself_is_refused(usa, given, message):
    with pytest.raises(ttr.FastTTRError, match=message):
        ttr.Position(usa, players=2, **given)


def test_a_whole_game_is_no_position(usa):
    with pytest.raises(ttr.FastTTRError, match=r"game\.view\(seat\)"):
        ttr.ticket_costs(usa, ttr.Game(usa, 2))


def test_an_advisor_takes_a_views_tickets(usa):
    view, advisor = ttr.Game(usa, 2).view(), ttr.Advisor(usa, 2)
    advisor.offer(view.offer, deals=0)
    assert advisor.view().offer == view.offer
    advisor.undo()
    advisor.hold(view.offer[0])
    assert advisor.view().tickets == view.offer[:1]
