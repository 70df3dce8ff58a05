"""A user's policy, as the compiled part calls it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _checks

Policy = Callable[[NDArray[np.uint8]], ArrayLike]

BATCH_SIZE = 1024
# Enough for a softmax in half precision.
_SUM_TOLERANCE = 0.01


@dataclass
class Function:
    name: str
    act: Policy
    version: str | None
    batch_size: int

    def decide(self, observations: NDArray[np.uint8], fractions: NDArray[np.float64]) -> NDArray[np.int64]:
        """`fractions` are uniform, one from each game's own stream."""
        answer = self.act(observations)
        try:
            return _actions(answer, fractions)
        except (TypeError, ValueError) as error:
            sort = TypeError if isinstance(error, TypeError) else ValueError
            raise sort(f"policy {self.name!r}: {error}") from None


def functions(
    policies: Mapping[str, Policy], versions: Mapping[str, str | int], batch_size: int = BATCH_SIZE
) -> list[Function]:
    version_of = _checks.versioned(policies, versions, "observations to actions")
    size = _checks.whole(batch_size, "batch_size", 1, 1_000_000)
    return [Function(name, act, version_of.get(name), size) for name, act in policies.items()]


def _actions(answer: ArrayLike, fractions: NDArray[np.float64]) -> NDArray[np.int64]:
    if isinstance(answer, tuple) and answer and np.ndim(answer[0]) > 0:
        raise TypeError("it returns a tuple; return the actions alone, as in model.predict(observations)[0]")
    array = np.asarray(answer)
    if array.dtype.kind == "f" and array.shape == (len(fractions), _checks.ACTIONS):
        return _draw(array, fractions)
    actions = _checks.actions(array if array.ndim else answer, len(fractions))
    for extreme in (actions.min(), actions.max()):
        _checks.whole(extreme, "an action", 0, _checks.ACTIONS - 1)
    return actions


def _draw(chances: NDArray[Any], fractions: NDArray[np.float64]) -> NDArray[np.int64]:
    up_to = chances.cumsum(axis=1, dtype=np.float64)
    totals = up_to[:, -1]
    # Written so that NaN fails.
    if not (chances.min() >= 0 and np.abs(totals - 1).max() <= _SUM_TOLERANCE):
        raise ValueError("each row of probabilities must be non-negative and add up to 1; take a softmax or an argmax")
    passed: NDArray[np.int64] = (up_to[:, :-1] <= (fractions * totals)[:, None]).sum(axis=1, dtype=np.int64)
    return passed
