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


def test_an_estimate(capsys):
    status, out, _ = run(capsys, "--mission 3 --estimate 10 --seed 4 --json")
    assert (status, json.loads(out)) == (0, crew.estimate(mission=3, deals=10, seed=4).to_dict())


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
        ("--mission 44", "mission 44 is not supported"),
        ("deals.jsonl --seed 0", "--seed does not go with a file"),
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
