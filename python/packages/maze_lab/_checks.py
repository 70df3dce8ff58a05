"""Turns what users pass into what the compiled part takes, or says what is wrong with it."""

import operator
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

ACTIONS = 8
PLANES = 3
LARGEST_SEED = 2**64 - 1


def whole(value: Any, name: str, least: int, most: int | None) -> int:
    """An integer of Python's or NumPy's, but no flag."""
    try:
        number = operator.index(value)
    except TypeError:
        number = None
    if number is None or isinstance(value, bool):
        raise TypeError(f"{name} must be a whole number, not {type(value).__name__}")
    if most is None and number < least:
        raise ValueError(f"{name} must be at least {least:,}, not {number:,}")
    if most is not None and not least <= number <= most:
        raise ValueError(f"{name} must be from {least:,} to {most:,}, not {number:,}")
    return number


def cap(queries: object, name: str) -> int:
    return whole(queries, name, 1, 10**9)


def policy_name(name: object, keyword: str) -> str:
    if not isinstance(name, str):
        remedy = "; give a function a name with policies={name: function}" if callable(name) else ""
        raise TypeError(f"{keyword} must be the name of a policy, not {type(name).__name__}{remedy}")
    return name


def versioned(policies: Mapping[str, object], versions: Mapping[str, str | int], mapping: str) -> dict[str, str]:
    """The versions as text. The policies must be functions, and `mapping` says from what to what."""
    for keyword, given in [("policies", policies), ("versions", versions)]:
        if not isinstance(given, Mapping) or not all(isinstance(name, str) for name in given):
            raise TypeError(f"{keyword} must be a dict by name, such as {keyword}={{'mine': ...}}")
    for name, function in policies.items():
        if not callable(function):
            raise TypeError(f"policy {name!r} must be a function from {mapping}, not {type(function).__name__}")
    for name, version in versions.items():
        if name not in policies:
            raise ValueError(f"versions names {name!r}, which is not among the policies")
        if not isinstance(version, str | int):
            raise TypeError(f"the version of {name!r} must be text or a whole number, not {type(version).__name__}")
    return {name: str(version) for name, version in versions.items()}


def threads(count: int | None) -> int:
    """The lab takes 0 for one on each core."""
    return 0 if count is None else whole(count, "threads", 1, 1024)


def actions(given: ArrayLike, count: int) -> NDArray[np.int64]:
    """One integer for each of `count` games. The compiled part checks their range, which is quicker there."""
    array = np.asarray(given)
    if array.dtype.kind not in "iu":
        raise TypeError(f"actions must be integers from 0 to {ACTIONS - 1}, not {_sort(given, array)}")
    if array.shape != (count,):
        raise ValueError(f"actions must have the shape ({count},), one for each observation, not {array.shape}")
    return np.ascontiguousarray(array, np.int64)


def observations(given: ArrayLike) -> NDArray[np.uint8]:
    """A batch, in any type that holds its zeros and ones exactly."""
    array = np.asarray(given)
    if array.dtype.kind not in "biuf":
        raise TypeError(f"observations must be an array of zeros and ones, not {_sort(given, array)}")
    if array.ndim != 4 or array.shape[1] != PLANES or array.shape[2] != array.shape[3]:
        remedy = "; observation[None] is a batch of one" if array.ndim == 3 else ""
        raise ValueError(f"observations must have the shape (batch, 3, n, n), not {array.shape}{remedy}")
    if array.dtype != np.uint8 and not ((array == 0) | (array == 1)).all():
        raise ValueError("observations must hold only zeros and ones; give them as the environment does")
    return np.ascontiguousarray(array, np.uint8)


def _sort(given: object, array: NDArray[Any]) -> str:
    return type(given).__name__ if array.ndim == 0 else f"an array of {array.dtype}"
