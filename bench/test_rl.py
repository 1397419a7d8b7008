"""The batched environment, against one random opponent, on one thread.

The learner's actions are uniformly random legal ones, from `sample_actions`. A round is a reset and
about three games in each place, so it includes dealing and scoring. Steps that only deal again are
timed, but not counted.
"""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import fastttr as ttr
from bench.harness.workloads import TITLES

GAMES = 2048
STEPS = 300


def new_env(name, games, **options):
    return ttr.rl.VectorEnv(ttr.load_board(name), games, ["random"], threads=1, **options)


def rehearse(env):
    """The actions of a round, how many of them are played, and the last observations."""
    env.reset(seed=1)
    script, played, ended = [], 0, np.zeros(env.num_envs, bool)
    for _ in range(STEPS):
        played += int((~ended).sum())
        script.append(env.sample_actions())
        seen, _, ended, _, _ = env.step(script[-1])
    assert played < STEPS * env.num_envs  # Some games ended.
    return script, played, seen["observation"].copy()


@pytest.mark.parametrize(
    ("name", "options", "note", "target"),
    [
        ("usa", {}, "", 80),
        ("usa", {"copy": False}, ", copy=False", 80),
        ("usa", {"ticket_costs": True}, ", ticket costs", None),
        ("europe", {}, "", None),
    ],
    ids=["usa", "reused", "costs", "europe"],
)
def test_step(measure, size, name, options, note, target):
    env = new_env(name, size(GAMES), **options)
    script, played, last = rehearse(env)

    def job():
        env.reset(seed=1)
        for actions in script:
            seen = env.step(actions)[0]
        return seen["observation"]

    title = f"VectorEnv.step, {TITLES[name]}{note}"
    assert_array_equal(measure.speed(title, job, played, at_least=target), last)


def test_sample_and_step(measure, size):
    env = new_env("usa", size(GAMES))
    _, played, last = rehearse(env)

    def job():
        env.reset(seed=1)
        for _ in range(STEPS):
            seen = env.step(env.sample_actions())[0]
        return seen["observation"]

    assert_array_equal(measure.speed("VectorEnv.step with sample_actions", job, played), last)
