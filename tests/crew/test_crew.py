"""The Crew: its values, dealing, checker and estimates, and the stored verdicts."""

import json
import pickle
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fastttr import FastTTRError, crew
from fastttr.crew import Card, Deal, Task, Trick
from tests.crew.for_crew import HANDS, JUNK, LINE, STORED, refused
from tests.helpers import run_python, seeds

FIVE = ["B9", "B1", "B2", "B3", "B4"]


def ending(*tasks, hands=HANDS, **options):
    return Deal(hands, 0, [Task(*task) for task in tasks], **options)


@pytest.mark.slow
def test_stored_verdicts():
    assert len(STORED) == 210
    for number, data in enumerate(STORED, 1):
        solution = crew.solve(data)
        assert solution.solvable is data["solvable"], f"line {number}"
        if solution.solvable:
            crew.check(data, solution.play)
            with refused("the play ends before"):
                crew.check(data, solution.play[:-1])


@pytest.mark.parametrize("players", [3, 4, 5])
def test_lines_and_drafts_of_every_mission_pass_the_checker(players):
    won = 0
    for mission in crew.MISSIONS:
        deal = crew.deal(players, mission=mission, seed=mission)
        solution = crew.solve(deal, 0.2)
        if solution.solvable:
            won += 1
            stored = json.loads(json.dumps(solution.to_dict()))
            crew.check(deal, stored["play"], stored["tasks"])
            choices = {"roles": stored.get("roles"), "draw": stored.get("draw")}
            crew.check(deal, stored["play"], stored["tasks"], **choices)
    assert won > len(crew.MISSIONS) / 2


def test_a_winning_line_leads_through_winning_positions():
    data = next(
        d for d in STORED if d["solvable"] and sum(bool(t["token"]) for t in d["tasks"]) > 2
    )
    position = Deal.from_dict(data)
    for trick in crew.solve(position).play:
        assert crew.solve(position).solvable
        position = position.after(trick)
    assert position.tasks == ()


def test_railway_users_do_not_load_it_and_it_loads_no_railway():
    show = "; import sys; print(*{m.split('.')[1] for m in sys.modules if m[:8] == 'fastttr.'})"
    assert "crew" not in run_python("import fastttr._cli.commands.crew" + show).split()
    assert set(run_python("import fastttr.crew" + show).split()) <= {"crew", "_base", "_runtime"}


def test_values():
    assert Card(" p8") is crew.CARDS[16] is pickle.loads(pickle.dumps(Card("P8")))
    assert (Card("r4").suit, Card("r4").rank, Card("r4").number) == ("R", 4, 39)
    trick = pickle.loads(pickle.dumps(Trick(["b1", "B9", "b2"], 2, 0)))
    assert (trick, trick.leader, trick.winner) == (("B1", "B9", "B2"), 2, 0)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"hands": ["B9 P1", "B1 P5", "b9 P3"]}, "B9 is repeated: in hand 0 and again in hand 2"),
        ({"hands": ["B9 P1", "B1 R5", "B2 P3"]}, "hand 1: unknown card 'R5'"),
        ({"hands": ["B9", "B1 P5", "B2 P3"]}, "uneven hands"),
        ({"hands": ["B9 P1", "B1", "B2", "B3"]}, "uneven hands"),
        ({"hands": HANDS[:2]}, "3, 4 or 5 hands"),
        ({"leader": None}, "must name its leader"),
        ({"leader": 3}, "the leader must be"),
        ({"tasks": ["R1"]}, "rocket cannot be a task"),
        ({"tasks": ["G1"]}, "nobody holds"),
        ({"tasks": ["B1", "b1"]}, "a task twice"),
        ({"tasks": [Task("B1", 3)]}, "from 0 to 2"),
        ({"tasks": [Task("B1", 0, "1"), Task("B2", 0, "1")]}, "clashing tokens"),
        ({"tasks": [Task("B1", 0, ">"), Task("B2", 0, ">>>")]}, "none has '>>'"),
        ({"tasks": [Task("B1", 2), "B2"]}, "player 2 has too many"),
        ({"tasks": [Task("B1", 0), "B2"], "draft": "decision"}, "not the commander"),
        ({"tasks": [Task("B1", 1), Task("B2", 1), "P1"], "draft": "distribution"}, "at most one"),
        ({"handover": True}, "five players"),
        ({"last_in_final_trick": True}, "needs a task"),
        ({"format": 3}, "format 3"),
        ({"leeder": 0}, "unknown key 'leeder'"),
    ],
)
def test_bad_deals(change, message):
    with refused(message):
        Deal.from_dict({"hands": HANDS, "leader": 0, "tasks": ["B1"]} | change)


@given(JUNK)
def test_junk_is_refused_or_read(junk):
    good = ending(("B1", 0)).to_dict()
    for key in [*good, "draft", "handover", "token_change", "conditions", "roles", "table"]:
        try:
            deal = Deal.from_dict(good | {key: junk})
        except FastTTRError:
            continue
        assert Deal.from_dict(json.loads(json.dumps(deal.to_dict()))) == deal
    with pytest.raises(FastTTRError):
        crew.check(good, junk)


@given(st.integers(3, 5), st.sampled_from(crew.MISSIONS), seeds, st.booleans())
def test_dealing(players, mission, seed, assigned):
    deal = crew.deal(players, mission=mission, seed=seed, assigned=assigned)
    assert sorted(card for hand in deal.hands for card in hand) == sorted(crew.CARDS)
    assert "R4" in deal.hands[deal.leader] and deal.commander == deal.leader
    assert all((task.player is not None) == assigned for task in deal.tasks)
    assert all((role.player is not None) == assigned for role in deal.roles)
    assert deal.handover == (players == 5 and mission >= 25 and bool(deal.tasks) and not assigned)
    assert Deal.from_dict(deal.to_dict()) == pickle.loads(pickle.dumps(deal)) == deal


def test_seeded_deals_have_not_changed():
    deal = crew.deal(3, 4, 1, assigned=True)
    assert " ".join(deal.hands[0]) == "B3 B5 P5 P7 P8 P9 G3 G5 G6 Y3 Y6 R2 R4"
    assert [(task.card, task.player) for task in deal.tasks] == [
        ("G6", 1),
        ("G3", 0),
        ("Y9", 0),
        ("P3", 2),
    ]
    assert Counter(task.player for task in deal.tasks)[deal.commander] == 2


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"mission": 51}, "from 1 to 50"),
        ({"mission": 1, "tasks": 2}, "one or the other"),
        ({"tasks": 1, "tokens": ["1", "2"]}, "more tokens"),
        ({"tokens": ["2"]}, "none has '1'"),
        ({"tasks": 16}, "at most 15"),
        ({"seed": -1}, "the seed"),
    ],
)
def test_bad_dealing(arguments, message):
    with refused(message):
        crew.deal(**arguments)


@pytest.mark.parametrize(
    ("tasks", "play", "message"),
    [
        ([("B1", 0)], ["B9 B2 B1"], "trick 1: player 1 does not hold B2"),
        ([("B1", 0)], ["B9 P5 B2"], "trick 1: player 1 plays P5 but must follow"),
        ([("B1", 0)], ["B9 B1"], "trick 1 needs 3 cards"),
        ([("B1", 0)], [Trick(LINE[0], 0, 1)], "taken by player 0"),
        ([("B1", 0)], [*LINE, LINE[0]], "trick 3: play has ended"),
        ([("B1",)], LINE, "has no player"),
        ([("P3", 2)], LINE, "trick 2: player 1 takes P3"),
        ([("P3", 1)], LINE[:1], "ends before task P3"),
        ([("B1", 0), ("P3", 1, "1")], LINE, "trick 1: task B1 .* before task P3"),
        ([("B1", 0, "last"), ("P3", 1)], LINE, "before task P3"),
        ([("B1", 0, ">>"), ("P3", 1, ">")], LINE, "before task P3"),
        ([("B1", 0, "1"), ("B2", 0, "3"), ("P3", 1, "2")], LINE, "task B2 .* before task P3"),
    ],
)
def test_the_checker_names_the_first_fault(tasks, play, message):
    with refused(message):
        crew.check(ending(*tasks), play)


def test_the_final_trick():
    crew.check(ending(("P3", 1, "last"), last_in_final_trick=True), LINE)
    with refused("must wait for the final trick"):
        crew.check(ending(("B1", 0, "last"), last_in_final_trick=True), LINE)


def test_the_checker_checks_the_draft():
    crew.check(ending(("B1",), ("P3",)), LINE, [Task("B1", 0), Task("P3", 1)])
    pink = [Task("P1", 1), Task("P3", 1)]
    crew.check(ending(("P1",), ("P3",), draft="decision"), LINE, pink)
    for draft in ("normal", "distribution"):
        with refused(f"no {draft} draft"):
            crew.check(ending(("P1",), ("P3",), draft=draft), LINE, pink)
    with refused("belongs to player 2"):
        crew.check(ending(("P1", 2), ("P3", 1)), LINE, pink)
    with refused("those of the deal"):
        crew.check(ending(("P1",)), LINE, pink)


def test_one_task_may_be_handed_over():
    tasks = [Task(card, 0) for card in FIVE[:3]]
    crew.check(Deal(FIVE, 0, FIVE[:2], handover=True), [FIVE], tasks[:2])
    with refused("no normal draft"):
        crew.check(Deal(FIVE, 0, FIVE[:3], handover=True), [FIVE], tasks)


@pytest.mark.parametrize(("token", "needed"), [("2", "swap"), (None, "move")])
def test_tokens_change_only_as_the_deal_allows(token, needed):
    before, after = [("B1", 0, token), ("P3", 1, "1")], [Task("B1", 0, "1"), Task("P3", 1, token)]
    crew.check(ending(*before, token_change=needed), LINE, after)
    for other in {None, "swap", "move"} - {needed}:
        with refused("the tokens differ"):
            crew.check(ending(*before, token_change=other), LINE, after)


def test_estimate_counts_the_verdicts():
    calls, kind = [], {"players": 4, "tasks": 4, "tokens": ["1", "2"], "assigned": True}
    estimate = crew.estimate(deals=20, seed=2, progress=lambda *done: calls.append(done), **kind)
    wins = sum(crew.solve(crew.deal(seed=2_000_000 + i, **kind)).solvable for i in range(20))
    assert (estimate.solvable, estimate.unsolvable, estimate.undecided) == (wins, 20 - wins, 0)
    assert calls == [(done, 20) for done in range(1, 21)]


def test_the_interval_is_wilsons_and_allows_for_undecided_deals():
    assert crew.Verdicts(80, 20).interval == pytest.approx((0.7112, 0.8666), abs=1e-4)
    unsure = crew.Verdicts(80, 10, tuple(range(10)))
    assert unsure.interval == (crew.Verdicts(80, 20).interval[0], crew.Verdicts(90, 10).interval[1])
    assert unsure.rate == 80 / 90 and "10 undecided" in str(unsure)
    assert (crew.Verdicts(0, 0, (1,)).rate, crew.Verdicts(0, 0, (1,)).interval) == (None, (0, 1))


def test_an_assigned_task_may_be_handed_over():
    deal = crew.Deal(["B1", "B2", "B3", "B4", "B9"], 0, [crew.Task("B1", 0)], handover=True)
    solution = crew.solve(deal)
    assert solution.tasks == (crew.Task("B1", 4),)
    assert solution.handover == Task("B1", 0)
    assert "Player 0 drafts B1, and hands it over to player 4." in str(solution)
    assert not crew.solve(crew.Deal(FIVE, 0, ["B1"], handover=True)).handover
    crew.check(deal, solution.play, solution.tasks)


def test_the_handover_that_is_named_follows_a_legal_draft():
    deals = [crew.deal(5, mission=31, seed=seed) for seed in range(30)]
    handovers = [(d, s) for d in deals if (s := crew.solve(d, 1)).handover]
    assert handovers
    for deal, solution in handovers:
        drafted = [
            solution.handover if t.card == solution.handover.card else t for t in solution.tasks
        ]
        assert Deal(deal.hands, None, deal.tasks).with_draft(drafted).tasks != solution.tasks


def test_a_handover_follows_a_draft_that_keeps_the_assigned_tasks():
    # Player 1 gets all three tasks and may pass on one, but player 2 must take both pink cards.
    hands = ["B1 P1", "B9 P2", "B2 P9", "B3 P3", "B4 P4"]
    tasks = [crew.Task("B1", 1), crew.Task("P1"), crew.Task("P2")]
    assert crew.solve(crew.Deal(hands, 0, tasks, "decision", handover=True)).solvable is False


def test_the_printed_line_shows_swapped_tokens():
    tasks = [crew.Task("G1", 0, "1"), crew.Task("B1", 0, "2")]
    deal = crew.Deal(["B9 B8", "B1 G1", "B2 B3"], 0, tasks, token_change="swap")
    solution = crew.solve(deal)
    assert solution.exchanged == ("G1", "B1")
    assert "First swap two tokens: G1 gets 2 and B1 gets 1." in str(solution)
    assert "fulfilling B1 (1)" in str(solution)


def test_the_printed_line_shows_a_moved_token():
    tasks = [crew.Task("G1", 0, "1"), crew.Task("B1", 0)]
    deal = crew.Deal(["B9 B8", "B1 G1", "B2 B3"], 0, tasks, token_change="move")
    assert "First move the token 1 from G1 to B1." in str(crew.solve(deal))
