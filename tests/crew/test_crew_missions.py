"""The Crew: conditions as data, the missions that have them, and questions about a game."""

import json
import pickle

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fastttr import FastTTRError, crew
from fastttr.crew import Balance, Deal, Draw, InOrder, Role, Takes, Task
from tests.crew.for_crew import HANDS, JUNK, LINE, STORED, refused


def with_conditions(*conditions, hands=HANDS, tasks=(), **options):
    return Deal(hands, 0, tasks, conditions=conditions, **options)


@pytest.mark.parametrize("players", [3, 4, 5])
@pytest.mark.parametrize("mission", [5, 9, 13, 16, 17, 26, 29, 33, 34, 41, 44, 46, 50])
def test_a_line_does_what_its_mission_says(mission, players):
    deal = crew.deal(players, mission=mission, seed=2)
    solution, total = crew.solve(deal), 40 // players
    assert solution.solvable
    play, chosen = solution.play, [role.player for role in solution.roles]
    winners = [trick.winner for trick in play]
    best = [trick[(trick.winner - trick.leader) % players] for trick in play]
    unplayed = set(crew.CARDS).difference(*play)

    def tricks_of(player):
        return [number for number, winner in enumerate(winners) if winner == player]

    if mission in (5, 29, 33, 34, 41, 50):
        assert len(play) == total
    if mission in (5, 33, 41):
        assert chosen[0] != deal.commander
        assert len(tricks_of(chosen[0])) == {5: 0, 33: 1, 41: 2}[mission]
        assert all(best[number].suit != "R" for number in tricks_of(chosen[0]))
    if mission in (9, 26):
        assert len({"B1", "P1", "G1", "Y1"} & set(best)) == {9: 1, 26: 2}[mission]
        assert best[-1].rank == 1
    if mission in (13, 44):
        ranks = [card.rank for card in best if card.suit == "R"]
        assert (sorted(ranks) if mission == 13 else ranks) == [1, 2, 3, 4]
    if mission in (16, 17):
        assert all(card.rank != 9 for card in best)
        assert len(play) == total or all(card.rank != 9 for card in unplayed)
    if mission in (29, 34):
        for start in range(0, total, players):
            assert len(set(round_ := winners[start : start + players])) == len(round_)
    if mission in (34, 41):
        assert winners[0] == winners[-1] == (chosen[0] if chosen else deal.commander)
    if mission == 46:
        holder = next(seat for seat, hand in enumerate(deal.hands) if "P9" in hand)
        takers = {trick.winner for trick in play if any(card.suit == "P" for card in trick)}
        assert takers == {(holder + 1) % players}
        assert len(play) == total or all(card.suit != "P" for card in unplayed)
    if mission == 50:
        assert list(map(tricks_of, chosen)) == [[0, 1, 2, 3], [total - 1]]


def test_a_leftover_card():
    assert crew.solve(crew.mission_deal(16, ["B9 B3", "B1", "B2"], leader=0)).play[0][0] == "B3"
    assert crew.solve(crew.mission_deal(46, ["P9 P1", "P5", "P2"], leader=0)).play[0][0] == "P1"


def test_every_deal_is_written_in_format_2():
    assert crew.deal(mission=8).to_dict().keys() == {"format", "hands", "leader", "tasks"}
    assert {Deal.from_dict(data).to_dict()["format"] for data in STORED} == {2}
    for deal in (crew.deal(mission=41), with_conditions(tasks=[Task("B1", 0)]).after("B9")):
        data = json.loads(json.dumps(deal.to_dict()))
        assert data["format"] == 2
        assert Deal.from_dict(data) == deal == pickle.loads(pickle.dumps(deal))


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Takes(0, at_least=2, at_most=1), "contradictory condition: Player 0 takes"),
        (lambda: Takes(using="B1", at_least=2), "too few tricks can count.*B1"),
        (lambda: Takes(0), "needs at_least or at_most"),
        (lambda: Takes([], at_most=0), "by is empty"),
        (lambda: Takes("1", at_most=0), "write a player as a number"),
        (lambda: InOrder("B1 B2 b1"), "B1 is in the order twice"),
        (lambda: Balance(taken=[0, 2, 1]), "player 1 is already 2 tricks ahead"),
        (lambda: with_conditions(Balance(taken=[0] * 4)), "each of the 3 players"),
        (lambda: with_conditions(Takes(3, at_most=0)), "only 3 players"),
        (lambda: with_conditions(Takes("sick", at_most=0)), "roles do not include 'sick'"),
        (lambda: with_conditions(Takes(0, tricks=2, at_most=0)), "trick 3.*only 2 tricks"),
        (lambda: with_conditions(*[Takes(0, at_most=1)] * 11), "at most 10 Takes"),
        (lambda: with_conditions({"kind": "takes", "most": 1}), "condition 1: unknown key 'most'"),
        (lambda: with_conditions(roles=[Role("a", 1), Role("b", 1)]), "two roles"),
        (
            lambda: with_conditions(
                Takes(0, tricks=1, at_least=1), Takes(1, tricks=-1, at_least=1)
            ),
            "contradictory conditions: 'Player 0 takes trick 2', but 'Player 1 takes the final",
        ),
        (
            lambda: with_conditions(Takes(1, using="B9", at_least=1), Takes(using="B9", at_most=0)),
            "contradictory conditions: .* with B9', but 'No trick is taken with B9'",
        ),
        (
            lambda: with_conditions(Takes(1, at_most=0), tasks=[Task("P3", 1)]),
            "'task P3 for player 1'",
        ),
        (lambda: with_conditions(InOrder("B1 P1"), InOrder("P1 B2 B1")), "contradictory"),
        (lambda: with_conditions(*map(InOrder, ["B1 P1", "P1 B2", "B2 B1"])), "contradictory"),
        (
            lambda: with_conditions(InOrder("B1 P1"), tasks=["B1", Task("P1", None, "1")]),
            "task P1 .1. is before B1",
        ),
        (lambda: with_conditions(Takes(0, at_least=3)), "only 2 tricks can count"),
        (lambda: with_conditions(Takes(0, at_least=2), Takes(1, at_least=1)), "contradictory"),
        (
            lambda: with_conditions(Takes(0, containing="B1", at_least=1), tasks=[Task("B1", 1)]),
            "containing B1', but 'task B1 for player 1",
        ),
        (
            lambda: with_conditions(
                *(Takes(tricks=n, containing="B1", at_least=1) for n in (0, 1))
            ),
            "Trick 1 containing B1.*Trick 2 containing B1",
        ),
        (lambda: with_conditions(roles=[Role(n, among=[1]) for n in "ab"]), "contradictory roles"),
        (
            lambda: with_conditions(Takes(0, at_most=1), tasks=[Task("P3", 0)]).after(LINE[0]),
            "the trick loses the mission",
        ),
        (lambda: crew.mission_deal(20, HANDS, [Task("B1", 0), Task("B2", 0)], 0), "no decision"),
        (lambda: crew.mission_deal(9, crew.deal().hands, leader=1), "player 0 holds R4"),
        (lambda: crew.mark_cards(with_conditions(Draw()), ["B9"], draw="B1"), "has not reached"),
        (lambda: Deal(["P1", "B1 P5", "B2 P3"], 0, table="B1"), "on the table and in hand 1"),
        (lambda: Deal(["P1", "B1", "B2 P3"], 0, table="B9 P5"), "plays P5 but must follow"),
        (lambda: Deal(HANDS, 0, table="G1 G2"), "uneven hands"),
        (lambda: with_conditions(Draw()).after(LINE[0]).after("P1"), "must draw their cards first"),
        (lambda: with_conditions(Draw(0)).after_draw("B9 P1 B2"), "one card from each hand"),
        (lambda: with_conditions(Draw()).after_draw("B9 B1 B2"), "no draw is due"),
        (lambda: crew.mission_deal(8, crew.deal().hands, ["B1"]), "has 3 tasks, not 1"),
    ],
)
def test_bad_conditions(make, message):
    with refused(message):
        make()


@given(JUNK, st.sampled_from([Takes(0, at_most=1), Balance(), InOrder("B1 P1"), Draw()]))
def test_junk_in_a_condition_is_refused_or_solved(junk, condition):
    for key in ("kind", "by", "tricks", "using", "at_least", "gap", "taken", "cards", "after"):
        try:
            deal = with_conditions(condition.to_dict() | {key: junk})
        except FastTTRError:
            continue
        assert crew.solve(deal).solvable is not None


@pytest.mark.parametrize(
    ("condition", "play", "message"),
    [
        (Takes(1, at_most=0), LINE, "trick 2: player 1 takes P1 P5 P3 with P5, which breaks"),
        (Takes(2, at_most=0), LINE[:1], "ends before the condition 'Player 2 takes no trick'"),
        (Takes(using="B1", at_least=1), LINE, "trick 1: .*at least 1 trick is taken with B1"),
        (InOrder("P3 B2"), LINE, "trick 1: .*P3 and B2 fall in that order"),
        (Balance(taken=[1, 0, 0]), LINE, "trick 1: player 0 takes"),
    ],
)
def test_the_checker_names_the_broken_condition(condition, play, message):
    with refused(f"(?i){message}"):
        crew.check(with_conditions(condition), play)


def test_the_checker_holds_the_crew_to_its_roles_and_its_draw():
    deal = crew.mission_deal(5, HANDS, leader=0)
    crew.check(deal, LINE)
    for roles, message in (({"chosen": 1}, "trick 2"), ({"chosen": 0}, "cannot go to player 0")):
        with refused(message):
            crew.check(deal, LINE, roles=roles)
    deal, line = with_conditions(Draw(), tasks=[Task("P1", 2)]), [LINE[0], "P3 P1 P5"]
    crew.check(deal, line)
    crew.check(deal, line, draw="P1 P5 P3")
    with refused("trick 2: player 0 does not hold P1"):
        crew.check(deal, LINE)


@pytest.mark.parametrize("ask", [crew.post_mortem, crew.mark_cards])
@pytest.mark.parametrize(
    ("play", "message"),
    [
        ([LINE[0], "P1 B1"], "trick 2: B1 is played twice; it already fell in trick 1"),
        (["B9 B9"], "trick 1: B9 is played twice"),
        (["B9 P5"], "trick 1: player 1 plays P5 but must follow the suit of B9"),
        (["B9 B1", "P1"], "trick 1 needs 3 cards, not 2"),
        (["B9 B1 B2 P1"], "trick 1 needs 3 cards, not 4"),
        ([*LINE, "G1"], "trick 3: play has ended"),
        ("B9 B1 B2", "a list of tricks"),
    ],
)
def test_an_illegal_game_is_refused_with_its_trick_and_card(ask, play, message):
    with refused(message):
        ask(with_conditions(tasks=[Task("B1", 1)]), play)


def test_a_post_mortem_of_a_full_game_agrees_with_the_marks():
    deal = crew.deal(4, 8, seed=5, assigned=True)
    line = list(crew.solve(deal).play)
    assert crew.post_mortem(deal, line) == crew.PostMortem(won=True)
    alive = crew.post_mortem(deal, line[:2])
    assert (alive.card, alive.won, list(alive.solution.play[:2])) == (None, False, line[:2])
    mistakes = 0
    for number, trick in enumerate(line):
        marks = crew.mark_cards(deal, [*line[:number], trick[:1]])
        for card in marks.losing:
            found = crew.post_mortem(deal, [*line[:number], [trick[0], card]])
            assert (found.trick, found.player, found.card) == (number, marks.player, card)
            assert trick[1] in found.better == marks.winning
            mistakes += 1
    assert mistakes > 2


def test_a_draft_is_blamed_only_if_another_wins():
    open_deal = with_conditions(tasks=["B1", "P3"])
    poor = [Task("B1", 1), Task("P3", 0)]
    for arguments in ((open_deal, [], poor), (Deal(HANDS, 0, poor), [])):
        found = crew.post_mortem(*arguments)
        assert (found.lost_by, found.card) == ("draft", None)
        assert found.draft.tasks == (Task("B1", 0), Task("P3", 1))
    assert crew.post_mortem(with_conditions(tasks=["P3"]), LINE).lost_by == "deal"


def test_out_of_time_claims_nothing():
    deal = crew.deal(4, 8, seed=5, assigned=True)
    found, marks = crew.post_mortem(deal, ["P9"], time_limit=0), crew.mark_cards(deal, (), 0)
    assert (found.lost_by, found.exact) == (None, False) and "not known" in str(found)
    assert marks.undecided == deal.hands[deal.leader] and "allow more time" in str(marks)
    rescue = crew.distress_signal(deal, 0)
    assert (rescue.needed, rescue.rescued) == (None, None) and "Undecided" in str(rescue)


@pytest.mark.slow
def test_a_sampled_share_says_so_and_holds_the_exact_one():
    deal = crew.deal(3, mission=12, seed=7, assigned=True)
    sampled, exact = (crew.solve(deal, draws=draws).chance for draws in (60, 10_000))
    assert (sampled.exact, sampled.tried, exact.exact, exact.possible) == (False, 60, True, 1872)
    assert "sample of 60" in str(sampled) and "Exactly" in str(exact)
    assert sampled.interval[0] < exact.share < sampled.interval[1]


def test_a_fault_after_an_unknown_draw_is_named_where_it_is():
    deal, start = crew.deal(mission=12, seed=1), ["P2 P3 P5 P9", "G3 G4 Y8 G8"]
    faults = {"Y3 Y1 Y3": "trick 3: Y3 is played twice", "Y3 Y1 G7": "trick 3: player 2 plays G7"}
    for trick, message in faults.items():
        with refused(message):
            crew.post_mortem(deal, [*start, trick])
    with refused("give the draw"):
        crew.post_mortem(deal, start)


def test_solving_on_from_the_first_trick_and_from_the_real_draw():
    deal, first = crew.deal(mission=12, seed=1), ["P2 P3 P5 P9"]
    before, after = (crew.solve(deal, play=first, draw=draw) for draw in (None, "G6 B3 B2 R3"))
    assert before.play[0] == after.play[0] == ("P2", "P3", "P5", "P9")
    assert (before.chance.possible, after.chance) == (9**4, None)
    assert after.draw == ("B3", "B2", "R3", "G6")
    crew.check(deal, after.play, after.tasks, draw=after.draw)
    assert crew.post_mortem(deal, first, draw=after.draw).solution == after


def test_a_line_may_end_at_a_draw_that_makes_it_safe():
    conditions = Takes(1, using="G9", at_most=0), Draw()
    deal = with_conditions(*conditions, hands=["B9 G1", "B1 G2", "B2 G9"], tasks=[Task("B1", 0)])
    crew.check(deal, crew.solve(deal).play)


def test_a_loss_before_the_first_card_says_what_was_not_tried():
    found = crew.post_mortem(crew.deal(mission=23, seed=18, assigned=True), [])
    assert found.lost_by == "deal" and "no change of tokens" in found.note
    assert "hands lack cards" in crew.post_mortem(with_conditions(tasks=["P3"]), []).note
