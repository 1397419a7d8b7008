"""What test_crew_solver.py shares with other tests."""

from fastttr import crew
from fastttr.crew._solver.puzzle import drafts, puzzle_of
from fastttr.crew._solver.sat import Formula
from fastttr.crew._solver.searches import Searches
from fastttr.crew._solver.turns import Win, _easier_deals, until_won


def in_slices(searches):
    while (verdict := searches.exhaust(20)) is None:
        pass
    return verdict


def verdict_of_each_method(deal, played=()):
    """They must agree on every draft, and the checker must accept their lines."""
    puzzle, verdicts = puzzle_of(deal, played), []
    for draft in drafts(puzzle):
        wide, deep = Searches(puzzle, draft), Searches(puzzle, draft)
        formula = Formula(puzzle, draft)
        verdicts.append(wide.beam(4096))
        assert in_slices(deep) is formula.attempt(10**6) is verdicts[-1]
        if verdicts[-1]:
            wins = [Win(draft, wide.play()), Win(draft, deep.play())]
            for win in (*wins, until_won(puzzle, draft, formula.play())):
                crew.check(deal, win.play, win.tasks(), roles=draft.roles)
            assert False not in _easier_deals(puzzle, draft)
    return any(verdicts)
