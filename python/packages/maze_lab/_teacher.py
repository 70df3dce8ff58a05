"""The built-in policies and the exact values, to learn from."""

import copy
import random
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from _maze_lab import _native

from . import _checks, _experiment
from ._progress import Progress


class Teacher:
    """A built-in policy, such as `Teacher("champion")` or `Teacher("expectimax", depth=3)`, for batches of observations.

    It takes each observation for the start of a game, so it has none of the memory by which policies break out of loops.
    `seed` is for those that choose at random. A won position gets action 0, and costs and a value of 0.

    Several threads may ask it at once.
    """

    def __init__(self, kind: str, /, *, seed: int = 0, **parameters: Any) -> None:
        _experiment.refuse_sweeps({"kind": kind} | parameters)
        self._policy = parameters | {"kind": kind, "name": "teacher"}
        self._seeds = random.Random(_checks.whole(seed, "seed", 0, None))
        # Each call takes one of these for itself, so there is no lock to wait for, or for a fork to leave held.
        self._idle = [_open(self._policy)]
        # The file may be gone or changed by the time that another thread or process needs it.
        self._weights = Path(parameters["weights"]).read_bytes() if parameters.get("weights") else None

    def actions(self, observations: ArrayLike) -> NDArray[np.int64]:
        """What it would do in each. This method is a policy that `maze_lab.run` can play."""
        with self._borrowed(self._seeds.getrandbits(64)) as teacher:
            return teacher.actions(_checks.observations(observations))

    def costs(self, observations: ArrayLike) -> NDArray[np.float32]:
        """What it expects each of the eight actions to cost, as (batch, 8). Lower is better.

        The unit is the policy's own. For `optimal` it is the queries that follow this one.
        """
        with self._borrowed() as teacher:
            return teacher.costs(_checks.observations(observations)).reshape(-1, _checks.ACTIONS)

    def values(self, observations: ArrayLike) -> NDArray[np.float64]:
        """The exact expected queries from each. Only `optimal` and `random` have them, up to 5 x 5."""
        with self._borrowed() as teacher:
            return teacher.values(_checks.observations(observations))

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_idle": [], "_seeds": copy.copy(self._seeds)}

    @contextmanager
    def _borrowed(self, seed: int = 0) -> Iterator[_native.Teacher]:
        try:
            teacher, progress = self._idle.pop()
        except IndexError:
            teacher, progress = self._open_another()
        try:
            teacher.reseed(seed)
            with progress:
                yield teacher
        finally:
            self._idle.append((teacher, progress))

    def _open_another(self) -> tuple[_native.Teacher, Progress]:
        if self._weights is None:
            return _open(self._policy)
        with tempfile.TemporaryDirectory() as folder:
            file = Path(folder, "teacher.weights")
            file.write_bytes(self._weights)
            return _open(self._policy | {"weights": file})


def _open(policy: Mapping[str, Any]) -> tuple[_native.Teacher, Progress]:
    text = _experiment.to_toml({"suite": "small", "policy": policy})
    progress = Progress("Getting exact tables. Each of 5 x 5 takes minutes to solve, once")
    with _experiment.without_line_numbers():
        return _native.Teacher(text, "teacher", progress), progress
