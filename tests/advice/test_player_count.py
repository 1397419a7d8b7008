"""No answer of the advisor, a command or the prompt rests on a guess at the number of players."""

import io
import shlex

import pytest
from hypothesis import given
from hypothesis import strategies as st

import fastttr as ttr
from fastttr._cli.main import main

USA = ttr.load_board("usa")
ABOUT_ROUTES = {
    **{
        name: getattr(ttr.Advisor, name)
        for name in ("all_routes", "free_routes", "status", "plan", "out_of_reach", "rescues")
    },
    "affordable": ttr.Advisor.affordable,
    "card_path": lambda advisor: advisor.card_path("Seattle", "Vancouver"),
    "offer": lambda advisor: advisor.offer([("Vancouver", "Miami", 20)], deals=0),
}
OTHERS = {
    "best_play": ttr.Advisor.best_play,
    "picture": ttr.Advisor.picture,
    "draw": ttr.Advisor.draw,
}
ABOUT_THE_TABLE = {
    "hint": ttr.Advisor.hint,
    "likely_tickets": ttr.Advisor.likely_tickets,
    "should_draw": ttr.Advisor.should_draw,
    "standings": ttr.Advisor.standings,
    "forecast": lambda advisor: advisor.draw(deals=2),
}


def ends(route):
    return USA.routes[route].city_a, USA.routes[route].city_b


def untold(*taken):
    advisor = ttr.Advisor(USA)
    advisor.hold("Seattle", "Vancouver", 1)
    advisor.set_cards({"red": 2})
    for pair in taken:
        advisor.claim(*pair, player=ttr.OTHER)
    return advisor


@pytest.mark.parametrize("name", ABOUT_ROUTES | OTHERS | ABOUT_THE_TABLE)
def test_a_question_that_needs_the_number_is_refused(name):
    advisor = untold() if name in ABOUT_THE_TABLE else untold(("Seattle", "Vancouver"))
    before = advisor.to_dict()
    with pytest.raises(ttr.FastTTRError, match="give players, or call set_players"):
        (ABOUT_ROUTES | OTHERS | ABOUT_THE_TABLE)[name](advisor)
    assert advisor.to_dict() == before


@given(st.lists(st.integers(0, 99), max_size=2, unique_by=ends), st.integers(0, 29))
def test_an_answer_without_the_number_is_the_answer_for_every_number(routes, ticket):
    def answer(question, players):
        claims = [{"id": route, "player": "someone"} for route in routes]
        position = {"routes": claims, "tickets": [{"id": ticket}], "cards": {"red": 4}}
        return question(ttr.Advisor.from_dict(USA, position | {"players": players})).to_dict()

    for name in ABOUT_ROUTES.keys() - {"all_routes"}:  # With two players, "someone" has a seat.
        try:
            found = answer(ABOUT_ROUTES[name], None)
        except ttr.FastTTRError as error:
            assert "set_players" in str(error)
        else:
            assert found == answer(ABOUT_ROUTES[name], 3) == answer(ABOUT_ROUTES[name], 5), name


def test_my_own_routes_and_score_never_need_the_number():
    advisor = untold(("Seattle", "Vancouver"))
    advisor.claim("Denver", "Omaha")
    assert [set(group.cities) for group in advisor.groups()] == [{"Denver", "Omaha"}]
    assert (len(advisor.my_routes()), advisor.score().total) == (1, 7 - 1)


def test_questions_that_do_not_need_the_number_are_answered():
    advisor = untold(("Denver", "Omaha"))
    assert (advisor.status()[0].cars, len(advisor.free_routes())) == (1, 99)
    advisor.claim("Boston", "New York", "red")  # Its twin is closed to me at any table.
    assert len(advisor.free_routes()) == 97
    assert advisor.score().place is None
    offer = advisor.draw()
    assert offer.forecast is None and "number of players" in offer.why_no_forecast
    with pytest.raises(ttr.FastTTRError, match="losing a double route"):
        advisor.plan()


@pytest.mark.parametrize(("players", "cars"), [(2, 7), (3, 7), (4, 1)])
def test_the_number_can_be_told_later(players, cars):
    advisor = untold(("Seattle", "Vancouver"))
    advisor.set_players(players)
    assert advisor.status()[0].cars == cars
    assert advisor.claimed_routes()[0].owner == (1 if players == 2 else ttr.OTHER)
    advisor.undo()
    assert advisor.players is None


@pytest.mark.parametrize(
    ("position", "players", "message"),
    [
        ({"routes": [("Seattle", "Vancouver", None, 1), ("Seattle", "Vancouver")]}, 3, "closed"),
        ({"routes": [{"id": 0, "player": 2}]}, 2, "seat 2 is in use"),
        ({"tickets": [{"id": 0, "player": 3}]}, 3, "seat 3 is in use"),
        ({"card_counts": [None, None, 4]}, 2, "seat 2 is in use"),
        ({"seat": 2}, 2, "seat 2 is in use"),
        ({"names": ["Me", "Ann"]}, 3, "its players are Me, Ann"),
        ({"players": 2, "routes": [{"id": 0, "player": "someone"}]}, 3, "your one opponent"),
        ({}, 6, "from 2 to 5"),
        ({}, None, "players"),
    ],
)
def test_a_number_that_the_game_contradicts_is_refused(position, players, message):
    advisor = ttr.Advisor.from_dict(USA, position)
    before = advisor.to_dict()
    with pytest.raises(ttr.FastTTRError, match=message):
        advisor.set_players(players)
    assert advisor.to_dict() == before


def test_the_last_round_depends_on_how_many_share_the_unnamed_routes():
    advisor = ttr.Advisor(USA.replace(rules={"trains": 14}))
    assert advisor.last_round_warning() is None
    advisor.claim("Helena", "Duluth", player=ttr.OTHER)
    advisor.claim("Duluth", "Toronto", player=ttr.OTHER)
    with pytest.raises(ttr.FastTTRError, match="number of players"):
        advisor.last_round_warning()
    advisor.set_players(2)
    assert "This is the last round" in advisor.last_round_warning()


@pytest.mark.parametrize(
    "line",
    [
        *(
            f"{command} --taken Seattle-Vancouver"
            for command in (
                *("path usa Seattle Miami", "path usa Seattle Miami --cards red", "tickets usa"),
                *("draw usa Boston-Miami --deals 0", "network usa", "picture usa a.svg", "map usa"),
            )
        ),
        "draw usa --held Boston-Miami",
        "draw usa Boston-Miami --deals 2",
    ],
)
def test_a_command_names_the_flag(line, capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert main(shlex.split(line)) == 2
    out, err = capsys.readouterr()
    assert err.endswith("number of players; give --players\n") and not out
    assert not list(tmp_path.iterdir())


def test_a_draw_without_the_number_says_that_it_counts_only_cars(capsys):
    assert main(["draw", "usa", "Boston-Miami"]) == 0
    assert "a forecast needs --players" in " ".join(capsys.readouterr().out.split())


@pytest.fixture
def advise(capsys, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)

    def call(arguments, *lines, status=0):
        monkeypatch.setattr("sys.stdin", io.StringIO("".join(f"{line}\n" for line in lines)))
        assert main(["advise", *arguments.split(), "--deals", "0"]) == status
        return " ".join("".join(capsys.readouterr()).split())

    return call


def test_the_prompt_asks_until_it_has_a_number(advise):
    text = advise("usa --save game", "many", "9", "3", "skip")
    assert (text.count("How many are playing"), ttr.Advisor.load("game").players) == (3, 3)
    assert "How many" not in advise("--resume game")
    assert "a game for 3" in advise("--resume game --players 4", status=2)


def test_a_stored_game_is_told_the_number_at_the_prompt(advise, tmp_path):
    advisor = untold(("Seattle", "Vancouver"), ("Seattle", "Vancouver"), ("Seattle", "Portland"))
    advisor.save("game")
    stored = (tmp_path / "game").read_bytes()
    assert "cannot be a game for 2" in advise("--resume game --players 2", status=2)
    text = advise("--resume game", "3", "", "plan", "players 2")
    assert text.count("cannot be a game for") == 2 and "as in: players 3" in text
    assert (tmp_path / "game").read_bytes() == stored
    advise("--resume game --players 4")
    assert ttr.Advisor.load("game").players == 4
