"""Bandits: one running mean an arm, on sticky arms, drifting arms and the 10-armed testbed."""

from typing import NamedTuple, Unpack

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike
from scipy.special import ndtr

from lecture_utils._core import Runs, drive, first_steps, require, schedule
from lecture_utils._core.driver import DEFAULTS
from lecture_utils._core.types import Floats, Ints, Options, Step
from lecture_utils.linear import unroll


class Arms(NamedTuple):
    """Arms that are all pulled at every step. Each array is [run, arm]."""

    estimates: Floats
    hidden: Floats  # a sticky arm's state, or a drifting arm's mean


def sticky_arms(means: ArrayLike, memory: float, **options: Unpack[Options]) -> Runs:
    """`theta[i, run, arm]` is the running mean of a two-state Markov arm after t[i] pulls of it.

    An arm pays its mean plus its state, ±1. The state starts at either with equal chance, and
    survives a pull with probability (1 + memory) / 2.
    """
    means = require.array("means", means, (None,))
    stay = (1 + require.number("memory", memory, at_least=-1, at_most=1)) / 2

    def begin(rng: Generator, n_runs: int) -> Arms:
        return Arms(np.zeros((n_runs, len(means))), rng.choice([-1.0, 1.0], (n_runs, len(means))))

    def pull_each(arms: Arms, rng: Generator, t: int) -> Arms:
        estimates, x = arms
        x = np.where(rng.random(x.shape) < stay, x, -x)
        return Arms(estimates + (means + x - estimates) / t, x)

    return drive(begin, pull_each, options, keep=lambda arms: arms.estimates, n_steps=1000)


def sticky_mse(memory: float, n_steps: int = 1000) -> Floats:
    """The exact mean squared error of `sticky_arms`; entry t is after t pulls, and entry 0 NaN."""
    memory = require.number("memory", memory, at_least=-1, at_most=1)
    t = require.steps(n_steps, at_least=1)
    # Reward t adds to the sum's variance its own, 1, and twice its covariance with each before it.
    added = 2 * np.cumsum(memory ** (t - 1)) - 1
    return np.append(np.nan, np.cumsum(added) / t**2)


def drifting_arms(drifts: ArrayLike, step: Step, **options: Unpack[Options]) -> Runs:
    """`theta[i, run, arm]` is the pair (estimate, true mean) after t[i] pulls of the arm.

    The estimate starts at 0 and the mean at 1. Before each pull the mean moves by N(0, drift²),
    and the reward is the mean plus N(0, 1).
    """
    drifts, alpha = require.array("drifts", drifts, (None,), at_least=0), schedule(step)

    def begin(rng: Generator, n_runs: int) -> Arms:
        return Arms(np.zeros((n_runs, len(drifts))), np.ones((n_runs, len(drifts))))

    def pull_each(arms: Arms, rng: Generator, t: int) -> Arms:
        estimates, means = arms
        move, noise = rng.standard_normal((2, *means.shape))
        means = means + drifts * move
        return Arms(estimates + alpha(t) * (means + noise - estimates), means)

    return drive(begin, pull_each, options, keep=np.dstack, n_steps=1000)


def drifting_mse(drift: float, step: Step, n_steps: int = 1000) -> Floats:
    """The exact error of `drifting_arms`: m_t = (1 − α_t)²(m_{t−1} + drift²) + α_t²."""
    drift = require.number("drift", drift, at_least=0)
    alpha = first_steps(step, n_steps)
    kept = (1 - alpha) ** 2
    return unroll(1.0, kept, kept * drift * drift + alpha**2)


def choose(values: Floats, epsilon: float, rng: Generator) -> Ints:
    """ε-greedy, for each row of values[run, arm]."""
    greedy = values.argmax(axis=1)
    best = values == values.max(axis=1, keepdims=True)
    if np.count_nonzero(best) > len(best):  # argmax alone would give every tie to the first arm
        greedy = (best * rng.random(best.shape)).argmax(axis=1)
    return or_at_random(greedy, values.shape[1], epsilon, rng)


def or_at_random(greedy: Ints, n_arms: int, epsilon: float, rng: Generator) -> Ints:
    """Each run's greedy arm or, with probability ε, any arm."""
    spin = (n_arms * rng.random(len(greedy))).astype(int)
    return np.where(rng.random(len(greedy)) < epsilon, spin, greedy)


class Player(NamedTuple):
    """What `play` carries from round to round, one row a run."""

    estimates: Floats
    counts: Floats
    arm: Ints  # the last one pulled; −1 before the first round


def play(
    means: ArrayLike, epsilon: float, *, try_each_first: bool = False, **options: Unpack[Options]
) -> Runs:
    """ε-greedy with running means, from 0, on arms that pay their mean + N(0, 1).

    `means` is [arm], or [run, arm]. Unless told otherwise, it keeps the arm of each round.
    """
    means, epsilon = require.array("means", means), require.fraction("epsilon", epsilon)
    if means.ndim == 1:
        n_runs = require.count("n_runs", (DEFAULTS | options)["n_runs"])
        means = np.broadcast_to(means, (n_runs, len(means)))
    require.room_for(f"means of shape {means.shape}", 2, *means.shape)
    n_runs, n_arms = require.array("means", means, (None, None)).shape
    run = np.arange(n_runs)

    def begin(rng: Generator, n_runs: int) -> Player:
        zeros = np.zeros(means.shape, order="F")  # by columns, a row's maximum is found faster
        return Player(zeros, np.zeros_like(zeros), np.full(len(means), -1))

    def pull_one(player: Player, rng: Generator, t: int) -> Player:
        estimates, counts, _ = player
        in_turn = try_each_first and t <= n_arms
        arm = np.full(n_runs, t - 1) if in_turn else choose(estimates, epsilon, rng)
        reward, old = means[run, arm] + rng.standard_normal(n_runs), estimates[run, arm]
        counts[run, arm] = count = counts[run, arm] + 1
        estimates[run, arm] = old + (reward - old) / count
        return Player(estimates, counts, arm)

    size: Options = {"n_steps": 1000, "n_runs": n_runs}
    return drive(begin, pull_one, options, keep=lambda player: player.arm, sized=True, **size)


def draw_testbed(n_runs: int = 200, n_arms: int = 10, seed: int = 0) -> Floats:
    """means[run, arm], each from N(0, 1): a new bandit for every run."""
    shape = require.count("n_runs", n_runs), require.count("n_arms", n_arms)
    require.room_for(f"n_runs = {n_runs:,} of n_arms = {n_arms:,}", *shape)
    # A stream of its own, so that `play` may be given the same seed.
    return require.generator(seed).spawn(1)[0].standard_normal(shape)


def expected_best(n_arms: int = 10) -> float:
    """E[the largest of n_arms draws from N(0, 1)] = ∫ x n φ(x) Φ(x)^(n−1) dx."""
    n_arms = require.count("n_arms", n_arms)
    x = np.linspace(-10, 10, 1001)
    density = np.exp(-x * x / 2) / np.sqrt(2 * np.pi)
    return float(np.trapezoid(x * n_arms * density * ndtr(x) ** (n_arms - 1), x))
