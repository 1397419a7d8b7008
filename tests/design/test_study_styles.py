"""Studies by a field of styles, and where the styles disagree."""

import json
from collections import Counter
from itertools import product

import numpy as np
import pytest

import fastttr as ttr
from fastttr._cli.main import main
from fastttr._design.counts import tournament_of
from fastttr._design.study import Record, disputes
from fastttr._simulation import chunks
from fastttr._simulation.intervals import ShareSums, Sums, grouped_mean, mean
from tests.cli.for_widths import fitting
from tests.design.for_study import PicklingExecutor
from tests.twins.study import style_tally

FIELD = ("expert", "planner", "hoarder", "long-haul")
QUICK = ["greedy", "random"]


def test_every_study_defaults_to_the_field(usa):
    study = ttr.study(usa, games=16)
    assert (study.bots, study.is_field, len(study.seats)) == (FIELD, True, 2)
    assert tuple(row.style for row in study.styles) == FIELD
    assert "2 players from a field of expert, planner" in fitting(study, study.ticket_styles)
    comparison = ttr.compare_boards(usa, usa, games=16)
    assert comparison.before == comparison.after == study
    assert "Styles after: " in fitting(comparison)
    assert ttr.tune_tickets(usa, games=4, rounds=0, point_change=1).bots == FIELD


def test_one_style_has_no_tables_of_styles(usa):
    study = ttr.study(usa, ["greedy", "greedy"], 8)
    assert not (study.styles or study.ticket_styles or study.disagreements or study.is_field)
    assert "Style" not in str(study)
    assert ttr.study(usa, games=8, styles=["greedy"]).tickets == study.tickets


@pytest.mark.parametrize("players", [2, 3, 5])
def test_a_field_meets_in_every_mix_and_is_fair_to_each_seat(usa, players):
    field = tournament_of(usa, None, ["greedy", "random", "hoarder"], players, 0)
    seatings = [tuple(field.seating(i)) for i in range(field.seatings)]
    assert sorted(seatings) == list(product(range(3), repeat=players))
    for seat in zip(*seatings[:6], strict=True):
        assert Counter(seat) == {0: 2, 1: 2, 2: 2}


@pytest.mark.parametrize(
    ("who", "tables"),
    [
        ({"styles": QUICK}, ["gr", "rg", "gg", "rr"]),
        ({"bots": [*QUICK, "greedy"]}, ["grg", "rgg", "ggr"]),
    ],
)
def test_counts_by_style_agree_with_replayed_games(usa, who, tables):
    games, played = 2 * len(tables), []
    for i in range(games):
        bots = [QUICK[letter == "r"] for letter in tables[i // 2]]
        played.append((bots, ttr.simulate(usa, bots, i + 1, 7).replay(i)))
    study, counts = ttr.study(usa, games=games, seed=7, **who), style_tally(played)
    columns = "win_rate", "score", "tickets_held", "completed", "holder_win_rate"
    for row, column in product(study.styles, columns):
        hits, trials = counts[row.style, None, column]
        assert getattr(row, column).value == float(hits / trials)
    usual = {row.style: row.holder_win_rate.value for row in study.styles}
    for row in study.ticket_styles:
        wins, held = counts[row.style, row.id, "holder_win_rate"]
        assert row.games == held
        if held:
            assert row.holder_win_rate.value == float(wins / held)
            assert row.completed.value == counts[row.style, row.id, "completed"][0] / held
            assert row.edge.value == row.holder_win_rate.value - usual[row.style]
        else:
            assert row.completed is row.holder_win_rate is row.edge is None


def test_a_mean_of_equal_groups_is_students():
    totals = [3, 9, -4, 20, 11]
    found, expected = grouped_mean(ShareSums.of(totals, 2)), mean(Sums.of(totals), 2)
    assert found.to_dict() == pytest.approx(expected.to_dict())


def test_workers_and_chunks_change_no_bit(usa, monkeypatch):
    def run(**how):
        return ttr.study(usa, games=21, styles=[*QUICK, "greedy"], players=3, **how)

    expected = run(threads=1)
    assert [row.style for row in expected.styles] == QUICK
    assert run(executor=PicklingExecutor()) == expected
    monkeypatch.setattr(chunks, "_LARGEST_CHUNK", 2)
    assert run(threads=3) == expected


def drawn_records(rng, games, log_odds):
    held = rng.poisson(games, log_odds.shape)
    wins = rng.binomial(held, 1 / (1 + np.exp(-log_odds)))
    return [list(map(Record, *rows)) for rows in zip(wins.tolist(), held.tolist(), strict=True)]


@pytest.mark.parametrize("games", [3, 400])
def test_unequal_styles_and_unequal_tickets_are_no_disagreement(games):
    rng, strengths = np.random.default_rng(0), np.array([[1.5], [0.5], [-1], [-2.5]])
    studies = (drawn_records(rng, games, strengths + rng.normal(0, 0.4, 30)) for _ in range(150))
    assert sum(any(disputes(records)) for records in studies) <= 0.05 * 150


def test_a_real_disagreement_is_found():
    log_odds = np.zeros((4, 30)) + np.array([[1], [0.5], [-1], [-0.5]])
    log_odds[2, 7] += 0.5
    log_odds[1, 7] -= 0.5
    [found] = disputes(drawn_records(np.random.default_rng(0), 400, log_odds))
    assert (found.ticket, found.better, found.worse) == (7, 2, 1)


def test_a_study_says_which_ticket_suits_which_style():
    """Only a builder finishes the one ticket that matters, and an idler pays for it."""
    routes = [("A", "B", 1), ("C", "D", 1), ("E", "F", 1), ("G", "H", 1)]
    tickets = [("A", "B", 30), ("C", "D", 1), ("E", "F", 1), ("G", "H", 1)]
    rules = ttr.Rules(trains=3, first_tickets=1, first_keep=1)
    study = ttr.study(ttr.Board(routes, tickets, rules=rules), games=600, styles=QUICK)
    row = study.disagreements[0]
    assert (row.id, row.better_for, row.worse_for) == (0, "greedy", "random")
    assert row.better_edge == study.ticket_styles[0].edge
    assert "A–B (30), which suits greedy better than random" in " ".join(fitting(study).split())
    assert str(study.disagreements) in str(study)
    assert json.loads(json.dumps(study.to_dict()))["disagreements"]["rows"][0]["p_value"] < 0.05


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"bots": QUICK, "styles": QUICK}, "either bots"),
        ({"bots": QUICK, "players": 3}, "players is 3, but bots names 2"),
        ({"styles": []}, "1 to 16 bots"),
        ({"styles": ["gredy"]}, "unknown bot 'gredy'"),
        ({"players": 6}, "2 to 5 players"),
    ],
)
def test_refusals(usa, arguments, words):
    with pytest.raises(ttr.FastTTRError, match=words):
        ttr.study(usa, **arguments)


def test_the_command(usa, capsys):
    assert main(["study", "--games", "4", "--players", "3", "--json"]) == 0
    expected = ttr.study(usa, games=4, players=3)
    assert json.loads(capsys.readouterr().out) == {"format": 1} | expected.to_dict()
    line = "study --styles greedy,random --games 4 --table ticket_styles --csv -"
    assert main(line.split()) == 0
    assert len(capsys.readouterr().out.splitlines()) == 1 + 2 * len(usa.tickets)
    for words in ("--bots greedy --styles random", "--against usa --table styles"):
        assert main(["study", *words.split()]) == 2
