"""Agents that never finish some of their games."""

import signal
from typing import Any

import gymnasium
import numpy as np
import pytest
from support import MAZE, Array, always

import maze_lab

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

TINY = {"name": "tiny", "generator": "scatter", "size": 3, "density": 0.2}


def caps(results: maze_lab.Results) -> set[int]:
    return set(results.games.queries[results.games.outcome == "capped"])


def test_the_default_cap_suits_the_board() -> None:
    # The coin of action 4 only edits, so the piece never moves.
    assert caps(maze_lab.run({"games": 5, "suite": "small"}, {"mine": always(4)})) == {10_000}
    assert caps(maze_lab.run({"games": 5, "suite": TINY, "within": [7000]}, {"mine": always(4)})) == {7000}
    env = gymnasium.make(MAZE, size=3)
    env.reset(seed=1)
    assert [env.step(4)[3] for _ in range(6000)] == [False] * 5999 + [True]


def test_the_default_cap_gives_way_to_that_of_the_stored_games() -> None:
    maze_lab.run({"games": 2, "suite": TINY}, {"mine": always(4)}, out="run")
    wider = {"games": 2, "suite": [TINY, "small"]}
    assert caps(maze_lab.run(wider, {"mine": always(4)}, out="run")) == {6000}
    assert caps(maze_lab.run(wider, {"mine": always(4)}, out="run", fresh=True)) == {10_000}


@pytest.mark.parametrize("luck", [False, True])
def test_ctrl_c_keeps_the_games_that_finished_beside_looping_ones(luck: bool) -> None:
    experiment: dict[str, Any] = {"games": 60, "max_queries": 1000, "luck": luck, "suite": TINY}
    batches: list[int] = []
    stop_at = 500

    def act(observations: Array) -> Array:
        batches.append(len(observations))
        if len(batches) == stop_at:
            signal.raise_signal(signal.SIGINT)
        return np.zeros(len(observations), int)

    with pytest.raises(KeyboardInterrupt):
        maze_lab.run(experiment, {"mine": act}, out="run", versions={"mine": 1})
    unfinished = batches[-1]
    batches.clear()
    stop_at = 0
    resumed = maze_lab.run(experiment, {"mine": act}, out="run", versions={"mine": 1})
    # Only the unfinished games are played again, and all of them in one batch.
    assert 10 < unfinished < 50 and max(batches) == unfinished and batches.count(unfinished) == 1000
    assert resumed.games.equals(maze_lab.run(experiment, {"mine": always(0)}).games)
