"""Exercises of 06_learning_rates."""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from lecture_utils._core.types import Floats
from lecture_utils.approximation import approximate
from lecture_utils.exercises.checker import Case, Exercise, Function, beside_simulation
from lecture_utils.steps import StepSize


def large_kicks_bound(alphas: Floats, noise_variance: float, epsilon: float) -> float:
    return noise_variance * np.sum(alphas**2) / epsilon**2


def _kick_cases(rng: Generator) -> Iterator[Case]:
    yield {"alphas": np.array([0.5, 0.25]), "noise_variance": 4.0, "epsilon": 3.0}
    for size in (3, 10, 100):
        for decay in (0.5, 1.0):
            alphas = StepSize(rng.uniform(0.3, 1), decay)(np.arange(1, size + 1))
            variance, epsilon = rng.uniform([0.5, 0.1], [3, 0.9]).tolist()
            yield {"alphas": alphas, "noise_variance": variance, "epsilon": epsilon}
    yield {"alphas": np.array([1.0, 0.0, 0.5, 0.5]), "noise_variance": 2.0, "epsilon": 0.5}
    yield {"alphas": np.array([0.5]), "noise_variance": 0.0, "epsilon": 1.0}
    yield {"alphas": np.array([]), "noise_variance": 1.0, "epsilon": 1.0}


kicks = Exercise(
    answer=large_kicks_bound,
    cases=_kick_cases,
    hints=[
        "Begin with a single step. Its count of large kicks is 0 or 1, so what is its mean?",
        "Exercise 5.1 needed the variance of a mean. Which variance do you need here?",
    ],
    mistakes={
        lambda alphas, variance, epsilon: variance * np.sum(alphas**2) / epsilon: (
            "This is Chebyshev without the square: the threshold for the squared kick is ε²."
        ),
        lambda alphas, variance, epsilon: variance * np.sum(alphas) / epsilon**2: (
            "The steps are not squared. The kick αw has variance α²σ², not ασ²."
        ),
        lambda alphas, variance, epsilon: variance * np.sum(alphas) ** 2 / epsilon**2: (
            "This squares the sum of the steps. Square each step first, then add."
        ),
        lambda alphas, variance, epsilon: variance**2 * np.sum(alphas**2) / epsilon**2: (
            "noise_variance is σ² already, so do not square it again."
        ),
        lambda alphas, variance, epsilon: np.minimum(variance * (alphas / epsilon) ** 2, 1).sum(): (
            "Capping each term at 1 gives a valid, tighter bound. Here, leave the terms uncapped."
        ),
    },
)


def tail_average(thetas: Floats, burn_in: int) -> float:
    average = 0.0
    for t, theta in enumerate(thetas, start=1):
        if t > burn_in:
            average += (theta - average) / (t - burn_in)
    return average


def _tail_by_the_global_clock(thetas: Floats, burn_in: int) -> float:
    average = 0.0
    for t, theta in enumerate(thetas, start=1):
        if t > burn_in:
            average += (theta - average) / t
    return average


def _tail_cases(rng: Generator) -> Iterator[Case]:
    yield {"thetas": np.array([9.0, 1.0, 3.0]), "burn_in": 1}
    for size, burn_in in (4, 0), (5, 4), (10, 3), (60, 30):
        yield {"thetas": rng.normal(2, 1, size), "burn_in": burn_in}
    yield {"thetas": np.array([5.0, 0.0, -3.0, -3.0, 0.0]), "burn_in": 1}
    yield {"thetas": np.array([7.0]), "burn_in": 0}


tail = Exercise(
    answer=tail_average,
    starter=_tail_by_the_global_clock,
    cases=_tail_cases,
    hints=[
        "The first estimate that counts should erase the initial 0. Does it?",
        "A running mean divides by the number of values that it holds.",
    ],
    mistakes={
        _tail_by_the_global_clock: (
            "This divides by the global clock t, so each skipped estimate counts as a 0."
        ),
        lambda thetas, burn_in: thetas[burn_in:].sum() / (len(thetas) - burn_in + 1): (
            "The divisor is one too large, so the initial 0 counts as an estimate."
        ),
        lambda thetas, burn_in: thetas[max(burn_in - 1, 0) :].mean(): (
            "This starts one step early. The first estimate that counts is number burn_in + 1."
        ),
        lambda thetas, burn_in: thetas.mean(): (
            "This averages every estimate. Leave out the first burn_in of them."
        ),
    },
)


def ramp_error(n_steps: int, noise_variance: float) -> float:
    return 2 * noise_variance * (2 * n_steps + 1) / (3 * n_steps * (n_steps + 1))


def _ramp_cases(rng: Generator) -> Iterator[Case]:
    for n_steps in (1, 2, 3, 10, 250):
        yield {"n_steps": n_steps, "noise_variance": round(rng.uniform(1.5, 4), 1)}
    yield {"n_steps": 4, "noise_variance": 0.0}


def _simulate_ramp(formula: Function) -> str:
    runs = approximate(
        lambda theta, x: x,
        lambda rng, theta, t: rng.normal(0, 2, theta.shape),
        0.0,
        StepSize(2, decay=1, offset=1),
        n_steps=50,
        n_runs=20_000,
        record=[50],
    )
    return beside_simulation("For T = 50, σ² = 4", formula(50, 4.0), runs.squared_error(0.0)[-1])


ramp = Exercise(
    answer=ramp_error,
    cases=_ramp_cases,
    simulation=_simulate_ramp,
    hints=[
        r"Multiply the update by $t(t + 1)$, then sum both sides over $t$.",
        r"All but one $\theta$ cancel. You will need $\sum_{t \le T} t^2 = T(T + 1)(2T + 1)/6$.",
    ],
    mistakes={
        lambda n, variance: variance / n: (
            "That is the error of equal weights. These steps favour the later samples."
        ),
        lambda n, variance: 4 * variance / (3 * n): (
            "That is the approximation for large T. At T = 1 the error must be exactly σ²."
        ),
        lambda n, variance: variance: (
            "The weights add up to 1, but a variance takes the sum of their squares."
        ),
        lambda n, variance: ramp_error(n, variance**2): (
            "noise_variance is σ² already, so do not square it again."
        ),
    },
)
