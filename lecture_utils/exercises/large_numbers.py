"""Exercises of 05_large_numbers."""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from lecture_utils.exercises.checker import Case, Exercise, Function, beside_simulation

Errors = NDArray[np.bool_]


def chebyshev_bound(k: int, variance: float, epsilon: float) -> float:
    return variance / (k * epsilon**2)


def _bound_cases(rng: Generator) -> Iterator[Case]:
    # The answers stay below 1, so a bound capped at 1 is right too.
    yield {"k": 100, "variance": 0.25, "epsilon": 0.1}
    for k in (150, 400, 1000, 2500, 10_000):
        yield {"k": k, "variance": rng.uniform(0.1, 4), "epsilon": rng.uniform(0.2, 3)}
    yield {"k": 1, "variance": 2.0, "epsilon": 3.0}
    yield {"k": 5, "variance": 0.0, "epsilon": 0.5}


chebyshev = Exercise(
    answer=chebyshev_bound,
    cases=_bound_cases,
    hints=[
        r"The inequality is about $\theta_k$, so it needs the variance of $\theta_k$, not of $x$.",
        r"A probability has no units. If $x$ is in metres, what must a variance be divided by?",
    ],
    mistakes={
        lambda k, variance, epsilon: variance / (k * epsilon): (
            "This is Chebyshev without the square: a variance is a squared error, so it must be "
            "set against ε², not ε."
        ),
        lambda k, variance, epsilon: np.sqrt(variance / k) / epsilon: (
            "This is Chebyshev without the square on either side. It is a true bound, but it "
            "falls only like 1/√k."
        ),
        lambda k, variance, epsilon: variance / epsilon**2: (
            "That bounds the error of one sample. The mean of k samples has a smaller variance."
        ),
        lambda k, variance, epsilon: variance / (k * epsilon) ** 2: (
            "The variance of the mean falls like 1/k, not 1/k². If only: this would be summable."
        ),
        lambda k, variance, epsilon: variance**2 / (k * epsilon**2): (
            "The argument is the variance σ², which is already squared."
        ),
    },
)


def late_error_chance(errors: Errors, n: int) -> float:
    late = errors[n - 1 :]
    return late.any(axis=0).mean()


def _worst_single_step(errors: Errors, n: int) -> float:
    late = errors[n - 1 :]
    return late.mean(axis=1).max()


def _late_cases(rng: Generator) -> Iterator[Case]:
    yield {"errors": np.array([[True, False], [False, True]]), "n": 1}
    for n_steps, n_runs, n in (4, 3, 2), (6, 10, 6), (12, 40, 3), (30, 100, 10), (50, 200, 25):
        chance = 1 / np.arange(1, n_steps + 1)
        yield {"errors": rng.random((n_steps, n_runs)) < chance[:, np.newaxis], "n": n}
    yield {"errors": np.zeros((3, 2), dtype=bool), "n": 1}
    yield {"errors": np.ones((2, 3), dtype=bool), "n": 2}
    yield {"errors": np.eye(3, dtype=bool), "n": 3}
    yield {"errors": np.array([[True], [False]]), "n": 2}


late_error = Exercise(
    answer=late_error_chance,
    starter=_worst_single_step,
    cases=_late_cases,
    hints=[
        "Take two runs, of which one errs only at step 1 and the other only at step 2.",
        "First ask of each run whether it errs at all from step n on. Average over the runs last.",
    ],
    mistakes={
        _worst_single_step: (
            "This is still the largest P(E_k), which the weak law is about. Different runs err at "
            "different steps, so look along each run before you average."
        ),
        lambda errors, n: errors[n - 1 :].sum(axis=0).mean(): (
            "This is the mean number of errors, the union bound. A run that errs twice should "
            "count once."
        ),
        lambda errors, n: errors[n:].any(axis=0).mean(): (
            "This starts at step n + 1. Step n is row n − 1."
        ),
        lambda errors, n: errors[n - 1 :].any(axis=1).mean(): (
            "This is the share of steps at which some run errs. The axes are swapped."
        ),
        lambda errors, n: errors[n - 1 :].all(axis=0).mean(): (
            "This asks for an error at every step from n on. One is enough."
        ),
        lambda errors, n: errors[n - 1 :].mean(): (
            "That is a mean in place of the event: the share of late steps that err. A run counts "
            "once, and in full, if it has any late error."
        ),
    },
)


def sixth_moment(k: int) -> float:
    return k + 15 * k * (k - 1) + 15 * k * (k - 1) * (k - 2)


def _sixth_cases(rng: Generator) -> Iterator[Case]:
    for k in (1, 2, 3, 4, 7, 12):
        yield {"k": k}


def _simulate_sixth(formula: Function) -> str:
    heads = np.random.default_rng(0).binomial(10, 0.5, size=100_000)
    return beside_simulation("For k = 10", formula(10), (2.0 * heads - 10) ** 6)


sixth = Exercise(
    answer=sixth_moment,
    cases=_sixth_cases,
    simulation=_simulate_sixth,
    hints=[
        r"Begin as in Blank 7. Here $y_i^2 = 1$, so each term has mean 0 or 1. Which have 1?",
        "Six splits into even parts as 6, 4 + 2 and 2 + 2 + 2. For each, count the ways to group "
        "the six positions, then the ways to give the groups different indices.",
    ],
    mistakes={
        lambda k: k: "The cross terms do not all vanish: a product of even powers has mean 1.",
        lambda k: 15 * k**3: (
            "That is the Gaussian value, right only to leading order. It counts a product several "
            "times when two pairs share an index."
        ),
        lambda k: k + 15 * k * (k - 1) * (k - 2): (
            "The products in which one index appears four times and another twice are missing."
        ),
        lambda k: k + 15 * k * (k - 1) + 90 * k * (k - 1) * (k - 2): (
            "The three pairs are counted in each of their 3! orders. Six positions form 15 "
            "pairings, not 90."
        ),
    },
)
