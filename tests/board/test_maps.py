"""The data model of maps with borders, mountains, districts and the like, and their folders."""

import contextlib
import dataclasses
import io
import json
import os
import pickle
import shutil
import tomllib
from functools import cache

import networkx as nx
import numpy as np
import pytest

import fastttr as ttr
from tests.board.for_maps import valley
from tests.helpers import ROOT

STORED = ROOT / "tests" / "data" / "stored"
NAMES = list(ttr.list_boards())
built_in = cache(ttr.load_board)


def numbered():
    """Integer cities, and countries whose names look like numbers."""
    return ttr.Board(
        [(0, 1, 1), (1, 2, 2), (2, 7, 1), (0, 8, 1)],
        [(0, "007", 4), ttr.Ticket.one_of([(1, 2, 2), (1, "9", 3)])],
        countries={"007": [7], "9": [8]},
        districts=[(1, 2, [1, 0])],
        attractions={1: 1},
        passengers={"007": 1, 0: 2},
    )


@pytest.fixture(params=[*NAMES, valley, numbered])
def board(request):
    return request.param() if callable(request.param) else built_in(request.param)


def test_published_places():
    swiss, germany, asia = map(built_in, ("switzerland", "germany", "asia"))
    borders = {country: len(points) for country, points in swiss.countries.items()}
    assert borders == {"France": 4, "Deutschland": 5, "Österreich": 3, "Italia": 5}
    assert [len(ticket.choices) for ticket in swiss.tickets] == [1] * 34 + [3] * 8 + [4] * 4
    assert sum(map(len, germany.countries.values())) == 14
    assert (sum(germany.passengers.values()), germany.passengers["Berlin"]) == (60, 5)
    assert all(ticket.long == (ticket.points >= 12) for ticket in germany.tickets)
    crossed = [route.mountains for route in asia.routes if route.mountains]
    assert (len(crossed), sum(crossed)) == (31, 39)
    assert list(built_in("newyork").attractions.values()) == [1] * 9
    assert [district.points for district in built_in("london").districts] == [1, 2, 3, 4, 5]
    sets = [(r.city_a, r.city_b, r.any_cards) for r in built_in("nordic").routes if r.any_cards]
    assert sets == [("Lieksa", "Murmansk", 4)]


def test_round_trips(board, tmp_path):
    copies = [
        ttr.Board.from_dict(json.loads(json.dumps(board.to_dict()))),
        pickle.loads(pickle.dumps(board)),
        ttr.load_board(ttr.save_board(board, tmp_path)),
        board.replace(),
        board.replace(routes=board.routes, tickets=board.tickets, districts=board.districts),
        ttr.from_networkx(ttr.to_networkx(board)),
    ]
    # Equality ignores the order of a dict, so compare what is written too.
    assert [(copy, copy.to_dict()) for copy in copies] == [(board, board.to_dict())] * len(copies)


@pytest.mark.slow
@pytest.mark.parametrize("form", ["graphml", "gexf", "gml"])
def test_round_trips_through_a_graph_file(board, form):
    file = io.BytesIO()
    getattr(nx, f"write_{form}")(ttr.to_networkx(board), file)
    file.seek(0)
    assert ttr.from_networkx(getattr(nx, f"read_{form}")(file)).to_dict() == board.to_dict()


def test_a_graph_weighs_mountains_and_a_subgraph_keeps_its_own_places():
    graph = ttr.to_networkx(valley())
    assert nx.dijkstra_path_length(graph, "Ås", "Bø") == 3
    part = ttr.from_networkx(graph.subgraph(["Bø", "Co", "Dal", "Nord 1", "Nord 2"]))
    assert part.countries == {"Nord": ("Nord 2",)}
    assert [district.name for district in part.districts] == ["=2"]
    assert (part.attractions, part.passengers) == ({"Dal": 2}, {"Nord": 1, "Bø": 3})
    assert list(map(str, part.tickets)) == ["Bø–Dal (5)"]

    graph.add_edge("Bø", "Sud 1", length=1)
    with pytest.raises(ttr.FastTTRError, match="'Sud 1' has 2 neighbours"):
        ttr.from_networkx(graph)
    graph.nodes["Bø"]["fastttr_places"] = '{"district": [0]}'
    with pytest.raises(ttr.FastTTRError, match="fastttr_places is damaged"):
        ttr.from_networkx(graph)


def test_every_board_is_written_whole_in_the_newest_format(board, tmp_path):
    values = board.to_dict()
    assert values["format"] == 3 and "countries" in values
    has_own_columns = [bool(r.shares or r.toll or r.no_technology) for r in board.routes]
    assert [len(row) for row in values["routes"]] == [8 + own for own in has_own_columns]
    assert list(values["rules"]) == [field.name for field in dataclasses.fields(ttr.Rules)]
    settings = tomllib.loads((ttr.save_board(board, tmp_path) / "board.toml").read_text("utf-8"))
    assert (settings["format"], settings["rules"]) == (3, values["rules"])


def test_stored_boards_open():
    """Earlier releases wrote these files, so they are never written again."""
    old = ttr.load_board(STORED / "board")
    assert (old.routes[0].trains, old.rules.replace_row_at, old.countries) == (2, 3, {})
    assert ttr.load_board(STORED / "board-2") == valley()
    assert ttr.Board.from_dict(json.loads((STORED / "board-2.json").read_bytes())) == valley()


def test_one_map_overwrites_another(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    for name in ("germany", "london", "usa", "switzerland", "newyork", "asia"):
        ttr.save_board(built_in(name), tmp_path, overwrite=True)
        assert ttr.load_board(tmp_path) == built_in(name)
        assert set(os.listdir(tmp_path)) - {"notes.txt"} <= set(os.listdir(ROOT / "boards" / name))
    assert (tmp_path / "notes.txt").read_text() == "mine"


def test_a_failed_overwrite_keeps_the_old_tables(tmp_path, monkeypatch, usa):
    ttr.save_board(valley(), tmp_path)
    replace = os.replace

    def flaky(source, target):
        if source.name == "routes.csv" and target.parent == tmp_path:
            raise OSError(28, "No space left on device")
        replace(source, target)

    monkeypatch.setattr(os, "replace", flaky)
    with pytest.raises(ttr.FastTTRError, match="No space"):
        ttr.save_board(usa, tmp_path, overwrite=True)
    assert ttr.load_board(tmp_path) == valley()


def test_an_older_folder_may_hold_a_file_named_like_a_table(tmp_path):
    (tmp_path / "districts.csv").write_text("zone,people\nNorth,7\n")
    with pytest.raises(
        ttr.FastTTRError, match=r"districts\.csv would be read as a part of the board"
    ):
        ttr.save_board(built_in("asia"), tmp_path)
    shutil.copytree(STORED / "board", tmp_path, dirs_exist_ok=True)
    routes = ttr.load_board(STORED / "board").routes
    for _ in ("with settings", "without"):
        with pytest.warns(ttr.FastTTRWarning, match=r"districts\.csv.*ignored"):
            assert ttr.load_board(tmp_path).routes == routes
        with contextlib.suppress(FileNotFoundError):
            (tmp_path / "board.toml").unlink()


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(STORED / "board-2", tmp_path / "valley")


def edit(path, old, new):
    text = path.read_text("utf-8")
    assert old in text
    path.write_text(text.replace(old, new, 1), "utf-8")


def test_country_cards_go_with_the_main_tickets_only(folder, monkeypatch):
    (folder / "other.csv").write_text("city_a,city_b,points\nDal,Nord,4\n")
    assert list(map(str, ttr.load_board(folder, folder / "other.csv").tickets)) == ["Dal–Nord (4)"]
    monkeypatch.chdir(folder)
    assert ttr.load_board(folder, "tickets.csv") == ttr.load_board(folder, "base") == valley()


def test_tables_are_read_as_spreadsheets_save_them(folder):
    text = "Passengers of the valley;\r\n\r\nPassengers;Name\r\n1.0;NORD\r\n3.0;bo\r\n;\r\n"
    (folder / "passengers.csv").write_bytes(text.encode("utf-16"))
    edit(folder / "country-tickets.csv", "1,1,Bø,Nord", "1.0,1,Bø,Nord")
    assert ttr.load_board(folder) == valley()
    edit(folder / "country-tickets.csv", "1.0,", "#REF!,")
    with pytest.warns(ttr.FastTTRWarning, match="line 3: this row starts with #"):
        ttr.load_board(folder)


@pytest.mark.parametrize(("name", "slip"), [("mountains", "mountians"), ("any_cards", "anycard")])
def test_a_misspelt_column_does_not_drop_a_rule_in_silence(folder, name, slip):
    edit(folder / "routes.csv", name, slip)
    with pytest.warns(ttr.FastTTRWarning, match=f"'{slip}' of the routes was not read"):
        ttr.load_board(folder)


def test_standings_count_the_passengers_that_they_were_not_told_of():
    germany = ttr.load_board("germany")
    owners = np.full(len(germany.routes), ttr.FREE)
    owners[germany.route_id("Berlin", "Magdeburg")] = 0
    untold = ttr.standings(germany, owners, [[], []])
    assert untold.unknown_passengers == untold.scores[0].unknown_passengers == 2
    assert "2 passengers" in str(untold)
    told = ttr.standings(germany, owners, [[], []], passengers=[[2, 0, 0, 0, 0, 0], [0] * 6])
    assert told.unknown_passengers == 0


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        ({"locomotive_cards": 0}, "8 ferries take more locomotives than the rule locomotive_cards"),
        ({"tie_breaks": ["most_mountains"]}, "the tie-break most_mountains decides nothing"),
        ({"tie_breaks": ["most_passengers"]}, "the tie-break most_passengers decides nothing"),
    ],
)
def test_check_finds_rules_that_do_not_fit_the_map(rules, message):
    [finding] = ttr.check_board("india", rules=rules).findings
    assert finding.kind == "unfit_rule" and finding.message.startswith(message)


# fmt: off
BAD_FILES = [
    ("board.toml", "mandala_points", "mandala_point", "board.toml: .*'mandala_point'"),
    ("board.toml", "[rules]", "[rules]\nlocomotives_on = ['bridge']", "toml: .*locomotives_on"),
    ("board.toml", "[rules]", "[rules]\nlocomotives_on = []\ncards_for_locomotive = 3",
     "board.toml: .*cards_for_locomotive contradicts locomotives_on"),
    ("routes.csv", "mountains", "mountain", "routes.csv, line 1: .*did you mean 'mountains'"),
    ("board.toml", "first_long_tickets = 0", "first_long_tickets = 1\nmixed_tickets = true",
     "board.toml: .*first_long_tickets contradicts mixed_tickets"),
    ("board.toml", "[rules]", "[decks.big]\nfile = 'x.csv'\nfirst_keep = 9\n[rules]",
     "board.toml: the deck 'big': .*first_keep"),
    ("board.toml", "[rules]", "[rules]\npassengers_per_color = 0",
     "passengers.csv.*passengers_per_color"),
    ("routes.csv", "Co,Dal", "Co,Sud 1", "borders.csv: the border point 'Sud 1' has 2 neighbours"),
    ("routes.csv", "red,0,0,1", "red,0,0,3", "routes.csv, line 2: the mountains"),
    ("routes.csv", "gray,0,0,0,4", "gray,0,1,0,4", "routes.csv, line 3: .*any_cards"),
    ("borders.csv", "Nord 1,", "Nord 3,", "borders.csv, line 4: unknown city 'Nord 3'"),
    ("borders.csv", ",Sud", ",", "borders.csv, line 2: the country cell is empty"),
    ("borders.csv", "1,Nord", "1,Dal", "borders.csv: 'Dal' is already the name of a city"),
    ("borders.csv", "name,", "point,", "borders.csv, line 1: expected the header name,country"),
    ("districts.csv", "Dal,", "Dale,", "districts.csv, line 5: the district '=2': .*'Dale'"),
    ("districts.csv", "Dal,", ",", "districts.csv, line 5: the district '=2' names no city"),
    ("districts.csv", "Dal,", "Bø,", "districts.csv: .*'Bø', which is already in"),
    ("districts.csv", "Dal,'=2,1", "Dal,'=2,2", "districts.csv, line 5: .*different points"),
    ("country-tickets.csv", "Nord,4", "Nort,4", "tickets.csv, line 3: .*did you mean 'Nord'"),
    ("country-tickets.csv", "Nord,4", "Nord,", "tickets.csv, line 3: .*needs its points"),
    ("country-tickets.csv", "Bø,Nord", "Co,Nord", "tickets.csv, line 2: .*the same place"),
    ("country-tickets.csv", "Sud,5", "Sud,", "tickets.csv, line 5: .*needs its points"),
    ("country-tickets.csv", "1,1,Bø,Nord", "NaN,1,Bø,Nord", "line 3: the card cell is empty"),
    ("attractions.csv", "Dal,2", "Dal,1.000", "attractions.csv, line 2: .*thousands"),
    ("attractions.csv", "name,", "name,points,", "attractions.csv, line 1: two columns"),
    ("passengers.csv", "Nord,", "Nord 1,", "passengers.csv, line 2: 'Nord 1' is a border point"),
]
# fmt: on


@pytest.mark.parametrize(("file", "old", "new", "message"), BAD_FILES)
def test_bad_files_are_refused_with_the_file_and_the_key(folder, file, old, new, message):
    edit(folder / file, old, new)
    with pytest.raises(ttr.FastTTRError, match=message):
        ttr.load_board(folder)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"tickets": [{"choices": [("Ås", "Sud", None)]}]}, "needs its points"),
        ({"tickets": [{"points": 9, "choices": [("Ås", "Sud", 1)]}]}, "give only the choices"),
        ({"tickets": [("Sud 1", "Sud", 1)]}, "the same place"),
        ({"districts": [ttr.District("a", 1, None)]}, "needs a list of cities"),
        ({"districts": [("a", 1, np.array(3))]}, "needs a list of cities"),
        ({"districts": [("a", 1, [])]}, "'a' names no city"),
        ({"districts": [("", 1, ["Co"])]}, "a district needs a name"),
        ({"districts": [("a", 1, ["Co"]), ("A", 1, ["Dal"])]}, "listed twice"),
    ],
)
def test_bad_arguments_are_refused(changes, message):
    with pytest.raises(ttr.FastTTRError, match=message):
        valley().replace(**changes)
