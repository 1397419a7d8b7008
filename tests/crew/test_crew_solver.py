"""Each of the three methods alone, and all together, against brute force."""

import random

import pytest
from hypothesis import given, settings

from fastttr import crew
from fastttr.crew import _solve
from fastttr.crew._cards import CARDS
from fastttr.crew._deal import Deal
from fastttr.crew._solver.puzzle import drafts, puzzle_of
from fastttr.crew._solver.sat import Formula
from fastttr.crew._solver.searches import Searches
from fastttr.crew._solver.turns import _easier_deals
from fastttr.crew._tasks import Task
from tests.crew.for_crew_solver import verdict_of_each_method
from tests.helpers import seeds
from tests.twins import crew as twin

TOKENS = [[], [], ["1"], ["1", "2"], [">", ">>"], ["last"], ["1", "last"], ["1", ">", ">>"]]


def small_deal(rng, is_open):
    players = rng.choice([3, 3, 4, 5])
    size = players * rng.randint(1, {3: 4, 4: 3, 5: 2}[players]) + (players == 3) * rng.randint(
        0, 1
    )
    cards = rng.sample([*CARDS[: rng.choice([18, 27, 36])], *CARDS[36:38]], size)
    colored = [card for card in cards if card.suit != "R"]
    chosen = rng.sample(colored, min(len(colored), rng.randint(1, 3)))
    tokens = [*rng.choice(TOKENS), None, None, None][: len(chosen)]
    rules = {"last_in_final_trick": "last" in tokens and rng.random() < 0.5}
    if is_open:
        rules["draft"] = rng.choice(["normal", "decision", "distribution"])
        rules["handover"] = players == 5 and rng.random() < 0.5
        rules["token_change"] = rng.choice([None, "swap", "move"])
    tasks = [
        Task(card, None if is_open else rng.randrange(players), token)
        for card, token in zip(chosen, tokens, strict=True)
    ]
    return Deal([cards[i::players] for i in range(players)], rng.randrange(players), tasks, **rules)


def brute_force(deal):
    cards, owners, tokens = zip(*((t.card, t.player, t.token) for t in deal.tasks), strict=True)
    rules = deal.players, deal.commander, len(cards), deal.draft, deal.handover
    return any(
        twin.can_win(
            deal.hands, deal.leader, list(zip(cards, o, t, strict=True)), deal.last_in_final_trick
        )
        for o in (twin.owner_lists(*rules) if None in owners else [owners])
        for t in twin.token_lists(tokens, deal.token_change)
    )


@pytest.mark.slow
@pytest.mark.parametrize("is_open", [False, True])
@settings(max_examples=250)
@given(seeds)
def test_small_deals_match_brute_force(is_open, seed):
    deal = small_deal(random.Random(seed), is_open)
    truth, solution = brute_force(deal), crew.solve(deal)
    assert solution.solvable is truth
    if truth:
        crew.check(deal, solution.play, solution.tasks)
    assert verdict_of_each_method(deal) is truth


@pytest.mark.parametrize("seed", range(12))
def test_the_search_and_the_formula_agree_on_longer_endgames(seed):
    rng = random.Random(seed)
    cards = rng.sample(CARDS, 24)
    chosen = rng.sample([card for card in cards if card.suit != "R"], 5)
    deal = Deal([cards[i::4] for i in range(4)], 0, [Task(c, i % 4) for i, c in enumerate(chosen)])
    puzzle = puzzle_of(deal)
    (draft,) = drafts(puzzle)
    verdict = Searches(puzzle, draft).exhaust(10**9)
    assert verdict is Formula(puzzle, draft).attempt(10**6)
    assert not (verdict and False in _easier_deals(puzzle, draft))


def test_out_of_time_says_what_would_help(monkeypatch):
    deal = Deal(["B1", "B2", "B3"], 0, [Task("B1", 2)])
    assert crew.solve(deal, 0).solvable is None
    assert "SAT" not in crew.solve(deal, 0).note
    monkeypatch.setattr(_solve, "_has_sat", lambda: False)
    assert "fastttr[crew]" in str(crew.solve(deal, 0))
    assert crew.solve(deal).solvable
