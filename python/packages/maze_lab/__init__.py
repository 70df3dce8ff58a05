"""A maze played with coins and dice: Gymnasium environments, teachers, and the lab's verdict on your policy.

>>> envs = gymnasium.make_vec("maze_lab:CoinMaze-v0", num_envs=1024, suite="small")
>>> results = maze_lab.run({"suite": ["small"], "policy": ["greedy"]}, policies={"mine": act})

Any function from a seed to a score gets the same verdicts:

>>> results = maze_lab.race({"old": old, "new": new}, goal="max")
"""

import gymnasium

from _maze_lab._native import VERSION as _VERSION

from ._env import CoinMazeEnv
from ._episodes import episode_return
from ._explanation import Explanation
from ._games import DIRECTIONS, FACES
from ._race import race
from ._replay import Replay
from ._results import Results, load
from ._run import run
from ._teacher import Teacher
from ._value_map import ValueMap, value_map
from ._vector_env import CoinMazeVectorEnv

__all__ = [
    "DIRECTIONS",
    "FACES",
    "CoinMazeEnv",
    "CoinMazeVectorEnv",
    "Explanation",
    "Replay",
    "Results",
    "Teacher",
    "ValueMap",
    "episode_return",
    "load",
    "race",
    "run",
    "value_map",
]
__version__ = _VERSION

gymnasium.register("CoinMaze-v0", entry_point="maze_lab:CoinMazeEnv", vector_entry_point="maze_lab:CoinMazeVectorEnv")
