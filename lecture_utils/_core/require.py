"""Argument checks. Each returns the clean value, or raises a ValueError that names the argument."""

import math
from collections.abc import Callable, Collection
from fractions import Fraction
from numbers import Real
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from lecture_utils._core.types import Floats, Ints, Shape

Option = TypeVar("Option")

# Of Binder's 450 MB, the server and an idle kernel take half. A calculation holds a handful of
# arrays like its largest at once, and plotting copies a record once.
MOST_AT_WORK, MOST_RECORDED = 3_000_000, 12_500_000
MAX_STEPS = 100_000_000


def number(
    name: str,
    value: Any,
    *,
    at_least: float = -math.inf,
    above: float = -math.inf,
    at_most: float = math.inf,
    below: float = math.inf,
) -> float:
    """A finite real number within the given bounds."""
    if isinstance(value, np.ndarray) and value.ndim == 0:
        value = value.item()
    if isinstance(value, np.float32):
        value = float(str(value))  # 0.1, and not 0.10000000149
    if isinstance(value, Real) and at_least <= float(value) <= at_most and above < value < below:  # type: ignore[operator]
        return float(value)
    low = f"[{at_least:g}" if at_least > above else f"({above:g}"
    high = f"{at_most:g}]" if at_most < below else f"{below:g})"
    raise ValueError(f"{name} must be a number in {low}, {high}, not {value!r}")


def fraction(name: str, value: Any) -> float:
    """A chance or a discount."""
    return number(name, value, at_least=0, at_most=1)


def as_written(value: float) -> Fraction:
    """The chance that was meant: 1/10 for 0.1, 1/3 for 1 / 3, and 3/10 for 1 − 0.7."""
    simple = Fraction(value).limit_denominator(10**6)
    return simple if abs(simple - value) <= min(1e-14, 1e-9 * value) else Fraction(repr(value))


def count(name: str, value: Any, *, at_least: int = 1, at_most: int = MAX_STEPS) -> int:
    """A whole number within the given bounds; 1e4 counts as one."""
    if isinstance(value, Real) and at_least <= value <= at_most and value % 1 == 0:  # type: ignore[operator]
        return int(value)  # type: ignore[call-overload]
    raise ValueError(
        f"{name} must be a whole number from {at_least:,} to {at_most:,}, not {value!r}"
    )


def steps(n_steps: Any, at_least: int = 0) -> Ints:
    """1, ..., n_steps, for an exact curve."""
    n_steps = count("n_steps", n_steps, at_least=at_least)
    room_for(f"an exact curve of n_steps = {n_steps:,}", n_steps)
    return np.arange(1, n_steps + 1)


def seed(value: Any) -> int:
    """A seed for the random numbers."""
    return count("seed", value, at_least=0, at_most=2**64)


def generator(value: Any) -> np.random.Generator:
    """The random generator of a valid seed."""
    return np.random.default_rng(seed(value))


def array(name: str, value: ArrayLike, shape: Shape | None = None, **bounds: float) -> Floats:
    """A finite, non-empty float copy of `value`, each entry within the `bounds` of `number`."""
    if isinstance(value, range):
        room_for(f"{name}, with {len(value):,} entries,", len(value))
        value = np.arange(value.start, value.stop, value.step)
    try:
        result = np.array(value, dtype=float)
    except (TypeError, ValueError):
        raise ValueError(f"{name} must be a number or a rectangular array of numbers") from None
    if shape is not None and (
        result.ndim != len(shape)
        or any(want not in (None, got) for want, got in zip(shape, result.shape, strict=True))
    ):
        wanted = str(shape).replace("None", "any")
        raise ValueError(f"{name} must have shape {wanted}, not {result.shape}")
    if result.size == 0:
        raise ValueError(f"{name} must hold at least one number")
    if not np.isfinite(result).all():
        raise ValueError(f"{name} must be finite, but holds NaN or infinity")
    for extreme in (result.min(), result.max()) if bounds else ():
        number(f"each of {name}" if result.ndim else name, extreme.item(), **bounds)
    return result


def one_or_each(name: str, value: ArrayLike, shape: tuple[int, ...], **bounds: float) -> Floats:
    """An array of `shape`, which may be given as one number for all entries."""
    result = array(name, value, None, **bounds)
    if result.shape not in ((), shape):
        raise ValueError(f"{name} must be a number or have shape {shape}, not {result.shape}")
    return result + np.zeros(shape)


def whole(name: str, value: ArrayLike, low: int, high: int, shape: Shape | None = None) -> Ints:
    """An array of whole numbers from `low` to `high`."""
    room_for(f"{name}, with so many entries,", getattr(value, "size", 1))
    result = array(name, value, shape)
    if result.min() < low or result.max() > high or (result % 1).any():
        raise ValueError(f"{name} must hold whole numbers from {low:,} to {high:,}")
    return result.astype(np.intp)


def signs(name: str, value: ArrayLike, shape: Shape) -> Floats:
    """An array of −1 and +1."""
    result = array(name, value, shape)
    if (np.abs(result) != 1).any():
        raise ValueError(f"{name} must hold only -1 and +1")
    return result


def probabilities(name: str, value: ArrayLike, shape: Shape | None = None) -> Floats:
    """Distributions along the last axis. Sums that miss 1 by single precision are mended."""
    result = array(name, value, shape)
    if result.min() < 0:
        raise ValueError(f"{name} must hold probabilities in [0, 1], not {result.min():g}")
    sums = result.sum(axis=-1)
    worst = np.unravel_index(np.abs(sums - 1).argmax(), sums.shape)
    if abs(sums[worst] - 1) > 1e-6:
        row = "".join(f"[{index}]" for index in worst)
        raise ValueError(f"{name}{row} must sum to 1, not {sums[worst]:.10g}")
    result /= sums[..., np.newaxis]
    return result


def parameters(name: str, value: ArrayLike, size: int, n_runs: int | None = None) -> Floats:
    """One row of `size` numbers a run. They need not be finite, since a run may diverge."""
    result = np.asarray(value)
    if result.dtype.kind not in "iufc" or result.shape[1:] != (size,):
        raise ValueError(f"{name} must be numbers of shape (n_runs, {size}), not {result.shape}")
    if n_runs not in (None, len(result)):
        raise ValueError(f"{name} must have one row for each of {n_runs} runs, not {len(result)}")
    return result


def batch(value: ArrayLike, n_runs: int, n_examples: int, width: int) -> Ints:
    """One batch of row numbers a run, for a model that makes `width` numbers of an example."""
    result = np.asarray(value)
    if result.ndim != 2 or len(result) != n_runs or not result.size:
        raise ValueError(f"rows must have shape ({n_runs}, batch size), not {result.shape}")
    if result.dtype.kind not in "iu" or result.min() < 0 or result.max() >= n_examples:
        raise ValueError(f"rows must hold integers from 0 to {n_examples - 1}")
    room_for(f"a batch of {result.shape[1]:,} for n_runs = {n_runs:,}", result.size, width)
    return result


def one_of(name: str, value: Option, options: Collection[Option]) -> Option:
    """One of a few named alternatives."""
    if value not in list(options):
        raise ValueError(f"{name} must be one of {', '.join(map(repr, options))}, not {value!r}")
    return value


def function(name: str, value: Any, arguments: str) -> Callable[..., Any]:
    """Something that can be called."""
    if not callable(value):
        raise ValueError(f"{name} must be a function of {arguments}, not {value!r}")
    return value


def room_for(cause: str, *shape: int, most: int = MOST_AT_WORK) -> None:
    """Refuse, before it is allocated, an array of a shape that would not fit in Binder."""
    if (size := math.prod(shape)) > most:
        raise ValueError(
            f"{cause} needs {8 * size // 10**6:,} MB of memory at once; the limit is "
            f"{8 * most // 10**6} MB, so that it runs in Binder. Choose a smaller size."
        )
