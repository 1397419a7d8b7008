"""Conditions, positions, draws and signals on seeded endgames, against brute force."""

import contextlib
import random
from dataclasses import replace
from itertools import product

import pytest
from hypothesis import given, settings

from fastttr import FastTTRError, crew
from fastttr.crew import CARDS, Balance, Deal, Draw, InOrder, Role, Takes, Task
from fastttr.crew._check import draws_that_fit
from tests.crew.for_crew_solver import verdict_of_each_method
from tests.helpers import seeds
from tests.twins import crew_games as twin

SPECIAL = {5: "", 9: "B1", 13: "R1 R2 R3 R4", 16: "B9 P9", 17: "B9 P9", 26: "B1 P1 G1", 29: ""}
SPECIAL |= {33: "R2", 34: "", 41: "R2", 44: "R1 R2 R3 R4", 46: "P9", 50: ""}
"""Each mission with a condition, and the cards that an endgame needs for it to matter."""


def small_hands(rng, needed=(), tricks=None):
    players = rng.choice([3, 3, 4, 5]) if tricks is None else 3
    tricks = tricks or rng.randint(2, {3: 4, 4: 3, 5: 2}[players])
    size = players * tricks + (players == 3 and tricks < 4) * rng.randint(0, 1)
    deck = [c for c in (*CARDS[: rng.choice([18, 27, 36])], *CARDS[36:39]) if c not in needed]
    cards = [*needed, *rng.sample(deck, size - len(needed))]
    rng.shuffle(cards)
    return [cards[seat::players] for seat in range(players)]


def some_tasks(rng, hands, count, is_open=False):
    colored = [card for hand in hands for card in hand if card[0] != "R"]
    cards, tokens = rng.sample(colored, count), rng.choice([[None], ["1"], ["last"]]) + [None] * 2
    owners = [None if is_open else rng.randrange(len(hands)) for _ in cards]
    return [Task(*task) for task in zip(cards, owners, tokens, strict=False)]


def small_mission(rng, mission):
    hands = small_hands(rng, SPECIAL[mission].split(), {13: 4, 44: 4, 50: 5}.get(mission))
    if mission == 50:  # Few suits keep five tricks within the reach of brute force.
        cards = rng.sample([*CARDS[:36:2], "R1"], 15)
        hands = [cards[seat::3] for seat in range(3)]
    tasks = [task.card for task in some_tasks(rng, hands, 2)] if mission == 17 else []
    return crew.mission_deal(mission, hands, tasks, leader=rng.randrange(len(hands)))


def any_condition(rng, hands):
    cards, tricks = [card for hand in hands for card in hand], min(map(len, hands))

    def sometimes(choices, most):
        return rng.sample(choices, rng.randint(1, most)) if rng.random() < 0.45 else None

    def some_cards():
        suit = rng.choice(cards)[0]
        return [c for c in CARDS if c.suit == suit] if rng.random() < 0.1 else sometimes(cards, 4)

    kind = rng.random()
    if kind < 0.12:
        gap = rng.randint(1, 2)
        return Balance(gap, [rng.randint(0, gap) for _ in hands])
    if kind < 0.25:
        return InOrder(rng.sample(cards, rng.randint(2, 3)))
    limits = rng.choice([(0, 0), (0, 0), (0, 1), (1, None), (1, None), (2, None), (1, 1), (1, 2)])
    return Takes(
        sometimes([*range(len(hands)), "one", "other"], len(hands) - 1),
        tricks=sometimes(range(-tricks, tricks), 2),
        using=some_cards(),
        containing=some_cards(),
        at_least=limits[0],
        at_most=limits[1],
    )


def own_deal(rng, with_draw=False, is_open=None):
    """With conditions as a user might write them."""
    while True:
        hands = small_hands(rng, tricks=rng.randint(2, 3) if with_draw else None)
        is_open = rng.random() < 0.3 if is_open is None else is_open
        tasks = some_tasks(rng, hands, rng.randint(with_draw, 2), is_open)
        roles = [Role("one", None if is_open else 0, [0, 1]), Role("other", None if is_open else 2)]
        try:
            conditions = [any_condition(rng, hands) for _ in range(rng.randint(not with_draw, 2))]
            conditions += [Draw(rng.randint(0, 1))] * with_draw
            return Deal(hands, rng.randrange(3), tasks, conditions=conditions, roles=roles)
        except FastTTRError as error:
            assert "contradictory" in str(error) or "at most 1 Balance" in str(error)


def random_game(rng, data, draw=None):
    return rng.choice(list(twin.games_of(data, draw=draw)))


def is_accepted(deal, play, **choices):
    try:
        crew.check(deal, play, **choices)
    except FastTTRError:
        return False
    return True


def agreed_verdict(deal):
    truth, solution = twin.can_win(deal.to_dict()), crew.solve(deal)
    assert solution.solvable is truth is verdict_of_each_method(deal)
    if truth:
        crew.check(deal, solution.play, solution.tasks, roles=solution.roles)
    return truth


@pytest.mark.slow
@pytest.mark.parametrize("mission", SPECIAL)
def test_each_mission_matches_brute_force_both_ways(mission):
    count = 12 if mission == 50 else 40
    verdicts = {agreed_verdict(small_mission(random.Random(i), mission)) for i in range(count)}
    assert verdicts == {True, False}


@pytest.mark.slow
@settings(max_examples=300)
@given(seeds)
def test_any_conditions_match_brute_force(seed):
    agreed_verdict(own_deal(random.Random(seed)))


@settings(max_examples=400)
@given(seeds)
def test_what_is_refused_as_contradictory_cannot_be_won(seed):
    rng = random.Random(seed)
    hands = small_hands(rng, tricks=2)
    data = Deal(hands, 0, some_tasks(rng, hands, 2), roles=["one", "other"]).to_dict()
    with contextlib.suppress(FastTTRError):
        data["conditions"] = [any_condition(rng, hands).to_dict() for _ in range(3)]
    try:
        Deal.from_dict(data)
    except FastTTRError as error:
        assert "at most 1 Balance" in str(error) or not twin.can_win(data)


@pytest.mark.slow
@settings(max_examples=200)
@given(seeds)
def test_the_draws_that_fit_a_play_are_those_that_make_it_legal(seed):
    rng = random.Random(seed)
    deal = Deal(small_hands(rng, tricks=3), 0, conditions=[Draw()])
    data = deal.to_dict()
    play = [cards for cards, _, _ in random_game(rng, data)][:2]
    draws = product(*([card for card in hand if card not in play[0]] for hand in deal.hands))
    legal = {draw for draw in draws if any(twin.games_of(data, play[0] + play[1], draw))}
    assert set(draws_that_fit(deal, play, None)) == legal


@pytest.mark.slow
@settings(max_examples=200)
@given(seeds)
def test_the_checker_judges_whole_games_as_the_twin_does(seed):
    rng = random.Random(seed)
    deal = own_deal(rng, is_open=False)
    games = list(twin.games_of(deal.to_dict()))
    for game in rng.sample(games, min(len(games), 12)):
        play = [cards for cards, _, _ in game]
        assert is_accepted(deal, play) is twin.wins(game, deal.to_dict())
        if is_accepted(deal, play[:-2]):
            start = [card for cards in play[:-2] for card in cards]
            assert all(twin.wins(g, deal.to_dict()) for g in twin.games_of(deal.to_dict(), start))


@pytest.mark.slow
@settings(max_examples=150)
@given(seeds)
def test_marks_match_brute_force_in_any_position(seed):
    rng = random.Random(seed)
    deal = own_deal(rng)
    data, size = deal.to_dict(), deal.players
    cards = [card for trick, _, _ in random_game(rng, data) for card in trick]
    cards = cards[: rng.randrange(min(len(cards), 2 * size))]
    play = [cards[start : start + size] for start in range(0, len(cards), size)]
    legal = {game[len(cards) // size][0][len(cards) % size] for game in twin.games_of(data, cards)}
    winning = {card for card in legal if twin.can_win(data, [*cards, card])}
    marks = crew.mark_cards(deal, play)
    assert (set(marks.winning), set(marks.losing)) == (winning, legal - winning)
    assert verdict_of_each_method(deal, tuple(map(crew.Card, cards))) is bool(winning)
    if winning and deal.roles[0].player is not None:
        for trick in play:
            deal = Deal.from_dict(deal.after(trick).to_dict())
        assert crew.mark_cards(deal) == marks


@pytest.mark.slow
@settings(max_examples=150)
@given(seeds)
def test_a_post_mortem_matches_brute_force(seed):
    rng = random.Random(seed)
    deal = own_deal(rng, is_open=False)
    data, game = deal.to_dict(), random_game(rng, deal.to_dict())
    cards = [card for trick, _, _ in game for card in trick]
    found = crew.post_mortem(deal, [trick for trick, _, _ in game])
    lost = next((n for n in range(len(cards) + 1) if not twin.can_win(data, cards[:n])), None)
    assert found.exact
    if lost is None:
        assert (found.lost_by, found.card) == (None, None)
    elif lost == 0:
        data["tasks"] = [task | {"player": None} for task in data["tasks"]]
        data["roles"] = [role | {"player": None} for role in data["roles"]]
        assert (found.lost_by, found.card) == ("draft" if twin.can_win(data) else "deal", None)
        if found.draft:
            crew.check(data, found.draft.play, found.draft.tasks, roles=found.draft.roles)
    else:
        card, before = cards[lost - 1], cards[: lost - 1]
        assert (found.trick, found.card) == (len(before) // deal.players, card)
        hand = deal.hands[found.player]
        assert card in hand
        assert set(found.better) == {c for c in hand if twin.can_win(data, [*before, c])}


@pytest.mark.slow
@settings(max_examples=100)
@given(seeds)
def test_the_share_of_draws_matches_brute_force(seed):
    deal = own_deal(random.Random(seed), with_draw=True)
    solution = crew.solve(deal, draws=1000)
    assert solution.solvable is twin.can_win(deal.to_dict())
    if solution.solvable:
        crew.check(deal, solution.play, solution.tasks, roles=solution.roles, draw=solution.draw)
        data = deal.with_draft(solution.tasks, solution.roles).to_dict()
        start = solution.play[0] if Draw(1) in deal.conditions else ()
        draws = list(product(*([c for c in hand if c not in start] for hand in deal.hands)))
        won = sum(twin.can_win(data, start, draw) for draw in draws)
        assert solution.chance == crew.Chance(won, len(draws) - won, 0, len(draws))
        assert solution.chance.exact


@pytest.mark.slow
@settings(max_examples=100)
@given(seeds)
def test_a_post_mortem_knows_when_the_draw_lost_it(seed):
    rng = random.Random(seed)
    deal = replace(own_deal(rng, with_draw=True, is_open=False), conditions=[Draw()])
    data = deal.to_dict()
    first = random_game(rng, data)[0][0]
    draw = [rng.choice([card for card in hand if card not in first]) for hand in deal.hands]
    game = rng.choice(list(twin.games_of(data, first, draw)))
    found = crew.post_mortem(deal, [trick for trick, _, _ in game], draw=draw)
    before, after = twin.can_win(data, first), twin.can_win(data, first, draw)
    assert (found.lost_by == "draw") is (before and not after)
    assert (found.trick == 0) is (twin.can_win(data) and not before)
    assert (found.lost_by is None) is twin.wins(game, data)
    if before and deal.after(first).tasks:
        assert crew.solve(deal.after(first).after_draw(draw)).solvable is after


@settings(max_examples=60)
@given(seeds)
def test_the_distress_signal_matches_brute_force(seed):
    rng = random.Random(seed)
    hands = small_hands(rng, tricks=2)
    deal = Deal(hands, 0, some_tasks(rng, hands, 2), conditions=[Takes(1, at_most=1)])
    data, rescue = deal.to_dict(), crew.distress_signal(deal)
    signals = product(product(*([c for c in hand if c[0] != "R"] for hand in hands)), (1, -1))
    passed = (data | {"hands": twin.after_passing(hands, *signal)} for signal in signals)
    assert rescue.needed is not twin.can_win(data)
    assert rescue.rescued is (rescue.needed and any(map(twin.can_win, passed)))
    if rescue.rescued:
        hands = twin.after_passing(hands, rescue.cards, {"left": 1, "right": -1}[rescue.direction])
        assert list(map(set, hands)) == list(map(set, rescue.deal.hands))
        crew.check(rescue.deal, rescue.solution.play)
