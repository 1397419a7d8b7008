"""What is printed fits 80 columns, starts with its answer, and is in the players' words."""

import dataclasses
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import fastttr as ttr
from fastttr._base.text import text_table, wrapped
from fastttr._cli.main import main
from tests.cli.for_widths import fitting

TABLES = ("overall", "tickets", "routes", "colors", "chokepoints", "seats", "bonuses")
LONG = ["Llanfairpwllgwyngyll" * 3, "San Pedro de la Sierra del Norte Grande y Chico", "東京" * 25]


def long_board():
    a, b, c = LONG
    routes = [(a, b, 2, "red"), (b, c, 3), (a, c, 4, "blue")]
    tickets = [(a, b, 2), (b, c, 3), (a, c, 4)] * 5
    return ttr.Board(routes, tickets, name=" ".join(LONG[:2])[:90])


@pytest.fixture(params=[*ttr.list_boards(), "long names"], scope="module")
def board(request):
    return long_board() if request.param == "long names" else ttr.load_board(request.param)


def full_table(board):
    return ["greedy"] * board.rules.max_players


@pytest.mark.slow
def test_studies_fit(board):
    edited = board.replace(routes=board.routes[1:], name="Edited")
    comparison = ttr.compare_boards(board, edited, full_table(board), games=12)
    study = comparison.before
    tables = [getattr(result, name) for result in (study, comparison) for name in TABLES]
    assert "seat 0" not in fitting(study, comparison, study.scores, *tables)
    assert str(study).startswith("Seats: ")


def test_a_study_names_a_seat_or_a_ticket_only_if_it_stands_out(usa):
    few = str(ttr.study(usa, ["greedy"] * 2, games=4)).splitlines()
    assert few[:2] == [
        "Seats: none clearly wins more than an equal share of 50.0%.",
        "Tickets: no holder clearly wins more than another.",
    ]
    many = ttr.study(usa, ["greedy"] * 2, games=3000)
    best = max(many.tickets, key=lambda row: row.holder_win_rate.low)
    assert f"Tickets: the holder of {best.city_a}–{best.city_b} " in str(many)


def test_simulations_and_standings_fit(board):
    bots = full_table(board)
    result = ttr.simulate(board, bots, games=3)
    assert fitting(result).startswith("greedy, playing ")
    fitting(ttr.arena(board, ["random", *bots[1:]], deals=2))
    fitting(ttr.compare_bots(board, "greedy", "random", bots[1:], deals=2))
    names = [f"{seat} {LONG[seat % 3]}" for seat in range(len(bots))]
    hands = [[seat] for seat in range(len(bots))]
    game = result.replay(0)
    for known in (hands, [hands[0], *[None] * len(hands[1:])]):
        table = ttr.standings(
            board, game.owners, known, {}, names=names, passengers=game.passengers
        )
        fitting(table, *table.scores)


def test_solvers_fit(board):
    board = board.replace(rules=board.rules.replace(shares=False, tolls=False, technologies=False))
    best = ttr.best_network(board, trains=9, time_limit=0.05, threads=1)
    assert fitting(best).startswith(f"{best.score} points")
    advisor = ttr.Advisor(board)
    advisor.set_cards({"green": 3, "blue": 3, "locomotive": 1})
    assert fitting(advisor.best_play()).startswith("Score ")


def test_bots_with_long_names_fit(usa):
    named = dataclasses.replace(ttr.load_bot("greedy"), name=LONG[0])
    fitting(ttr.simulate(usa, [named, "greedy"], games=1))
    fitting(ttr.arena(usa, [named, "greedy", "random"], deals=1))
    fitting(ttr.compare_bots(usa, named, "greedy", [named], deals=1))


@pytest.mark.parametrize(
    ("command", "start"),
    [
        ("boards", "Board "),
        ("demo switzerland --hands 20", ""),
        ("crew --players 3 --tasks 10 --assigned", "(Solvable|Unsolvable)"),
        ("crew --players 5 --tasks 3 --time-limit 0", "(Undecided|Solvable|Unsolvable)"),
        ("crew --players 4 --tasks 1 --estimate 3", "Can be won"),
    ],
)
def test_commands_fit(command, start, capsys):
    assert main(command.split()) == 0
    assert re.match(start, fitting(capsys.readouterr().out))


def test_a_table_wraps_its_headings_and_then_its_text_but_keeps_its_numbers():
    row = ("Sault St. Marie–" + "Oklahoma City " * 4, "100.0% ±27.8", 1)
    table = text_table(("Ticket", ">Holder wins", ">Held by winner"), [row])
    assert [re.split("  +", line.strip()) for line in table.splitlines()] == [
        ["Held"],
        ["by"],
        ["Ticket", "Holder wins", "winner"],
        ["Sault St. Marie–Oklahoma City Oklahoma City Oklahoma City", "100.0% ±27.8", "1"],
        ["Oklahoma City"],
    ]


@settings(max_examples=50, derandomize=True, deadline=None)
@given(st.lists(st.text("ab –東é", max_size=150), min_size=1, max_size=6))
def test_wrapping_loses_nothing(cells):
    def letters(text):
        return sorted("".join(text.split()))

    assert letters(fitting(text_table(["x"] * len(cells), [cells]))) == letters(
        "x" * len(cells) + "".join(cells)
    )
    paragraph = fitting(wrapped("x" + "".join(cells), "  ", "  "))
    assert "".join(paragraph.split()) == "x" + "".join("".join(cells).split())
