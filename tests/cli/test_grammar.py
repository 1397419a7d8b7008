"""Whatever names a route, a ticket or a hand in a command names it at both prompts too."""

import contextlib
import io
import json
import unicodedata
from unittest import mock

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import fastttr as ttr
from fastttr._cli import grammar
from fastttr._cli.main import main

FEW = settings(max_examples=20, derandomize=True, deadline=None)
CITIES = ["Aix-en-Provence", "Aix-les-Bains", "Bath", "Bathgate", "New York", "Zürich", "St. Yves"]
AIX, BAINS, BATH, GATE, YORK, ZURICH, YVES = CITIES
BOARD = ttr.Board(
    [
        *((AIX, BAINS, 1), (BAINS, BATH, 1, "red"), (BAINS, BATH, 1, "blue"), (BAINS, GATE, 1)),
        *((BATH, YORK, 1, "yellow"), (BATH, YORK, 1, "black"), (YORK, ZURICH, 1, "green")),
        *((YORK, ZURICH, 2, "green"), (ZURICH, YVES, 1), (YVES, AIX, 1, "pink")),
    ],
    [(AIX, BATH, 2), (GATE, YORK, 3), (YVES, BAINS, 4)],
    rules=ttr.Rules(starting_cards=45, first_tickets=1, first_keep=0, later_tickets=1),
)
GAPS = st.sampled_from([" ", "-", ":", "–", " - ", " : "])


def without_accents(text):
    return unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()


def spellings(name):
    """Whole, in the ways that people write it."""
    forms = [name, name.upper(), name.lower(), f'"{name}"', without_accents(name)]
    return st.sampled_from([*forms, name.replace(" ", "_"), name.replace("-", " ")])


def beginnings(name):
    return spellings(name) | st.integers(1, len(name)).map(lambda n: name[:n].lower())


@st.composite
def pairs(draw, piece, forms):
    a, b = draw(st.permutations([piece.city_a, piece.city_b]))
    return f"{draw(forms(a))}{draw(GAPS)}{draw(forms(b))}".strip()


@st.composite
def routes(draw):
    i = draw(st.integers(0, len(BOARD.routes) - 1))
    choice = draw(st.just(i) | beginnings(BOARD.routes[i].color))
    return f"{draw(pairs(BOARD.routes[i], beginnings))}{draw(GAPS)}{choice}"


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """Gives a command's output, or None if it refused."""
    folder = tmp_path_factory.mktemp("grammar")
    ttr.save_board(BOARD, folder / "board")

    def call(command, *arguments, typed=""):
        (folder / "game").unlink(missing_ok=True)
        with (
            contextlib.chdir(folder),
            contextlib.redirect_stdout(io.StringIO()) as out,
            mock.patch("sys.stdin", io.StringIO(typed)),
        ):
            status = main([command, "board", *arguments])
        return None if status or "Sorry" in out.getvalue() else out.getvalue()

    call.game = folder / "game"
    return call


def advised(run, line):
    arguments = "--players", "4", "--deals", "0", "--save", "game"
    return run("advise", *arguments, typed=f"skip\n{line}\n") and ttr.Advisor.load(run.game)


def played(run, line):
    arguments = "--players", "2", "--bots", "random", "--seed", "1", "--save", "game"
    return run("play", *arguments, typed=f"none\n{line}\n")


@FEW
@given(routes())
def test_a_route_is_the_same_in_a_command_and_at_both_prompts(run, text):
    found = []
    if out := run("map", f"--mine={text}", "--players", "4", "--json"):
        listed = (route for city in json.loads(out)["cities"] for route in city["routes"])
        found = sorted({route["id"] for route in listed if route["state"] == "mine"})
    advisor = advised(run, f"claim {text}")
    assert ([state.id for state in advisor.my_routes()] if advisor else []) == found
    if found:
        route = BOARD.routes[found[0]]
        color = "red" if route.color == "gray" else route.color
        played(run, f"claim {text} pay {route.length} {color}")
    else:
        played(run, f"claim {text}")
    assert (ttr.Game.load(run.game).owners == 0).nonzero()[0].tolist() == found


@FEW
@given(
    st.sampled_from(BOARD.tickets).flatmap(lambda ticket: pairs(ticket, beginnings)),
    st.sampled_from(["", " 3", ":9"]),
)
def test_a_ticket_is_the_same_in_a_command_and_at_the_prompt(run, pair, points):
    out = run("draw", "--deals", "0", "--json", "--", pair + points)
    advisor = advised(run, f"hold {pair}{points}")
    assert bool(out) == bool(advisor)
    if out:
        (drawn,), (status,) = json.loads(out)["drawn"], advisor.status()
        assert status.ticket.to_dict().items() <= drawn.items()


@FEW
@given(st.lists(st.sampled_from(["2", "red", "bl", "blu", "LOCO", "p", "+", "none"]), min_size=1))
def test_a_hand_is_the_same_in_a_command_and_at_the_prompt(run, words):
    hand = " ".join(["1 green", *words[:4]])
    out = run("path", AIX, YORK, "--cards", hand, "--players", "4", "--json")
    advisor = advised(run, f"cards {hand}")
    assert (out and json.loads(out)) == (advisor and advisor.card_path(AIX, YORK).to_dict())


@pytest.mark.parametrize("name", ["usa", "europe", "switzerland", "asia"])
@settings(FEW, max_examples=25)
@given(data=st.data())
def test_a_route_written_in_full_is_read_back(name, data):
    board = ttr.load_board(name)
    i = data.draw(st.integers(0, len(board.routes) - 1))
    pair, gap = data.draw(pairs(board.routes[i], spellings)), data.draw(GAPS)
    assert grammar.route(board, f"{pair}{gap}{i}").ids == [i]
    assert i in grammar.route(board, f"{pair}{gap}{board.routes[i].color}").ids


@pytest.mark.parametrize(
    ("text", "ids"),
    [
        ("bath new", [4, 5]),
        ("bath new y", [4, 5]),  # New York, word by word.
        ("bath-new:y", [4]),
        ("bath:new:k", [5]),
        ("aix bath", [1, 2]),
        ("aix bathg", [3]),
        ("saint yves aix purple", [9]),
    ],
)
def test_short_routes(text, ids):
    assert grammar.route(BOARD, text).ids == ids


def test_a_colon_says_where_to_cut():
    board = ttr.Board([("A-B", "C", 1), ("A", "B-C", 2), ("A", "C", 3)])
    assert [grammar.route(board, text).ids for text in ("A-B:C", "A:B-C")] == [[0], [1]]
    with pytest.raises(ttr.FastTTRError, match="could be"):
        grammar.route(board, "A-B-C")


def test_cities_that_are_numbers():
    board = ttr.Board([(1, 2, 1), (1, 2, 2), (2, 12, 1)])
    assert [grammar.route(board, text).ids for text in ("1 2", "2-1:1", "12 2")] == [
        [0, 1],
        [1],
        [2],
    ]


@settings(FEW, max_examples=100)
@given(st.text('ab 1:-–+,"²ny', max_size=12))
def test_any_text_is_read_or_refused(text):
    for read in (grammar.place, grammar.two_places, grammar.route, grammar.ticket):
        with contextlib.suppress(ttr.FastTTRError):
            assert read(BOARD, text)
