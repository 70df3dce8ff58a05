import csv
import subprocess
import sysconfig
from collections.abc import Callable
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

CHECKOUT = Path(__file__).parents[2]
LAB = Path(sysconfig.get_path("scripts"), "lab")
MAZE = "maze_lab:CoinMaze-v0"
# An empty 3 x 3 board, from a corner to the middle.
TINY: dict[str, Any] = {"size": 3, "density": 0, "start": (1, 1), "finish": (2, 2)}


def lab(*words: object, status: int = 0) -> subprocess.CompletedProcess[str]:
    """Runs the installed command, and checks its exit status."""
    done = subprocess.run([LAB, *map(str, words)], capture_output=True, text=True, timeout=120, check=False)
    assert done.returncode == status, done.stderr
    return done


def storm_value(policy: str) -> float:
    """The expected queries on `TINY`, by the Storm model checker."""
    with open(CHECKOUT / "tests/fixtures/exact.csv") as file:
        rows = {(row["policy"], row["rows"], row["finish_row"]): row for row in csv.DictReader(file)}
    return float(rows[policy, ".../.../...", "2"]["expected_queries"])


def always(action: object) -> Callable[[Array], Array]:
    return lambda observations: np.full(len(observations), action)


def uniform(observations: Array) -> Array:
    return np.full((len(observations), 8), 1 / 8)


def scrambled(observations: Array) -> Array:
    """Deterministic, and sensitive to every byte."""
    flat = observations.reshape(len(observations), -1).astype(np.int64)
    return flat @ (np.arange(flat.shape[1]) ** 3 + 1) % 251 % 8


def positions(count: int, steps: int = 30, seed: int = 5, **boards: Any) -> Array:
    """From an experiment's games. Some are won, and some have a block on the finish."""
    envs = gymnasium.make_vec(MAZE, count, experiment_games=True, **boards)
    observations, _ = envs.reset(seed=seed)
    for actions in np.random.default_rng(5).integers(8, size=(steps, count)):
        observations, *_ = envs.step(actions)
    return np.asarray(observations)


def is_won(observations: Array) -> Array:
    return np.asarray((observations[:, 1] == observations[:, 2]).all(axis=(1, 2)))
