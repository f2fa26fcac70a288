"""SGD without a derivative: estimate the gradient from noisy values of the loss."""

from collections.abc import Callable
from functools import partial
from typing import Unpack

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from lecture_utils._core import Box, Runs, checked, drive, first_steps, require, sampler, schedule
from lecture_utils._core.driver import DEFAULTS
from lecture_utils._core.types import Bounds, Callback, Floats, Options, Sample, Step
from lecture_utils.steps import StepSize

Map = Callable[[Floats], Floats]
Perturb = Callable[[Generator, tuple[int, ...]], Floats]

# Spall's exponents, close to the slowest decays that the convergence theory allows.
STEP_DECAY, WIDTH_DECAY = 0.602, 0.101


def central_differences(
    measure: Map, theta: Floats, width: float, project: Map = np.asarray
) -> Floats:
    """Move one coordinate at a time: 2d measurements a run, at points within any bounds."""
    shifts = width * np.eye(theta.shape[1])[:, np.newaxis]
    right, left = points = project(np.array([theta + shifts, theta - shifts]))
    up, down = measure(points)
    return (up - down).T / (right - left).sum(axis=0)


def simultaneous_differences(
    measure: Map, theta: Floats, shift: Floats, project: Map = np.asarray
) -> Floats:
    """Move every coordinate at once, by shift = width × Δ: 2 measurements a run."""
    right, left = points = project(np.array([theta + shift, theta - shift]))
    up, down = measure(points)
    return (up - down)[:, np.newaxis] / (right - left)


def random_signs(rng: Generator, shape: tuple[int, ...]) -> Floats:
    """Independent fair ±1."""
    return np.copysign(1.0, rng.random(shape) - 0.5)


def kiefer_wolfowitz(
    loss: Callback,
    sample: Sample,
    start: ArrayLike,
    step: Step,
    width: Step,
    *,
    bounds: Bounds = None,
    **options: Unpack[Options],
) -> Runs:
    """SGD on central differences of half-width `width(t)`, from a number or a vector.

    `loss(theta, x)` gives one number for each row of θ, with x = sample(rng, θ, t). The rows are
    all the points that all runs measure in this step, so each measurement has its own x.
    """
    box, n_runs = Box(start, bounds), require.count("n_runs", (DEFAULTS | options)["n_runs"])
    size = box.start.size
    require.room_for(f"n_runs = {n_runs:,} of size {size:,}", 2, size, n_runs, size)
    return _descend(
        central_differences, lambda rng, theta: 1, loss, sample, box, step, width, options
    )


def spsa(
    loss: Callback,
    sample: Sample,
    start: ArrayLike,
    step: Step,
    width: Step,
    *,
    perturb: Perturb = random_signs,
    bounds: Bounds = None,
    **options: Unpack[Options],
) -> Runs:
    """As `kiefer_wolfowitz`, but with one difference a step, along Δ = perturb(rng, shape)."""
    require.function("perturb", perturb, "(rng, shape)")
    box, n_runs = Box(start, bounds), require.count("n_runs", (DEFAULTS | options)["n_runs"])
    require.room_for(f"n_runs = {n_runs:,} of size {box.start.size:,}", 2, n_runs, box.start.size)

    def delta(rng: Generator, theta: Floats) -> Floats:
        if np.shape(signs := perturb(rng, theta.shape)) != theta.shape:
            raise ValueError(f"perturb(rng, shape) must have shape {theta.shape}, one row a run")
        return signs

    return _descend(simultaneous_differences, delta, loss, sample, box, step, width, options)


def spall_gains(
    loss: Callback,
    sample: Sample,
    start: ArrayLike,
    *,
    first_move: float,
    noise: float,
    n_steps: int,
    seed: int = 0,
) -> tuple[StepSize, StepSize]:
    """The step and width for `spsa` by Spall's rules, from 100 trial estimates at `start`.

    The first width is `noise`, the standard deviation of a measurement. The first step moves
    each coordinate by `first_move` on average.
    """
    first_move = require.number("first_move", first_move, above=0)
    width = StepSize(require.number("noise", noise, above=0), WIDTH_DECAY)
    offset = require.count("n_steps", n_steps) / 10
    trial = spsa(loss, sample, start, StepSize(1, 0), width, n_steps=1, n_runs=100, seed=seed)
    slope = np.abs(trial.theta[1] - trial.theta[0]).mean().item()
    require.number("the mean size of the gradient estimate at start", slope, above=0)
    return StepSize(first_move * (1 + offset) ** STEP_DECAY / slope, STEP_DECAY, offset), width


def exact_loss(
    method: str,
    curvatures: ArrayLike,
    start: ArrayLike,
    step: Step,
    width: Step,
    *,
    noise_variance: float = 1.0,
    n_steps: int = 2000,
) -> Floats:
    """E[L] after t = 0, ..., n_steps, for L = ½ Σ curvature·θ² measured with added noise."""
    crosstalk = require.one_of("method", method, ["kiefer_wolfowitz", "spsa"]) == "spsa"
    h = require.array("curvatures", curvatures, (None,))
    squares = require.array("start", start, h.shape) ** 2
    noise_variance = require.number("noise_variance", noise_variance, at_least=0)
    alphas, widths = first_steps(step, n_steps), first_steps(width, n_steps, "width")
    require.array("width", np.append(widths, 1), above=0)
    losses = np.full(len(alphas) + 1, h @ squares / 2)
    with np.errstate(all="ignore"):
        for t, alpha in enumerate(alphas, start=1):
            variance = noise_variance / (2 * widths[t - 1] ** 2)
            if crosstalk:
                variance = variance + h**2 @ squares - h**2 * squares
            squares = (1 - alpha * h) ** 2 * squares + alpha**2 * variance
            losses[t] = h @ squares / 2
    return np.fmin(losses, np.inf)


def _descend(
    differences: Callable[..., Floats],
    direction: Callable[[Generator, Floats], ArrayLike],
    loss: Callback,
    sample: Sample,
    box: Box,
    step: Step,
    width: Step,
    options: Options,
) -> Runs:
    loss, sample = checked("loss(theta, x)", loss, one_number=True), sampler(sample)
    alpha, delta = schedule(step), schedule(width, "width")
    if box.start.ndim > 1:
        raise ValueError(f"start must be a number or a vector, not of shape {box.start.shape}")

    def measure(rng: Generator, t: int, points: Floats) -> Floats:
        rows = points.reshape(-1, *box.start.shape)
        return 1.0 * loss(rows, sample(rng, rows, t)).reshape(points.shape[:-1])

    def update(theta: Floats, rng: Generator, t: int) -> Floats:
        if not (half_width := delta(t)) > 0:
            raise ValueError(f"width({t}) must be above 0")
        rows = theta.reshape(len(theta), -1)
        shift = half_width * direction(rng, rows)
        estimate = differences(partial(measure, rng, t), rows, shift, box.project)
        return box.project(theta - alpha(t) * estimate.reshape(theta.shape))

    return drive(box.begin, update, options)
