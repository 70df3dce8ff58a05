"""What the single and the vector environment share: their boards, seeds and spaces."""

import os
from collections.abc import Sequence
from typing import Any, Literal, TypedDict

import numpy as np
from gymnasium import spaces

from _maze_lab import _native

from . import _checks, _experiment

# All training games are of one seed, and `np_random` picks among them by number.
TRAINING_SEED = 0

# The names of the numbers in `info["face"]` and `info["direction"]`.
FACES = ("SLIDE", "RAM", "PLACE", "REMOVE")
DIRECTIONS = ("N", "S", "W", "E", "NW", "NE", "SW", "SE")


class Boards(TypedDict, total=False):
    """The keywords that say what an environment plays. They are the keys of an experiment's `[[suite]]`, mostly."""

    suite: str
    board: str | os.PathLike[str]
    generator: Literal["scatter", "corridors"]
    size: int
    density: float
    start: Sequence[int]
    finish: Sequence[int]
    max_queries: int
    experiment_games: bool


def open_games(boards: Boards, count: int) -> _native.Environments:
    """With no keyword, these are the games of `small`."""
    if unknown := boards.keys() - Boards.__optional_keys__:
        raise TypeError(f"CoinMaze has no keyword {min(unknown)!r}; it takes {', '.join(Boards.__annotations__)}")
    keys: dict[str, object] = {key: value for key, value in boards.items() if value is not None}
    _experiment.refuse_sweeps({key: value for key, value in keys.items() if key not in ("start", "finish")})
    experiment_games = keys.pop("experiment_games", False)
    if not isinstance(experiment_games, bool | np.bool_):
        raise TypeError(f"experiment_games must be True or False, not {type(experiment_games).__name__}")
    max_queries, name = keys.pop("max_queries", None), keys.pop("suite", None)
    if name is not None and keys:
        raise ValueError(f"a standard suite has its own boards; leave out suite or {min(keys)}")
    if name is None and "board" not in keys:
        is_scatter = keys.setdefault("generator", "scatter") == "scatter"
        keys = {"size": 5, "density": 0.2 if is_scatter else None} | keys
    name = "boards" if name is None else name
    # An experiment needs a policy, though this one never plays.
    text = _experiment.to_toml({"max_queries": max_queries, "suite": {"name": name} | keys, "policy": "random"})
    with _experiment.without_line_numbers():
        return _native.Environments.open(text, str(name).strip(), count, bool(experiment_games))


def observation_space(size: int) -> spaces.Space[Any]:
    return spaces.Box(0, 1, (_checks.PLANES, size, size), np.uint8)


def checked_seed(seed: object) -> int:
    """Gymnasium's own seeds, as in `np_random_seed`, have 128 bits."""
    return _checks.whole(seed, "seed", 0, None)


def draw(np_random: np.random.Generator) -> int:
    """A game's number, or a seed. This is several times quicker than `integers`."""
    return int(np_random.random() * 2**53)


def experiment_seed(np_random_seed: int | None, np_random: np.random.Generator) -> int:
    """The seed of the experiment whose games to play. A generator that the user has set has the seed -1."""
    if np_random_seed is None or np_random_seed < 0:
        return draw(np_random)
    return np_random_seed % (_checks.LARGEST_SEED + 1)
