"""The command `fastttr crew`."""

import json

import pytest

from fastttr import crew
from fastttr._cli.main import main

TYPED = "--hand b9,p1 --hand b1,p5 --hand b2,p3 --leader 0"


def run(capsys, words, *more):
    status = main(["crew", *words.split(), *more])
    out, err = capsys.readouterr()
    return status, out, [line for line in err.splitlines() if "compiling" not in line]


def test_a_random_deal(capsys):
    status, out, _ = run(capsys, "--mission 2 --players 5 --seed 3 --json")
    answer = json.loads(out)
    assert (status, answer["deal"]) == (0, crew.deal(5, mission=2, seed=3).to_dict())
    crew.check(answer["deal"], answer["play"], answer["tasks"])


def test_typed_hands(capsys):
    status, out, _ = run(capsys, f"{TYPED} --task b1:0 --task p3::LAST")
    deal = crew.Deal(
        ["B9 P1", "B1 P5", "B2 P3"], 0, [crew.Task("B1", 0), crew.Task("P3", None, "last")]
    )
    assert (status, out) == (0, f"{crew.solve(deal)}\n\n{deal}\n")


def words_of(capsys, words):
    status, out, errors = run(capsys, words)
    assert (status, errors) == (0, [])
    return " ".join(out.split())


def test_a_mission_with_typed_hands_and_names(capsys):
    out = words_of(capsys, f"{TYPED} --mission 5 --names Ann,Bo,Cy")
    assert "The chosen player is Cy. 1. Ann leads" in out
    assert "Ann leads B9, Bo plays B1, Cy plays B2; Ann takes it" in out
    assert "P is pink" in out and "layer 0" not in out
    assert "Unsolvable" in words_of(capsys, f"{TYPED} --mission 5 --names Ann,Bo,Cy --role bo")


def test_a_random_deal_takes_the_crews_draft_and_its_real_draw(capsys):
    game = (
        "--mission 12 --seed 1 --task p3:1 --task g3:0 --task y9:2 --task g6:3 --play p2,p3,p5,p9"
    )
    assert "sample of 20 of the 6,561 draws" in words_of(capsys, f"{game} --draws 20")
    out = words_of(capsys, f"{game} --draw b3,b2,r3,g6")
    assert "it can still be won. Solvable in" in out and "G6 (last) for player 3" in out


def test_a_swap_of_tokens_is_shown(capsys):
    assert "First swap two tokens" in words_of(capsys, "--mission 23 --seed 1")


def test_a_post_mortem_marks_and_a_signal(capsys):
    deal = "--hand b5,p1 --hand b1,b9 --hand b2,p3 --names Ann,Bo,Cy --leader Ann --task b2:Ann"
    out = words_of(capsys, f"{deal} --play b5,b9")
    assert "lost in trick 1, when Bo played B9. It could still have been won with: B1" in out
    out = words_of(capsys, f"{deal} --play b5 --marks")
    assert out.startswith("Bo is to play. Winning: B1 Losing: B9")
    answer = json.loads(words_of(capsys, f"{TYPED} --task p3:0 --signal --json"))
    assert (answer["needed"], answer["rescued"]) == (True, True)
    crew.check(answer["deal_after"], answer["solution"]["play"])


def test_an_estimate(capsys):
    status, out, _ = run(capsys, "--mission 3 --players 4 --estimate 10 --seed 4 --json")
    assert (status, json.loads(out)) == (0, crew.estimate(4, mission=3, deals=10, seed=4).to_dict())


def test_bad_lines_are_reported_and_the_others_solved(capsys, tmp_path):
    good = json.dumps({"hands": ["b9", "b1", "b2"], "leader": 0, "tasks": ["b1"]})
    file = tmp_path / "deals.jsonl"
    file.write_text("\n".join([good, "{", "", good.replace("b2", "b0"), "[" * 100_000, good]))
    status, out, errors = run(capsys, "--json", str(file))
    answers = {
        answer["line"]: answer.get("solvable") for answer in map(json.loads, out.splitlines())
    }
    assert (status, answers) == (2, {1: True, 2: None, 4: None, 5: None, 6: True})
    assert "line 4: hand 2: unknown card 'b0'" in errors[1] and "3 bad lines of 5" in errors[3]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (f"{TYPED} --mission 3 --task b1 --task b2 --task p3", "mission 3 has 2 tasks, not 3"),
        (f"{TYPED} --mission 2 --task b1::1", "mission 2 has no tokens"),
        (f"{TYPED} --mission 46", "needs a player who holds P9"),
        (f"{TYPED} --mission 5 --role 0", "cannot go to player 0"),
        (f"{TYPED} --mission 9 --role 1", "has 0 roles"),
        (f"{TYPED} --task b1:Di --names Ann,Bo,Cy", "a player is Ann, Bo, Cy, or a number"),
        (f"{TYPED} --task b1 --names Ann,Bo,Cy,Di", "4 names, for 3 players"),
        (f"{TYPED} --task b1 --names Ann,Bo,Cy --play b9,p5", "trick 1: Bo plays P5 but must"),
        (f"{TYPED} --task b1 --play b9,b1,b2 --play b9", "trick 2: B9 is played twice"),
        ("--signal --marks", "--marks does not go with --signal"),
        ("deals.jsonl --seed 0", "--seed does not go with a file"),
        ("--mission 3 --estimate 5", "--estimate needs --players"),
        (f"{TYPED} --task b1 --estimate 5", "--estimate does not go with typed hands"),
        (TYPED, "at least one --task"),
        (f"{TYPED} --task b1:last", "--task 'b1:last': write CARD"),
        (f"{TYPED} --task b1:0:6", "unknown token '6'"),
        ("--time-limit -1", "number of seconds"),
    ],
)
def test_bad_input(capsys, words, message):
    status, out, errors = run(capsys, words)
    assert (status, out, len(errors)) == (2, "", 1) and message in errors[0]


@pytest.mark.parametrize(("as_list", "indent"), [(True, None), (True, 2), (False, 2)])
def test_plain_json_gets_one_message(capsys, tmp_path, as_list, indent):
    deal = crew.deal().to_dict()
    file = tmp_path / "deals.json"
    file.write_text(json.dumps([deal, deal] if as_list else deal, indent=indent))
    status, out, errors = run(capsys, "", str(file))
    assert (status, out, len(errors)) == (2, "", 1) and "not JSON Lines" in errors[0]
