import io
import json
import re
import shlex
import warnings

import pytest

import fastttr as ttr
from fastttr._cli.main import main
from fastttr._cli.shell import Shell
from tests.helpers import without_programs
from tests.twins import forests, paths


@pytest.fixture
def cli(capsys):
    """Run a command that must succeed, and return what it printed, parsed if it is JSON."""

    def call(line):
        status = main(shlex.split(line))
        out, err = capsys.readouterr()
        assert status == 0, err
        return json.loads(out) if "--json" in line else out

    return call


@pytest.fixture
def own_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    routes = "Aix-en-Provence,[red]Lyon[/],2\nAix-en-Provence,[red]Lyon[/],5\n[red]Lyon[/],Nice,1\n"
    (tmp_path / "r.csv").write_text("city_a,city_b,length\n" + routes)
    (tmp_path / "t.csv").write_text("city_a,city_b,points\nNice,Aix-en-Provence,4\n")


def test_boards(cli):
    assert "mega (69)" in cli("boards")
    boards = {board["name"]: board for board in cli("boards --json")["boards"]}
    assert (boards["usa"]["cities"], boards["europe"]["decks"]["base"]) == (36, 46)


def test_path(cli, usa):
    assert "23 cars" in cli("path usa vancouver miami")
    want = ttr.shortest_path(usa, "Seattle", "Miami", by="routes").to_dict()
    assert cli("path usa Seattle --by routes Miami --json") == want
    assert "0 cars" in cli("path usa Miami Atlanta --mine Atlanta:Miami")
    walls = "--taken Miami-Atlanta --taken Miami-Charleston --taken miami-new-orleans"
    assert cli(f"path usa Miami Boston {walls}") == "Miami is cut off from Boston.\n"
    assert cli(f"path usa Miami Boston {walls} --json")["cost"] is None


@pytest.mark.parametrize(
    ("position", "cars"),
    [
        ("--taken Seattle-Vancouver --players 4", 1),
        ("--taken Seattle-Vancouver --players 3", 7),
        ("--taken Seattle-Vancouver --taken Vancouver-Seattle", 7),
        ("--taken Seattle:Vancouver:gray --mine Seattle-Vancouver", 0),
    ],
)
def test_double_routes(cli, position, cars):
    assert cli(f"path usa Seattle Vancouver {position} --json")["cost"] == cars


def test_tickets(cli, usa):
    owners = [ttr.FREE] * 100
    owners[usa.route_id("Boston", "New York", "red")] = 0
    owners[usa.route_id("Atlanta", "Miami")] = 1
    result = cli(
        "tickets usa --mine 'Boston-New York:red' --taken Atlanta-Miami --players 4 --json"
    )
    assert [ticket["cars"] for ticket in result["tickets"]] == paths.ticket_costs(usa, owners)
    assert len(cli("tickets usa --tickets mega").splitlines()) == 1 + 69


def test_draw(cli, usa):
    line = "draw usa Denver-'El Paso' Duluth:Houston Seattle-NewYork --held Boston-Miami"
    line += " --deals 0"
    result = cli(line + " --json")
    drawn, held = ([ticket["id"] for ticket in result[key]] for key in ("drawn", "held"))
    assert drawn[0] == usa.ticket_id("Denver", "El Paso")
    want = forests.draw_costs(usa, drawn, held=held, solver=forests.by_recursion)
    assert [subset["cars"] for subset in result["subsets"]] == want
    assert sum(route["length"] for route in result["routes"]) == result["cars"] == want[-1]
    assert (result["keep"], result["points"], result["exact"]) == (drawn, 34, True)
    assert "34 points" in cli(line)


def test_a_ticket_that_must_be_kept_but_does_not_fit_is_not_built(cli):
    line = "draw usa Denver-ElPaso Seattle-NewYork --keep-at-least 2 --trains 5 --players 2"
    result = cli(line + " --json")
    assert (result["points"], result["cars"], result["build"]) == (4 - 22, 4, result["keep"][:1])
    assert sum(route["length"] for route in result["routes"]) == 4
    assert "Impossible: New York–Seattle" in cli(line)
    assert "lost: New York–Seattle" in cli(line + " --deals 0")


def test_draw_plans_a_station_for_a_kept_ticket(cli):
    line = "draw europe Edinburgh-Paris --taken Edinburgh-London:black --players 2"
    result = cli(line + " --json")
    assert (result["build"], result["points"]) == (result["keep"], 7)
    assert result["plan"]["stations"] and "Build a station" in cli(line)


def test_draw_prints_the_advisors_offer_and_gives_up_what_it_does(cli, usa):
    advisor = ttr.Advisor(usa, 2)
    advisor.set_trains(20)
    advisor.hold("Denver", "El Paso")
    offer = advisor.offer([("Seattle", "New York")], deals=0)
    line = "draw usa sea-new --held den-el --trains 20 --players 2 --deals 0"
    assert cli(line).startswith(str(offer))
    result = cli(f"{line} --json")
    assert (result["give_up"], result["points"]) == ([usa.ticket_id("Denver", "El Paso")], 22)
    assert sum(route["length"] for route in result["routes"]) == result["cars"] == 20


def test_my_routes_use_up_trains(cli):
    assert cli("draw usa Denver-ElPaso --mine Atlanta-Miami --json")["trains"] == 40


def test_a_big_hand_is_refused_or_marked_as_a_bound(cli, usa, capsys, tmp_path):
    ttr.save_board(without_programs(usa), tmp_path / "wide")
    held = " ".join(f"--held '{t.city_a}:{t.city_b}'" for t in usa.tickets[1:])
    assert cli(f"draw usa Atlanta-Montreal {held} --players 2 --deals 2 --json")["exact"] is True
    line = f"draw '{tmp_path / 'wide'}' Atlanta-Montreal {held}"
    assert main(shlex.split(line)) == 2
    assert "--allow-bound" in capsys.readouterr().err
    assert "upper bounds" in cli(line + " --allow-bound")
    assert cli(line + " --allow-bound --json")["exact"] is False


@pytest.mark.slow
def test_demo_costs_draws_on_the_hands_of_real_games(cli, usa):
    hands = cli("demo --hands 250 --seed 3 --json")["real_hands"]
    sample = ttr.sample_positions(usa, ["hoarder", "long-haul"] * 2, 250, seed=3)
    draws = sample.random_draws(seed=3)
    costs = ttr.draw_costs(usa, draws, sample.owners, sample.held, sample.player, 4)[:, -1]
    held = (sample.held != -1).sum(axis=1)
    assert hands["mean_cars"] == pytest.approx(costs[costs < ttr.UNREACHABLE].mean())
    assert hands["mean_held"] == pytest.approx(held.mean())
    assert hands["per_second"] == pytest.approx(250 / hands["seconds"])
    assert sum(part["count"] for part in hands["by_held"]) == 250
    for part in hands["by_held"]:
        rows = held >= part["held"] if part["or_more"] else held == part["held"]
        assert part["count"] == rows.sum()


def test_demo_leads_with_real_hands_and_fits_a_terminal(cli):
    lines = cli("demo --hands 100").splitlines()
    assert re.fullmatch(r"[\d,]+ exact ticket draws a second, on real hands\.", lines[0])
    assert max(map(len, lines)) <= 80


@pytest.mark.usefixtures("own_files")
def test_names_may_hold_hyphens_and_markup(cli):
    out = cli(
        "draw r.csv --tickets t.csv Aix-en-Provence-Nice --taken Aix-en-Provence-[red]Lyon[/]:0"
        " --players 4"
    )
    assert "Aix-en-Provence–[red]Lyon[/]" in out
    assert "6 cars" in out


@pytest.mark.usefixtures("own_files")
@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("fly", "fly"),
        ("path usa Denver", "required"),
        ("boards --colour\x1b[2J", "--colour\\x1b"),
        ("path mars A B", "mars"),
        ("path usa Denvr Miami", "Denver"),
        ("tickets usa --tickets giga", "giga"),
        ("tickets r.csv", "--tickets"),
        ("tickets usa --players 9", "9"),
        ("tickets usa --players many", "many"),
        ("tickets usa --mine Denver", "A-B"),
        ("tickets usa --mine Denver-Miami", "no route"),
        ("tickets usa --mine Boston-NewYork", "colour"),
        ("tickets usa --mine Boston-NewYork:mauve", "mauve"),
        ("tickets usa --mine Bostn-NewYork:red", "'Boston'"),
        ("tickets usa --mine Atlanta-Miami --taken Miami-Atlanta", "already claimed"),
        ("draw usa Denver-Miami", "no ticket"),
        ("draw usa El-Paso-Denvr", "'Denver'"),
        ("draw usa Denver-ElPaso --held ElPaso-Denver", "too often"),
        ("draw usa Denver-ElPaso --trains -1", "--trains"),
        ("draw usa Denver-ElPaso --keep-at-least 2", "--keep-at-least"),
        ("network --trains 1001", "--trains must be a whole number from 0 to 1,000"),
        ("tickets usa --mine d-o", "could be Dallas–Oklahoma City or Denver–"),
        ("tickets usa --mine den-den", "two different cities"),
        ("path usa Denver Miami --cards 3", "--cards: put each number"),
        ("path usa Denver Miami --cards red --by routes", "--by routes"),
        ("map usa Denvr", "Denver"),
        ("demo --hands 0", "--hands"),
    ],
)
def test_bad_input_gets_one_line_and_status_2(capsys, line, message):
    assert main(shlex.split(line)) == 2
    out, err = capsys.readouterr()
    (only,) = (line for line in err.splitlines() if "compiling" not in line)
    assert out == ""
    assert only.startswith("fastttr: error: ")
    assert message in only


def test_a_warning_is_one_line(capsys, monkeypatch):
    def warn():
        warnings.warn("first\nsecond", stacklevel=1)
        return {}

    monkeypatch.setattr(ttr, "list_boards", warn)
    assert main(["boards"]) == 0
    assert capsys.readouterr().err == "fastttr: warning: first\\nsecond\n"


@pytest.mark.parametrize(
    ("encoding", "expected"), [("cp1252", "Lódz – Köln – \\u6771"), ("ascii", "Lodz-Koln")]
)
def test_a_console_that_lacks_some_characters(tmp_path, monkeypatch, encoding, expected):
    ttr.save_board(ttr.Board([("Łódź", "Köln", 1), ("Köln", "東", 2)]), tmp_path)
    monkeypatch.setattr("sys.stdout", console := io.TextIOWrapper(io.BytesIO(), encoding))
    assert main(["path", str(tmp_path), "Lodz", "東"]) == 0
    assert expected in console.buffer.getvalue().decode(encoding)


@pytest.mark.parametrize(
    ("platform", "keys", "completes"), [("win32", "Ctrl-Z", False), ("linux", "Ctrl-D", True)]
)
def test_hints_name_the_keys_of_this_system(capsys, monkeypatch, platform, keys, completes):
    assert ttr.Puzzle  # Imported while the platform is still the real one.
    monkeypatch.setattr("sys.stdin", keyboard := io.TextIOWrapper(io.BytesIO()))
    monkeypatch.setattr(keyboard, "isatty", lambda: True)
    monkeypatch.setattr("sys.platform", platform)
    main(["solve"])
    assert keys in capsys.readouterr().err
    assert ("Tab" in next(Shell.tips(None))) == completes


def test_a_country_stands_for_its_border_points(cli):
    assert "5 cars" in cli("path switzerland bern FRANCE")
    assert cli("path switzerland France Italia --json")["cars"] == 10
    assert cli("path switzerland Genève France --mine france-geneve --json")["cars"] == 0
    mine = "--mine Kreuzlingen-Deutschland:white"
    assert cli(f"path switzerland Kreuzlingen Deutschland {mine} --json")["cars"] == 0
    assert re.search(
        r"Bern–France/Deutschland/Österreich/Italia +5/6/11/8 ", cli("tickets switzerland")
    )


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("tickets switzerland --mine Kreuzlingen-Deutschland", "differ; choose"),
        ("tickets switzerland --mine Bern-France", "no route between Bern and France"),
        ("path switzerland Bern Frnace", "did you mean 'France'"),
        ("draw switzerland France-Italia France-Deutschland France-Italia", "named too often"),
    ],
)
def test_mistakes_with_countries(line, message, capsys):
    assert main(line.split()) == 2
    assert message in capsys.readouterr().err


def test_a_draw_names_a_card_by_any_of_its_choices(cli):
    drawn = cli("draw switzerland italia-bern France-Italia France-Italia --json")["drawn"]
    assert [ticket["id"] for ticket in drawn] == [42, 34, 35]


def test_mountains_count_as_cars(cli):
    assert re.search(
        r"Lhasa–Mandalay +4 +black +2 cards, 2 mountains", cli("path asia Lhasa Mandalay")
    )
    assert cli("draw asia Bangkok-Lhasa --mine Lhasa-Mandalay --json")["trains"] == 45 - 4


def test_the_start_of_a_name_will_do(cli):
    short = "path usa sea mia --mine bos-new:r --taken 'salt l-den:y' --taken 'atl mia'"
    whole = "--mine Boston-NewYork:red --taken SaltLakeCity-Denver:yellow --taken Atlanta-Miami"
    assert cli(f"{short} --players 4 --json") == cli(
        f"path usa Seattle Miami {whole} --players 4 --json"
    )
    assert cli("draw usa den-el sea:new --json") == cli(
        "draw usa Denver-ElPaso Seattle-NewYork --json"
    )
    assert cli("path switzerland kreu deu --mine kreu-deu:wh --json")["cars"] == 0


def test_a_whole_name_wins_over_a_longer_one(cli, tmp_path):
    ttr.save_board(ttr.Board([("Ayr", "Bath", 1), ("Ayr", "Bathgate", 2)]), tmp_path)
    assert cli(f"path '{tmp_path}' a bath --json")["cars"] == 1
    assert cli(f"path '{tmp_path}' bathg bath --mine a-bath --json")["cars"] == 2


def test_an_ambiguous_name_asks_at_a_terminal_and_is_refused_elsewhere(capsys, monkeypatch):
    line = ["path", "usa", "san", "den", "--json"]
    assert main(line) == 2
    assert capsys.readouterr().err.endswith("error: 'san' could be San Francisco or Santa Fe\n")
    for answer, status in (("2\n", 0), ("sant\n", 0), ("3\n", 2), ("", 2)):
        monkeypatch.setattr("sys.stdin", keyboard := io.StringIO(answer))
        monkeypatch.setattr(keyboard, "isatty", lambda: True)
        monkeypatch.setattr("sys.stderr.isatty", lambda: True)
        assert main(line) == status
        out, err = capsys.readouterr()
        assert "1. San Francisco\n2. Santa Fe\nWhich one?" in err
        assert status or json.loads(out)["cities"] == ["Santa Fe", "Denver"]


def test_a_path_takes_my_cards(cli, usa):
    advisor = ttr.Advisor(usa, 2)
    advisor.claim("Seattle", "Helena")
    advisor.claim("Atlanta", "Miami", player=1)
    advisor.set_cards({"red": 5, "locomotive": 1})
    line = "path usa sea mia --cards '5 red loco' --mine sea-hel --taken atl-mia --players 2"
    assert cli(f"{line} --json") == advisor.card_path("Seattle", "Miami").to_dict()
    assert cli(line).startswith("11 further cards, 17 cars: Seattle")


@pytest.mark.slow
@pytest.mark.parametrize("name", ttr.list_boards())
def test_the_map_has_every_route_from_both_ends_and_tables_fit(cli, name):
    board = ttr.load_board(name)
    ids = [route["id"] for city in cli(f"map {name} --json")["cities"] for route in city["routes"]]
    assert sorted(ids) == sorted([*range(len(board.routes))] * 2)
    wordiest = sorted(dict.fromkeys(board.tickets), key=lambda ticket: -len(str(ticket)))
    drawn = [shlex.quote(f"{ticket.city_a}:{ticket.city_b}") for ticket in wordiest[:3]]
    far = max(board.tickets, key=lambda ticket: ticket.points)
    path = f"path {name} {shlex.quote(far.city_a)} {shlex.quote(far.city_b)}"
    lines = f"map {name}", f"tickets {name}", path, f"{path} --cards '2 green 2 blue 3 loco'"
    text = "".join(map(cli, [f"draw {name} {' '.join(drawn)} --players 2 --deals 2", *lines]))
    assert text.startswith("Keep ")
    assert [line for line in text.splitlines() if len(line) > 80] == []


def test_the_map_of_one_city_shows_who_has_its_routes(cli):
    assert cli("map usa vanc --mine van-cal --taken van-sea --players 2") == (
        "Vancouver  Calgary (3 gray: mine), Seattle (1 gray: taken / 1 gray: closed)\n"
    )
