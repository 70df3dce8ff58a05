"""The vector environment in the form that Stable-Baselines3 takes, which is not Gymnasium's."""

import copy
from collections.abc import Iterable
from typing import Any, Self, Unpack

import numpy as np
from gymnasium.vector import AutoresetMode
from numpy.typing import NDArray
from stable_baselines3.common.vec_env import VecEnv

from . import _render
from ._env import CoinMazeEnv
from ._games import Boards
from ._vector_env import CoinMazeVectorEnv

__all__ = ["CoinMazeVecEnv"]

Indices = int | Iterable[int] | None


class _Member:
    """What `get_attr`, `set_attr` and `env_method` see of one environment of the vector."""

    def __init__(self, envs: CoinMazeVectorEnv, index: int) -> None:
        self._envs = envs
        self._index = index
        self.observation_space = envs.single_observation_space
        self.action_space = envs.single_action_space
        self.render_mode = envs.render_mode
        self.metadata = CoinMazeEnv.metadata
        self.spec = None

    @property
    def np_random(self) -> np.random.Generator:
        return self._envs.np_random

    @property
    def np_random_seed(self) -> int | None:
        return self._envs.np_random_seed

    def reset(self, *, seed: int | None = None, options: object = None) -> tuple[NDArray[np.uint8], dict[str, Any]]:
        mask = np.arange(self._envs.num_envs) == self._index
        seeds = [seed if is_chosen else None for is_chosen in mask]
        return self._envs.reset(seed=seeds, options={"reset_mask": mask})[0][self._index], {}

    def render(self) -> Any:
        mode = self.render_mode
        return None if mode is None else _render.frame(self._envs._drawable()[self._index], mode)

    def get_wrapper_attr(self, name: str) -> Any:
        return getattr(self, name)


class CoinMazeVecEnv(VecEnv):
    """A `VecEnv` that steps all its games in one call. It takes the keywords of `maze_lab.CoinMazeEnv`."""

    def __init__(self, num_envs: int, *, render_mode: str | None = None, **boards: Unpack[Boards]) -> None:
        envs = CoinMazeVectorEnv(num_envs, autoreset_mode=AutoresetMode.SAME_STEP, render_mode=render_mode, **boards)
        self._envs = envs
        self._members = [_Member(envs, index) for index in range(envs.num_envs)]
        self._seed: int | None = None
        super().__init__(envs.num_envs, envs.single_observation_space, envs.single_action_space)
        self.metadata = CoinMazeEnv.metadata

    def seed(self, seed: int | None = None) -> list[int | None]:
        """Set the seed of the next `reset`. All environments share it, and play different games of it."""
        # Stable-Baselines3 draws a missing seed from NumPy's global generator, which its `set_random_seed` seeds.
        self._seed = int(np.random.randint(2**32, dtype=np.uint32)) if seed is None else seed
        return [self._seed] * self._envs.num_envs

    def reset(self) -> NDArray[np.uint8]:
        seed, self._seed = self._seed, None
        return self._envs.reset(seed=seed)[0]

    def step_async(self, actions: NDArray[np.int64]) -> None:
        self._actions = actions

    def step_wait(self) -> tuple[NDArray[np.uint8], NDArray[np.float32], NDArray[np.bool_], list[dict[str, Any]]]:
        observations, rewards, terminated, truncated, final = self._envs.step(self._actions)
        dones = terminated | truncated
        # The throws of the games that ended stand apart from the others, and each array has zeros for the rest.
        parts = [final, final.get("final_info", {})]
        faces, directions = (np.asarray(sum(part.get(key, 0) for part in parts)) for key in ["face", "direction"])
        infos: list[dict[str, Any]] = [
            {"face": face, "direction": direction, "TimeLimit.truncated": is_capped}
            for face, direction, is_capped in zip(faces.tolist(), directions.tolist(), truncated.tolist(), strict=True)
        ]
        for index in np.flatnonzero(dones):
            infos[index] |= {"terminal_observation": final["final_obs"][index], "is_success": bool(terminated[index])}
        return observations, rewards, dones, infos

    def close(self) -> None:
        self._envs.close()

    def get_images(self) -> list[Any]:
        return list(self._envs.render()) if self.render_mode == "rgb_array" else [None] * self._envs.num_envs

    def get_attr(self, attr_name: str, indices: Indices = None) -> list[Any]:
        return [getattr(self._members[index], attr_name) for index in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: Indices = None) -> None:
        for index in self._get_indices(indices):
            setattr(self._members[index], attr_name, value)

    def env_method(self, method_name: str, *args: Any, indices: Indices = None, **kwargs: Any) -> list[Any]:
        return [method(*args, **kwargs) for method in self.get_attr(method_name, indices)]

    def env_is_wrapped(self, wrapper_class: type, indices: Indices = None) -> list[bool]:
        return [False for _ in self._get_indices(indices)]

    def __copy__(self) -> Self:
        """A copy that shared the games would move whenever the original did."""
        return copy.deepcopy(self)
