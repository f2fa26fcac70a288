"""Several Markov arms as one MDP, and the policies to compare on it.

A joint state lists every arm's state, and is numbered like the entries of an array with one axis
an arm. Play starts in joint state 0, where every arm is in its own state 0.
"""

import math
from collections.abc import Sequence
from functools import reduce
from typing import Unpack

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from lecture_utils import mdp
from lecture_utils._core import drive, require
from lecture_utils._core.driver import DEFAULTS
from lecture_utils._core.types import Floats, Ints, Options
from lecture_utils.extras import planning
from lecture_utils.extras.gittins import checked_arm, markov_indices


class Arm:
    """A pull in state x pays rewards[x] and moves by transitions[x].

    An arm that is not pulled stays where it is, unless `idle` gives it transitions for that case.
    """

    def __init__(
        self, transitions: ArrayLike, rewards: ArrayLike, idle: ArrayLike | None = None
    ) -> None:
        self.transitions, self.rewards = checked_arm(transitions, rewards)
        n = len(self.rewards)
        self.idle = np.eye(n) if idle is None else require.probabilities("idle", idle, (n, n))


def coin(a: float, b: float, n_flips: int) -> Arm:
    """A coin with a Beta(a, b) prior, as a finite arm: only its first `n_flips` flips are seen."""
    a, b = require.number("a", a, above=0), require.number("b", b, above=0)
    n_flips = require.count("n_flips", n_flips, at_least=0, at_most=50)
    flips, wins = np.tril_indices(n_flips + 1)
    mean = (a + wins) / (a + b + flips)
    transitions = np.diag(flips == n_flips).astype(float)
    learning = np.flatnonzero(flips < n_flips)
    after_a_loss = learning + flips[learning] + 1
    transitions[learning, after_a_loss] = 1 - mean[learning]
    transitions[learning, after_a_loss + 1] = mean[learning]
    return Arm(transitions, mean)


def joint_mdp(arms: Sequence[Arm]) -> mdp.MDP:
    """The whole problem: action i pulls arm i and leaves the others idle."""
    n = _n_joint_states(arms)
    require.room_for(f"arms with {n:,} joint states", n, len(arms), n)
    transitions = np.empty((n, len(arms), n))
    for pulled in range(len(arms)):
        moves = [arm.transitions if i == pulled else arm.idle for i, arm in enumerate(arms)]
        transitions[:, pulled] = reduce(np.kron, moves)  # type: ignore[arg-type]
    rewards = _by_joint_state([arm.rewards for arm in arms])
    return mdp.MDP(transitions, rewards, start=np.arange(n) == 0)


def index_policy(arms: Sequence[Arm], discount: float) -> Floats:
    """Pull the arm of largest Gittins index. The indices take no notice of `idle`."""
    _n_joint_states(arms)
    indices = [markov_indices(arm.transitions, arm.rewards, discount) for arm in arms]
    return planning.greedy(_by_joint_state(indices))


def greedy_policy(arms: Sequence[Arm], epsilon: float = 0.0) -> Floats:
    """Pull the arm whose next reward is largest; with chance `epsilon`, any arm at random."""
    _n_joint_states(arms)
    epsilon = require.fraction("epsilon", epsilon)
    best = planning.greedy(_by_joint_state([arm.rewards for arm in arms]))
    return (1 - epsilon) * best + epsilon / len(arms)


def expected_rewards(model: mdp.MDP, policy: ArrayLike, n_steps: int) -> Floats:
    """The exact mean reward at steps 1, ..., n_steps."""
    chance = mdp.chances_under(model, policy)
    means, occupancy = np.empty(len(require.steps(n_steps, at_least=1))), model.start
    for t in range(len(means)):
        flow = occupancy[model.state] * chance
        means[t] = flow @ model.reward
        occupancy = np.bincount(model.successor, flow, model.n_states).astype(float)
    return means


def sampled_rewards(model: mdp.MDP, policy: ArrayLike, **options: Unpack[Options]) -> Floats:
    """Entry [t − 1, run] is that run's reward at step t, unless `record` picks some steps."""
    world = mdp.Simulator(model, policy)
    every_step = range(1, require.count("n_steps", (DEFAULTS | options)["n_steps"]) + 1)

    def begin(rng: Generator, n_runs: int) -> tuple[Ints, Floats]:
        return world.begin(rng, n_runs), np.zeros(n_runs)

    def pull(now: tuple[Ints, Floats], rng: Generator, t: int) -> tuple[Ints, Floats]:
        return world.step(rng, now[0])[:2]

    return drive(begin, pull, options, view=lambda now: now[1], record=every_step).theta


def _n_joint_states(arms: Sequence[Arm]) -> int:
    if not (isinstance(arms, Sequence) and arms and all(isinstance(arm, Arm) for arm in arms)):
        raise ValueError("arms must be a list of one Arm or more")
    n = math.prod(len(arm.rewards) for arm in arms)
    require.room_for(f"arms with {n:,} joint states", n, len(arms))
    return n


def _by_joint_state(scores: list[Floats]) -> Floats:
    """Entry [joint state, i] is arm i's score in its own state."""
    columns = np.zeros((1, 0))
    for score in scores:
        columns = np.column_stack(
            [columns.repeat(len(score), axis=0), np.tile(score, len(columns))]
        )
    return columns
