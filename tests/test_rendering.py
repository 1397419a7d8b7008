import itertools
import json
import shutil
import subprocess
import sys
from xml.etree import ElementTree

import numpy as np
import pytest

import fastttr as ttr
from fastttr._cli.main import main
from fastttr._rendering.labels import place_labels
from fastttr._rendering.layout import lay_out
from fastttr._rendering.palette import OWNER_COLORS, PLAN, ROUTE_COLORS, heat_color
from tests.test_maps import valley

SVG = "{http://www.w3.org/2000/svg}"
AWKWARD = 'a<b>&amp;"\\N'


def routes_of(svg):
    return ElementTree.fromstring(svg).findall(f".//{SVG}g[@class='route']")


def texts_of(svg):
    return {text.text for text in ElementTree.fromstring(svg).iter(f"{SVG}text")}


def cars_of(route):
    return route.find(f"{SVG}path[@class='cars']")


@pytest.fixture(params=["usa", "europe"])
def board(request):
    return request.getfixturevalue(request.param)


def test_every_route_shows_its_cars_colour_tunnel_and_locomotives(board):
    svg = ttr.render(board)._repr_svg_()
    for route, drawn in zip(board.routes, routes_of(svg), strict=True):
        assert cars_of(drawn).get("d").count("M") == route.length
        assert cars_of(drawn).get("stroke") == ROUTE_COLORS[route.color]
        assert len(drawn.findall("*[@stroke-dasharray]")) == route.tunnel
        assert len(drawn.findall("*[@transform]")) == route.locomotives
    assert set(board.cities) <= texts_of(svg)


@pytest.mark.parametrize("suffix", ["", " [A,B]"])
def test_labels_do_not_overlap(board, suffix):
    boxes = zip(*place_labels(lay_out(board), [c + suffix for c in board.cities]), strict=True)
    for (a, half_a), (b, half_b) in itertools.combinations(boxes, 2):
        room = half_a + half_b
        assert abs((a - b).real) >= room.real or abs((a - b).imag) >= room.imag


def test_routes_keep_clear_of_cities_and_of_each_other(board):
    cities, tracks, _ = lay_out(board)
    assert np.abs(tracks[:, :, None] - cities).min() > 12
    for a, b in itertools.combinations(tracks[:, 4:-4], 2):
        assert np.abs(a[:, None] - b).min() > 10


def test_owners_differ_in_shape_and_the_legend_names_them(usa):
    owners = [*range(6), *[ttr.FREE] * (len(usa.routes) - 6)]
    svg = ttr.render(usa, owners, names=["Ann"], plan=[9], tickets=[0], stations={"Miami": 1}).svg
    marks = [route.find("*[@transform]") for route in routes_of(svg)]
    assert len({mark.get("d") for mark in marks if mark is not None}) == 6
    words = {"Ann", "Seat 4", "Someone else", "Plan", f"{usa.tickets[0].city_a} [A]"}
    assert words <= texts_of(svg)
    assert svg.count(PLAN) == svg.count(f'fill="{OWNER_COLORS[1]}"') == 2  # Map and legend.


def test_heat_of_both_signs_is_grey_at_zero():
    fall, none, rise = (bytes.fromhex(heat_color(value, -1, 4)[1:]) for value in (-1, 0, 4))
    assert len(set(none)) == 1
    assert fall[2] > fall[0] and rise[0] > rise[2]


def test_heat_darkens_with_the_value():
    line = ttr.Board([(i, i + 1, 2) for i in range(4)])
    svg = ttr.render(line, heat=[np.nan, 1, 3, 7.5]).svg
    light = [sum(bytes.fromhex(cars_of(route).get("stroke")[1:])) for route in routes_of(svg)]
    assert light == sorted(set(light), reverse=True)
    assert {"1", "7.5", "No value"} <= texts_of(svg)


@pytest.mark.parametrize(
    "arguments",
    [
        {"routes": [(0, 1, 1)]},
        {"routes": [(0, 1, 2), (2, 3, 900), (3, 4, 1)], "cities": range(7)},
        {"routes": [(0, i, 2) for i in range(1, 12)]},
        {"routes": [(0, 1, 2), (1, 2, 3)], "coordinates": [(1, 1)] * 3},
        {"routes": [(0, 1, 2), (1, 2, 3)], "coordinates": [(1, 1), (1, 1), (1e14, 1)]},
        {"routes": [(i, i // 2, 2) for i in range(1, 1000)]},
    ],
)
def test_odd_boards_give_each_city_its_own_place(arguments):
    odd = ttr.Board(**arguments)
    svg = ttr.render(odd).svg
    assert len(routes_of(svg)) == len(odd.routes)
    assert "nan" not in svg
    cities = lay_out(odd).cities
    assert np.abs(cities[:, None] - cities)[np.triu_indices(len(cities), 1)].min() > 30


def test_another_process_draws_the_same_without_numba(usa, tmp_path):
    script = (
        "import sys, fastttr as ttr\n"
        "ttr.render(ttr.load_board('usa').replace(coordinates=None)).save(sys.argv[1])\n"
        "assert 'numba' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script, tmp_path / "a.svg"], check=True)
    assert (tmp_path / "a.svg").read_text("utf-8") == ttr.render(usa.replace(coordinates=None)).svg


def awkward_picture():
    odd = ttr.Board([(AWKWARD, "B", 2)], name=AWKWARD)
    return ttr.render(odd, [0], names=[AWKWARD + "\x00"], title=AWKWARD + "!")


def test_text_stays_text_in_svg():
    assert {AWKWARD, AWKWARD + "\\x00", AWKWARD + "!"} <= texts_of(awkward_picture().svg)


@pytest.mark.skipif(not shutil.which("dot"), reason="needs Graphviz")
def test_text_stays_text_in_graphviz():
    source = awkward_picture().dot.encode()
    drawn = subprocess.run(["dot", "-Tjson"], input=source, capture_output=True, check=True)
    assert json.loads(drawn.stdout)["objects"][0]["_ldraw_"][-1]["text"] == AWKWARD


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ({"owners": [0]}, "owners needs 100"),
        ({"owners": [6] * 100}, r"owners\[0\]"),
        ({"owners": np.zeros((2, 100), int)}, "batch"),
        ({"plan": [-1]}, r"plan\[0\]"),
        ({"stations": [0]}, "stations needs 36"),
        ({"tickets": [30]}, r"tickets\[0\]"),
        ({"names": "Ann"}, "names must be a list"),
        ({"heat": [1]}, "heat needs 100"),
        ({"heat": [np.inf] * 100}, "infinite"),
        ({"title": 3}, "title"),
    ],
)
def test_bad_arguments_are_refused(usa, arguments, complaint):
    with pytest.raises(ttr.FastTTRError, match=complaint):
        ttr.render(usa, **arguments)


def test_the_command_writes_by_suffix(usa, tmp_path, capsys):
    position = ["--mine", "Denver-Omaha", "--plan", "Denver-El Paso"]
    assert main(["picture", "usa", str(tmp_path / "a.svg"), *position]) == 0
    assert {"Me", "Plan", "El Paso [A]"} <= texts_of((tmp_path / "a.svg").read_bytes())
    assert main(["picture", "usa", str(tmp_path / "a.GV")]) == 0
    assert (tmp_path / "a.GV").read_text("utf-8").count(" -- ") == len(usa.routes)
    assert main(["picture", "usa", str(tmp_path / "a.png")]) == 2
    assert ".svg, .dot or .gv" in capsys.readouterr().err
    assert not (tmp_path / "a.png").exists()


@pytest.mark.parametrize("suffix", ["", " [A]"])
def test_a_label_is_clearly_nearest_to_its_own_city(board, suffix):
    layout = lay_out(board)
    boxes = zip(*place_labels(layout, [c + suffix for c in board.cities]), strict=True)
    for city, (centre, half) in zip(board.cities, boxes, strict=True):
        away = layout.cities - centre
        across = np.maximum(np.abs(away.real) - half.real, 0)
        down = np.maximum(np.abs(away.imag) - half.imag, 0)
        gaps = dict(zip(board.cities, np.hypot(across, down), strict=True))
        assert 1.4 * gaps.pop(city) < min(gaps.values()), city


@pytest.mark.parametrize("name", sorted(set(ttr.list_boards()) - {"usa", "europe"}))
def test_every_map_shows_its_mountains_borders_and_badges(name):
    board = ttr.load_board(name)
    svg = ttr.render(board).svg
    for route, drawn in zip(board.routes, routes_of(svg), strict=True):
        assert cars_of(drawn).get("d").count("M") == route.length
        assert len(drawn.findall("*[@class='mountain']")) == route.mountains
    borders = {point for points in board.countries.values() for point in points}
    assert {*board.cities, *board.countries} - texts_of(svg) == borders
    on_map = svg.partition('class="legend"')[0]
    assert on_map.count('class="border"') == len(borders)
    badges = len(board.cities) if board.passengers else len(board.attractions)
    assert on_map.count('class="badge"') == badges


def test_a_ticket_marks_every_choice_and_every_border_of_a_country():
    picture = ttr.render(valley(), tickets=[1])
    words = {"Bø [A]", "Nord [A]", "Sud [A]", "Co", "[A] Bø–Sud (6) or Nord (4)", "4:1", "+2"}
    assert words | {"District Old, town: 3 points"} <= texts_of(picture.svg)
    assert picture.dot.count('"Nord [A]\\n1 passenger"') == 2
    for note in ('"2+1"', "any 4 for 1", "district =2 (1 point)", "attraction +2"):
        assert note in picture.dot


def test_names_of_countries_and_districts_stay_text():
    board = ttr.Board(
        [("a", "b", 1), ("b", "gate", 1)],
        [ttr.Ticket.one_of([("a", AWKWARD, 2), ("a", "b", 1)])],
        countries={AWKWARD: ["gate"]},
        districts=[(AWKWARD, 1, ["a"])],
    )
    picture = ttr.render(board, tickets=[0])
    assert sum(AWKWARD in text for text in texts_of(picture.svg)) == 3
    assert picture.dot.count('a<b>&amp;amp;\\"\\\\N') == 2
