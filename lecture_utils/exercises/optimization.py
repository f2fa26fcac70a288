"""Exercises of 04_stochastic_optimization."""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from lecture_utils._core.types import Floats
from lecture_utils.exercises.checker import Case, Exercise, Function, beside_simulation

DROPPED_SCORE = "This has a dropped score term: it ignores that θ changes which x is drawn."
DROPPED_DIRECT = "The direct term ∇Q is missing: θ also changes the cost of a given x."


def sgd_step(
    theta: Floats, alpha: float, cost: float, cost_gradient: Floats, score: Floats, baseline: float
) -> Floats:
    return theta - alpha * (cost_gradient + (cost - baseline) * score)


# Each is theta, alpha, cost, cost_gradient, score and baseline.
EDGES_OF_A_STEP = [
    ([0.0, -1.0], 0.5, 2.0, [0.0, 1.0], [1.0, 0.0], 2.0),
    ([1.0, 1.0], 1.0, 0.0, [0.0, 0.0], [2.0, -2.0], 3.0),
    ([1.0], 0.5, -2.0, [1.0], [3.0], 0.0),
    ([1.0, 2.0], 0.5, 3.0, [1.0, 1.0], [0.0, 2.0], 1.0),
    ([1.0], 0.0, 3.0, [1.0], [2.0], 1.0),
]


def _step_cases(rng: Generator) -> Iterator[Case]:
    names = ("theta", "alpha", "cost", "cost_gradient", "score", "baseline")
    first = (np.array([1.0]), 0.5, 5.0, np.array([2.0]), np.array([3.0]), 1.0)
    yield dict(zip(names, first, strict=True))
    for size in (1, 2, 2, 3, 5, 8):
        theta, cost_gradient, score = rng.normal(size=(3, size))
        values = (theta, rng.uniform(), rng.normal(), cost_gradient, score, rng.normal())
        yield dict(zip(names, values, strict=True))
    for theta, alpha, cost, cost_gradient, score, baseline in EDGES_OF_A_STEP:
        values = (np.array(theta), alpha, cost, np.array(cost_gradient), np.array(score), baseline)
        yield dict(zip(names, values, strict=True))


one_step = Exercise(
    answer=sgd_step,
    cases=_step_cases,
    hints=[
        r"First build the $\hat g$ of Blank 5. Every argument but `theta` and `alpha` is in it.",
        r"Try `score` = 0 and `cost_gradient` = 1. Should $\theta$ grow or shrink?",
    ],
    mistakes={
        lambda theta, alpha, q, dq, score, b: theta + alpha * (dq + (q - b) * score): (
            "This has a flipped sign: it climbs the loss. Subtract the gradient to descend."
        ),
        lambda theta, alpha, q, dq, score, b: theta - alpha * (dq - (q - b) * score): (
            "The score term has a flipped sign, so costly samples become more likely. "
            "Are both terms inside the bracket that you subtract?"
        ),
        lambda theta, alpha, q, dq, score, b: theta - alpha * dq + (q - b) * score: (
            "A bracket is missing: −α must multiply the score term too."
        ),
        lambda theta, alpha, q, dq, score, b: theta - alpha * dq: DROPPED_SCORE,
        lambda theta, alpha, q, dq, score, b: theta - alpha * (q - b) * score: DROPPED_DIRECT,
        lambda theta, alpha, q, dq, score, b: theta - alpha * (dq + q * score): (
            "The baseline is unused. The mean is still right, but the variance can be far larger."
        ),
        lambda theta, alpha, q, dq, score, b: theta - alpha * (dq + score): (
            "The score must be weighted by Q − b. On its own it has mean zero."
        ),
    },
)


def desk_gradient(theta: float, waits: Floats) -> float:
    costs = theta + 4 * waits
    scores = 1 / theta - waits
    return (1 + costs * scores).mean()


def _desk_gradient_without_log(theta: float, waits: Floats) -> float:
    costs = theta + 4 * waits
    scores = (1 - theta * waits) * np.exp(-theta * waits)
    return (1 + costs * scores).mean()


def _desk_cases(rng: Generator) -> Iterator[Case]:
    yield {"theta": 2.0, "waits": np.array([1.0])}
    for size in (1, 2, 3, 10, 50):
        theta = rng.uniform(0.5, 4)
        yield {"theta": theta, "waits": rng.exponential(1 / theta, size)}
    yield {"theta": 2.0, "waits": np.array([0.0, 0.5, 0.5, 3.0])}
    yield {"theta": 0.25, "waits": np.array([0.0])}


def _desk_score_term(theta: float, waits: Floats) -> float:
    return desk_gradient(theta, waits) - 1


desk = Exercise(
    answer=desk_gradient,
    starter=_desk_gradient_without_log,
    cases=_desk_cases,
    hints=[
        r"A score has mean zero. Draw many waits and average `scores`. Does it?",
        r"The score is the derivative of $\log p = \log\theta - \theta x$.",
    ],
    mistakes={
        _desk_gradient_without_log: (
            "This still uses the derivative of p, not of log p. The samples already come with "
            "weight p, so the derivative must be divided by p."
        ),
        lambda theta, waits: 1.0: DROPPED_SCORE,
        _desk_score_term: DROPPED_DIRECT,
        lambda theta, waits: 1 - _desk_score_term(theta, waits): (
            "The score has a flipped sign: differentiate log p, not −log p."
        ),
        lambda theta, waits: -desk_gradient(theta, waits): (
            "This has a flipped sign: return the gradient itself, which SGD then subtracts."
        ),
        lambda theta, waits: len(waits) * desk_gradient(theta, waits): (
            "This is the sum over the samples. Return their average."
        ),
    },
)


def score_variance(theta: float, baseline: float, s: float) -> float:
    return ((theta - baseline) / s) ** 2 + 2


def _variance_cases(rng: Generator) -> Iterator[Case]:
    yield {"theta": 3.0, "baseline": 1.0, "s": 0.5}
    for theta, baseline, s in rng.uniform([-3, -3, 0.1], 3, size=(8, 3)).tolist():
        yield {"theta": theta, "baseline": baseline, "s": s}
    yield {"theta": 2.0, "baseline": 2.0, "s": 3.0}
    yield {"theta": 0.0, "baseline": -1.0, "s": 2.0}
    yield {"theta": -1.0, "baseline": 0.0, "s": 1.0}


def _simulate_variance(formula: Function) -> str:
    x = np.random.default_rng(0).normal(3, 0.5, 20_000)
    estimates = (x - 1) * (x - 3) / 0.5**2
    setting = "For θ = 3, b = 1, s = 1/2"
    return beside_simulation(setting, formula(3.0, 1.0, 0.5), (estimates - estimates.mean()) ** 2)


variance = Exercise(
    answer=score_variance,
    cases=_variance_cases,
    simulation=_simulate_variance,
    hints=[
        r"Write $x = \theta + s z$ with $z$ standard normal. The score is $z/s$.",
        r"The odd moments of $z$ vanish, $\mathbb{E}[z^2] = 1$ and $\mathbb{E}[z^4] = 3$.",
    ],
    mistakes={
        lambda theta, b, s: ((theta - b) / s) ** 2 + 3: (
            "That is the mean of ĝ². Subtract the square of its mean."
        ),
        lambda theta, b, s: (theta / s) ** 2 + 2: "The baseline is missing: that is for b = 0.",
        lambda theta, b, s: ((theta - b) / s) ** 2: (
            "The variance of z² is missing. It is 2, and no baseline removes it."
        ),
        lambda theta, b, s: ((theta - b) * s) ** 2 + 2 * s**4: (
            "The score of N(θ, s²) is (x − θ)/s². It is x − θ only when s = 1."
        ),
        lambda theta, b, s: 0.0: DROPPED_SCORE,
    },
)
