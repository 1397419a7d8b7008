"""The best play as users meet it: the puzzle's text, the command and the advisor."""

import io
import json
import pickle

import pytest

import fastttr as ttr
from fastttr._cli.main import main
from tests.helpers import grid_board

PUZZLE = """6 1 3
1 2 0 0 0 0 3 0 0
6 Zurich Budapest
1 0 Red Wien Budapest
2 0 Yellow Zurich Munchen
3 0 Orange Munchen Wien
"""


@pytest.fixture
def solve(capsys, monkeypatch):
    def call(*arguments, text=PUZZLE, status=0):
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(text.encode())))
        assert main(["solve", *map(str, arguments)]) == status
        return capsys.readouterr()

    return call


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("6 1 3", "-6 1 3", "line 1: the number of trains .* not -6"),
        ("6 1 3", "6 257 3", "line 1: the number of tickets .* to 256"),
        ("6 1 3", "6 1 257", "line 1: the number of routes .* to 256"),
        ("6 1 3", "6 1 4", "line 6: the puzzle ends before the length of route 4 of 4"),
        ("6 1 3", "6 1 2", "line 6: '3' is left over after the 1 ticket and 2 routes"),
        ("6 1 3", "6 0 3", "line 3: the engines of route 1 of 3 .* not 'Zurich'"),
        ("6 1 3", "6 2 3", "line 4: the length of route 1 of 3 .* not 'Wien'"),
        ("1 2 0 0", "1 2.5 0 0", "line 2: the number of yellow cards"),
        ("6 Zurich", "9" * 199 + " Zurich", "line 3: the points of ticket 1"),
        ("6 Zurich", "6 " + "Z" * 201, "line 3: the first city .* 200 characters"),
        ("6 Zurich", "6 \x1b[31mZurich", "line 3: .* holds a control character"),
        ("6 Zurich", "6 Zurich\ud800", "line 3: .* holds a control character"),
        ("Yellow", "Teal", "line 5: route 2 of 3 has the unknown colour 'Teal'"),
        ("2 0 Yellow", "2 3 Yellow", "line 5: .* 3 engines, more than its length of 2"),
        ("3 0 Orange", "7 0 Orange", "line 6: .* length 7, which has no score"),
        (PUZZLE, "", "line 1: the puzzle ends before the number of trains"),
    ],
    ids=lambda text: text[:20],
)
def test_a_mistake_names_its_line(old, new, message):
    with pytest.raises(ttr.FastTTRError, match=message):
        ttr.Puzzle.from_text(PUZZLE.replace(old, new))


def test_bad_arguments():
    puzzle, advisor = ttr.Puzzle.from_text(PUZZLE), ttr.Advisor(ttr.load_board("usa"))
    for call, message in (
        (lambda: ttr.Puzzle.from_text(PUZZLE.encode()), "text of a puzzle"),
        (lambda: ttr.Puzzle.from_text(" " * 2_000_000), "over the limit"),
        (lambda: ttr.Puzzle(PUZZLE), "from_text"),
        (lambda: puzzle.solve(float("nan")), "time_limit"),
        (lambda: advisor.best_play(-1), "turns"),
        (lambda: advisor.best_play(time_limit="1"), "time_limit"),
        (advisor.best_play, "do not know your cards"),
    ):
        with pytest.raises(ttr.FastTTRError, match=message):
            call()


def test_any_white_space_will_do():
    puzzle = ttr.Puzzle.from_text(PUZZLE)
    for text in (" ".join(PUZZLE.split()), "\ufeff" + PUZZLE.replace("\n", "\t\r\n\r\n")):
        assert ttr.Puzzle.from_text(text) == puzzle
    assert pickle.loads(pickle.dumps(puzzle)) == puzzle
    assert repr(puzzle) == "<Puzzle: 6 trains, 6 cards, 1 ticket, 3 routes>"


def test_the_command_prints_the_integer_alone(solve, tmp_path):
    (tmp_path / "puzzle").write_text(PUZZLE, "utf-16")
    assert solve().out == solve("-").out == solve(tmp_path / "puzzle", text="").out == "13\n"


def test_the_command_shows_the_plan(solve):
    lines = solve("--plan").out.splitlines()
    assert lines[0] == "Score 13, proven best." and lines[-1] == "Completed: Zurich–Budapest (6)"
    assert lines[3].split() == ["Zurich–Munchen", "(2", "yellow)", "2", "2", "yellow"]
    assert json.loads(solve("--json").out)["routes"][2]["pay"] == {"orange": 3}


def test_the_command_owns_up_to_a_time_limit(solve):
    out, err = solve("--time-limit", 0)
    assert out == "-6\n" and "not proven best; no play scores over 13" in err


def test_the_command_names_the_place_of_a_mistake(solve, tmp_path):
    assert "standard input: line 1:" in solve(text="six", status=2).err
    assert "standard input: the file is empty" in solve(text="", status=2).err
    assert "absent" in solve(tmp_path / "absent", status=2).err


def test_my_routes_and_turns_count():
    advisor = ttr.Advisor(ttr.Board([("a", "b", 2), ("b", "c", 1), ("c", "d", 1), ("d", "e", 4)]))
    advisor.claim("a", "b")
    advisor.hold("a", "d", 5)
    advisor.set_cards({"red": 4})
    assert [advisor.best_play(turns).score for turns in (0, 1, 2, None)] == [-3, 4, 9, 9]


def test_only_one_route_of_a_double_is_mine():
    advisor = ttr.Advisor(ttr.Board([("a", "b", 4, "red"), ("a", "b", 4, "blue")]), 5)
    advisor.set_cards({"red": 4, "blue": 4})
    assert advisor.best_play().score == 7


def test_too_many_routes_are_refused():
    advisor = ttr.Advisor(grid_board(15))
    advisor.set_cards({"locomotive": 10})
    with pytest.raises(ttr.FastTTRError, match="limited to 256 routes"):
        advisor.best_play()


@pytest.mark.parametrize("tunnel", [False, True])
def test_a_play_through_a_tunnel_says_what_it_assumes(tunnel):
    advisor = ttr.Advisor(ttr.Board([ttr.Route("A", "B", 2, "red", tunnel=tunnel)]), players=2)
    advisor.set_cards({"red": 2})
    assert ("no tunnel asks for extra cards" in str(advisor.best_play())) == tunnel
