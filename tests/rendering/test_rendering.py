import itertools
import json
import shutil
import struct
import subprocess
import sys
from xml.etree import ElementTree

import numpy as np
import pytest

import fastttr as ttr
from fastttr._cli.main import main
from fastttr._rendering.layout import lay_out
from fastttr._rendering.palette import OWNER_COLORS, PLAN, ROUTE_COLORS, heat_color
from tests.board.for_maps import valley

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


def test_routes_keep_clear_of_cities_and_of_each_other(board):
    cities, tracks, _ = lay_out(board)
    assert np.abs(tracks[:, :, None] - cities).min() > 12
    for a, b in itertools.combinations(tracks[:, 4:-4], 2):
        assert np.abs(a[:, None] - b).min() > 10


def test_owners_differ_in_shape_and_the_legend_names_them(usa):
    owners = [*range(6), *[ttr.FREE] * (len(usa.routes) - 6)]
    svg = ttr.render(
        usa, owners, names=["Ann"], plan=[9], tickets=[0], stations={"Miami": 1}, players=5
    ).svg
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


@pytest.mark.slow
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
        ({"player": 5}, "player"),
        ({"players": 9}, "players"),
        ({"done": [30]}, r"done\[0\]"),
        ({"done": [3], "failed": [3]}, "ticket 3 is in both"),
        ({"only_mine": "Ann"}, "only_mine"),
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
    assert main(["picture", "usa", str(tmp_path / "a.jpg")]) == 2
    assert ".svg, .png, .dot or .gv" in capsys.readouterr().err
    assert not (tmp_path / "a.jpg").exists()


@pytest.mark.slow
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
    marked = {(r.city_a, r.city_b) for r in board.routes if r.shares or r.toll}
    badges += len(marked) + sum(region != "England" for region in board.regions.values())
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


def by_id(svg, piece):
    groups = ElementTree.fromstring(svg).findall(f".//*[@data-{piece}]")
    return {int(group.get(f"data-{piece}")): group for group in groups}


def looks(group):
    return [ElementTree.tostring(part) for part in group if part.tag != f"{SVG}title"]


def test_routes_and_cities_carry_their_ids_and_owners(board):
    owners = ttr.random_positions(board, 1, seed=3)[0]
    svg = ttr.render(board, owners, stations={2: 1}, plan=[7], players=4).svg
    routes, cities = by_id(svg, "route"), by_id(svg, "city")
    for i, route in enumerate(board.routes):
        ends = [cities[int(routes[i].get(f"data-city-{end}"))].get("data-name") for end in "ab"]
        assert ends == [route.city_a, route.city_b]
        assert int(routes[i].get("data-owner")) == owners[i]
    assert [i for i in routes if routes[i].get("data-plan")] == [7]
    assert {i: c.get("data-owner") for i, c in cities.items() if c.get("data-owner") != "-1"} == {
        2: "1"
    }
    assert by_id(awkward_picture().svg, "city")[0].get("data-name") == AWKWARD


@pytest.mark.parametrize(
    ("view", "state"),
    [
        ({"player": 1}, "closed"),
        ({"players": 2}, "closed"),
        ({"players": 4}, "free"),
        ({"players": 4, "player": 1}, "closed"),
        ({"players": 4, "player": 0}, "free"),
    ],
)
def test_a_closed_twin_does_not_look_free(usa, view, state):
    claimed, twin = usa.route_ids("Boston", "New York")
    owners = [1 if i == claimed else ttr.FREE for i in range(len(usa.routes))]
    picture = ttr.render(usa, owners, **view)
    drawn = by_id(picture.svg, "route")[twin]
    assert drawn.get("data-state") == state
    assert (cars_of(drawn) is None) == ("closed" in picture.dot) == (state == "closed")
    assert picture.svg.count('data-state="closed"') == (state == "closed")


@pytest.mark.parametrize("stations", [None, {"A": 0}])
def test_open_done_and_failed_tickets_look_different(stations):
    line = ttr.Board([("A", "B", 2)], [("A", "B", 2)])
    cases = {
        "open": ttr.render(line, [ttr.FREE], tickets=[0], player=1, stations=stations),
        "done": ttr.render(line, [1], tickets=[0], player=1, stations=stations),
        "cut off": ttr.render(line, [0], tickets=[0], player=1, stations=stations),
    }
    cities = {state: by_id(picture.svg, "city")[0] for state, picture in cases.items()}
    assert [city.get("data-state") for city in cities.values()] == list(cases)
    assert len({tuple(looks(city)) for city in cities.values()}) == 3
    assert "[A] A–B: cut off" in texts_of(cases["cut off"].svg)
    assert "A: done" in cases["done"].dot
    assert "[A] A–B: done" in texts_of(ttr.render(line, [0], tickets=[0], player=1, done=[0]).svg)
    assert "[A] A–B: failed" in texts_of(ttr.render(line, failed=[0]).svg)


def test_only_my_routes_and_plan_are_drawn(usa, tmp_path):
    owners = [0, 1, 1, ttr.OTHER, *[ttr.FREE] * (len(usa.routes) - 4)]
    picture = ttr.render(usa, owners, plan=[9], player=1, only_mine=True, names=["Ann", "Bob"])
    assert sorted(by_id(picture.svg, "route")) == [1, 2, 9]
    assert picture.dot.count(" -- ") == 3
    assert {"Ann", "Bob", "Someone else"} & texts_of(picture.svg) == {"Bob"}
    position = ["--mine", "Denver-Omaha", "--taken", "Helena-Duluth", "--only-mine"]
    assert main(["picture", "usa", str(tmp_path / "a.svg"), *position]) == 0
    drawn = by_id((tmp_path / "a.svg").read_bytes(), "route")
    assert list(drawn) == [usa.route_id("Denver", "Omaha")]


@pytest.mark.parametrize(
    ("low", "high", "ticks"),
    [
        (0, 100, "0 20 40 60 80 100"),
        (-7.3, 12, "-5 0 5 10"),
        (0.001, 0.0042, "0.002 0.003 0.004"),
        (3, 3, "3"),
        (-1.7e308, 1.7e308, "-1e+308 0 1e+308"),
    ],
)
def test_a_heat_scale_has_ticks_at_round_numbers(low, high, ticks):
    svg = ttr.render(ttr.Board([(0, 1, 2), (1, 2, 2)]), heat=[low, high]).svg
    scale = ElementTree.fromstring(svg).find(".//*[@class='tick']/..")
    numbers = scale.findall("*[@font-size='11']")
    assert set(ticks.split()) <= {number.text for number in numbers}
    places = [float(tick.get("d")[1:].split()[0]) for tick in scale.findall("*[@class='tick']")]
    assert places == [float(number.get("x")) for number in numbers]
    if low < high:
        shares = [(float(n.text) / 2 - low / 2) / (high / 2 - low / 2) for n in numbers]
        assert np.diff(places) == pytest.approx(300 * np.diff(shares), abs=0.2)


def test_a_long_title_is_wrapped():
    title = "How often each route is claimed by the winner " * 8 + "W" * 60
    root = ElementTree.fromstring(ttr.render(ttr.Board([(0, 1, 2)]), title=title).svg)
    lines = root.findall("*[@class='title']")
    assert "".join(line.text for line in lines).replace(" ", "") == title.replace(" ", "")
    _, top, width, _ = map(float, root.get("viewBox").split())
    assert float(lines[0].get("y")) - 24 > top
    # The W of DejaVu Sans Bold, a wide font, takes 1.1 times the font's size.
    assert max(line.text.count("W") for line in lines) * 1.1 * 24 < width - 30


def test_what_was_drawn_before_changes_nothing(europe):
    def picture(board):
        return ttr.render(board, tickets=[1, 2, 3], title="T").svg

    assert "[Z] " in ttr.render(europe, tickets=range(30)).svg
    assert picture(europe) == picture(europe.replace(name="Never drawn"))


def test_png_is_the_size_of_the_svg(tmp_path):
    pytest.importorskip("resvg_py")
    picture = awkward_picture()
    picture.save(tmp_path / "a.PNG")
    png, root = (tmp_path / "a.PNG").read_bytes(), ElementTree.fromstring(picture.svg)
    assert png.startswith(b"\x89PNG")
    assert struct.unpack(">II", png[16:24]) == (int(root.get("width")), int(root.get("height")))
    untitled = ttr.render(ttr.Board([("A", "B", 2)]), title="a")
    assert untitled.png != ttr.render(ttr.Board([("A", "B", 2)]), title="b").png
    with pytest.raises(ttr.FastTTRError, match="cannot write"):
        picture.save(tmp_path / "missing" / "a.png")


@pytest.mark.parametrize("command", ["picture usa", "network usa --picture", "study --picture"])
def test_png_without_the_library_names_the_extra(command, tmp_path, monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "resvg_py", None)
    assert main([*command.split(), str(tmp_path / "a.png")]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert ".[png]" in line
    assert not list(tmp_path.iterdir())


def test_a_picture_shows_the_passengers_that_are_left():
    germany = ttr.load_board("germany")
    game = ttr.simulate(germany, ["greedy", "greedy"], games=1).replay(0)
    left = {row.place: sum(row.passengers.values()) for row in game.view(0).waiting}
    sites = game.picture(0)._scene.sites
    shown = {site.name: sum(int(badge.text) for badge in site.badges) for site in sites}
    assert shown == dict.fromkeys(shown, 0) | left
    assert 0 < sum(left.values()) < sum(germany.passengers.values())
    told = ttr.View.from_dict(germany, {"players": 2, "waiting": {"Berlin": ["red"]}})
    assert "Berlin\\n1 passenger" in ttr.render(germany, told).dot


def test_the_band_of_a_plan_leaves_a_yellow_twin_in_sight(usa):
    red, yellow = (usa.route_id("Boston", "New York", color) for color in ("red", "yellow"))
    svg = ttr.render(usa, plan=[red]).svg
    faded = svg[svg.index('<g opacity="0.7">') : svg.index("\n</g>")]
    assert f'data-route="{yellow}"' not in faded and 'data-route="0"' in faded
    for color in ROUTE_COLORS.values():
        apart = zip(bytes.fromhex(color[1:]), bytes.fromhex(PLAN[1:]), strict=True)
        assert sum(abs(a - b) for a, b in apart) > 150
