"""TD(0): the value of a policy, learnt from one sampled transition at a time."""

from typing import NamedTuple, Unpack

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from lecture_utils._core import Runs, by_count, drive, require
from lecture_utils._core.driver import DEFAULTS
from lecture_utils._core.types import Entry, Flags, Floats, Ints, Options, Step
from lecture_utils.mdp import MDP, Simulator


class Walker(NamedTuple):
    """What TD(0) carries from move to move, one row a run."""

    v: Floats  # v[run, state]
    visits: Ints
    i: Entry  # where she stands


def learn(
    v: Floats, i: Entry, reward: Floats, j: Entry, ended: Flags, alpha: Floats, gamma: float
) -> None:
    """Update the tables v after each run's move from i to j."""
    old, ahead = v[i], v[j]
    ahead[ended] = 0  # nothing is earned after the end
    v[i] = old + alpha * (reward + gamma * ahead - old)


def td0(
    model: MDP,
    policy: ArrayLike,
    step: Step,
    *,
    discount: float,
    start: ArrayLike = 0.0,
    clock: str = "visits",
    **options: Unpack[Options],
) -> Runs:
    """Follow the policy for `n_steps` transitions, restarting after each episode.

    `runs.theta[k, run, state]` is V, which begins at `start`: one number, or one a state.
    `step` receives the state's count of visits, from 1, or t if `clock` is "global".
    Like any learner it cannot tell whether episodes end: if no values exist, it runs all the same.
    """
    world = Simulator(model, require.array("policy", policy))
    alpha = by_count(step, require.count("n_steps", (DEFAULTS | options)["n_steps"], at_least=0))
    gamma = require.fraction("discount", discount)
    start = require.one_or_each("start", start, (model.n_states,))
    by_visits = require.one_of("clock", clock, ["visits", "global"]) == "visits"

    def begin(rng: Generator, n_runs: int) -> Walker:
        v, i = np.tile(start, (n_runs, 1)), (np.arange(n_runs), world.begin(rng, n_runs))
        return Walker(v, np.zeros(v.shape, dtype=int), i)

    def update(walker: Walker, rng: Generator, t: int) -> Walker:
        v, visits, i = walker
        run, state = i
        following, reward, ended = world.step(rng, state)
        if by_visits:
            visits[i] = count = visits[i] + 1
        learn(v, i, reward, (run, following), ended, alpha(count if by_visits else t), gamma)
        return Walker(v, visits, (run, following))

    return drive(begin, update, options, view=lambda walker: walker.v, scale=model.scale)
