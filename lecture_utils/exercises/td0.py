"""Exercises of 03_td0."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from numpy.random import Generator

from lecture_utils import mdp, td
from lecture_utils._core.types import Floats
from lecture_utils.exercises.checker import Case, Exercise, Function, beside_simulation
from lecture_utils.steps import StepSize

Moves = list[tuple[int, float, int, bool]]

FLIPPED = "The sign is flipped: the TD error is the target minus the old value."
ERASED = "This erases values[j], but j is an ordinary state: the first of the next episode."


def td_step(value: float, reward: float, next_value: float, alpha: float, gamma: float) -> float:
    return value + alpha * (reward + gamma * next_value - value)


def _step_cases(rng: Generator) -> Iterator[Case]:
    yield {"value": 1.0, "reward": 2.0, "next_value": 6.0, "alpha": 0.25, "gamma": 0.5}
    for _ in range(8):
        numbers = [*rng.normal(size=3).tolist(), *rng.uniform(size=2).tolist()]
        yield dict(zip(["value", "reward", "next_value", "alpha", "gamma"], numbers, strict=True))
    yield {"value": 2.0, "reward": 0.0, "next_value": 3.0, "alpha": 1.0, "gamma": 1.0}
    yield {"value": 0.0, "reward": -1.0, "next_value": 0.0, "alpha": 0.5, "gamma": 0.9}
    yield {"value": 2.0, "reward": 1.0, "next_value": 2.0, "alpha": 0.5, "gamma": 0.0}
    yield {"value": 2.0, "reward": 1.0, "next_value": 5.0, "alpha": 0.0, "gamma": 0.5}


one_step = Exercise(
    answer=td_step,
    cases=_step_cases,
    hints=[
        "This is Exercise 2.1 again, with `value` as the estimate. Only the target is new.",
        r"A target is one sample. Which has $(T_d V)(i)$ as its mean? See Blank 3.",
    ],
    mistakes={
        lambda v, r, ahead, alpha, gamma: v - alpha * (r + gamma * ahead - v): FLIPPED,
        lambda v, r, ahead, alpha, gamma: v + alpha * (r + ahead - v): (
            "The discount is missing: the next state's value counts only γ times."
        ),
        lambda v, r, ahead, alpha, gamma: v + alpha * (r + gamma * (ahead - v)): (
            "Only the next state's value is discounted, not the old value too."
        ),
        lambda v, r, ahead, alpha, gamma: v + alpha * (gamma * (r + ahead) - v): (
            "Only the next state's value is discounted: the reward is paid now."
        ),
        lambda v, r, ahead, alpha, gamma: v + alpha * (r + gamma * ahead): (
            "This adds the target itself. Subtract the old value from it first."
        ),
        lambda v, r, ahead, alpha, gamma: alpha * v + (1 - alpha) * (r + gamma * ahead): (
            "The weights are swapped: α belongs to the new target, and 1 − α to the old value."
        ),
    },
)


def evaluate(moves: Moves, n_states: int, gamma: float) -> Floats:
    values, visits = np.zeros(n_states), np.zeros(n_states)
    for i, reward, j, ended in moves:
        visits[i] += 1
        target = reward if ended else reward + gamma * values[j]
        values[i] += (target - values[i]) / visits[i]
    return values


def _evaluate_past_the_end(moves: Moves, n_states: int, gamma: float) -> Floats:
    values, visits = np.zeros(n_states), np.zeros(n_states)
    for move in moves:
        i, reward, j = move[:3]
        visits[i] += 1
        target = reward + gamma * values[j]
        values[i] += (target - values[i]) / visits[i]
    return values


def _evaluate_wrongly(fault: str, moves: Moves, n_states: int, gamma: float) -> Floats:
    values, visits = np.zeros(n_states), np.zeros(n_states)
    for t, (i, reward, j, ended) in enumerate(moves, start=1):
        if ended and fault == "skips the last move":
            continue
        if ended and fault == "erases a value first":
            values[j] = 0
        visits[i] += 1
        last_target = 0 if fault == "drops the last reward" else reward
        error = (last_target if ended else reward + gamma * values[j]) - values[i]
        sign = -1 if fault == "flips the sign" else 1
        values[i] += sign * error / (t if fault == "divides by t" else visits[i])
        if ended and fault == "erases a value":
            values[j] = 0
    return values


def _evaluate_cases(rng: Generator) -> Iterator[Case]:
    yield {"moves": [(0, 1.0, 0, True), (0, 1.0, 0, True)], "n_states": 1, "gamma": 1.0}
    for n_states, length in (2, 4), (2, 8), (3, 15), (5, 60):
        states = rng.integers(n_states, size=length + 1).tolist()
        rewards = rng.integers(-3, 4, length).astype(float).tolist()
        ended = (rng.random(length) < 0.3).tolist()
        moves = list(zip(states[:-1], rewards, states[1:], ended, strict=True))
        yield {"moves": moves, "n_states": n_states, "gamma": round(rng.uniform(0.5, 1), 1)}
    yield {
        "moves": [(1, 2.0, 1, False), (1, 0.0, 0, True), (0, 0.0, 1, False)],
        "n_states": 4,
        "gamma": 1.0,
    }
    yield {"moves": [(0, 1.0, 0, False), (0, -3.0, 0, False)], "n_states": 1, "gamma": 0.0}
    yield {"moves": [], "n_states": 2, "gamma": 0.9}


evaluation = Exercise(
    answer=evaluate,
    starter=_evaluate_past_the_end,
    cases=_evaluate_cases,
    hints=[
        "Try one state, where every move pays 1 and ends the episode. Its value is 1.",
        "One of the four things known about each move is never used.",
    ],
    mistakes={
        _evaluate_past_the_end: (
            "This is bootstrapping from a terminal state: when the episode has ended, nothing "
            "more is earned, and values[j] belongs to the next episode."
        ),
        partial(_evaluate_wrongly, "flips the sign"): FLIPPED,
        partial(_evaluate_wrongly, "skips the last move"): (
            "The last move of each episode is skipped. It needs its update too, towards its reward."
        ),
        partial(_evaluate_wrongly, "drops the last reward"): (
            "The last reward of each episode is lost. Only what comes after it is 0."
        ),
        partial(_evaluate_wrongly, "divides by t"): (
            "This divides by the global clock. Divide by the number of visits to state i."
        ),
        partial(_evaluate_wrongly, "erases a value"): ERASED,
        partial(_evaluate_wrongly, "erases a value first"): ERASED,
    },
)


def td_floor(alpha: float, q: float) -> float:
    return alpha * (1 - q) / (q**2 * (2 - alpha))


def _floor_cases(rng: Generator) -> Iterator[Case]:
    yield {"alpha": 0.5, "q": 0.25}
    for alpha, q in rng.uniform(0.1, 0.9, size=(8, 2)).tolist():
        yield {"alpha": alpha, "q": q}
    yield {"alpha": 1.0, "q": 0.5}
    yield {"alpha": 0.5, "q": 1.0}


def _simulate_floor(formula: Function) -> str:
    model = mdp.MDP([[[0.75, 0.25]], [[0.0, 1.0]]], [[1], [0]], terminal=[1])
    step = StepSize(0.5, decay=0)
    runs = td.td0(model, [[1], [1]], step, discount=1, n_steps=200, n_runs=4000, record=[200])
    return beside_simulation(
        "For α = 1/2, q = 1/4", formula(0.5, 0.25), runs.squared_error([4, 0])[-1]
    )


floor = Exercise(
    answer=td_floor,
    cases=_floor_cases,
    simulation=_simulate_floor,
    hints=[
        r"The true value is $1/q$. Write the new error $V - 1/q$ in terms of the old one, once "
        r"for a move that goes on and once for a move that ends.",
        r"Square each case, then average. The terms in $\mathbb{E}[e]$ tend to 0.",
    ],
    mistakes={
        lambda alpha, q: alpha * (1 - q) / (q**2 * (2 - q * alpha)): (
            "That is the floor for noise of fixed variance. Here the noise depends on V: the "
            "factor that multiplies the error is itself random, 1 or 1 − α."
        ),
        lambda alpha, q: alpha * (1 - q) / (2 * q**2): (
            "That is the approximation for small α. Keep the α² when you expand (1 − α)²."
        ),
        lambda alpha, q: alpha * (1 - q) / (2 - alpha): (
            "A factor 1/q² is missing: the two targets, 1 + V and 1, differ by about 1/q."
        ),
    },
)
