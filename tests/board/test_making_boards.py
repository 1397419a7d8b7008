"""Boards from Python data, from other boards and from NetworkX, and saved as folders."""

import contextlib
import io
import json
import os
import pickle
import shutil
from pathlib import Path

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import fastttr as ttr
from fastttr._files.catalog import FOLDER_FORMAT

AWKWARD = ["#1", "// x", "=1+1", "'=x", "-a", "'s", 'a "b"', '"', "a,b", "a;b", "a:b|c", "3", "3.0"]
AWKWARD += ["name", "city_a", "red", "None", "St. Malo", "Saint Malo", "Łódź", "東京", "007"]


@st.composite
def boards(draw):
    labels = draw(st.sampled_from([st.sampled_from(AWKWARD), st.integers(0, 2**63 - 1)]))
    cities = draw(st.lists(labels, min_size=2, max_size=6, unique=True))
    pair = st.permutations(cities).map(lambda order: order[:2])
    color = st.sampled_from(["gray", "red"])
    route = st.tuples(pair, st.integers(1, 12), color, st.integers(0, 1), st.booleans())
    ticket = st.tuples(pair, st.none() | st.integers(0, 30), st.booleans())
    point = st.tuples(st.floats(-90, 90), st.floats(-90, 90))
    return ttr.Board(
        [(*ends, *rest) for ends, *rest in draw(st.lists(route, min_size=1, max_size=6))],
        [(*ends, *rest) for ends, *rest in draw(st.lists(ticket, max_size=3))],
        cities=cities,
        name=draw(st.text() | st.just('\x7f"\\\n')),
        rules=ttr.Rules(trains=draw(st.integers(1, 50)), route_points={1: 2, 12: 40}),
        coordinates=draw(st.none() | st.tuples(*[point] * len(cities))),
        geographic=draw(st.booleans()),
    )


def test_arrays_keep_their_order_and_labels():
    edges = np.array([[7, 2, 3], [2, 7, 3], [2, 0, 1]])
    board = ttr.Board(edges, np.array([[7, 0]]))
    assert [[r.city_a, r.city_b, r.length] for r in board.routes] == edges.tolist()
    assert (board.cities, board.city_id(7), board.tickets[0].points) == ((0, 2, 7), 2, 4)
    assert ttr.Board(edges.astype(float), cities=range(8)).city_id(7) == 7


def test_replace_keeps_ids_and_reprices_only_unprinted_tickets(usa):
    assert usa.replace() == usa
    assert usa.replace(routes=usa.routes[:-4:-1]).cities == usa.cities
    assert usa.replace(rules={"trains": 9}).rules == usa.rules.replace(trains=9)
    board = ttr.Board([("A", "B", 4)], [("A", "B"), ("A", "B", 9)])
    assert [t.points for t in board.tickets] == [4, 9]
    assert [t.points for t in board.replace(routes=[("B", "A", 1)]).tickets] == [1, 9]


def test_replace_needs_new_cities_to_be_listed(usa):
    routes = [*usa.routes, ("Miami", "Havana", 2)]
    with pytest.raises(ttr.FastTTRError, match="unknown city 'Havana'"):
        usa.replace(routes=routes)
    cities = ["Havana", *usa.cities]
    with pytest.raises(ttr.FastTTRError, match="'Havana' has no coordinates"):
        usa.replace(routes=routes, cities=cities)
    board = usa.replace(routes=routes, cities=iter(cities), coordinates={"havana": (-82, 23)})
    assert board.coordinates == ((-82, 23), *usa.coordinates)
    assert board.replace(routes=usa.routes, cities=usa.cities) == usa
    assert usa.replace(coordinates=None).coordinates is None


def test_rules_may_be_a_dict_of_settings(europe):
    assert ttr.Board([("A", "B", 1)], rules={"trains": 9}).rules == ttr.Rules(trains=9)
    assert ttr.load_board("europe", rules={"trains": 9}).rules == europe.rules.replace(trains=9)
    with pytest.raises(ttr.FastTTRError, match="did you mean 'trains'"):
        ttr.Board([("A", "B", 1)], rules={"trainz": 9})
    with pytest.raises(ttr.FastTTRError, match="a Rules or a dict"):
        ttr.Board([("A", "B", 1)], rules="europe")


def test_a_name_cannot_steer_a_terminal(usa, tmp_path):
    name = "a\x1b[2J\x9b\u202e"
    settings = ttr.save_board(usa, tmp_path) / "board.toml"
    settings.write_text('format = 1\nname = "a\\u001b[2J\\u009b\\u202e"')
    named = usa.replace(name=name)
    for board in (
        named,
        pickle.loads(pickle.dumps(named)),
        ttr.Board(usa.routes, name=name),
        ttr.Board.from_dict(usa.to_dict() | {"name": name}),
        ttr.from_networkx(nx.Graph([(0, 1)], name=name)),
        ttr.load_board(tmp_path),
    ):
        assert board.name == r"a\x1b[2J\x9b\u202e"
    with pytest.raises(ttr.FastTTRError, match=r"the decks of a\\x1b"):
        ttr.load_board(tmp_path, "no such deck")


@pytest.mark.slow
@given(boards())
def test_networkx_round_trip(board):
    assert ttr.from_networkx(ttr.to_networkx(board)) == board


def through_a_file(graph, form):
    file = io.BytesIO()
    getattr(nx, f"write_{form}")(graph, file)
    return getattr(nx, f"read_{form}")(io.BytesIO(file.getvalue()))


@pytest.mark.parametrize("form", ["graphml", "gexf", "gml"])
@settings(max_examples=20)
@given(board=boards())
def test_a_graph_comes_back_from_a_file(form, board):
    assert ttr.from_networkx(through_a_file(ttr.to_networkx(board), form)) == board


@pytest.mark.filterwarnings("error::fastttr.FastTTRWarning")
@pytest.mark.parametrize("form", ["graphml", "gexf", "gml"])
def test_a_subgraph_keeps_the_tickets_within_it(europe, form):
    graph = ttr.to_networkx(europe)
    assert ttr.from_networkx(through_a_file(graph, form)) == europe
    cities = europe.cities[1::3]
    part = europe.replace(
        cities=cities,
        routes=[r for r in europe.routes if r.city_a in cities and r.city_b in cities],
        tickets=[t for t in europe.tickets if t.city_a in cities and t.city_b in cities],
    )
    view = graph.subgraph(cities)
    assert part.tickets and ttr.from_networkx(view) == part
    assert ttr.from_networkx(through_a_file(view.copy(), form)) == part
    with pytest.raises(ttr.FastTTRError, match="unknown city"):
        ttr.from_networkx(view, europe.tickets)


def test_a_graph_keeps_its_attributes_and_their_edits(usa):
    graph = ttr.to_networkx(usa)
    tickets = json.loads(graph.graph["tickets"])[:1]
    graph.graph.update(rules=json.dumps(usa.rules.to_dict() | {"trains": 9}))
    graph.graph.update(tickets=json.dumps(tickets))
    edited = usa.replace(rules={"trains": 9}, tickets=usa.tickets[:1])
    for copy in (graph, pickle.loads(pickle.dumps(graph)), through_a_file(graph, "graphml")):
        assert ttr.from_networkx(copy) == edited
    graph.graph["tickets"] = [*tickets, ("Denver", "Maimi"), ttr.Ticket("Denver", "Rome")]
    graph.graph["tickets"].append({"city_a": "Rome", "city_b": "Denver"})
    with pytest.warns(ttr.FastTTRWarning, match="3 tickets .*Maimi"):
        assert ttr.from_networkx(graph) == edited


def test_networkx_agrees_on_distances(europe):
    graph = ttr.to_networkx(europe)
    costs = [nx.dijkstra_path_length(graph, t.city_a, t.city_b) for t in europe.tickets]
    assert costs == ttr.ticket_costs(europe).tolist()


def test_graphs_of_other_shapes():
    grid = nx.grid_2d_graph(12, 12)
    nx.set_node_attributes(grid, {node: node for node in grid}, "pos")
    board = ttr.from_networkx(grid, [((1, 11), (11, 1))])
    assert (board.tickets[0].points, board.coordinates[1]) == (20, (0, 1))
    graph = nx.Graph([(3, 1, {"cars": 4})])
    assert ttr.from_networkx(graph, length="cars").routes == (ttr.Route(3, 1, 4),)


@pytest.mark.parametrize(
    ("graph", "message"),
    [
        (nx.DiGraph([(0, 1)]), "directed"),
        (nx.Graph([(0, 1, {"cars": 4})]), "length="),
        (nx.Graph([(0, 1, {"weight": 1.5})]), r"edge \(0, 1\).*fractional"),
        (nx.Graph([(1, "1")]), "listed twice"),
        (nx.Graph(), "at least one route"),
        ([(0, 1)], "expected a NetworkX graph"),
    ],
)
def test_bad_graphs(graph, message):
    with pytest.raises(ttr.FastTTRError, match=message):
        ttr.from_networkx(graph)


@pytest.mark.slow
@pytest.mark.filterwarnings("error::fastttr.FastTTRWarning")
@settings(max_examples=150)
@given(board=boards())
def test_saved_boards_load_back_equal(board, tmp_path):
    assert ttr.load_board(ttr.save_board(board, tmp_path, overwrite=True)) == board


def test_saving_keeps_what_is_there(usa, europe, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    ttr.save_board(usa, tmp_path)
    with pytest.raises(ttr.FastTTRError, match="overwrite=True"):
        ttr.save_board(europe, tmp_path)
    assert ttr.load_board(tmp_path) == usa
    assert ttr.load_board(ttr.save_board(europe, tmp_path, overwrite=True)) == europe
    assert (tmp_path / "notes.txt").read_text() == "mine"


@pytest.mark.parametrize("failing_move", range(8))
def test_a_failed_save_changes_nothing(usa, europe, tmp_path, monkeypatch, failing_move):
    ttr.save_board(usa, tmp_path)
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    moves, replace = iter(range(100)), os.replace

    def flaky(source, target):
        if next(moves) == failing_move:
            raise OSError(28, "No space left on device")
        replace(source, target)

    monkeypatch.setattr(os, "replace", flaky)
    with pytest.raises(ttr.FastTTRError, match="No space"):
        ttr.save_board(europe, tmp_path, overwrite=True)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


@pytest.mark.parametrize("old_is_bare", [False, True])
@pytest.mark.parametrize("failing_move", [None, 2, 6])
def test_a_kill_at_any_step_of_a_save_loses_nothing(
    tmp_path, monkeypatch, old_is_bare, failing_move
):
    """A copy of the folder, taken before a step, is what a kill at that step would leave."""
    folder = ttr.save_board(ttr.Board([("A", "B", 1)], [("A", "B")], name="b"), tmp_path / "b")
    if old_is_bare:
        (folder / "board.toml").unlink()
    old, new = ttr.load_board(folder), ttr.Board([("B", "A", 2)], rules={"stations": 3})
    old_files = {path.name: path.read_bytes() for path in folder.iterdir()}
    left, moves = [], iter(range(100))

    def watch(owner, name):
        step = getattr(owner, name)

        def watched(*arguments, **options):
            left.append(shutil.copytree(folder, tmp_path / str(len(left)) / "b"))
            if name == "replace" and next(moves) == failing_move:
                raise KeyboardInterrupt
            return step(*arguments, **options)

        monkeypatch.setattr(owner, name, watched)

    for owner, name in [(Path, "write_bytes"), (os, "replace"), (os, "unlink"), (os, "rmdir")]:
        watch(owner, name)
    with contextlib.suppress(KeyboardInterrupt):
        ttr.save_board(new, folder, overwrite=True)
    monkeypatch.undo()

    refused = 0
    for copy in left:
        try:
            assert ttr.load_board(copy) in (old, new)
        except ttr.FastTTRError as error:
            refused += 1
            (scratch,) = copy.glob(".saving-*")
            assert str(scratch) in str(error)
            for name, data in old_files.items():
                moved = scratch / f"old-{name}"
                assert (moved if moved.exists() else copy / name).read_bytes() == data
            with pytest.raises(ttr.FastTTRError, match="cut short"):
                ttr.load_board("usa", rules=copy)
            assert ttr.load_board(ttr.save_board(new, copy, overwrite=True)) == new
    assert 0 < refused < len(left)


def test_old_files_outlive_a_failure_to_put_them_back(usa, europe, tmp_path, monkeypatch):
    settings = (ttr.save_board(europe, tmp_path) / "board.toml").read_bytes()
    replace = os.replace

    def unplugged(source, target):
        if Path(target).parent == tmp_path:
            raise OSError(5, "Input/output error")
        replace(source, target)

    monkeypatch.setattr(os, "replace", unplugged)
    with pytest.raises(ttr.FastTTRError, match="Input/output"):
        ttr.save_board(usa, tmp_path, overwrite=True)
    assert next(tmp_path.glob("*/old-board.toml")).read_bytes() == settings
    with pytest.raises(ttr.FastTTRError, match="cut short"):
        ttr.load_board(tmp_path)


DEAR_SETTINGS = {
    "key": ("a." * 20_000 + "a = 1", "line 2 has too many dots"),
    "quoted key": ('"a\\"" . \'b\'\t.' * 5000 + "a = 1", "too many dots"),
    "header": ("[[" + "a." * 20_000 + "a]]", "too many dots"),
    "inline key": ("rules = {b = 1, " + "a." * 20_000 + "a = 1}", "too many dots"),
    "decks": ("".join(f"decks.{i}.file = 't'\n" for i in range(2001)), "too many decks"),
    "size": ("#" * 2**20 + "\n[rules]\ntrains = 9", "over the limit of 1 MB"),
}


@pytest.mark.parametrize("kind", DEAR_SETTINGS)
def test_settings_that_are_dear_to_read_are_refused(tmp_path, kind):
    text, message = DEAR_SETTINGS[kind]
    (tmp_path / "board.toml").write_text(f"format = 1\n{text}")
    with pytest.raises(ttr.FastTTRError, match=message):
        ttr.load_board(tmp_path)


def test_a_graph_is_an_ordinary_one(usa):
    graph = ttr.to_networkx(usa)
    assert type(graph) is nx.MultiGraph
    denver = graph.nodes["Denver"]
    assert (denver["lon"], denver["lat"]) == usa.coordinates[usa.city_id("Denver")]


def test_saving_writes_the_newest_format_and_spares_a_file_of_the_user(usa, tmp_path):
    settings = ttr.save_board(usa, tmp_path) / "board.toml"
    assert settings.read_text().startswith(f"format = {FOLDER_FORMAT}\n")
    settings.write_text("format = 1")
    (tmp_path / "districts.csv").write_text("mine")
    with pytest.raises(ttr.FastTTRError, match=r"districts\.csv .* move or rename it"):
        ttr.save_board(usa, tmp_path, overwrite=True)
    assert (tmp_path / "districts.csv").read_text() == "mine"
